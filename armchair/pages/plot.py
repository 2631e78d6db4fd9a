"""Where a finding's entities go in its plot. A template draws it, so each point can be a link.

Places are percentages of the frame, so a plot fills any screen and its text keeps its size.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from armchair.memory.records import Association, Cell, Grounding, Property
from armchair.tools.text.figures import amount, shorten

from ..report.account import FullAccount, Row
from ..report.cells import cell_text, heading, trait_text

_SCREENS = {"wide": (560, 350, 10), "narrow": (250, 300, 4)}  # a frame's pixels, and its names
_MOST_POINTS = 600
_LETTER = 6.6  # pixels, about
_BINS = 4

Place = tuple[float, float]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    row: Row
    number: int  # of its row in the finding's table
    title: str
    truth: Place | None  # where the checked values put it


@dataclass(frozen=True)
class Label:
    point: Point
    text: str
    rightwards: bool
    screen: str


@dataclass(frozen=True)
class Plot:
    points: list[Point]
    labels: list[Label]
    trend: list[Place]  # the typical outcome in each band of the exposure
    x: "Axis"
    y: "Axis"
    left_out: int  # of a large table


@dataclass(frozen=True)
class Bar:
    name: str
    share: float
    against: float
    interval: tuple[float, float] | None = None


class Axis:
    """Numbers go on a plain or log scale. Anything else is a band for each answer."""

    def __init__(self, prop: Property, cells: Sequence[Cell], upright: bool, years: bool) -> None:
        self._upright = upright
        estimated = any(cell.origin == "model" for cell in cells)
        self.title = heading(prop) + (
            ", simulated mean" if prop.is_survey_question else ", estimated" * estimated
        )
        self.bands = (
            prop.levels if prop.kind == "category" else ["no", "yes"] * (prop.kind == "binary")
        )
        # A trait's levels, in words. An answer's mean falls between them.
        self._levels = {} if prop.question or upright or self.bands else prop.options
        self._codes = sorted(self._levels.values())
        # Words are set beside the frame, where they have room to wrap.
        self.names = prop.levels if prop.kind == "category" else []
        self.names = self.names or sorted(self._levels, key=self._levels.__getitem__)
        values = [float(cell.measurement or 0) for cell in cells if not self.bands]
        self._jitter = 0.12 * (prop.kind == "ordinal" and all(v.is_integer() for v in values))
        low, high = (min(values), max(values)) if values else (-0.5, len(self.bands) - 0.5)
        if self.bands:
            self._jitter = 0.28
        if prop.kind == "binary" and any(cell.expected is not None for cell in cells):
            self.title += ": the chance of yes"
            low, high, self._jitter = -0.1, 1.1, 0.04
        self._log = not (self.bands or self.names or years) and low > 0 and high > 50 * low
        self.title += " (log scale)" * self._log
        low, high = map(self._scaled, (low, high))
        margin = 0 if self.bands else 0.06 * (high - low) + self._jitter or 1
        self._low, self._high = low - margin, high + margin
        if self.names:
            self._low, self._high = -0.5, len(self.names) - 0.5

    @property
    def crowding(self) -> str:
        """The widest screen on which its names do not fit side by side."""
        longest = max((len(word) for name in self.names for word in name.split()), default=0)
        needed = len(self.names) * (longest + 1) * _LETTER
        return next((screen for screen, (width, *_) in _SCREENS.items() if needed > width), "")

    def place(self, cell: Cell, shake: float = 0) -> float:
        """`shake`, from -1 to 1, parts the points that would cover each other."""
        value = self.bands.index(cell.label) if cell.label else float(cell.measurement or 0)
        return self._percent(self._scaled(value) + shake * self._jitter)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        if self.names:
            return [(self._percent(place), "") for place in range(len(self.names))]
        if self.bands:
            return [(self._percent(place), band) for place, band in enumerate(self.bands)]
        marks = round_marks(self._low, self._high, least_step=1 if self._log else 0)
        return [(self._percent(mark), compact(10**mark if self._log else mark)) for mark in marks]

    def _percent(self, scaled: float) -> float:
        share = (scaled - self._low) / (self._high - self._low)
        return round(100 * (1 - share if self._upright else share), 2)

    def _scaled(self, value: float) -> float:
        if self._codes:
            return float(np.interp(value, self._codes, range(len(self._codes))))
        return math.log10(value) if self._log else value


def lay_out(finding: FullAccount) -> Plot | None:
    across, up = finding.exposure, finding.outcome
    if not finding.is_correlation:
        return None
    complete = [
        (number, row, row.exposure, row.outcome)
        for number, row in enumerate(finding.rows)
        if row.exposure and row.outcome and None not in (row.exposure.answer, row.outcome.answer)
    ]
    if not (across and up and complete):
        return None
    rng = random.Random(0)
    rows = rng.sample(complete, min(len(complete), _MOST_POINTS))
    x, y = (
        Axis(
            prop,
            [cell for _, row, *_ in rows for cell in row.cells(finding)[side] if cell],
            side == 1,
            finding.kind == "trend" and side == 0,
        )
        for side, prop in enumerate((across, up))
    )
    points = []
    for number, row, first, second in rows:
        dx, dy = rng.uniform(-1, 1), rng.uniform(-1, 1)
        title, truth = f"{row.entity}: {cell_text(first, across)}, {cell_text(second, up)}", None
        if any(row.checks):
            true_x, true_y = row.checks[0] or first, row.checks[1] or second
            title += f"; checked: {cell_text(true_x, across)}, {cell_text(true_y, up)}"
            truth = x.place(true_x, dx), y.place(true_y, dy)
        points.append(Point(x.place(first, dx), y.place(second, dy), row, number, title, truth))
    trend = [] if up.kind == "category" else _trend([row[2:] for row in rows], x, y)
    labels = [] if finding.simulated else _labels(points)
    in_front = sorted(points, key=lambda point: point.truth is not None)
    return Plot(in_front, labels, trend, x, y, len(complete) - len(rows))


def bars(finding: FullAccount) -> list[Bar]:
    """A share at each step, or each type's share against what chance would give."""
    tests = {test.part: test.result for test in finding.tests}
    if finding.kind == "share":
        steps: dict[str, Association | Grounding] = {
            f"{part.capitalize()}, {each.n:,} entities": each for part, each in tests.items()
        }
        steps |= {f"Corrected with {g.checked:,} checked": g for g in finding.groundings[-1:]}
        return [Bar(name, r.effect, finding.baseline, r.interval) for name, r in steps.items()]
    props, last = {prop.id: prop for prop in finding.columns}, list(tests.values())[-1:]
    return [
        Bar(
            "; ".join(trait_text(trait, props[trait.property_id]) for trait in each.traits),
            each.members / result.n,
            each.expected,
        )
        for result in last
        for each in result.types
    ]


