"""A user's file as text, within the limits on size."""

import io
import re
import zipfile
from pathlib import Path

import chardet

from armchair.memory.records import InputError

from .sheet import MOST_BYTES, MOST_ROWS, too_large


def decode(data: bytes) -> str | None:
    """None for what is not text."""
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=MOST_BYTES)
    if found["encoding"] is None:
        return None
    return io.TextIOWrapper(io.BytesIO(data), found["encoding"], errors="replace").read()


def read_text(path: Path) -> str:
    text = decode(checked(path).read_bytes())
    if text is None:
        raise InputError(f'{path} is not text. Save it as "CSV UTF-8" or .xlsx.')
    if text.count("\n") > MOST_ROWS * 2:
        raise too_large(str(path))
    # A table copied from a chat or a README brings its code fence along.
    return re.sub(r"\A\s*```\w*(\n.*)```\s*\Z", r"\1", text, flags=re.DOTALL)


def checked(source: str | Path) -> Path:
    path = Path(source).expanduser()
    try:
        with path.open("rb"):
            size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if size > MOST_BYTES:
        raise too_large(str(path))
    return path


def check_unpacked_size(path: Path, most: int) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > most:
            raise InputError(f"{path.name} is too large: it unpacks to over {most // 10**6:,} MB")
