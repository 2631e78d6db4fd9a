"""A stand-in for Wikipedia and Wikidata on loopback, with their documented limits and moods.

Queries run on a real SPARQL engine.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlsplit

import pandas as pd

from armchair.tools.text.matching import letters
from armchair.tools.wikimedia.client import ADDRESSES

HUMAN, DISAMBIGUATION, NOBEL_PRIZE = "Q5", "Q4167410", "Q7191"
OWN_CONTACT = "https://armchair.internal/stand-in"
_LONGEST_URL, _MOST_VALUES = 8192, 50
_CUT_SHORT = '{"head": {}, "results": {"bindings": [\njava.util.concurrent.TimeoutException'

Asked = dict[str, str]
Reply = tuple[int, dict[str, str], str]  # status, headers and body
TIMEOUTS: dict[str, Reply] = {
    "in a 200": (200, {}, _CUT_SHORT),
    "Blazegraph's": (500, {}, "java.util.concurrent.TimeoutException"),
    "QLever's": (504, {}, '{"exception": "Operation timed out."}'),
}


@dataclass
class Item:
    id: str
    label: str
    aliases: list[str] = field(default_factory=list)
    description: str = ""
    links: dict[str, list[str]] = field(default_factory=dict)  # items by property, for queries
    ranks: dict[str, str] = field(default_factory=dict)  # of those links, where it is not normal
    claims: dict[str, Any] = field(default_factory=dict)  # in the API's form
    title: str = ""  # of its article
    text: str | Path = ""  # wikitext
    sitelinks: int = 1
    language: str = "en"  # of its label


class StandIn:
    def __init__(self, items: Iterable[Item]) -> None:
        from pyoxigraph import RdfFormat, Store

        self.items = {item.id: item for item in items}
        self.redirects: dict[str, str] = {}  # from one title to another
        self.requests: list[tuple[Asked, str]] = []  # parameters and User-Agent
        self.fault: Callable[[Asked], Reply | None] = lambda parameters: None
        self.lagging = False  # Wikidata's query service is hours behind
        self.busy_searches = 0  # so many are turned away
        self.least_floor = 0  # a listing with a lower one times out
        self.timeout = TIMEOUTS["in a 200"]
        self.largest_reply = 8_000_000  # characters of wikitext
        self.policed = False  # the Robot policy is enforced
        self.breaches = 0
        self._arrivals: list[float] = []
        self._serving = threading.Lock()
        self._titles = {item.title: item for item in self.items.values() if item.title}
        self._graph = Store()
        self._graph.load("".join(_triples(self.items.values())), RdfFormat.TURTLE)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._receive))
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.settings = {name: f"{url}/{index}" for index, name in enumerate(ADDRESSES)}
        self.settings["ARMCHAIR_CONTACT"] = OWN_CONTACT

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _receive(self, asked: Asked, agent: str) -> Reply:
        self.requests.append((asked, agent))
        self._arrivals.append(now := time.monotonic())
        hasty = len(self._arrivals) >= 5 and now - self._arrivals[-5] < 1
        if self.policed and (hasty or self._serving.locked()):
            self.breaches += 1
            return 429, {"Retry-After": "1"}, "Too many requests"
        with self._serving:
            return self.fault(asked) or self._answer(asked)

    def _answer(self, asked: Asked) -> Reply:
        if "action" not in asked:
            return self._select(asked["query"])
        if self.lagging and "maxlag" in asked and asked["action"] != "query":
            lag = _error("maxlag", type="wikibase-queryservice", queryserviceLag=9000)
            return 200, {"Retry-After": "5"}, json.dumps(lag)
        if len(asked.get("titles", asked.get("ids", "")).split("|")) > _MOST_VALUES:
            return 200, {}, json.dumps(_error("toomanyvalues"))
        action = {"query": self._pages, "wbsearchentities": self._search}.get(asked["action"])
        return 200, {}, json.dumps((action or self._entities)(asked))

    def _select(self, query: str) -> Reply:
        from pyoxigraph import QueryResultsFormat

        floor = re.search(r">= (\d+)", query)
        is_listing = "SELECT DISTINCT ?item ?title" in query
        if is_listing and int(floor[1] if floor else 0) < self.least_floor:
            return self.timeout
        results: Any = self._graph.query(query)
        return 200, {}, results.serialize(format=QueryResultsFormat.JSON).decode()

    def _pages(self, asked: Asked) -> dict[str, Any]:
        given = asked["titles"].split("|")
        normal = {title: (title[:1].upper() + title[1:]).replace("_", " ") for title in given}
        led = {title: self.redirects.get(title, title) for title in normal.values()}
        pages = [self._page(title) for title in dict.fromkeys(led.values())]
        reply: dict[str, Any] = {"query": {"pages": pages}}
        for kind, moves in (("normalized", normal), ("redirects", led)):
            if moved := [{"from": old, "to": new} for old, new in moves.items() if old != new]:
                reply["query"][kind] = moved
        room, start = self.largest_reply, int(asked.get("rvcontinue", 0))
        for at, page in enumerate(pages[start:] if "revisions" in asked["prop"] else [], start):
            if item := self._titles.get(page["title"]):
                text = item.text.read_text("utf-8") if isinstance(item.text, Path) else item.text
                if (room := room - len(text)) < 0 and at > start:
                    reply["continue"] = {"rvcontinue": str(at), "continue": "||pageprops"}
                    break
                page["revisions"] = [{"slots": {"main": {"content": text}}}]
        for page in pages if start else []:  # a part that is complete is not sent again
            page.pop("pageprops", None)
        return reply

    def _page(self, title: str) -> dict[str, Any]:
        if (item := self._titles.get(title)) is None:
            return {"ns": 0, "title": title, "missing": True}
        about = {"disambiguation": ""} if DISAMBIGUATION in item.links.get("P31", []) else {}
        return {"ns": 0, "title": title, "pageprops": {"wikibase_item": item.id, **about}}

    def _search(self, asked: Asked) -> dict[str, Any]:
        """By the start of a name, and the shortest first."""
        if self.busy_searches:
            self.busy_searches -= 1
            return _error("cirrussearch-too-busy-error")
        start, hits = letters(asked["search"]), dict[str, Any]()
        names = [(name, item) for item in self.items.values() for name in _names(item)]
        for name, item in sorted(names, key=lambda each: len(each[0])):
            if letters(name).startswith(start):
                hit = {"id": item.id, "label": item.label, "description": item.description}
                hits.setdefault(item.id, hit | {"match": {"text": name}})
        return {"search": list(hits.values())[: int(asked["limit"])]}

    def _entities(self, asked: Asked) -> dict[str, Any]:
        def record(item: Item) -> dict[str, Any]:
            if asked["props"] == "claims":
                return {"claims": item.claims}
            aliases = [{"value": alias} for alias in item.aliases]
            return {"labels": {item.language: {"value": item.label}}, "aliases": {"en": aliases}}

        ids = asked["ids"].split("|")
        found = {id: record(self.items[id]) if id in self.items else {"missing": ""} for id in ids}
        return {"entities": found}


def laureates_in(corpus: Path) -> list[Item]:
    """An item for each article of a corpus. It holds their class, and no value to be checked."""
    index = pd.read_csv(corpus / "index.csv")
    links = {"P31": [HUMAN], "P166": [NOBEL_PRIZE]}
    return [
        Item(NOBEL_PRIZE, "Nobel Prize"),
        *(
            Item(
                f"Q{900_000 + n}", title, links=links, title=title, text=corpus / "articles" / file
            )
            for n, (title, file) in enumerate(zip(index["title"], index["file"], strict=True))
        ),
    ]


def _error(code: str, **more: object) -> dict[str, Any]:
    return {"error": {"code": code, "info": "Try later.", **more}}


def _names(item: Item) -> list[str]:
    return [item.label, *item.aliases]


def _triples(items: Iterable[Item]) -> Iterator[str]:
    def text(words: str, language: str = "en") -> str:
        return f"{json.dumps(words, ensure_ascii=False)}@{language}"

    yield """
        PREFIX wd: <http://www.wikidata.org/entity/> PREFIX p: <http://www.wikidata.org/prop/>
        PREFIX wdt: <http://www.wikidata.org/prop/direct/> PREFIX schema: <http://schema.org/>
        PREFIX ps: <http://www.wikidata.org/prop/statement/>
        PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
        PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
        PREFIX wikibase: <http://wikiba.se/ontology#>
    """
    for item in items:
        said = [f"rdfs:label {text(item.label, item.language)}"]
        said += [f"skos:altLabel {text(alias)}" for alias in item.aliases]
        said += [f"schema:description {text(item.description)}"] * bool(item.description)
        said += [f"wikibase:sitelinks {item.sitelinks}"]
        for prop, values in item.links.items():
            ranks = {value: item.ranks.get(value, "normal") for value in values}
            best = "preferred" if "preferred" in ranks.values() else "normal"
            for value, rank in ranks.items():
                ranked = f"wikibase:rank wikibase:{rank.title()}Rank"
                said += [f"p:{prop} [ps:{prop} wd:{value}; {ranked}]"]
                said += [f"wdt:{prop} wd:{value}"] * (rank == best)
        yield f"wd:{item.id} {'; '.join(said)}.\n"
        if item.title:
            yield (
                f"<https://en.wikipedia.org/wiki/{quote(item.title)}> schema:about wd:{item.id}; "
                f"schema:isPartOf <https://en.wikipedia.org/>; schema:name {text(item.title)}.\n"
            )


def _handler(answer: Callable[[Asked, str], Reply]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            self._reply(urlsplit(self.path).query)

        def do_POST(self) -> None:
            self._reply(self.rfile.read(int(self.headers["Content-Length"])).decode())

        def _reply(self, parameters: str) -> None:
            status, headers, body = (
                answer(dict(parse_qsl(parameters)), self.headers["User-Agent"])
                if len(self.path) <= _LONGEST_URL
                else (414, {}, "URI too long")
            )
            self.send_response(status)
            for name, value in {"Content-Length": str(len(body.encode())), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments: Any) -> None:
            pass

    return Handler
