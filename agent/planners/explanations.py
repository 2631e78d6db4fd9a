"""Choose explanations for an outcome: the library has the ideas, and the model judges their fit."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from armchair.memory.records import PlannedColumn, Population, Property, Realm, Unmeasurable
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.privacy import Privacy
from armchair.tools.documents.spans import Spans
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Reply, ask_choice, ask_step
from armchair.tools.progress import Reporter
from armchair.tools.sheets.sheet import some
from armchair.tools.synonyms import Synonyms
from armchair.tools.tasks import Once, map_limited
from armchair.tools.templates import render, render_blocks
from armchair.tools.text.meaning import Meaning

from ..plan import Brief, Idea, When
from ..prompts import PROMPTS
from .library import Entry, Shelf, read_traits, shelf, shelves_by_class
from .truisms import Column, Likeness, Truisms, wording

_SHELF_OF: dict[Realm, Shelf] = {"people": "people", "animals or plants": "species"}
_DOUBT = 0.2  # the chance of a truism that is too much, for what is close in meaning too
_BELONGS = 0.6  # the chance at which a class is taken to be within a trait's
_JUDGEMENTS = ("fit.jinja", "bears.jinja")
_JUDGED = 3  # traits for each that is wanted
_REPEAT = 0.3  # what a trait loses for each better one of its family
_NARROW = 0.5  # the lead of a trait that was written for just such a class
_OWN = 1000.0  # and of the user's


class Time(Reply):
    when: When


@dataclass(frozen=True)
class Offer:
    idea: Idea
    lead: float
    sensitive: bool


class Librarian:
    def __init__(
        self,
        model: Gateway,
        judge: Asker,
        meaning: Meaning,
        reporter: Reporter,
        question: str,
        own_file: str | None,
    ) -> None:
        self._model, self._judge, self._meaning = model, judge, meaning
        self._reporter, self._question = reporter, question
        self._own = read_traits(Path(own_file)) if own_file else {}
        self._offers, self._truisms = Once[list[Offer]](), Once[Truisms]()

    async def choose(self, brief: Brief) -> list[Idea]:
        """Those that suit the class and bear on the question, spread over families."""
        offers = await self._offered(brief.population)
        fresh = await self.screen(brief, [offer.idea for offer in offers], distinct=False)
        near = self._meaning.similarities(self._question, [i.column.phrase for i in fresh])
        leads = {offer.idea: offer.lead for offer in offers}
        merit = {idea: leads[idea] + float(r) for idea, r in zip(fresh, near, strict=True)}
        shortlist = _spread(merit)[: _JUDGED * brief.count]

        async def judged(idea: Idea) -> float:
            about = brief.population, idea.column.phrase
            return leads[idea] + sum([await self._chance(each, *about) for each in _JUDGEMENTS])

        merits = await map_limited(judged, shortlist, self._judge.gateway.concurrency)
        return _spread(dict(zip(shortlist, merits, strict=True)))

    async def screen(
        self, brief: Brief, ideas: Sequence[Idea], *, distinct: bool = True
    ) -> list[Idea]:
        """Without truisms, and what has been tried. If `distinct`, near-synonyms count once."""
        known, kept = list[Column](brief.known), []
        for idea in (each for each in ideas if each.column.name not in brief.unusable):
            if not (await self._repeats(brief, idea, known) or await self._restates(brief, idea)):
                kept.append(idea)
                known += [idea.column] * distinct
        return kept

    async def _repeats(self, brief: Brief, idea: Idea, known: Sequence[Column]) -> bool:
        """A model's own words may be far from the library's, so it is asked about them."""
        likeness = Likeness(self._meaning, brief.population)
        if not self._has_the_last_word(idea) and likeness.is_a_rewording(idea.column, known):
            return True
        if idea.origin == "library":
            return False
        synonyms = Synonyms(self._meaning, Asker(self._model))
        return await synonyms.find(wording(idea.column), list(map(wording, known))) is not None

    async def _restates(self, brief: Brief, idea: Idea) -> bool:
        population, outcome = brief.population, brief.outcome
        if not (outcome and (await self.truisms(population, outcome)).include(idea)):
            return False
        if not self._has_the_last_word(idea):
            return True
        sides = {"first": wording(idea.column), "second": wording(outcome)}
        question = render(PROMPTS / "truism.jinja", population=population, **sides)
        chance = await Asker(self._model).chance(question, " / ".join(sides.values()))
        return chance is None or chance > _DOUBT

    def _has_the_last_word(self, idea: Idea) -> bool:
        """An able model, on its own idea: to embeddings, a river's length is much its depth."""
        return idea.origin != "library" and self._model.abilities.plans_whole

    async def idea_of(self, population: Population, prop: Property) -> Idea:
        """Behind a column that the run made."""
        name = prop.label.removesuffix(" mentioned" * prop.mention)
        known = (o.idea for o in await self._offered(population) if o.idea.column.name == name)
        return next(known, Idea(PlannedColumn(name=name[:120], question=prop.question[:1000])))

    async def is_a_truism(self, population: Population, prop: Property, outcome: Property) -> bool:
        truisms = await self.truisms(population, outcome)
        return truisms.include(await self.idea_of(population, prop))

    async def truisms(self, population: Population, outcome: Property) -> Truisms:
        async def find() -> Truisms:
            library = [offer.idea for offer in await self._offered(population)]
            said = None
            with suppress(Unmeasurable):
                told = {"population": population, "prop": outcome}
                said = (await ask_step(self._model, PROMPTS / "when.jinja", Time, told)).when
            is_able = self._model.abilities.plans_whole
            span = None if is_able else await Spans(self._model).of(outcome)
            likeness = Likeness(self._meaning, population)
            return Truisms(likeness, outcome, library, said, span and span[1])

        return await self._truisms.get(outcome.id, find)

    async def _offered(self, population: Population) -> list[Offer]:
        return await self._offers.get(population.id, lambda: self._fitting(population))

    async def _fitting(self, population: Population) -> list[Offer]:
        name = await self._shelf_of(population)
        entries: dict[str, Entry] = (shelf(name) if name else {}) | self._own
        classes = sorted({entry.fits for entry in entries.values()} - {"", name})
        chances = await map_limited(
            lambda each: self._chance("belongs.jinja", population, each), classes, len(classes)
        )
        narrow = {each for each, chance in zip(classes, chances, strict=True) if chance > _BELONGS}
        unfit = set(classes) - narrow
        offers = [
            Offer(
                entry.as_idea(key, population),
                _OWN * (key in self._own) + _NARROW * (entry.fits in narrow),
                entry.sensitive and key not in self._own,
            )
            for key, entry in entries.items()
            if entry.fits not in unfit
        ]
        private = [offer.idea.column.name for offer in offers if offer.sensitive]
        if name != "people" or await Privacy(self._judge, self._meaning).is_long_dead(
            population.name
        ):
            return offers
        self._reporter.note(f"Some may be alive, so these are not proposed: {some(private, 4)}.")
        return [offer for offer in offers if not offer.sensitive]

    async def _shelf_of(self, population: Population) -> Shelf | None:
        """Offered only the files' names, a small model takes empires for organisations."""
        if population.realm in _SHELF_OF:
            return _SHELF_OF[population.realm]
        shelves = {
            c: name for c, name in shelves_by_class().items() if name not in _SHELF_OF.values()
        }
        with suppress(Unmeasurable):
            sort = PROMPTS / "sort.jinja"
            return shelves[await ask_choice(self._model, sort, [*shelves], population=population)]
        return "places" if population.realm == "places" else None

    async def _chance(self, template: str, population: Population, text: str) -> float:
        told = {"plural": population.name, "text": text, "question": self._question}
        begun = self._judge.gateway.capabilities.begun_replies
        blocks = render_blocks(PROMPTS / template, begun=begun, **told)
        return await self._judge.chance(subject=f"{population.name} / {text}", **blocks) or 0


def _spread(merit: dict[Idea, float]) -> list[Idea]:
    """The best first, where each counts for less after every better one of its family."""
    seen, left = Counter[str](), {}
    for idea in sorted(merit, key=lambda idea: -merit[idea]):
        left[idea] = merit[idea] - _REPEAT * seen[idea.family]
        seen[idea.family] += 1
    return sorted(left, key=lambda idea: -left[idea])
