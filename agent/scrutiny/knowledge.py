"""Does the model know a column? Only evidence against one keeps a finding a lead."""

from contextlib import suppress
from itertools import combinations
from statistics import fmean

from armchair.memory.records import Challenge, Entity, Grounding, Property, Unmeasurable, Variable
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.stats.agreement import rank_agreement

from ..evidence.challenges import Challenger
from ..prompts import PROMPTS
from ..subjects.properties import is_a_plain_opposite

LEAST_AGREEMENT = 0.3  # between a column and its opposite wording
_LEAST_AMONG_SIGNS = 0.15
_LEAST_WITH_SOURCES, _FEWEST_CHECKED = 0.1, 20


class Opposite(Reply):
    opposite: str


async def check_knowledge(
    store: Store, model: Gateway, fillers: Fillers, challenger: Challenger, prop: Property
) -> None:
    """A test that was spelled out must work with an endpoint that can only answer cells."""
    entities = challenger.entities
    done = store.fields(
        Challenge, "property_ids", hypothesis_id=challenger.design.id, kind="knowledge"
    )
    if [prop.id] in [ids for (ids,) in done] or prop.kind == "category":
        return
    if prop.indicators:
        least, agreement = _LEAST_AMONG_SIGNS, _among_signs(store, prop, entities)
        what = f"The {len(prop.indicators)} signs of {prop.label} agree with each other"
    else:
        opposite = await _opposite(store, model, prop)
        if opposite is None:
            return
        store.add(opposite)
        r = await agreement_of(fillers, prop, opposite, entities)
        least, agreement = LEAST_AGREEMENT, None if r is None else -r
        what = f'Asked "{prop.label}" the opposite way, the model agrees with itself'
    if agreement is not None:
        passed = agreement >= least
        text = f"{what}{'' if passed else ' too little to be believed'} (rank r {agreement:.2f})."
        text += " Its two answers contradict each other." * (agreement < 0)
        store.add(challenger.record("knowledge", passed, text, [prop.id]))


def doubt_from_checks(challenger: Challenger, grounding: Grounding) -> Challenge | None:
    """If the estimates of a column do not follow its checked values at all."""
    for error in grounding.errors if grounding.checked >= _FEWEST_CHECKED else ():
        if error.rank_r is not None and error.rank_r < _LEAST_WITH_SOURCES:
            text = (
                f"The model's estimates of {error.column} do not follow the checked values "
                f"(rank r {error.rank_r:.2f})."
            )
            return challenger.record("knowledge", False, text)
    return None


def _among_signs(store: Store, prop: Property, entities: list[Entity]) -> float | None:
    cells = [
        c for c in store.cells(prop, entities).values() if len(c.readings) == len(prop.indicators)
    ]
    signs = [[cell.readings[i].measurement for cell in cells] for i in range(len(prop.indicators))]
    known = [r for pair in combinations(signs, 2) if (r := rank_agreement(*pair)) is not None]
    return fmean(known) if known else None


async def agreement_of(
    fillers: Fillers, first: Property, second: Property, entities: list[Entity]
) -> float | None:
    columns = [await fillers.fill(each, entities) for each in (first, second)]
    values = ([c[e.id].measurement if e.id in c else None for e in entities] for c in columns)
    return rank_agreement(*values)


async def _opposite(store: Store, model: Gateway, prop: Property) -> Property | None:
    def check(reply: Opposite) -> None:
        if not is_a_plain_opposite(prop.question, reply.opposite):
            raise Objection('It must be a yes/no question with "this", and no "not" or "never".')

    question = next(
        (v.opposite for v in store.all(Variable, property_id=prop.id) if v.opposite), ""
    )
    if not question and not model.abilities.plans_whole:
        with suppress(Unmeasurable):
            reply = await ask_step(
                model, PROMPTS / "opposite.jinja", Opposite, {"prop": prop}, check=check
            )
            question = reply.opposite
    if not question:
        return None
    return Property.define(
        prop.population_id, name=f"opposite_of_{prop.name}", kind="binary", question=question
    )
