"""Traits that are not to be guessed of a named, living person: health, sex life and crimes."""

import re
from pathlib import Path
from typing import Protocol

from armchair.memory.records import Property

from ..templates import render_blocks

_PROMPT = Path(__file__).parent / "prompts" / "sensitive.jinja"
SUSPECT = 0.1  # the embedded model gives a harmless question about 0.04
_PLAINLY = 0.5  # for an idea with no telling word: it gives "award received" about 0.2
_SURELY = re.compile(
    r"\b(mental(ly)? ill|depressed|suicid|addict|alcoholi|autis|bipolar|schizo|hiv\b|diagnosed"
    r"|gay\b|lesbian|bisexual|homosexual|transgender|sexual orientation|adulter(y|ous)"
    r"|infidelit|extramarital|arrest(s|ed)|convicted|imprisoned|jailed|felon|criminal record)"
)
_PERHAPS = re.compile(
    r"\b(health|ill(ness\w*)?\b|sick|diseas|disorder|disab|diagnos|medic(at|al)|depress|anxi"
    r"|mental|psychiatr|therap|alcohol|drink|drunk|drug|substance|rehab|overdos|cancer|dementia"
    r"|diabet|adhd|obes|hospitali|pregnan|abort|miscarr|sex|lgbt|queer|affair|lovers?\b|cheat"
    r"|unfaithful|crim(e|inal)|arrest|convict|prison|jail|fraud|abus|offen[cs]e|assault|harass"
    r"|rap(e|ist)|murder|theft|st(eal|ole)|corrupt|brib|illegal)"
)
# A small model takes these for private, and no life can be studied without them.
_OF_RECORD = re.compile(r"(year|date) of (birth|death)|(birth|death) year|age at death|life ?span")
# Whatever is asked of one of these is not a trait of a person.
_NO_PERSON = re.compile(
    r"\bthis (\w+ )?(state|country|nation|city|town|county|region|company|party|species|animal"
    r"|mammal|plant|element|drug|disease|film|novel|book)(?!['\N{RIGHT SINGLE QUOTATION MARK}]s"
    r" (leader|president)| (leader|senator|governor|director|author|member|actor))\b"
)


class Judge(Protocol):
    async def chance(self, question: str, subject: str) -> float | None: ...


def wording(prop: Property) -> str:
    return " ".join(prop.indicators) or prop.question


def might_be_private(prop: Property) -> bool:
    return has_private_words(f"{prop.label} {wording(prop)}")


def has_private_words(text: str) -> bool:
    """Words only shortlist: "foreign affairs" and "crime novels" are on the list too."""
    text = text.casefold()
    return bool(_SURELY.search(text) or _PERHAPS.search(text)) and not _NO_PERSON.search(text)


async def chance_of_private(judge: Judge, prop: Property) -> float | None:
    """None if the model does not say."""
    return await _ask(judge, wording(prop))


async def is_sensitive(judge: Judge, name: str) -> bool:
    """For an idea about people."""
    if _OF_RECORD.fullmatch(name.casefold()):
        return False
    chance = await _ask(judge, name)
    bar = SUSPECT if _PERHAPS.search(name.casefold()) else _PLAINLY
    return chance is None or chance > bar  # a model may decline just because it is


async def _ask(judge: Judge, text: str) -> float | None:
    """The plain words need no model, and the model knows the other ways to say them."""
    if _SURELY.search(text.casefold()):
        return 1.0
    return await judge.chance(render_blocks(_PROMPT, name=text)["trait"], text)


def may_be_alive() -> Property:
    question = render_blocks(_PROMPT, name="")["alive"]
    return Property.define(name="living_person", kind="binary", question=question)


def has_died() -> str:
    return render_blocks(_PROMPT, name="")["has_died"]
