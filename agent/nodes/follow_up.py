"""Look closer at a result with what is paid for, tell its parent, and open the steps it raises."""

from contextlib import suppress

import numpy as np

from armchair.memory.records import (
    HELD,
    Challenge,
    Design,
    Fact,
    Finding,
    Hypothesis,
    Property,
    Unmeasurable,
)
from armchair.tools.stats.screening import best_explanation, split_correlations

from ..evidence.challenges import Challenger
from ..evidence.grading import PROMISING, publish
from ..evidence.testing import latest_test
from ..search.follow_ups import is_dropped, openings_from
from ..search.pursuit import annotate
from ..state import Context, State

_EXPLAINS = 0.6  # in exploration, a column that leaves less of an effect than this is tried
_DIFFERS = 2.5  # as a z between a subgroup and the rest


async def follow_up(state: State, context: Context) -> State:
    store, hypothesis = context.bench.store, context.hypothesis(state)
    if context.open_ended:
        # A grade can rise later, as the run does the tests that counted against it.
        held = {id for (id,) in store.fields(Finding, "id", grade=list(HELD))}
        risen = sorted(held - context.followed - context.held)
        context.followed |= held - context.held | held & {hypothesis.id}
        for each in (hypothesis, *store.all(Hypothesis, id=risen)):
            await _follow(context, each)
    store.update(hypothesis, state="done")
    context.pace.finish(store.get(Finding, hypothesis.id))
    context.held.discard(hypothesis.id)
    context.changed.set()
    return {"hypothesis_id": None, "part": None}


async def _follow(context: Context, hypothesis: Hypothesis) -> None:
    store = context.bench.store
    finding = store.get(Finding, hypothesis.id)
    if is_dropped(store, finding.id):
        return
    if finding.grade in HELD and finding.score and "confounder" in context.strategy.moves:
        with suppress(Unmeasurable):
            await _look_closer(context, hypothesis)
    if hypothesis.parent:
        with suppress(Unmeasurable):
            await _tell_the_parent(context, hypothesis, finding)
    finding = store.get(Finding, hypothesis.id)
    store.add(*openings_from(store, finding, reverses=_points_the_other_way(context, finding)))


def _points_the_other_way(context: Context, finding: Finding) -> bool:
    """Only for a pair that was never registered: its confirmation entities are still unseen."""
    store = context.bench.store
    test = latest_test(store, finding.id, "exploration")
    if test is None or finding.p is not None or finding.origin == "reversal":
        return False
    return store.get(Design, finding.id).direction != 0 and 1 - test.result.p < PROMISING / 2


async def _look_closer(context: Context, hypothesis: Hypothesis) -> None:
    """Exploration entities choose what to look at, and confirmation entities judge it."""
    bench, explored = context.bench, context.explored(hypothesis.population_id)
    challenger = Challenger(bench.store, hypothesis.id)
    design = challenger.design
    if (
        design.subgroup
        or design.curved
        or bench.store.count(Challenge, hypothesis_id=design.id, kind="exceptions")
    ):
        return
    x, y = explored.index[design.exposure_id], explored.index[design.outcome_id]
    third, left = best_explanation(explored.r, x, y)
    if third is not None and abs(left) < _EXPLAINS * abs(explored.r[x, y]):
        with suppress(Unmeasurable):
            await annotate(context, design.id, explored.facts[third])
    gaps = [
        (float(np.sign(explored.r[x, y]) * split.z_difference[0]), group)
        for group, mask in explored.groups
        if group.property_id not in design.pair
        and (split := split_correlations(explored.scores[x], explored.scores[y, None], mask))
    ]
    gap, group = max(gaps, key=lambda each: each[0], default=(0, None))
    if group and gap > _DIFFERS:
        await bench.estimator.fill(
            bench.store.get(Property, group.property_id), challenger.entities
        )
        bench.store.add(*filter(None, [challenger.compare(group)]))
    if names := [entity.label for entity in challenger.exceptions()]:
        text = f"By their estimates, these go most against it: {'; '.join(names)}."
        bench.store.add(challenger.record("exceptions", None, text))
    publish(bench.store, design.id)


async def _tell_the_parent(context: Context, child: Hypothesis, finding: Finding) -> None:
    store, parent_id = context.bench.store, child.parent or ""
    if finding.grade == "unmeasurable" or not latest_test(store, parent_id, "confirmation"):
        return
    if child.origin == "elsewhere":
        verdict = (
            "Also held"
            if finding.grade in HELD
            else "Not found"
            if finding.ruled_out
            else "Undecided"
        )
        text = f"{verdict} among {finding.population} ({child.id})."
        store.add(Challenger(store, parent_id).record("elsewhere", None, text, [child.id]))
        publish(store, parent_id)
    elif child.origin in ("confounder", "mechanism", "exceptions"):
        new = child.fact_ids[child.origin == "mechanism"]
        await annotate(
            context, parent_id, store.get(Fact, new), mechanism=child.origin == "mechanism"
        )
