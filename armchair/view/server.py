"""The server, and its guards."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError

from .routes import Shelf, routes
from .visit import Visit

_TYPED = ("text", "value", "reason", "where")  # the fields that hold a person's words
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@asynccontextmanager
async def serve(run: Path | None, port: int = 0) -> AsyncIterator[str]:
    """Yields the address. With no run, it lists those under `runs/`."""
    shelf = Shelf(Path("runs"), RunFolder.existing(run) if run else None)
    token = secrets.token_urlsafe(24)
    app = web.Application(middlewares=[_guard, _admitting(token)])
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
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/?token={token}"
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


def _admitting(token: str) -> Middleware:
    """Other users of the machine can reach loopback too. The token moves into a cookie."""

    def is_token(offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), token.encode())

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        cookie = f"armchair-{request.url.port}"  # a browser shares its cookies among ports
        in_address = is_token(request.query.get("token", ""))
        is_public = request.match_info.route.name == "static"
        if not (is_public or in_address or is_token(request.cookies.get(cookie, ""))):
            form = await request.post()
            sent = [form[name] for name in _TYPED if form.get(name)]
            return Visit(request, status=403).show("shut_out.html", sent=sent)
        response = await handler(request)
        if in_address:
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            if location := response.headers.get("Location"):  # for a client that keeps no cookies
                response.headers["Location"] = str(URL(location).update_query(token=token))
        return response

    return admit
