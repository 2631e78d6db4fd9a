"""One request for one run."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Concatenate
from urllib.parse import quote, urlencode

from aiohttp import web

from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, InputError
from armchair.memory.store import Store

from ..access import P, T, ask
from ..pages import render
from ..review import runs

_SECTIONS = {"": "Overview", "findings": "Findings", "tree": "Tree", "tables": "Tables"}
_SECTIONS_OF = {"tree": {"tree": "Tree", "tables": "Tables"}}
_OF_TEXTS = {"codes": "Codes", "tables": "Tables"}
_SAME_VISIT = 1800  # seconds
_YEAR = 365 * 86400


@dataclass
class Visit:
    request: web.Request
    name: str = ""
    folder: RunFolder | None = None
    typed: dict[str, str] = field(default_factory=dict)
    error: str = ""
    message: str = ""
    status: int = 200

    @property
    def base(self) -> str:
        return f"/runs/{quote(self.name, safe='')}" if self.folder else ""

    @property
    def section(self) -> str:
        return self.request.raw_path.removeprefix(self.base).split("?")[0].split("/")[1]

    @cached_property
    def pulse(self) -> runs.Pulse:
        """It is read before a page's content, so that no change in between is missed."""
        stored = self.folder.version if self.folder else ""
        try:
            pulse = self.ask(runs.pulse, self.request.query.get("of", self.section) == "tables")
        except ArmchairError:  # the page itself says what is wrong
            pulse = runs.Pulse(command="")
        return pulse.but(version=pulse.version or stored)

    @property
    def sections(self) -> dict[str, str]:
        sections = _SECTIONS_OF.get(command := self.pulse.command, _SECTIONS)
        if not self.pulse.has_texts:
            return sections
        return _OF_TEXTS if command == "table" else sections | _OF_TEXTS

    def is_up_to_date(self) -> bool:
        """Whether a page that asks for news has none. A stored run is not even opened."""
        folder, shown = self.folder, self.request.query.get("version")
        return bool(folder and folder.version == shown and not folder.owner.exists())

    def ask(
        self, operation: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        if self.folder is None:
            raise InputError("There is no such run.")
        return ask(self.folder, operation, *args, **kwargs)

    def part(self, name: str) -> str:
        return self.request.match_info.get(name, "")

    def number(self, name: str) -> int:
        text = self.typed.get(name) or self.request.query.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 8 else 0

    def last_visit(self) -> float:
        """Reloading is the same visit, so what was new stays marked."""
        try:
            before, latest = map(float, self.request.cookies.get("visits", "").split("/"))
        except ValueError:
            return time.time()
        return before if time.time() - latest < _SAME_VISIT else latest

    def remember(self, response: web.Response, last_visit: float) -> None:
        value = f"{last_visit}/{time.time()}"
        response.set_cookie(
            "visits", value, max_age=_YEAR, path=self.base, httponly=True, samesite="Strict"
        )

    def go(self, path: str) -> web.Response:
        return web.Response(status=303, headers={"Location": f"{self.base}/{path}"})

    def show(self, template: str, **variables: Any) -> web.Response:
        """A page that fetches itself again sends its id, and so keeps it."""
        query = {name: text for name, text in self.request.query.items() if name != "saved"}
        html = render(
            template,
            base=self.base,
            sections=self.sections,
            section=self.section,
            pulse=self.pulse,
            once=self.request.headers.get("Armchair-Once") or secrets.token_hex(8),
            port=self.request.url.port,
            error=self.error,
            message=self.message,
            typed=self.typed if self.error else {},
            query=query,
            page=self.number("page"),
            link=lambda **changes: f"?{urlencode(query | changes)}",
            **variables,
        )
        return web.Response(text=html, status=self.status, content_type="text/html")
