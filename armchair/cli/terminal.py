"""Progress on stderr: a live display on a terminal, occasional plain lines in a pipe."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from armchair.tools.progress import Advance, Reporter

_LONGEST_SILENCE = 12  # seconds


def printable(text: str) -> str:
    """Text from a model or a file must not be able to move the cursor or recolour the screen."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    made.file.reconfigure(errors="replace")  # type: ignore[attr-defined]
    if not made.is_terminal:
        made.soft_wrap, made.width = True, 200
    return made


class Terminal(Reporter):
    def __init__(self, quiet: bool) -> None:
        self._console = console(stderr=True)
        self._console.quiet = quiet
        self._started = self._last_line = time.monotonic()
        self._spend = self._table = ""
        self._closed = threading.Event()
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            speed_estimate_period=300,
        )
        self._live = Live(
            console=self._console,
            get_renderable=self._display,
            refresh_per_second=2,
            transient=True,
        )

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        else:
            threading.Thread(target=self._break_silences, daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self._closed.set()
        self._live.stop()

    def note(self, text: str) -> None:
        self.show(Text(printable(text)))

    def show(self, text: Text) -> None:
        self._console.print(Text.assemble((f"{self._elapsed()} ", "dim"), text))
        self._last_line = time.monotonic()

    def status(self, text: str) -> None:
        self._spend = text

    def table(self, text: str) -> None:
        self._table = "\n".join(map(printable, text.splitlines()))
        if text and not self._console.is_terminal:
            self.show(Text(self._table))

    @contextmanager
    def task(self, label: str, total: int | None = None) -> Iterator[Advance]:
        bar = self._bars.add_task(printable(label), total=total)
        try:
            yield lambda steps: self._bars.advance(bar, steps)
        finally:
            self._bars.remove_task(bar)

    def progress(self) -> str:
        """The latest task that is under way, and the spend."""
        if not (tasks := self._bars.tasks):
            return self._spend or "Starting."
        task = tasks[-1]
        said = task.description
        if task.total:
            said += f": {task.completed:.0f} of {task.total:.0f}"
        if task.total and task.completed:
            seconds = (task.elapsed or 0) * max(task.total / task.completed - 1, 0)
            said += f", {timedelta(seconds=round(seconds))} left"
        return f"{said}. {self._spend}".strip()

    def _break_silences(self) -> None:
        """By the clock, since a batch of replies can take long and then arrive all at once."""
        while not self._closed.wait(self._last_line + _LONGEST_SILENCE - time.monotonic()):
            if time.monotonic() - self._last_line >= _LONGEST_SILENCE:
                self.note(f"  {self.progress()}")

    def _elapsed(self) -> str:
        return str(timedelta(seconds=int(time.monotonic() - self._started)))

    def _display(self) -> Group:
        table = [Text(self._table, no_wrap=True, overflow="ellipsis")] * bool(self._table)
        return Group(*table, self._bars, Text(f"{self._elapsed()} {self._spend}", "dim"))
