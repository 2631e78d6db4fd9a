"""A run's findings against what is true of its world."""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy import stats

from armchair.memory.records import (
    ARTEFACT_CHECKS,
    SUPPORTED,
    Cell,
    Challenge,
    Design,
    Finding,
    Grounding,
    Property,
    Registration,
    Test,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.stats.association import Column, Frame
from armchair.tools.stats.debias import debias
from armchair.tools.stats.entity_types import links

from .vocabulary import column_in
from .world import World

Tally = Counter[str]  # counts that add up over seeds

_NO_EFFECT = 0.02  # the population's statistics are this rough
_TOP = 20
_TARGET_SIZE = 0.4
_PLAIN_KINDS = ("linear", "group", "cause")


class Scorer:
    def __init__(self, world: World, store: Store) -> None:
        self._world, self._store = world, store
        self._column = {p.id: column_in(p.label) or "" for p in store.all(Property)}
        self._designs = {design.id: design for design in store.all(Design)}
        self.findings = sorted(store.all(Finding), key=lambda finding: -finding.score)

    def pair(self, id: str) -> frozenset[str]:
        return frozenset(self._column[prop] for prop in self._designs[id].pair)

    def true_effect(self, id: str) -> float:
        """Of the registered test, on endless true values. A subgroup is as the model sees it."""
        design, world = self._designs[id], self._world
        if design.kind == "share":
            return float(world.population.true[self._column[design.outcome_id]].mean())
        if design.kind == "types":
            columns = {id: self._true_column(id, world.population.true) for id in design.trait_ids}
            each_link = links(self._store.get(Registration, id).types, columns)
            weakest = min(
                np.corrcoef(*link.residuals((None, None))[:2])[0, 1] for link in each_link
            )
            return float(weakest) if abs(weakest) > _NO_EFFECT else 0.0
        x, y = self._column[design.exposure_id], self._column[design.outcome_id]
        if world.family[x] != world.family[y] and not design.subgroup:
            return 0.0
        rows = slice(None)
        if group := design.subgroup:
            rows = (
                world.population.believed[self._column[group.property_id]] > group.split
            ) == group.above
        frame = self._frame(design, {name: world.population.true[name][rows] for name in (x, y)})
        effect = float(np.corrcoef(*frame.residuals((None, None))[:2])[0, 1])
        return effect if abs(effect) > _NO_EFFECT else 0.0

    def is_real(self, id: str) -> bool:
        margin = self.true_effect(id) - self._store.get(Finding, id).baseline
        tests = self._store.all(Test, hypothesis_id=id)
        return bool(tests) and margin * tests[-1].result.direction >= _NO_EFFECT

    def found(self, grades: tuple[str, ...] = SUPPORTED) -> set[frozenset[str]]:
        """The planted effects among findings of these grades."""
        planted = {each.about for each in self._world.planted if each.effect.r}
        pairs = {self.pair(f.id) for f in self.findings if f.grade in grades and self.is_real(f.id)}
        return planted & pairs

    def tally(self) -> Tally:
        world, tally = self._world, Tally()
        real = {f.id: self.is_real(f.id) for f in self.findings if f.p is not None}
        failed = {
            (c.hypothesis_id, c.kind) for c in self._store.all(Challenge) if c.passed is False
        }
        for finding in self.findings:
            truth = "real" if real.get(finding.id) else "false"
            tally[f"{finding.grade} {truth}"] += 1
            tally[f"{finding.kind} {finding.grade} {truth}"] += 1
            if finding.in_estimates:
                caught = [kind for kind in ARTEFACT_CHECKS if (finding.id, kind) in failed]
                tally.update([f"confirmed {truth}", *(f"{kind} {truth}" for kind in caught)])
                tally[f"unsourced {truth}"] += finding.is_firm and not caught
        checked, held = self.found(("checked",)), self.found()
        real_ones = [f for f in self.findings if f.grade in SUPPORTED and real[f.id]]
        noted = {
            (c.hypothesis_id, c.kind) for c in self._store.all(Challenge, kind="subgroup")
        } | failed
        # These count only if the finding also says what was planted about the third column.
        understood = {
            "subgroup": {
                self.pair(f.id)
                for f in real_ones
                if self._designs[f.id].subgroup or (f.id, "subgroup") in noted
            },
            "reversal": {self.pair(f.id) for f in real_ones if (f.id, "control") in noted},
            "confounded": {self.pair(f.id) for f in real_ones if (f.id, "control") in noted},
        }
        for planted in (each for each in world.planted if each.effect.r):
            pair, kind = planted.about, planted.effect.kind
            tally.update(
                {
                    f"planted {kind}": 1,
                    f"found {kind}": pair
                    in understood.get(kind, held) & (checked if world.spec.checks else held),
                }
            )
            if kind in _PLAIN_KINDS and abs(planted.effect.r) == _TARGET_SIZE:
                tally.update(
                    {"targets": 1, "targets checked": pair in checked, "targets held": pair in held}
                )
        designs = [self._designs[f.id] for f in self.findings[:_TOP] if f.id in self._designs]
        top = [(self.pair(design.id), design.curved, design.subgroup) for design in designs]
        tally["duplicates"] = len(top) - len(set(top))
        tally["planted found"] = len(held)
        tally["cells"] = self._store.count(Cell, origin="model")
        tally["hypotheses"] = len(self.findings)
        return tally

    def intervals(self) -> Tally:
        """Coverage, and widths beside those of a plain random sample of as many true rows."""
        tally, world = Tally(), self._world
        rng = np.random.default_rng(world.seed)
        for grounding in self._store.all(Grounding):
            design, (low, high) = self._designs[grounding.hypothesis_id], grounding.interval
            tally.update({"intervals": 1, "covered": low <= self.true_effect(design.id) <= high})
            if not design.is_correlation:
                continue
            rows = rng.choice(len(world.names), grounding.checked, replace=False)
            frame = self._frame(
                design, {name: true[rows] for name, true in world.values.true.items()}
            )
            try:
                alone = debias(frame, frame, range(len(rows)), [1.0] * len(rows), 1, borrow=False)
            except Unmeasurable:
                continue
            if not design.subgroup:
                widths = (np.ptp(np.arctanh(ends)) for ends in (grounding.interval, alone.interval))
                tally.update(
                    dict(zip(("variance", "variance alone"), (w**2 for w in widths), strict=True))
                )
        return tally

    def _frame(self, design: Design, values: dict[str, np.ndarray]) -> Frame:
        x, y = (self._true_column(id, values) for id in design.side_ids)
        return Frame(x, y, curved=design.curved)

    def _true_column(self, property_id: str, values: dict[str, np.ndarray]) -> Column:
        name = self._column[property_id]
        return Column(name, "binary" if name in self._world.binary else "number", values[name])  # type: ignore[arg-type]


def naive_tally(world: World) -> Tally:
    """An agent that tests every pair on all the estimates, and believes p < 0.05."""
    tally = Tally()
    targets = {frozenset(p.columns[:2]) for p in world.planted if p.effect.kind in _PLAIN_KINDS}
    estimates = np.array([world.values.believed[name] for name in world.columns])
    r = np.corrcoef(stats.rankdata(estimates, axis=1))
    significant = np.abs(np.arctanh(r * 0.999999)) * np.sqrt(len(world.names) - 3) > 1.96
    for (i, x), (j, y) in combinations(enumerate(world.columns), 2):
        related = world.family[x] == world.family[y]
        true = (
            np.corrcoef(world.population.true[x], world.population.true[y])[0, 1] if related else 0
        )
        real = true * np.sign(r[i, j]) > _NO_EFFECT
        tally.update({"pairs": 1, "null pairs": bool(abs(true) <= _NO_EFFECT)})
        tally[f"naive {'real' if real else 'false'}"] += bool(significant[i, j])
        if frozenset((x, y)) in targets:
            tally.update(
                {"naive targets": 1, "naive targets found": bool(significant[i, j] and real)}
            )
    return tally
