"""Checks, needing no source, of whether a confirmed pattern is only in the model."""

from dataclasses import dataclass
from itertools import combinations

from armchair.memory.records import PLACEBO, Challenge, Design, Hypothesis, Population, Property
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.gateway import Gateway
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE
from armchair.tools.templates import render
from armchair.tools.text.meaning import Meaning

from ..evidence.challenges import Challenger
from ..evidence.grading import Dossier, must_be_new
from ..evidence.precedents import Precedents
from ..evidence.testing import latest_test
from ..prompts import PROMPTS
from .knowledge import check_knowledge

_SURE = 0.4
_CLOSE = 0.4  # a cosine
_VERDICTS = {
    True: "Neither side is part of the other's definition.",
    False: "One side is part of the other's definition.",
    None: "The model did not say whether one side is part of the other's definition.",
}


@dataclass(frozen=True)
class ArtefactCheck:
    store: Store
    model: Gateway
    asker: Asker
    fillers: Fillers
    meaning: Meaning
    precedents: Precedents

    async def check(self, hypothesis_id: str) -> None:
        store, challenger = self.store, Challenger(self.store, hypothesis_id)
        hypothesis = store.get(Hypothesis, hypothesis_id)
        design, population = challenger.design, store.get(Population, hypothesis.population_id)
        sides = store.each(Property, design.side_ids)
        done = {kind for (kind,) in store.fields(Challenge, "kind", hypothesis_id=hypothesis_id)}
        if must_be_new(hypothesis) and "earlier" not in done:
            store.add(self.precedents.challenge(hypothesis))
        recalled = [prop for prop in sides if self.fillers.of(prop).carries_an_impression]
        # A test that was spelled out must work with a model that can only answer cells.
        planned = hypothesis.plan or hypothesis.variable_ids
        # A sweep's rows were screened for truisms, or are the user's own columns.
        unscreened = planned and (
            hypothesis.origin in ("asked", "assistant") or not hypothesis.sweep_id
        )
        if unscreened and any(prop.question for prop in sides) and "definition" not in done:
            pairs = _could_define_each_other(store, design, population)
            # A small model says yes to many pairs, so their meanings must be close too.
            pairs = [(a, b) for a, b in pairs if self.meaning.similarities(a, [b])[0] >= _CLOSE]
            chances = [await self._chance_of_definition(*pair) for pair in pairs]
            passed = None if None in chances else max(filter(None, chances), default=0) <= _SURE
            store.add(challenger.record("definition", passed, _VERDICTS[passed]))
        # Only two estimates can share an error. No document speaks of a made-up property.
        if len(recalled) == len(sides) > 1 and done.isdisjoint(("impression", "placebo")):
            probe = _placebo(population)
            store.add(probe)
            await self.fillers.fill(probe, challenger.entities)
            store.add(challenger.allow_for("placebo", probe.id))
        if design.kind == "share" and recalled and "knowledge" not in done:
            store.add(challenger.guesses())
        for prop in reversed(recalled):  # the outcome first, as a sweep's rows share its check
            if self.fillers.of(prop).may_be_unknown and _may_hold(store, hypothesis_id):
                await check_knowledge(self.store, self.model, self.fillers, challenger, prop)
        if "missing" not in done:
            store.add(challenger.missing())

    async def _chance_of_definition(self, first: str, second: str) -> float | None:
        question = render(PROMPTS / "definition.jinja", first=first, second=second)
        return await self.asker.chance(question, f"{first} / {second}")


def _may_hold(store: Store, id: str) -> bool:
    """Without sources. Whether the model knows a column matters to no other grade."""
    dossier = Dossier.load(store, id)
    is_doubted = any(c.kind == "knowledge" and c.passed is False for c in dossier.challenges)
    return (dossier.firm_p or 0) <= FALSE_DISCOVERY_RATE and not is_doubted


def _could_define_each_other(
    store: Store, design: Design, population: Population
) -> list[tuple[str, str]]:
    labels = {prop.id: prop.label for prop in store.each(Property, design.side_ids)}
    if design.kind == "share":
        return [(labels[design.outcome_id], f"being one of the {population.name}")]
    confirmation = latest_test(store, design.id, "confirmation")
    types = confirmation.result.types if confirmation else []
    groups = [[trait.property_id for trait in each.traits] for each in types] or [design.side_ids]
    return [(labels[a], labels[b]) for group in groups for a, b in combinations(group, 2)]


def _placebo(population: Population) -> Property:
    """Nothing of the kind exists, so its answers hold only the model's general impression."""
    question = render(PROMPTS / "placebo.jinja", population=population)
    return Property.define(
        population.id, name=PLACEBO, kind="ordinal", question=question, min=1, max=9
    )
