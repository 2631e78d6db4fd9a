"""Results on stdout."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json
from rich import box
from rich.table import Table
from rich.text import Text
from rich.tree import Tree as Drawing

from armchair.agent.trees.picture import Branch, Tree
from armchair.memory.records import STUDIES, Command, Finding, Property
from armchair.results import Run
from armchair.tools.models.budget import describe_spend
from armchair.tools.text.figures import amount

from ..report.account import Account, FullAccount
from ..report.cells import MARKS, cell_text, counts, definition, heading
from ..report.codes import HEADERS, Code, note_on
from ..report.digest import Digest
from ..report.status import Status, how_to_check, how_to_label, response
from ..shell import quoted
from .terminal import console, printable

if TYPE_CHECKING:
    from armchair.agent.forecast import Preview

_DISAGREEMENTS = 5  # of a code
_COLOURS = {
    "checked": "bright_green",
    "observed": "bright_green",
    "artefact": "red",
    "estimated": "green",
    "simulated": "blue",
    "lead": "yellow",
    "not_found": "cyan",
    "unmeasurable": "magenta",
}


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


def say_rates(title: str, rates: Mapping[str, Any]) -> None:
    rows = (
        [name, f"{r.value:.3f}", "{:.3f} to {:.3f}".format(*r.interval), amount(r.of, 4)]
        for name, r in rates.items()
    )
    say(Text(printable(title), "bold"))
    say_table(["", "", "95% interval", "of"], rows)
    say("")


def finding_text(finding: Account, rank: int | None = None) -> Text:
    follows = f" Follows {finding.parent}: {finding.relation}." if finding.parent else ""
    verdict = f" You {finding.verdict} it." if finding.verdict else ""
    small_print = [finding.basis + follows + verdict, f"Rank: {finding.why}" if rank else ""]
    return Text.assemble(
        f"{rank}. " if rank else "",
        _headline(finding),
        (f"\n   You asked: {printable(finding.asked)}" * bool(finding.asked), "dim"),
        *(f"\n   {printable(line)}" for line in (finding.summary, *finding.notes)),
        *((f"\n   {printable(line).strip()}", "dim") for line in small_print if line),
    )


def news(finding: Account) -> Text:
    """The rows of a sweep come many at once, and their figures are in its table."""
    return _headline(finding) if finding.sweep_id else finding_text(finding)


def command_text(command: Command) -> str:
    said = " ".join(filter(None, [command.action, command.finding_id, command.text]))
    return f"{command.id} [{command.state}] {said}" + (
        f": {answer}" if (answer := response(command)) else ""
    )


def say_digest(digest: Digest) -> None:
    memo = Text("\n".join(map(printable, str(digest).split("\n"))))
    memo.highlight_regex(r"(?m)^\S.*", "bold")
    for grade, colour in _COLOURS.items():
        memo.highlight_words([f"[{grade}]"], f"bold {colour}")
    say(memo, "")


def say_codes(run: Run, codes: list[Code]) -> None:
    if any(code.labels for code in codes):
        lines = [code.line for code in codes]
        say_table(HEADERS, lines)
        say(note_on(codes), "")
    else:
        say(*(f"{code.prop.label}: {code.how_read}" for code in codes))
    for code in (each for each in codes if each.disagreements):
        say(Text(printable(f"{code.prop.label}: {code.prop.question}"), "bold"))
        for each, text in zip(code.disagreements, run.disputed(code, _DISAGREEMENTS), strict=False):
            say(f"  {each.entity}: you {each.label}, the model {each.model}. {text}")
        more = len(code.disagreements) - _DISAGREEMENTS
        say(*[f"  And {more:,} more, on its page and in an export."] * (more > 0), "")
    if not any(code.random for code in codes):
        say(" ".join(how_to_label(run.path)))


def _headline(finding: Finding) -> Text:
    return Text.assemble(
        (f"[{finding.grade}]", f"bold {_COLOURS[finding.grade]}"),
        (f" {printable(finding.claim)}", "bold"),
        f" ({finding.id})",
    )


def say_tree(tree: Tree) -> None:
    def draw(branch: Branch) -> Drawing:
        answer = printable(f"{branch.answer}: " if branch.answer else "")
        examples = "" if branch.question else f" {'; '.join(branch.examples)}"
        drawing = Drawing(
            Text.assemble(
                answer,
                (
                    printable(branch.question or branch.summary),
                    "bold" if branch.question else "green",
                ),
                (printable(f" [{branch.id}]{examples}"), "dim"),
            )
        )
        drawing.children = list(map(draw, branch.branches))
        return drawing

    console().print(draw(tree.root), soft_wrap=False)
    say("", tree.summary, tree.basis, "")


def say_findings(run: Run, as_json: bool, memo: bool = False) -> None:
    """The memo can stand for the list. What a `tree` run found is its tree."""
    if as_json:
        return say_json(run.tree or run.ranked())
    status = run.status
    say(Text(printable(status.question), "bold"), "")
    if tree := run.tree:
        say_tree(tree)
    elif memo or not status.grades:
        say_digest(run.digest)
    else:
        for rank, finding in enumerate(run.ranked(), 1):
            say(finding_text(finding, rank), "")
    if status.live:
        say("The run is live, so this is provisional.")
    spend = describe_spend(status.spend, status.cost_limit, status.call_limit)
    say(
        f"{status.reason} {spend}.".strip(),
        f"The run is in {run.path}. To review it: armchair view {quoted(run.path)}",
    )
    if memo and status.grades:
        say(f"To list every finding: armchair findings {quoted(run.path)}")
    if advice := how_to_check(status, run.path):
        say(" ".join(advice))
    if memo and not status.live and (command := run.command_to_read):
        say(f"To repeat it by reading (this sends the entities' names to Wikimedia): {command}")


def say_preview(preview: "Preview", as_json: bool) -> None:
    if as_json:
        return say_json(preview)
    if preview.hypothesis:
        say(f"First hypothesis: {preview.hypothesis}")
    more = preview.entities > len(preview.names)
    named = f"entities: {'; '.join(preview.names)}{' and more' * more}"
    say(f"{preview.entities:,} {named if preview.names else 'texts'}.", "")
    say(*(f"{heading(prop)}, {prop.kind}: {_how_made(prop)}" for prop in preview.properties))
    say(
        "",
        *["Values marked ~ are a model's estimates."] * any(p.is_asked for p in preview.properties),
    )
    first = "entity" if preview.names else "text"
    say_table([first, *(prop.label for prop in preview.properties)], preview.rows)
    say("", preview.forecast.sentence if preview.forecast else "Only its limits bound the calls.")


def _how_made(prop: Property) -> str:
    if prop.is_asked or (prop.supplied and not prop.phrases):
        return prop.question or "Given, not estimated."
    return definition(prop, simulated=bool(prop.options))


def say_status(status: Status) -> None:
    say(
        f"Command:   {status.command} {status.question}",
        f"State:     {status.state}. {status.reason}",
        f"Model:     {status.model}",
        f"Spend:     {describe_spend(status.spend, status.cost_limit, status.call_limit)}",
        f"Entities:  {status.entities:,}",
        f"Cells:     {counts(status.cells)}",
        *[f"Findings:  {counts(status.grades)}"] * (status.command in STUDIES),
        *(f"Testing:   {claim}" for claim in status.active),
        *(f"Steering:  {command_text(command)}" for command in status.commands),
    )


def say_finding_in_full(finding: FullAccount) -> None:
    say(finding_text(finding), *filter(None, [finding.examples]), "")
    if not finding.columns:
        return
    say(*(f"{title}: {text}" for title, text in finding.reasoning.items()))
    say(*filter(None, [finding.scope]))
    for each in finding.definitions:
        say(f"{each.role}: {each.heading}. {each.text}", f"   {each.cells}")
    for drawn, sampling in zip(finding.drawn, finding.samplings, strict=True):
        say(drawn, *[f"   Slices: {'; '.join(sampling.slices)}."] * bool(sampling.slices))
    say(*(f"{step.title}: {step.text}" for step in finding.steps))
    say(f"How far to trust it: {' '.join(finding.track_record)}")
    parts = ", ".join(f"{name} {part:.2f}" for name, part in finding.score_parts.items())
    say(f"Score: {finding.score:.2f} ({parts or 'not tested'}). {finding.why}")
    if finding.follow_ups:
        say(f"Follow-ups: {', '.join(finding.follow_ups)}")
    say("", *filter(None, [finding.rows_told, MARKS * bool(finding.estimates)]))
    say_table(
        ["entity", "part", *map(heading, finding.columns)],
        (
            [
                row.entity,
                row.part,
                *(
                    " ✔ ".join(cell_text(each, prop) for each in (cell, check) if each)
                    for (cell, check), prop in zip(row.cells(finding), finding.columns, strict=True)
                ),
            ]
            for row in finding.rows
        ),
    )


def _figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) < 1000 else amount(value)
    return "" if value is None else str(value)
