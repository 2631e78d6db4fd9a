"""A paper's main table: one outcome, and a row for each explanation that was tried."""

import math
from itertools import zip_longest
from statistics import median
from textwrap import wrap
from typing import Any

from armchair.agent.evidence.grading import must_be_new
from armchair.agent.evidence.labels import Labelling
from armchair.agent.evidence.sentences import amount_in, describing, side_of, those_who
from armchair.memory.records import (
    SUPPORTED,
    Association,
    Contrast,
    Design,
    Finding,
    Glimpse,
    Grade,
    Hypothesis,
    Origin,
    Population,
    Property,
    Recollection,
    Record,
    Registration,
    Size,
    Sweep,
    Test,
)
from armchair.memory.store import Store
from armchair.tools.text.figures import listed, plural, shown_unit

from .codes import code_of
from .provenance import proposed_by
from .report import Report
from .terms import Span

COLUMNS = ["outcome", "explanation", "question", "origin", "n", "effect", "low", "high"]
COLUMNS += ["joint_effect", "joint_low", "joint_high", "grade", "finding", "compares"]
COLUMNS += ["r", "r_low", "r_high"]
COLUMNS += ["memory_effect", "memory_low", "memory_high", "memory_grade", "proposed_by", "share"]
_RESULTS = ["Alone", "Together", "Grade"]
_PRINTED, _WIDEST_LABEL = 30, 44


class Explanation(Record):
    id: str  # of its finding
    prop: Property
    label: str  # of its upper side: "were the eldest child"
    group: str  # the same after a noun: "who were the eldest child"
    origin: Origin
    proposed_by: str = ""  # and when: "assistant, after results"
    is_from_outside: bool = False  # an assistant's, or added to the run
    grade: Grade | None  # None until it is tested
    stopped: bool = False  # as hopeless, before all its entities were filled
    n: int = 0
    share: float | None = None  # of its texts, that have the trait
    r: Span | None = None
    alone: Contrast | None = None
    joint: Contrast | None = None
    remembered: Recollection | None = None  # the same row, in the run from memory that this repeats

    @property
    def is_corrected(self) -> bool:
        return bool(self.alone and self.alone.checked)


class Answer(Record):
    outcome: Property
    population: str
    quantity: str  # that differs: "lifespan", or "the share who were deposed"
    unit: str  # as shown; a share is in percentage points
    rows: list[Explanation]  # the claim that was asked, and then the best first
    controls: list[str]  # of the joint regression
    note: str

    @property
    def best_first(self) -> list[Explanation]:
        return sorted(self.rows, key=_order)

    @property
    def of_texts(self) -> bool:
        return any(row.prop.is_of_texts for row in self.rows)

    @property
    def in_own_units(self) -> bool:
        return any(row.alone for row in self.rows)

    @property
    def title(self) -> str:
        if not self.in_own_units:
            return f"Correlation with {self.quantity}"
        return f"Difference in {self.quantity}{f', in {self.unit}' * bool(self.unit)}"

    def spans(self, row: Explanation) -> tuple[Span | None, Span | None]:
        """Alone and together, as they are shown."""
        if not self.in_own_units:
            return row.r, None
        return _span(row.alone, self._scale), _span(row.joint, self._scale)

    @property
    def _scale(self) -> int:
        return 100 if self.outcome.kind in ("binary", "category") else 1

    @property
    def headers(self) -> list[str]:
        remembered = ["From memory"] * any(row.remembered for row in self.rows)
        proposed = ["Proposed by"] * any(row.is_from_outside for row in self.rows)
        return ["Explanation", "n", *["Share"] * self.of_texts, *_RESULTS, *remembered, *proposed]

    @property
    def decimals(self) -> int:
        """Enough for two digits of a typical interval's width."""
        widths = [span[2] - span[1] for row in self.rows if (span := self.spans(row)[0])]
        return max(1 - math.floor(math.log10(median(widths or [1]) or 1)), 0)

    @property
    def lines(self) -> list[list[str]]:
        """Under `headers`."""
        places, headers = self.decimals, self.headers

        def said(span: Span | None) -> str:
            return "{0:+z,.{3}f} ({1:z,.{3}f} to {2:z,.{3}f})".format(*span, places) if span else ""

        def from_memory(earlier: Recollection | None) -> str:
            size = _span(earlier.alone, self._scale) if earlier and self.in_own_units else None
            grade = (earlier and earlier.grade) or ""
            return ", ".join(filter(None, [said(size), grade.replace("_", " ")]))

        return [
            [
                row.label,
                f"{row.n:,}{'*' * row.stopped}{'†' * row.is_corrected}" if row.n else "",
                *[_percent(row.share)] * ("Share" in headers),
                *map(said, self.spans(row)),
                (row.grade or "under way").replace("_", " "),
                *[from_memory(row.remembered)] * ("From memory" in headers),
                *[row.proposed_by] * ("Proposed by" in headers),
            ]
            for row in self.rows
        ]

    @property
    def records(self) -> list[list[Any]]:
        """Under `COLUMNS`, in the outcome's stored units: a share is from 0 to 1."""
        return [
            [
                *(self.outcome.name, row.prop.name, row.prop.question, row.origin, row.n),
                *(_span(row.alone) or [None] * 3),
                *(_span(row.joint) or [None] * 3),
                *(row.grade, row.id, f"{self.quantity}: {_compared(row)} against the rest"),
                *(row.r or [None] * 3),
                *(_span(row.remembered.alone if row.remembered else None) or [None] * 3),
                row.remembered and row.remembered.grade,
                *(row.proposed_by, row.share),
            ]
            for row in self.rows
        ]


