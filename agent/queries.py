"""Everything that can be read from a run. The same code answers for a live and a stored one."""

from collections import Counter
from typing import Any

from armchair.memory.records import (
    Call,
    Cell,
    Entity,
    Hypothesis,
    InputError,
    Part,
    Population,
    Record,
    RunInfo,
    Sampling,
    Spend,
)
from armchair.memory.store import Store

from .findings import Finding, describe_findings, ranked_findings


class Status(Record):
    command: str
    question: str
    model: str
    state: str  # running, finished, stopped, failed, or interrupted if its process was killed
    reason: str
    spend: Spend
    cost_limit: float | None
    call_limit: int | None
    grades: dict[str, int]
    active: list[str]
    queued: int
    entities: int
    cells: dict[str, int]


class Row(Record):
    entity: str
    part: Part
    exposure: Cell | None
    outcome: Cell | None


class FindingInFull(Finding):
    samplings: list[Sampling]
    rows: list[Row]
    follow_ups: list[str]


class Queries:
    def __init__(self, store: Store, *, live: bool) -> None:
        self._store = store
        self._live = live

    def status(self) -> Status:
        store, info = self._store, self.info()
        hypotheses = store.all(Hypothesis)
        return Status(
            command=info.command,
            question=info.question,
            model=info.model,
            state="interrupted" if info.state == "running" and not self._live else info.state,
            reason=info.reason,
            spend=store.spend(),
            cost_limit=info.cost_limit,
            call_limit=info.call_limit,
            grades=Counter(finding.grade for finding in describe_findings(store).values()),
            active=[f"{h.id}: {h.claim}" for h in hypotheses if h.state == "active"],
            queued=sum(h.state == "queued" for h in hypotheses),
            entities=store.rows("SELECT count(*) FROM entities")[0][0],
            cells=dict(
                store.rows("SELECT state, count(*) FROM current_cells GROUP BY 1 ORDER BY 1")
            ),
        )

    def info(self) -> RunInfo:
        info = self._store.find(RunInfo, "run")
        if info is None:
            raise InputError("This run was stopped before it began. Give its command again.")
        return info

    def findings(self) -> list[Finding]:
        return ranked_findings(self._store)

    def finding(self, id: str) -> FindingInFull:
        store = self._store
        findings = describe_findings(store)
        finding = findings.get(id.casefold())
        if finding is None:
            raise InputError(
                f"There is no finding {id!r}. This run has: {', '.join(findings) or 'none'}."
            )
        cells = store.all(Cell, id=[id for test in finding.tests for id in test.cell_ids])
        placed = {(cell.entity_id, cell.property_id): cell for cell in cells}
        pair = [prop.id if prop else "" for prop in (finding.exposure, finding.outcome)]
        rows = [
            Row(
                entity=entity.label,
                part=entity.part,
                exposure=placed.get((entity.id, pair[0])),
                outcome=placed.get((entity.id, pair[1])),
            )
            for entity in store.all(Entity, id=[cell.entity_id for cell in cells])
        ]
        return FindingInFull(
            **dict(finding),
            samplings=[s for s in store.all(Sampling) if s.group_id in (None, *pair)],
            rows=rows,
            follow_ups=[child.id for child in store.all(Hypothesis, parent=finding.id)],
        )

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        return {p.name: self._store.wide_table(p) for p in self._store.all(Population)}

    def call(self, id: str) -> Call:
        call = self._store.find(Call, id)
        if call is None:
            raise InputError(f"There is no call {id!r} in this run.")
        return call
