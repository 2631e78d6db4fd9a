"""A fault in Armchair that one hypothesis meets is recorded on it, and the run goes on."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from armchair.memory.records import ArmchairError, Hypothesis, Unmeasurable
from armchair.memory.store import Store

_SOURCE = Path(__file__).parents[1]
# Every other hypothesis would meet these too.
_OF_THE_RUN = (ArmchairError, OSError, MemoryError, duckdb.OperationalError, duckdb.FatalException)


@contextmanager
def as_unmeasurable() -> Iterator[None]:
    try:
        yield
    except _OF_THE_RUN:
        raise
    except Exception as error:
        raise Unmeasurable(describe(error)) from error


@contextmanager
def recording_faults(store: Store, *hypothesis_ids: str) -> Iterator[None]:
    """Only the first reason is kept, as any other follows from it."""
    try:
        with as_unmeasurable():
            yield
    except Unmeasurable as reason:
        for hypothesis in store.each(Hypothesis, hypothesis_ids):
            store.update(hypothesis, failure=hypothesis.failure or str(reason))


def describe(error: Exception) -> str:
    """Without the error's own message, which may hold a key or a private text."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_ours(Path(frame.filename))][-1]
    where = f"{Path(own.filename).relative_to(_SOURCE).as_posix()}, line {own.lineno}"
    return f"Armchair met a fault of its own: {type(error).__name__} in {where}."


def _is_ours(file: Path) -> bool:
    """In a clone, the libraries are in a folder beside ours."""
    return file.is_relative_to(_SOURCE) and "site-packages" not in file.relative_to(_SOURCE).parts
