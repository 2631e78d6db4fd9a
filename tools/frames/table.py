"""A random sample of the rows of a table, or of a list of names."""

from pathlib import Path

from armchair.memory.records import Population

from ..sheets.roster import load_roster
from .base import Member, Sample, draw_at_random, require_first


class TableFrame:
    def __init__(self, path: Path) -> None:
        roster = load_roster(path, [], [])
        assert roster is not None
        roster.require_names(ids_will_do=True)
        self._name = str(path)
        self._members = list({n.casefold(): Member(n) for n in roster.names if n}.values())

    async def draw(self, population: Population, count: int, seed: int) -> Sample:
        require_first(population, self._name)
        return draw_at_random(self._members, self._name, population, count, seed)
