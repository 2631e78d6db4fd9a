"""A run's folder, and the lock that gives it one owner."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from .records import ArmchairError, InputError, stable_id
from .store import Store, StoreBusy

_WAIT_FOR_READERS = 5.0  # seconds; `status` holds the file for a moment


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def named(cls, path: str | Path | None, title: str, runs: Path = Path("runs")) -> "RunFolder":
        """The user's choice, or else an unused folder under `runs/` named for the title."""
        if path:
            return cls(Path(path).expanduser())
        words = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:40].strip("-")
        stem = f"{datetime.now():%Y%m%d-%H%M%S}-{words}".strip("-")
        paths = (runs / (f"{stem}-{copy}" if copy > 1 else stem) for copy in count(1))
        return cls(next(path for path in paths if not path.exists()))

    @classmethod
    def existing(cls, path: str | Path) -> "RunFolder":
        folder = cls(Path(path))
        if not folder.database.is_file():
            raise InputError(
                f"{path} is not a run: it holds no {folder.database.name}. Give the folder that "
                "`armchair run` printed; by default it is under runs/."
            )
        return folder

    @property
    def database(self) -> Path:
        return self.path / "run.duckdb"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints.sqlite"

    @property
    def owner(self) -> Path:
        """Where the owning process publishes its loopback port and token."""
        return self.path / "owner.json"

    @property
    def version(self) -> str:
        """It changes whenever anything is stored, and costs no query."""
        parts = []
        for ending in ("", ".wal"):
            with suppress(FileNotFoundError):
                stat = Path(f"{self.database}{ending}").stat()
                parts += [stat.st_mtime_ns, stat.st_size]
        return stable_id(parts)

    def is_owned(self) -> bool:
        lock = self.path / "run.lock"
        if not os.access(lock, os.W_OK):  # it was never run here, or cannot be
            return False
        try:
            with FileLock(lock, timeout=0):
                return False
        except Timeout:
            return True

    @contextmanager
    def own(self, prepare: Callable[["RunFolder"], None] = lambda _: None) -> Iterator[Store]:
        """`prepare` is called with the lock held, before the store is opened."""
        if not self.database.exists():
            for path in (self.checkpoints, self.owner, self.path / "in_flight"):
                if path.exists():
                    raise InputError(f"A run would replace {path}. Choose a folder with --run.")
        lock = FileLock(self.path / "run.lock")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0.3)  # `is_owned` holds it for an instant
        except Timeout:
            raise ArmchairError(
                f"{self.path} is already running in another process. Watch it with "
                f"`armchair status {self.path}`, or stop that process first."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot write a run in {self.path}: {error.strerror}. Choose a folder with --run, "
                "or work on a copy."
            ) from error
        try:
            with self._open_when_free(prepare) as store:
                yield store
        finally:
            lock.release()

    def _open_when_free(self, prepare: Callable[["RunFolder"], None]) -> Store:
        deadline = time.monotonic() + _WAIT_FOR_READERS
        while True:
            try:
                prepare(self)
                return Store(self.database, owner=True)
            except StoreBusy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
