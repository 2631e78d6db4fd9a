"""Findings are never stored: each read derives them from the tests, so grades can be revised."""

from collections import defaultdict

from armchair.memory.records import (
    Design,
    Grade,
    Hypothesis,
    Population,
    Property,
    Record,
    Registration,
    Score,
    Test,
)
from armchair.memory.store import Store
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE, benjamini_hochberg

from . import wording

PROMISING = 0.1  # exploration p below which a confirmation is worth paying for

_EVIDENCE: dict[Grade, float] = {"replicated": 1, "lead": 0.5, "not_found": 0.2, "unmeasurable": 0}
_WEIGHTS = {"evidence": 0.6, "size": 0.25, "surprise": 0.15}


class Finding(Record):
    id: str
    claim: str
    grade: Grade
    summary: str  # the result as a sentence
    basis: str  # whose values it rests on
    effect: float | None = None
    interval: tuple[float, float] | None = None
    n: int = 0
    q: float | None = None  # the confirmation's p, adjusted for all those registered
    score: float = 0
    score_parts: dict[str, float] = {}
    parent: str | None = None
    relation: str = ""
    prior: float | None = None
    asked: str = ""  # the user's words, where their direction was not the one tested
    population: str = ""
    exposure: Property | None = None
    outcome: Property | None = None
    tests: list[Test] = []


def ranked_findings(store: Store) -> list[Finding]:
    return sorted(describe_findings(store).values(), key=lambda finding: -finding.score)


def describe_findings(store: Store) -> dict[str, Finding]:
    """Every hypothesis that has a result or has failed, by id."""
    tests: dict[str, list[Test]] = defaultdict(list)
    for test in store.all(Test):
        tests[test.hypothesis_id].append(test)
    adjusted = _adjusted_p_values(store.all(Registration), tests)
    populations = {population.id: population for population in store.all(Population)}
    properties = {prop.id: prop for prop in store.all(Property)}
    designs = {design.id: design for design in store.all(Design)}
    scores = {score.id: score for score in store.all(Score)}

    findings = {}
    for hypothesis in store.all(Hypothesis):
        if not (tests[hypothesis.id] or hypothesis.failure):
            continue
        population, design = populations[hypothesis.population_id], designs.get(hypothesis.id)
        finding = Finding(
            id=hypothesis.id,
            claim=hypothesis.claim,
            grade="unmeasurable",
            summary=hypothesis.failure or "",
            basis="",
            parent=hypothesis.parent,
            relation=hypothesis.relation,
            prior=hypothesis.prior,
            population=population.name,
            exposure=properties[design.exposure_id] if design else None,
            outcome=properties[design.outcome_id] if design else None,
            tests=tests[hypothesis.id],
        )
        if design and finding.tests:
            finding = _tested(finding, population, design, adjusted.get(hypothesis.id))
            finding = _scored(finding, scores.get(hypothesis.id))
        findings[hypothesis.id] = finding
    return findings


def _adjusted_p_values(
    registrations: list[Registration], tests: dict[str, list[Test]]
) -> dict[str, float]:
    """A confirmation that was registered and has no result counts in the budget, as p = 1."""
    p_values = [
        next((test.result.p for test in tests[each.id] if test.part == "confirmation"), 1.0)
        for each in registrations
    ]
    return dict(zip((r.id for r in registrations), benjamini_hochberg(p_values), strict=True))


def _tested(finding: Finding, population: Population, design: Design, q: float | None) -> Finding:
    assert finding.exposure and finding.outcome
    last, pair = finding.tests[-1], (finding.exposure, finding.outcome)
    result, confirmed = last.result, last.part == "confirmation"
    grade: Grade
    if confirmed:
        grade = "replicated" if q is not None and q <= FALSE_DISCOVERY_RATE else "not_found"
    else:
        grade = "lead" if result.p < PROMISING else "not_found"
    summary = wording.outcome_sentence(population, *pair, result, grade, last.part)
    if finding.summary:
        summary += f" It could not be confirmed. {finding.summary}"
    if design.direction == 0:
        # The grade is for the direction that exploration found, so the claim must state that one.
        claim = wording.relationship(population, *pair, result.direction, result.levels)
        finding = finding.but(claim=claim, asked=finding.claim)
    return finding.but(
        grade=grade,
        summary=summary,
        basis=wording.basis(*pair),
        effect=result.effect,
        interval=result.interval,
        n=result.n,
        q=q if confirmed else None,
    )


def _scored(finding: Finding, score: Score | None) -> Finding:
    parts = {
        "evidence": _EVIDENCE[finding.grade],
        "size": score.size if score else 0.0,
        "surprise": score.surprise if score else 0.0,
    }
    return finding.but(score=sum(_WEIGHTS[name] * parts[name] for name in parts), score_parts=parts)
