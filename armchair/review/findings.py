"""Findings, as lists and one in full. A page of them costs the same however long the run."""

import json
from typing import Any

from armchair.agent.evidence.grading import Dossier, adjusted_p_values
from armchair.memory.records import (
    Cell,
    Challenge,
    Command,
    Design,
    Entity,
    Finding,
    Grounding,
    Hypothesis,
    InputError,
    Node,
    Plan,
    Property,
    Record,
    Registration,
    Sampling,
    Test,
    standing,
)
from armchair.memory.store import Store

from .operations import reads
from .track_record import track_record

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
    findings: list[Finding]
    total: int


class Row(Record):
    entity: str
    entity_id: str
    part: str
    exposure: Cell | None  # as tested
    outcome: Cell | None
    checks: tuple[Cell | None, Cell | None]  # what a source or a person said of each
    further: list[Cell | None] = []  # in the finding's further columns
    further_checks: list[Cell | None] = []


class FindingInFull(Finding):
    q: float | None  # the confirmation's p, adjusted for all those registered
    checked_q: float | None
    design: Design | None
    registration: Registration | None
    tests: list[Test]
    challenges: list[Challenge]
    groundings: list[Grounding]
    samplings: list[Sampling]
    rows: list[Row]
    follow_ups: list[str]
    commands: list[Command]
    plan: Plan | None
    track_record: list[str]  # how the model has done in this run
    columns: list[Property]  # those that it is about, its covariates, and that of its subgroup

    def cells_of(self, row: Row) -> list[tuple[Cell | None, Cell | None]]:
        """For each of its columns: the cell as tested, and its check."""
        tested = [row.exposure, row.outcome, *row.further]
        pairs = list(zip(tested, [*row.checks, *row.further_checks], strict=True))
        return pairs[self.kind == "share" :]  # whose one column is both sides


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
def ranked(store: Store) -> list[Finding]:
    return sorted(store.all(Finding), key=lambda finding: -finding.score)


@reads
def listing(
    store: Store, search: str = "", grade: str = "", order: str = "rank", page: int = 0
) -> Listing:
    where = {"grade": grade} if grade else {}
    words = [_showing(store, word) for word in search.split()[:_MOST_WORDS]]
    by = ORDERS.get(order, ORDERS["rank"])
    found, total = store.page(Finding, by, page * PAGE, PAGE, words, **where)
    return Listing(findings=found, total=total)


@reads
def changed_since(store: Store, time: float) -> Listing:
    ((total,),) = store.rows("SELECT count(*) FROM findings WHERE changed > ?", time)
    return Listing(findings=store.top(Finding, "changed", min(total, 5)), total=total)


@reads
def branches(store: Store, page: int = 0) -> Listing:
    """A page of the hypotheses that have no parent, with all that follow from them."""
    found, total = store.page(Finding, "length(id), id", page * PAGE, PAGE, parent=None)
    generation = found
    while generation := store.all(Finding, parent=[each.id for each in generation]):
        found = found + generation
    return Listing(findings=found, total=total)


@reads
def children(store: Store, finding_id: str) -> list[Finding]:
    return store.all(Finding, parent=finding_id)


@reads
def in_full(store: Store, id: str) -> FindingInFull:
    finding = find_finding(store, id)
    dossier = Dossier.load(store, finding.id)
    p_values = {
        id: (p, checked) for id, p, checked in store.fields(Finding, "id", "p", "checked_p")
    }
    q, checked_q = adjusted_p_values(store, p_values).get(finding.id, (None, None))
    pair = dossier.design.side_ids if dossier.design else []
    samplings = store.all(Sampling, population_id=dossier.hypothesis.population_id)
    return FindingInFull(
        **dict(finding),
        q=q if any(test.part == "confirmation" for test in dossier.tests) else None,
        checked_q=checked_q if dossier.grounding else None,
        design=dossier.design,
        registration=dossier.registration,
        tests=dossier.tests,
        challenges=[challenge for challenge in dossier.challenges if challenge.text],
        groundings=dossier.groundings,
        samplings=[s for s in samplings if s.group_id in (None, *pair)],
        rows=_rows(store, dossier),
        track_record=track_record(store),
        plan=dossier.hypothesis.plan,
        columns=store.each(Property, dossier.design.column_ids) if dossier.design else [],
        follow_ups=[child for (child,) in store.fields(Finding, "id", parent=finding.id)],
        commands=store.all(Command, finding_id=finding.id),
    )


def _rows(store: Store, dossier: Dossier) -> list[Row]:
    if (design := dossier.design) is None:
        return []
    tested = {id for test in {t.part: t for t in dossier.tests}.values() for id in test.cell_ids}
    histories = [store.all(Cell, property_id=id) for id in design.column_ids]
    histories = histories[:1] * (design.kind == "share") + histories
    columns = [{c.entity_id: c for c in history if c.id in tested} for history in histories]
    checks = list(map(_standing_checks, histories))
    ids = {id for column in columns for id in column}
    if group := design.subgroup:
        values = {id: cell.measurement for id, cell in columns[-1].items()}
        ids = {id for id, value in values.items() if value is not None and group.holds(value)}
    return [
        Row(
            entity=entity.label,
            entity_id=entity.id,
            part=entity.part,
            exposure=columns[0].get(entity.id),
            outcome=columns[1].get(entity.id),
            checks=(checks[0].get(entity.id), checks[1].get(entity.id)),
            further=[column.get(entity.id) for column in columns[2:]],
            further_checks=[column.get(entity.id) for column in checks[2:]],
        )
        for entity in store.all(Entity, id=list(ids))
    ]


def _standing_checks(history: list[Cell]) -> dict[str, Cell]:
    """A correction of a checked cell mends the check or, with "unknown", withdraws it."""
    checked = standing([cell for cell in history if cell.state == "checked" or cell.undoes])
    return {id: c for id, c in standing(history).items() if id in checked and c.answer is not None}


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
    test = f"""{holds("id", "claim", "summary", "notes", "basis", "why", "asked", "relation")}
        OR id IN (SELECT finding_id FROM commands WHERE {holds("text", "response")})
        OR id IN (SELECT id FROM hypotheses WHERE {holds("plan->>'reason'", "plan->>'rivals'")})
        OR id IN (SELECT hypothesis_id FROM challenges WHERE {holds("text")})
        OR id IN (SELECT id FROM designs WHERE exposure_id IN {listed} AND outcome_id IN {listed})
        OR id IN (SELECT id FROM (
            SELECT id, unnest(covariate_ids || trait_ids
                || [exposure_id, outcome_id, subgroup->>'property_id']) AS used
            FROM designs) WHERE used IN {listed})"""
    return test, [word] * 4 + [json.dumps(each) for each in (theirs, theirs, columns)]