def _trend(pairs: list[tuple[Cell, Cell]], x: Axis, y: Axis) -> list[Place]:
    places = [(x.place(first), y.place(second), first.answer) for first, second in pairs]
    places.sort(key=lambda place: place[0])
    size = math.ceil(len(places) / _BINS)
    groups = [places[start : start + size] for start in range(0, len(places), size)]
    if x.bands:
        answers = dict.fromkeys(answer for _, _, answer in places)
        groups = [[place for place in places if place[2] == answer] for answer in answers]
    typical = fmean if y.bands else median
    return [
        (median(place[0] for place in group), round(typical([place[1] for place in group]), 2))
        for group in groups
    ]


def _labels(points: list[Point]) -> list[Label]:
    """Names for the loneliest points, where they cover no other point or name."""
    at = np.array([complex(point.x, point.y) for point in points])
    solitude = np.sort(abs(at[:, None] - at))[:, 1:4].sum(axis=1)
    loneliest = [points[place] for place in np.argsort(-solitude, kind="stable")[:30]]
    places = [(p.x, p.y) for p in points] + [p.truth for p in points if p.truth]
    labels: list[Label] = []
    for screen, (width, height, most) in _SCREENS.items():
        dot, line, own = 400 / width, 1200 / height, list[Label]()
        taken = [(x - dot, x + dot, y) for x, y in places]
        for point in loneliest:
            text = shorten(point.row.entity, 22)
            length = 100 * _LETTER * len(text) / width
            beside = [(a, b) for a, b, y in taken if -line < y - point.y < line]
            for left in (point.x + 2 * dot, point.x - 2 * dot - length):
                right = left + length
                if left > 0 and right < 100 and not any(a < right and left < b for a, b in beside):
                    own.append(Label(point, text, left > point.x, screen))
                    taken.append((left, right, point.y))
                    break
            if len(own) == most:
                break
        labels += own
    return labels


def round_marks(low: float, high: float, least_step: float = 0) -> list[float]:
    rough = (high - low) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(next(power * each for each in (1, 2, 5, 10) if power * each >= rough), least_step)
    return [mark * step for mark in range(math.ceil(low / step), math.floor(high / step) + 1)]


def compact(number: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k")):
        if abs(number) >= size:
            return f"{amount(number / (1e3 if letter == 'k' else size))}{letter}"
    return amount(number, 6)
