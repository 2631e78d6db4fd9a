"""One attempt at one request, through langchain-openai."""

import asyncio
import math
import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal, Protocol

import openai
from langchain_core.messages import BaseMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from armchair.memory.records import Token

from ..progress import Reporter
from .endpoints import Endpoint
from .request import Request

EMBEDDED_SLOTS = 4
_MOST_RESTARTS = 3
_ALTERNATIVES = 10
_CONNECT_TIMEOUT = 5.0
# Parameters that an endpoint may lack, with the words by which its errors name them.
_OPTIONAL = {
    "logprobs": ("logprobs",),
    "temperature": ("temperature",),
    "seed": ("seed",),
    "response_format": ("response_format", "json_schema", "schema"),
}

FaultKind = Literal[
    "passing", "limited", "busy", "unreachable", "parameter", "rejected", "filtered", "final"
]


@dataclass
class Fault(Exception):
    kind: FaultKind
    message: str
    retry_after: float | None = None
    maybe_billed: bool = False


class Sender(Protocol):
    async def start(self) -> object: ...

    async def close(self) -> None: ...

    async def send(self, request: Request) -> dict[str, Any]:
        """The fields of a Call that the reply fills in. Raises Fault."""


class Client:
    def __init__(self, endpoint: Endpoint, timeout: float, reporter: Reporter) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._reporter = reporter
        self._starting = asyncio.Lock()
        self._chat: ChatOpenAI | None = None
        self._server: Any = None
        self._restarts = 0
        self._limit_parameter = endpoint.limit_parameter
        self._unsupported = set(endpoint.lacks)

    async def start(self) -> ChatOpenAI:
        """The embedded model is loaded here, when it is first needed."""
        async with self._starting:
            if self._chat is None:
                url, key = self._endpoint.url, self._endpoint.key
                if self._endpoint.local is not None:
                    from ..embedded.server import start_in_background

                    local = self._endpoint.local
                    self._server = await start_in_background(local, EMBEDDED_SLOTS, self._reporter)
                    url, key = self._server.url, self._server.key
                self._chat = self._connect(url, key or "none")
            return self._chat

    async def close(self) -> None:
        if self._chat is not None:
            await self._chat.root_async_client.close()
            self._chat.root_client.close()
        if self._server is not None:
            self._server.stop()

    async def send(self, request: Request) -> dict[str, Any]:
        chat = self._chat or await self.start()
        body = self._body(request)
        messages = request.messages()
        if self._endpoint.local is not None:
            # llama.cpp would read "<|im_end|>" inside a name as the end of the turn.
            messages = [(role, text.replace("<|", "< |")) for role, text in messages]
        try:
            async with asyncio.timeout(self._timeout):
                # As extra_body, the schema goes out as it is and the raw reply comes back.
                reply = await chat.ainvoke(messages, extra_body=body)
        except openai.APIStatusError as error:
            raise self._status_fault(error, body) from None
        except (TimeoutError, openai.APIConnectionError) as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
                await self._restart_if_embedded()
                raise Fault("unreachable", "no connection could be made") from None
            raise Fault("passing", "no whole reply came in time", maybe_billed=True) from None
        except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError):
            raise Fault(
                "passing", "the reply was not a chat completion", maybe_billed=True
            ) from None
        return self._read(reply, request)

    async def _restart_if_embedded(self) -> None:
        if self._server is not None:
            server, self._server, self._chat = self._server, None, None
            server.stop()
            self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            raise Fault("final", "Its server keeps stopping. Check that there is enough memory.")

    def _connect(self, url: str, key: str) -> ChatOpenAI:
        on_this_machine = self._endpoint.local is not None
        # The OpenAI client would send OPENAI_* settings from the environment to any address.
        headers: dict[str, Any] = {"Authorization": f"Bearer {key}"}
        chat = ChatOpenAI(
            model=self._endpoint.model,
            base_url=url,
            api_key=SecretStr(key),
            timeout=openai.Timeout(self._timeout, connect=_CONNECT_TIMEOUT),
            max_retries=0,
            use_responses_api=False,
            openai_proxy=None,
            cache=False,
            http_async_client=openai.DefaultAioHttpClient(
                trust_env=not on_this_machine, follow_redirects=False
            ),
        )
        if self._endpoint.provider != "openai":
            root = chat.root_async_client.with_options(set_default_headers=headers)
            root.organization = root.project = None
            root._custom_headers = headers
            chat.root_async_client, chat.async_client = root, root.chat.completions
        return chat

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            self._limit_parameter: request.max_tokens,
            "temperature": request.temperature,
        }
        if request.temperature:
            body["seed"] = request.seed
        if request.reply_schema:
            schema = {"name": request.purpose, "strict": True, "schema": request.reply_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.probabilities and "logprobs" not in self._unsupported:
            body |= {"logprobs": True, "top_logprobs": _ALTERNATIVES}
        if request.grammar:
            body |= {"grammar": request.grammar, "stop": request.stop}
        return {name: value for name, value in body.items() if name not in self._unsupported}

    def _read(self, reply: BaseMessage, request: Request) -> dict[str, Any]:
        metadata = reply.response_metadata
        usage = metadata.get("token_usage") or {}
        # Gemini counts hidden reasoning only in the total.
        unread = (usage.get("total_tokens") or 0) - (usage.get("prompt_tokens") or 0)
        refusal = reply.additional_kwargs.get("refusal")
        text = self._clean(refusal or reply.text).removeprefix(request.prefill)
        return {
            "reply": text,
            "tokens": self._tokens((metadata.get("logprobs") or {}).get("content") or [], text),
            "cut_off": metadata.get("finish_reason") == "length" and not request.start_suffices,
            "refused": bool(refusal) or metadata.get("finish_reason") == "content_filter",
            # With no count from the endpoint, charge the most that it could have been.
            "input_tokens": usage.get("prompt_tokens") or request.most_input_tokens(),
            "output_tokens": max(usage.get("completion_tokens") or 0, unread) or request.max_tokens,
        }

    def _tokens(self, content: list[dict[str, Any]], text: str) -> list[Token]:
        if "[key]" in text:
            return []
        return [
            Token(
                text=self._clean(token["token"]),
                alternatives={
                    self._clean(other["token"]): round(math.exp(min(other["logprob"], 0)), 6)
                    for other in [token, *(token.get("top_logprobs") or [])]
                    if other.get("logprob") is not None
                },
            )
            for token in content
        ]

    def _status_fault(self, error: openai.APIStatusError, body: dict[str, Any]) -> Fault:
        status, endpoint = error.status_code, self._endpoint
        detail = error.body.get("message") if isinstance(error.body, dict) else error.body
        said = f"HTTP {status}: {' '.join(self._clean(str(detail)).split())[:300]}"
        words = f"{error.body}".lower()
        if re.search("content_filter|content_policy|moderation|flagged", words) and status < 500:
            return Fault("filtered", said)
        if status in (401, 403) or "api key not valid" in words or "valid api key" in words:
            problem = "refused the key" if endpoint.key else "needs a key"
            return Fault("final", f"It {problem} ({said}). Set {endpoint.key_variable}.")
        if status == 404 or "model_not_found" in words or status < 400:
            return Fault("final", f"It has no such model ({said}). Check -m and the address.")
        if status == 402 or "insufficient_quota" in words or "credit balance" in words:
            return Fault("final", f"The account's quota is spent ({said}). Add credit.")
        if status in (408, 409, 429) or status >= 500:
            wait = _seconds(error.response.headers.get("retry-after"))
            kinds: dict[int, FaultKind] = {429: "limited", 503: "busy", 529: "busy"}
            return Fault(kinds.get(status, "passing"), said, wait)

        if "max_completion_tokens" in words and "max_tokens" in body:
            self._limit_parameter = "max_completion_tokens"
            return Fault("parameter", said)
        for parameter, names in _OPTIONAL.items():
            if parameter in body and any(name in words for name in names):
                self._unsupported.add(parameter)
                return Fault("parameter", said)
        return Fault("rejected", said)

    def _clean(self, text: str) -> str:
        """Safe to store: no key, and no lone surrogate."""
        # A placeholder such as "x" or "none" is no secret, and would be found in real answers.
        if len(self._endpoint.key) >= 8:
            text = text.replace(self._endpoint.key, "[key]")
        return text.encode(errors="replace").decode()


def _seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else None
