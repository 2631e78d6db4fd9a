"""Wikimedia's three services. Each reply is journalled, and cached for other runs."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

from armchair.memory.records import SourceUnavailable

from ..models.dispatch import Accounts
from ..models.endpoints import Endpoint, checked_url, setting
from ..models.services import Rejected, ServiceGateway
from ..text.names import tidy
from .cache import ReplyCache
from .transport import TOO_SLOW, Transport

ADDRESSES = {
    "ARMCHAIR_WIKIPEDIA_URL": ["https://en.wikipedia.org/w/api.php"],
    "ARMCHAIR_WIKIDATA_URL": ["https://www.wikidata.org/w/api.php"],
    # The second is to close in June 2027, and the first has not always admitted every client.
    "ARMCHAIR_SPARQL_URL": [
        "https://query-next.wikidata.org/sparql",
        "https://query.wikidata.org/sparql",
    ],
}
IN_A_REQUEST = 50  # titles or ids
_ENTITY = "http://www.wikidata.org/entity/"
_PREFIXES = {
    "wd": _ENTITY,
    "wdt": "http://www.wikidata.org/prop/direct/",
    "p": "http://www.wikidata.org/prop/",
    "ps": "http://www.wikidata.org/prop/statement/",
    "wikibase": "http://wikiba.se/ontology#",
    "schema": "http://schema.org/",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}

T = TypeVar("T")
Row = dict[str, str]


class TooSlow(SourceUnavailable):
    """A query ran out of time. A smaller one may not."""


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
        self._transport = Transport(accounts)
        self._cache = ReplyCache()
        self._gateways: dict[str, ServiceGateway] = {}
        self._rejected: dict[str, str] = {}  # or each entity of a batch would send it again

    async def close(self) -> None:
        await self._transport.close()

    async def wikipedia(self, **parameters: str | int) -> Any:
        return await self._action(self._wikipedia, "query", {"formatversion": 2, **parameters})

    async def wikidata(self, action: str, **parameters: str | int) -> Any:
        return await self._action(self._wikidata, action, parameters)

    async def select(self, query: str) -> list[Row]:
        """The rows of a SPARQL query, with items as their ids. Raises TooSlow."""
        declared = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in _PREFIXES.items())
        reply = await self._get(self._queries, {"query": declared + query})
        return [
            {name: tidy(term["value"]).removeprefix(_ENTITY) for name, term in row.items()}
            for row in reply["bindings"]
        ]

    async def select_for(
        self, parts: Sequence[T], query: Callable[[Sequence[T]], str]
    ) -> list[Row]:
        """One query for all the parts or, where that takes too long, one for each half."""
        try:
            return await self.select(query(parts)) if parts else []
        except TooSlow:
            if len(parts) == 1:
                raise
        halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        return [row for half in halves for row in await self.select_for(half, query)]

    async def _action(self, service: Service, action: str, rest: Mapping[str, str | int]) -> Any:
        return await self._get(service, {"action": action, "format": "json", **rest})

    async def _get(self, service: Service, parameters: Mapping[str, str | int]) -> Any:
        urls = {address: f"{address}?{urlencode(parameters)}" for address in service.addresses}
        if cached := next(filter(None, map(self._cache.get, urls.values())), None):
            return json.loads(cached)
        problems = []
        for address, url in urls.items():
            if address not in self._gateways:
                endpoint = Endpoint("wikimedia", "wikimedia")
                self._gateways[address] = ServiceGateway(endpoint, self._transport, self._accounts)
            if url in self._rejected:
                problems.append(self._rejected[url])
                continue
            try:
                reply = await self._gateways[address].fetch(url)
            except SourceUnavailable as error:
                self._rejected |= {url: str(error)} if isinstance(error, Rejected) else {}
                problems.append(str(error))
                continue
            self._cache.put(url, reply)
            service.addresses.sort(key=address.__ne__)  # the one that answers goes first
            return json.loads(reply)
        kind = TooSlow if TOO_SLOW in problems else SourceUnavailable
        raise kind(f"{service.name} did not answer ({'; '.join(dict.fromkeys(problems))}).")


def batches(everything: Sequence[T], size: int = IN_A_REQUEST) -> Iterator[Sequence[T]]:
    return (everything[start : start + size] for start in range(0, len(everything), size))
