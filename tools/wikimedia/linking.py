"""From an entity to its Wikidata item, by name and class. A doubtful one stays unlinked."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from armchair.memory.records import Entity, Population, stable_id

from ..tasks import Once, map_limited
from ..text.matching import letters, may_be_one_person
from ..text.names import HONORIFIC, words
from .classes import ITEM, Membership, find_class, names_of, profiles, search
from .client import Wikimedia

_HUMAN, _DISAMBIGUATION = (Membership("instance of", id) for id in ("Q5", "Q4167410"))
_PEERS = 30
_FEWEST_PEERS = 5
_NEARLY_ALL = 0.9

Peers = Callable[[str], tuple[Population, list[Entity]]]  # by a population's id
Test = Callable[[set[Membership]], bool]  # of an item's classes


@dataclass(frozen=True)
class Link:
    item: str
    title: str  # of its English article, if it has one


@dataclass(frozen=True)
class _Candidate:
    link: Link
    description: str
    classes: set[Membership]


class Linker:
    def __init__(self, client: Wikimedia, peers: Peers) -> None:
        self._client = client
        self._peers = peers
        self._tests = Once[Test]()
        self._links = Once[Link | None]()

    async def link(self, entity: Entity) -> Link | None:
        if ITEM.fullmatch(entity.item):
            return Link(entity.item, entity.name)
        return await self._links.get(entity.id, lambda: self._choose(entity))

    async def _choose(self, entity: Entity) -> Link | None:
        id = entity.population_id
        belongs = await self._tests.get(id, lambda: self._class_of(*self._peers(id)))
        fitting = [each for each in await self._candidates(entity) if belongs(each.classes)]
        details = [part.rpartition(": ")[2] for part in entity.context.split("; ")]
        bracketed = re.findall(r"\((.*?)\)", entity.name)
        qualifiers = set(words(" ".join([*details, *bracketed])))
        if qualifiers and (len(fitting) > 1 or bracketed):
            fitting = [each for each in fitting if qualifiers & set(words(each.description))]
        return fitting[0].link if len(fitting) == 1 else None

    async def _class_of(self, population: Population, everyone: list[Entity]) -> Test:
        """The class that the population is named for, or else what its names have in common."""
        peers = sorted(everyone, key=lambda each: stable_id(each.name))[:_PEERS]
        known = [
            {membership for each in candidates for membership in each.classes}
            for candidates in await map_limited(self._candidates, peers, _PEERS)
            if candidates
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
        if common and _HUMAN in shared and all(each.relation == "instance of" for each in shared):
            return lambda classes: shared <= classes and bool(common & classes)
        return lambda classes: shared <= classes

    async def _candidates(self, entity: Entity) -> list[_Candidate]:
        """The items that bear the name, and the people who bear it without its middle names."""
        name = re.sub(r" *\(.*?\)", "", entity.name).strip() or entity.name
        exact = [
            hit
            for hit in await search(self._client, name)
            if letters(name) in map(letters, names_of(hit))
        ]
        plain = HONORIFIC.sub("", name)
        parts, shorter = plain.split(), []
        if len(name.split()) > 2 and all(part[0].isupper() for part in parts):
            hits = await search(self._client, f"{parts[0]} {parts[-1]}")
            shorter = [hit for hit in hits if may_be_one_person(plain, names_of(hit)[0])]
        by_item = {hit["id"]: hit for hit in (*shorter, *exact)}
        found = await profiles(self._client, list(by_item)) if by_item else {}
        return [
            _Candidate(
                Link(item, profile.title),
                re.sub(r"[()]", " ", f"{profile.title} {by_item[item].get('description', '')}"),
                profile.classes,
            )
            for item, profile in found.items()
            if _DISAMBIGUATION not in profile.classes
            and (by_item[item] in exact or _HUMAN in profile.classes)
        ]
