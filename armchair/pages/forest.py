"""Where each explanation goes in the figure of an answer. A template draws it."""

from dataclasses import dataclass

from armchair.memory.records import SUPPORTED
from armchair.tools.text.figures import shorten

from ..report.answer import Answer, Span
from .plot import compact, round_marks

ROW, TOP = 30, 62  # pixels
LEFT, RIGHT, WIDTH = 262, 542, 810  # of the intervals' frame, and of the whole
_LETTERS, _MOST_ROWS = 38, 40


@dataclass(frozen=True)
class Line:
    y: int
    id: str
    label: str
    texts: list[str]  # as in the table
    held: bool
    alone: Span | None  # in pixels
    joint: Span | None


@dataclass(frozen=True)
class Forest:
    lines: list[Line]
    ticks: list[tuple[float, str]]
    zero: float
    bottom: int


def forest(answer: Answer) -> Forest:
    answer = answer.but(rows=answer.rows[:_MOST_ROWS])
    spans = [answer.spans(row) for row in answer.rows]
    ends = [0.0, *(end for pair in spans for span in pair if span for end in span)]
    margin = 0.03 * (max(ends) - min(ends)) or 1
    low, high = min(ends) - margin, max(ends) + margin

    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - low) / (high - low), 1)

    def placed(span: Span | None) -> Span | None:
        return span and (x(span[0]), x(span[1]), x(span[2]))

    lines = [
        Line(
            TOP + ROW * n,
            row.id,
            shorten(row.label, _LETTERS),
            texts,
            row.grade in SUPPORTED,
            placed(alone),
            placed(joint),
        )
        for n, (row, texts, (alone, joint)) in enumerate(
            zip(answer.rows, answer.lines, spans, strict=True)
        )
    ]
    ticks = [(x(mark), compact(mark)) for mark in round_marks(low, high)]
    return Forest(lines, ticks, x(0), TOP + ROW * len(lines) - ROW // 2)
