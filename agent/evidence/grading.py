"""Grades are derived from the tests. They are stored only so that a long run lists quickly."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from armchair.memory.records import (
    ARTEFACT_CHECKS,
    BY_A_MODEL,
    SUPPORTED,
    Association,
    Cell,
    Challenge,
    Command,
    Design,
    Finding,
    Grade,
    Grounding,
    Hypothesis,
    Population,
    Property,
    Registration,
    RunInfo,
    Score,
    Test,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE, KEPT_FOR_LATER, benjamini_hochberg

from ..faults import as_unmeasurable
from .headlines import headline
from .ranking import ranked
from .sentences import attributed
from .sizes import as_claimed, is_against, rules_out
from .trends import kind_of

PROMISING = 0.1  # exploration p below which a confirmation is worth paying for
NEAR_MISS = 0.25  # a confirmation p below which true values may show what noise hid
_IMPRESSION_LEFT = 2  # times p: it is measured with error, so allowing for it leaves some in
_NOT_FIRM = "Among so many tests, that could be chance."
_BEYOND_SOURCES = ("definition", "missing")  # checks that true values cannot overrule


@dataclass(frozen=True)
class Dossier:
    """All that is stored about one hypothesis, as it now stands."""

    hypothesis: Hypothesis
    design: Design | None
    registration: Registration | None
    tests: list[Test]
    challenges: list[Challenge]
    groundings: list[Grounding]
    extended_as: str | None  # the next stage of its test

    @classmethod
    def load(cls, store: Store, id: str) -> "Dossier":
        history = store.all(Challenge, hypothesis_id=id)
        first = {(c.kind, *c.property_ids): c for c in reversed(history)}
        latest = {(c.kind, *c.property_ids): c for c in history}
        # A correction cannot overturn a check that failed before it.
        latest |= {
            k: c for k, c in first.items() if c.kind in ARTEFACT_CHECKS and c.passed is False
        }
        latest |= {
            k: max(c, latest[k], key=lambda each: each.result.p if each.result else 1)
            for k, c in first.items()
            if c.kind == "impression"
        }
        groundings = store.all(Grounding, hypothesis_id=id)
        return cls(
            store.get(Hypothesis, id),
            store.find(Design, id),
            store.find(Registration, id),
            store.all(Test, hypothesis_id=id),
            list(latest.values()),
            # One with none checked marks a look that lost too many checks to give a correction.
            [g for g in groundings if g.checked] if groundings and groundings[-1].checked else [],
            next((later for (later,) in store.fields(Registration, "id", extends=id)), None),
        )

    @property
    def deciding(self) -> list[Test]:
        """The confirmation, or else the exploration, with its revisions."""
        return [test for test in self.tests if test.part == "confirmation"] or self.tests

    @property
    def p_values(self) -> tuple[float | None, float | None]:
        """A confirmation counts in both budgets from its registration, as p = 1 until it is run.

        A person picks the cells to correct, so the corrections that stand can lower a grade but
        never earn one: the worse of the result as found and as it now stands counts. Of a test in
        stages, only the latest does.
        """
        if self.registration is None or self.extended_as:
            return None, None
        tests = [test.result for test in self.tests if test.part == "confirmation"]
        checked = max(self._counted(self.corrections), self._beside_earlier)
        return self._counted(tests[:1] + tests[-1:]), checked

    @property
    def firm_p(self) -> float | None:
        """The model's impression, and the rows before it, can only take a finding away."""
        if (p := self.p_values[0]) is None:
            return None
        allowing = [c.result for c in self.challenges if c.kind == "impression" and c.result]
        allowing = [each.but(p=each.p * _IMPRESSION_LEFT) for each in allowing]
        return max([p, self._beside_earlier, *map(self._counted_again, allowing)])

    @property
    def _beside_earlier(self) -> float:
        for look in (each for each in self.challenges if each.kind == "earlier"):
            return self._counted_again(look.result) if look.result else float(not look.passed)
        return float(self.hypothesis.seen is not None)

    def _counted_again(self, result: Association) -> float:
        """A further look has the direction and levels that the test chose."""
        return self._counted([result.but(p=result.p * self.deciding[0].result.tries)])

    def _counted(self, results: Sequence[Association | Grounding]) -> float:
        """A one-sided p can be under 5% while the 95% interval still holds no effect."""
        assert self.design is not None and self.registration is not None
        baseline = self.design.baseline
        direction = self.deciding[0].result.direction if self.tests else 1
        margins = [(end - baseline) * direction for each in results for end in each.interval]
        p = min(max((each.p for each in results), default=1) / self.registration.error_share, 1.0)
        return 1.0 if p <= FALSE_DISCOVERY_RATE and min(margins) <= 0 else p

    @property
    def p(self) -> float:
        return max(self.deciding[0].result.p, self.deciding[-1].result.p)

    @property
    def corrections(self) -> list[Grounding]:
        """At the latest look: from the checked values as they were found, and as they stand."""
        latest = [each for each in self.groundings if each.look == self.groundings[-1].look]
        return [each for each in latest if each.mended or not each.revision][-1:] + latest[-1:]

    @property
    def grounding(self) -> Grounding | None:
        return self.groundings[-1] if self.groundings else None

    @property
    def awaits_checks(self) -> bool:
        """The check of missing cells is the last to be run."""
        cut_short = self.hypothesis.state != "done" or bool(self.hypothesis.failure)
        return cut_short and all(c.kind != "missing" for c in self.challenges)