def answers(report: Report, outcome_id: str | None = None) -> list[Answer]:
    """One for each outcome of a sweep or, in a run with none, of any plain test of two columns."""
    store = report.store.in_brief()
    sweeps = [id for (id,) in store.fields(Sweep, "id")]
    which: dict[str, Any] = {"sweep_id": sweeps} if sweeps else {}
    if outcome_id:
        which["id"] = [id for (id,) in store.fields(Design, "id", outcome_id=outcome_id)]
    store.expect(ids := [id for (id,) in store.fields(Hypothesis, "id", **which)])
    designs = [d for d in store.all(Design, id=ids) if d.is_correlation and not d.curved]
    store.expect(id for design in designs for id in design.side_ids)
    tables: dict[tuple[str, str | None], list[Explanation]] = {}
    population = {each.id: each for each in store.all(Population)}
    for design in designs:
        if design.subgroup or store.count(Registration, extends=design.id):
            continue
        result, stopped = _result(store, design.id)
        prop = store.get(Property, design.exposure_id)
        if row := _row(store, design.id, prop, population[prop.population_id], result):
            key = design.outcome_id, result.levels[1] if result else None
            tables.setdefault(key, []).append(row.but(stopped=stopped))
    return [
        _table(
            store, (prop := store.get(Property, id)), level, population[prop.population_id], rows
        )
        for (id, level), rows in tables.items()
    ]


def as_text(answer: Answer) -> str:
    lines = [[*line, row.id] for line, row in zip(answer.lines, answer.rows, strict=True)]
    table = [[*answer.headers, ""]]
    for label, *figures in lines[:_PRINTED]:
        parts = wrap(label, _WIDEST_LABEL, subsequent_indent="  ")
        table += map(list, zip_longest(parts, *([each] for each in figures), fillvalue=""))
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    rows = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True))
    more = [f"And {len(lines) - _PRINTED:,} more, which an export has."] * (len(lines) > _PRINTED)
    return "\n  ".join([answer.title, *rows, *more, answer.note])


def _result(store: Store, id: str) -> tuple[Association | None, bool]:
    """Of its deciding test, or else so far; and whether it was stopped."""
    tests = store.all(Test, hypothesis_id=id)
    for test in ([each for each in tests if each.part == "confirmation"] or tests)[-1:]:
        return test.result, test.stopped
    glimpse = store.find(Glimpse, id)
    return glimpse.result if glimpse else None, False


def _row(
    store: Store, id: str, prop: Property, population: Population, result: Association | None
) -> Explanation | None:
    hypothesis, finding = store.get(Hypothesis, id), store.find(Finding, id)
    if hypothesis.state == "dropped" or not (finding or hypothesis.sweep_id):
        return None
    side = side_of(store, prop, result.levels[0] if result else None, upper=True)
    group, size = describing(population, side), store.find(Size, id)
    row = Explanation(
        id=id,
        prop=prop,
        label=group.removeprefix("with ") if amount_in(side) else side.phrase or side.name,
        group=group,
        origin=hypothesis.origin,
        proposed_by=proposed_by(hypothesis),
        is_from_outside=must_be_new(hypothesis),
        grade=finding.grade if finding else None,
        remembered=_remembered(store, id, result),
    )
    if result is None or row.grade == "unmeasurable":
        return row
    row = row.but(n=result.n, r=(result.effect, *result.interval))
    if prop.is_of_texts:
        row = row.but(share=_share_as_tested(store, id, prop))
    if finding and finding.interval:
        row = row.but(r=(finding.effect, *finding.interval))
    if size:
        row = row.but(alone=size.alone, joint=size.joint)
        code = (
            code_of(store, Labelling.load(store, prop)) if prop.coded and row.is_corrected else None
        )
        return row.but(share=code.prevalence[0]) if code and code.prevalence else row
    return row if hypothesis.sweep_id else row.but(alone=result.contrast)


def _share_as_tested(store: Store, id: str, prop: Property) -> float | None:
    share: float | None = store.rows(
        "SELECT avg(value) FROM cells WHERE property_id = ? AND id IN "
        "(SELECT unnest(arg_max(cell_ids, seq)::TEXT[]) FROM tests WHERE hypothesis_id = ?)",
        prop.id,
        id,
    )[0][0]
    return share


