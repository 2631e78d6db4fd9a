"""Addresses, and the way from a request to a page and back."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, Conflict, InputError

from ..access import ask
from ..pages import FOLDER
from ..review import runs
from ..review.runs import Status
from . import screens
from .submissions import Submissions
from .visit import Visit

Screen = Callable[[Visit], web.Response]
Form = Callable[[Visit], str]  # returns the page to go to

_SCREENS: dict[str, tuple[Screen, Form | None]] = {
    "": (screens.overview, screens.steer),
    "findings": (screens.listing, None),
    "findings/{id}": (screens.finding, screens.steer),
    "findings/{id}/check": (screens.queue, screens.check),
    "cells/{entity}/{property}": (screens.cell, screens.correct),
    "codes": (screens.codes, None),
    "codes/{property}": (screens.texts_to_label, screens.label),
    "tree": (screens.tree, screens.steer),
    "tables": (screens.tables, None),
    "pulse": (screens.pulse, None),
}


@dataclass(frozen=True)
class Shelf:
    root: Path
    only: RunFolder | None

    def runs(self) -> dict[str, RunFolder]:
        if self.only:
            return {self.only.path.resolve().name: self.only}
        files = sorted(self.root.glob("*/run.duckdb"), key=lambda file: -file.stat().st_mtime)
        return {file.parent.name: RunFolder(file.parent) for file in files}


def routes(shelf: Shelf) -> list[web.RouteDef]:
    def home(request: web.Request) -> web.Response:
        folders = shelf.runs()
        if shelf.only:
            return Visit(request, *next(iter(folders.items()))).go("")
        listed = [(name, _status(folder)) for name, folder in folders.items()]
        return Visit(request).show("runs.html", runs=listed, folder=shelf.root.absolute())

    async def index(request: web.Request) -> web.Response:
        return await asyncio.to_thread(home, request)

    async def static(request: web.Request) -> web.FileResponse:
        return web.FileResponse(FOLDER / request.match_info["name"])

    submissions = Submissions()

    def handler(
        screen: Screen, form: Form | None
    ) -> Callable[[web.Request], asyncio.Future[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            name = request.match_info["run"]
            typed = {key: str(value) for key, value in (await request.post()).items()}
            visit = Visit(request, name, shelf.runs().get(name), typed)
            return await asyncio.to_thread(_respond, visit, screen, form, submissions)

        return handle  # type: ignore[return-value]

    table = [
        web.get("/", index),
        web.get(r"/{name:style\.css|page\.js|forms\.js}", static, name="static"),
    ]
    for path, (screen, form) in _SCREENS.items():
        table.append(web.get(f"/runs/{{run}}/{path}", handler(screen, None)))
        table += [web.post(f"/runs/{{run}}/{path}", handler(screen, form))] if form else []
    return table


def _respond(
    visit: Visit, screen: Screen, form: Form | None, submissions: Submissions
) -> web.Response:
    """A form that is refused comes back with its reason, and with what was typed."""
    if visit.is_up_to_date():
        return web.Response(status=204)
    try:
        try:
            if form:
                return visit.go(submissions.once(visit, form))
            visit.message = submissions.message(visit.request.query.get("saved", ""))
        except (InputError, Conflict) as error:
            visit.error, visit.status = str(error), 409 if isinstance(error, Conflict) else 422
        _ = visit.pulse
        return screen(visit)
    except ArmchairError as error:
        visit.error, visit.status = "", 404 if isinstance(error, InputError) else 503
        return visit.show("problem.html", problem=str(error))


def _status(folder: RunFolder) -> Status | str:
    try:
        return ask(folder, runs.status, False)
    except ArmchairError as error:
        return str(error)
