"""Have a model name the members of a class, a short slice at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from armchair.memory.records import Entity, Population, Property, Sampling, stable_id

from ..cells.asker import Asker
from ..models.gateway import Gateway
from ..progress import Advance, Reporter
from ..tasks import map_limited
from ..text.names import spelling
from .listing import ask_list
from .parts import part_at
from .slices import LETTERS, crossed, cuts_of, in_turn, size_of
from .vetting import Vetter

_NAMES_PER_SLICE = 10  # a small model starts to loop in longer lists
# A grammar, for a backend that takes one: short names with no asides, which every cell would read.
_LIST = rf'root ::= (" " [^;,:(\n]{{2,48}} ";"){{1,{_NAMES_PER_SLICE}}} "\n"?'
_TOKENS = 70
_FEWEST_FOR_A_TEST = 25
# On a CPU, a wave takes nearly as long for two lists as for twenty.
_FEWEST_IN_A_WAVE, _MOST_IN_A_WAVE = 4, 27
_FEWEST_NEW = 2  # from a slice, for it to be asked again
_SPARE = 1.3  # names vetted for each that is needed, where spares cost less than another round
_MISCOUNT = 1.2  # with more members than this times its size, the model was wrong about a class


@dataclass
class Group:
    """A rare part of a population, such as the horror writers among writers."""

    prop: Property
    description: str
    slices: list[str]  # those of the population's own sample


@dataclass
class Drawing:
    """One sample being drawn. Replies are journalled, so after a kill it replays for nothing.

    No list depends on the target, so a larger sample begins with the whole of a smaller one.
    """

    population: Population
    planner: Gateway
    asker: Asker
    reporter: Reporter
    seed: int
    group: Group | None = None
    taken: Sequence[Entity] = ()
    _members: list[Entity] = field(default_factory=list)
    _named: dict[str, list[str]] = field(default_factory=dict)  # by slice
    _rejected: list[str] = field(default_factory=list)
    _size: int = 0

    def __post_init__(self) -> None:
        prop = self.group.prop if self.group else None
        self._group_id = prop.id if prop else None
        self._vetter = Vetter(self.population, self.asker, prop)
        self._description = self.group.description if self.group else self.population.name

    async def draw(self, target: int) -> tuple[Sampling, list[Entity]]:
        with self.reporter.task(f"Naming {self._description}", target) as advance:
            if self.group:  # one wave: asked for more, a model repeats or invents
                await self._draw_wave(self.group.slices, target, advance)
            else:
                await self._draw_class(target, advance)
        named = sum(map(len, self._named.values()))
        sampling = Sampling(
            id=Sampling.id_for(self.population.id, self._group_id),
            population_id=self.population.id,
            group_id=self._group_id,
            description=self._description,
            slices=self._slices_with_members(),
            named=named,
            repeats=named - len(self._members) - len(self._rejected),
            rejected=self._rejected,
            exhausted=len(self._members) < target,
            class_size=self._class_size(),
        )
        return sampling, self._members

    def _slices_with_members(self) -> list[str]:
        used = {entity.slice for entity in self._members}
        return [each for each in self._named if each in used]

    def _class_size(self) -> int:
        found = len(self._members)
        return max(self._size, found) if 0 < found <= _MISCOUNT * self._size else 0

    async def _draw_class(self, target: int, advance: Advance) -> None:
        """The class's own slices while they yield, and then each two that have members crossed.

        Letters suit any class, but are the last resort: for one, a small model lists anything.
        """
        self._size = await size_of(self.population, self.planner)
        self._vetter.is_small = self._size > 0
        cuts = await cuts_of(self.population, self.planner, self._vetter.is_small)
        await self._draw_from(in_turn(cuts), target, advance)
        fruitful = self._slices_with_members()
        await self._draw_from(crossed(cuts, fruitful), target, advance)
        if len(self._members) < _FEWEST_FOR_A_TEST or not self._vetter.is_begun:
            await self._draw_from(LETTERS, target, advance)

    async def _draw_from(self, slices: list[str], target: int, advance: Advance) -> None:
        def lacks() -> bool:
            return len(self._members) < min(target, self._class_size() or target)

        if not lacks():
            return
        waiting = slices if slices is LETTERS else await self._vetter.slices(slices)
        while waiting and lacks():
            wave, before = waiting[:_MOST_IN_A_WAVE], len(self._members)
            await self._draw_wave(wave, target, advance)
            new = Counter(entity.slice for entity in self._members[before:])
            waiting = waiting[len(wave) :] + [each for each in wave if new[each] >= _FEWEST_NEW]
            if len(waiting) < _FEWEST_IN_A_WAVE:
                return

    async def _draw_wave(self, wave: list[str], target: int, advance: Advance) -> None:
        lists = await self._list(wave)
        # A name from each slice in turn, so that stopping at the target favours none of them.
        listed = [
            (name, each)
            for names in zip_longest(*lists)
            for name, each in zip(names, wave, strict=True)
            if name
        ]
        seen = {spelling(name) for names in self._named.values() for name in names}
        seen |= {spelling(entity.name) for entity in self.taken}
        firsts: dict[str, str] = {}
        for name, _ in listed:
            firsts.setdefault(spelling(name), name)
        fresh = [name for spelt, name in firsts.items() if spelt not in seen]
        admitted, rejected = await self._vet(fresh, target - len(self._members), advance)
        for each in wave:
            self._named.setdefault(each, [])
        for name, each in listed:
            if len(self._members) == target:
                return
            self._named[each].append(name)
            if name in admitted:
                admitted.remove(name)
                self._admit(name, each)
            elif name in rejected:
                rejected.remove(name)
                self._rejected.append(name)

    async def _list(self, wave: list[str]) -> list[list[str]]:
        async def names_in(each: str) -> list[str]:
            known = list(dict.fromkeys(self._named.get(each, [])))
            told: dict[str, Any] = {"description": self._description, "slice": each, "known": known}
            told["count"] = count = _NAMES_PER_SLICE
            how = {"temperature": 0.6, "seed": self.seed, "max_tokens": 160}
            names = await ask_list(self.planner, "names", count, _TOKENS, _LIST, how, **told)
            advance(1)
            return names

        with self.reporter.task(f"Asking for lists of {self._description}", len(wave)) as advance:
            return await map_limited(names_in, wave, len(wave))

    async def _vet(
        self, names: list[str], needed: int, advance: Advance
    ) -> tuple[list[str], set[str]]:
        """Those to admit, from as few of the first as will do, and those that are no members."""
        earlier = [entity.name for entity in (*self.taken, *self._members)]
        admitted: list[str] = []
        rejected: set[str] = set()
        while names and (lacking := needed - len(admitted)) > 0:
            size = math.ceil(lacking * (_SPARE if self.asker.gateway.capabilities.packs else 1))
            batch, names = names[:size], names[size:]
            members = await self._vetter.members(batch)
            rejected |= set(batch) - set(members)
            distinct = await self._vetter.without_aliases(members, earlier + admitted)
            admitted += distinct
            advance(min(len(distinct), lacking))
        return admitted, rejected

    def _admit(self, name: str, each: str) -> None:
        self._members.append(
            Entity(
                id=stable_id(self.population.id, self._group_id, spelling(name)),
                population_id=self.population.id,
                name=name,
                part=part_at(len(self._members), self.seed, self._group_id or self.population.id),
                slice=each,
                group_id=self._group_id,
            )
        )
