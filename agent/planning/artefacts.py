"""Checks, needing no source, of whether a confirmed pattern is only in the model."""

from armchair.memory.records import (
    Challenge,
    ChallengeKind,
    Hypothesis,
    Population,
    Property,
    Unmeasurable,
)
from armchair.tools.model.steps import Objection, Reply, ask_step
from armchair.tools.templates import render, render_blocks
from armchair.tools.words import words

from ..evidence.challenges import Challenger
from ..evidence.grading import BEYOND_SOURCES
from ..state import Context
from . import PROMPTS

_NEED_A_PLANNER = {"definition", "wording"}
_SURE = 0.4


class Rewording(Reply):
    name: str
    question: str


async def check_for_artefacts(context: Context, hypothesis_id: str, *, held: bool) -> None:
    """A near miss can earn a grade only from sources, so it gets only checks that outrank them."""
    store = context.bench.store
    challenger = Challenger(store, hypothesis_id)
    pair = store.each(Property, challenger.design.measured_ids[:2])
    done = {kind for (kind,) in store.fields(Challenge, "kind", hypothesis_id=hypothesis_id)}
    hypothesis = store.get(Hypothesis, hypothesis_id)
    if not (hypothesis.phrases or hypothesis.fact_ids):
        done |= _NEED_A_PLANNER  # a test that was spelled out works with a model that cannot plan
    for kind in context.strategy.artefact_checks:
        wanted = kind not in done and (held or kind in BEYOND_SOURCES)
        if wanted and (challenge := await _run(context, challenger, kind, pair)):
            store.add(challenge)


async def _run(
    context: Context, challenger: Challenger, kind: ChallengeKind, pair: list[Property]
) -> Challenge | None:
    bench, estimated = context.bench, [prop for prop in pair if prop.question]
    population = context.population(pair[0].population_id)
    if kind == "missing":
        return challenger.missing()
    if not estimated:
        return None
    if kind == "definition":
        first, second = (prop.label for prop in pair)
        question = render(PROMPTS / "definition.jinja", first=first, second=second)
        same = await bench.estimator.chance(question, f"{first} / {second}") > _SURE
        verdict = "One side is" if same else "Neither side is"
        return challenger.record(kind, not same, f"{verdict} part of the other's definition.")
    if kind == "fame" or kind == "placebo":
        probe = _probe(population, kind)
        bench.store.add(probe)
        await bench.estimator.fill(probe, challenger.entities)
        return challenger.allow_for(kind, probe.id)
    try:
        again = [await _reworded(context, prop) if prop.question else prop for prop in pair]
    except Unmeasurable as reason:
        return challenger.record(kind, None, f"Could not be asked in other words. {reason}")
    for prop in again:
        bench.store.add(prop)
        await bench.estimator.fill(prop, challenger.entities)
    return challenger.remeasure("wording", [prop.id for prop in again])


def _probe(population: Population, kind: str) -> Property:
    blocks = render_blocks(PROMPTS / "probes.jinja", population=population)
    return Property.define(
        population.id,
        name=blocks[f"{kind}_name"],
        kind="ordinal",
        question=blocks[kind],
        min=1,
        max=9,
    )


async def _reworded(context: Context, prop: Property) -> Property:
    def check(reply: Rewording) -> None:
        if "?" not in reply.question or words(reply.question) == words(prop.question):
            raise Objection("Ask one question, in other words.")

    question, _, scale = prop.question.partition("? ")
    reply = await ask_step(
        context.bench.planner,
        PROMPTS / "reword.jinja",
        Rewording,
        {"prop": prop, "question": question.rstrip("?") + "?"},
        check=check,
    )
    name = "_".join(words(reply.name)) or prop.name
    changed = prop.but(name=name, question=f"{reply.question} {scale}".strip(), supplied=False)
    return changed.within(prop.population_id)
