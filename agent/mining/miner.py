"""From texts and their outcome to explanations: phrases that code counts, and themes that are read.

The features are first chosen as they lie. The themes among them are named and read, and the choice
is made again with what was read in their place, so that each round mines what is still unexplained.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import special

from armchair.memory.records import Entity, Population, Property, RunInfo, Sign, Variable, stable_id
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.documents.coded import Coded
from armchair.tools.documents.filler import resumable
from armchair.tools.documents.search import Document
from armchair.tools.documents.shelf import OPEN_AT_ONCE, ShelfReader
from armchair.tools.documents.studying import LEARNT
from armchair.tools.models.gateway import Gateway
from armchair.tools.progress import Reporter
from armchair.tools.stats.association import FEWEST_ROWS
from armchair.tools.tasks import map_limited
from armchair.tools.text.meaning import Meaning
from armchair.tools.text.phrases import having
from armchair.tools.text.words import stems

from ..evidence.tested import measurements
from ..plan_rules import find_column
from .choosing import Choice, Chooser
from .corpus import Corpus, Theme
from .naming import Namer, column_for
from .restating import Restating

PROMISING = 3.0  # a score: about the square of a t, less a doubt of what is rare
# The themes that each round names, as a share of the explanations wanted; and what one is worth
# beside a phrase. Read by its name, a theme finds many more texts than its own sentences are in.
_ROUNDS = (0.4, 8.0), (0.25, 4.0)
THEMES = sum(share for share, _ in _ROUNDS)


@dataclass(frozen=True)
class Mined:
    prop: Property
    phrase: str  # as said of texts
    direction: Sign  # 0 for an outcome that is a category


@dataclass(frozen=True)
class Miner:
    store: Store
    planner: Gateway
    coder: Coded
    reader: ShelfReader
    fillers: Fillers
    meaning: Meaning
    reporter: Reporter

    async def mine(
        self,
        outcome: Property,
        entities: Sequence[Entity],
        known: Sequence[Property],
        count: int,
        seed: int,
        least: float = PROMISING,
    ) -> list[Mined]:
        """It sees the outcome of only these `entities`, and explains what `known` columns leave."""
        await self.fillers.fill_together([outcome, *known], entities)
        if (corpus := await self._corpus(outcome, entities, seed)) is None:
            return []
        chooser = Chooser(
            corpus,
            self.meaning,
            Restating(self.meaning, outcome, corpus.outcomes),
            [self._values(prop, corpus) for prop in known if prop.kind != "category"],
            {phrase for prop in known for phrase in prop.phrases},
            least,
        )
        own = self.store.all(Property, population_id=outcome.population_id, supplied=True)
        taken = [outcome, *own, *known]
        subject = stems(self.store.get(RunInfo, "run").question) - stems(outcome.label)
        namer = Namer(self.planner, self.reader.gateway, self.coder, subject, seed)
        named: dict[str, Property] = {}
        for share, worth in _ROUNDS:
            themes = [
                each.theme for each in await self._choose(chooser, count, worth) if each.theme
            ]
            new = await self._name(namer, chooser, themes[: max(round(share * count), 1)], taken)
            named |= await self._read(chooser, new)
        mined = []
        for choice in await self._choose(chooser, count, 0):
            phrase = choice.name or having(choice.phrases)
            prop = named.get(phrase) or _new_column(phrase, taken, choice.phrases)
            mined.append(Mined(prop, phrase, choice.direction))
        self._remember(self.store.get(Population, outcome.population_id), mined, chooser.set_aside)
        await self.fillers.fill_together([each.prop for each in mined], entities)
        return mined

    async def _corpus(
        self, outcome: Property, entities: Sequence[Entity], seed: int
    ) -> Corpus | None:
        values = measurements(self.store.cells(outcome, entities))
        entities = [entity for entity in entities if entity.id in values]

        async def look(entity: Entity) -> Document | None:
            advance(1)
            return await self.reader.embedded(entity)

        with resumable(), self.reporter.task("Looking through the texts", len(entities)) as advance:
            documents = await map_limited(look, entities, OPEN_AT_ONCE)
        found = {entity: each for entity, each in zip(entities, documents, strict=True) if each}
        outcomes = [values[entity.id] for entity in found]
        if len(found) < FEWEST_ROWS or len(set(outcomes)) < 2:
            return None
        return Corpus(list(found), list(found.values()), outcomes, seed)

    def _values(self, prop: Property, corpus: Corpus) -> np.ndarray:
        cells = self.store.cells(prop, corpus.entities)
        said = [cell.measurement if (cell := cells.get(e.id)) else None for e in corpus.entities]
        values = np.array(said, dtype=float)
        return np.nan_to_num(values, nan=np.nanmean(values) if np.isfinite(values).any() else 0)

    async def _choose(self, chooser: Chooser, count: int, a_theme: float) -> list[Choice]:
        with self.reporter.task("Mining the texts"):
            return await asyncio.to_thread(list, islice(chooser.choices(a_theme), count))

    async def _name(
        self, namer: Namer, chooser: Chooser, themes: list[Theme], taken: list[Property]
    ) -> dict[str, Property]:
        chooser.tried += themes
        kept = {}
        with self.reporter.task("Naming what was found", len(themes)) as advance:
            offered = await map_limited(namer.names, themes, len(themes))
            for theme, names in zip(themes, offered, strict=True):
                rows = np.array(theme.rows)
                if names and chooser.restating.does(names[:1], rows, theme.sentences):
                    chooser.set_aside.add(names[0])
                elif name := await self._worth_reading(namer, theme, names, taken):
                    kept[name] = _new_column(name, taken)
                    self.reporter.note(f"  {taken[-1].question}")
                advance(1)
        return kept

    async def _worth_reading(
        self, namer: Namer, theme: Theme, names: list[str], taken: list[Property]
    ) -> str | None:
        """The first name that finds the theme, unless it is a question in hand."""
        for name in names:
            if (prop := column_for(name, "")).question in [each.question for each in taken]:
                return None
            if await namer.finds_the_same(prop, theme):
                return name
        for name in names[:1]:
            self.reporter.note(f"  {name}: left out, as reading by that name finds other texts.")
        return None

    async def _looks_promising(self, chooser: Chooser, prop: Property) -> bool:
        """By the first look at the texts, which a probe would need anyway."""
        studying, documents = self.coder.studying, chooser.corpus.documents
        if studying.reads_of(texts := self.store.count(Entity)) == texts:
            return True
        with self.reporter.task(f"Trying {prop.label}"):
            odds = await map_limited(
                lambda d: studying.first_look(d, prop), documents, OPEN_AT_ONCE
            )
        return chooser.is_promising(special.expit(np.array(odds)))

    async def _read(self, chooser: Chooser, new: dict[str, Property]) -> dict[str, Property]:
        """Those that are worth it, and can be read for all the texts at a fair cost."""
        new = {name: p for name, p in new.items() if await self._looks_promising(chooser, p)}
        self.store.add(*new.values())
        studies, named = await self.coder.learn([*new.values()], insisting=False), {}
        for name, study in zip(new, studies, strict=True):
            if study.probe and (study.agreement or 0) < LEARNT:
                self.reporter.note(f"  {name}: left out, as no quick reader can follow it.")
            else:
                named[name] = study.prop
        await self.fillers.fill_together(list(named.values()), chooser.corpus.entities)
        for name, prop in named.items():
            chooser.offer(name, (self._values(prop, chooser.corpus) > 0.5).astype(float))
        return named

    def _remember(self, population: Population, mined: list[Mined], set_aside: set[str]) -> None:
        def variable(phrase: str, prop: Property | None = None) -> Variable:
            return Variable(
                id=stable_id("fact", prop.id) if prop else stable_id(population.id, phrase),
                population_id=population.id,
                name=phrase,
                yes_no=True,
                phrase=phrase if population.text_column else f"have documents that {phrase}",
                property_id=prop.id if prop else None,
                state="listed" if prop else "restating",
            )

        set_aside = set_aside - {name for (name,) in self.store.fields(Variable, "name")}
        self.store.add(*(each.prop for each in mined))
        self.store.add(
            *(variable(m.phrase, m.prop) for m in mined), *map(variable, sorted(set_aside))
        )
        for phrase in sorted(set_aside):
            self.reporter.note(f"  {phrase}: set aside, as it only restates the outcome.")


def _new_column(phrase: str, taken: list[Property], phrases: Sequence[str] = ()) -> Property:
    """With a name that none of those `taken` has. It joins them."""
    prop = column_for(phrase, taken[0].population_id, phrases)
    name, number = prop.name, 1
    while find_column(taken, name):
        name = f"{prop.name}_{(number := number + 1)}"
    taken.append(prop.but(name=name).within(prop.population_id))
    return taken[-1]
