"""Try a new column on a few exploration entities, before the rest are paid for."""

from collections import Counter

from armchair.memory.records import Cell, Population, Property, Unmeasurable
from armchair.tools.cells.direction import is_reversed, reversal_note
from armchair.tools.models.steps import Objection
from armchair.tools.stats.association import FEWEST_IN_GROUP

from ..evidence.samples import members
from ..subjects.base import Subjects
from ..workbench import Workbench

_PILOT_SIZE = 12
_RAREST = 0.15  # which leaves enough to compare where the other column has gaps


async def pilot(
    bench: Workbench,
    subjects: Subjects,
    population: Population,
    prop: Property,
    group: str | None,
    asked: bool,
) -> None:
    """Raises Objection. With the phrase of a `group`, one that is rare has more drawn for it."""
    bench.store.add(prop)
    bench.reporter.note(f"  {prop.label}: {prop.question or 'from your table'}")
    entities = members(bench.store, population.id, "exploration", [prop])
    step = max(len(entities) // _PILOT_SIZE, 1)  # spread over the slices
    cells = await bench.estimator.fill(prop, entities[::step][:_PILOT_SIZE])
    answers = _answers(prop, cells)
    backwards = await is_reversed(bench.estimator, prop, entities)
    if prop.supplied:
        if backwards:
            bench.reporter.note(reversal_note(prop))
        return
    if backwards:
        raise Objection("Its scale is read backwards. Let a high rating mean more of its name.")
    if len(answers) * 2 < len(cells):
        if withheld := [cell for cell in cells.values() if cell.state == "withheld"]:
            raise Unmeasurable(withheld[0].note)  # an Objection would have it reworded
        raise Objection("The answer is unknown for most of them.")
    if prop.kind == "binary" and group:
        await subjects.enrich(population, prop, group)
    is_proposed_trait = prop.kind == "binary" and not asked
    if is_proposed_trait and not _differing(answers) and len(answers) >= _PILOT_SIZE:
        raise Objection("The answer is the same for all of them.")  # and there are more to try
    enough = FEWEST_IN_GROUP if is_proposed_trait else FEWEST_IN_GROUP // 2
    if _differing(answers) < enough and not prop.is_survey_question:
        # A few alike may be chance, so only the whole exploration part can show it.
        entities = members(bench.store, population.id, "exploration", [prop])
        cells = await bench.estimator.fill(prop, entities)
        differing = _differing(_answers(prop, cells))
        if not differing:
            raise Objection("The answer is the same for all of them.")
        if is_proposed_trait and differing < max(FEWEST_IN_GROUP, _RAREST * len(cells)):
            raise Objection("The answer is the same for all but a few of them.")


def _answers(prop: Property, cells: dict[str, Cell]) -> list[float | str]:
    """Ratings that all round to 3 may still differ in their means, which are what is tested."""
    said = (c.measurement if prop.kind == "ordinal" else c.answer for c in cells.values())
    answers = [each for each in said if each is not None]
    return [round(float(each), 1) for each in answers] if prop.kind == "ordinal" else answers


def _differing(answers: list[float | str]) -> int:
    return len(answers) - max(Counter(answers).values(), default=0)
