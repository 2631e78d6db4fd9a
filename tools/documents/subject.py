"""Who is named in a sentence: the entity that is being checked, or someone else."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from armchair.memory.records import Property

from ..text.countries import countries_in, country
from ..text.dates import MONTHS
from ..text.matching import same_name
from ..text.names import qualifiers_differ, spelling, words
from ..text.words import key_words, stems

_WORD = r"[^\W\d_a-z\u00df-\u00f6\u00f8-\u00ff](?:\.(?= ?[A-Z])|[\w-]*(?:['\u2019][A-Z]\w+)?)"
_NAME = re.compile(rf"(?<![\w-]){_WORD}(?: ?(?:(?:de|van|von|da|del|la|le|bin|al) )?{_WORD})*")
_PLACED = re.compile(r"(?i)\b(?:in|at|from|to|near|on|by|with|into|under)(?: the)? $|, $")
_STATES = re.compile(r"(?:['\u2019]s\b|,? \(|,? (?:is|was|has|had|were|are|died|lived|covers)\b)")
_RELATIVE = (
    r"(?:grand|step)?(?:father|mother|parent|brother|sister|son|daughter|wife|husband|uncle|aunt"
    r"|cousin|ancestor)s?"
)
_FAMILY = re.compile(rf"(?i)\b{_RELATIVE}\b|famil|child|sibling|marr[iy]|spouse|orphan|relative")
_KIN = re.compile(
    rf"(?i)\b(?:his|her|their|its|whose|\w+['\u2019]s) (?:\w+ )?(?:{_RELATIVE}|child|friend"
    r"|teacher|successor|predecessor|neighbou?r|capital)\b"
)
_FULL_NAME = re.compile(rf"{_WORD}(?: {_WORD}){{1,2}}")
_TOPIC = re.compile(
    r"(?i)\b(life|years|career|history|facts|data|statistics|overview|information|details|summary"
    r"|issues|society|work|works|features|characteristics|geography|economy|health|people|population"
    r"|demographics|demography|government|politics|climate|environment|education|culture|figures"
    r"|indicators|introduction|background|biography|profile|description"
    r"|childhood|family|death|legacy|awards|notes|results)\b"
)
_PLACES = {"country", "city", "town", "state", "region", "province", "county", "district", "island"}
_NOT_A_NAME = re.compile(
    r"he|she|it|they|his|her|its|their|an?|this|that|these|those|there|in|on|at|by|as|of|for|after"
    r"|before|when|while|during|today|born|note|total|about|around|however|although"
)


@dataclass(frozen=True)
class Subject:
    """The entity that is being checked."""

    name: str
    label: str  # with whatever tells it from namesakes
    others: Collection[str]  # the spellings of the entities that it could be confused with
    vocabulary: Collection[str]  # the property's own words, which name nobody

    @cached_property
    def asked(self) -> set[str]:
        return stems(" ".join(self.vocabulary))

    @cached_property
    def _topical(self) -> set[str]:
        return key_words(" ".join([*self.vocabulary, "key early later public"]))

    def is_a_namesake(self, title: str) -> bool:
        return self.is_titled(title) and qualifiers_differ(self.label, title)

    def is_titled(self, title: str) -> bool:
        lead = re.split(r" [-|\N{EN DASH}\N{EM DASH}] |: ", title)[0]
        own = country(self.name)
        if own and country(lead):  # "Congo (Kinshasa)" is not "Congo (Brazzaville)"
            return own == country(lead)
        return spelling(lead) == spelling(self.name) or same_name(lead, self.name)

    def is_a_topic(self, heading: str) -> bool:
        """Whether it says what the text is about, and not whom."""
        rest = _TOPIC.sub(" ", re.sub(r"\(.*?\)|\d+", " ", heading))
        return key_words(rest) <= self._topical

    def voices(self, text: str) -> list[tuple[int, bool | None]]:
        """Each place where someone is named: True for this entity, None for part of its name."""
        own = words(self.name)
        pattern = r"[\W_]{1,3}".join(map(re.escape, re.findall(r"\w+", self.name.split(" (")[0])))
        spans = [m.span() for m in re.finditer(rf"(?i)(?<![\w-]){pattern}s?(?![\w-])", text)]
        found: list[tuple[int, bool | None]] = [(m.end() - 1, False) for m in _KIN.finditer(text)]
        for match in _NAME.finditer(text):
            name = tuple(word for word in words(match[0]) if not _NOT_A_NAME.fullmatch(word))
            if name == own:
                spans.append(match.span())
            elif name and set(name) < set(own):
                found.append((match.start(), None))
            elif name and self._is_rival(name, *_around(text, match)):
                # "Guinea" inside "Equatorial Guinea" is not Guinea.
                spans = [s for s in spans if not match.start() <= s[0] < s[1] <= match.end()]
                found.append((match.start(), False))
        for (start, end), code in countries_in(text) if country(self.name) else ():
            ours = code == country(self.name)
            if not ours and _PLACED.search(text[:start]) and not _STATES.match(text[end:]):
                found += [(start, False)] * any(start <= s[0] < end for s in spans)
            elif not ours or not _is_in_a_longer_name(text[:start], text[end:]):
                found = [*(voice for voice in found if not start <= voice[0] < end), (start, ours)]
            spans = [span for span in spans if not start <= span[0] < end]
        return sorted([*found, *((start, True) for start, _ in spans)], key=lambda v: v[0])

    def _speaks_of(self, name: tuple[str, ...], before: str, after: str) -> bool:
        """As "Lima: the area is" does, and of a place, "In Lima," and "the area in Lima"."""
        asked = self.asked
        if self.is_a_topic(" ".join(name)) or name[0].capitalize() in MONTHS:
            return False
        if not before.strip() and re.match(r":| [-\N{EN DASH}\N{EM DASH}] ", after):
            return bool(asked & stems(" ".join(after.split()[:5]))) and not asked & stems(
                " ".join(name)
            )
        if not (country(self.name) or _PLACES & set(self.vocabulary)):
            return False
        placed = re.search(r"(\w+) (?:in|of|for) $", before)
        return before == "In " or bool(placed and stems(placed[1]) & asked)

    def _is_rival(self, name: tuple[str, ...], before: str, after: str) -> bool:
        own = set(words(self.name))
        if self._speaks_of(name, before, after):
            return True
        if spelling(" ".join(name)) in self.others or (own & set(name) and len(name) > 1):
            return not (_PLACED.search(before) and not _STATES.match(after) and not own & set(name))
        if set(name) & set(self.vocabulary) or (
            _PLACED.search(before) and not _STATES.match(after)
        ):
            return False
        return bool(_STATES.match(after)) and (after[:2] != " (" or len(name) > 1)


def _around(text: str, name: re.Match[str]) -> tuple[str, str]:
    """A sentence's first word has a capital too, and so is matched with the name after it."""
    start = name.start() + 3 * name[0].startswith("In ")
    return text[:start], text[name.end() :]


def _is_in_a_longer_name(before: str, after: str) -> bool:
    """As Jordan is in "Michael Jordan", and India in "India Gate"."""
    word = re.search(r"\b([A-Z]\w+) $", before)
    capitalised = word and word[1] != "The" and not _NOT_A_NAME.fullmatch(word[1].casefold())
    return bool(capitalised or re.match(r" [A-Z][a-z]", after))


def looks_like_a_full_name(heading: str) -> bool:
    return bool(_FULL_NAME.fullmatch(heading) and not _TOPIC.search(heading))


def is_about_kin(sentence: str, prop: Property) -> bool:
    """A model takes "His father emigrated" for a yes, unless the question is about the family."""
    start = " ".join(sentence.split()[:10])
    named = re.search(rf"(?i)\b{_RELATIVE}\b", start)
    return bool(named) and not _FAMILY.search(f"{prop.label} {prop.question}")
