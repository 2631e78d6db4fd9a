"""A run as an assistant is told it: a page at a time, and with no confirmation entity or cell."""

import math
from collections.abc import Sequence

from armchair.memory.records import Command, Finding, Hypothesis, Record
from armchair.tools.text.figures import shorten

from .answer import Answer, Explanation, answers
from .digest import EXAMPLES, LEFT_OUT, NEXT_STEP, digest
from .provenance import proposed_by
from .report import Report
from .terms import GRADES

_ROWS = 20
_REFUSALS = 6
_LONGEST_QUESTION, _LONGEST_REASON, _LONGEST_SENTENCE = 130, 260, 700
_MOST_STEPS = 12


class RowBrief(Record):
    finding: str
    explanation: str
    question: str
    proposed_by: str
    grade: str
    n: int
    effect: float | None
    interval: tuple[float, float] | None
    together: float | None  # the effect in one regression with the other rows
    note: str = ""


class Refusal(Record):
    explanation: str
    reason: str


class AnswerBrief(Record):
    question: str = ""
    answer: list[str] = []
    effect_is: str = ""
    rows: list[RowBrief] = []
    grades: dict[str, str] = {}  # what those in `rows` mean
    explanations: int = 0  # on all pages
    pages: int = 1
    waiting: int = 0  # explanations that are not yet rows
    refused: list[Refusal] = []  # the latest
    refused_in_all: int = 0


class FindingBrief(Record):
    claim: str = ""
    grade: str = ""
    grade_means: str = ""
    proposed_by: str = ""
    summary: str = ""
    basis: str = ""
    columns: list[str] = []
    evidence: list[str] = []
    notes: list[str] = []


def answer_brief(report: Report, question: str, page: int) -> AnswerBrief:
    store, memo = report.store, digest(report)
    tables = [memo.answer] if memo.answer else []
    in_sweeps = sum(bool(id) for (id,) in store.fields(Hypothesis, "sweep_id"))
    if not tables or len(tables[0].rows) < in_sweeps:
        tables += [table for table in answers(report) if table not in tables]
    every = [(table, row) for table in tables for row in table.rows]
    shown = every[(page - 1) * _ROWS : page * _ROWS]
    reasons = dict(store.fields(Finding, "id", "reason", id=[row.id for _, row in shown]))
    told = (each for each in memo.memo if each.title not in (EXAMPLES, LEFT_OUT, NEXT_STEP))
    lines = [
        f"{line.text}{f' ({line.finding.id})' if line.finding else ''}"
        for p in told
        for line in p.lines
    ]
    commands = store.all(Command, action="explain")
    return AnswerBrief(
        question=shorten(question, _LONGEST_REASON),
        answer=_sentences(lines) if page == 1 else [],
        effect_is=shorten(f"{tables[0].title}. {tables[0].note}", 900) if tables else "",
        rows=[_row(t, row, reasons.get(row.id, ""), t is not tables[0]) for t, row in shown],
        grades={row.grade: GRADES[row.grade][1] for _, row in shown if row.grade},
        explanations=len(every),
        pages=max(math.ceil(len(every) / _ROWS), 1),
        waiting=sum(each.state == "waiting" for each in commands),
        refused=refusals(commands) if page == 1 else [],
        refused_in_all=sum(each.state == "failed" for each in commands),
    )


def refusals(commands: Sequence[Command]) -> list[Refusal]:
    failed = [each for each in commands if each.state == "failed"][-_REFUSALS:]
    return [
        Refusal(explanation=each.text, reason=shorten(each.response, _LONGEST_REASON))
        for each in failed
    ]


def finding_brief(report: Report, finding: Finding) -> FindingBrief:
    full = report.in_full(finding)
    return FindingBrief(
        claim=shorten(full.claim, _LONGEST_SENTENCE),
        grade=full.grade,
        grade_means=GRADES[full.grade][1],
        proposed_by=proposed_by(report.store.get(Hypothesis, finding.id)),
        summary=shorten(full.summary, 2 * _LONGEST_SENTENCE),
        basis=full.basis,
        columns=_sentences([f"{each.role}: {each.text} {each.cells}" for each in full.definitions]),
        evidence=_sentences([f"{step.title}: {step.text}" for step in full.steps]),
        notes=_sentences(full.notes),
    )


def _row(table: Answer, row: Explanation, reason: str, is_another_table: bool) -> RowBrief:
    alone, joint = table.spans(row)
    sides = f"Those {row.group}, against the rest." * (row.prop.kind != "binary")
    notes = [f"{table.title}." * is_another_table, sides, "Stopped early." * row.stopped, reason]
    return RowBrief(
        finding=row.id,
        explanation=shorten(row.prop.label, _LONGEST_QUESTION // 2),
        question=shorten(row.prop.question, _LONGEST_QUESTION),
        proposed_by=row.proposed_by,
        grade=row.grade or "under way",
        n=row.n,
        effect=_rounded(alone[0]) if alone else None,
        interval=(_rounded(alone[1]), _rounded(alone[2])) if alone else None,
        together=_rounded(joint[0]) if joint else None,
        note=shorten(" ".join(filter(None, notes)), _LONGEST_QUESTION),
    )


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _sentences(texts: Sequence[str]) -> list[str]:
    return [shorten(text, _LONGEST_SENTENCE) for text in texts[:_MOST_STEPS]]
