"""How a request is put to one endpoint, given what that endpoint has refused so far."""

import re
from dataclasses import dataclass, replace
from typing import Any

from .connections import is_on_this_machine
from .endpoints import THINKING_TOKENS, Endpoint
from .request import Request

Body = dict[str, Any]

_ALTERNATIVES, _FEWER_ALTERNATIVES = 10, 5
_MOST_TOKENS_WITH_PROBABILITIES = 1024  # those of a long thought would fill megabytes
_LEAST_EFFORTS = ("none", "minimal", "low")  # models differ in the least that they take
# Parameters that an endpoint may lack, with the words by which its errors name them.
_OPTIONAL = {
    "logprobs": ("logprobs",),
    "temperature": ("temperature",),
    "seed": ("seed",),
    "response_format": ("response_format", "json_schema", "schema"),
}
_ABOUT_EFFORT = re.compile(r"reasoning|think|effort|chat_template_kwargs")
_MUST_REASON = re.compile(r"mandatory|thinking mode|thinking level|'none'|'minimal'")


@dataclass(frozen=True)
class Dialect:
    endpoint: Endpoint
    refused: frozenset[str] = frozenset()  # parameters, and single values as `name=value`
    reasons: bool = False  # the model has been seen to

    def body(self, request: Request) -> Body:
        refused = self.refused.union(self.endpoint.lacks)
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body: Body = {limit: request.max_tokens, "temperature": request.temperature}
        if request.temperature:
            body["seed"] = request.seed
        if request.reply_schema:
            schema = {"name": request.purpose, "strict": True, "schema": request.reply_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        short = request.max_tokens <= _MOST_TOKENS_WITH_PROBABILITIES
        if request.probabilities and short and "logprobs" not in refused:
            fewer = f"top_logprobs={_ALTERNATIVES}" in refused
            count = _FEWER_ALTERNATIVES if fewer else _ALTERNATIVES
            body |= {"logprobs": True, "top_logprobs": count}
        if request.grammar:
            body |= {"grammar": request.grammar, "stop": request.stop}
        if effort := self.effort(request):
            body |= self._reasoning(effort)
            if self.endpoint.provider == "anthropic" and effort != "none":
                del body["temperature"]  # it thinks only at its own
        return {name: value for name, value in body.items() if name not in refused}

    def effort(self, request: Request) -> str | None:
        """The user's. Else the least for a cell, and the model's own default for a plan."""
        chosen = self.endpoint.effort
        if chosen not in (None, "none"):
            return None if chosen == "default" else chosen
        # An unknown server may refuse the parameter without naming it, so it must first be needed.
        if not chosen and not (request.is_brief and (self.endpoint.provider or self.reasons)):
            return None
        efforts = _LEAST_EFFORTS[:1] if self.endpoint.provider == "anthropic" else _LEAST_EFFORTS
        return next((each for each in efforts if f"effort={each}" not in self.refused), None)

    def objects_to_effort(self, words: str, request: Request) -> bool:
        named = self._named(words, self.body(request))
        return bool(self.effort(request) and _ABOUT_EFFORT.search(words) and not named)

    def after(self, words: str, request: Request) -> "Dialect | None":
        """The dialect that avoids what an error objects to, or None if there is none."""
        body = self.body(request)
        if "max_completion_tokens" in words and "max_tokens" in body:
            refused = ["max_tokens"]
        elif "top_logprobs" in words and body.get("top_logprobs") == _ALTERNATIVES:
            refused = [f"top_logprobs={_ALTERNATIVES}"]
        elif "adaptive" in words and "budget_tokens" in body.get("thinking", ()):
            refused = ["budget_tokens"]
        elif self.objects_to_effort(words, request):
            refused = self._refused_efforts(words, request)
        else:
            refused = self._named(words, body)[:1]
        return replace(self, refused=self.refused.union(refused)) if refused else None

    def _named(self, words: str, body: Body) -> list[str]:
        return [p for p, names in _OPTIONAL.items() if p in body and any(n in words for n in names)]

    def _refused_efforts(self, words: str, request: Request) -> list[str]:
        if self.endpoint.effort not in (None, "none"):
            return []
        tried, *higher = _LEAST_EFFORTS[_LEAST_EFFORTS.index(self.effort(request) or "") :]
        offered = [each for each in higher if re.search(rf"\b{each}\b", words)]
        if offered:
            higher = higher[: higher.index(offered[0])]
        elif _MUST_REASON.search(words):
            higher = []
        return [f"effort={each}" for each in (tried, *higher)]

    def _reasoning(self, effort: str) -> Body:
        # An unknown server on this machine is most likely one of those that use chat templates.
        own = "llamacpp" if is_on_this_machine(self.endpoint.url) else ""
        match self.endpoint.provider or own:
            case "openrouter":
                return {"reasoning": {"effort": effort}}
            case "anthropic" if effort == "none":
                return {"thinking": {"type": "disabled"}}
            case "anthropic" if "budget_tokens" in self.refused:
                level = "low" if effort == "minimal" else effort
                return {"thinking": {"type": "adaptive"}, "output_config": {"effort": level}}
            case "anthropic":
                return {"thinking": {"type": "enabled", "budget_tokens": THINKING_TOKENS[effort]}}
            case "llamacpp" | "vllm":
                switch = {"chat_template_kwargs": {"enable_thinking": effort != "none"}}
                return switch | {"reasoning_effort": effort}
        return {"reasoning_effort": effort}
