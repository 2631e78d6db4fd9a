"""Puts a study's parts together, for the commands and for the evaluations alike."""

from collections.abc import Callable
from functools import partial

from armchair.memory.records import (
    POPULATION_ID,
    Design,
    Hypothesis,
    Population,
    Property,
    RunInfo,
    Test,
)

from .agenda.agenda import Agenda
from .columns.measures import Columns
from .columns.variables import variable_of
from .evidence.precedents import Precedents
from .ledger import Ledger
from .plan import Planner
from .plan_rules import find_column
from .planners.claims import is_a_claim
from .planners.explanations import Librarian
from .planners.freeform import FreeformPlanner
from .planners.library import is_public
from .planners.stepwise import StepwisePlanner
from .planners.survey import SurveyPlanner
from .registering import Registrar
from .scrutiny.artefacts import ArtefactCheck
from .scrutiny.sources import SourceCheck
from .search.closer_look import CloserLook
from .search.pursuit import Pursuit
from .state import OnFinding
from .subjects.base import Subjects
from .subjects.more import draw_more
from .subjects.named import NamedEntities
from .subjects.populations import home_population, population_of, settle_home
from .subjects.simulated import SimulatedPeople
from .subjects.surveys.respondents import Respondents
from .sweeps.aim import Aiming
from .sweeps.batches import Batches
from .sweeps.sweeper import Sweeper
from .workbench import Workbench


class Study:
    def __init__(
        self,
        bench: Workbench,
        on_finding: OnFinding | None = None,
        on_third: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        store, info = bench.store, bench.store.get(RunInfo, "run")
        open_ended, is_survey = info.command != "test", store.count(Population, simulated=True)
        self.bench, self.question = bench, info.question
        self.on_finding = on_finding or (lambda finding: None)
        self.ledger = ledger = Ledger(store)
        subjects: Subjects = (
            SimulatedPeople(store, bench.planner) if is_survey else NamedEntities(bench, open_ended)
        )
        self.subjects = subjects
        self.columns = Columns(
            store, bench.planner, bench.fillers, bench.synonyms, bench.reporter, subjects
        )
        bench.privacy.trust(is_public)
        librarian = Librarian(
            bench.planner,
            bench.asker,
            bench.meaning,
            bench.reporter,
            info.question,
            bench.settings.library,
        )
        parts = (store, bench.planner, bench.asker, bench.fillers, info.question, librarian)
        self.planner: Planner = (
            SurveyPlanner(*parts, bench.synonyms, bench.sources)
            if is_survey
            else StepwisePlanner(*parts)
        )
        if bench.planner.abilities.plans_whole and not is_survey:
            self.planner = FreeformPlanner(
                store,
                bench.planner,
                bench.fillers,
                bench.meaning,
                bench.reporter,
                info.question,
                self.planner,
                librarian,
            )
        self._has_a_plan = open_ended and "plan" in info.arguments
        self.agenda = Agenda(store, bench.budget, self.limit, open_ended)
        self.look = CloserLook(store, bench.fillers, bench.reporter, ledger, subjects, self.columns)
        batches = Batches(store, self.planner, librarian, self.columns, ledger, bench.miner)
        self.pursuit = Pursuit(
            store,
            bench.synonyms,
            ledger,
            self.planner,
            self.columns.variables,
            self.look,
            bench.settings.seed,
        )
        aiming = Aiming(
            store, self.planner, self.columns, partial(population_of, store, bench.synonyms), ledger
        )
        self.sweeper = Sweeper(bench, self.planner, self.columns, ledger, aiming, batches, on_third)
        self.registrar = Registrar(
            store, bench.sources, bench.settings, partial(draw_more, bench), ledger
        )
        self.artefacts = ArtefactCheck(
            store, bench.planner, bench.asker, bench.fillers, bench.meaning, Precedents(store)
        )
        self.sources = SourceCheck(
            store, bench.asker, bench.fillers, bench.sources, bench.reporter, bench.settings
        )
        if is_survey and (real := Respondents(store)).present:
            bench.sources.append(real)

    def limit(self) -> int | None:
        """On the hypotheses that the run may have. A plan is added to only if a limit says so."""
        settings = self.bench.settings
        keeps_to_its_plan = self._has_a_plan and not (settings.hypotheses or settings.hours)
        return 0 if keeps_to_its_plan else settings.hypothesis_limit

    async def begin(self) -> Population:
        """What every start does first, whether the study is new, resumed or inherited."""
        store, open_ended = self.bench.store, self.agenda.open_ended
        if open_ended and (first := store.get(Population, POPULATION_ID)).supplied:
            await self.subjects.draw(first)  # refuses too short a table before any call
        as_asked = (is_a_claim(self.question) and self.subjects.named) or not open_ended
        own = store.all(Hypothesis)[self.agenda.pace.inherited :]
        info = store.get(RunInfo, "run")
        # An earlier run may hold several classes: the outcome that was named says which.
        outcome = find_column(store.all(Property), info.arguments.get("outcome", ""))
        if info.population_id is None and (settled := own[0] if own else outcome):
            store.update(info, population_id=settled.population_id)
        supplied = as_asked and store.get(Population, POPULATION_ID).supplied
        home = home_population(store) or await settle_home(
            store,
            self.bench.synonyms,
            await self.planner.read_question(self.question, supplied),
            bool(self.bench.frame),
        )
        tested = store.all(Design, id=[id for (id,) in store.fields(Test, "hypothesis_id")])
        explored = {id for design in tested for id in design.column_ids}
        for prop in store.all(Property):
            if prop.id in explored or (prop.supplied and (open_ended or not prop.question)):
                variable = variable_of(store, prop)
                if prop.id in explored and variable.state == "listed":
                    store.update(variable, state="paid")
        if not (open_ended or own):
            self.ledger.enqueue(claim=self.question, population_id=home.id)
        return home
