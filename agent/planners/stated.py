"""What the documents give of their subjects. Left to itself, a model asks for what none states."""

import asyncio
from collections import Counter
from contextlib import suppress

from armchair.memory.records import Entity, PlannedColumn, Population, Unmeasurable
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import ask_step
from armchair.tools.text.quantities import unit_of
from armchair.tools.text.words import key_words, stems

from ..evidence.samples import members
from ..prompts import PROMPTS
from .traits import Facts, parse_statistic

_DOCUMENTS = 5


async def list_stated(
    store: Store, model: Gateway, fillers: Fillers, population: Population
) -> list[PlannedColumn]:
    """From the openings of a few exploration documents, the commonest first."""

    async def stated_of(entity: Entity) -> list[PlannedColumn]:
        if text := await fillers.of_questions.opening(entity):
            with suppress(Unmeasurable):
                told = {"population": population, "text": text}
                reply = await ask_step(model, PROMPTS / "stated.jinja", Facts, told)
                return list(
                    filter(None, map(parse_statistic, filter(_is_measured, reply.facts[:12])))
                )
        return []

    entities = members(store, population.id, "exploration")[:_DOCUMENTS]
    listed = [column for each in await asyncio.gather(*map(stated_of, entities)) for column in each]
    named = {frozenset(key_words(column.name)): column for column in listed}
    counts = Counter(frozenset(key_words(column.name)) for column in listed)
    return [named[words] for words, _ in counts.most_common()]


def _is_measured(fact: str) -> bool:
    """A small model also puts values where the unit goes, as in "field of work (physics)"."""
    name, _, unit = fact.removesuffix(")").partition(" (")
    is_a_count = "number of" in name or stems(unit) & (stems(name) | stems("count"))
    return unit == "yes/no" or bool(unit_of(unit).kind or is_a_count)
