"""In a survey the people's traits explain, so the planner lists topics to ask them about."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import Plan, PlannedColumn, Property, Unmeasurable, Variable
from armchair.tools.sources.base import Source
from armchair.tools.synonyms import Synonyms

from ..plan import Brief, Idea, Step
from ..subjects.surveys.questions import list_topics
from .briefing import briefing
from .stepwise import StepwisePlanner


@dataclass(frozen=True)
class SurveyPlanner(StepwisePlanner):
    synonyms: Synonyms
    sources: Sequence[Source]

    async def explain(self, brief: Brief) -> list[Idea]:
        known = [*(prop.label for prop in brief.known if prop.question), *brief.unusable]
        told = briefing(self.store) | {
            "population": brief.population,
            "question": self.question,
            "known": known,
            "copies": not self.model.abilities.varies_ideas,
        }
        unasked = self.store.all(Variable, state="listed", property_id=None)  # real answers' names
        ideas = [Idea(PlannedColumn.of(variable)) for variable in unasked]
        with suppress(Unmeasurable):
            for topic in await list_topics(self.store, self.model, self.sources, told, brief.seed):
                if await self.synonyms.find(topic, known) is None:
                    known.append(topic)
                    ideas.append(Idea(PlannedColumn(name=topic[:120])))
        return ideas

    async def follow_up(self, step: Step) -> Plan:
        """The same trait, with a new topic."""
        asked = self.store.all(Property, population_id=step.population.id)
        for idea in await self.explain(Brief(step.population, None, asked, [], 1, step.seed)):
            return Plan(exposure=PlannedColumn.of(step.parent.cause), outcome=idea.column)
        raise Unmeasurable("The model named no new topic.")
