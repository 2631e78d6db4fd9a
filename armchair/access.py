"""One way to read a run, live or stored.

DuckDB lets no other process open a file that is being written. So the process that owns a run
answers queries on loopback, to whoever can read the token that it leaves in the run's folder.
"""

import http.client
import json
import os
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any, Literal, get_args

from pydantic_core import to_json

from armchair.agent.queries import Queries
from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, InputError
from armchair.memory.store import Store, StoreBusy

Query = Literal["status", "info", "findings", "finding", "tables", "call"]

_WAIT_FOR_OWNER = 10.0  # seconds; it holds the file just before and after it serves
_TIMEOUT = 60.0


def ask(folder: RunFolder, query: Query, **arguments: str) -> bytes:
    """The answer as JSON."""
    deadline = time.monotonic() + _WAIT_FOR_OWNER
    while True:
        if (answer := _ask_owner(folder, query, arguments)) is not None:
            return answer
        try:
            with Store(folder.database, read_only=True) as store:
                return to_json(getattr(Queries(store, live=False), query)(**arguments))
        except StoreBusy:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


@asynccontextmanager
async def serving(folder: RunFolder, store: Store) -> AsyncIterator[None]:
    from aiohttp import web

    token, queries = secrets.token_urlsafe(), Queries(store, live=True)

    async def answer(request: web.Request) -> web.Response:
        offered = request.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(offered, f"Bearer {token}".encode()):
            raise web.HTTPUnauthorized
        try:
            result = getattr(queries, request.path[1:])(**await request.json())
        except ArmchairError as error:
            return web.Response(status=422, text=str(error))
        return web.Response(body=to_json(result), content_type="application/json")

    app = web.Application()
    app.add_routes(web.post(f"/{query}", answer) for query in get_args(Query))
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


def _ask_owner(folder: RunFolder, query: Query, arguments: dict[str, Any]) -> bytes | None:
    """None when no process owns the run. A killed one leaves its file behind."""
    try:
        owner = json.loads(folder.owner.read_bytes())
        if not folder.is_owned():
            return None
        connection = http.client.HTTPConnection("127.0.0.1", int(owner["port"]), timeout=_TIMEOUT)
        with closing(connection):
            headers = {"Authorization": f"Bearer {owner['token']}"}
            connection.request("POST", f"/{query}", json.dumps(arguments), headers)
            response = connection.getresponse()
            body = response.read()
    except (OSError, ValueError, KeyError, http.client.HTTPException):
        return None
    if response.status == 422:
        raise InputError(body.decode())
    return body if response.status == 200 else None
