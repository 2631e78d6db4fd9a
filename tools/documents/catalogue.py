"""Which of a folder's files is an entity's. A doubtful name matches nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from armchair.memory.records import Entity

from ..text.matching import NameIndex, letters, may_be_one_person
from ..text.names import HONORIFIC

_ABOUT_THE_FILE = re.compile(
    r"(?i)\b(?:interview(?: with)?|transcript|biography|bio|profile|notes|cv|index|final|draft"
    r"|v\d\d?|(?:19|20)\d\d[ .]?[01]\d[ .]?[0-3]\d|\d\d?[ .]\d\d?[ .](?:19|20)\d\d)\b"
)
_COMMON = 0.5  # a word in more than this share of the files' names tells none apart
_FEWEST_FILES = 3


class Catalogue:
    """Files are paths within the folder."""

    def __init__(self, titles: dict[str, str], originals: dict[str, str]) -> None:
        self.originals = originals  # for each file, itself or the one that it is a copy of
        self._titles = titles
        self._files = list(titles)
        paths = [PurePosixPath(file).with_suffix("") for file in titles]
        stems = [_spaced(path.name) for path in paths]
        leads = [re.split(r" [-|\u2013\u2014] |: ", title)[0] for title in titles.values()]
        wholes = [_spaced(" ".join(path.parts)) for path in paths]
        common = _common_words(stems)
        bare = [
            _bare(stem, common) or _bare(_spaced(path.parent.name), set())
            for stem, path in zip(stems, paths, strict=True)
        ]
        plain = [_bare(name, set()) for name in (*leads, *stems)]
        spellings = [[*titles.values()], stems, leads, wholes, plain, bare]
        self._names = [NameIndex(names) for names in spellings]
        self._ids = [_by_id(names) for names in spellings]
        self._by_surname = defaultdict(list)
        for position, name in enumerate([*leads, *stems]):
            self._by_surname[_surname(name)].append((name, position))

    def members(self) -> dict[str, str]:
        """A name for each file that is no copy."""
        own = {file: title for file, title in self._titles.items() if self.originals[file] == file}
        # Where every transcript is headed "Interview", only the files' names tell them apart.
        for name_of in (lambda path: path.stem, lambda path: path.with_suffix("").as_posix()):
            uses = Counter(map(_id, own.values()))
            shared = (file for file, name in own.items() if uses[_id(name)] > 1)
            own |= {file: _spaced(name_of(PurePosixPath(file))) for file in shared}
        return own

    def file_of(self, entity: Entity) -> str | None:
        """None where two that are not copies could be its own."""
        if entity.item in self.originals:
            return entity.item
        found = next(filter(None, self._candidates(entity)), [])
        files = {self._files[position % len(self._files)] for position in found}
        if len({self.originals[file] for file in files}) != 1:
            return None
        return min(files, key=lambda file: (len(file), file))

    def _candidates(self, entity: Entity) -> Iterator[list[int]]:
        """From the closest spelling to the loosest. An id, which has a digit, has no other."""
        name, untitled = entity.name, HONORIFIC.sub("", entity.name)
        details = [part.rpartition(": ")[2] for part in entity.context.split("; ") if part]
        told_apart = [form for each in details for form in (f"{each} {name}", f"{name} ({each})")]
        if any(map(str.isdigit, name)):
            yield from (ids.get(_id(each), []) for each in (*told_apart, name) for ids in self._ids)
            return
        for each in (*told_apart, name, untitled):
            yield from (names.find_all(each) for names in self._names)
        namesakes = self._by_surname.get(_surname(name), [])
        yield [position for other, position in namesakes if may_be_one_person(untitled, other)]
        if len(words := untitled.split()) == 2:  # as in Lund_Bo.pdf
            yield self._ids[-1].get(_id(" ".join(reversed(words))), [])


def _id(name: str) -> tuple[str, ...]:
    """P01 is p_01, but not P1; and P1-2 is not P12."""
    return tuple(map(letters, re.findall(r"\d+|[^\W\d_]+", name)))


def _by_id(names: list[str]) -> dict[tuple[str, ...], list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        positions[_id(name)].append(position)
    return positions


def _common_words(names: list[str]) -> set[str]:
    uses = Counter(word for name in names for word in set(name.casefold().split()))
    fewest = max(_COMMON * len(names), _FEWEST_FILES - 1)
    # A letter or a number may be part of an id, as in "P 1 2".
    return {
        word for word, count in uses.items() if count > fewest and word[1:] and not word.isdigit()
    }


def _bare(name: str, common: set[str]) -> str:
    words = _ABOUT_THE_FILE.sub(" ", name).split()
    return " ".join(word for word in words if word.casefold() not in common)


def _spaced(name: str) -> str:
    return re.sub(r"[-_]+", " ", name)


def _surname(name: str) -> str:
    return letters(re.split(r"[ -]", re.sub(r" ?\(.*?\)", "", name).strip())[-1])
