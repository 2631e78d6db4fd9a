"""What a finding in full adds: its plan, its definitions, and its evidence step by step."""

from collections import Counter
from collections.abc import Sequence

from armchair.agent.evidence.grading import Dossier
from armchair.memory.records import (
    Cell,
    Challenge,
    Design,
    Finding,
    Grounding,
    Plan,
    Property,
    Sampling,
    Test,
)
from armchair.tools.frames.base import describe_frame, describe_naming
from armchair.tools.text.figures import listed, statistic

from .account import Definition, Row, Step
from .cells import answers, counts, definition, heading
from .terms import effect_text

_TITLES = {
    "definition": "Definition",
    "knowledge": "What the model knows",
    "earlier": "Earlier explanations",
    "sources": "Sources",
    "missing": "Gaps",
    "placebo": "A made-up property",
}


def told(challenges: Sequence[Challenge]) -> list[Challenge]:
    """Exceptions are named with the examples, from the cells as they now stand."""
    return [each for each in challenges if each.text and each.kind != "exceptions"]


def reasoning(plan: Plan | None) -> dict[str, str]:
    if plan is None:
        return {}
    rivals = " ".join(f"{each.rstrip('.')}." for each in plan.rivals)
    said = {"Why it matters": plan.reason, "Other explanations": rivals}
    return {title: text for title, text in said.items() if text}


def scope(finding: Finding, design: Design, props: Sequence[Property]) -> str:
    """Empty for a plain test."""
    among = f"only {finding.population} {design.subgroup.description}" if design.subgroup else ""
    others = " and ".join(prop.label for prop in props if prop.id in design.covariate_ids)
    parts = [among and f"covers {among}", others and f"allows for {others}"]
    return f"The test {', and '.join(filter(None, parts))}." if any(parts) else ""


def definitions(
    finding: Finding, design: Design, props: Sequence[Property], rows: Sequence[Row]
) -> list[Definition]:
    roles = ["Exposure", "Outcome"] if design.is_correlation else ["Trait"] * len(design.side_ids)
    roles += ["Allowed for"] * len(design.covariate_ids) + ["Defines the subgroup"]
    table, found = [row.cells(finding) for row in rows], []
    for place, prop in enumerate(props):
        cells, text = [row[place][0] for row in table], definition(prop, finding.simulated)
        if spread := answers(cells, prop):
            text += f" Answers: {spread}."
        states = f"Cells: {counts(Counter(_state(cell, prop) for cell in cells))}."
        found.append(Definition(role=roles[place], heading=heading(prop), text=text, cells=states))
    return found


def how_drawn(sampling: Sampling) -> str:
    if sampling.frame:
        return describe_frame(sampling)
    if not sampling.slices:
        return f"{sampling.description}."
    return "Being rare, these were named apart. " * bool(sampling.group_id) + describe_naming(
        sampling
    )


def steps(
    finding: Finding, dossier: Dossier, q: float | None, checked_q: float | None
) -> list[Step]:
    found = [_test(test, finding, dossier, q or 0) for test in _first_and_last(dossier.tests)]
    for each in told(dossier.challenges):
        step = Step(title=_TITLES.get(each.kind, "Follow-up"), text=each.text, passed=each.passed)
        result = each.result
        found.append(step.but(effect=result.effect, interval=result.interval) if result else step)
    # An earlier version of a look would show a typo that has since been mended.
    for each_look in {grounding.look: grounding for grounding in dossier.groundings}.values():
        found.append(_look(each_look, finding, each_look is dossier.grounding, checked_q or 0))
    return found


def _state(cell: Cell | None, prop: Property) -> str:
    if cell is None:
        return "empty"
    if cell.state == "inferred":
        return "inferred by a probe"
    if prop.phrases and cell.state == "given":
        return "counted"
    return "read" if cell.was_read and cell.answer is not None else cell.state


def _first_and_last(tests: list[Test]) -> list[Test]:
    """Each part as first tested and, if corrections that still stand changed it, as it is now."""
    first = {test.part: test for test in reversed(tests)}
    last = {test.part: test for test in tests}
    revised = [test for part, test in last.items() if test.result != first[part].result]
    return [test for test in tests if test in (*first.values(), *revised)]


def _test(test: Test, finding: Finding, dossier: Dossier, q: float) -> Step:
    result, fixed = test.result, dossier.registration
    claimed = f"a {'positive' if result.direction > 0 else 'negative'} effect"
    if finding.kind == "share":
        claimed = f"a share {'above' if result.direction > 0 else 'below'} {finding.baseline:.0%}"
    method, figures = result.method[0].upper() + result.method[1:], statistic(result, finding.kind)
    text = f"{method}, in {result.n:,} of {test.entities:,} entities: {figures}."
    either = ", allowing for the other way too" * (result.tries > 1)
    text += f" p = {result.p:.2g} for {claimed}{either}."
    if result.wordings:
        text += f" In each wording, r = {', '.join(f'{r:.2f}' for r in result.wordings)}."
    if test.part == "exploration" and finding.origin == "mined":
        text += " It was picked from many pairs, so this proves nothing."
    decides = test.part == "confirmation" and result == dossier.deciding[-1].result
    if decides and fixed:
        if dossier.hypothesis.seen is not None:
            text += (
                " It was added after results were seen, so it has only the confirmation entities, "
                f"and {fixed.error_share:.0%} of the error that is allowed."
            )
        elif fixed.error_share < 1:
            text += (
                f" This is stage {fixed.stage} of a test that may go on with more entities, so it "
                f"has {fixed.error_share:.0%} of the error that is allowed."
            )
        if finding.p is not None:  # or a later stage has its place in the budget
            text += f" Allowing for all the run's tests, p = {q:.2g}."
        if fixed.power is not None:
            text += (
                " It was fixed beforehand, and given a chance of "
                f"{min(fixed.power, 0.99):.0%} of showing an effect like the first."
            )
    return Step(
        title=("Test" if finding.sweep_id else test.part.capitalize())
        + ", revised" * bool(test.revision),
        text=f"{test.revision}. {text}" if test.revision else text,
        passed=finding.in_estimates if decides else None,
        effect=result.effect,
        interval=result.interval,
    )


def _look(grounding: Grounding, finding: Finding, decides: bool, q: float) -> Step:
    errors = [
        f"{error.column} agreed in {error.agreement:.0%}"
        + (f" (rank r {error.rank_r:.2f})" if error.rank_r is not None else "")
        for error in grounding.errors
    ]
    tried = f", of {grounding.look} that were looked up" * (grounding.look != grounding.checked)
    text = (
        f"{grounding.checked} of the {finding.n:,} entities were checked{tried}. Before, "
        f"{effect_text(grounding.before, finding.kind)}; "
        f"corrected, {statistic(grounding, finding.kind)}."
    )
    text += f" Against the checked values, {listed(errors)}." if errors else ""
    if decides:
        text += f" p = {grounding.p:.2g}."
        text += f" Allowing for all the run's tests, p = {q:.2g}." * (finding.p is not None)
    return Step(
        title="Checked, revised" if grounding.revision else "Checked",
        text=text,
        passed=finding.in_sources if decides else None,
        effect=grounding.effect,
        interval=grounding.interval,
    )
