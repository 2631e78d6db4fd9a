"""Replace only a file that Armchair wrote and nobody has changed, and never with less.

A hidden receipt beside each output says what was written, and how much it held.
"""

import hashlib
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from armchair.memory.records import InputError

Size = dict[str, int]  # how much a file holds, such as its rows
_RECEIPT = TypeAdapter(dict[str, Size])  # by fingerprint


def check_replaceable(path: Path, overwrite: bool = False, size: Size | None = None) -> None:
    """Call it before anything is paid. `size` is the most that the new file will hold."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}. Choose another output.")
    if overwrite or not path.exists():
        return
    if (before := size_of(path)) is None:
        if _receipt(path):
            raise refusal(f"{path} has been changed since Armchair wrote it")
        raise refusal(f"{path} exists, and Armchair has no record of writing it")
    for what, most in (size or {}).items():
        if most < (held := before.get(what, 0)):
            raise refusal(f"{path} holds more {what} ({held:,}) than this would write ({most:,})")


@contextmanager
def replacing(path: Path, overwrite: bool = False, size: Size | None = None) -> Iterator[Path]:
    """Yields a file to write, which then takes the place of `path`, whole or not at all."""
    check_replaceable(path, overwrite, size)
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        _vouch(path, partial, size)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _vouch(path: Path, content: Path, size: Size | None = None) -> None:
    """Record that `path` is ours if it equals `content`. What it now holds stays ours too."""
    receipt = {} if (now := size_of(path)) is None else {fingerprint(path): now}
    _receipt_path(path).write_bytes(
        _RECEIPT.dump_json(receipt | {fingerprint(content): size or {}})
    )


def size_of(path: Path) -> Size | None:
    """None unless the file is as Armchair wrote it."""
    receipt = _receipt(path)
    return receipt.get(fingerprint(path)) if receipt and path.is_file() else None


def refusal(reason: str) -> InputError:
    return InputError(f"{reason}. Choose another output, or replace it with --overwrite.")


def fingerprint(path: Path) -> str:
    if path.suffix.lower() == ".xlsx" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:  # all but the time at which it was saved
            parts = [(p.filename, p.CRC) for p in book.filelist if "docProps/" not in p.filename]
        return hashlib.sha256(repr(parts).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt(path: Path) -> dict[str, Size]:
    try:
        return _RECEIPT.validate_json(_receipt_path(path).read_bytes())
    except (OSError, ValidationError):
        return {}


def _receipt_path(path: Path) -> Path:
    path = path.resolve()
    return path.with_name(f".{path.name}.armchair")
