"""A form takes effect once, however often a double click or a reload sends it."""

import threading
from collections.abc import Callable

from cachetools import LRUCache
from yarl import URL

from armchair.memory.records import stable_id

from .visit import Visit

_REMEMBERED = 1000


class Submissions:
    def __init__(self) -> None:
        self._done: LRUCache[str, tuple[str, str]] = LRUCache(_REMEMBERED)  # a page and a message
        self._one_at_a_time = threading.Lock()

    def once(self, visit: Visit, form: Callable[[Visit], str]) -> str:
        """Each form holds the id of the page that showed it, so that of another page differs."""
        key = stable_id(visit.request.path, visit.typed | {"seen": ""})  # a first send raises it
        with self._one_at_a_time:
            if key not in self._done or "once" not in visit.typed:
                self._done[key] = form(visit), visit.message
            page, message = self._done[key]
        return str(URL(page, encoded=True).update_query(saved=key)) if message else page

    def message(self, key: str) -> str:
        with self._one_at_a_time:
            return self._done.get(key, ("", ""))[1]
