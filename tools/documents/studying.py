"""The model reads a sample of the texts, and then those that a probe finds most doubtful."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from armchair.memory.records import Entity, Property

from ..progress import Advance, Reporter
from ..stats.probe import FEWEST_OF_EACH, Probe, agreement
from ..tasks import map_limited
from ..text.entailment import Entailment
from .reader import Read
from .search import Document
from .shelf import OPEN_AT_ONCE, ShelfReader

LEARNT = 0.7  # an AUC, on answers of which many were chosen for being doubtful
_AT_RANDOM = 0.5  # of the reads. All columns share these texts, so they cost a quarter as much
_ROUNDS = 3
_WORTH_A_PROBE = 2.5  # times as many texts as the model may read
_FOR_A_RARE_ANSWER = 4  # times as many reads
# A small model says yes to what a text only makes likely. So its log odds must pass a cut, which
# falls by so much for each standard deviation that the text is nearer to the question than usual.
_CUT, _FOR_NEARNESS = 2.0, 1.5
_ENTAILMENT, _NEARNESS = 0.5, 6.0  # their weights as features, beside an embedding's of 1
_SUREST = 1e-5


@dataclass
class Study:
    """Of one column."""

    prop: Property
    features: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # of the pool
    rows: dict[str, int] = field(default_factory=dict)  # by entity
    reads: dict[str, Read] = field(default_factory=dict)
    probe: Probe | None = None
    agreement: float | None = None
    usual: tuple[float, float] | None = None  # the mean and spread of nearness, if it moves the cut

    def cut(self, nearness: float) -> float:
        if self.usual is None:
            return 0
        return _CUT - _FOR_NEARNESS * (nearness - self.usual[0]) / self.usual[1]

    def log_odds(self, read: Read, nearness: float) -> float:
        chance = np.clip(read.reading.measurement, _SUREST, 1 - _SUREST)  # type: ignore[arg-type]
        return float(special.logit(chance)) - self.cut(nearness)

    def answers(self) -> tuple[np.ndarray, np.ndarray]:
        """The features of the texts that the model answered for, and each one's chance of yes."""
        said = {self.rows[id]: r for id, r in self.reads.items() if r.reading.value is not None}
        odds = [self.log_odds(r, self.features[at, 1] / _NEARNESS) for at, r in said.items()]
        return self.features[list(said)], special.expit(np.array(odds))

    def doubtful(self, count: int) -> list[str]:
        """At first, by the entailment model alone."""
        odds = self.probe.log_odds(self.features) if self.probe else self.features[:, 0]
        ids, order = list(self.rows), np.argsort(np.abs(odds), kind="stable")
        return [ids[row] for row in order if ids[row] not in self.reads][:count]


