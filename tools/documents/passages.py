"""A document's sentences, and those that bear on a question, found by words and by meaning."""

import math
import re
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise, takewhile

import numpy as np

from armchair.memory.records import Property

from ..text.meaning import Meaning
from ..text.names import tidy
from ..text.words import stems
from .attribution import sentences
from .pages import Page

_LONGEST = 500  # characters; a longer sentence is taken in parts
_EMBEDDED = 150  # sentences, spread over the document; beyond them only shared words find one
_WORDS_WEIGHT = 0.3
_BY_WORDS = 10
_EARLY = 0.15
_OF_KIN = 0.2
_KIN = re.compile(
    r"(?i)\b(?:grand|step)?(?:father|mother|parent|brother|sister|son|daughter|wife|husband|uncle"
    r"|aunt|cousin|ancestor)s?\b"
)
_FAMILY = re.compile(r"(?i)famil|child|sibling|marri|marry|spouse|orphan|relative")
_REPEATED = 0.25
_ASKING = stems("they which where when year today ever any another")
SUBJECT = re.compile(r"\bthis (?!the\b|an?\b|year\b|century\b|decade\b)(?:[A-Z][\w.]* )*[\w-]+")
_HEADING = re.compile(r"#+ +(.*)|=+ *(.*?) *=+")
_BACK_MATTER = re.compile(
    r"(?i)references|see also|external links|further reading|footnotes|bibliography"
)
_WRAPPED = re.compile(r"(?<=[^\n.:!?|=])\n(?=[a-z0-9(][^\n:]*(?:\n|$))")
# How a name is pronounced or written in its own script costs a model more than a sentence does.
_PRONOUNCED = re.compile(
    r"\((?=[^\d)]*[^\x00-\u024f\u2000-\u206f]| ?;)(?:[^()\d]|\(listen\))*[;,] "
)


class Document:
    def __init__(self, page: Page, meaning: Meaning) -> None:
        self.page = page
        self.sentences = _sentences(page.text)
        self._meaning = meaning

    @property
    def length(self) -> int:
        """In words."""
        return sum(len(sentence.split()) for sentence in self.sentences)

    def opening(self, characters: int) -> list[int]:
        first = list(range(min(len(self.sentences), characters)))
        return first[: self.fitting(first, characters)]

    def fitting(self, indexes: list[int], characters: int) -> int:
        """How many of these sentences fit. The first always does."""
        ends = accumulate(len(brief(self.sentences[index])) for index in indexes)
        return max(len(list(takewhile(lambda end: end <= characters, ends))), 1)

    def ranked(self, prop: Property, count: int, floor: float) -> list[int]:
        """The sentences likeliest to answer. It sees one column, so it is blind too.

        A word counts for less once a chosen sentence has it, so that each part of the question
        finds its own sentence.
        """
        # Every sentence is about "this laureate", so those words would only mislead.
        topic = SUBJECT.sub("they", prop.question)
        weights = {
            stem: 1 / math.log(1 + self._holding[stem]) * (1 + (stem in stems(prop.label)))
            for stem in stems(f"{prop.label} {topic}") - _ASKING
            if self._holding[stem]
        }

        overlaps = [sorted(weights.keys() & own) for own in self._stems]

        def shared(index: int) -> float:
            return sum(map(weights.__getitem__, overlaps[index]))

        by_words = sorted(range(len(self.sentences)), key=shared, reverse=True)[:_BY_WORDS]
        extra = sorted(set(by_words) - set(self._spread))
        asked = f"{prop.label}: {topic}"
        similarities = [
            *(self._vectors @ self._meaning.vectors([asked])[0]).tolist(),
            *self._meaning.similarities(asked, [self.sentences[index] for index in extra]),
        ]
        closeness = {
            index: similarity
            + _EARLY / (1 + index / 20)  # a subject's main facts come first
            - _OF_KIN * is_about_kin(self.sentences[index], prop)
            for index, similarity in zip([*self._spread, *extra], similarities, strict=True)
            if similarity >= floor or shared(index)
        }
        scale, chosen = _WORDS_WEIGHT / (shared(by_words[0]) or 1), list[int]()
        while closeness and len(chosen) < count:
            chosen.append(max(closeness, key=lambda i: closeness[i] + scale * shared(i)))
            del closeness[chosen[-1]]
            for stem in overlaps[chosen[-1]]:
                weights[stem] *= _REPEATED
        return chosen

    def text(self, indexes: list[int]) -> str:
        """In the document's order, with a mark where something is left out."""
        order = sorted(set(indexes))
        gaps = [index - before > 1 for before, index in pairwise(order)]
        return " ".join(
            "[...] " * gap + self.sentences[index]
            for gap, index in zip([False, *gaps], order, strict=False)
        )

    @cached_property
    def _stems(self) -> list[set[str]]:
        return list(map(stems, self.sentences))

    @cached_property
    def _holding(self) -> Counter[str]:
        return Counter(stem for own in self._stems for stem in own)

    @cached_property
    def _spread(self) -> list[int]:
        count, first = len(self.sentences), _EMBEDDED // 2
        step = max(math.ceil((count - first) / first), 1)
        return [*range(min(first, count)), *range(first, count, step)]

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._meaning.vectors([self.sentences[index] for index in self._spread])


def is_about_kin(sentence: str, prop: Property) -> bool:
    """A model takes "His father emigrated" for a yes, unless the question is about the family."""
    start = " ".join(brief(sentence).split()[:10])
    asked = f"{prop.label} {prop.question}"
    return bool(_KIN.search(start)) and not (_KIN.search(asked) or _FAMILY.search(asked))


def brief(text: str) -> str:
    """As it is shown to the model. Quotes keep the document's own words."""
    return _PRONOUNCED.sub("(", text)


def _sentences(text: str) -> list[str]:
    found: list[str] = []
    skipping = False
    for line in _WRAPPED.sub(" ", text).splitlines():
        line = tidy(line)
        if heading := _HEADING.fullmatch(line):
            skipping = bool(_BACK_MATTER.fullmatch(heading[1] or heading[2] or ""))
        elif not skipping:
            for sentence in sentences(line):
                found += re.findall(rf"\S.{{0,{_LONGEST}}}(?= |$)", sentence)
    return found
