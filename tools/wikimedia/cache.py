"""Replies kept on disk, so that another run need not ask again."""

import gzip
import secrets
import time
from contextlib import suppress
from pathlib import Path

from armchair.memory.records import stable_id

from ..models.embedded.weights import cache_folder
from ..models.endpoints import setting

FOLDER = "ARMCHAIR_WIKIMEDIA_CACHE"
_SECONDS_KEPT = 30 * 24 * 3600


class ReplyCache:
    """A file that cannot be read or written only costs a request."""

    def __init__(self) -> None:
        self._folder = Path(setting(FOLDER) or cache_folder() / "wikimedia")

    def get(self, url: str) -> str | None:
        path = self._path(url)
        with suppress(OSError, EOFError):
            if time.time() - path.stat().st_mtime < _SECONDS_KEPT:
                return gzip.decompress(path.read_bytes()).decode()
        return None

    def put(self, url: str, reply: str) -> None:
        draft = self._folder / f"{secrets.token_hex(8)}.part"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(gzip.compress(reply.encode(), compresslevel=3))
            draft.replace(self._path(url))

    def _path(self, url: str) -> Path:
        return self._folder / f"{stable_id(url)}.json.gz"
