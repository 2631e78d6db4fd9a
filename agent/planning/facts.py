"""The measurable facts about a class, from which hypotheses are built."""

import re
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import Property, Unmeasurable
from armchair.tools.model.steps import Objection, Reply, ask_step

from ..state import Context
from .steps import PROMPTS, stems

_COLUMNS_OFFERED = 40
_FEWEST = 3
_TEMPERATURE = 0.7
_WITH_UNIT = re.compile(r"(.+?) \(([^()]+)\)")
_NO_UNIT = re.compile(r"type|categor|kind|text|name|descri|list|genre|language", re.IGNORECASE)
_PLURAL_VERBS = {
    "is": ("are", "are not"),
    "was": ("were", "were not"),
    "has": ("have", "do not have"),
    "had": ("had", "did not have"),
    "can": ("can", "cannot"),
}


@dataclass(frozen=True)
class Fact:
    name: str
    yes_no: bool

    def phrase(self, *, high: bool) -> str:
        """As one side of a claim about the class."""
        if not self.yes_no:
            return f"have a {'higher' if high else 'lower'} {self.name}"
        verb, _, rest = self.name.partition(" ")
        if verb in _PLURAL_VERBS:
            return f"{_PLURAL_VERBS[verb][not high]} {rest}"
        return f'{"count" if high else "do not count"} as "{self.name}"'


class Facts(Reply):
    facts: list[str]

    def measurable(self) -> list[Fact]:
        found: dict[frozenset[str], Fact] = {}
        for match in filter(None, map(_WITH_UNIT.fullmatch, self.facts)):
            name, unit = match.groups()
            if name[1:].islower():
                name = name.lower()
            if not _NO_UNIT.search(unit):
                found.setdefault(frozenset(stems(name)), Fact(name, unit.casefold() == "yes/no"))
        return list(found.values())


async def known_facts(context: Context, turn: int) -> list[Fact]:
    """The user's columns, the first list and this turn's. The journal remembers the lists."""
    supplied = context.bench.store.all(Property, supplied=True)[:_COLUMNS_OFFERED]
    facts = await _listed(context, [], 0)
    if turn:
        with suppress(Unmeasurable):
            facts += await _listed(context, facts, turn)
    facts = [Fact(prop.label, prop.kind == "binary") for prop in supplied] + facts
    return list({fact.name.casefold(): fact for fact in facts}.values())


async def _listed(context: Context, known: list[Fact], turn: int) -> list[Fact]:
    def check(reply: Facts) -> None:
        if len(reply.measurable()) < _FEWEST:
            raise Objection("Each must be a number, with its unit in brackets.")

    names = [fact.name for fact in known]
    reply = await ask_step(
        context.bench.planner,
        PROMPTS / "facts.jinja",
        Facts,
        {"population": context.population, "question": context.question, "known": names},
        check=check,
        temperature=_TEMPERATURE if turn else 0,
        seed=context.bench.settings.seed * 1000 + turn,
        max_tokens=160,
    )
    return reply.measurable()
