"""A run for other people's eyes: its records, with no folder of this machine named in them.

Only what Armchair wrote is changed, and only by the paths that the run itself holds. A person's
notes and reasons stay as they were typed.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from armchair.memory.excerpt import Excerpt
from armchair.memory.records import (
    Cell,
    Challenge,
    Command,
    Entity,
    Finding,
    Grounding,
    Hypothesis,
    Record,
    RunInfo,
    Sampling,
    Test,
)
from armchair.memory.store import R, Store
from armchair.tools.sheets.reading import TABLE_SUFFIXES
from armchair.tools.text.matching import letters

# SQL for a cell's quote and address. Only what has an address on the web is anybody's to read.
_ON_THE_WEB = "regexp_matches(address, '(?i)^https?://')"
_TYPED = r"origin = 'person' AND NOT regexp_matches(address, '^(file:|[/\\~]|[A-Za-z]:[/\\])')"
ADDRESS = f"if({_ON_THE_WEB} OR ({_TYPED}), address, parse_filename(address, 'both_slash'))"

_FILES = (*TABLE_SUFFIXES, ".txt", ".gguf")  # any other path that a run is given is a folder
_WRITTEN_BY_US: dict[type[Record], tuple[str, ...]] = {
    Challenge: ("text",),
    Command: ("response",),
    Finding: ("reason",),
    Grounding: ("revision",),
    Hypothesis: ("failure",),
    RunInfo: ("reason", "model"),
    Sampling: ("description", "frame"),
    Test: ("revision",),
}


def quoted(text: str, own_texts: bool) -> str:
    """A document that is silent on a question has nothing to quote for it."""
    return f"if(state != 'not_stated' AND ({own_texts} OR {_ON_THE_WEB}), {text}, '')"


class PublicRun(Excerpt):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        filed = store.rows(
            "SELECT name, item FROM entities WHERE contains(item, '/') AND contains(name, '/') "
            "ORDER BY seq"
        )
        names = [name for name, item in filed if _names_its_folder(name, item)]
        self._names = _shortened(names, store) if names else {}
        hidden = self._names | _without_folders(store)
        self._hidden = sorted(hidden.items(), key=lambda pair: -len(pair[0]))

    def _select(self, kind: type[R], where: dict[str, Any], order: str) -> list[R]:
        records = super()._select(kind, where, order)
        return records if kind is Cell else [self._public(record) for record in records]

    def _public(self, record: R) -> R:
        if isinstance(record, Entity):
            return record.but(name=self._names.get(record.name, record.name))
        if isinstance(record, RunInfo) and record.state == "failed":  # an error may say anything
            record = record.but(reason="")
        fields = _WRITTEN_BY_US.get(type(record), ())
        return record.but(**{name: self._hide(getattr(record, name)) for name in fields})

    def _hide(self, text: str | None) -> str | None:
        if text and ("/" in text or "\\" in text):
            for private, public in self._hidden:
                text = text.replace(private, public)
        return text


def _names_its_folder(name: str, file: str) -> bool:
    return letters(name.rpartition("/")[0]) == letters(file.rpartition("/")[0])


def _shortened(names: list[str], store: Store) -> dict[str, str]:
    """Those that only their folders told apart are numbered."""
    taken, short = Counter(name for (name,) in store.fields(Entity, "name")), dict[str, str]()
    for name in names:
        stem = name.rpartition("/")[2]
        taken[stem] += 1
        short[name] = stem if taken[stem] == 1 else f"{stem} ({taken[stem]})"
    return short


def _without_folders(store: Store) -> dict[str, str]:
    """What stands for each path that the run was given, or has read from."""
    info = store.get(RunInfo, "run")
    frames = [frame for (frame,) in store.fields(Sampling, "frame")]
    given = _texts([info.settings, info.arguments, frames, info.model])
    paths = [path for path in map(PurePath, given) if path.is_absolute() and path.name]
    read_from = store.rows(
        f"SELECT DISTINCT parse_dirpath(address) FROM cells WHERE NOT {_ON_THE_WEB} "
        "AND origin != 'person' AND address != ''"
    )
    folders = {*paths, *(path.parent for path in paths), *(PurePath(f) for (f,) in read_from)}
    documents = [path for path in paths if path.suffix.lower() not in _FILES]
    return (
        {str(path): path.name for path in paths}
        | dict.fromkeys(map(str, documents), "a folder of documents")
        | {str(folder / "_")[:-1]: "" for folder in folders if folder.name}
    )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
