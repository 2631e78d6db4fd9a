"""Traits and quantities that could be measured of every member of a class."""

import asyncio
import re
import tomllib
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

from armchair.memory.records import PlannedColumn, Population, Unmeasurable
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.text.units import unit_of
from armchair.tools.text.words import key_words, stems, words

from ..prompts import PROMPTS

_TEMPERATURE = 0.7
_LISTS_AT_ONCE = 8  # where a batch costs little more than one list
_WITH_UNIT = re.compile(r"(.+?) \(([^()]+)\)")
# A small model turns a negation round as it writes the question, and a comparison has no yes or no.
_UNCLEAR = re.compile(
    r"^(their|its|the|an?)\b|n't|\b(not|no|never|more|less|fewer|better|worse|higher|lower|and|or"
    r"|same|similar)\b"
)
_NO_UNIT = {"type", "category", "kind", "text", "name", "description", "list", "date"}
# Some word of a longer unit is a plural or a measure. In "diet (primary food)" none is.
_MEASURES = re.compile(r"(?i)s\b|[^a-z ]|\b(\w\w?\w?|people|number|count|index|scale|score)\b")
_TOPICS = tomllib.loads((PROMPTS / "topics_by_realm.toml").read_text(encoding="utf-8"))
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
            if re.fullmatch(r"\w+ed", phrase):  # a bare "banned"
                return PlannedColumn(name=f"were {phrase}", phrase=f"were {phrase}", kind="binary")
            return PlannedColumn(phrase=phrase)
    return None


async def list_traits(model: Gateway, told: dict[str, Any], seed: int) -> list[PlannedColumn]:
    """The first of each list, then the second of each, so that any few are of several topics."""
    topics, count = _TOPICS[told["population"].realm], 1
    if model.capabilities.packs:
        count = _LISTS_AT_ONCE // (2 if told["focus"] else 1)

    def check(reply: Facts) -> None:
        if count == 1 and not any(map(parse_trait, reply.facts)):
            raise Objection("Each must be a few words, or a quantity with its unit in brackets.")

    async def one_list(turn: int) -> list[PlannedColumn]:
        topic = topics[(seed // 50 + seed % 50 + turn) % len(topics)]
        if told["focus"] or (turn % 4 == 1 if count > 1 else told["notes"] or not told["known"]):
            topic = ""
        elif told["aims"] and turn % 2 == 0:
            topic = told["aims"][-1].capitalize()
        with suppress(Unmeasurable):
            reply = await ask_step(
                model,
                PROMPTS / "facts.jinja",
                Facts,
                told | {"topic": topic},
                check=check,
                temperature=_TEMPERATURE,
                seed=seed * count + turn,
                max_tokens=160,
            )
            fresh = (text for text in reply.facts[:12] if f'"{text}"' not in _EXAMPLES)
            return list(filter(None, map(parse_trait, fresh)))
        return []

    lists = await asyncio.gather(*map(one_list, range(count)))
    in_turn = filter(None, chain(*zip_longest(*lists)))
    return list({frozenset(key_words(each.name)): each for each in in_turn}.values())