def must_be_new(hypothesis: Hypothesis) -> bool:
    """Nothing else keeps such a row from being a rewording, or a blend of those that did well."""
    return hypothesis.origin == "assistant" or hypothesis.seen is not None


def late_rows(store: Store) -> int:
    """How many were added after the run began."""
    return store.count(Hypothesis) - store.count(Hypothesis, seen=None)


def least_p(test: Test, challenges: Sequence[Challenge]) -> float:
    """With or without the model's impression. It only chooses what is worth checking."""
    allowing = [c.result.p for c in challenges if c.kind == "impression" and c.result]
    return min([test.result.p, *(p * test.result.tries for p in allowing)])


def is_worth_checking(store: Store, test: Test, below: float = NEAR_MISS) -> bool:
    challenges = store.all(Challenge, hypothesis_id=test.hypothesis_id)
    return not test.stopped and least_p(test, challenges) < below


def publish(store: Store, *ids: str) -> list[Finding]:
    """Derive these findings again, with any other that the budget now treats differently."""
    dossiers = {id: Dossier.load(store, id) for id in ids}
    stored = store.fields(
        Finding, "id", "p", "checked_p", "firm_p", "in_estimates", "in_sources", "is_firm"
    )
    p_values = {row[0]: row[1:4] for row in stored}
    p_values |= {id: (*each.p_values, each.firm_p) for id, each in dossiers.items()}
    adjusted = adjusted_p_values(store, p_values)
    within = {id: tuple(q <= FALSE_DISCOVERY_RATE for q in qs) for id, qs in adjusted.items()}
    for id, _, _, _, *before in stored:
        if id not in dossiers and id in within and within[id] != tuple(before):
            dossiers[id] = Dossier.load(store, id)
    findings = [
        _describe(store, dossier, *within.get(id, (False, False, False)))
        for id, dossier in dossiers.items()
        if dossier.tests or dossier.hypothesis.failure
    ]
    store.put(*findings)
    return [finding for finding in findings if finding.id in ids]


def publish_all(store: Store) -> None:
    """For a run of format 1, which stored no findings, or one that was killed midway."""
    listed = {id for (id,) in store.fields(Finding, "id")}
    unsure = store.fields(Hypothesis, "id", "state")
    publish(store, *(id for id, state in unsure if id not in listed or state == "active"))


def adjusted_p_values(
    store: Store, p_values: Mapping[str, Sequence[float | None]]
) -> dict[str, tuple[float, ...]]:
    """Of each finding's `p`, `checked_p` and `firm_p`, which each have a budget of their own."""
    share_done = 1.0
    for info in store.all(RunInfo):  # an assistant may always add as many tests again
        share_done = info.share_done * (1 - KEPT_FOR_LATER * info.is_assisted)
    # A row of a sweep counts from its registration, though it has no finding until its test.
    untested = {id: (1.0, 1.0, 1.0) for (id,) in store.fields(Registration, "id")}
    counted = {id: each for id, each in {**untested, **p_values}.items() if each[0] is not None}
    budgets = zip(*counted.values(), strict=True)
    adjusted = [benjamini_hochberg([p or 0 for p in each], share_done) for each in budgets]
    return dict(zip(counted, zip(*adjusted, strict=True), strict=True))


def _describe(
    store: Store, dossier: Dossier, in_estimates: bool, in_sources: bool, is_firm: bool
) -> Finding:
    hypothesis, design = dossier.hypothesis, dossier.design
    population = store.get(Population, hypothesis.population_id)
    props = store.each(Property, design.column_ids) if design else []
    verdicts = store.fields(
        Command, "action", finding_id=hypothesis.id, action=["accept", "reject"]
    )
    p, checked_p = dossier.p_values
    finding = Finding(
        id=hypothesis.id,
        claim=hypothesis.claim,
        grade="unmeasurable",
        reason=hypothesis.failure or "",
        p=p,
        checked_p=checked_p,
        in_estimates=in_estimates,
        in_sources=in_sources,
        firm_p=dossier.firm_p,
        is_firm=is_firm,
        sweep_id=hypothesis.sweep_id,
        verdict=f"{verdicts[-1][0]}ed" if verdicts else "",
        origin=hypothesis.origin,
        parent=hypothesis.parent,
        relation=hypothesis.relation,
        prior=hypothesis.prior,
        population=population.name,
        simulated=population.simulated,
        read=any(_was_read(store, prop, dossier.deciding) for prop in props),
        estimates=[prop.label for prop in props if _holds_estimates(store, prop, dossier.deciding)],
    )
    if design:
        exposure, outcome = store.each(Property, [design.exposure_id, design.outcome_id])
        finding = finding.but(
            kind=kind_of(design, exposure),
            baseline=design.baseline,
            exposure=exposure,
            outcome=outcome,
            traits=props[: len(design.trait_ids)],
        )
    if design and dossier.tests:
        try:
            with as_unmeasurable():  # or it would stop every later command on this run
                finding = _tested(store, finding, dossier, design)
        except Unmeasurable as reason:
            finding = finding.but(reason=str(reason))
    finding = ranked(finding, dossier.challenges, store.find(Score, hypothesis.id))
    before = store.fields(Finding, "grade", "changed", id=finding.id)
    unchanged = before and before[0][0] == finding.grade
    return finding.but(changed=before[0][1] if unchanged else time.time())


