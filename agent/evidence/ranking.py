"""How interesting a finding is, from parts that are stored and shown."""

from collections.abc import Callable

from armchair.memory.records import SUPPORTED, Challenge, Finding, Score

from .wording import MODERATE_EFFECT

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
_LARGE = 0.5
_ALIKE = 0.5  # what is left of the score of a finding with no novelty at all
_EXPLAINED = 0.6
_HOW = {"control": "after allowing for", "sharper": "when measured by"}
_REJECTED = 0.1
_UNMEASURABLE = 0.01  # above only what says nothing at all


def ranked(
    finding: Finding,
    challenges: list[Challenge],
    stored: Score | None,
    label_of: Callable[[str], str],
) -> Finding:
    if finding.interval is None:
        return finding.but(score=_UNMEASURABLE, why="It could not be measured.")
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
    total, why = (
        sum(WEIGHTS[name] * part for name, part in parts.items()),
        _reasons(finding, parts, score),
    )
    total *= min(_ALIKE + score.novelty, 1)
    explained = [c for c in challenges if c.passed is False and c.kind in _HOW]
    if any(c.kind == "definition" and c.passed is False for c in challenges):
        total, why = 0, "Ranks last: it is true by definition"
    elif score.restates:
        total, why = 0, f"Ranks last: it restates {score.resembles}"
    elif finding.verdict == "rejected":
        total, why = total * _REJECTED, "Ranks low: you rejected it"
    elif explained and held:
        total, why = (
            total * _EXPLAINED,
            f"{why}; but gone {_HOW[explained[0].kind]} {label_of(explained[0].property_ids[-1])}",
        )
    return finding.but(score=total, score_parts=parts, why=f"{why}.")


def _reasons(finding: Finding, parts: dict[str, float], score: Score) -> str:
    if finding.ruled_out:
        return "A clear null" + (", against the model's belief" if parts["surprise"] > 0.2 else "")
    if finding.grade not in SUPPORTED:
        return {
            "lead": "Not confirmed",
            "artefact": "Only in the model's estimates" if finding.estimates else "Explained away",
            "not_found": "Neither shown nor a clear null",
        }[finding.grade]
    how = {
        "checked": "backed by sources",
        "observed": "in your own values",
        "simulated": "in simulated people",
    }
    unchecked = "read from documents but not checked" if finding.read else "not checked"
    reasons = [f"{_size(finding)}, {how.get(finding.grade, unchecked)}"]
    if score.implied > 0.7:
        reasons.append("implied by earlier findings")
    elif finding.prior is not None and abs(finding.prior - 0.5) > 0.1:
        reasons.append("the model expected it" if finding.prior > 0.5 else "the model doubted it")
    reasons.append(
        f"close to {score.resembles}"
        if score.resembles and score.novelty < 0.6
        else "new to this run"
    )
    if score.relevance < 0.3:
        reasons.append("far from the question")
    return "; ".join(reasons)


def _size(finding: Finding) -> str:
    """Only what the whole interval bears out."""
    interval = [finding.margin(end) for end in finding.interval or (0, 0)]
    least, most = max(interval[0], -interval[1], 0), max(map(abs, interval))
    if least >= MODERATE_EFFECT:
        return "A large effect" if least >= _LARGE else "At least a moderate effect"
    return "A small effect" if most < MODERATE_EFFECT else "An effect of uncertain size"
