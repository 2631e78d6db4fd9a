"""How large a class is, and how to cut it into short lists.

The model is shown the name of the class and nothing else, so no hypothesis can shape them.
"""

import asyncio
from itertools import zip_longest

from armchair.memory.records import Population, Realm

from ..models.gateway import Gateway
from .listing import ask_list

LETTERS = [f"whose names start with {letter}" for letter in "SCMBAPTGLRHDWKFENOIVJU"]
# For a large class of people, whose centuries a small model would count up from antiquity.
_BIRTHS = ["between 1850 and 1899", "between 1925 and 1949", "between 1800 and 1849"]
_BIRTHS += ["between 1900 and 1924", "in the 1700s", "after 1950", "before 1700"]
_HOMES = ["the United States", "Britain", "Asia", "France", "Latin America", "Germany or Austria"]
_HOMES += ["Africa", "Southern Europe", "Eastern Europe", "Northern Europe", "the Middle East"]
_HOMES += ["Canada or Australia"]
_WAYS: dict[Realm, list[str]] = {
    "people": ["century", "country"],
    "places": ["world region", "date"],
    "animals or plants": ["type", "world region"],
    "other": ["date", "world region", "type"],
}
_STARTS = {  # grammars, for a backend that takes them
    way: f'root ::= " " {first} [^\\n]* "\\n"+'
    for way, first in {"date": "[0-9]", "century": "[0-9]", "type": "[a-z]"}.items()
}
_SLICES, _TOKENS_PER_PART = 18, 9
_MANY = 1000  # a small model says this of any class that nobody has counted


async def cuts_of(population: Population, planner: Gateway, is_small: bool) -> list[list[str]]:
    """The slices of each way."""
    ways = _WAYS[population.realm]
    if population.realm == "people" and not is_small:
        return [[f"born {era}" for era in _BIRTHS], [f"from {home}" for home in _HOMES]]
    most = _SLICES // len(ways)
    return await asyncio.gather(*(_cut(population, planner, way, most) for way in ways))


def in_turn(cuts: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(each for turn in zip_longest(*cuts) for each in turn if each))


def crossed(cuts: list[list[str]], fruitful: list[str]) -> list[str]:
    """Each fruitful slice of the first way within each of the second, spread over both."""
    first, second = ([each for each in cut if each in fruitful] for cut in cuts[:2])
    turned = [second[at:] + second[:at] for at in range(len(first))]
    return in_turn([[f"{a}, {b}" for b in row] for a, row in zip(first, turned, strict=True)])


async def _cut(population: Population, planner: Gateway, way: str, most: int) -> list[str]:
    """Asked for the dates or types of empires, a small model would give "Roman; Mongol"."""
    grammar = _STARTS.get(way, "")
    tokens = _TOKENS_PER_PART * most
    parts = await ask_list(planner, "parts", most, tokens, grammar, name=population.name, way=way)
    lead_in = "of this type:" if way == "type" else "from"
    return [f"{lead_in} {part}" for part in parts[:most]]


async def size_of(population: Population, planner: Gateway) -> int:
    """About how many members it has in all, or 0 for many."""
    said = "".join(await ask_list(planner, "count", 1, 4, name=population.name)).replace(",", "")
    return int(said) if said.isdecimal() and int(said) < _MANY else 0
