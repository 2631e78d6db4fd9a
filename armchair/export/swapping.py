"""Put a finished export in the place of the last one, and touch nothing else in its folder."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from armchair.memory.records import InputError
from armchair.tools.outputs import fingerprint

_MANIFEST = ".armchair-export.json"  # the fingerprint of each file


@contextmanager
def swapping_into(target: Path, overwrite: bool) -> Iterator[Path]:
    """Yields an empty folder elsewhere, so that a failure or a kill leaves the target as it was."""
    if target.exists() and (not target.is_dir() or (any(target.iterdir()) and not overwrite)):
        raise InputError(f"{target} already exists. Choose another folder, or add --overwrite.")
    nearest = next(path for path in (target, *target.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write in {nearest}. Choose another folder with -o.")
    with TemporaryDirectory(prefix="armchair-") as name:
        yield Path(name)
        _swap(Path(name), target)


def _swap(new: Path, target: Path) -> None:
    files = {name: fingerprint(new / name) for name in _files(new)}
    last = _last_export(target)
    for name in files:
        path = target / name
        if path.is_dir() or path.parent.is_file() or (path.exists() and name not in last):
            raise InputError(f"{path} is not from an export. Move it, or choose another folder.")
    stale = [n for n in _files(target) if n in last.keys() - files.keys()] if last else []
    for name in stale:
        if fingerprint(target / name) == last[name]:  # or a person has made it their own
            (target / name).unlink()
    target.mkdir(parents=True, exist_ok=True)
    (target / _MANIFEST).write_text(json.dumps(files, indent=1))
    for name in files:
        (target / name).parent.mkdir(exist_ok=True)
        (target / name).unlink(missing_ok=True)  # or a link's other end would be written to
        shutil.move(new / name, target / name)


def _last_export(target: Path) -> dict[str, str]:
    try:
        return dict(json.loads((target / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _files(folder: Path) -> list[str]:
    found = (*folder.glob("*"), *folder.glob("tables/*"))
    return [path.relative_to(folder).as_posix() for path in found if path.is_file()]
