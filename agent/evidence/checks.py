"""The probability sample of entities that is checked, by sources or by a person."""

import random
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from armchair.memory.records import (
    Cell,
    CheckPlan,
    ColumnError,
    Design,
    Grounding,
    Lookup,
    Property,
    Test,
    Unmeasurable,
    stable_id,
    standing,
)
from armchair.memory.store import Store
from armchair.tools.stats.accuracy import measure_accuracy
from armchair.tools.stats.association import Frame
from armchair.tools.stats.debias import FEWEST_CHECKED, Debiased, debias, require_checked
from armchair.tools.stats.silence import is_one_sided, silence_could_decide
from armchair.tools.stats.teaching import Value, score
from armchair.tools.stats.weakest import weakest
from armchair.tools.text.figures import amount

from .kinds import chances_of_a_check, debias_share_or_types
from .labels import PERSON
from .samples import Sample
from .sizes import MOST_COMPARED, NEARLY_ALL, borrows
from .taught import sharpen
from .tested import Cells

_LOOKS_FOR_A_PERSON = 3


def thirds_of(size: int) -> list[int]:
    """The counts at which a person's checks may change a grade."""
    early = (size * step // _LOOKS_FOR_A_PERSON for step in range(1, _LOOKS_FOR_A_PERSON))
    return [*(count for count in early if count >= FEWEST_CHECKED), size]


class Checking:
    """Estimates are those first tested: corrections that follow the checks would bias them."""

    def __init__(self, store: Store, hypothesis_id: str) -> None:
        self._store = store
        first = store.all(Test, hypothesis_id=hypothesis_id, part="confirmation")[0]
        self._result = first.result
        self.design = store.get(Design, hypothesis_id)
        self.sample = Sample.as_tested(store, self.design, first.cell_ids)
        self.plan = store.find(CheckPlan, hypothesis_id)

    def estimated(self, entity_id: str) -> list[Property]:
        """The entity's cells that need a check."""
        cells, props = self.sample.cells, self.sample.props
        return [
            props[id] for id in self.design.measured_ids if cells[id][entity_id].origin == "model"
        ]

    def estimates(self) -> list[tuple[Property, list[Cell]]]:
        """Each column's estimated cells in the plan's frame, in an order that all plans share."""
        assert self.plan is not None
        ids, cells = sorted(self.plan.frame), self.sample.cells
        return [
            (prop, own)
            for prop in self._estimated_columns()
            if (own := [cells[prop.id][id] for id in ids if cells[prop.id][id].origin == "model"])
        ]

    def draw(self, frame: list[str], size: int, seed: int, *, by_hand: bool) -> CheckPlan:
        """Priority sampling, whose first k are a probability sample for every k.

        An entity has one random number for the whole run, so findings share most of their checks.
        """
        weights = chances_of_a_check(self.sample, frame, self._result)
        draws = [
            random.Random(f"{seed} {id}").random() / w for id, w in zip(frame, weights, strict=True)
        ]
        order = sorted(range(len(frame)), key=draws.__getitem__)
        size = min(size, len(frame))
        self.plan = CheckPlan(
            id=self.design.id,
            frame=[frame[i] for i in order],
            weights=[weights[i] for i in order],
            draws=[draws[i] for i in order],
            looks=thirds_of(size) if by_hand else [size],
        )
        self._store.add(self.plan)
        return self.plan

    def progress(self, source: str | None = None) -> "Progress":
        """With a source, only its own failure to find a cell settles that cell."""
        assert self.plan is not None
        drawn = self.plan.frame[: self.plan.looks[-1]]
        truth: Cells = {}
        withdrawn = set[tuple[str, ...]]()  # checks that were corrected to "unknown"
        for id in self.design.measured_ids:
            history = self._store.all(Cell, property_id=id, entity_id=drawn)
            undone = {cell.undoes for cell in history}
            # A correction counts only in place of a check: the person picked that cell.
            checked = {c.entity_id for c in history if c.state == "checked" and c.id not in undone}
            given = {e for e in drawn if self.sample.cells[id][e].origin != "model"}
            truth[id] = {
                e: c
                for e, c in standing(history).items()
                if e in checked | given and c.origin != "model" and c.answer is not None
            }
            now = standing(history)
            withdrawn |= {(e, id) for e in checked if now[e].answer is None}
        where = {"source": source} if source else {}
        given_up = withdrawn | set(
            self._store.fields(
                Lookup,
                "entity_id",
                "property_id",
                property_id=self.design.measured_ids,
                found=False,
                **where,
            )
        )
        # A person is not asked the rest of an entity that can no longer be checked in full.
        lost = {e for e, id in given_up if e not in truth[id]} if source == PERSON else set()
        waiting = [
            (entity_id, prop)
            for entity_id in drawn
            if entity_id not in lost
            for prop in self.estimated(entity_id)
            if entity_id not in truth[prop.id] and (entity_id, prop.id) not in given_up
        ]
        return Progress(truth, waiting, drawn.index(waiting[0][0]) if waiting else len(drawn))

    def correct(self, count: int, truth: Cells, revision: str = "") -> Grounding:
        """From the first `count` entities. Raises Unmeasurable if they cannot give an estimate."""
        plan, result = self.plan, self._result
        assert plan is not None
        chances = plan.chances(count)
        rows = [
            i for i in range(count) if all(plan.frame[i] in column for column in truth.values())
        ]
        ids = [plan.frame[row] for row in rows]
        true, borrow = Sample(self.design, self.sample.props, ids, truth), borrows(len(rows), count)
        require_checked(len(rows))
        covered = len(plan.frame) / len(self.sample.complete()) * len(rows) / count
        if covered < NEARLY_ALL:
            self._require_both_answers(true, covered)
        sharpened = self._sharpened(ids, truth) if self.design.is_correlation else {}
        ways = [
            self._debias(way, true, rows, [chances[row] for row in rows], sharpened, borrow=borrow)
            for way in self.sample.ways()
        ]
        place, interval, p = weakest(ways)
        corrected = replace(ways[place], interval=interval, p=p)
        unheld = set(self.sample.complete()) - set(plan.frame) | set(plan.frame[:count]) - set(ids)
        held = ids if len(rows) < count else plan.frame
        return Grounding(
            id=stable_id(plan.id, self._store.count(Grounding, hypothesis_id=plan.id)),
            hypothesis_id=plan.id,
            look=count,
            checked=len(rows),
            before=result.effect,
            effect=corrected.effect,
            interval=corrected.interval,
            p=min(corrected.p * len(plan.looks) * result.tries, 1.0),
            # Simulated people's effect is already shrunk, so the truth must differ from that.
            overstated=corrected.overstated
            and not (
                result.wordings and corrected.interval[0] <= result.effect <= corrected.interval[1]
            ),
            coverage=self._coverage(held, sorted(unheld)) if unheld else "",
            errors=[self._error(prop, ids, truth, sharpened) for prop in self._estimated_columns()],
            chances={plan.frame[row]: chances[row] for row in rows},
            sharpened=sharpened,
            cell_ids=[column[id].id for column in truth.values() for id in ids],
            revision=revision,
        )

    def due_look(self, progress: "Progress") -> int | None:
        """The highest planned count that has been reached, unless it is already recorded."""
        assert self.plan is not None
        reached = max((look for look in self.plan.looks if look <= progress.settled), default=0)
        taken = [
            look for (look,) in self._store.fields(Grounding, "look", hypothesis_id=self.plan.id)
        ]
        return reached if reached > max(taken, default=0) else None

    def _debias(
        self,
        way: Sample,
        true: Sample,
        rows: list[int],
        chances: list[float],
        sharpened: dict[str, Value],
        *,
        borrow: bool,
    ) -> Debiased:
        assert self.plan is not None
        frame, result = self.plan.frame[:MOST_COMPARED], self._result
        true = replace(true, design=way.design)
        if not self.design.is_correlation:
            return debias_share_or_types(way, frame, true, rows, result, borrow=borrow)
        return debias(
            way.frame(frame),
            true.frame(true.entity_ids),
            rows,
            chances,
            result.direction,
            result.levels,
            borrow=borrow,
            sharpened=self._frame_with(way, sharpened) if sharpened else None,
        )

    def _require_both_answers(self, true: Sample, covered: float) -> None:
        """A check must be able to disagree. `covered` is the share that the sources speak of."""
        ids = true.entity_ids
        for prop in (each for each in self._estimated_columns() if each.id in self.design.side_ids):
            column = true.column(prop.id, ids)
            if column.two_valued and is_one_sided(column.values, len(ids) * (1 / covered - 1)):
                raise Unmeasurable(
                    f"The sources give one answer for {prop.label} nearly every time that they "
                    f"give any, and are silent on {1 - covered:.0%}, so they could not disagree. "
                    "A check needs a source that says no as well as yes."
                )
        if self.design.kind == "share":
            share = float(true.frame(ids).y.numbers(self._result.levels[1]).mean())
            if silence_could_decide(share, covered, self.design.threshold):
                raise Unmeasurable(
                    f"The sources are silent on {1 - covered:.0%}, which is enough to put the "
                    f"share on either side of {self.design.threshold:.0%}."
                )

    def _estimated_columns(self) -> list[Property]:
        props = (self.sample.props[id] for id in self.design.measured_ids)
        return [
            prop
            for prop in props
            if not prop.is_survey_question
            and any(cell.origin == "model" for cell in self.sample.cells[prop.id].values())
        ]

    def _sharpened(self, ids: list[str], truth: Cells) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for prop, cells in self.estimates():
            checked = {id: truth[prop.id][id].answer for id in ids}
            values |= sharpen(self._store, prop, cells, checked)
        try:
            self._frame_with(self.sample, values).terms(self._result.levels)
        except Unmeasurable:  # a rare answer has been taught away
            return {}
        return values

    def _frame_with(self, way: Sample, values: dict[str, Value]) -> Frame:
        assert self.plan is not None
        ids, cells = self.plan.frame, way.cells
        frame = way.frame(ids)
        return frame.holding(
            [
                [values.get(cells[prop][id].id, v) for id, v in zip(ids, own.values, strict=True)]
                for prop, own in zip(way.design.measured_ids, frame.columns, strict=True)
            ]
        )

    def _error(
        self, prop: Property, ids: list[str], truth: Cells, sharpened: dict[str, Value]
    ) -> ColumnError:
        estimates = self.sample.cells[prop.id]
        taught: list[Any] = [
            (sharpened[estimates[id].id], truth[prop.id][id].answer)
            for id in ids
            if estimates[id].id in sharpened
        ]
        accuracy = measure_accuracy(
            prop, [estimates[id].answer for id in ids], [truth[prop.id][id].answer for id in ids]
        )
        return ColumnError(
            column=prop.label,
            agreement=accuracy.accuracy,
            rank_r=accuracy.rank_r,
            median_error=accuracy.median_error,
            sharpened=score(prop, *zip(*taught, strict=True)) if taught else None,
        )

    def _coverage(self, held: list[str], unheld: list[str]) -> str:
        contrasts = []
        for id in self.design.side_ids:
            prop, known = self.sample.props[id], self.sample.known(id)
            if prop.kind != "category":
                sides = [[float(known[entity]) for entity in side] for side in (held, unheld)]
                typical = [
                    f"{sum(side) / len(side):.0%}"
                    if prop.kind == "binary"
                    else amount(median(side))
                    for side in sides
                ]
                contrasts.append(f"{prop.label} {typical[0]} against {typical[1]}")
        differ = f" Typical estimates for them and for the rest: {'; '.join(contrasts)}."
        of_texts = any(prop.coded for prop in self.sample.props.values())
        who, what = ("You labelled", "texts") if of_texts else ("The sources hold", "entities")
        return (
            f"{who} {len(held)} of {len(held) + len(unheld)} {what}, so the corrected effect is "
            f"about such {what}.{differ if contrasts else ''}"
        )


@dataclass(frozen=True)
class Progress:
    truth: Cells  # of the drawn entities
    waiting: list[tuple[str, Property]]  # cells yet to be looked up, in the plan's order
    settled: int  # entities, from the first on, that wait for nothing
