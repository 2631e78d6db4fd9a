"""What a job is likely to take. Only real calls show what a model's reasoning costs."""

import math
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from armchair.memory.records import Cell, Entity, Population, Property, Record
from armchair.tools.cells.polling import WORDINGS
from armchair.tools.documents.coded import ANY_CODE

from .subjects.populations import text_column
from .workbench import Workbench

LARGE = 500  # calls; a smaller job needs no forecast
_PILOT = 16  # cells
_DEPARTURE = 1.25
_DEAR_REPLY = 100  # tokens: more than a value takes, and so of uneven length
_TOKENS_READ, _TOKENS_WRITTEN = 110, 10  # by a cell, until a real call shows better
_WITH_A_PASSAGE = 10  # times as many
_FILLED = 0.7  # of an explanation's cells, on average
_PLANNING_CALLS = 8  # for each hypothesis


class Forecast(Record):
    calls: int
    cost: float | None  # None if no price is known
    within_cap: bool
    plans: int = Field(0, exclude=True)  # among the calls

    @property
    def sentence(self) -> str:
        cost = f" and ${self.cost:,.2f}" if self.cost else ""
        short = "" if self.within_cap else " The cap will stop it before the end."
        return f"Forecast: about {self.calls:,} more calls{cost}.{short}"


class Preview(Record):
    """What --dry-run shows."""

    hypothesis: str = ""
    plan: Path | None = None  # the file that holds it whole
    entities: int
    names: list[str]  # the first few; texts have none
    properties: list[Property]
    rows: list[list[str]]  # an entity or its text, then its value of each property
    forecast: Forecast | None


def for_cells(bench: Workbench, columns: Sequence[tuple[Property, Sequence[Entity]]]) -> Forecast:
    cells = sum(bench.fillers.of(prop).unanswered(prop, entities) for prop, entities in columns)
    return _forecast(bench, cells * bench.settings.repeats, 0)


def for_a_study(bench: Workbench, hypotheses: int, entities: int) -> Forecast:
    """Naming and the outcome take a column each, and about half of the rest stop early."""
    if text_column(bench.store):
        return _for_texts(bench, hypotheses)
    columns = 3 + hypotheses * (1 if bench.settings.complete else _FILLED)
    if bench.store.count(Population, simulated=True):  # only the answers are estimated
        traits = bench.store.count(Property, question="", supplied=True)
        columns = WORDINGS * math.ceil(hypotheses / max(traits, 1))
    plans = _PLANNING_CALLS * hypotheses
    calls = round(entities * columns * bench.settings.repeats + plans, -1)
    return _forecast(bench, int(calls), plans)


def _for_texts(bench: Workbench, hypotheses: int) -> Forecast:
    """The user's codes come first. Of what is mined, only the themes are read."""
    from .mining.miner import THEMES

    texts, own = bench.store.all(Entity), bench.store.all(Property, supplied=True)
    own = [prop for prop in own if prop.is_asked][:hypotheses]
    columns = own + [ANY_CODE] * round(THEMES * (hypotheses - len(own)))
    cells = sum(bench.fillers.of(prop).unanswered(prop, texts) for prop in columns)
    plans = _PLANNING_CALLS * len(columns)
    return _forecast(bench, round(cells + plans, -1), plans)


def for_a_tree(bench: Workbench) -> Forecast:
    """An entity gets the root's features, and at each level those that are new since."""
    features = 10 + 2 * bench.settings.splits
    cells = 0.7 * features * bench.store.count(Entity) - bench.store.count(Cell, origin="model")
    cells = max(round(cells, -1), 0)
    return _forecast(bench, int(cells) * bench.settings.repeats, 0)


async def pilot(bench: Workbench, props: Sequence[Property], entities: Sequence[Entity]) -> None:
    """A few more cells for a dry run, where its three rows would say too little of the cost."""
    spent = bench.budget.spent
    if props and spent.cost and spent.output_tokens > _DEAR_REPLY * spent.calls:
        for prop in props[:_PILOT]:
            await bench.fillers.of(prop).sample(prop, entities[: math.ceil(_PILOT / len(props))])


def announce(bench: Workbench, forecast: Forecast | None) -> None:
    """A large job's forecast: at once if it is free, or else as soon as its first cells are in."""
    if forecast is None or forecast.calls < LARGE:
        return
    if any(bench.asker.gateway.endpoint.price or ()):
        bench.budget.after_charge = _Watch(bench, forecast).look
    else:
        bench.reporter.note(forecast.sentence)


class _Watch:
    """Says the forecast again whenever the likely total departs from what was last said."""

    def __init__(self, bench: Workbench, forecast: Forecast) -> None:
        self._bench, self._reporter = bench, bench.reporter
        self._cells = bench.budget.answers[True] + forecast.calls - forecast.plans
        self._plans = bench.budget.answers[False] + forecast.plans
        self._next = bench.budget.answers[True] + _PILOT
        self._said = 0.0

    def look(self) -> None:
        budget = self._bench.budget
        if budget.answers[True] < self._next:
            return
        self._next += _PILOT
        plans = max(self._plans - budget.answers[False], 0)
        left = _forecast(self._bench, max(self._cells - budget.answers[True], 0) + plans, plans)
        total = budget.spent.cost + (left.cost or 0)
        if self._said / _DEPARTURE <= total <= self._said * _DEPARTURE:
            return
        so_far = f"${budget.spent.cost:,.2f} is spent"
        if not self._said:
            self._reporter.note(left.sentence)
        elif left.calls:
            self._reporter.note(f"The cost has changed, and {so_far}. {left.sentence}")
        else:
            self._reporter.note(f"The job is larger than was forecast: {so_far}.")
        self._said = total


def _forecast(bench: Workbench, calls: int, plans: int) -> Forecast:
    budget, spent = bench.budget, bench.budget.spent
    price = bench.asker.gateway.endpoint.price

    def each(cell: bool) -> float:
        if budget.answers[cell]:
            return budget.costs[cell] / budget.answers[cell]
        read, written = price or (0, 0)
        guess = (read * _TOKENS_READ + written * _TOKENS_WRITTEN) / 1e6
        guess *= _WITH_A_PASSAGE if cell and bench.fillers.of_questions.basis == "read" else 1
        return spent.cost / spent.calls if spent.cost else guess

    cost = (calls - plans) * each(True) + plans * each(False)
    over_cost = budget.cost_limit is not None and spent.cost + cost > budget.cost_limit
    over_calls = budget.call_limit is not None and spent.calls + calls > budget.call_limit
    within_cap = not (over_cost or over_calls)
    return Forecast(calls=calls, cost=cost if price else None, within_cap=within_cap, plans=plans)