class Studying:
    def __init__(self, reader: ShelfReader, reporter: Reporter, limit: int | None) -> None:
        """With no `limit` on its reads for a column, the model reads every text."""
        self._shelf, self._reader, self._reporter = reader, reader.reader, reporter
        self._entailment = Entailment(reporter)
        self._limit = limit

    def reads_of(self, texts: int) -> int:
        return self._limit if self._limit and texts > _WORTH_A_PROBE * self._limit else texts

    async def study(
        self, props: Sequence[Property], pool: Sequence[Entity], *, insisting: bool
    ) -> list[Study]:
        """`pool` is in a random order. If `insisting`, what no probe can learn is read in full."""
        studies, limit = [Study(prop) for prop in props], self.reads_of(len(pool))
        if limit < len(pool) or self._reader.is_small:
            await self._look_over(studies, pool, with_probe=limit < len(pool))
        if limit == len(pool):
            return studies
        entities = {entity.id: entity for entity in pool}
        shared = list(studies[0].rows)[: max(round(_AT_RANDOM * limit), 1)]
        with self._reporter.task("The model reads a sample", limit * len(props)) as advance:
            await self._read(studies, [shared] * len(studies), entities, advance)
            for left in range(_ROUNDS, 0, -1):
                wanted = [each.doubtful((limit - len(each.reads)) // left) for each in studies]
                await self._read(studies, wanted, entities, advance)
        while True:
            for each in studies:
                each.agreement = await asyncio.to_thread(agreement, *each.answers())
            if not (behind := [s for s in studies if insisting and _is_behind(s, limit)]):
                return studies
            wanted = [each.doubtful(len(each.reads)) for each in behind]
            with self._reporter.task("It reads more", sum(map(len, wanted))) as advance:
                await self._read(behind, wanted, entities, advance)
            for each in (s for s in behind if len(s.reads) == len(s.rows)):
                each.probe = None

    async def implies(self, text: str, prop: Property) -> float:
        """The log odds of a yes, by the entailment model alone."""
        return await self._entailment.log_odds(text, await self._reader.clues.statement(prop))

    async def first_look(self, document: Document, prop: Property) -> float:
        return float((await self.features(document, prop))[0] / _ENTAILMENT)

    async def features(self, document: Document, prop: Property) -> np.ndarray:
        shown, nearness = await self._reader.nearest(document, prop)
        follows = await self.implies(document.text_of(shown), prop)
        gist = document.vectors(shown).mean(axis=0)
        scalars = [follows * _ENTAILMENT, nearness * _NEARNESS]
        return np.concatenate([scalars, gist / (np.linalg.norm(gist) or 1)], dtype=np.float32)

    async def _look_over(
        self, studies: list[Study], pool: Sequence[Entity], *, with_probe: bool
    ) -> None:
        async def of(document: Document, prop: Property) -> np.ndarray:
            if with_probe:
                return await self.features(document, prop)
            return np.array([0, (await self._reader.nearest(document, prop))[1] * _NEARNESS])

        async def look(entity: Entity) -> list[np.ndarray]:
            document = await self._shelf.embedded(entity)
            rows = await asyncio.gather(*(of(document, s.prop) for s in studies if document))
            advance(1)
            return rows

        with self._reporter.task("A first look at the texts", len(pool)) as advance:
            found = await map_limited(look, pool, OPEN_AT_ONCE)
        seen = {entity.id: own for entity, own in zip(pool, found, strict=True) if own}
        rows = {id: row for row, id in enumerate(seen)}
        for place, each in enumerate(studies if seen else ()):
            each.rows, each.features = rows, np.array([own[place] for own in seen.values()])
            nearness = each.features[:, 1] / _NEARNESS
            if self._reader.is_small and nearness.std() > 0.01 and len(seen) >= 30:
                each.usual = float(nearness.mean()), float(nearness.std())

    async def _read(
        self,
        studies: list[Study],
        wanted: list[list[str]],
        entities: dict[str, Entity],
        advance: Advance,
    ) -> None:
        """A text at a time, so that the model reads it once for all its questions."""
        askers: dict[str, list[Study]] = {}
        for each, ids in zip(studies, wanted, strict=True):
            for id in ids:
                askers.setdefault(id, []).append(each)

        async def read(id: str) -> list[Read]:
            own = await asyncio.gather(
                *(self._shelf.read(entities[id], s.prop) for s in askers[id])
            )
            advance(len(own))
            return own

        found = await map_limited(read, list(askers), self._shelf.width(1))
        for id, reads in zip(askers, found, strict=True):
            for each, own in zip(askers[id], reads, strict=True):
                each.reads[id] = own
        for each in studies:
            features, chances = each.answers()
            each.probe = Probe.fit(features, chances) if len(chances) else None


def _is_behind(study: Study, limit: int) -> bool:
    if study.probe is None:
        return False
    if study.agreement is not None:
        return study.agreement < LEARNT
    yes = study.answers()[1] > 0.5
    is_rare = 0 < min(yes.sum(), (~yes).sum()) < FEWEST_OF_EACH
    return bool(is_rare) and len(study.reads) < _FOR_A_RARE_ANSWER * limit
