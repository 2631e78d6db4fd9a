"""Results on stdout."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import to_json
from rich import box
from rich.table import Table
from rich.text import Text

from armchair.agent.findings import Finding
from armchair.agent.queries import FindingInFull, Status
from armchair.agent.wording import amount
from armchair.memory.records import Cell, Property
from armchair.results import Run
from armchair.tools.model.budget import describe_spend

from .terminal import console, printable

_COLOURS = {"replicated": "green", "lead": "yellow", "not_found": "cyan", "unmeasurable": "magenta"}


def say(*lines: str | Text) -> None:
    for line in lines:
        console().print(printable(line) if isinstance(line, str) else line)


def say_json(value: Any) -> None:
    print(to_json(value, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())


def say_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for header in headers:
        table.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(_figure(value))) for value in row))
    console().print(table, soft_wrap=False)


def finding_text(finding: Finding, rank: int | None = None) -> Text:
    follows = f" Follows {finding.parent}: {finding.relation}." if finding.parent else ""
    return Text.assemble(
        f"{rank}. " if rank else "",
        (f"[{finding.grade}]", f"bold {_COLOURS[finding.grade]}"),
        (f" {printable(finding.claim)}", "bold"),
        f" ({finding.id})\n   {printable(finding.summary)}",
        (
            f"\n   {printable(finding.basis + follows).strip()}"
            if finding.basis or follows
            else "",
            "dim",
        ),
    )


def say_findings(run: Run, as_json: bool) -> None:
    findings = run.ranked()
    if as_json:
        say_json([finding.model_dump(exclude={"tests"}) for finding in findings])
        return
    status = run.status
    say(Text(printable(status.question), "bold"), "")
    for rank, finding in enumerate(findings, 1):
        say(finding_text(finding, rank), "")
    if not findings:
        say("No findings.", "")
    if status.state == "running":
        say("The run is live, so grades are provisional.")
    spend = describe_spend(status.spend, status.cost_limit, status.call_limit)
    say(
        f"{status.reason} {spend}.".strip(),
        f"The run is in {run.path}. For one finding in full: "
        f"armchair findings {shlex.quote(str(run.path))} {findings[0].id if findings else 'ID'}",
    )


def say_status(status: Status) -> None:
    def counts(counted: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counted.items()) or "none"

    say(
        f"Command:   {status.command} {status.question}",
        f"State:     {status.state}. {status.reason}",
        f"Model:     {status.model}",
        f"Spend:     {describe_spend(status.spend, status.cost_limit, status.call_limit)}",
        f"Entities:  {status.entities:,}",
        f"Cells:     {counts(status.cells)}",
        f"Findings:  {counts(status.grades)}",
        *(f"Testing:   {claim}" for claim in status.active),
    )


def say_finding_in_full(finding: FindingInFull) -> None:
    say(finding_text(finding), "")
    if finding.asked:
        say(f"You asked: {finding.asked}", "Its direction was taken from the exploration entities.")
    if not (finding.exposure and finding.outcome):
        return
    columns = [
        ("Exposure", finding.exposure, [row.exposure for row in finding.rows]),
        ("Outcome", finding.outcome, [row.outcome for row in finding.rows]),
    ]
    for role, prop, cells in columns:
        states = Counter(cell.state if cell else "empty" for cell in cells)
        say(
            f"{role}: {_heading(prop)}. {prop.question or 'From your table.'}",
            f"   Cells: {', '.join(f'{n} {state}' for state, n in states.items()) or 'none'}.",
        )
    for sampling in finding.samplings:
        how = (
            "Being rare, these were drawn apart by the same plan" if sampling.group_id else "Drawn"
        )
        say(
            f"{how}: {sampling.description}. The model gave {sampling.named} names, of which "
            f"{sampling.repeats} were repeats and {len(sampling.rejected)} failed vetting.",
            f"   Slices: {'; '.join(sampling.slices)}.",
        )
    for test in finding.tests:
        result, (low, high) = test.result, test.result.interval
        sign = "positive" if result.direction > 0 else "negative"
        say(
            f"{test.part.capitalize()}: {result.method}, r = {result.effect:.2f} "
            f"({low:.2f} to {high:.2f}), {result.n} of {test.entities} "
            f"entities, p = {result.p:.2g} for a {sign} effect."
        )
    if finding.q is not None:
        say(f"Adjusted for all confirmations, p = {finding.q:.2g}. Artefact checks: none ran.")
    parts = ", ".join(f"{name} {part:.2f}" for name, part in finding.score_parts.items())
    say(f"Score: {finding.score:.2f} ({parts or 'not tested'}).")
    if finding.follow_ups:
        say(f"Follow-ups: {', '.join(finding.follow_ups)}")
    say("", "Values marked ~ are a model's estimates.")
    say_table(
        ["entity", "part", _heading(finding.exposure), _heading(finding.outcome)],
        (
            [
                r.entity,
                r.part,
                _cell(r.exposure, finding.exposure),
                _cell(r.outcome, finding.outcome),
            ]
            for r in finding.rows
        ),
    )


def _heading(prop: Property) -> str:
    return f"{prop.label} ({prop.unit})" if prop.unit else prop.label


def _cell(cell: Cell | None, prop: Property) -> str:
    if cell is None or cell.answer is None:
        return cell.state if cell else ""
    text = cell.label or amount(cell.value or 0, 6)
    if prop.kind == "binary":
        text = ("yes" if cell.value else "no") + (
            f" ({cell.expected:.0%} yes)" if cell.expected is not None else ""
        )
    return f"~{text}" if cell.origin == "model" else text


def _figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) < 1000 else amount(value)
    return "" if value is None else str(value)
