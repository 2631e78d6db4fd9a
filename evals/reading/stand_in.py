"""A stand-in for Wikipedia and Wikidata on loopback. Queries run on a real SPARQL engine."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlsplit

import pandas as pd

from armchair.tools.text.matching import letters
from armchair.tools.wikimedia.client import ADDRESSES, CONTACT

HUMAN, DISAMBIGUATION, NOBEL_PRIZE = "Q5", "Q4167410", "Q7191"

Reply = tuple[int, dict[str, str], str]  # status, headers and body


@dataclass
class Item:
    id: str
    label: str
    aliases: list[str] = field(default_factory=list)
    description: str = ""
    links: dict[str, list[str]] = field(default_factory=dict)  # items by property, for queries
    claims: dict[str, Any] = field(default_factory=dict)  # in the API's form
    title: str = ""  # of its article
    text: str | Path = ""
    sitelinks: int = 1


class StandIn:
    def __init__(self, items: Iterable[Item]) -> None:
        from pyoxigraph import RdfFormat, Store

        self.items = {item.id: item for item in items}
        self.redirects: dict[str, str] = {}  # from one title to another
        self.requests: list[tuple[dict[str, str], str]] = []  # parameters and User-Agent
        self.fault: Callable[[dict[str, str]], Reply | None] = lambda parameters: None
        self._names = [
            (letters(n), n, i) for i in self.items.values() for n in (i.label, *i.aliases)
        ]
        self._graph = Store()
        self._graph.load("".join(_triples(self.items.values())), RdfFormat.N_TRIPLES)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._answer))
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.settings = {name: f"{url}/{index}" for index, name in enumerate(ADDRESSES)}
        self.settings[CONTACT] = "stand-in@example.org"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, asked: dict[str, str], agent: str) -> Reply:
        from pyoxigraph import QueryResultsFormat

        self.requests.append((asked, agent))
        if fault := self.fault(asked):
            return fault
        if "action" not in asked:
            results: Any = self._graph.query(asked["query"])
            return 200, {}, results.serialize(format=QueryResultsFormat.JSON).decode()
        action = {"query": self._page, "wbsearchentities": self._search}.get(asked["action"])
        return 200, {}, json.dumps((action or self._entities)(asked))

    def _page(self, asked: dict[str, str]) -> dict[str, Any]:
        title = self.redirects.get(asked["titles"], asked["titles"])
        page: dict[str, Any] = {"title": title, "missing": True}
        if item := next((each for each in self.items.values() if each.title == title), None):
            text = item.text.read_text("utf-8") if isinstance(item.text, Path) else item.text
            page = {"title": title, "extract": text, "pageprops": {"wikibase_item": item.id}}
            if DISAMBIGUATION in item.links.get("P31", []):
                page["pageprops"]["disambiguation"] = ""
        return {"query": {"pages": [page]}}

    def _search(self, asked: dict[str, str]) -> dict[str, Any]:
        start, hits = letters(asked["search"]), dict[str, Any]()
        for _, name, item in sorted(
            (each for each in self._names if each[0].startswith(start)), key=lambda e: len(e[0])
        ):
            hit = {"id": item.id, "label": item.label, "description": item.description}
            hits.setdefault(item.id, hit | {"match": {"text": name}})
        return {"search": list(hits.values())[: int(asked["limit"])]}

    def _entities(self, asked: dict[str, str]) -> dict[str, Any]:
        def record(item: Item) -> dict[str, Any]:
            if asked["props"] == "claims":
                return {"claims": item.claims}
            aliases = [{"value": alias} for alias in item.aliases]
            return {"labels": {"mul": {"value": item.label}}, "aliases": {"en": aliases}}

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


def _triples(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        subject = f"<http://www.wikidata.org/entity/{item.id}>"
        for prop, values in item.links.items():
            for value in values:
                predicate = f"<http://www.wikidata.org/prop/direct/{prop}>"
                yield f"{subject} {predicate} <http://www.wikidata.org/entity/{value}> .\n"
        count = f'"{item.sitelinks}"^^<http://www.w3.org/2001/XMLSchema#integer>'
        yield f"{subject} <http://wikiba.se/ontology#sitelinks> {count} .\n"
        if item.title:
            article = f"<https://en.wikipedia.org/wiki/{quote(item.title)}>"
            yield f"{article} <http://schema.org/about> {subject} .\n"
            yield f"{article} <http://schema.org/isPartOf> <https://en.wikipedia.org/> .\n"
            name = json.dumps(item.title, ensure_ascii=False)
            yield f"{article} <http://schema.org/name> {name}@en .\n"


def _handler(answer: Callable[[dict[str, str], str], Reply]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            asked = dict(parse_qsl(urlsplit(self.path).query))
            status, headers, body = answer(asked, self.headers["User-Agent"])
            self.send_response(status)
            for name, value in {"Content-Length": str(len(body.encode())), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments: Any) -> None:
            pass

    return Handler
