"""Wikidata's items, many to a request: those that bear a name, and what each is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .classes import ARTICLE, ITEM, PATHS, Membership, stated
from .client import Wikimedia, batches

_QUOTABLE = re.compile(r'[^"\\\x00-\x1f]{1,250}')  # so nothing in a name can end its string
_PROFILED_AT_ONCE = 500
_TEXTS = {
    "title": f"{ARTICLE} BIND(?title AS ?text)",
    "en": '?item rdfs:label ?text. FILTER(LANG(?text) = "en")',
    "mul": '?item rdfs:label ?text. FILTER(LANG(?text) = "mul")',
    "description": '?item schema:description ?text. FILTER(LANG(?text) = "en")',
}


@dataclass(frozen=True)
class Profile:
    label: str = ""
    title: str = ""  # of its English article
    description: str = ""
    classes: set[Membership] = field(default_factory=set)


async def bearers(client: Wikimedia, names: Iterable[str], most: int) -> dict[str, list[str]]:
    """The best-known items whose label or alias is exactly each name."""

    def query(some: Sequence[str]) -> str:
        literals = " ".join(f'"{name}"@en "{name}"@mul' for name in some)
        either = " UNION ".join(
            f"{{ VALUES ?name {{ {literals} }} ?item {term} ?name. }}"
            for term in ("rdfs:label", "skos:altLabel")
        )
        return f"SELECT ?item ?name ?sites WHERE {{ {either} ?item wikibase:sitelinks ?sites. }}"

    rows = await client.select_for(sorted(filter(_QUOTABLE.fullmatch, set(names))), query)
    found: dict[str, list[str]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (-float(row["sites"]), row["item"])):
        items = found[row["name"]]
        if ITEM.fullmatch(row["item"]) and row["item"] not in items and len(items) < most:
            items.append(row["item"])
    return found


async def profiles(client: Wikimedia, items: Iterable[str]) -> dict[str, Profile]:
    wanted = sorted(filter(ITEM.fullmatch, set(items)))
    facts: dict[str, dict[str, str]] = {item: {} for item in wanted}
    for batch in batches(wanted, _PROFILED_AT_ONCE):
        for row in await client.select_for(batch, _facts_of):
            facts[row["item"]][row["fact"]] = row.get("values", "")
    return {item: _profile(own) for item, own in facts.items()}


def _facts_of(items: Sequence[str]) -> str:
    """A row for each item and fact: one for each class would fill tens of megabytes."""
    values = f"VALUES ?item {{ {' '.join(f'wd:{item}' for item in items)} }}"
    patterns = {
        relation: f'{stated(relation, "?class")} BIND(STRAFTER(STR(?class), "/entity/") AS ?value)'
        for relation in PATHS
    } | {fact: f"{pattern} BIND(STR(?text) AS ?value)" for fact, pattern in _TEXTS.items()}
    either = " UNION ".join(
        f'{{ {values} {pattern} BIND("{fact}" AS ?fact) }}' for fact, pattern in patterns.items()
    )
    return (
        f"SELECT ?item ?fact (GROUP_CONCAT(DISTINCT ?value) AS ?values) WHERE {{ {either} }} "
        "GROUP BY ?item ?fact"
    )


def _profile(facts: dict[str, str]) -> Profile:
    return Profile(
        label=facts.get("en") or facts.get("mul", ""),
        title=facts.get("title", ""),
        description=facts.get("description", ""),
        classes={
            Membership(relation, item)
            for relation in PATHS
            for item in ITEM.findall(facts.get(relation, ""))
        },
    )
