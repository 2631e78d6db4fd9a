"""Findings, as lists and one in full. A page of them costs the same however long the run."""

import json
from typing import Any

from armchair.memory.records import (
    Cell,
    Finding,
    Hypothesis,
    InputError,
    Node,
    Record,
)
from armchair.memory.store import Store

from ..report.account import Account, FullAccount
from ..report.report import Report
from .operations import reads

PAGE = 25
_MOST_WORDS = 12  # of a search
ORDERS = {
    "rank": "score DESC",
    "effect": "abs(effect - baseline) * if(kind = 'share', 2, 1) DESC NULLS LAST",
    "entities": "n DESC",
    "checked": "share_checked DESC, score DESC",
    "newest": "changed DESC",
}


class Listing(Record):
    findings: list[Account]
    total: int


def find_finding(store: Store, id: str) -> Finding:
    if finding := store.find(Finding, id.casefold()):
        return finding
    if store.count(Hypothesis, id=id.casefold()):
        raise InputError(f"{id} has no result yet.")
    if store.count(Node):
        raise InputError("A tree has no findings. Give the same command without an id.")
    ids = [each for (each,) in store.fields(Finding, "id")]
    known = (
        ", ".join(ids) if len(ids) < 10 else f"{ids[0]} to {max(ids, key=lambda i: (len(i), i))}"
    )
    raise InputError(f"There is no finding {id!r}. This run has: {known or 'none'}.")


@reads
def ranked(store: Store) -> list[Account]:
    return Report(store).ranked()


@reads
def listing(
    store: Store, search: str = "", grade: str = "", order: str = "rank", page: int = 0
) -> Listing:
    where = {"grade": grade} if grade else {}
    words = [_showing(store, word) for word in search.split()[:_MOST_WORDS]]
    by = ORDERS.get(order, ORDERS["rank"])
    found, total = store.page(Finding, by, page * PAGE, PAGE, words, **where)
    return Listing(findings=Report(store).accounts(found), total=total)


@reads
def changed_since(store: Store, time: float) -> Listing:
    ((total,),) = store.rows("SELECT count(*) FROM findings WHERE changed > ?", time)
    found = store.top(Finding, "changed", min(total, 5))
    return Listing(findings=Report(store).accounts(found), total=total)


@reads
def branches(store: Store, page: int = 0) -> Listing:
    """A page of the hypotheses that have no parent, with all that follow from them."""
    found, total = store.page(Finding, "length(id), id", page * PAGE, PAGE, parent=None)
    generation = found
    while generation := store.all(Finding, parent=[each.id for each in generation]):
        found = found + generation
    return Listing(findings=Report(store).accounts(found), total=total)


@reads
def children(store: Store, finding_id: str) -> list[Finding]:
    return store.all(Finding, parent=finding_id)


@reads
def in_full(store: Store, id: str) -> FullAccount:
    return Report(store).in_full(find_finding(store, id))


def _showing(store: Store, word: str) -> tuple[str, list[Any]]:
    """SQL for the findings that show a word, in their own text or in what their pages hold."""

    def holds(*fields: str) -> str:
        text = f"replace(concat_ws(' ', {', '.join(fields)}), '_', ' ')"
        return f"contains(strip_accents(lower({text})), strip_accents(lower(replace(?, '_', ' '))))"

    def ids(query: str) -> list[str]:
        return [id for (id,) in store.rows(query, word)]

    columns = ids(f"SELECT id FROM properties WHERE {holds('name', 'question', 'unit', 'levels')}")
    theirs: list[str] = []  # the columns that have a cell for an entity of that name
    if entities := ids(f"SELECT id FROM entities WHERE {holds('name', 'context')}"):
        theirs = list({id for (id,) in store.fields(Cell, "property_id", entity_id=entities)})
    columns += ids(f"SELECT property_id FROM cells WHERE origin = 'person' AND {holds('note')}")
    listed = """(SELECT unnest(from_json(?, '["TEXT"]')))"""
    test = f"""{holds("id", "claim", "reason", "asked", "relation")}
        OR id IN (SELECT finding_id FROM commands WHERE {holds("text", "response")})
        OR id IN (SELECT id FROM hypotheses WHERE {holds("plan->>'reason'", "plan->>'rivals'")})
        OR id IN (SELECT hypothesis_id FROM challenges WHERE {holds("text")})
        OR id IN (SELECT id FROM designs WHERE exposure_id IN {listed} AND outcome_id IN {listed})
        OR id IN (SELECT id FROM (
            SELECT id, unnest(covariate_ids || trait_ids
                || [exposure_id, outcome_id, subgroup->>'property_id']) AS used
            FROM designs) WHERE used IN {listed})"""
    return test, [word] * 4 + [json.dumps(each) for each in (theirs, theirs, columns)]
