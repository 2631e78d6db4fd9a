"""What the table of an outcome's explanations comes to, in a few sentences."""

import math

from armchair.agent.evidence.sentences import is_or_are
from armchair.memory.records import SUPPORTED
from armchair.tools.text.figures import amount, listed, plural, with_unit
from armchair.tools.text.phrases import having

from .answer import Answer, Explanation, answers, as_text, is_clear
from .report import Report
from .tally import BY_WHOM

_NAMED, _LEADS, _PHRASES = 3, 2, 2


def what_held(answer: Answer, whose: str, other_levels: list[Answer]) -> str:
    """Those of the best grade that any row has, counted among all that the outcome was given."""
    tested = [row for row in answer.best_first if row.r and row.grade]
    elsewhere = [row for table in other_levels for row in table.rows if row.r and row.grade]
    count = plural(len(tested + elsewhere), "explanation")
    if not tested:
        waiting = any(row.grade is None for row in answer.rows)
        why = "is tested yet" if waiting else "could be measured"
        return f"No explanation of {answer.quantity} {why}."
    best = [row for row in tested if row.grade == tested[0].grade]
    if (grade := best[0].grade) not in SUPPORTED:
        what = answer.outcome.label if elsewhere else answer.quantity
        so_far = " so far" * any(row.grade is None for row in answer.rows)
        none = f"In {whose}, none of {count} of {what} held{so_far}."
        return (
            f"{none} As a lead, it is {_ways(answer, best[:_LEADS])}." if grade == "lead" else none
        )
    held = sum(row.grade in SUPPORTED for row in tested)
    by_whom, verb = (
        BY_WHOM[grade],
        "is" if answer.unit == "percentage points" else is_or_are(answer.quantity),
    )
    if answer.of_texts:
        best = tested[:held]
        by_whom = _by_whom_in_texts(best[:_NAMED])
    said = f"{by_whom.capitalize()}, {answer.quantity} {verb} {_ways(answer, best[:_NAMED])}."
    also = sum(row.grade in SUPPORTED for row in elsewhere)
    more = f" {also} more held for another {answer.outcome.label}." * bool(also)
    return f"{said} Of {count}, {held} held{' for this' * bool(also)}{_together(answer)}.{more}"


def what_is_ruled_out(answer: Answer) -> str:
    """Down to the size that the intervals allow, for the narrowest and for the rest."""
    bounds = sorted(
        (max(map(abs, span[1:])), _named(row))
        for row in answer.rows
        if row.grade == "not_found" and (span := answer.spans(row)[0]) and span[1] * span[2] <= 0
    )
    named = 1 if answer.of_texts else _NAMED  # each may be a list of words itself
    said, narrowest, rest = [], bounds[:named], bounds[named:]
    if narrowest:
        names = listed([name for _, name in narrowest])
        what = "difference" if answer.in_own_units else "correlation"
        others = (
            f", and {_under(answer, rest[-1][0])} for {plural(len(rest), 'other')}" if rest else ""
        )
        said.append(f"Any {what} is {_under(answer, narrowest[-1][0])} for {names}{others}.")
    if artefacts := sum(row.grade == "artefact" for row in answer.rows):
        said.append(f"{plural(artefacts, 'seems', 'seem')} to hold only by an artefact.")
    return " ".join(said)


def so_far(report: Report, seconds_left: float) -> str:
    """For a run under way, in correlations, which need no test. Empty once every row has one."""
    for answer in (each for each in answers(report) if any(not row.grade for row in each.rows)):
        rows = [row.but(alone=None, joint=None) for row in answer.rows]
        left = f"About {plural(math.ceil(seconds_left / 60), 'minute')} left for these."
        return as_text(answer.but(rows=rows, note=f"Nothing under way is a finding yet. {left}"))
    return ""


def _by_whom_in_texts(rows: list[Explanation]) -> str:
    read = [row for row in rows if not row.prop.phrases]
    if not read:
        return "as counted"
    if all(row.grade == "checked" for row in read):
        return "as your labels bear out"
    return "as the model reads them" if read == rows else "as counted, or read by the model"


def _named(row: Explanation) -> str:
    """Phrases have their own quotation marks."""
    return f"texts {_group(row)}" if row.prop.phrases else f'"{row.label}"'


def _group(row: Explanation) -> str:
    """The table has every phrase."""
    if len(phrases := row.prop.phrases) <= _PHRASES:
        return row.group
    first = having(phrases[:_PHRASES]).replace(" or ", ", ")
    return row.group.replace(having(phrases), f"{first} or the like")


def _ways(answer: Answer, rows: list[Explanation]) -> str:
    groups: dict[str, list[str]] = {}
    for place, row in enumerate(rows):
        assert row.r is not None
        size, span = "", answer.spans(row)[0]
        if span and answer.in_own_units and span[0] * row.r[0] > 0:
            number = f"{abs(span[0]):,.{answer.decimals}f}"
            size = f" (by {with_unit(number, answer.unit)})"
        whom = "those" if place else answer.population
        groups.setdefault("higher" if row.r[0] > 0 else "lower", []).append(
            f"{whom} {_group(row)}{size}"
        )
    return ", and ".join(f"{way} among {listed(own)}" for way, own in groups.items())


def _together(answer: Answer) -> str:
    joint = [(row, row.joint) for row in answer.rows if row.grade in SUPPORTED and row.joint]
    if not joint:
        return ""
    left = [
        _named(row)
        for row, size in joint
        if is_clear(size) and row.r and size.difference * row.r[0] > 0
    ]
    beside = f"beside {listed(['the others', *answer.controls])}"
    held = sum(row.grade in SUPPORTED for row in answer.rows)
    if len(left) == held:
        return f", even {beside}"
    if held == 1:
        return f", but it no longer shows {beside}"
    which = f"only {len(left)} of those" if left else "none"
    if 0 < len(left) <= _NAMED and not answer.of_texts:
        which = f"only {listed(left)}"
    return f", but {which} still {'show' if left[1:] else 'shows'} {beside}"


def _under(answer: Answer, bound: float) -> str:
    scale = 10**answer.decimals
    size = amount(math.ceil(bound * scale) / scale, 12)
    return f"under {with_unit(size, answer.unit * answer.in_own_units)}"
