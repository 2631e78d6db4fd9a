"""Where each explanation goes in the figure of an answer. A template draws it.

Places are percentages of the intervals' frame.
"""

from dataclasses import dataclass

from armchair.memory.records import SUPPORTED

from ..report.answer import Answer, Explanation
from ..report.terms import Span
from .plot import compact, round_marks


@dataclass(frozen=True)
class Line:
    row: Explanation
    texts: list[str]  # as in the table
    held: bool
    alone: Span | None
    joint: Span | None


@dataclass(frozen=True)
class Forest:
    lines: list[Line]
    ticks: list[tuple[float, str]]
    zero: float


def forest(answer: Answer, most_rows: int | None = None) -> Forest:
    answer = answer.but(rows=answer.rows[:most_rows])
    spans = [answer.spans(row) for row in answer.rows]
    ends = [0.0, *(end for pair in spans for span in pair if span for end in span)]
    margin = 0.03 * (max(ends) - min(ends)) or 1
    low, high = min(ends) - margin, max(ends) + margin

    def x(value: float) -> float:
        return round(100 * (value - low) / (high - low), 2)

    def placed(span: Span | None) -> Span | None:
        return span and (x(span[0]), x(span[1]), x(span[2]))

    lines = [
        Line(row, texts, row.grade in SUPPORTED, placed(alone), placed(joint))
        for row, texts, (alone, joint) in zip(answer.rows, answer.lines, spans, strict=True)
    ]
    return Forest(lines, [(x(mark), compact(mark)) for mark in round_marks(low, high)], x(0))
