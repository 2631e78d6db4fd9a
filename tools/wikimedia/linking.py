"""From an entity to its Wikidata item, by name and class. A doubtful one stays unlinked."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from armchair.memory.records import Entity, Population, stable_id

from ..tasks import Once
from ..text.names import words
from .candidates import HUMAN, Candidates, candidates
from .classes import ITEM, Membership, find_class
from .client import Wikimedia
from .items import Profile

_AT_ONCE = 100
_PEERS = 30
_FEWEST_PEERS = 5
_NEARLY_ALL = 0.9

Peers = Callable[[str], tuple[Population, list[Entity]]]  # by a population's id
Test = Callable[[set[Membership]], bool]  # of an item's classes


@dataclass(frozen=True)
class Link:
    item: str
    title: str  # of its English article, if it has one


class Linker:
    """Entities are looked up with their neighbours, in batches that are the same on a resume."""

    def __init__(self, client: Wikimedia, peers: Peers) -> None:
        self._client = client
        self._peers = peers
        self._places: dict[str, tuple[list[Entity], int]] = {}
        self._tests = Once[Test]()
        self._found = Once[dict[str, Candidates]](most_kept=1)
        self._links = Once[dict[str, Link | None]]()

    def neighbours(self, entity: Entity, size: int) -> list[Entity]:
        """The batch of its population that holds it."""
        if entity.id not in self._places:
            everyone = self._peers(entity.population_id)[1]
            for place, each in enumerate(everyone):
                self._places.setdefault(each.id, (everyone, place))
        everyone, place = self._places.setdefault(entity.id, ([entity], 0))
        start = place - place % size
        return everyone[start : start + size]

    async def link(self, entity: Entity) -> Link | None:
        if ITEM.fullmatch(entity.item):
            return Link(entity.item, entity.name)
        batch = self.neighbours(entity, _AT_ONCE)
        links = await self._links.get((batch[0].id, len(batch)), lambda: self._link_all(batch))
        return links[entity.id]

    async def _link_all(self, batch: list[Entity]) -> dict[str, Link | None]:
        id = batch[0].population_id
        belongs = await self._tests.get(id, lambda: self._class_of(*self._peers(id)))
        found = await self._candidates(batch)
        return {each.id: _choose(each, found[each.name], belongs) for each in batch}

    async def _candidates(self, entities: list[Entity]) -> dict[str, Candidates]:
        names = frozenset(each.name for each in entities)
        return await self._found.get(names, lambda: candidates(self._client, names))

    async def _class_of(self, population: Population, everyone: list[Entity]) -> Test:
        """The class that the population is named for, or else what its names have in common."""
        mixed = sorted(everyone, key=lambda each: stable_id(each.name))
        peers = await self._candidates(everyone if len(everyone) <= _AT_ONCE else mixed[:_PEERS])
        known = [
            {membership for each in own.values() for membership in each.classes}
            for own in peers.values()
            if own
        ]
        held = Counter(membership for classes in known for membership in classes)
        if population.singular not in ("", "entity"):
            named = await find_class(self._client, population)
            if named and 2 * held[named] >= len(known):
                return lambda classes: named in classes
        if 2 * len(known) < len(peers):  # of a list of private people, it knows only namesakes
            return lambda classes: False
        if len(known) < _FEWEST_PEERS:
            return lambda classes: True
        shared = {each for each, count in held.items() if count >= _NEARLY_ALL * len(known)}
        common = {each for each, count in held.items() if 2 * count >= len(known)} - shared
        if common and HUMAN in shared and all(each.relation == "instance of" for each in shared):
            return lambda classes: shared <= classes and bool(common & classes)
        return lambda classes: shared <= classes


def _choose(entity: Entity, bearers: Candidates, belongs: Test) -> Link | None:
    fitting = [item for item, each in bearers.items() if belongs(each.classes)]
    details = [part.rpartition(": ")[2] for part in entity.context.split("; ")]
    bracketed = re.findall(r"\((.*?)\)", entity.name)
    qualifiers = set(words(" ".join([*details, *bracketed])))
    if qualifiers and (len(fitting) > 1 or bracketed):
        fitting = [item for item in fitting if qualifiers & _described(bearers[item])]
    return Link(fitting[0], bearers[fitting[0]].title) if len(fitting) == 1 else None


def _described(profile: Profile) -> set[str]:
    return set(words(re.sub(r"[()]", " ", f"{profile.title} {profile.description}")))
