"""Names for a world's islands and columns. Each column has rewordings, and near misses."""

import random
import re

_THINGS = [
    "river",
    "harbour",
    "forest",
    "market",
    "temple",
    "bridge",
    "lagoon",
    "quarry",
    "orchard",
    "lighthouse",
    "cave",
    "glacier",
    "canal",
    "fortress",
    "library",
]
_ASPECTS = {
    "length": "extent",
    "age": "antiquity",
    "depth": "deepness",
    "width": "breadth",
    "noise": "loudness",
    "cost": "price",
    "height": "altitude",
    "warmth": "temperature",
    "beauty": "attractiveness",
    "brightness": "luminosity",
}
_CANONICAL = {word: aspect for aspect, other in _ASPECTS.items() for word in (aspect, other)}
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]

COLUMNS = [f"{thing} {aspect}" for thing in _THINGS for aspect in _ASPECTS]
MOST_COLUMNS = len(COLUMNS)


def wordings(column: str) -> list[str]:
    thing, aspect = column.split()
    return [column, f"{aspect} of the {thing}", f"{thing} {_ASPECTS[aspect]}"]


def column_in(text: str) -> str | None:
    """The column that a text names, in any of its wordings."""
    words = re.findall(r"[a-z]+", text.casefold())
    thing = next((word for word in words if word in _THINGS), None)
    aspect = next((_CANONICAL[word] for word in words if word in _CANONICAL), None)
    return f"{thing} {aspect}" if thing and aspect else None


def island_names(count: int, rng: random.Random) -> list[str]:
    names: dict[str, None] = {}
    while len(names) < count:
        names["".join(rng.choices(_SYLLABLES, k=5)).capitalize()] = None
    return list(names)
