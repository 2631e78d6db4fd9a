"""Puts the parts together, for the commands and for the evaluations alike."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import langsmith

from armchair.memory.journal import Journal
from armchair.memory.records import InputError
from armchair.memory.store import Store
from armchair.tools.estimation.estimator import Estimator
from armchair.tools.estimation.recipe import Recipe
from armchair.tools.model.budget import DEFAULT_CALL_LIMIT, DEFAULT_COST_LIMIT, Budget
from armchair.tools.model.client import EMBEDDED_SLOTS, Client
from armchair.tools.model.endpoints import Endpoint, resolve
from armchair.tools.model.gateway import Gateway
from armchair.tools.progress import Reporter

from .settings import Settings

_CONCURRENCY = 16
_TIMEOUT = 120.0
_EMBEDDED_TIMEOUT = 900.0  # a slow or busy CPU is not a fault


@dataclass(frozen=True)
class Models:
    """The endpoints that the settings name, and the cap that applies to them."""

    cells: Endpoint
    planner: Endpoint
    cost_limit: float | None
    call_limit: int | None

    @classmethod
    def choose(cls, settings: Settings) -> "Models":
        cells = planner = resolve(settings.model, settings.base_url, settings.price)
        if name := settings.planner_model:
            elsewhere = name.partition("/")[0] == "local" or not settings.base_url
            planner = (
                resolve(name) if elsewhere else resolve(name, settings.base_url, settings.price)
            )
        unpriced = next((e for e in (cells, planner) if e.price is None), None)
        if unpriced and settings.cost_limit is not None:
            raise InputError(
                f"--cost-limit cannot be kept, as no price is known for {unpriced.name}. Add "
                "--price IN,OUT in dollars per million tokens, or use --call-limit."
            )
        cost_limit, call_limit = settings.cost_limit, settings.call_limit
        if cost_limit is None and any(e.price and not e.free for e in (cells, planner)):
            cost_limit = DEFAULT_COST_LIMIT
        if call_limit is None and unpriced:
            call_limit = DEFAULT_CALL_LIMIT
        return cls(cells, planner, cost_limit, call_limit)

    def describe(self) -> str:
        caps = [f"${self.cost_limit:g}"] if self.cost_limit is not None else []
        caps += [f"{self.call_limit:,} calls"] if self.call_limit is not None else []
        planner = f", planning with {self.planner.name}" if self.planner is not self.cells else ""
        return f"Model: {self.cells.name}{planner}. " + (
            f"Cap: {' and '.join(caps)}." if caps else "It costs nothing."
        )


@dataclass(frozen=True)
class Workbench:
    store: Store
    settings: Settings
    planner: Gateway
    estimator: Estimator
    reporter: Reporter


@asynccontextmanager
async def open_workbench(
    store: Store, settings: Settings, reporter: Reporter
) -> AsyncIterator[Workbench]:
    models = Models.choose(settings)
    journal = Journal(store)
    budget = Budget(journal.spend(), models.cost_limit, models.call_limit, settings.hours)
    reporter.note(models.describe())
    async with AsyncExitStack() as stack:
        # LANGSMITH_TRACING in the environment would otherwise upload every prompt.
        stack.enter_context(langsmith.tracing_context(enabled=False))

        def gateway(endpoint: Endpoint) -> Gateway:
            local = endpoint.local is not None
            timeout = settings.timeout or (_EMBEDDED_TIMEOUT if local else _TIMEOUT)
            client = Client(endpoint, timeout, reporter)
            stack.push_async_callback(client.close)
            concurrency = settings.concurrency or (EMBEDDED_SLOTS if local else _CONCURRENCY)
            return Gateway(endpoint, client, journal, budget, concurrency, reporter)

        cells = gateway(models.cells)
        planner = cells if models.planner == models.cells else gateway(models.planner)
        recipe = Recipe(settings.repeats, "doubtful" if settings.recheck else "never")
        estimator = Estimator(cells, store, reporter, recipe, settings.seed)
        yield Workbench(store, settings, planner, estimator, reporter)
