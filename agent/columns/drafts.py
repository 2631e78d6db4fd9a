"""One try at the column for a side of a claim: the user's own, a stored one, or a new one."""

from dataclasses import dataclass
from typing import Any, Literal

from armchair.memory.records import PlannedColumn, Population, Property, Variable
from armchair.memory.store import Store
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.synonyms import Synonyms
from armchair.tools.text.words import words

from ..prompts import PROMPTS
from ..subjects.base import Rejected, Subjects

_COLUMNS_OFFERED = 60


class HighOrLow(Reply):
    answer: Literal["high", "low", "unrelated"]


class YesOrNo(Reply):
    answer: Literal["yes", "no", "unrelated"]


class Match(Reply):
    column: str


@dataclass(frozen=True)
class Measure:
    prop: Property
    pole: int | None  # of the phrase: 1 high or yes, -1 low or no, 0 a category, None unrelated
    opposite: str = ""


@dataclass(frozen=True)
class Drafter:
    store: Store
    model: Gateway
    synonyms: Synonyms
    subjects: Subjects

    async def draft(
        self, population: Population, planned: PlannedColumn, rejected: Rejected
    ) -> Measure:
        opposite = ""
        prop = (
            None
            if rejected or planned.name
            else await _users_column(
                self.store, self.model, self.synonyms, population, planned.phrase
            )
        )
        if prop is None:
            prop, opposite = await self.subjects.write_column(population, planned, rejected)
            # A question for a column of real answers is matched with it by name.
            if not (prop.is_survey_question and planned.name) and (
                twin := await self._twin(prop, planned)
            ):
                prop, opposite = twin, ""
        if prop.kind == "category":
            return Measure(prop, 0)
        same_words = planned.name and words(planned.name) == words(prop.label)
        if planned.is_spelled_out or (
            same_words and (prop.kind != "ordinal" or prop.is_survey_question)
        ):
            return Measure(prop, 1, opposite)
        return Measure(
            prop, await _read_pole(self.model, population, planned.phrase, prop), opposite
        )

    async def _twin(self, prop: Property, planned: PlannedColumn) -> Property | None:
        """A piloted column that measures the same. A question that was spelled out is kept."""
        store = self.store
        ids = store.fields(Variable, "property_id", population_id=prop.population_id)
        piloted = store.all(Property, id=[id for (id,) in ids if id])
        if same := next((p for p in piloted if p.question == prop.question), None):
            return same
        if planned.is_spelled_out:
            return None
        alike = [p for p in piloted if (p.kind == "binary") == (prop.kind == "binary")]
        found = await self.synonyms.find(prop.label, [p.label for p in alike])
        return None if found is None else alike[found]


async def _users_column(
    store: Store, model: Gateway, synonyms: Synonyms, population: Population, phrase: str
) -> Property | None:
    supplied = store.all(Property, population_id=population.id, supplied=True)
    if not supplied:
        return None
    if len(supplied) > _COLUMNS_OFFERED:
        near = synonyms.meaning.nearest(phrase, [p.label for p in supplied], _COLUMNS_OFFERED, -1)
        supplied = [supplied[index] for index in near]
    offered = {prop.label.casefold(): prop for prop in supplied}

    def check(match: Match) -> None:
        if match.column.casefold() not in (*offered, "none"):
            raise Objection('Give one of the columns as it is written, or "none".')

    variables = {"population": population, "phrase": phrase, "columns": list(offered)}
    match = await ask_step(model, PROMPTS / "column.jinja", Match, variables, check=check)
    return offered.get(match.column.casefold())


async def _read_pole(
    model: Gateway, population: Population, phrase: str, prop: Property
) -> int | None:
    """Reading it back also checks that the two agree."""
    shape = YesOrNo if prop.kind == "binary" else HighOrLow
    variables = {"population": population, "phrase": phrase, "prop": prop}
    pole: Any = await ask_step(model, PROMPTS / "reading.jinja", shape, variables)
    if pole.answer == "unrelated":
        return None
    return 1 if pole.answer in ("high", "yes") else -1
