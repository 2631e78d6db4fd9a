"""What the table of an outcome's explanations comes to, in a few sentences."""

import math

from armchair.memory.records import SUPPORTED
from armchair.tools.text.figures import amount, listed, plural, with_unit

from .answer import Answer, Explanation, answers, as_text, is_clear
from .report import Report
from .tally import BY_WHOM

_NAMED = 3


def what_held(answer: Answer, whose: str) -> str:
    """Those of the best grade that any row has."""
    tested = [row for row in answer.rows if row.r and row.grade]
    count = plural(len(tested), "explanation")
    if not tested:
        waiting = any(row.grade is None for row in answer.rows)
        why = "is tested yet" if waiting else "could be measured"
        return f"No explanation of {answer.quantity} {why}."
    best = [row for row in tested if row.grade == tested[0].grade]
    if (grade := best[0].grade) not in SUPPORTED:
        none = f"In {whose}, nothing clearly explains {answer.quantity}, of {count} tested."
        return f"{none} As a lead, it is {_ways(answer, best[:1])}." if grade == "lead" else none
    held = sum(row.grade in SUPPORTED for row in tested)
    said = f"{BY_WHOM[grade].capitalize()}, {answer.quantity} is {_ways(answer, best[:_NAMED])}."
    return f"{said} Of {count}, {held} held{_together(answer)}."


def what_is_ruled_out(answer: Answer) -> str:
    """Down to the size that the intervals allow, for the narrowest and for the rest."""
    bounds = sorted(
        (max(map(abs, span[1:])), row.label)
        for row in answer.rows
        if row.grade == "not_found" and (span := answer.spans(row)[0])
    )
    said, narrowest, rest = [], bounds[:_NAMED], bounds[_NAMED:]
    if narrowest:
        names = " or ".join(f'"{label}"' for _, label in narrowest)
        said.append(f"For {names}, {_beyond(answer, narrowest[-1][0])}.")
    if rest:
        said.append(f"For {plural(len(rest), 'other')}, {_beyond(answer, rest[-1][0])}.")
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
            f"{whom} {row.group}{size}"
        )
    return ", and ".join(f"{way} among {listed(own)}" for way, own in groups.items())


def _together(answer: Answer) -> str:
    joint = [(row, row.joint) for row in answer.rows if row.grade in SUPPORTED and row.joint]
    if not joint:
        return ""
    left = [
        f'"{row.label}"'
        for row, size in joint
        if is_clear(size) and row.r and size.difference * row.r[0] > 0
    ]
    beside = f"beside {listed(['the others', *answer.controls])}"
    if len(left) in (0, len(joint)) or len(left) > _NAMED:
        return f", and {len(left) or 'none'} still {'show' if left[1:] else 'shows'} {beside}"
    return f", but only {listed(left)} still {'show' if left[1:] else 'shows'} {beside}"


def _beyond(answer: Answer, bound: float) -> str:
    if not answer.in_own_units:
        return f"a correlation beyond {bound:.2f}"
    places = answer.decimals
    size = amount(math.ceil(bound * 10**places) / 10**places, 12)
    return f"a difference of over {with_unit(size, answer.unit)}"
