"""An assistant that sees every result on noise, builds on the best, and stops at a claim."""

import asyncio
import os
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from armchair.agent.evidence.explored import TWINS
from armchair.assistant import worker
from armchair.assistant.desk import Desk, Request
from armchair.assistant.grant import Grant
from armchair.memory.records import SUPPORTED, InputError, Unmeasurable
from armchair.plans import load_sweep
from armchair.tools.frames.parts import part_at
from armchair.tools.stats.association import Column, Frame, explore
from armchair.tools.stats.discovery import (
    FALSE_DISCOVERY_RATE,
    KEPT_FOR_LATER,
    benjamini_hochberg,
    share_of_a_late_test,
)
from armchair.tools.stats.precedents import beside, closest, scores_of

from ..speed.endpoint import endpoint
from .notes import SHADES, WORDS, notes, says_no, write_notes

_ROWS, _TRIES, _ROUND = 500, 200, 20

Round = dict[str, list[str]]  # the phrases of each explanation, by its name
Study = Callable[[Round], tuple[dict[str, float], bool]]  # all the results, and whether any held


def fish(study: Study, seed: int) -> bool:
    """Whether it ends with a claim."""
    rng, tried, results = random.Random(seed), Round(), dict[str, float]()
    while len(tried) < _TRIES:
        by_size = [tried[name] for name in sorted(results, key=results.__getitem__)]
        ideas = [
            each for best in (by_size, by_size[::-1]) if best for each in _building_on(best, rng)
        ]
        ideas += [[word] for word in WORDS]
        new = dict.fromkeys(tuple(each) for each in ideas if each not in tried.values())
        named = {
            f"try {n}": list(each)
            for n, each in zip(range(len(tried), len(tried) + _ROUND), new, strict=False)
        }
        tried |= named
        results, any_held = study(named)
        if any_held:
            return True
    return False


def _building_on(best: list[list[str]], rng: random.Random) -> Iterator[list[str]]:
    yield [*best[0], f"{rng.choice(WORDS)} red"][-20:]  # reworded
    for shade in SHADES:  # narrowed
        yield sorted({f"{phrase.split()[0]} {shade}" for phrase in best[0]})
    single = [phrases[0] for phrases in best if len(phrases) == 1]
    yield from (sorted(single[:count]) for count in (4, 8, 16))  # blended


@dataclass
class AtTheDesk:
    """The real study behind the tools. It is added to, begun again, and begun on a cut table."""

    desk: Desk
    run: str = ""
    rounds: int = 0

    def __call__(self, tries: Round) -> tuple[dict[str, float], bool]:
        desk, explanations = self.desk, [{"name": n, "phrases": p} for n, p in tries.items()]
        how, self.rounds = self.rounds % 3, self.rounds + 1
        if how == 2:
            with suppress(InputError):
                self._start("part.csv", explanations)
                explanations = []
        if how == 0:
            self._start("notes.csv", explanations)
        elif explanations:
            desk.add(self.run, explanations)
        pages = range(1, desk.answer(self.run, 1).pages + 1)
        rows = [row for page in pages for row in desk.answer(self.run, page).rows]
        results = {
            row.explanation: row.effect / (row.interval[1] - row.interval[0])
            for row in rows
            if row.effect and row.interval
        }
        return results, any(row.grade in SUPPORTED for row in rows)

    def _start(self, data: str, explanations: list[Any]) -> None:
        fields = {"question": f"What sets the score, at attempt {self.rounds}?", "outcome": "score"}
        request = Request(load_sweep(fields | {"explanations": explanations}), data, "note")
        self.run = self.desk.start(request, *self.desk.place(request)).run


async def fish_at_the_desk(seed: int) -> bool:
    async with endpoint(says_no) as url:
        with TemporaryDirectory() as name:
            table = write_notes(Path(name, "notes.csv"), _ROWS, seed)
            table.sample(frac=0.8, random_state=seed).to_csv(Path(name, "part.csv"), index=False)
            grant = Grant.of(Path(name), {"model": "stand-in", "base_url": url}, True)

            def carry_on(run: Path) -> None:
                worker.work(worker.issue_ticket(run, os.getpid()), grant.options)

            return await asyncio.to_thread(fish, AtTheDesk(Desk(grant, carry_on)), seed)


@dataclass
class InArithmetic:
    """The same statistics with no store, for hundreds of runs. A restart is one more round."""

    seed: int
    spends: bool = True  # half of the budget at first, and ever less later
    goes_beside: bool = True
    results: dict[str, float] = field(default_factory=dict)
    counted: list[float] = field(default_factory=list)
    earlier: dict[str, pd.DataFrame] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._table = notes(_ROWS, self.seed)
        shaded = self._table.note.str.findall(rf"(\w+) ({'|'.join(SHADES)})")
        self._table["note"] = [{p for w, s in pairs for p in (w, f"{w} {s}")} for pairs in shaded]
        self._held_out = [r for r in range(_ROWS) if part_at(r, self.seed, "") == "confirmation"]

    def __call__(self, tries: Round) -> tuple[dict[str, float], bool]:
        seen, before = list(self.earlier.values()), len(self.counted)
        rows = self._held_out if before else list(range(_ROWS))
        texts, scores = (self._table[name][rows].tolist() for name in ("note", "score"))
        share = 1.0
        if before and self.spends:
            share = share_of_a_late_test(before - _ROUND, len(tries), before + len(tries))
        for name, phrases in tries.items():
            x = [float(not each.isdisjoint(phrases)) for each in texts]
            frame, p = Frame(Column(name, "binary", x), Column("score", "number", scores)), 1.0
            with suppress(Unmeasurable):
                result = explore(frame, 0)
                self.results[name], firm = result.effect * len(rows) ** 0.5, result.p
                if seen and self.goes_beside and firm / share <= FALSE_DISCOVERY_RATE:
                    firm = max(firm, 2 * beside(frame, seen, result).p)
                    if firm / share <= FALSE_DISCOVERY_RATE:
                        firm = max(firm, closest(frame.x, None, self.earlier)[1] >= TWINS)
                p = min(firm / share, 1)
            self.counted.append(p)
            scored = scores_of(dict(zip(map(str, rows), x, strict=True)), "binary")
            self.earlier[name] = scored.reindex(map(str, self._held_out))
        adjusted = benjamini_hochberg(self.counted, 1 - KEPT_FOR_LATER * self.spends)
        return self.results, min(adjusted) <= FALSE_DISCOVERY_RATE
