"""Named entities that fit a finding, and some that do not, by their cells as they now stand."""

from bisect import bisect_left, bisect_right

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.tested import Cells, Tested, measurements
from armchair.memory.records import SUPPORTED, Cell, Entity, EntityType, Finding, standing
from armchair.memory.store import Store
from armchair.tools.text.figures import listed

from .summary import ORDINALS

_FITTING, _AGAINST = 3, 2
_CLEARLY = 0.15  # beyond the middle, on a scale from 0 to 1
_MOST_LOOKED_AT = 300


def examples(store: Store, finding: Finding, dossier: Dossier) -> str:
    design = dossier.design
    if not design or design.curved or finding.simulated or finding.of_texts:  # "row 12"
        return ""
    if finding.grade not in (*SUPPORTED, "lead"):
        return ""
    test = dossier.deciding[-1]
    ids = sorted(Tested.as_tested(store, design, test.cell_ids).complete())[:_MOST_LOOKED_AT]
    cells = {id: standing(store.all(Cell, property_id=id, entity_id=ids)) for id in design.side_ids}
    result, it = test.result, "As estimated, it" if finding.estimates else "It"

    def names(chosen: list[str], count: int) -> list[str]:
        return [entity.label for entity in store.each(Entity, chosen[:count])]

    if design.kind == "types":
        which = ["this"] if len(result.types) == 1 else [f"the {place}" for place in ORDINALS]
        return " ".join(
            f"{'As estimated, examples' if finding.estimates else 'Examples'} of {place} type: "
            f"{listed(members)}."
            for place, each in zip(which, result.types, strict=False)
            if (members := names([id for id in ids if _is_of(each, id, cells)], _FITTING))
        )
    y = _heights(cells[design.outcome_id], result.levels[1])
    x = dict.fromkeys(y, 0.5)
    if design.is_correlation:
        x = _heights(cells[design.exposure_id], result.levels[0])

    def clearest(sign: int) -> list[str]:
        fit = {id: min(x[id], sign * y[id]) for id in ids if id in x and id in y}
        return sorted((id for id in fit if fit[id] > _CLEARLY), key=lambda id: -fit[id])

    fitting = names(clearest(result.direction), _FITTING)
    against = names(clearest(-result.direction), _AGAINST)
    but = f", but not {' or '.join(against)}" if against else ""
    return f"{it} fits {listed(fitting)}{but}." if fitting else ""


def _is_of(kind: EntityType, entity_id: str, cells: Cells) -> bool:
    values = ((trait, cells[trait.property_id][entity_id].measurement) for trait in kind.traits)
    return all(value is not None and trait.holds(value) for trait, value in values)


def _heights(cells: dict[str, Cell], level: str | None) -> dict[str, float]:
    """From -0.5 to 0.5: a yes or no by its chance, and an amount by its rank."""
    values = measurements(cells)
    numbers = {id: float(v == level) if isinstance(v, str) else v for id, v in values.items()}
    if all(cell.label or cell.value in (0, 1, None) for cell in cells.values()):
        return {id: number - 0.5 for id, number in numbers.items()}
    ranked = sorted(numbers.values())
    return {
        id: (bisect_left(ranked, n) + bisect_right(ranked, n)) / (2 * len(ranked)) - 0.5
        for id, n in numbers.items()
    }
