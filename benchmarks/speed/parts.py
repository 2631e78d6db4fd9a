"""Speed, as ratios in one run, against endpoints on loopback or on the embedded model."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp
from yarl import URL

from armchair import studies, tables
from armchair.blocking import wait_for
from armchair.memory.records import InputError, Record
from armchair.tools.progress import Reporter
from armchair.tools.stats.accuracy import measure_accuracy
from armchair.view.server import serve

from . import commands, embedded, jobs
from .long_run import write_long_run
from .processes import PEERS, ROOT, dask_cluster, endpoint_process, peer_result

PARTS = (
    "table",
    "run",
    "cluster",
    "pages",
    "scale",
    "embedded",
    "first-finding",
    "explanation",
    "commands",
    "stored",
    "export",
)
_SLOTS, _LATENCY = 64, 0.2
_WORKER_SLOTS = 4
_PAGE_LOADS = 7
_TABLE_PEERS = {"gabriel", "docetl"}
_PEERS = (*sorted(_TABLE_PEERS), "release", "llama-server")


class Measured(Record):
    name: str
    value: float
    note: str = ""


def speed(
    parts: Sequence[str] = (),
    *,
    cells: int = 10_000,
    peers: Mapping[str, str | Path] | None = None,
    model: str = "local",
    reporter: Reporter | None = None,
) -> list[Measured]:
    """`peers` gives, for gabriel, docetl or another `release` of Armchair, the Python of an
    environment that has it, and for llama-server the program.
    """
    peers, reporter = dict(peers or {}), reporter or Reporter()
    if unknown := set(parts) - set(PARTS) or set(peers) - set(_PEERS):
        raise InputError(
            f"There is no {min(unknown)!r}. The parts are {', '.join(PARTS)}, and the peers "
            f"{', '.join(_PEERS)}."
        )
    benchmarks: dict[str, Callable[[Path], Iterator[Measured]]] = {
        "table": lambda folder: _table(folder, cells, peers),
        "run": _whole_run,
        "cluster": lambda folder: _cluster(folder, cells // 10),
        "pages": lambda folder: _pages(folder, cells // 5),
        "scale": lambda folder: _scale(folder, cells * 100),
        "embedded": lambda folder: _embedded(folder, cells // len(embedded.KINDS), peers, model),
        "first-finding": lambda folder: _first_finding(folder, peers, model),
        "explanation": lambda folder: _explanation(folder, peers, model),
        "commands": lambda folder: _commands(
            folder, partial(commands.with_a_model, model=model), [30, cells // 50], "rows"
        ),
        "stored": lambda folder: _commands(
            folder, commands.on_a_stored_run, [20, cells // 5], "findings"
        ),
        "export": lambda folder: _export(folder, cells // 5, peers),
    }
    results: list[Measured] = []
    for part in parts or PARTS[:2]:
        reporter.note(f"Benchmark: {part}")
        with TemporaryDirectory() as folder:
            for each in benchmarks[part](Path(folder)):
                results.append(each)
                reporter.note(f"  {each.name}: {each.value:.3g}")  # a slow peer may be interrupted
    return results


@contextmanager
def _timed() -> Iterator[Callable[[], float]]:
    started = time.perf_counter()
    yield lambda: time.perf_counter() - started


def _estimate(folder: Path, cells: int, url: str, **options: Any) -> tuple[float, int]:
    """The seconds that the whole command took, and its calls."""
    properties, names = jobs.table_job(cells)
    with _timed() as seconds:
        made = tables.table(
            properties,
            entities=names,
            output=folder / "out.csv",
            run=folder / "run",
            model="stand-in",
            base_url=url,
            price=(0, 0),
            **options,
        )
        return seconds(), made.run.status.spend.calls


def _table(folder: Path, cells: int, peers: dict[str, str | Path]) -> Iterator[Measured]:
    def share(name: str, count: int, seconds: float) -> Measured:
        value = count / seconds / (_SLOTS / _LATENCY)
        return Measured(
            name=f"{name}, share of the limit",
            value=value,
            note=f"{count:,} cells in {seconds:.1f} s",
        )

    with endpoint_process(_SLOTS, _LATENCY) as url:
        yield share(
            "a bare ChatOpenAI loop", cells, wait_for(jobs.bare_loop(url, cells, 2 * _SLOTS))
        )
        seconds, calls = _estimate(folder, cells, url)
        yield share("armchair table", cells, seconds)
        yield Measured(name="calls per cell", value=calls / cells)
        for name in sorted(peers.keys() & _TABLE_PEERS):
            command = [peers[name], PEERS / f"with_{name}.py", url, cells, 2 * _SLOTS]
            yield share(name, *peer_result(name, command, folder))


def _whole_run(folder: Path) -> Iterator[Measured]:
    spec = jobs.RUN_WORLD
    with endpoint_process(_SLOTS, _LATENCY) as url, _timed() as seconds:
        run = studies.run(
            jobs.QUESTION,
            run=folder,
            model="stand-in",
            base_url=url,
            price=(0, 0),
            sample_size=spec.entities,
            hypotheses=spec.hypotheses,
        )
        taken, calls = seconds(), run.status.spend.calls
    note = f"{calls:,} calls for {len(run.ranked())} hypotheses in {taken:.1f} s"
    yield Measured(
        name="armchair run, share of the limit",
        value=calls / taken / (_SLOTS / _LATENCY),
        note=note,
    )


def _cluster(folder: Path, cells: int) -> Iterator[Measured]:
    rates = []
    for workers in (1, 4):
        with ExitStack() as stack:
            urls = [
                stack.enter_context(endpoint_process(_WORKER_SLOTS, _LATENCY))
                for _ in range(workers)
            ]
            address, _ = stack.enter_context(dask_cluster(urls))
            count = cells * workers // 2
            rates.append(
                count / _estimate(folder / str(workers), count, urls[0], cluster=address)[0]
            )
    note = f"{rates[1]:.0f} against {rates[0]:.0f} cells a second, with {_WORKER_SLOTS} slots each"
    yield Measured(name="four workers against one", value=rates[1] / rates[0], note=note)


def _pages(folder: Path, findings: int) -> Iterator[Measured]:
    async def load(run: Path, paths: dict[str, str]) -> dict[str, float]:
        times: dict[str, list[float]] = {name: [] for name in paths}
        async with serve(run) as address, aiohttp.ClientSession(raise_for_status=True) as browser:
            for name, path in [*paths.items()] * _PAGE_LOADS:
                with _timed() as seconds:
                    page = URL(address).join(URL(f"runs/{run.name}/{path}")) % URL(address).query
                    await (await browser.get(page)).read()
                    times[name].append(seconds())
        return {name: median(each) for name, each in times.items()}

    small, large = (
        wait_for(load(folder / str(size), write_long_run(folder / str(size), size)))
        for size in (findings // 10, findings)
    )
    for name in large:
        note = f"{large[name] * 1000:.0f} against {small[name] * 1000:.0f} ms"
        yield Measured(
            name=f"{name} page, {findings:,} findings against a tenth",
            value=large[name] / small[name],
            note=note,
        )


def _scale(folder: Path, cells: int) -> Iterator[Measured]:
    """Each size in a process of its own, with an endpoint that answers in-process at once."""
    results = []
    for size in (cells // 10, cells):
        command = [
            sys.executable,
            "-m",
            "benchmarks.speed.scale",
            str(size),
            str(folder / str(size)),
        ]
        seconds, peak = json.loads(subprocess.check_output(command, cwd=ROOT))
        results.append((seconds / size, peak))
    note = f"{results[1][0] * 1000:.2f} against {results[0][0] * 1000:.2f} ms of CPU"
    yield Measured(
        name=f"time per cell, {cells:,} cells against a tenth",
        value=results[1][0] / results[0][0],
        note=note,
    )
    yield Measured(name="peak memory in GB", value=results[1][1])


def _pythons(peers: dict[str, str | Path]) -> dict[str, str | Path]:
    return {"this version": sys.executable} | {n: peers[n] for n in peers.keys() & {"release"}}


def _embedded(
    folder: Path, rows: int, peers: dict[str, str | Path], model: str
) -> Iterator[Measured]:
    truth = embedded.columns_job(rows)
    timed = {
        name: embedded.time_columns(python, folder / name, model, truth)
        for name, python in _pythons(peers).items()
    }
    for prop in truth.properties:
        kind, ours = embedded.KINDS[prop.name], timed["this version"]["columns"][prop.name]
        for name, result in timed.items():
            column = result["columns"][prop.name]
            score = measure_accuracy(prop, column["answers"], truth.column(prop.name))
            yield Measured(
                name=f"{kind}, cells a second, {name}",
                value=len(truth.entities) / column["seconds"],
                note=f"accuracy {score.accuracy:.2f}"
                + (f", rank r {score.rank_r:.2f}" if score.rank_r is not None else ""),
            )
            if column is not ours:
                ratio = column["seconds"] / ours["seconds"]
                yield Measured(name=f"{kind}, against the {name}", value=ratio)
    for name, result in timed.items():
        yield Measured(
            name=f"peak memory in GB, {name}", value=result["peak_gb"], note=embedded.machine()
        )
    if server := peers.get("llama-server"):
        yield from _against_the_server(server, model, timed["this version"]["columns"])


def _against_the_server(
    server: str | Path, model: str, columns: dict[str, Any]
) -> Iterator[Measured]:
    for name, ours in columns.items():
        seconds, best = min(
            (wait_for(embedded.time_server(server, model, ours["requests"], each)), each)
            for each in embedded.SERVER_SLOTS
        )
        yield Measured(
            name=f"{embedded.KINDS[name]}, against llama-server",
            value=seconds / ours["seconds"],
            note=f"{len(ours['answers']) / seconds:.1f} cells a second with {best} slots",
        )


def _first_finding(folder: Path, peers: dict[str, str | Path], model: str) -> Iterator[Measured]:
    for about in embedded.README_COMMANDS:
        seconds = []
        for name, python in _pythons(peers).items():
            result = embedded.time_first_finding(python, folder / f"{about} {name}", model, about)
            seconds.append(result["seconds"])
            yield Measured(
                name=f"{about}, seconds to the first finding, {name}",
                value=result["seconds"],
                note=f"{result['grade']}; {result['peak_gb']:.1f} GB at most; {embedded.machine()}",
            )
        if len(seconds) > 1:
            ratio = seconds[1] / seconds[0]
            yield Measured(name=f"{about}, times sooner than the release", value=ratio)


def _commands(
    folder: Path, prepare: Callable[[Path, int], list[commands.Usage]], sizes: list[int], of: str
) -> Iterator[Measured]:
    """Each interface has its own folder, so that neither finds the other's calls paid for."""
    for size, interface in product(sorted(set(sizes)), ("command line", "Python")):
        (own := folder / f"{size} {interface}").mkdir()
        for usage in prepare(own, size):
            name = f"seconds for {usage.command}, {size:,} {of}, {interface}"
            yield Measured(name=name, value=usage.seconds(interface, own))


def _explanation(folder: Path, peers: dict[str, str | Path], model: str) -> Iterator[Measured]:
    question, each = str(embedded.README_COMMANDS["writers"]["question"]), {}
    for name, python in _pythons(peers).items():
        (own := folder / name).mkdir()
        seconds, tested = commands.cpu_of_a_run(python, own, question, model)
        each[name] = seconds / max(tested, 1)
        yield Measured(
            name=f"CPU seconds for each explanation, {name}",
            value=each[name],
            note=f"{tested} tested; {embedded.machine()}",
        )
    yield from _against_the_release(each)


def _export(folder: Path, findings: int, peers: dict[str, str | Path]) -> Iterator[Measured]:
    seconds = {}
    for name, python in _pythons(peers).items():
        (own := folder / name).mkdir()
        seconds[name] = commands.cpu_of_an_export(python, own, findings)
        yield Measured(name=f"CPU seconds for {findings:,} findings, {name}", value=seconds[name])
    yield from _against_the_release(seconds)


def _against_the_release(seconds: dict[str, float]) -> Iterator[Measured]:
    if "release" in seconds:
        share = seconds["this version"] / seconds["release"]
        yield Measured(name="share of the release's CPU time", value=share)
