"""Find a name in a list that may spell it otherwise. A doubtful name matches nothing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from .countries import EITHER, country
from .names import tidy, without_footnotes

_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "&": " and "}
)
_QUALIFIER = re.compile(r" ?\(([^()]*)\)")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# The signs of C++ and C#, and the point of 1.5, are part of the name.
_PUNCTUATION = re.compile(
    r"(?<!\d)\.|\.(?!\d)|[\s_,:;!?'\"`()\[\]/\-\u00b4\u00b7\u02bb\u02bc\u200c-\u201f]"
)


class NameIndex:
    """`NameIndex(["Korea, Rep.", "Niger"]).find("South Korea")` is 0."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._indexes: dict[Callable[[str], str], dict[str, list[int]]] = {}

    def find(self, name: str) -> int | None:
        """The position of the one name that it is. None if there is none, or several."""
        found = self.find_all(name)
        return found[0] if len(found) == 1 else None

    def find_all(self, name: str) -> list[int]:
        """The positions of its closest spelling: namesakes, or one entity's several rows."""
        for form in (_as_written, letters, _country, _unqualified, _uninverted, _singular):
            found = self._index(form).get(own, []) if (own := form(name)) else []
            if form not in (_as_written, letters, _country):
                found = [at for at in found if not _conflict(name, self._names[at])]
            if found:
                return found
        # Beside the Democratic Republic, a plain "Congo" is the other one.
        if _country(name) == "CG" and "CD" in self._index(_country):
            return self._index(letters).get("congo", [])
        return []

    def _index(self, form: Callable[[str], str]) -> dict[str, list[int]]:
        if form not in self._indexes:
            index = defaultdict(list)
            forms = {name: form(name) for name in set(self._names)}
            for position, name in enumerate(self._names):
                index[forms[name]].append(position)
            self._indexes[form] = dict(index)
        return self._indexes[form]


def same_name(first: str, second: str) -> bool:
    return NameIndex([second]).find(first) is not None


def may_be_one_person(first: str, second: str) -> bool:
    """Hendrik A. Lorentz may be Hendrik Lorentz; George E. Smith is not George P. Smith.

    It is no match by itself: George Bush may be either of two.
    """
    short, long = sorted(
        (
            [
                part
                for word in re.split(r"[ .-]", _QUALIFIER.sub("", name))
                if (part := letters(word))
            ]
            for name in (first, second)
        ),
        key=len,
    )
    if len(short) < 2 or short[-1] != long[-1] or country(first) or _conflict(first, second):
        return False

    def alike(own: str, other: str) -> bool:
        return own in (other, other[0]) or other == own[0]

    middle = iter(long[1:-1])
    return alike(short[0], long[0]) and all(
        any(alike(own, other) for other in middle) for own in short[1:-1]
    )


@lru_cache(maxsize=2**17)  # several forms of one name share it
def letters(name: str) -> str:
    """Equal whatever the case, accents, spaces, punctuation, article and footnote marks."""
    text = without_footnotes(tidy(name)).casefold()
    if not text.isascii():
        text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    text = re.sub(r"^the |, the$| \(the\)$", "", text.translate(_PLAIN_LETTERS))
    return _PUNCTUATION.sub("", re.sub(r"\bst\b\.?(?=[ -])", "saint", text))


def _as_written(name: str) -> str:
    return tidy(name).casefold()


def _country(name: str) -> str:
    code = country(without_footnotes(tidy(name)))
    return "" if code in (None, EITHER) else str(code)


def _unqualified(name: str) -> str:
    return letters(_QUALIFIER.sub("", name))


def _uninverted(name: str) -> str:
    last, _, first = _QUALIFIER.sub("", name).partition(", ")
    return letters(f"{first} {last}".strip())


def _singular(name: str) -> str:
    """Of "Lions" or "red pandas". John Adams is not John Adam."""
    *before, last = _QUALIFIER.sub("", name).split() or [""]
    return _unqualified(name).removesuffix("s") if last.islower() or not before else ""


def _conflict(first: str, second: str) -> bool:
    """As in "Portland (Maine)" and "Portland (Oregon)". A name without one could be either."""
    codes = {country(first), country(second)}
    if len(codes - {None}) > 1 or EITHER in codes:
        return True
    if any(codes) and not all(codes):  # "Sudan (former)" and "China (Taiwan)" are other places
        said = _qualifiers(first) | _qualifiers(second)
        return not said or not said <= {"country", "the"}
    own, other = _qualifiers(first), _qualifiers(second)
    return not (own <= other or other <= own)


def _qualifiers(name: str) -> set[str]:
    said = " ".join(_QUALIFIER.findall(without_footnotes(name)))
    return set(map(letters, said.split())) - {""}
