"""What a study of texts needs, checked before any model is loaded."""

from collections import Counter
from collections.abc import Sequence

from armchair.memory.records import Cell, Entity, InputError, Property, Record
from armchair.tools.stats.association import FEWEST_IN_GROUP, FEWEST_ROWS

from ..plan_rules import find_column

FEWEST_TO_MINE = 30  # exploration texts
_PER_EXPLORER = 2.5  # texts, as two in five are for exploration


def require_a_study(records: Sequence[Record], outcome: str | None, *, mines: bool) -> None:
    entities = {r.id: r for r in records if isinstance(r, Entity) and r.part != "copy"}
    prop = find_column([r for r in records if isinstance(r, Property)], outcome or "")
    cells = [r for r in records if isinstance(r, Cell) and prop and r.property_id == prop.id]
    answers = Counter(cell.answer for cell in cells if cell.entity_id in entities)
    is_given = prop and not prop.question
    usable = [entities[c.entity_id] for c in cells if c.entity_id in entities]
    usable = usable if is_given else list(entities.values())
    fewest = round(_PER_EXPLORER * (FEWEST_TO_MINE if mines else FEWEST_ROWS))
    if len(usable) < fewest:
        both = f" with a value of {outcome!r}" * bool(is_given)
        needs = "Mining them" if mines else "A test"
        way = " With fewer, give your own questions with --properties." * mines
        raise InputError(f"There are {len(usable)} texts{both}. {needs} needs {fewest}.{way}")
    if (apart := len({entity.cluster or entity.id for entity in usable})) < FEWEST_ROWS:
        raise InputError(
            f"There are only {apart} different texts or groups, and a test needs {FEWEST_ROWS}."
        )
    if is_given and answers.total() - max(answers.values()) < 2 * FEWEST_IN_GROUP:
        raise InputError(
            f"{outcome!r} is the same for all the texts, or all but a few, so there is nothing to "
            "explain."
        )
