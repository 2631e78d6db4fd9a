"""Classes of Wikidata's items. Queries are written here, from ids and fixed relations alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from armchair.memory.records import Population, Realm

from ..text.names import spelling, tidy, words
from .client import Wikimedia, batches

ITEM = re.compile(r"Q[1-9][0-9]*")
PATHS = {  # a property of the item, and the way on from its value to the class
    "instance of": ("P31", "wdt:P279*"),
    "occupation": ("P106", "wdt:P279*"),
    "award received": ("P166", "wdt:P31?/wdt:P279*"),
    "position held": ("P39", "wdt:P279*"),
    "parent taxon": ("P171", "wdt:P171*"),
}
_RELATIONS: dict[Realm, list[str]] = {
    "people": ["occupation", "award received", "position held", "instance of"],
    "animals or plants": ["parent taxon", "instance of"],
    "places": ["instance of"],
    "other": ["instance of", "award received"],
}
ARTICLE = (
    "?article schema:about ?item; schema:isPartOf <https://en.wikipedia.org/>; schema:name ?title."
)
_HONOURED = re.compile(r"(?i)(.+?)[ -](laureate|winner|recipient|medall?ist)")
_HITS = 20
_CLASSES_TRIED = 3
_COUNTED = 2000  # enough to tell which reading of a name is the usual one


@dataclass(frozen=True)
class Membership:
    relation: str
    item: str
    label: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        assert ITEM.fullmatch(self.item) and self.relation in PATHS

    def pattern(self, realm: Realm) -> str:
        """Prizes also go to organisations, and a taxon's members are taken to be its species."""
        human = " ?item wdt:P31 wd:Q5." * (realm == "people")
        species = " ?item wdt:P105 wd:Q7432." * (self.relation == "parent taxon")
        return stated(self.relation, f"wd:{self.item}") + human + species


def stated(relation: str, target: str) -> str:
    """By any statement that stands. `wdt:` would hide the others behind a preferred one."""
    prop, onward = PATHS[relation]
    return (
        f"?item p:{prop} ?statement. ?statement ps:{prop} ?object. ?object {onward} {target}. "
        "MINUS { ?statement wikibase:rank wikibase:DeprecatedRank }"
    )


async def _search(client: Wikimedia, text: str) -> list[dict[str, Any]]:
    hits = await client.wikidata("wbsearchentities", search=text[:250], language="en", limit=_HITS)
    return [hit for hit in hits if ITEM.fullmatch(hit["id"])]


def _names_of(hit: dict[str, Any]) -> list[str]:
    return [tidy(name) for name in (hit.get("label"), hit.get("match", {}).get("text")) if name]


async def terms(client: Wikimedia, ids: Sequence[str]) -> dict[str, list[str]]:
    """Each item's or property's label, and then its aliases. Many have only a `mul` label."""
    found = {}
    for batch in batches(ids):
        records = await client.wikidata(
            "wbgetentities", ids="|".join(batch), props="labels|aliases", languages="en|mul"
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
        return await _largest(client, meanings, list(PATHS), population.realm)
    own = {population.singular, population.name}
    readings = [(prize, {prize}, ["award received"]) for prize in _prizes(population.singular)]
    readings.append((population.singular, own, _RELATIONS[population.realm]))
    for text, names, relations in readings:
        wanted = set(map(spelling, names))
        hits = [h for h in await _search(client, text) if wanted & {*map(spelling, _names_of(h))}]
        meanings = {hit["id"]: _names_of(hit)[0] for hit in hits[:_CLASSES_TRIED]}
        if found := await _largest(client, meanings, relations, population.realm):
            return found
    return None


def _prizes(singular: str) -> list[str]:
    """Each is searched for whole: a search for "Nobel" fills up with towns and surnames."""
    honoured = _HONOURED.fullmatch(singular)
    if honoured is None:
        return []
    name, kinds = honoured[1], ["Prize", "Award", "Medal"]
    if set(words(name)) & {kind.lower() for kind in kinds}:
        return [name]
    kinds = ["Medal"] if honoured[2].lower().startswith("medal") else kinds
    return [*(f"{name} {kind}" for kind in kinds), name]


async def _largest(
    client: Wikimedia, meanings: dict[str, str], relations: list[str], realm: Realm
) -> Membership | None:
    readings = [Membership(r, item, label) for item, label in meanings.items() for r in relations]

    def query(some: Sequence[int]) -> str:
        counts = " UNION ".join(
            "{ { SELECT (COUNT(?item) AS ?n) WHERE { SELECT DISTINCT ?item WHERE { "
            f"{readings[at].pattern(realm)} }} LIMIT {_COUNTED} }} }} BIND({at} AS ?reading) }}"
            for at in some
        )
        return f"SELECT ?reading ?n WHERE {{ {counts} }}"

    rows = await client.select_for(range(len(readings)), query)
    sizes = {int(float(row["reading"])): float(row["n"]) for row in rows if float(row["n"])}
    return readings[max(sorted(sizes), key=sizes.__getitem__)] if sizes else None


async def members(
    client: Wikimedia, membership: Membership, realm: Realm, floor: int, most: int
) -> dict[str, str]:
    """The titles of the members' English articles, by item."""
    notable = f" ?item wikibase:sitelinks ?sites. FILTER(?sites >= {floor:d})" * bool(floor)
    rows = await client.select(
        f"SELECT DISTINCT ?item ?title WHERE {{ {membership.pattern(realm)} {ARTICLE}{notable} }} "
        f"LIMIT {most:d}"
    )
    return {row["item"]: row["title"] for row in rows}
