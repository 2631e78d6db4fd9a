"""Read a run for other people's eyes: of each path on this machine, only the last name is left."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Concatenate

from armchair.memory.folder import RunFolder
from armchair.memory.store import Store

from ..access import P, T, ask, result_type
from ..review import runs

# In JSON: the folders of a path that starts a word. Two of them, so that "/year" is no path.
_FOLDERS = r'(?:file://|~)?(?:/[^\s"/\\]+){2,}/(?=[^\s"])|[A-Za-z]:(?:\\\\[^"\\]+)*\\\\'
_AT_ONCE = 10  # opening the store costs more than one read, and a live run waits for each


class PublicReader:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        info = ask(folder, runs.info)
        given = [*_texts([info.settings, info.arguments]), str(folder.path.absolute())]
        # These are known, so they are found even with spaces in their names.
        known = {str(Path(text).parent / "_")[:-1] for text in given if Path(text).is_absolute()}
        spelt = [re.escape(json.dumps(k, ensure_ascii=False)[1:-1]) for k in known if len(k) > 1]
        folders = "|".join([*sorted(spelt, key=len, reverse=True), _FOLDERS])
        self._folders = re.compile(rf"""(?:(?<=[\s"'(=])|(?<=local/))(?:{folders})""")

    def __call__(
        self, operation: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        shape, result = result_type(operation), ask(self._folder, operation, *args, **kwargs)
        text, found = self._folders.subn("", shape.dump_json(result).decode())
        return shape.validate_json(text) if found else result

    def each(self, operation: Callable[[Store, list[str]], list[T]], ids: list[str]) -> Iterator[T]:
        for start in range(0, len(ids), _AT_ONCE):
            yield from self(operation, ids[start : start + _AT_ONCE])


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
