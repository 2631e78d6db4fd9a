"""After a person corrects a cell, compute again all that read it. The earlier results are kept."""

from contextlib import suppress

from armchair.memory.records import Cell, Challenge, Design, Grounding, Test, Unmeasurable
from armchair.memory.store import Store

from .challenges import Challenger
from .checks import Checking
from .grading import Dossier, publish
from .testing import run_test


def revise(store: Store, cell: Cell, reason: str) -> list[str]:
    """Returns the findings that changed."""
    designs = [d.id for d in store.all(Design) if cell.property_id in d.column_ids]
    further = store.fields(Challenge, "hypothesis_id", "property_ids")
    affected = dict.fromkeys(designs + [id for id, ids in further if cell.property_id in ids])
    changed = [id for id in affected if _revise(store, Dossier.load(store, id), cell, reason)]
    publish(store, *changed)
    return changed


def _revise(store: Store, dossier: Dossier, cell: Cell, reason: str) -> bool:
    assert dossier.design is not None
    design, revised = dossier.design, list[Test | Challenge | Grounding]()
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
        if again and again.text != earlier.text:
            revised.append(again)
            store.add(again)
    if (grounding := dossier.grounding) and cell.entity_id in grounding.chances:
        checking = Checking(store, design.id)
        # Only the entities of that look: any checked since would be a look that was not planned.
        truth = {
            id: {entity: each for entity, each in column.items() if entity in grounding.chances}
            for id, column in checking.progress().truth.items()
        }
        with suppress(Unmeasurable):
            corrected = checking.correct(grounding.look, truth, reason)
            if corrected.cell_ids != grounding.cell_ids:
                revised.append(corrected)
                store.add(corrected)
    return bool(revised)