def _percent(share: float | None) -> str:
    return "" if share is None else "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _remembered(store: Store, id: str, result: Association | None) -> Recollection | None:
    """With no size where the two runs compared different levels of a category."""
    for earlier in store.all(Recollection, hypothesis_id=id):
        differ = result and earlier.result and result.levels != earlier.result.levels
        return earlier.but(alone=None) if differ else earlier
    return None


def _table(
    store: Store, prop: Property, level: str | None, population: Population, rows: list[Explanation]
) -> Answer:
    rows = sorted(rows, key=lambda row: (row.origin != "asked", _order(row)))
    sizes = store.all(Size, id=[row.id for row in rows])
    controls = store.each(Property, sizes[0].control_ids) if sizes else []
    quantity, unit = prop.label, shown_unit(prop) or "points" * (prop.kind == "ordinal")
    if prop.kind in ("binary", "category"):
        who = f'with {prop.label} "{level}"' if level else those_who(store, population, prop)
        quantity = f"the share {who}" if who else f'the share marked "{prop.label}"'
        unit = "percentage points"
    findings = store.all(Finding, id=[row.id for row in rows])
    signs = [f"Each yes to these is a point: {' '.join(prop.indicators)}"] * bool(prop.indicators)
    labels = [each.label for each in controls]
    return Answer(
        outcome=prop,
        population=population.name,
        quantity=quantity,
        unit="percentage points" if unit == "%" else unit,
        rows=rows,
        controls=labels,
        note=" ".join([*signs, _note(rows, findings, labels, sizes)]),
    )


def _order(row: Explanation) -> tuple[int, float]:
    grades = [*SUPPORTED, "lead", None, "artefact", "not_found", "unmeasurable"]
    # That a model read a trait, where code counted another, makes it no less of the answer.
    place = 0 if row.prop.is_of_texts and row.grade in SUPPORTED else grades.index(row.grade)
    return place, -abs(row.r[0]) if row.r else 0


def _note(
    rows: list[Explanation], findings: list[Finding], controls: list[str], sizes: list[Size]
) -> str:
    said, of_texts = ["95% intervals."], all(row.prop.is_of_texts for row in rows)
    if of_texts:
        said.append("Share: the texts that have it, which each row compares with the rest.")
    elif any(row.alone for row in rows):
        said.append("Each row compares yes with no, or the upper half with the lower.")
    if joint := next((row.joint for row in rows if row.joint), None):
        beside = f", with {listed(controls)}" * bool(controls)
        fitted = f"{sum(joint.sizes):,} {'texts' if of_texts else 'entities'}"
        said.append(f"Together: one regression on {fitted}{beside}.")
        left_out = any(row.alone and not (row.joint or row.stopped) for row in rows)
        said += ["A blank row had too few values for it, or repeats others."] * left_out
    if any(row.remembered for row in rows):
        said.append("From memory: the same row alone, in the earlier run that read nothing.")
    if pulled_in := sizes[0].pulled_in if sizes else 0:
        said.append(f"{plural(pulled_in, 'outlier was', 'outliers were')} capped.")
    if any(finding.simulated for finding in findings):
        said.append("The people are simulated.")
    elif of_texts:
        said.append(_how_made(rows))
    elif any(finding.estimates for finding in findings):
        said.append("Sizes rest on a model's estimates.")
    if any(row.grade in SUPPORTED and row.alone and not is_clear(row.alone) for row in rows):
        said.append("A grade is from the registered test, which can be surer than a size.")
    if any(row.grade == "not_found" and row.alone and is_clear(row.alone) for row in rows):
        said.append(
            "A size can look clear and not be found, as a grade allows for all that were tried."
        )
    if any(row.stopped for row in rows):
        said.append("* Stopped early, as it showed nothing.")
    if any(row.is_corrected for row in rows):
        by_labels = (
            "† Its size alone is from the texts that you labelled, which also correct its share."
        )
        by_sources = "† Its size alone is from the true values of those that were checked."
        said.append(by_labels if of_texts else by_sources)
    return " ".join(said)


def _how_made(rows: list[Explanation]) -> str:
    if not (counted := sum(bool(row.prop.phrases) for row in rows)):
        return "A model read the texts for each."
    if counted == len(rows):
        return "Each was counted in the texts."
    return "Words and marks were counted in the texts, and a model read them for the other rows."


def is_clear(contrast: Contrast) -> bool:
    return contrast.interval[0] * contrast.interval[1] > 0


def _span(contrast: Contrast | None, scale: float = 1) -> Span | None:
    if contrast is None:
        return None
    return contrast.difference * scale, contrast.interval[0] * scale, contrast.interval[1] * scale


def _compared(row: Explanation) -> str:
    split = row.alone.split if row.alone else None
    return f"those {row.group}" if split is None else f"{row.prop.label} above {split:g}"
