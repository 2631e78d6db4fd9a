"""Try a new column on a few exploration entities, before the rest are paid for."""

from collections import Counter

from armchair.memory.records import Cell, Entity, Population, Property, Unmeasurable
from armchair.memory.store import Store
from armchair.tools.cells.direction import reversal_note
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.steps import Objection
from armchair.tools.progress import Reporter

from ..evidence.samples import members
from ..subjects.base import Subjects

PILOT_SIZE = 12


def pilot_entities(store: Store, population_id: str, prop: Property) -> list[Entity]:
    """The exploration entities, in the order in which a sweep fills them."""
    entities = members(store, population_id, "exploration", [prop])
    return sorted(entities, key=lambda entity: entity.id)


async def pilot(
    store: Store,
    fillers: Fillers,
    reporter: Reporter,
    subjects: Subjects,
    population: Population,
    prop: Property,
    group: str | None,
) -> None:
    """Raises Objection. With the phrase of a `group`, one that is rare has more drawn for it."""
    store.add(prop)
    reporter.note(f"  {prop.label}: {prop.question or 'from your table'}")
    entities = pilot_entities(store, population.id, prop)
    cells = await fillers.fill(prop, entities[:PILOT_SIZE])
    backwards = await fillers.of(prop).is_reversed(prop, entities)
    if prop.supplied:
        if backwards:
            reporter.note(reversal_note(prop))
        return
    if backwards:
        raise Objection("Its scale is read backwards. Let a high rating mean more of its name.")
    _require_answers(prop, cells)
    if prop.kind == "binary" and group:
        await subjects.enrich(population, prop, group)
    if not (prop.is_survey_question or await _varies(store, fillers, prop)):
        raise Objection("The answer is the same for all of them, or all but one.")


async def require_an_outcome(store: Store, fillers: Fillers, prop: Property) -> None:
    """The user's own column has had no pilot."""
    entities = pilot_entities(store, prop.population_id, prop)
    try:
        if prop.question:
            _require_answers(prop, await fillers.fill(prop, entities[:PILOT_SIZE]))
    except Objection as problem:
        raise Unmeasurable(
            f'The model cannot give the outcome, "{prop.label}". {problem}'
        ) from None
    everyone = store.all(Entity, population_id=prop.population_id)
    given = [] if prop.question else _answers(prop, store.cells(prop, everyone))
    if not (_differing(given) or await _varies(store, fillers, prop)):
        raise Unmeasurable(
            f'The outcome, "{prop.label}", is the same for all, so there is nothing to explain.'
        )


def _require_answers(prop: Property, cells: dict[str, Cell]) -> None:
    if len(_answers(prop, cells)) * 2 < len(cells):
        if withheld := [cell for cell in cells.values() if cell.state == "withheld"]:
            raise Unmeasurable(withheld[0].note)  # an Objection would have it reworded
        raise Objection("The answer is unknown for most of them.")


async def _varies(store: Store, fillers: Fillers, prop: Property) -> bool:
    """A few alike may be chance: a trait that one in ten has is often missing from twelve."""
    entities = pilot_entities(store, prop.population_id, prop)
    for some in (entities[:PILOT_SIZE], entities):
        if _differing(_answers(prop, await fillers.fill(prop, some))) > 1:
            return True
    return False


def _answers(prop: Property, cells: dict[str, Cell]) -> list[float | str]:
    """Ratings that all round to 3 may still differ in their means, which are what is tested."""
    said = (c.measurement if prop.kind == "ordinal" else c.answer for c in cells.values())
    answers = [each for each in said if each is not None]
    return [round(float(each), 1) for each in answers] if prop.kind == "ordinal" else answers


def _differing(answers: list[float | str]) -> int:
    return len(answers) - max(Counter(answers).values(), default=0)
