"""How interesting a finding is, from parts that are stored and shown."""

from armchair.memory.records import SUPPORTED, Challenge, Finding, Score

WEIGHTS = {"evidence": 0.35, "surprise": 0.25, "novelty": 0.2, "size": 0.1, "relevance": 0.1}
_EVIDENCE = {
    "checked": 1.0,
    "observed": 1.0,
    "estimated": 0.75,
    "simulated": 0.5,
    "lead": 0.3,
    "artefact": 0.15,
    "not_found": 0.05,
}
_READ = 0.85  # an estimated finding on read cells: a model reads better than it remembers
_RULED_OUT = 0.6
_FULL_SIZE = 0.6  # beyond this, a larger correlation is no more interesting
_ALIKE = 0.5  # what is left of the score of a finding with no novelty at all
_EXPLAINED = 0.6
_REJECTED = 0.1
_UNMEASURABLE = 0.01  # above only what says nothing at all


def ranked(finding: Finding, challenges: list[Challenge], stored: Score | None) -> Finding:
    if finding.interval is None:
        return finding.but(score=_UNMEASURABLE)
    score = stored or Score(id=finding.id)
    low, high = map(finding.margin, finding.interval)
    belief = 0.5 if finding.prior is None else finding.prior
    held = finding.grade in SUPPORTED
    evidence = _RULED_OUT * belief if finding.ruled_out else _EVIDENCE[finding.grade]
    evidence = _READ if finding.read and finding.grade == "estimated" else evidence
    # What is not established earns only a little for being new or unexpected.
    credit = 1 if held else evidence
    parts = {
        "evidence": evidence,
        "surprise": (1 - max(belief, score.implied)) * held
        + max(2 * belief - 1, 0) * finding.ruled_out,
        "novelty": score.novelty * credit,
        # What the interval guarantees, so that noise earns nothing.
        "size": min(max(low, -high, 0) / _FULL_SIZE, 1) * held,
        "relevance": score.relevance * credit,
    }
    total = sum(WEIGHTS[name] * part for name, part in parts.items())
    total *= min(_ALIKE + score.novelty, 1)
    if is_by_definition(challenges) or score.restates:
        total = 0
    elif finding.verdict == "rejected":
        total *= _REJECTED
    elif explaining(challenges) and held:
        total *= _EXPLAINED
    return finding.but(score=total, score_parts=parts)


def is_by_definition(challenges: list[Challenge]) -> bool:
    return any(c.kind == "definition" and c.passed is False for c in challenges)


def explaining(challenges: list[Challenge]) -> list[Challenge]:
    """The further looks in which the effect was gone."""
    return [c for c in challenges if c.passed is False and c.kind in ("control", "sharper")]
