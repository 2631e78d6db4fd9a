"""The server, and its guards."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError

from .routes import Shelf, routes

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@asynccontextmanager
async def serve(run: Path | None, port: int = 0) -> AsyncIterator[str]:
    """Yields the address. With no run, it lists those under `runs/`."""
    shelf = Shelf(Path("runs"), RunFolder.existing(run) if run else None)
    app = web.Application(middlewares=[_guard])
    app.add_routes(routes(shelf))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise ArmchairError(
                f"Port {port} is busy or not allowed. Choose another with --port."
            ) from error
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


async def serve_until_interrupted(
    run: Path | None, port: int, ready: Callable[[str], None]
) -> None:
    async with serve(run, port) as address:
        ready(address)
        await asyncio.Event().wait()


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site can make a browser call loopback, but cannot forge these headers."""
    host = request.headers.get("Host", "")
    # Any port, so that a tunnel from another machine works.
    if host.partition(":")[0].casefold() not in ("127.0.0.1", "localhost"):
        raise web.HTTPForbidden(text="This page answers only at 127.0.0.1 or localhost.")
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}" or (
        foreign and request.method == "POST"
    ):
        raise web.HTTPForbidden(text="This page takes no requests from other sites.")
    response = await handler(request)
    response.headers.update(_HEADERS)
    return response
