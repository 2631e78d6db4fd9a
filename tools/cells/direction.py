"""Catch a scale that a small model has turned round."""

from collections.abc import Sequence
from statistics import StatisticsError, correlation

from armchair.memory.records import Cell, Entity, Property

from ..tasks import map_limited
from .asker import Asker
from .ratings import Scale

_AT_EACH_END = 6
_FEWEST = 8
_OPPOSED = -0.5


async def is_reversed(
    asker: Asker, prop: Property, entities: Sequence[Entity], cells: dict[str, Cell]
) -> bool:
    """Whether the filled cells run against the end that the model picks, given the words for both.

    It asks only the embedded model, and only about the highest and lowest few.
    """
    scale = Scale.of(prop)
    if scale is None or not scale.has_poles or not asker.gateway.capabilities.begun_replies:
        return False
    names = {each.id: each.label for each in entities}
    ranked = sorted(
        (float(cell.measurement), names[id])
        for id, cell in cells.items()
        if cell.state == "estimated" and not cell.was_read and cell.measurement is not None
    )
    if len(ranked) < _FEWEST:
        return False
    ends = ranked[:_AT_EACH_END] + ranked[_AT_EACH_END:][-_AT_EACH_END:]
    poles = [scale.low, scale.high]
    choice = Property.define(name=prop.name, kind="category", question=scale.question, levels=poles)

    async def leaning(name: str) -> float:
        said = await asker.read(name, choice, None, "check", hint="")
        return (
            0 if said.label is None else (2 * poles.index(said.label) - 1) * (1 - (said.doubt or 0))
        )

    leanings = await map_limited(leaning, [name for _, name in ends], len(ends))
    try:
        return correlation([value for value, _ in ends], leanings) < _OPPOSED
    except StatisticsError:  # one side is constant
        return False


def reversal_note(prop: Property) -> str:
    return (
        f"The model seems to read the scale of {prop.label} backwards. Describe its two ends in "
        "other words, and ask again."
    )
