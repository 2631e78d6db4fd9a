"""After a person corrects a cell, compute again all that read it. The earlier results are kept."""

from contextlib import suppress

from armchair.memory.records import (
    Cell,
    Challenge,
    Design,
    Grounding,
    Hypothesis,
    Sweep,
    Test,
    Unmeasurable,
    stable_id,
)
from armchair.memory.store import Store

from .challenges import Challenger
from .checks import Checking
from .grading import Dossier, publish
from .sizing import size_up
from .testing import run_test


def revise(store: Store, cell: Cell, reason: str) -> list[str]:
    """Returns the findings that changed."""
    designs = [d.id for d in store.all(Design) if cell.property_id in d.column_ids]
    further = store.fields(Challenge, "hypothesis_id", "property_ids")
    affected = dict.fromkeys(designs + [id for id, ids in further if cell.property_id in ids])
    if cell.state == "checked":  # which no test reads
        changed = [id for id in designs if _correct_again(store, id, cell, reason)]
    else:
        changed = [id for id in affected if _revise(store, Dossier.load(store, id), cell, reason)]
    sweeps = {id for (id,) in store.fields(Hypothesis, "sweep_id", id=changed) if id}
    for sweep in store.all(Sweep):
        if sweep.id in sweeps or cell.property_id in sweep.covariate_ids + sweep.usual_ids:
            size_up(store, sweep.id)
    publish(store, *changed)
    return changed


def _revise(store: Store, dossier: Dossier, cell: Cell, reason: str) -> bool:
    assert dossier.design is not None
    design, revised = dossier.design, list[Test | Challenge]()
    for part, old in {test.part: test for test in dossier.tests}.items():
        # If the correction leaves no test possible, the last one that could be made stands.
        with suppress(Unmeasurable):
            new = run_test(store, design, part, reason)
            if set(new.cell_ids) != set(old.cell_ids):
                revised.append(new)
                store.add(new)
    challenger = Challenger(store, design.id) if dossier.challenges else None
    for earlier in dossier.challenges:
        again = challenger and challenger.again(earlier)
        if again and (again.passed, again.result) != (earlier.passed, earlier.result):
            revised.append(again)
            store.add(again)
    return _correct_again(store, design.id, cell, reason) or bool(revised)


def _correct_again(store: Store, id: str, cell: Cell, reason: str) -> bool:
    """A person may mend their own check freely. To overrule a source can only lower the grade."""
    every = store.all(Grounding, hypothesis_id=id)
    versions = [each for each in every if each.look == every[-1].look]
    if not versions:
        return False
    checking, count = Checking(store, id), len(versions)
    assert checking.plan is not None
    # Only the entities of that look: any checked since would be a look that was not planned.
    members = {entity for each in versions for entity in each.chances}
    if cell.state == "checked" and cell.entity_id in checking.plan.frame[: versions[-1].look]:
        members.add(cell.entity_id)  # it had been skipped
    if cell.entity_id not in members:
        return False
    standing = {
        column: {entity: each for entity, each in cells.items() if entity in members}
        for column, cells in checking.progress().truth.items()
    }
    first = [each for each in versions if each.mended or not each.revision][-1]
    found = [each for each in store.all(Cell, id=versions[0].cell_ids) if each.origin != "person"]
    as_found = {
        column: cells | {each.entity_id: each for each in found if each.property_id == column}
        for column, cells in standing.items()
    }
    for truth, mended in ((as_found, True), (standing, False)):
        earlier = first if mended else versions[-1]
        try:
            corrected = checking.correct(earlier.look, truth, reason)
        except Unmeasurable:
            if earlier.overstated and not mended:  # or withdrawing checks would clear an artefact
                continue
            nothing = {"checked": 0, "p": 1.0, "cell_ids": [], "chances": {}, "overstated": False}
            new_id = stable_id(id, store.count(Grounding, hypothesis_id=id))
            corrected = earlier.but(id=new_id, revision=reason, **nothing)
        if set(corrected.cell_ids) != set(earlier.cell_ids):
            versions.append(corrected.but(mended=mended))
            store.add(versions[-1])
    return len(versions) > count
