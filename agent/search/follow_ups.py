"""The steps that a finding opens. They cost nothing unless the policy takes them."""

from armchair.memory.records import (
    SUPPORTED,
    Command,
    Design,
    Finding,
    Hypothesis,
    Move,
    Opening,
    Population,
    stable_id,
)
from armchair.memory.store import Store

from ..evidence.grading import PROMISING
from ..evidence.stages import EXTENDS
from ..evidence.testing import latest_test

ASKED_FOR = 10.0  # a promise that no step of the agent's own can match
RELATIONS: dict[Move, str] = {
    "reversal": "the other direction",
    "rival": "another explanation of its outcome",
    "confounder": "a possible common cause",
    "mechanism": "a possible mechanism",
    "exceptions": "what sets its exceptions apart",
    "elsewhere": "the same in another population",
    "asked": "asked for by you",
}
_WORTH: dict[Move, float] = {
    "confounder": 1.0,
    "mechanism": 0.85,
    "exceptions": 0.75,
    "elsewhere": 1.0,
    "sharper": 0.8,
}
_PER_GENERATION = 0.75
_REVERSAL = 0.9


def lineage(store: Store, id: str | None) -> list[str]:
    """The hypothesis and its ancestors."""
    line = []
    while id:
        line.append(id)
        id = store.fields(Hypothesis, "parent", id=id)[0][0]
    return line


def is_dropped(store: Store, id: str) -> bool:
    """By the last word that a person said about it, or about an ancestor."""
    for each in lineage(store, id):
        said = store.fields(
            Command, "action", finding_id=each, action=["drop", "reject", "accept", "follow"]
        )
        if said:
            return said[-1][0] in ("drop", "reject")
    return False


def openings_from(store: Store, finding: Finding) -> list[Opening]:
    if not finding.is_correlation:
        return []
    hypothesis, reverses = store.get(Hypothesis, finding.id), _points_the_other_way(store, finding)
    promises: dict[Move, float] = {}
    population = store.get(Population, hypothesis.population_id)
    if reverses:
        promises = {"reversal": _REVERSAL}
    elif finding.grade in SUPPORTED and finding.score and not finding.simulated:
        if population.text_column:  # mining again does better than a guess at what else they say
            return []
        promises = {move: worth * finding.score for move, worth in _WORTH.items()}
        if finding.exposure and finding.exposure.kind == "category":
            del promises["exceptions"]
        if finding.outcome and finding.outcome.kind != "ordinal":
            del promises["sharper"]  # only a rating can be made sharper
        if population.supplied:
            del promises["elsewhere"]
    depth = 0 if reverses else len(lineage(store, finding.parent))
    return [
        Opening(
            id=stable_id(finding.id, move),
            move=move,
            population_id=hypothesis.population_id,
            promise=promise * _PER_GENERATION**depth,
            parent=finding.id,
        )
        for move, promise in promises.items()
    ]


def _points_the_other_way(store: Store, finding: Finding) -> bool:
    """By exploration alone, so the confirmation entities can still judge the other direction."""
    test = latest_test(store, finding.id, "exploration")
    if test is None or finding.origin == "reversal" or finding.relation == EXTENDS:
        return False
    return store.get(Design, finding.id).direction != 0 and 1 - test.result.p < PROMISING / 2
