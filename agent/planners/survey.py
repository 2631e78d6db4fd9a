"""In a survey the people's traits explain, so the planner lists topics to ask them about."""

from contextlib import suppress

from armchair.memory.records import Plan, PlannedColumn, Property, Unmeasurable

from ..plan import Brief, Idea, Step
from ..subjects.surveys.questions import list_topics
from .briefing import briefing
from .stepwise import StepwisePlanner


class SurveyPlanner(StepwisePlanner):
    async def explain(self, brief: Brief) -> list[Idea]:
        known = [*(prop.label for prop in brief.known if prop.question), *brief.unusable]
        told = briefing(self._bench.store) | {
            "population": brief.population,
            "question": self._question,
            "known": known,
            "copies": not self._bench.planner.abilities.varies_ideas,
        }
        ideas = []
        with suppress(Unmeasurable):
            for topic in await list_topics(self._bench, told, brief.seed):
                if await self._bench.synonyms.find(topic, known) is None:
                    known.append(topic)
                    ideas.append(Idea(PlannedColumn(name=topic[:120])))
        return ideas

    async def follow_up(self, step: Step) -> Plan:
        """The same trait, with a new topic."""
        asked = self._bench.store.all(Property, population_id=step.population.id)
        for idea in await self.explain(Brief(step.population, None, asked, [], 1, step.seed)):
            return Plan(exposure=PlannedColumn.of(step.parent.cause), outcome=idea.column)
        raise Unmeasurable("The model named no new topic.")
