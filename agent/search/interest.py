"""How a result stands to the question, and to what the run had already found."""

import math

import numpy as np

from armchair.memory.records import (
    Association,
    Design,
    Finding,
    Hypothesis,
    Property,
    RunInfo,
    Score,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.tasks import map_limited
from armchair.tools.templates import render
from armchair.tools.text.meaning import Meaning

from ..evidence.explored import TWINS
from ..evidence.sentences import as_tested
from ..ledger import Ledger
from ..prompts import PROMPTS

_UNRELATED, _ON_TOPIC = 0.1, 0.55  # cosines between a claim and the question
_SOON_HELD = 0.005  # a confirmation that only the tests still planned hold back
_NEIGHBOURS, _NEARLY_ONE = 0.6, 0.9  # cosines between the names of its two sides
_CROWDING = 0.1  # of novelty, for each earlier finding about one of its columns


async def prior_belief(
    store: Store, asker: Asker, hypothesis: Hypothesis, result: Association
) -> float:
    """In the direction that was tested. The model is shown no data.

    It is kept off 0 and 1, which is all that an endpoint without token probabilities can say. A
    small model denies almost any claim with "lower" in it, so denying the opposite too is doubt.
    """

    async def chance(text: str) -> float:
        said = await asker.chance(render(PROMPTS / "prior.jinja", claim=text), text)
        return 0.5 if said is None else said

    design = store.get(Design, hypothesis.id)
    if not design.is_correlation:
        return 0.1 + 0.8 * await chance(hypothesis.claim)
    both = [as_tested(store, design, result.direction * s, result.levels) for s in (1, -1)]
    believed, contrary = await map_limited(chance, both, len(both))
    return (believed + 0.1) / (believed + contrary + 0.22)


def interest(store: Store, meaning: Meaning, ledger: Ledger, id: str, effect: float) -> Score:
    hypothesis, design = store.get(Hypothesis, id), store.get(Design, id)
    explored = ledger.explored(hypothesis.population_id)
    # By their tests and their order, so that it is the same whichever worker is done first.
    everyone = [each for (each,) in store.fields(Hypothesis, "id")]
    earlier = store.fields(
        Finding,
        "id",
        "effect",
        "firm_p",
        "is_firm",
        "in_sources",
        id=everyone[: everyone.index(id)],
    )
    held = {
        id: r for id, r, p, *within in earlier if any(within) or (p is not None and p < _SOON_HELD)
    }
    x, y = design.exposure_id, design.outcome_id
    likeness, links = {"": 0.0}, dict[frozenset[str], float]()
    for pair, ids in ledger.designed.items():
        for id in ids if len(pair) == 2 else ():
            if id in held:
                a, b = pair
                links[pair] = held[id]
                likeness[id] = max(
                    min(explored.closeness(x, a), explored.closeness(y, b)),
                    min(explored.closeness(x, b), explored.closeness(y, a)),
                )
    nearest = max(likeness, key=likeness.__getitem__)
    crowd = sum(bool(pair & design.pair) for pair in links)
    # If x goes with z and z with y, some correlation of x with y was to be expected.
    chains = [
        r * links.get(frozenset({y, *(pair - {x})}), 0)
        for pair, r in links.items()
        if x in pair and y not in pair
    ]
    implied = max((chain / effect for chain in chains if effect), default=0)
    cosine = meaning.similarities(store.get(RunInfo, "run").question, [hypothesis.claim])[0]
    about = store.count(Variable, property_id=list(design.pair), asked_about=True)
    closeness = float(np.clip((cosine - _UNRELATED) / (_ON_TOPIC - _UNRELATED), 0, 1))
    if store.count(Variable, asked_about=True):
        closeness = (closeness + min(about, 2) + bool(about) * 2) / 5
    return Score(
        id=design.id,
        implied=float(np.clip(implied, 0, 1)),
        relevance=closeness,
        novelty=(1 - likeness[nearest] ** 2)
        * _apart(store, meaning, design)
        / math.sqrt(1 + _CROWDING * crowd),
        resembles=nearest or None,
        restates=likeness[nearest] >= TWINS,
    )


def _apart(store: Store, meaning: Meaning, design: Design) -> float:
    """That electricity generation goes with electricity consumption is no news."""
    if not design.is_correlation:
        return 1.0
    first, second = store.each(Property, design.measured_ids[:2])
    cosine = meaning.similarities(first.label, [second.label])[0]
    return float(np.clip((_NEARLY_ONE - cosine) / (_NEARLY_ONE - _NEIGHBOURS), 0, 1))
