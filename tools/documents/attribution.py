"""Whose number is it? A page about Ann Lee may give Bo Lee's birth year too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from armchair.memory.records import Property

from ..text.quantities import Mention, is_about_today, is_for_another_year, is_recent, stated_years
from ..text.words import stems
from .outline import LABEL, PLAIN, bare
from .pages import Page
from .passages import Passage, passages_of
from .subject import Subject, looks_like_a_full_name
from .support import amounts

_OF_ALL = re.compile(r"(?i)summary|overview|total|world|global|average|comparison|other")
_NAMING = ("name", "full name", "entity", "country", "city", "company", "species", "person")
_ONLY_A_VALUE = re.compile(r"(?i)(?:about |around |it (?:is|was) )?[-$€£]?\d.{0,60}")


@dataclass(eq=False)
class Attributed(Passage):
    """From a page that may speak of others, and of other times."""

    voices: list[tuple[int, bool]] = field(default_factory=list)
    inherited: bool = False  # whether the text before it was about this entity
    years: frozenset[str] = frozenset()  # of the nearest heading that has any

    @property
    def names_others(self) -> bool:
        return not all(ours for _, ours in self.voices)

    def is_ours_at(self, position: int) -> bool:
        """The nearest name before decides. With none, the next in its clause; then the context."""
        if "respectively" in self.text and self.names_others:
            return False
        position -= len(self.labelled) - len(self.text)
        before = [ours for start, ours in self.voices if start <= position]
        after = [ours for start, ours in self.voices if ";" not in self.text[position:start]]
        return before[-1] if before else after[0] if after else self.inherited

    def is_for_the_year(self, mention: Mention, prop: Property) -> bool:
        years = (mention.years - {f"{mention.written:g}"}) or self.years
        if is_about_today(prop):
            return is_recent(years)
        return not is_for_another_year(replace(mention, years=years), prop)

    def may_answer(self, prop: Property) -> bool:
        said = " ".join(each.labelled for each in (self, *self.exchange))
        if not stems(said) & stems(f"{prop.label} {prop.question}"):
            return False
        return prop.kind not in ("number", "ordinal") or bool(amounts(self, prop))


@dataclass(frozen=True)
class _Section:
    depth: int
    heading: str
    ours: bool


class _Tracker:
    """Goes down a page, and keeps track of whom its text is about."""

    def __init__(self, page: Page, subject: Subject) -> None:
        self._subject = subject
        self._sections = [_Section(0, page.title, subject.is_titled(page.title))]
        self._current = self._sections[0].ours
        self._named_at: set[int] = set()  # the depths at which headings are names
        self._naming: set[str] = set()  # the fields that open an entity's record

    def read(self, passage: Passage) -> Iterator[Attributed]:
        subject, line, text = self._subject, passage.line, passage.text
        if line.depth and not text:
            self._sections = [section for section in self._sections if section.depth < PLAIN]
            self._current = self._sections[-1].ours
        elif line.depth:
            self._open(line.depth, bare(text))
            if line.depth == PLAIN:  # or else a short sentence that lacks its full stop
                yield from self._attributed(passage)
        elif line.cell:
            self._current = self._sections[-1].ours
            if self._is_a_field(*line.cell):
                yield from self._attributed(passage)
        else:
            if label := line.text.startswith(text) and LABEL.match(text):
                name, value = label["name"].casefold(), text[label.end() :]
                if name in _NAMING and subject.is_titled(value):
                    self._naming.add(name)
                if name in self._naming:
                    self._open(PLAIN, value)
                    return
                self._current = self._sections[-1].ours  # "Population: ..." is the section's
                text = value if subject.is_titled(label["name"]) else text
            if _ONLY_A_VALUE.fullmatch(text) and not self._says_what(passage.labelled):
                topics = (s.heading for s in reversed(self._sections) if self._says_what(s.heading))
                passage = replace(passage, label=next(topics, passage.label))
            yield from self._attributed(passage)

    def _is_a_field(self, row: str, column: str) -> bool:
        """In a table of fields or years. One whose rows are entities is looked up by name."""
        if re.fullmatch(r"\d{4}", row):
            return self._says_what(column)
        fits = not column or re.fullmatch(r"\d{4}", column) or self._subject.voices(column)
        return self._says_what(row) and bool(fits)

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

    def _attributed(self, passage: Passage) -> Iterator[Attributed]:
        dated = (stated_years(section.heading) for section in reversed(self._sections))
        years = frozenset(next(filter(None, dated), ()))
        named = self._subject.voices(passage.text)
        voices = [(at, self._current if ours is None else ours) for at, ours in named]
        if self._current or any(ours for _, ours in voices):
            yield Attributed(**vars(passage), voices=voices, inherited=self._current, years=years)
        if voices:  # after two names, "she" could be either
            self._current = all(ours for _, ours in voices)


def passages_about(subject: Subject, page: Page) -> list[Attributed]:
    """Those that are at least partly about the entity."""
    if subject.is_a_namesake(page.title):
        return []
    tracker = _Tracker(page, subject)
    return [each for passage in passages_of(page) for each in tracker.read(passage)]
