"""The backend for an endpoint that speaks the OpenAI protocol, through langchain-openai."""

import asyncio
import math
import re
from dataclasses import replace
from typing import Any

import aiohttp
import openai
from langchain_core.messages import convert_to_messages
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from armchair.memory.records import Token

from .backend import Backend, Capabilities, Outcome
from .connections import is_on_this_machine, read_within_limit, too_long
from .dialect import Dialect
from .endpoints import WORKSPACE_HEADER, Endpoint
from .faults import Fault, Refusal
from .replies import has_thoughts, without_thoughts
from .request import Request

_CONNECT_TIMEOUT = 5.0
_LONGEST_REPLY = 500_000  # characters
_FILTERED = re.compile("content_filter|safety|prohibited_content|blocklist|recitation|spii|refusal")


class _Chat(ChatOpenAI):
    def _create_chat_result(
        self, response: Any, generation_info: dict[str, Any] | None = None
    ) -> ChatResult:
        """Keeps what langchain would drop: a choice with no message, and a separate thought."""
        fields = response if isinstance(response, dict) else response.model_dump(warnings=False)
        thought = False
        for choice in fields.get("choices") or []:
            message = choice["message"] = {"role": "assistant"} | (choice.get("message") or {})
            thought = bool(message.get("reasoning_content") or message.get("reasoning"))
        return super()._create_chat_result(fields, (generation_info or {}) | {"thought": thought})


