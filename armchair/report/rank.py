"""Why a finding ranks where it does."""

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.ranking import explaining, is_by_definition
from armchair.agent.evidence.sizes import MODERATE_EFFECT
from armchair.memory.records import SUPPORTED, Finding, Property, Score
from armchair.memory.store import Store

from .summary import is_a_no

_LARGE = 0.5
_BACKED = {
    "checked": "backed by sources",
    "observed": "in your own values",
    "simulated": "in simulated people",
}


def why(store: Store, finding: Finding, dossier: Dossier, stored: Score | None) -> str:
    score = stored or Score(id=finding.id)
    if is_by_definition(dossier.challenges):
        return "Ranks last: it is true by definition."
    if score.restates:
        return f"Ranks last: it restates {score.resembles}."
    if finding.verdict == "rejected":
        return "Ranks low: you rejected it."
    if finding.ruled_out:
        surprising = finding.score_parts["surprise"] > 0.2
        return "A clear null, against the model's belief." if surprising else "A clear null."
    if finding.grade == "not_found":
        return "Not as claimed." if is_a_no(finding, dossier) else "Neither shown nor a clear null."
    if finding.grade == "artefact":
        return "Only in the model's estimates." if finding.estimates else "Explained away."
    if finding.grade not in SUPPORTED:
        return "Only a lead."
    reasons = _reasons(finding, score)
    for look in explaining(dossier.challenges)[:1]:
        how = "after allowing for" if look.kind == "control" else "when measured by"
        reasons.append(f"but gone {how} {store.get(Property, look.property_ids[-1]).label}")
    return f"{'; '.join(reasons)}."


def _reasons(finding: Finding, score: Score) -> list[str]:
    unbacked = "in a model's reading alone" if finding.read else "in estimates alone"
    reasons = [f"{size_of(finding)}, {_BACKED.get(finding.grade, unbacked)}"]
    if score.implied > 0.7:
        reasons.append("implied by earlier findings")
    elif finding.prior is not None and abs(finding.prior - 0.5) > 0.1:
        reasons.append("the model expected it" if finding.prior > 0.5 else "the model doubted it")
    close = score.resembles and score.novelty < 0.6
    reasons.append(f"close to {score.resembles}" if close else "new to this run")
    return reasons + ["far from the question"] * (score.relevance < 0.3)


def size_of(finding: Finding) -> str:
    """Only what the whole interval bears out."""
    interval = [finding.margin(end) for end in finding.interval or (0, 0)]
    least, most = max(interval[0], -interval[1], 0), max(map(abs, interval))
    if least >= MODERATE_EFFECT:
        return "A large effect" if least >= _LARGE else "At least a moderate effect"
    return "A small effect" if most < MODERATE_EFFECT else "An effect of uncertain size"
