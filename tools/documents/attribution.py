"""Whose number is it? A page about Ann Lee may give Bo Lee's birth year too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..text.quantities import stated_years
from ..text.words import stems
from .outline import PLAIN, Line, Table, outline
from .pages import Page
from .subject import Subject, looks_like_a_full_name

_LONGEST = 600  # characters in a sentence; longer ones are tables or lists
_OF_ALL = re.compile(r"(?i)summary|overview|total|world|global|average|comparison|other")
_NAMING = ("name", "full name", "entity", "country", "city", "company", "species", "person")
_ONLY_A_VALUE = re.compile(r"(?i)(?:about |around |it (?:is|was) )?[-$€£]?\d.{0,60}")
_SENTENCE_END = re.compile(
    r"(?<=[\w)\"][\w)\"%][.!?])(?<!\b(?:Mr|Dr|St|Jr)\.)(?<!Mrs\.)\s+(?=[A-Z])"
    r"|(?<=[a-z\d)]{3}\.)(?=[A-Z][a-z]+ )"
)


@dataclass(frozen=True)
class Passage:
    page: Page
    text: str
    voices: list[tuple[int, bool]]
    inherited: bool  # whether the text before it was about this entity
    years: frozenset[str] = frozenset()  # of the nearest heading that has any

    def is_ours_at(self, position: int) -> bool:
        """The nearest name before decides. With none, the next in its clause; then the context."""
        if "respectively" in self.text and not all(ours for _, ours in self.voices):
            return False
        before = [ours for start, ours in self.voices if start <= position]
        after = [ours for start, ours in self.voices if ";" not in self.text[position:start]]
        return before[-1] if before else after[0] if after else self.inherited


def sentences(line: str) -> list[str]:
    return list(filter(None, _SENTENCE_END.split(line)))


@dataclass(frozen=True)
class _Section:
    depth: int
    heading: str
    ours: bool


class _Reader:
    """Goes down a page, and keeps track of whom its text is about."""

    def __init__(self, page: Page, subject: Subject) -> None:
        self._page, self._subject = page, subject
        self._sections = [_Section(0, page.title, subject.is_titled(page.title))]
        self._current = self._sections[0].ours
        self._named_at: set[int] = set()  # the depths at which headings are names
        self._naming: set[str] = set()  # the fields that open an entity's record

    def read(self, line: Line) -> Iterator[Passage]:
        subject, text = self._subject, line.text
        if line.depth and not text:
            self._sections = [section for section in self._sections if section.depth < PLAIN]
            self._current = self._sections[-1].ours
            return
        if line.depth:
            self._open(line.depth, text)
            if line.depth == PLAIN:  # or else a short sentence that lacks its full stop
                yield from self._sentences(text)
            return
        if line.field:  # "Population: ..." is about the section's subject
            label, value = line.field[0].casefold(), line.field[1]
            if label in _NAMING and subject.is_titled(value):
                self._naming.add(label)
            if label in self._naming:
                self._open(PLAIN, value)
                return
            self._current = self._sections[-1].ours
        if _ONLY_A_VALUE.fullmatch(
            line.field[1] if line.field and subject.is_titled(line.field[0]) else text
        ):
            topics = (s.heading for s in reversed(self._sections) if self._says_what(s.heading))
            if (topic := next(topics, "")) and not self._says_what(text):
                text = f"{topic}: {text}"
        yield from self._sentences(text)

    def read_table(self, rows: Table) -> Iterator[Passage]:
        """One whose rows are fields or years. One whose rows are entities is looked up by name."""
        header = rows[0]
        for row in rows:
            for above, cell in zip(header[1:], row[1:], strict=False):
                named = bool(self._subject.voices(above))
                dated = re.fullmatch(r"\d{4}", above)
                self._current = self._sections[-1].ours
                if row is header and (len(row) > 2 or named or dated):
                    continue
                if re.fullmatch(r"\d{4}", row[0]) and self._says_what(above):
                    yield from self._sentences(f"{above}, {row[0]}: {cell}")
                elif self._says_what(row[0]) and (named or dated):
                    yield from self._sentences(f"{row[0]}, {above}: {cell}")
                elif self._says_what(row[0]) and len(header) == 2:
                    yield from self._sentences(f"{row[0]}: {cell}")

    def _says_what(self, text: str) -> bool:
        return bool(stems(re.sub(r"\d.*", "", text)) & self._subject.asked)

    def _open(self, depth: int, heading: str) -> None:
        subject = self._subject
        voices = [ours for _, ours in subject.voices(heading)]
        titled = subject.is_titled(heading) and not subject.is_a_namesake(heading)
        topic = subject.is_a_topic(heading) and not _OF_ALL.search(heading)
        was_ours = self._sections[-1].ours
        depth += depth == PLAIN and topic  # with no marks, a topic belongs to the last name
        self._sections = [section for section in self._sections if section.depth < depth]
        if titled:
            self._named_at.add(depth)
        foreign = (
            False in voices
            or subject.is_a_namesake(heading)
            or looks_like_a_full_name(heading)
            or (depth == PLAIN and heading.istitle() and not subject.is_a_topic(heading))
            or (depth in self._named_at and not (topic and was_ours))
        )
        about = (
            bool(voices) and all(voices) and subject.is_a_topic(heading.replace(subject.name, ""))
        )
        self._current = titled or about or (self._sections[-1].ours and not foreign)
        self._sections.append(_Section(depth, heading, self._current))

    def _sentences(self, text: str) -> Iterator[Passage]:
        dated = (stated_years(section.heading) for section in reversed(self._sections))
        years = frozenset(next(filter(None, dated), ()))
        for sentence in sentences(text):
            named = self._subject.voices(sentence[:_LONGEST])
            voices = [(at, self._current if ours is None else ours) for at, ours in named]
            if len(sentence) <= _LONGEST and (self._current or any(ours for _, ours in voices)):
                yield Passage(self._page, sentence, voices, self._current, years)
            if voices:  # after two names, "she" could be either
                self._current = all(ours for _, ours in voices)


def passages(page: Page, subject: Subject) -> Iterator[Passage]:
    """The page's sentences that are at least partly about the entity."""
    if subject.is_a_namesake(page.title):
        return
    reader = _Reader(page, subject)
    for part in outline(page.text):
        yield from reader.read(part) if isinstance(part, Line) else reader.read_table(part)
