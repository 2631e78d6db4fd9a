"""Classes of Wikidata's items. Queries are written here, from ids and fixed relations alone."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from armchair.memory.records import Population, Realm

from ..text.names import spelling, tidy
from .client import Wikimedia

ITEM = re.compile(r"Q[1-9][0-9]*")
_PATHS = {
    "instance of": "wdt:P31/wdt:P279*",
    "occupation": "wdt:P106/wdt:P279*",
    "award received": "wdt:P166/wdt:P31?/wdt:P279*",
    "position held": "wdt:P39/wdt:P279*",
    "parent taxon": "wdt:P171+",
}
_RELATIONS: dict[Realm, list[str]] = {
    "people": ["occupation", "award received", "position held", "instance of"],
    "animals or plants": ["parent taxon", "instance of"],
    "places": ["instance of"],
    "other": ["instance of", "award received"],
}
_ARTICLE = (
    "?article schema:about ?item; schema:isPartOf <https://en.wikipedia.org/>; schema:name ?title."
)
_HONOURED = re.compile(r"(?i)(.+?)[ -](?:laureate|winner|recipient|medall?ist)")
_HITS = 20
_CLASSES_TRIED = 3
_COUNTED = 2000  # enough to tell which reading of a name is the usual one


@dataclass(frozen=True)
class Membership:
    relation: str
    item: str
    label: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        assert ITEM.fullmatch(self.item) and self.relation in _PATHS

    def pattern(self, realm: Realm) -> str:
        """Prizes also go to organisations, and a taxon's members are taken to be its species."""
        human = " ?item wdt:P31 wd:Q5." * (realm == "people")
        species = " ?item wdt:P105 wd:Q7432." * (self.relation == "parent taxon")
        return f"?item {_PATHS[self.relation]} wd:{self.item}.{human}{species}"


@dataclass
class Profile:
    title: str = ""  # of its English article
    classes: set[Membership] = field(default_factory=set)


async def search(client: Wikimedia, text: str) -> list[dict[str, Any]]:
    hits = await client.wikidata("wbsearchentities", search=text[:250], language="en", limit=_HITS)
    return [hit for hit in hits if ITEM.fullmatch(hit["id"])]


def names_of(hit: dict[str, Any]) -> list[str]:
    return [tidy(name) for name in (hit.get("label"), hit.get("match", {}).get("text")) if name]


async def terms(client: Wikimedia, ids: Sequence[str]) -> dict[str, list[str]]:
    """Each item's or property's label, and then its aliases. Many have only a `mul` label."""
    found = {}
    for start in range(0, len(ids), 50):
        batch = "|".join(ids[start : start + 50])
        records = await client.wikidata(
            "wbgetentities", ids=batch, props="labels|aliases", languages="en|mul"
        )
        for id, record in records.items():
            labels, aliases = record.get("labels") or {}, record.get("aliases") or {}
            label = labels.get("en") or labels.get("mul") or {"value": id}
            found[id] = [tidy(term["value"]) for term in (label, *aliases.get("en", []))]
    return found


async def find_class(
    client: Wikimedia, population: Population, item: str = ""
) -> Membership | None:
    """The class with exactly the population's name. A broader one would change the claim."""
    if item:
        meanings = {item: (await terms(client, [item])).get(item, [item])[0]}
        return await _largest(client, meanings, list(_PATHS), population.realm)
    readings = [([population.singular, population.name], _RELATIONS[population.realm])]
    if honoured := _HONOURED.fullmatch(population.singular):
        names = [honoured[1] + ending for ending in ("", " Prize", " Award", " Medal")]
        readings.insert(0, (names, ["award received"]))
    for names, relations in readings:
        wanted = set(map(spelling, names))
        hits = [h for h in await search(client, names[0]) if wanted & {*map(spelling, names_of(h))}]
        meanings = {hit["id"]: names_of(hit)[0] for hit in hits[:_CLASSES_TRIED]}
        if found := await _largest(client, meanings, relations, population.realm):
            return found
    return None


async def _largest(
    client: Wikimedia, meanings: dict[str, str], relations: list[str], realm: Realm
) -> Membership | None:
    best, most = None, 0
    for item, label in meanings.items():
        for relation in relations:
            each = Membership(relation, item, label)
            some = f"SELECT DISTINCT ?item WHERE {{ {each.pattern(realm)} }} LIMIT {_COUNTED}"
            rows = await client.select(f"SELECT (COUNT(?item) AS ?n) WHERE {{ {some} }}")
            if (count := float(rows[0]["n"]) if rows else 0) > most:
                best, most = each, int(count)
            if most >= _COUNTED:
                return best
    return best


async def members(
    client: Wikimedia, membership: Membership, realm: Realm, floor: int, most: int
) -> dict[str, str]:
    """The titles of the members' English articles, by item."""
    notable = f" ?item wikibase:sitelinks ?sites. FILTER(?sites >= {floor:d})" * bool(floor)
    rows = await client.select(
        f"SELECT DISTINCT ?item ?title WHERE {{ {membership.pattern(realm)} {_ARTICLE}{notable} }} "
        f"LIMIT {most:d}"
    )
    return {row["item"]: row["title"] for row in rows}


async def profiles(client: Wikimedia, items: Sequence[str]) -> dict[str, Profile]:
    values = f"VALUES ?item {{ {' '.join(f'wd:{item}' for item in sorted(items))} }}"
    branches = [
        f'{{ {values} ?item {path} ?class. BIND("{relation}" AS ?relation) }}'
        for relation, path in _PATHS.items()
    ]
    either = " UNION ".join([*branches, f"{{ {values} {_ARTICLE} }}"])
    found: dict[str, Profile] = defaultdict(Profile)
    for row in await client.select(
        f"SELECT DISTINCT ?item ?relation ?class ?title WHERE {{ {either} }}"
    ):
        if "title" in row:
            found[row["item"]].title = row["title"]
        elif ITEM.fullmatch(row["class"]):  # an unknown value has no id
            found[row["item"]].classes.add(Membership(row["relation"], row["class"]))
    return found
