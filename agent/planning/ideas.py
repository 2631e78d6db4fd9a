"""New hypotheses. A proposer sees earlier claims, and never a cell."""

from armchair.memory.records import Hypothesis, Population, Property
from armchair.tools.model.steps import Objection, Reply, ask_step

from ..state import Context
from .claims import Sides, check_sides
from .steps import PROMPTS, stems

_CLAIMS_SHOWN = 12  # keeps the prompt the same size in a long run
_TEMPERATURE = 0.6


class Rival(Reply):
    first: str


def phrase_claim(population: Population, phrases: list[str]) -> str:
    """The claim is built from the phrases that get measured, so the two cannot disagree."""
    name = population.name[0].upper() + population.name[1:]
    return f"{name} {'who' if population.realm == 'people' else 'that'} {' '.join(phrases)}"


async def new_idea(context: Context) -> list[str]:
    bench, earlier = context.bench, context.bench.store.all(Hypothesis)
    supplied = bench.store.all(Property) if context.population.supplied else []
    variables = {
        "population": context.population,
        "question": context.question,
        "earlier": [h.phrases for h in earlier if h.phrases][-_CLAIMS_SHOWN:],
        "columns": [prop.label for prop in supplied[:40]],
    }
    sides = await ask_step(
        bench.planner,
        PROMPTS / "hypothesis.jinja",
        Sides,
        variables,
        check=lambda sides: _check_idea(sides, earlier),
        temperature=_TEMPERATURE,
        seed=bench.settings.seed * 1000 + len(earlier),
    )
    return [sides.first, sides.second]


async def rival_idea(context: Context, parent: Hypothesis) -> list[str]:
    """Another exposure for the parent's outcome, whose cells are already paid for."""
    bench, earlier = context.bench, context.bench.store.all(Hypothesis)
    exposure, outcome = parent.phrases
    rival = await ask_step(
        bench.planner,
        PROMPTS / "rival.jinja",
        Rival,
        {"population": context.population, "exposure": exposure, "outcome": outcome},
        check=lambda rival: _check_idea(Sides(first=rival.first, second=outcome), earlier),
        temperature=_TEMPERATURE,
        seed=bench.settings.seed,
    )
    return [rival.first, outcome]


def _check_idea(sides: Sides, earlier: list[Hypothesis]) -> None:
    check_sides(sides)
    first, second = stems(sides.first), stems(sides.second)
    if first <= second or second <= first:
        raise Objection("The two sides must be about different things.")
    for hypothesis in earlier:
        if [stems(phrase) for phrase in hypothesis.phrases] in ([first, second], [second, first]):
            raise Objection("That has been tested. Think of other traits.")
