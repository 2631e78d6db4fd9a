"""One request to Wikimedia: who sends it, when, and what its reply or refusal means."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qs

from ..models.backend import Backend, Capabilities, Outcome
from ..models.dispatch import Accounts
from ..models.faults import Fault, FaultKind, retry_seconds
from ..models.request import Request
from .contact import CONTACT, own_contact
from .turns import A_MINUTE, A_MINUTE_UNNAMED, turn

LEAST_WAIT = 5.0  # seconds, after a refusal that names no wait
TOO_SLOW = "the query took too long, or its answer was cut short"
_TIMEOUT = 75.0  # the query service gives up after 60 seconds
_MOST_BYTES = 30_000_000
_LONGEST_URL = 4000  # a longer request is posted
_ANSWERS = {"query": "query", "wbgetentities": "entities", "wbsearchentities": "search"}
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
_UNUSED = ("references", "hash", "qualifiers-order")  # most of an item's bytes


class Transport(Backend):
    """A request's prompt is its URL."""

    capabilities = Capabilities(slots=1)

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._contact = own_contact()
        self._lagging: set[str] = set()  # addresses that count their query service's lag
        self._session: Any = None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def answer(self, request: Request) -> Outcome:
        address, _, parameters = request.prompt.partition("?")
        action = parse_qs(parameters).get("action", [""])[0]
        if action and address not in self._lagging:
            parameters += "&maxlag=5"
        async with turn(address, bool(self._contact), self._accounts.budget):
            status, body, wait = await self._send(address, parameters)
            if not action and _timed_out(status, body):
                raise Fault("rejected", TOO_SLOW)  # the same query would only do so again
            try:
                return {"reply": json.dumps(_answer_in(action, status, body, wait))}
            except Fault as fault:
                if fault.kind == "parameter":
                    if address in self._lagging:
                        raise Fault("passing", fault.message) from None
                    self._lagging.add(address)
                raise

    async def _send(self, address: str, parameters: str) -> tuple[int, bytearray, float | None]:
        import aiohttp

        session, url = self._open(), f"{address}?{parameters}"
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        try:
            async with (
                session.post(address, data=parameters, headers=form)
                if len(url) > _LONGEST_URL
                else session.get(url)
            ) as response:
                body = bytearray()
                async for part in response.content.iter_any():
                    body += part
                    if len(body) > _MOST_BYTES:
                        raise Fault("rejected", f"a reply over {_MOST_BYTES // 10**6} MB")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Fault("passing", type(error).__name__) from None
        return response.status, body, retry_seconds(response.headers.get("Retry-After"))

    def _open(self) -> Any:
        import aiohttp

        if self._session is None:
            if not self._contact:
                self._accounts.reporter.note(
                    f"Wikimedia allows {A_MINUTE_UNNAMED} requests a minute, or {A_MINUTE} if "
                    f"you say who asks. To go faster, set {CONTACT} to your email or web address."
                )
            who = f" ({self._contact})" if self._contact else ""
            agent = f"armchair/{version('armchair')}{who} aiohttp/{version('aiohttp')}"
            self._session = aiohttp.ClientSession(
                headers={
                    "User-Agent": agent,
                    "Accept": "application/sparql-results+json, application/json",
                },
                timeout=aiohttp.ClientTimeout(_TIMEOUT),
                trust_env=True,
            )
        return self._session


def _timed_out(status: int, body: bytearray) -> bool:
    """A query that runs out of time while it is being answered keeps its status of 200."""
    if status != 200 or not body.lstrip().startswith(b"{"):
        return status == 504 or (status == 500 and b"TimeoutException" in body)
    try:
        json.loads(body)
    except ValueError:
        return True
    return False


def _answer_in(action: str, status: int, body: bytearray, wait: float | None) -> Any:
    """Both APIs report errors under status 200."""
    if status == 429:
        raise Fault("limited", "too many requests", wait or LEAST_WAIT)
    if status != 200:
        kind: FaultKind = "final" if status in (403, 404) else "rejected"
        kind = "passing" if status >= 500 else kind
        raise Fault(kind, f"status {status}", wait)
    try:
        reply = json.loads(body, object_hook=_without_unused)
        if not action:
            return {"bindings": reply["results"]["bindings"]}
        if "error" not in reply:
            answer = reply[_ANSWERS[action]]
            return answer | {"continue": reply.get("continue")} if action == "query" else answer
        code, lagging = str(reply["error"]["code"])[:60], reply["error"].get("type")
    except (ValueError, LookupError, TypeError):
        raise Fault("passing", "a reply that was cut short or is not its own") from None
    # That lag is meant to slow edits, and can last for hours.
    if code == "maxlag" and lagging == "wikibase-queryservice":
        raise Fault("parameter", "its query service lags")
    if code in _BUSY:
        raise Fault("limited", f"it is busy: {code}", max(wait or 0, LEAST_WAIT))
    raise Fault("passing" if code.startswith("internal") else "rejected", f"error {code}")


def _without_unused(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _UNUSED}
