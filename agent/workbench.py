"""Puts the parts together, for the commands and for the evaluations alike."""

import gc
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, cast

import langsmith

from armchair.memory.journal import Journal
from armchair.memory.records import Entity, InputError, Population, RunInfo
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.filler import Filler, Fillers
from armchair.tools.cells.privacy import Privacy
from armchair.tools.cells.recipe import Recipe
from armchair.tools.cells.remembered import Remembered
from armchair.tools.cells.simulated import Simulated
from armchair.tools.documents.coded import ANY_CODE, Coded
from armchair.tools.documents.counted import CountedPhrases
from armchair.tools.documents.folder import Folder
from armchair.tools.documents.length import DocumentLength
from armchair.tools.documents.pages import Retriever
from armchair.tools.documents.read import ReadFromDocuments
from armchair.tools.documents.reader import Reader
from armchair.tools.documents.rows import RowTexts
from armchair.tools.documents.shelf import ShelfReader
from armchair.tools.documents.spans import Spans
from armchair.tools.frames.base import Frame
from armchair.tools.frames.wiring import frame_maker
from armchair.tools.models import cluster
from armchair.tools.models.budget import DEFAULT_CALL_LIMIT, DEFAULT_COST_LIMIT, Budget
from armchair.tools.models.dispatch import Accounts
from armchair.tools.models.endpoints import Endpoint, resolve
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.wiring import Connect, backend_for
from armchair.tools.progress import Reporter
from armchair.tools.sources.base import Source
from armchair.tools.sources.searching import TextSource
from armchair.tools.sources.statements import Statements
from armchair.tools.sources.supplies import Supplies
from armchair.tools.sources.table import TableLookup, TruthTable
from armchair.tools.sources.wiring import (
    KEYLESS,
    Origin,
    Service,
    any_paid,
    read_origin,
    require_readable,
)
from armchair.tools.synonyms import Synonyms
from armchair.tools.text.meaning import Meaning
from armchair.tools.text.names import spelling

from .settings import Settings
from .subjects.populations import text_column
from .teaching import Taught

if TYPE_CHECKING:
    from .mining.miner import Miner

_STEPS_AT_ONCE = 12
_READS_BY_A_SMALL_MODEL, _READS_IN_A_STUDY = 80, 300  # texts, for each question
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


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
                resolve(name, None, settings.planner_price)
                if elsewhere
                else resolve(name, settings.base_url, settings.planner_price)
            )
        if settings.reasoning_effort and cells.local and planner.local:
            raise InputError("The embedded model does not reason, so leave out --reasoning-effort.")
        cells, planner = (each.reasoning(settings.reasoning_effort) for each in (cells, planner))
        unpriced = next((e for e in (cells, planner) if e.price is None), None)
        if unpriced and settings.cost_limit is not None and not any_paid(settings.check):
            flag = "--price" if unpriced is cells else "--planner-price"
            raise InputError(
                f"--cost-limit cannot be kept, as no price is known for {unpriced.name}. Add "
                f"{flag} IN,OUT in dollars per million tokens, or use --call-limit."
            )
        cost_limit, call_limit = settings.cost_limit, settings.call_limit
        paid = any_paid(settings.check) or any(e.price and not e.free for e in (cells, planner))
        if cost_limit is None and paid:
            cost_limit = DEFAULT_COST_LIMIT
        if call_limit is None and unpriced:
            call_limit = DEFAULT_CALL_LIMIT
        return cls(cells, planner, cost_limit, call_limit)

    def describe(self) -> str:
        caps = [f"${self.cost_limit:g}"] if self.cost_limit is not None else []
        caps += [f"{self.call_limit:,} calls"] if self.call_limit is not None else []
        planner = f", planning with {self.planner.name}" if self.planner != self.cells else ""
        return f"Model: {self.cells.name}{planner}. " + (
            f"Cap: {' and '.join(caps)}." if caps else "It costs nothing."
        )


def read_sources(settings: Settings, reporter: Reporter) -> list[Origin]:
    """Before any call, so that a mistyped --check costs nothing."""
    if settings.read:
        require_readable(settings.read)
        if settings.repeats > 1:
            raise InputError("A document is read once, so --repeats does not go with --read.")
    if settings.sample_from:
        frame_maker(settings.sample_from)
    return [read_origin(name, reporter) for name in settings.check]


