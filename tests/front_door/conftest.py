"""One browser for each module, and runs that are made once and copied."""

import asyncio
import shutil
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest

import armchair
from armchair.view.server import serve_until_interrupted


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        yield context.new_page()
        assert faults == []


@pytest.fixture
def view():
    loop, servers = asyncio.new_event_loop(), []
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def start(run, port=0):
        address = Future()
        work = serve_until_interrupted(run and Path(run), port, address.set_result)
        loop.call_soon_threadsafe(lambda: servers.append(loop.create_task(work)))
        return address.result(30)

    async def ended():
        for task in servers:
            task.cancel()
        await asyncio.gather(*servers, return_exceptions=True)

    start.stop = lambda: asyncio.run_coroutine_threadsafe(ended(), loop).result(30)
    yield start
    start.stop()
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture(scope="session")
def seeded(tmp_path_factory):
    """Gives a copy, as `run`, of what a function makes there."""
    made = {}

    def copy(make):
        if make not in made:
            make()
            made[make] = shutil.copytree("run", tmp_path_factory.mktemp("seeded") / "run")
        else:
            shutil.copytree(made[make], "run")
        return armchair.open("run")

    return copy
