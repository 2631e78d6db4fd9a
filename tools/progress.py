"""How long-running work tells a person what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Reporter:
    """Silent. The terminal overrides it, and a program may too."""

    def note(self, text: str) -> None:
        """Something happened that is worth a line."""

    def status(self, text: str) -> None:
        """The spend so far. Replaces the previous status."""

    def table(self, text: str) -> None:
        """The answer so far. Replaces the previous table."""

    @contextmanager
    def task(self, label: str, total: int | None = None) -> Iterator[Advance]:
        """Work in `total` steps. Call what this yields with the number of steps just done."""
        yield lambda steps: None
