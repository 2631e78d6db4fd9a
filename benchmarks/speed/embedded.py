"""The embedded model's work, timed in any version of Armchair and in llama.cpp's own server."""

import asyncio
import json
import socket
import subprocess
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import aiohttp
import pandas as pd
from numpy._core._multiarray_umath import __cpu_features__ as _CPU_FEATURES

from armchair.evals.shipped import shipped_tables
from armchair.evals.truth import Truth
from armchair.memory.records import InputError, Property
from armchair.tools.models.embedded import catalog, weights
from armchair.tools.models.embedded.machine import cores
from armchair.tools.models.embedded.writing import Vocabulary
from armchair.tools.models.request import Request
from armchair.tools.progress import Reporter
from armchair.tools.tasks import map_limited

from .processes import PEERS, peer_result

KINDS = {"is_radioactive": "yes/no", "heaviness": "ratings", "density": "numbers"}
SERVER_SLOTS = (1, 4, 16)
README_COMMANDS = {
    "countries": {"question": "Why are some countries richer than others?", "hypotheses": 3},
    "writers": {"question": "Do horror writers have worse childhoods?", "hypotheses": 10},
}  # that of 0.1.0, and today's
_VECTOR_INSTRUCTIONS = ("AVX512VNNI", "AVX512F", "AVX2", "ASIMDDP", "ASIMD")


def machine() -> str:
    best = next((name for name in _VECTOR_INSTRUCTIONS if _CPU_FEATURES.get(name)), "no vectors")
    return f"{cores()} cores, {best}"


def columns_job(rows: int) -> Truth:
    """The elements. A rating's truth is the fifth of the densities that the element is in."""
    elements = shipped_tables()[1]
    question = "How dense is this chemical element, from 1 (very light) to 5 (very dense)?"
    rating = Property.define(name="heaviness", kind="ordinal", question=question, min=1, max=5)
    fifths = pd.qcut(pd.Series(elements.values["density"], dtype=float).dropna(), 5, labels=False)
    values = elements.values | {rating.name: {name: n + 1.0 for name, n in fifths.items()}}
    rated = replace(elements, properties=[*elements.properties, rating], values=values)
    return rated.only(list(KINDS)).sample(rows, seed=0)


def time_columns(python: str | Path, folder: Path, model: str, truth: Truth) -> dict[str, Any]:
    """`peak_gb`, and `columns` with the `seconds`, `requests` and `answers` of each."""
    folder.mkdir()
    for prop in truth.properties:
        fields = prop.model_dump(include={"name", "kind", "question", "unit", "min", "max"})
        pd.DataFrame([fields]).to_csv(folder / f"{prop.name}.csv", index=False)
    return _run(python, folder, model=model, names=truth.entities, columns=list(KINDS))


def time_first_finding(python: str | Path, folder: Path, model: str, about: str) -> dict[str, Any]:
    """`seconds` from the start of the process, the finding's `grade`, and `peak_gb`."""
    folder.mkdir()
    started = time.time()
    result = _run(python, folder, model=model, **README_COMMANDS[about])
    return result | {"seconds": result["at"] - started}


def _run(python: str | Path, folder: Path, **job: Any) -> dict[str, Any]:
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    return dict(peer_result("Armchair", [python, PEERS / "with_armchair.py", "job.json"], folder))


async def time_server(
    program: str | Path, model: str, requests: Sequence[dict[str, Any]], slots: int
) -> float:
    """Seconds for the very same tokens and grammars, with the same weights at Q8_0."""
    size = model.partition("/")[2] or catalog.DEFAULT
    ours = catalog.CHECKPOINTS[size]
    vocabulary = Vocabulary(weights.obtain(ours, Reporter()), ours.skips_thinking)
    gguf = weights.obtain(catalog.find(f"{size}-q8"), Reporter())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"-m": gguf, "--host": "127.0.0.1", "--port": port, "-t": cores(), "-np": slots}
    command = [program, *(str(each) for pair in options.items() for each in pair)]
    server = await asyncio.create_subprocess_exec(
        *command, "-c", "8192", "--kv-unified", stderr=subprocess.DEVNULL
    )

    async def ask(fields: dict[str, Any]) -> None:
        request = Request(purpose="cell", **fields)
        body = {
            "prompt": vocabulary.prompt(request),
            "n_predict": request.max_tokens,
            "grammar": request.grammar,
            "stop": request.stop,
            "temperature": 0,
            "n_probs": 10,
        }
        await (await http.post("/completion", json=body, raise_for_status=True)).read()

    try:
        patient = aiohttp.ClientTimeout(total=None)
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", timeout=patient) as http:
            while not await _is_ready(http):
                if server.returncode is not None:
                    raise InputError(f"{program} did not start.")
                await asyncio.sleep(0.2)
            started = time.perf_counter()
            await map_limited(ask, requests, slots)
            return time.perf_counter() - started
    finally:
        if server.returncode is None:
            server.kill()
        await server.wait()


async def _is_ready(http: aiohttp.ClientSession) -> bool:
    try:
        async with http.get("/health") as response:
            return response.status == 200
    except aiohttp.ClientConnectionError:
        return False
