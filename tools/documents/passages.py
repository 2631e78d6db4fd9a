"""A page as sentences, each of which knows what it cannot be understood without."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from sentencex import segment

from armchair.memory.records import Property

from ..text.quantities import Mention, is_for_another_year
from .outline import LABEL, PLAIN, Line, asks, bare, outline
from .pages import Page

_LONGEST = 500  # characters; a longer sentence is taken in parts
_LONGEST_LABEL = 4  # words
_REACH = 3  # sentences, from a question to its reply
_STANDS_FOR = re.compile(r"(?i)(?:\S+ ){0,5}?(?:he|she|they|it)\b")
_BELONGS_TO = re.compile(r"(?i)(?:\S+ ){0,5}?(?:his|her|their|its)\b")


@dataclass(eq=False)
class Passage:
    page: Page
    position: int
    line: Line
    text: str
    label: str = ""  # the speaker or field that governs it, if that stands earlier
    headings: tuple["Passage", ...] = ()
    exchange: list["Passage"] = field(default_factory=list)  # its question, or its reply
    antecedent: "Passage | None" = None  # which says who its "he" is

    @property
    def labelled(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text

    @property
    def is_a_reply(self) -> bool:
        return any(asks(each.text) and each.position < self.position for each in self.exchange)

    @property
    def names_others(self) -> bool:
        return False

    def is_ours_at(self, position: int) -> bool:
        """Whether `labelled` is about the entity there. In its own document, the model judges."""
        return True

    def is_for_the_year(self, mention: Mention, prop: Property) -> bool:
        return not is_for_another_year(mention, prop)

    def may_answer(self, prop: Property) -> bool:
        return True


def sentences(text: str) -> list[str]:
    parts = (textwrap.wrap(each, _LONGEST, break_on_hyphens=False) for each in segment("en", text))
    return [part.strip() for each in parts for part in each if part.strip()]


def passages_of(page: Page) -> list[Passage]:
    """All of its text, in order. A rule across the page is a heading with no text."""
    lines = outline(page.text)
    speakers = _speakers(lines)
    turns: list[list[Passage]] = []
    found: list[Passage] = []
    headings: tuple[Passage, ...] = ()
    label = ""
    for line in _by_speaker(lines, speakers):
        own = _label_of(line.text)
        goes_on = bool(speakers and label) and not (own or line.depth or line.cell)
        if not goes_on:
            turns.append([])
            label = own
        headings = tuple(h for h in headings if not line.depth or h.line.depth < line.depth)
        texts = [line.text] if line.depth else sentences(line.text)
        for index, text in enumerate(texts):
            governed = label if index or goes_on else ""
            found.append(Passage(page, len(found), line, text, governed, headings))
            turns[-1].append(found[-1])
        headings += (found[-1],) if line.depth and line.text else ()
    _link_exchanges([turn for turn in turns if turn], speakers)
    _link_antecedents(found)
    return found


def quoted(passages: Iterable[Passage]) -> str:
    """The page's own words: a reply with its question, and a sentence with its speaker."""
    return _joined(each for passage in passages for each in (passage, *passage.exchange))


def in_context(passages: Iterable[Passage]) -> str:
    """Also with their headings, but for the page's title, and with whom they speak of."""
    said = [each for p in passages for each in (p, *p.exchange, p.antecedent) if each]
    above = [heading for passage in said for heading in passage.headings]
    return _joined([*said, *(h for h in above if bare(h.text) != h.page.title)])


def _joined(passages: Iterable[Passage]) -> str:
    """In each page's order, with a mark where something is left out."""
    pages: dict[Page, dict[int, Passage]] = {}
    for passage in passages:
        pages.setdefault(passage.page, {}).setdefault(passage.position, passage)
    parts: list[str] = []
    for own in pages.values():
        for position, passage in sorted(own.items()):
            follows = position - 1 in own
            text = passage.text if follows else passage.labelled
            colon = ":" * bool(passage.line.depth and text[-1:].isalnum())
            parts.append("[...] " * bool(parts and not follows) + text + colon)
    return " ".join(parts)


def _label_of(text: str) -> str:
    found = LABEL.match(text)
    return found["name"].strip() if found and len(found["name"].split()) <= _LONGEST_LABEL else ""


def _speakers(lines: list[Line]) -> list[str]:
    """The labels that recur, if most do, as in a transcript."""
    spoken = (line.text for line in lines if not (line.depth or line.cell))
    labels = Counter(filter(None, (_label_of(s) for text in spoken for s in sentences(text))))
    if labels.total() < 1.5 * len(labels):
        return []
    return [label for label, count in labels.items() if count > 1]


def _by_speaker(lines: list[Line], speakers: list[str]) -> Iterator[Line]:
    """A turn may begin within a line."""
    names = "|".join(map(re.escape, speakers))
    turn = re.compile(rf"(?<=[a-z.?!\u3002\uff01\uff1f]) ?(?<![a-zA-Z])(?=(?:{names})[:\uff1a])")
    for line in lines:
        if speakers and not (line.depth or line.cell):
            label = LABEL.match(line.text)
            starts = [
                each.start() for each in turn.finditer(line.text, label.end() if label else 0)
            ]
            cuts = pairwise([0, *starts, len(line.text)])
            yield from (Line(line.text[start:end].strip()) for start, end in cuts)
        else:
            yield line


def _link_exchanges(turns: list[list[Passage]], speakers: list[str]) -> None:
    """The first to speak may also ask with no question mark, as in "Tell me about the pay"."""
    for at, turn in enumerate(turns):
        for question, following in pairwise(turn):
            if asks(question.text):
                question.exchange.append(following)
                following.exchange.append(question)
        last = [index for index, each in enumerate(turn) if asks(each.text)][-1:]
        answered = any(_label_of(each[0].text) in speakers[1:] for each in turns[at + 1 : at + 2])
        if not last and answered and _label_of(turn[0].text) == speakers[0]:
            last = [len(turn) - 1]
        if not last or len(turn) - last[0] > _REACH:
            continue
        asking = turn[last[0] :]
        for reply in turns[at + 1 : at + 1 + _REACH]:
            for passage in asking:
                passage.exchange.append(reply[0])
            for passage in reply:
                passage.exchange.append(asking[0])
            if not reply[0].line.depth:  # or else it may be the speaker's name
                break


def _link_antecedents(passages: list[Passage]) -> None:
    """In a run of "He ... He ...", that is the sentence before the run."""
    named = None
    for before, passage in pairwise(passages):
        if before.line.depth:
            named = None if before.line.depth < PLAIN else named
        elif not _STANDS_FOR.match(before.text):
            named = before
        if passage.line is before.line and passage.text[0].islower():  # the rest of a sentence
            passage.antecedent = before
        elif _STANDS_FOR.match(passage.text) or _BELONGS_TO.match(passage.text):
            passage.antecedent = named