class Client(Backend):
    def __init__(self, endpoint: Endpoint, timeout: float | None) -> None:
        self.capabilities = Capabilities(remote=True, timeout=timeout or Capabilities.timeout)
        self._endpoint = endpoint
        self._timeout = timeout
        self._chat: ChatOpenAI | None = None
        self._dialect = Dialect(endpoint)
        # By prompt. An error may only echo a word, so a change is kept for all once it has helped.
        self._trials: dict[str, Dialect] = {}

    def parameters(self, request: Request) -> frozenset[str]:
        return frozenset(self._trials.get(request.prompt, self._dialect).body(request))

    async def close(self) -> None:
        if self._chat is not None:
            await self._chat.root_async_client.close()
            self._chat.root_client.close()

    async def answer(self, request: Request) -> Outcome:
        chat = self._chat = self._chat or self._connect()
        dialect = self._trials.get(request.prompt, self._dialect)
        messages = convert_to_messages(request.messages())
        try:
            async with asyncio.timeout(self._timeout or request.wait(self.capabilities.timeout)):
                # As extra_body, the schema goes out as it is and the raw reply comes back.
                # ainvoke would add a millisecond of callbacks to every call.
                result = await chat._agenerate(messages, extra_body=dialect.body(request))
            self._keep_trial(request)
            return self._read(result, request)
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after")
            refusal = Refusal.read(error.status_code, error.body, wait)
            return self._refused(refusal, request, dialect)
        except TimeoutError:
            raise Fault("late", "no whole reply came in time", maybe_billed=True) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, Fault):
                raise error.__cause__ from None
            if _never_connected(error):
                raise Fault("unreachable", "no connection could be made") from None
            raise Fault("passing", "the connection was dropped", maybe_billed=True) from None
        except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError) as error:
            match error.args:
                case [{"code": int(status)} as said]:  # OpenRouter sends errors with status 200
                    return self._refused(Refusal.read(status, said, None), request, dialect)
            raise Fault(
                "passing", "the reply was not a chat completion", maybe_billed=True
            ) from None

    def _connect(self) -> ChatOpenAI:
        url, key = self._endpoint.url, self._endpoint.key or "none"
        # The OpenAI client would send OPENAI_* settings from the environment to any address.
        headers: dict[str, Any] = {"Authorization": f"Bearer {key}"}
        if self._endpoint.workspace:
            headers[WORKSPACE_HEADER] = self._endpoint.workspace
        chat = _Chat(
            model=self._endpoint.model,
            base_url=url,
            api_key=SecretStr(key),
            timeout=openai.Timeout(None, connect=_CONNECT_TIMEOUT),
            max_retries=0,
            use_responses_api=False,
            openai_proxy=None,
            cache=False,
            http_async_client=openai.DefaultAioHttpClient(
                trust_env=not is_on_this_machine(url),
                follow_redirects=False,
                event_hooks={"response": [read_within_limit]},
            ),
        )
        if self._endpoint.provider != "openai":
            root = chat.root_async_client.with_options(set_default_headers=headers)
            root.organization = root.project = None
            root._custom_headers = headers
            chat.root_async_client, chat.async_client = root, root.chat.completions
        return chat

    def _keep_trial(self, request: Request) -> None:
        if trial := self._trials.pop(request.prompt, None):
            self._dialect = replace(self._dialect, refused=self._dialect.refused | trial.refused)

    def _read(self, result: ChatResult, request: Request) -> Outcome:
        reply, choice = result.generations[0].message, result.generations[0].generation_info or {}
        finish = (choice.get("finish_reason") or "").lower()
        if finish == "error":
            raise Fault("passing", "the reply broke off", maybe_billed=True)
        if len(reply.text) > _LONGEST_REPLY:
            raise too_long(f"{_LONGEST_REPLY:,} characters")
        usage = (result.llm_output or {}).get("token_usage") or {}
        # Gemini counts hidden reasoning only in the total.
        unread = (usage.get("total_tokens") or 0) - (usage.get("prompt_tokens") or 0)
        refusal = reply.additional_kwargs.get("refusal")
        text = self._clean(refusal or reply.text).removeprefix(request.prefill)
        refused = bool(refusal or _FILTERED.search(finish))
        if not (text or finish):
            raise Fault("passing", "the reply was empty", maybe_billed=True)
        unbegun = finish == "length" and not request.grammar and not without_thoughts(text)
        hidden = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        if unbegun or hidden or choice.get("thought") or has_thoughts(text):
            self._dialect = replace(self._dialect, reasons=True)
        served = map((result.llm_output or {}).get, ("model_name", "system_fingerprint"))
        return {
            "revision": self._clean(" ".join(map(str, filter(None, served))))[:200],
            "reply": text,
            "tokens": self._tokens((choice.get("logprobs") or {}).get("content") or [], text),
            "cut_off": unbegun or (finish == "length" and not request.start_suffices),
            "refused": refused,
            # With no count from the endpoint, charge the most that it could have been.
            "input_tokens": usage.get("prompt_tokens") or request.most_usage()["input_tokens"],
            "output_tokens": max(usage.get("completion_tokens") or 0, unread) or request.max_tokens,
        }

    def _tokens(self, content: list[dict[str, Any]], text: str) -> list[Token]:
        """Those of the answer. A thought's would lend it the chances of a first guess."""
        if "[key]" in text:
            return []
        thought, written = "".join(token["token"] for token in content).rpartition("</think>")[:2]
        skipped, start = len(thought + written), 0
        while skipped > 0:
            skipped, start = skipped - len(content[start]["token"]), start + 1
        return [
            Token(
                text=self._clean(token["token"]),
                alternatives={
                    self._clean(other["token"]): round(math.exp(min(other["logprob"], 0)), 6)
                    for other in [token, *(token.get("top_logprobs") or [])]
                    if other.get("logprob") is not None
                },
            )
            for token in content[start:]
        ]

    def _refused(self, refusal: Refusal, request: Request, dialect: Dialect) -> Outcome:
        if refusal.out_of_room or refusal.generated is not None:
            self._keep_trial(request)
            reply = "" if refusal.out_of_room else self._clean(str(refusal.generated))
            return {"reply": reply, "cut_off": refusal.out_of_room, **request.most_usage()}
        said = f"HTTP {refusal.status}: {self._clean(refusal.message)[:300]}"
        fault = refusal.fault(self._endpoint, said)
        if fault.kind == "rejected" or refusal.status == 403:
            if trial := dialect.after(refusal.words, request):
                self._trials[request.prompt] = trial
                raise Fault("parameter", said) from None
            self._trials.pop(request.prompt, None)
            if dialect.objects_to_effort(refusal.words, request):
                advice = "Choose another --reasoning-effort, or leave it out."
                raise Fault("final", f"It does not take that effort ({said}). {advice}") from None
        raise fault from None

    def _clean(self, text: str) -> str:
        """Safe to store: no key, and no lone surrogate."""
        # A placeholder such as "x" or "none" is no secret, and would be found in real answers.
        if len(self._endpoint.key) >= 8:
            text = text.replace(self._endpoint.key, "[key]")
        return text.encode(errors="replace").decode()


def _never_connected(error: BaseException | None) -> bool:
    """By the innermost error: the OpenAI client calls a dropped connection a connect timeout."""
    return error is not None and (
        isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
        or _never_connected(error.__cause__)
    )
