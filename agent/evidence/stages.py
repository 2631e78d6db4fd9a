"""A person's own test runs in stages, so that an undecided one can go on with fresh entities.

The rule is fixed from the first registration on. A stage tests all the entities so far, and its p
is divided by its share of the error. The shares add up to one, so the whole counts as one test.
"""

from collections.abc import Iterable

from armchair.memory.records import Design, Finding, Hypothesis, Registration
from armchair.memory.store import Store

MOST_STAGES = 3
EXTENDS = "the same test, extended with fresh entities"
_SPENT = 0.6  # of the error that is left, at a stage that another may follow
_GROWTH = 2  # fresh entities for each that is used; fewer would not repay the smaller share


def staged(registration: Registration, before: Registration | None, *, last: bool) -> Registration:
    """With its place and its share. `last`: there are no entities for another stage."""
    stage, left = (before.stage + 1, before.error_left) if before else (1, 1.0)
    share = left if last or stage == MOST_STAGES else left * _SPENT
    return registration.but(
        stage=stage, error_share=share, error_left=left - share, extends=before and before.id
    )


def fresh_wanted(before: Registration) -> int:
    from .samples import MOST_ESTIMATED  # and SciPy, which reading a run does without

    return min(_GROWTH * len(before.entity_ids), MOST_ESTIMATED["confirmation"])


def same_tests(store: Store, design: Design, earlier: Iterable[str]) -> list[Registration]:
    """The latest stage of each of those that registered what this design claims."""
    same = {"id": "", "direction": 0, "kind": "association", "added_ids": []}
    own = design.but(**same)
    return [
        registration
        for registration in store.all(Registration, id=list(earlier))
        if design.direction in (0, registration.direction)
        and store.get(Design, registration.id).but(**same) == own
        and not store.count(Registration, extends=registration.id)
    ]


def stage_before(store: Store, design: Design, earlier: Iterable[str]) -> Registration | None:
    """The test that this one goes on with, if there is one."""
    same = same_tests(store, design, earlier)
    return next((each for each in same if each.error_left and is_undecided(store, each.id)), None)


def can_go_on(store: Store, registration: Registration) -> bool:
    """Not once an extension has failed for want of entities."""
    tried = store.count(Hypothesis, parent=registration.id, relation=EXTENDS)
    return bool(registration.error_left and not tried)


def is_undecided(store: Store, id: str) -> bool:
    return bool(store.count(Finding, id=id, undecided=True))
