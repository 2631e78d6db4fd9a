"""Requests to Wikimedia's services: identified, kept within the documented rates, and cached."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from armchair.memory.records import SourceUnavailable

from ..models.backend import Backend, Capabilities, Outcome
from ..models.dispatch import Accounts
from ..models.endpoints import Endpoint, checked_url, setting
from ..models.faults import Fault, FaultKind, Refusal
from ..models.request import Request
from ..models.services import ServiceGateway
from ..text.names import tidy
from .cache import ReplyCache

CONTACT = "ARMCHAIR_CONTACT"
ADDRESSES = {
    "ARMCHAIR_WIKIPEDIA_URL": ["https://en.wikipedia.org/w/api.php"],
    "ARMCHAIR_WIKIDATA_URL": ["https://www.wikidata.org/w/api.php"],
    # The second is to close in June 2027, and the first has not always admitted every client.
    "ARMCHAIR_SPARQL_URL": [
        "https://query-next.wikidata.org/sparql",
        "https://query.wikidata.org/sparql",
    ],
}
MINUTE = 60.0
LEAST_WAIT = 5.0  # seconds, after a refusal that names no wait
_A_MINUTE, _A_MINUTE_UNNAMED = 200, 10
_AT_ONCE = 3
_TIMEOUT = 75.0  # the query service gives up after 60 seconds
_LONGEST_PAUSE = 300.0
_MOST_BYTES = 30_000_000
_ANSWERS = {"query": "query", "wbgetentities": "entities", "wbsearchentities": "search"}
_UNUSED = ("references", "hash", "qualifiers-order")  # most of an item's bytes
_PREFIXES = (
    "PREFIX wd: <http://www.wikidata.org/entity/> "
    "PREFIX wdt: <http://www.wikidata.org/prop/direct/> "
    "PREFIX wikibase: <http://wikiba.se/ontology#> PREFIX schema: <http://schema.org/> "
)


@dataclass(frozen=True)
class Service:
    name: str
    addresses: list[str]  # tried in turn

    @classmethod
    def at(cls, name: str, variable: str) -> "Service":
        own = setting(variable)
        return cls(name, [checked_url(own)] if own else list(ADDRESSES[variable]))


class Wikimedia:
    """Every method raises SourceUnavailable, and none takes a failure for an empty answer."""

    def __init__(self, accounts: Accounts) -> None:
        self._wikipedia = Service.at("Wikipedia", "ARMCHAIR_WIKIPEDIA_URL")
        self._wikidata = Service.at("Wikidata", "ARMCHAIR_WIKIDATA_URL")
        self._queries = Service.at("Wikidata's query service", "ARMCHAIR_SPARQL_URL")
        self._accounts = accounts
        self._http = _Http(accounts)
        self._cache = ReplyCache()
        self._gateways: dict[str, ServiceGateway] = {}

    async def close(self) -> None:
        await self._http.close()

    async def wikipedia(self, **parameters: str | int) -> Any:
        return await self._action(self._wikipedia, "query", {"formatversion": 2, **parameters})

    async def wikidata(self, action: str, **parameters: str | int) -> Any:
        return await self._action(self._wikidata, action, parameters)

    async def select(self, query: str) -> list[dict[str, str]]:
        """The rows of a SPARQL query, with items as their ids."""
        reply = await self._get(self._queries, {"query": _PREFIXES + query})
        return [
            {
                name: tidy(term["value"]).removeprefix("http://www.wikidata.org/entity/")
                for name, term in row.items()
            }
            for row in reply["bindings"]
        ]

    async def _action(self, service: Service, action: str, rest: Mapping[str, str | int]) -> Any:
        return await self._get(service, {"action": action, "format": "json", "maxlag": 5, **rest})

    async def _get(self, service: Service, parameters: Mapping[str, str | int]) -> Any:
        urls = {address: f"{address}?{urlencode(parameters)}" for address in service.addresses}
        if cached := next(filter(None, map(self._cache.get, urls.values())), None):
            return json.loads(cached)
        for address, url in urls.items():
            if address not in self._gateways:
                endpoint = Endpoint("wikimedia", "wikimedia")
                self._gateways[address] = ServiceGateway(endpoint, self._http, self._accounts)
            try:
                reply = await self._gateways[address].fetch(url)
            except SourceUnavailable as error:
                problem = error
                continue
            self._cache.put(url, reply)
            service.addresses.sort(key=address.__ne__)  # the one that answers goes first
            return json.loads(reply)
        raise SourceUnavailable(f"{service.name} did not answer ({problem}).")


class _Http(Backend):
    """One for all the services, since Wikimedia counts a client's requests across them."""

    capabilities = Capabilities(slots=_AT_ONCE)

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._contact = tidy(setting(CONTACT)).encode("ascii", "ignore").decode()
        self._sent: deque[float] = deque(maxlen=_A_MINUTE if self._contact else _A_MINUTE_UNNAMED)
        self._not_before = 0.0
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._session: Any = None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def answer(self, request: Request) -> Outcome:
        import aiohttp

        async with self._slots:
            await self._wait_for_a_turn()
            try:
                async with self._open().get(request.prompt) as response:
                    body = bytearray()
                    async for part in response.content.iter_any():
                        body += part
                        if len(body) > _MOST_BYTES:
                            raise Fault("rejected", f"a reply over {_MOST_BYTES // 10**6} MB")
            except (aiohttp.ClientError, TimeoutError) as error:
                raise Fault("passing", type(error).__name__) from None
        wait = Refusal.read(response.status, "", response.headers.get("Retry-After")).retry_after
        try:
            return {"reply": json.dumps(_answer_in(request.prompt, response.status, body, wait))}
        except Fault as fault:
            if fault.kind == "limited":  # the other requests must wait too, or a ban follows
                self._not_before = time.monotonic() + (fault.retry_after or 0)
            raise

    async def _wait_for_a_turn(self) -> None:
        while True:
            full = len(self._sent) == self._sent.maxlen
            wait = max(self._not_before, self._sent[0] + MINUTE if full else 0) - time.monotonic()
            if wait <= 0:
                self._sent.append(time.monotonic())
                return
            if wait > _LONGEST_PAUSE:
                raise Fault("limited", f"it asks for a wait of {wait:.0f} seconds", wait)
            await self._accounts.budget.rest(wait)
            await self._accounts.budget.proceed()

    def _open(self) -> Any:
        import aiohttp

        if self._session is None:
            if not self._contact:
                self._accounts.reporter.note(
                    f"Wikimedia allows {_A_MINUTE_UNNAMED} requests a minute, or {_A_MINUTE} if "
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


def _answer_in(url: str, status: int, body: bytearray, wait: float | None) -> Any:
    """Both services report errors under status 200, and a query's timeout cuts its JSON short."""
    if status == 429:
        raise Fault("limited", "too many requests", wait or LEAST_WAIT)
    if status != 200:
        kind: FaultKind = "final" if status in (403, 404) else "rejected"
        kind = "passing" if status >= 500 else kind
        raise Fault(kind, f"status {status}", wait)
    action = parse_qs(urlsplit(url).query).get("action", [""])[0]
    try:
        reply = json.loads(body, object_hook=_without_unused)
        if "error" not in reply:
            return reply[_ANSWERS[action]] if action else {"bindings": reply["results"]["bindings"]}
        code = str(reply["error"]["code"])[:60]
    except (ValueError, LookupError, TypeError):
        raise Fault("passing", "a reply that was cut short or is not its own") from None
    if code in ("maxlag", "ratelimited"):
        raise Fault("limited", f"it is busy: {code}", max(wait or 0, LEAST_WAIT))
    raise Fault("passing" if code.startswith("internal") else "rejected", f"error {code}")


def _without_unused(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _UNUSED}
