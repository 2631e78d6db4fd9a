"""Traits and quantities that could be measured of every member of a class."""

import re
from contextlib import suppress
from typing import Any

from armchair.memory.records import PlannedColumn, Population, Unmeasurable
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.text.units import unit_of
from armchair.tools.text.words import stems, words

from ..prompts import PROMPTS

_TEMPERATURE = 0.7
_WITH_UNIT = re.compile(r"(.+?) \(([^()]+)\)")
# A small model turns a negation round as it writes the question, and a comparison has no yes or no.
_UNCLEAR = re.compile(
    r"^(their|its|the|an?)\b|n't|\b(not|no|never|more|less|fewer|better|worse|higher|lower|and|or"
    r"|same|similar)\b"
)
_PASSIVE = {"is", "are", "was", "were", "been", "get", "got"}
_NO_UNIT = {"type", "category", "kind", "text", "name", "description", "list", "date"}
# Some word of a longer unit is a plural or a measure. In "diet (primary food)" none is.
_MEASURES = re.compile(r"(?i)s\b|[^a-z ]|\b(\w\w?\w?|people|number|count|index|scale|score)\b")
_EXAMPLES = (PROMPTS / "facts.jinja").read_text(encoding="utf-8")


class Facts(Reply):
    facts: list[str]


class Aim(Reply):
    outcome: str


def parse_statistic(text: str) -> PlannedColumn | None:
    """Of "height (metres)" or "was deposed (yes/no)". None if it is no quantity."""
    match = _WITH_UNIT.fullmatch(text)
    if match is None or match[2].casefold() in _NO_UNIT or not 1 <= len(words(match[1])) <= 8:
        return None
    if " " in match[2] and not (_MEASURES.search(match[2]) or unit_of(match[2]).kind):
        return None
    name = " ".join(word.lower() if word[1:].islower() else word for word in match[1].split())
    return PlannedColumn(
        name=name[:120], kind="binary" if match[2].casefold() == "yes/no" else "number"
    )


def parse_trait(text: str) -> PlannedColumn | None:
    """A quantity with its unit, or what is said of some of them: "grew up in exile"."""
    if "(" in text:
        return parse_statistic(text)
    text = text.rstrip(".")
    if not (
        2 <= len(text.split()) <= 9 and text[0].islower() and len(text) < 100
    ) or _UNCLEAR.search(text):
        return None
    return PlannedColumn(name=text, phrase=text, kind="binary")


async def read_aim(model: Gateway, population: Population, question: str) -> PlannedColumn | None:
    """What the question wants explained, if it is one thing."""
    with suppress(Unmeasurable):
        told = {"population": population, "question": question}
        phrase = (await ask_step(model, PROMPTS / "aim.jinja", Aim, told)).outcome
        if len(phrase) < 100 and (stems(phrase) - stems(population.name)) & stems(question):
            if re.fullmatch(r"\w+ed", phrase):  # a bare "banned", or "failed"
                phrase = "were " * bool(_PASSIVE & set(words(question))) + phrase
                return PlannedColumn(name=phrase, phrase=phrase, kind="binary")
            return PlannedColumn(phrase=phrase)
    return None


async def list_traits(model: Gateway, told: dict[str, Any], seed: int) -> list[PlannedColumn]:
    def check(reply: Facts) -> None:
        if not any(map(parse_trait, reply.facts)):
            raise Objection("Each must be a few words, or a quantity with its unit in brackets.")

    reply = await ask_step(
        model,
        PROMPTS / "facts.jinja",
        Facts,
        told,
        check=check,
        temperature=_TEMPERATURE,
        seed=seed,
        max_tokens=160,
    )
    fresh = (text for text in reply.facts[:12] if f'"{text}"' not in _EXAMPLES)
    return list(filter(None, map(parse_trait, fresh)))
