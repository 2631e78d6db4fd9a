"""Named entities that fit a finding, and some that do not, by their cells as they now stand."""

from bisect import bisect_left, bisect_right

from armchair.agent.evidence.sentences import listed
from armchair.memory.records import SUPPORTED, Cell, Design, Entity, Finding, Registration, standing
from armchair.memory.store import Store

_FITTING, _AGAINST = 3, 2
_CLEARLY = 0.15  # beyond the middle, on a scale from 0 to 1
_MOST_LOOKED_AT = 300


def examples_sentence(store: Store, finding: Finding) -> str:
    design, registered = store.find(Design, finding.id), store.find(Registration, finding.id)
    if (
        not (design and registered)
        or finding.grade not in (*SUPPORTED, "lead")
        or finding.simulated
    ):
        return ""
    if design.kind == "types" or design.curved or design.subgroup:
        return ""
    ids = registered.entity_ids[:_MOST_LOOKED_AT]
    x, y = (
        _heights(store, id, ids, level)
        for id, level in zip(
            (design.exposure_id, design.outcome_id), registered.levels, strict=True
        )
    )
    if design.kind == "share":
        x = dict.fromkeys(y, 0.5)
    both = [id for id in x if id in y]

    def clearest(sign: int, count: int) -> list[str]:
        fit = {id: min(x[id], sign * y[id]) for id in both}
        chosen = sorted((id for id in both if fit[id] > _CLEARLY), key=lambda id: -fit[id])
        return [entity.label for entity in store.each(Entity, chosen[:count])]

    fitting, against = (
        clearest(registered.direction, _FITTING),
        clearest(-registered.direction, _AGAINST),
    )
    if not fitting:
        return ""
    but = f", but not {' or '.join(against)}" if against else ""
    return f"{'As estimated, it' if finding.estimates else 'It'} fits {listed(fitting)}{but}."


def _heights(store: Store, property_id: str, ids: list[str], level: str | None) -> dict[str, float]:
    """From -0.5 to 0.5: a yes or no by its chance, and an amount by its rank."""
    cells = standing(store.all(Cell, property_id=property_id, entity_id=ids))
    values = {id: cell.measurement for id, cell in cells.items() if cell.measurement is not None}
    numbers = {id: float(v == level) if isinstance(v, str) else v for id, v in values.items()}
    if all(cell.label or cell.value in (0, 1, None) for cell in cells.values()):
        return {id: number - 0.5 for id, number in numbers.items()}
    ranked = sorted(numbers.values())
    return {
        id: (bisect_left(ranked, n) + bisect_right(ranked, n)) / (2 * len(ranked)) - 0.5
        for id, n in numbers.items()
    }
