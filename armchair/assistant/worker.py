"""The process that carries studies on. It outlives its server, and keeps the model loaded.

Each job has a ticket in its run's folder, so that any server can see that it is under way. The
ticket holds its progress, and taking it away calls off a job that has not begun.
"""

import json
import secrets
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from armchair.agent.settings import Options, Settings
from armchair.agent.workbench import Models
from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, LimitReached
from armchair.memory.store import StoreBusy
from armchair.tools.models.embedded import backend
from armchair.tools.progress import Advance, Reporter
from armchair.tools.text.figures import plural

from ..access import ask
from ..ownership import Job
from ..review import runs, steering
from ..studies import discover_in
from .history import Entry, entries

_TICKET, _FAILURE, _LOG = "ticket", "ticket.failed", "assistant.log"
_TRIES = 20  # each waits some seconds
_KEPT_LOADED = 3600  # seconds; an assistant may think for long between two jobs


class Worker:
    """The server's end."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._process: subprocess.Popen[bytes] | None = None

    def take(self, run: Path) -> None:
        if self._process is None or self._process.poll() is not None:
            (run.parent / _LOG).unlink(missing_ok=True)
            with (run.parent / _LOG).open("xb") as log:
                command = [sys.executable, "-P", "-m", __name__]
                streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
                self._process = subprocess.Popen(command, **streams, start_new_session=True)  # type: ignore[call-overload]
        assert self._process.stdin is not None
        job = [str(issue_ticket(run, self._process.pid)), self._options]
        self._process.stdin.write(f"{json.dumps(job)}\n".encode())
        self._process.stdin.flush()


def issue_ticket(run: Path, pid: int) -> Path:
    (run / _FAILURE).unlink(missing_ok=True)
    ticket = run / f"{_TICKET}-{pid}-{secrets.token_hex(4)}"
    ticket.write_text("Starting.", encoding="utf-8")
    return ticket


def progress_of(run: Path) -> str | None:
    """None unless a living worker has a job for it."""
    said = []
    for ticket in run.glob(f"{_TICKET}-*"):
        with suppress(psutil.Error, OSError, ValueError):
            process, written = (
                psutil.Process(int(ticket.name.split("-")[1])),
                ticket.stat().st_mtime,
            )
            if process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= written + 2:
                said.append((written, _read(ticket)))
    return max(said)[1] if said else None


def failure_of(run: Path) -> str:
    with suppress(OSError):
        return _read(run / _FAILURE)
    return ""


def call_off(run: Path) -> None:
    for ticket in run.glob(f"{_TICKET}-*"):
        ticket.unlink(missing_ok=True)


def work(ticket: Path, options: Options) -> None:
    folder, failure = RunFolder(ticket.parent), ""
    while folder.is_owned() and ticket.exists():
        time.sleep(0.5)
    try:
        for left in reversed(range(_TRIES)):
            # A server may be in a long read of the run, which nobody can then open to write.
            with suppress(*[StoreBusy] * bool(left)):
                if ticket.exists():
                    _carry_on(folder, options, _Progress(ticket))
                break
    except ArmchairError as error:
        failure = str(error)
    except Exception as error:  # whose own words may hold a key or a text
        traceback.print_exc()
        failure = f"{type(error).__name__}, a fault in Armchair. The user can see runs/{_LOG}."
    with suppress(OSError):
        if failure:
            (folder.path / _FAILURE).write_text(failure, encoding="utf-8")
        ticket.unlink()


def _carry_on(folder: RunFolder, options: Options, reporter: Reporter) -> None:
    """Of the stored settings only the two sizes are used, so the command line alone can spend."""
    info, entry = ask(folder, runs.info), Entry.of(folder.path)
    finished = info.state == "finished"
    if finished and all(each.state != "waiting" for each in ask(folder, steering.commands)):
        return
    own = {"hypotheses": None if finished else info.settings["hypotheses"]}
    own |= {"sample_size": info.settings["sample_size"]}
    options = entry.applying(options) | own | _left_of_the_cap(folder, options)
    discover_in(folder, Job(info.command, info.question, info.arguments), options, reporter, None)


def _left_of_the_cap(folder: RunFolder, options: Options) -> Options:
    """It covers all the assistant's studies in the folder, or starting more would lift it."""
    cap, left = Models.choose(Settings.build(options)), dict[str, float]()
    if cap.cost_limit is None and cap.call_limit is None:
        return {}
    others = [run for run, entry in entries(folder.path.parent) if entry.subject]
    spent = [ask(RunFolder(run), runs.status, False).spend for run in others if run != folder.path]
    if cap.cost_limit is not None:
        left["cost_limit"] = cap.cost_limit - sum(each.cost for each in spent)
    if cap.call_limit is not None:
        left["call_limit"] = cap.call_limit - sum(each.calls for each in spent)
    if spent and min(left.values()) <= 0:
        raise LimitReached("Earlier studies have used up the cap. Only the user can raise it.")
    return left


class _Progress(Reporter):
    """Notes are not passed on, as they may quote a text."""

    def __init__(self, ticket: Path) -> None:
        self._ticket, self._written = ticket, 0.0

    @contextmanager
    def task(self, label: str, total: int | None = None) -> Iterator[Advance]:
        began, done = time.monotonic(), 0

        def advance(steps: int) -> None:
            nonlocal done
            done += steps
            if total and done and time.monotonic() > self._written + 1:
                minutes = (time.monotonic() - began) * max(total / done - 1, 0) // 60 + 1
                left = f"under {plural(int(minutes), 'minute')} left in this step"
                self._say(f"{label}: {done:,} of {total:,}, {left}.")

        self._say(f"{label}.")
        yield advance

    def _say(self, text: str) -> None:
        self._written = time.monotonic()
        with suppress(OSError), self._ticket.open("r+", encoding="utf-8") as file:
            file.write(text)
            file.truncate()


def _read(path: Path) -> str:
    return "" if path.is_symlink() else path.read_text("utf-8", "replace")


if __name__ == "__main__":
    backend.LINGER_SECONDS = _KEPT_LOADED
    for line in sys.stdin:  # which ends with the server, once the jobs that it sent are done
        name, given = json.loads(line)
        work(Path(name), given)