def _holds_estimates(store: Store, prop: Property, tests: list[Test]) -> bool:
    """A column of the user's is theirs alone only if the tests read no value that a model made."""
    if not (prop.supplied and tests):
        return prop.is_asked
    made = store.fields(Cell, "id", property_id=prop.id, state=BY_A_MODEL)
    return not {id for (id,) in made}.isdisjoint(id for test in tests for id in test.cell_ids)


def _was_read(store: Store, prop: Property, tests: list[Test]) -> bool:
    made = store.fields(Cell, "id", "address", property_id=prop.id, origin="model")
    read = {id for id, address in made if address}
    return not read.isdisjoint(id for test in tests for id in test.cell_ids)


def _grade(finding: Finding, dossier: Dossier) -> tuple[Grade, str]:
    """With the words of the check that lowered it, if one did."""
    last = dossier.deciding[-1]
    if last.part == "exploration":
        return "lead" if dossier.p < PROMISING else "not_found", ""
    if (finding.in_estimates or finding.in_sources) and dossier.awaits_checks:
        return "lead", ""
    failed = [c for c in dossier.challenges if c.kind in ARTEFACT_CHECKS and c.passed is False]
    if finding.in_sources:
        failed = [challenge for challenge in failed if challenge.kind in _BEYOND_SOURCES]
    elif not finding.in_estimates:
        return "not_found", ""
    elif any(_explains_away(finding, each, last.result.direction) for each in dossier.corrections):
        return "artefact", ""
    if failed:
        return "artefact", failed[0].text
    doubts = [c.text for c in dossier.challenges if c.kind == "knowledge" and c.passed is False]
    if not finding.is_firm:
        looks = [c for c in dossier.challenges if c.kind in ("impression", "earlier") and c.text]
        repeats = any(c.kind == "earlier" and c.passed is False for c in looks)
        doubts = [*(c.text for c in looks), *[_NOT_FIRM] * (not repeats), *doubts]
    if doubts and not finding.in_sources:
        return "lead", " ".join(doubts)
    if finding.in_sources:
        return "checked", ""
    return (
        "simulated" if finding.simulated else "estimated" if finding.estimates else "observed",
        "",
    )


def _explains_away(finding: Finding, grounding: Grounding, direction: int) -> bool:
    """Too few checks to tell is no evidence against a finding."""
    low, high = as_claimed(finding, grounding.interval, direction)
    return high < 0 or (low < 0 and grounding.overstated)


def _tested(store: Store, finding: Finding, dossier: Dossier, design: Design) -> Finding:
    last, grounding = dossier.deciding[-1], dossier.grounding
    grade, reason = _grade(finding, dossier)
    result = last.result
    # A correction that decides nothing is in the summary, and its interval is not the grade's.
    best = grounding if grounding and grade in ("checked", "artefact", "not_found") else result
    low, high = as_claimed(finding, best.interval, result.direction)
    finding = finding.but(
        grade=grade,
        reason=reason,
        effect=best.effect,
        interval=best.interval,
        n=result.n,
        share_checked=grounding.checked / result.n if grounding else 0,
        ruled_out=grade == "not_found"
        and not dossier.extended_as
        and bool(grounding or not finding.simulated)  # a model's silence rules out nothing
        and 1 - result.p / result.tries >= PROMISING / 2  # or it is reversed
        and rules_out(low, high),
        undecided=grade == "not_found"
        and last.part == "confirmation"
        and not dossier.extended_as
        and not is_against(low, high),
    )
    claim = finding.claim
    plain = finding.kind == "association" and design.direction and len(design.column_ids) == 2
    if finding.origin == "asked" or not plain:
        # A person's words may hold a qualifier, a share or a direction that the test does not.
        # One that holds does so without what we added, too, and a note says so.
        claimed = design.ways[0] if grade in SUPPORTED else design
        claim = headline(store, claimed, finding.kind, result)
        finding = finding.but(asked=finding.claim * (finding.origin == "asked"))
    return finding.but(claim=attributed(claim, finding))
