"""One way to read and steer a run, live or stored.

DuckDB lets no other process open a file that is being written. So the process that owns a run
answers on loopback, to whoever can read the token that it leaves in the run's folder. With no
owner, each operation opens the file.
"""

import http.client
import json
import os
import secrets
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Concatenate, ParamSpec, TypeVar, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json

from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, Conflict, InputError
from armchair.memory.store import Store, StoreBusy

from .review import assisting, cells, checking, findings, labelling, recalling, runs, steering  # noqa: F401  (each adds its operations)
from .review.operations import OPERATIONS, WRITERS
from .review.upgrading import upgrade, upgraded_copy

P = ParamSpec("P")
T = TypeVar("T")

_ERRORS = {409: Conflict, 422: InputError}
_WAIT_FOR_OWNER = 10.0  # seconds; it holds the file just before and after it serves
_TIMEOUT = 120.0
_ONE_AT_A_TIME = threading.Lock()  # a process cannot open one file for reading and for writing


def ask(
    folder: RunFolder,
    operation: Callable[Concatenate[Store, P], T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    deadline = time.monotonic() + _WAIT_FOR_OWNER
    while True:
        if (answer := _ask_owner(folder, operation.__name__, [args, kwargs])) is not None:
            return _result_type(operation).validate_json(answer)
        try:
            with _ONE_AT_A_TIME, _opened(folder, operation in WRITERS) as store:
                return operation(store, *args, **kwargs)
        except StoreBusy:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


@contextmanager
def held_still(folder: RunFolder) -> Iterator[Store]:
    """For a long read, all of one moment. A live run gives a copy of itself, and goes on."""
    with TemporaryDirectory(prefix="armchair-") as scratch:
        copy = RunFolder(Path(scratch))
        live = ask(folder, runs.copy_if_live, str(copy.database))
        with _ONE_AT_A_TIME, _opened(copy if live else folder, to_write=False) as store:
            store.owned = live
            yield store


@asynccontextmanager
async def serving(folder: RunFolder, store: Store) -> AsyncIterator[None]:
    from aiohttp import web

    token = secrets.token_urlsafe()

    async def answer(request: web.Request) -> web.Response:
        offered = request.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(offered, f"Bearer {token}".encode()):
            raise web.HTTPUnauthorized
        if (operation := OPERATIONS.get(request.match_info["operation"])) is None:
            raise web.HTTPNotFound
        args, kwargs = await request.json()
        try:
            result = operation(store, *args, **kwargs)
        except ArmchairError as error:
            return web.Response(status=409 if isinstance(error, Conflict) else 422, text=str(error))
        return web.Response(body=to_json(result), content_type="application/json")

    app = web.Application()
    app.add_routes([web.post("/{operation}", answer)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        folder.owner.unlink(missing_ok=True)
        with os.fdopen(os.open(folder.owner, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            json.dump({"port": runner.addresses[0][1], "token": token}, file)
        yield
    finally:
        folder.owner.unlink(missing_ok=True)
        await runner.cleanup()


@contextmanager
def _opened(folder: RunFolder, to_write: bool) -> Iterator[Store]:
    with Store(folder.database, read_only=not to_write, migrate=False) as store:
        if not store.outdated:
            yield store
            return
    if to_write:
        with folder.own(upgrade):
            pass
    with _opened(folder if to_write else upgraded_copy(folder), to_write) as store:
        yield store


@cache
def _result_type(operation: Callable[..., T]) -> TypeAdapter[T]:
    return TypeAdapter(get_type_hints(operation)["return"])


def _ask_owner(folder: RunFolder, operation: str, arguments: object) -> bytes | None:
    """None when no process owns the run. A killed one leaves its file behind."""
    try:
        owner = json.loads(folder.owner.read_bytes())
        if not folder.is_owned():
            return None
        connection = http.client.HTTPConnection("127.0.0.1", int(owner["port"]), timeout=_TIMEOUT)
        with closing(connection):
            headers = {"Authorization": f"Bearer {owner['token']}"}
            connection.request("POST", f"/{operation}", json.dumps(arguments), headers)
            response = connection.getresponse()
            body = response.read()
    except (OSError, ValueError, KeyError, http.client.HTTPException):
        return None
    if response.status in _ERRORS:
        raise _ERRORS[response.status](body.decode())
    if response.status != 200:
        raise ArmchairError(f"The process that is running {folder.path} could not answer.")
    return body
