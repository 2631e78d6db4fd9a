"""Endpoints and Dask workers in processes of their own, so that their work is not timed as ours."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from armchair.memory.records import ArmchairError, InputError
from armchair.tools.models.cluster import WORKER_URL

from .endpoint import endpoint

ROOT = Path(__file__).parents[2]  # where `python -m benchmarks...` finds this package
PEERS = Path(__file__).parent / "peers"
_SECONDS_TO_START = 120


def peer_result(name: str, command: Sequence[object], folder: Path) -> Any:
    """The JSON on the last line that the command prints."""
    return json.loads(output_of(name, command, folder).splitlines()[-1])


def output_of(name: str, command: Sequence[object], folder: Path) -> str:
    program, *arguments = map(str, command)
    # Not resolved: a virtual environment's Python is a link, and must be run as that link.
    found = shutil.which(program)
    if found is None:
        raise InputError(f"There is no program {program}.")
    done = subprocess.run(
        [Path(found).absolute(), *arguments], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(f"{name} failed: {done.stderr.strip()[-300:]}")
    return done.stdout


@contextmanager
def _process(*arguments: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], text=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def endpoint_process(slots: int, latency: float) -> Iterator[str]:
    with _process(__name__, slots, latency, stdout=subprocess.PIPE, cwd=ROOT) as process:
        assert process.stdout is not None
        yield process.stdout.readline().strip()


@contextmanager
def dask_cluster(urls: Sequence[str]) -> Iterator[tuple[str, list[subprocess.Popen[str]]]]:
    """A scheduler on loopback, and a worker for each endpoint."""
    import distributed

    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        file, quiet = folder / "scheduler.json", {"stderr": subprocess.DEVNULL, "cwd": folder}
        stack.enter_context(
            _process("dask", "scheduler", *common, "--port", 0, "--scheduler-file", file, **quiet)
        )
        own = [
            "--scheduler-file",
            file,
            "--no-nanny",
            "--preload",
            "armchair.tools.models.cluster",
        ]
        workers = [
            stack.enter_context(
                _process(
                    "dask", "worker", *common, *own, env=os.environ | {WORKER_URL: url}, **quiet
                )
            )
            for url in urls
        ]
        deadline = time.monotonic() + _SECONDS_TO_START
        while not (file.exists() and file.read_text().endswith("}")):
            if time.monotonic() > deadline:
                raise ArmchairError("The Dask scheduler did not start.")
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(urls), timeout=_SECONDS_TO_START)
        yield address, workers


async def _serve(slots: int, latency: float) -> None:
    from armchair.evals.worlds.stand_in import StandIn
    from armchair.evals.worlds.world import World

    from .jobs import RUN_WORLD

    model = StandIn(World(RUN_WORLD, 0))

    def answer(purpose: str, prompt: str, schema: dict[str, Any], seed: int) -> dict[str, Any]:
        return {"value": 42} if "Thing " in prompt else model.reply(purpose, prompt, schema, seed)

    async with endpoint(answer, latency, slots) as url:
        print(url, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), float(sys.argv[2])))