@dataclass
class Workbench:
    store: Store
    settings: Settings
    planner: Gateway
    asker: Asker
    budget: Budget
    meaning: Meaning
    reporter: Reporter
    sources: list[Source] = field(default_factory=list)
    frame: Frame | None = None  # None leaves it to the model to name entities
    folder: Folder | None = None  # that is read
    reader: ShelfReader | None = None
    teaches: bool = False

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.asker, self.meaning)

    @cached_property
    def fillers(self) -> Fillers:
        """The one place where a column's filler is chosen: the first of these that takes it."""
        store, asker, reporter, settings = self.store, self.asker, self.reporter, self.settings
        recipe = Recipe(settings.repeats, settings.unknown_names)
        remembering = Taught if self.teaches else Remembered
        in_order: list[Filler] = []
        if reader := self.reader:
            in_order.append(DocumentLength(store, reader, reporter))
            in_order.append(CountedPhrases(store, reader, reporter))
            in_order.append(Coded(store, reader, self.privacy, reporter, self._read_limit))
            in_order.append(ReadFromDocuments(store, reader, self.privacy, reporter))
        in_order.append(Simulated(store, asker, reporter, recipe, settings.seed))
        in_order.append(remembering(store, asker, self.privacy, reporter, recipe, settings.seed))
        in_order.append(Filler(store))
        return Fillers(in_order, self.steps_at_once)

    @property
    def miner(self) -> "Miner | None":
        if self.reader is None:
            return None
        from .mining.miner import Miner  # and scikit-learn, which only documents need

        coder = cast(Coded, self.fillers.of(ANY_CODE))
        return Miner(
            self.store, self.planner, coder, self.reader, self.fillers, self.meaning, self.reporter
        )

    @property
    def _read_limit(self) -> int | None:
        """Whoever pays a strong model for a table expects it to read every text."""
        if self.settings.read_limit or self.settings.complete:
            return self.settings.read_limit
        if not self.asker.gateway.abilities.reads_at_length:
            return _READS_BY_A_SMALL_MODEL
        return None if self.store.count(RunInfo, command="table") else _READS_IN_A_STUDY

    @property
    def steps_at_once(self) -> int:
        """Where one column keeps the model busy, a second would evict its cached prefix."""
        can = self.asker.gateway.capabilities
        return 1 if can.keeps_prefix and not can.packs else _STEPS_AT_ONCE

    @property
    def by_signs(self) -> bool:
        """Whether a quality is to be counted from yes/no signs, as this model cannot rate one."""
        rates = self.asker.gateway.abilities.rates_qualities
        return not rates and self.fillers.of_questions.basis != "read"

    @property
    def synonyms(self) -> Synonyms:
        return Synonyms(self.meaning, self.asker)

    def on(self, store: Store) -> "Workbench":
        """The same models, journal and cap, for a study that keeps its records apart."""
        return replace(self, store=store, sources=[], teaches=False)

    def peers(self, population_id: str) -> tuple[Population, list[Entity]]:
        entities = self.store.all(Entity, population_id=population_id)
        return self.store.get(Population, population_id), entities

    def add_source(self, origin: TruthTable | Source | Retriever) -> None:
        @lru_cache(maxsize=1)
        def names(count: int) -> set[str]:
            return {spelling(name) for (name,) in self.store.fields(Entity, "name")}

        if isinstance(origin, TruthTable):
            self.sources.append(TableLookup(origin, self.synonyms, self.reporter))
        elif hasattr(origin, "look_up"):
            self.sources.append(cast(Source, origin))
        else:
            reader = Reader(self.asker.gateway, Spans(self.planner))
            self.sources.append(
                TextSource(
                    origin,
                    reader,
                    self.meaning,
                    self.synonyms,
                    lambda: names(self.store.count(Entity)),
                )
            )


@asynccontextmanager
async def open_workbench(
    store: Store,
    settings: Settings,
    reporter: Reporter,
    origins: Sequence[Origin] = (),
    connect: Connect = backend_for,
) -> AsyncIterator[Workbench]:
    models = Models.choose(settings)
    journal = Journal(store, store.path and store.path.with_name("in_flight"))
    budget = Budget(
        journal.spend(),
        models.cost_limit,
        models.call_limit,
        settings.hours,
        journal.note_in_flight,
    )
    accounts = Accounts(journal, budget, reporter)
    reporter.note(models.describe())
    async with AsyncExitStack() as stack:
        stack.push_async_callback(journal.close)
        # Otherwise each full collection walks all that the libraries loaded, and stalls every call.
        gc.freeze()
        stack.callback(gc.unfreeze)
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        dask = await cluster.connect(settings.cluster) if settings.cluster else None
        workers = len(await dask.nthreads()) if dask else 0
        if dask:
            stack.push_async_callback(dask.close)
        # LANGSMITH_TRACING in the environment would otherwise upload every prompt.
        stack.enter_context(langsmith.tracing_context(enabled=False))

        def gateway(name: str, endpoint: Endpoint) -> Gateway:
            backend = (
                cluster.Cluster(dask, workers, name, endpoint, settings.timeout)
                if dask
                else connect(endpoint, settings.timeout, reporter)
            )
            stack.push_async_callback(backend.close)
            return Gateway(endpoint, backend, accounts, settings.concurrency)

        cells = gateway(settings.model, models.cells)
        planner = (
            cells
            if models.planner == models.cells
            else gateway(settings.planner_model or "", models.planner)
        )
        asker = Asker(cells)
        bench = Workbench(store, settings, planner, asker, budget, Meaning(reporter), reporter)
        bench.teaches = cells.capabilities.hidden_states
        supplies = Supplies(accounts, asker, planner, bench.meaning, bench.peers, stack)
        if settings.sample_from:
            bench.frame = frame_maker(settings.sample_from)(supplies)
        if column := text_column(store):
            texts, spans = RowTexts(store, column), supplies.spans
            bench.reader = ShelfReader(texts, Reader(cells, spans), bench.meaning, named=False)
        if settings.read:
            bench.reader = reader = supplies.reader(settings.read)
            bench.folder = None if settings.read in KEYLESS else supplies.folder(settings.read)
            if settings.read in settings.check and settings.read not in KEYLESS:
                bench.add_source(Statements(reader))  # it knows whose each document is
        for origin in origins:
            if isinstance(origin, Service):
                bench.add_source(await stack.enter_async_context(origin.connected(accounts)))
            else:
                bench.add_source(origin(supplies) if callable(origin) else origin)
        yield bench
