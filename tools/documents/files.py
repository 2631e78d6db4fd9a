"""The files of a folder."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from armchair.memory.records import InputError

from ..progress import Reporter
from ..sheets.reading import TABLE_SUFFIXES
from ..sheets.sheet import some
from ..text.names import tidy
from .formats import SUFFIXES

T = TypeVar("T")

MOST_FILES = 100_000
MOST_BYTES = 2_000_000_000
READABLE = (*SUFFIXES, *TABLE_SUFFIXES)


def files_in(folder: Path) -> list[Path]:
    """All but hidden files, and the locks that Office leaves beside open ones."""
    paths, size = [], 0
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden:
            paths.append(path)
            size += path.stat().st_size if path.suffix.lower() in READABLE else 0
            if len(paths) > MOST_FILES or size > MOST_BYTES:
                raise InputError(
                    f"{folder} is too large. The limits are {MOST_FILES:,} files and "
                    f"{MOST_BYTES // 10**9} GB."
                )
    return sorted(paths)


def document_paths(folder: Path, suffixes: Sequence[str] = SUFFIXES) -> list[Path]:
    paths = files_in(folder)
    if not any(path.suffix.lower() in suffixes for path in paths):
        raise InputError(f"{folder} holds no documents. Armchair reads {', '.join(suffixes)}.")
    return paths


def read_each(paths: Sequence[Path], read: Callable[[Path], T], reporter: Reporter) -> Iterator[T]:
    """Those that can be read. The rest are named, with the cause."""
    skipped = []
    for path in paths:
        try:
            yield read(path)
        except InputError as error:
            skipped.append(f"{tidy(path.name)} ({str(error).removesuffix('.')})")
    if skipped:
        reporter.note(f"Skipped {len(skipped):,} of the files: {some(skipped, 20)}.")
