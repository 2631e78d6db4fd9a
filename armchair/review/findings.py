"""Findings, as lists and one in full. A page of them costs the same however long the run."""

import json
from collections import defaultdict
from typing import Any

from armchair.agent.evidence.tested import Cells, Tested
from armchair.memory.records import (
    Cell,
    Design,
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
_LISTED = """(SELECT unnest(from_json(?, '["TEXT"]')))"""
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
    words = _searching(store, " ".join(search.split()[:_MOST_WORDS]))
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


def _searching(store: Store, search: str) -> list[tuple[str, list[Any]]]:
    """An entity's whole name finds that entity alone: Niger is not Nigeria."""
    if not search:
        return []
    label = "name || ' (' || context || ')'"
    query = f"SELECT id FROM entities WHERE {_plain('?')} IN ({_plain('name')}, {_plain(label)})"
    if named := [id for (id,) in store.rows(query, search)]:
        return [(f"id IN {_LISTED}", [json.dumps(_resting_on(store, named))])]
    return [_showing(store, word) for word in search.split()]


def _resting_on(store: Store, entity_ids: list[str]) -> list[str]:
    """The findings whose result counts one of these entities: a cell of it is not enough."""
    query = f"""SELECT hypothesis_id, list(cell) FROM (
            SELECT hypothesis_id, unnest(from_json(cell_ids, '["TEXT"]')) AS cell FROM (
                FROM tests QUALIFY seq = max(seq) OVER (PARTITION BY hypothesis_id, part))
        ) JOIN cells ON cells.id = cell WHERE entity_id IN {_LISTED} GROUP BY hypothesis_id"""
    theirs, found = {cell.id: cell for cell in store.all(Cell, entity_id=entity_ids)}, []
    for id, cell_ids in store.rows(query, json.dumps(entity_ids)):
        cells: Cells = defaultdict(dict)
        for cell in map(theirs.__getitem__, cell_ids):
            cells[cell.property_id][cell.entity_id] = cell
        if Tested.of(store.get(Design, id), {}, entity_ids, cells).complete():
            found.append(id)
    return found


def _plain(text: str) -> str:
    return f"strip_accents(lower(replace({text}, '_', ' ')))"


def _showing(store: Store, word: str) -> tuple[str, list[Any]]:
    """SQL for the findings that show a word, in their own text or in what their pages hold."""

    def holds(*fields: str) -> str:
        text = f"concat_ws(' ', {', '.join(fields)})"
        return f"contains({_plain(text)}, {_plain('?')})"

    def ids(query: str) -> list[str]:
        return [id for (id,) in store.rows(query, word)]

    columns = ids(f"SELECT id FROM properties WHERE {holds('name', 'question', 'unit', 'levels')}")
    entities = ids(f"SELECT id FROM entities WHERE {holds('name', 'context')}")
    theirs = _resting_on(store, entities) if entities else []
    columns += ids(f"SELECT property_id FROM cells WHERE origin = 'person' AND {holds('note')}")
    test = f"""{holds("id", "claim", "reason", "asked", "relation")}
        OR id IN (SELECT finding_id FROM commands WHERE {holds("text", "response")})
        OR id IN (SELECT id FROM hypotheses WHERE {holds("plan->>'reason'", "plan->>'rivals'")})
        OR id IN (SELECT hypothesis_id FROM challenges WHERE {holds("text")})
        OR id IN {_LISTED}
        OR id IN (SELECT id FROM (
            SELECT id, unnest(covariate_ids || trait_ids
                || [exposure_id, outcome_id, subgroup->>'property_id']) AS used
            FROM designs) WHERE used IN {_LISTED})"""
    return test, [word] * 4 + [json.dumps(each) for each in (theirs, columns)]
