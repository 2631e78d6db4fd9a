"""Have a model name the members of a class, a short slice at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path

from armchair.memory.records import (
    Entity,
    Population,
    Property,
    Sampling,
    Unmeasurable,
    stable_id,
)

from ..cells.asker import Asker
from ..cells.gates import unrecognised
from ..models.gateway import Gateway
from ..models.steps import Reply, ask_step
from ..progress import Advance, Reporter
from ..tasks import map_limited
from ..templates import render_blocks
from ..text.names import may_be_aliases, spelling, tidy
from .parts import part_at
from .slices import LETTERS, natural_slices

_PROMPTS = Path(__file__).parent / "prompts"
_NAMES_PER_SLICE = 10  # a small model starts to loop in longer lists
_NEW_PER_SLICE = 5
_FEWEST_SLICES_AT_ONCE, _MOST_SLICES_AT_ONCE = 4, 24
_FEWEST_NEW = 2
_MOST_PASSES = 20  # but one for a rare group: asked for more, a model repeats or invents


_LONGEST_NAME = 80
_REAL = 0.6  # a small model gives invented names about even odds


class Names(Reply):
    names: list[str]


@dataclass
class Group:
    """A rare part of a population, such as the horror writers among writers."""

    prop: Property
    description: str
    slices: list[str]  # those of the population's own sample


@dataclass
class Drawing:
    """One sample being drawn. Replies are journalled, so after a kill it replays for nothing."""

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
    _lists: int = 0

    async def draw(self, target: int) -> tuple[Sampling, list[Entity]]:
        description = self.group.description if self.group else self.population.name
        with self.reporter.task(f"Naming {description}", target) as advance:
            for _ in range(1 if self.group else _MOST_PASSES):
                at_start = len(self._members)
                for slices in self._families():
                    await self._draw_family(description, slices, target, advance)
                if len(self._members) - at_start < _FEWEST_NEW:
                    break
        named = sum(map(len, self._named.values()))
        sampling = Sampling(
            id=Sampling.id_for(self.population.id, self._group_id),
            population_id=self.population.id,
            group_id=self._group_id,
            description=description,
            slices=list(self._named),
            named=named,
            repeats=named - len(self._members) - len(self._rejected),
            rejected=self._rejected,
        )
        return sampling, self._members

    @property
    def _group_id(self) -> str | None:
        return self.group.prop.id if self.group else None

    def _families(self) -> list[list[str]]:
        return (
            [self.group.slices] if self.group else [natural_slices(self.population.realm), LETTERS]
        )

    def _wave_size(self, target: int) -> int:
        """How many slices to draw together. The sample must not depend on --concurrency."""
        if self.group:  # all at once, or the group would come from the first few slices only
            return len(self.group.slices)
        if not self.planner.capabilities.packs:
            # The last few slices are left for a later wave, as they may not be needed.
            return max(target // _NAMES_PER_SLICE - 6, _FEWEST_SLICES_AT_ONCE)
        # A spare slice costs less than another wave, so ask for as many as should be enough.
        each = len(self._members) / self._lists if self._lists else _NEW_PER_SLICE
        enough = math.ceil((target - len(self._members)) / max(each, 1))
        return min(max(enough, _FEWEST_SLICES_AT_ONCE), _MOST_SLICES_AT_ONCE)

    async def _draw_family(
        self, description: str, slices: list[str], target: int, advance: Advance
    ) -> None:
        """Stops when the slices yield little: regions do not suit US states, but letters do."""
        while slices and (before := len(self._members)) < target:
            size = self._wave_size(target)
            wave, slices = slices[:size], slices[size:]
            await self._draw_wave(description, wave, target)
            self._lists += len(wave)
            advance(len(self._members) - before)
            if len(self._members) - before < _FEWEST_NEW:
                return

    async def _draw_wave(self, description: str, wave: list[str], target: int) -> None:
        seen = {spelling(name) for names in self._named.values() for name in names}
        seen |= {spelling(entity.name) for entity in self.taken}
        lists = await map_limited(lambda each: self._list(description, each), wave, len(wave))
        # A name from each slice in turn, so that stopping at the target favours none of them.
        in_turn = [
            (name, each)
            for names in zip_longest(*lists)
            for name, each in zip(names, wave, strict=True)
            if name
        ]
        for each in wave:
            self._named.setdefault(each, [])
        while in_turn and (needed := target - len(self._members)):
            batch, in_turn = in_turn[:needed], in_turn[needed:]
            fresh: dict[str, str] = {}
            for name, each in batch:
                self._named[each].append(name)
                if spelling(name) not in seen:
                    seen.add(spelling(name))
                    fresh[name] = each
            for name in await self._without_aliases(await self._vetted(list(fresh))):
                self._admit(name, fresh[name])

    async def _list(self, description: str, each: str) -> list[str]:
        known = list(dict.fromkeys(self._named.get(each, [])))
        variables = {"count": _NAMES_PER_SLICE, "description": description, "slice": each}
        try:
            reply = await ask_step(
                self.planner,
                _PROMPTS / "names.jinja",
                Names,
                variables | {"known": known},
                temperature=0.6,
                seed=self.seed,
                max_tokens=160,
            )
        except Unmeasurable:
            return []
        return [tidy(name) for name in reply.names if spelling(name) and len(name) <= _LONGEST_NAME]

    async def _vetted(self, names: list[str]) -> list[str]:
        kept, width = names, self.asker.gateway.concurrency
        if self.group:  # first, as most that fail do so here
            ask = partial(self.asker.read, prop=self.group.prop, template=None, purpose="check")
            answers = await map_limited(partial(ask, hint=""), kept, width)
            kept = [name for name, answer in zip(kept, answers, strict=True) if answer.value]
        if self.asker.gateway.abilities.recognises_names:
            doubts = await map_limited(partial(unrecognised, self.asker), kept, width)
            kept = [name for name, doubt in zip(kept, doubts, strict=True) if not doubt]
        chances = await self._check("member", kept)
        kept = [name for name, chance in zip(kept, chances, strict=True) if (chance or 0) > _REAL]
        self._rejected += [name for name in names if name not in kept]
        return kept

    async def _without_aliases(self, names: list[str]) -> list[str]:
        earlier = [entity.name for entity in (*self.taken, *self._members)]
        pairs = [
            (other, name)
            for place, name in enumerate(names)
            for other in [o for o in earlier + names[:place] if may_be_aliases(name, o)][:3]
        ]
        chances = await self._check("alias", [" / ".join(pair) for pair in pairs])
        aliases: set[str] = set()
        for (other, name), chance in zip(pairs, chances, strict=True):
            if (chance or 0) > 0.5 and other not in aliases:
                aliases.add(name)
        return [name for name in names if name not in aliases]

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

    async def _check(self, which: str, names: list[str]) -> list[float | None]:
        blocks = render_blocks(_PROMPTS / "checks.jinja", population=self.population)
        return await self.asker.chances(names, blocks[which], blocks[f"{which}_key"])
