"""A finding's result in a few sentences. Every number in them comes from a stored test."""

from collections.abc import Sequence

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.sentences import those_who, whose
from armchair.agent.evidence.sizes import as_claimed, is_against, rules_out
from armchair.agent.evidence.stages import MOST_STAGES, can_go_on
from armchair.memory.records import (
    BANDS,
    SUPPORTED,
    Association,
    Finding,
    Grounding,
    Population,
    Property,
    Size,
)
from armchair.memory.store import Store
from armchair.tools.text.figures import plural, statistic

from .contrast import in_own_units
from .terms import name_of_effect

UNMEASURED = "It could not be measured."
ORDINALS = ("first", "second", "third")


def answer(finding: Finding, dossier: Dossier) -> str:
    by = whose(finding)
    if _deciding_correction(finding, dossier):
        by = "real answers" if finding.simulated else "checked values"
    if finding.grade == "not_found":
        return f"No, by {by}." if is_a_no(finding, dossier) else "It is undecided."
    if finding.grade not in SUPPORTED:
        lead, artefact = "Perhaps, but it is only a lead.", "It seems so only by an artefact."
        return lead if finding.grade == "lead" else artefact
    if any(c.kind == "control" and c.passed is False for c in dossier.challenges):
        return f"It shows in {by}, but something else may explain it."
    return f"It holds, by {by}."


def is_a_no(finding: Finding, dossier: Dossier) -> bool:
    return is_against(*_allowed(finding, dossier))


def summary(store: Store, finding: Finding, dossier: Dossier, props: Sequence[Property]) -> str:
    last, grounding, failure = dossier.deciding[-1], dossier.grounding, dossier.hypothesis.failure
    result, grade = last.result, finding.grade
    said = [_outcome(finding, dossier), finding.reason, *_type_sizes(result)]
    if grade == "artefact" and not finding.reason:
        checks = (
            "real answers" if finding.simulated else "labels" if finding.of_texts else "sources"
        )
        said[1] = f"The {checks} explain it away."
    if result.wordings:
        said += [_high_ends(props[:2]), _wordings(result, props[1])]
    if grounding and grade == "not_found":
        said.append(f"In the estimates alone, {statistic(result, finding.kind)}.")
    elif grounding:
        verdict = ", it holds" if grade == "checked" else ", it is undecided" * (grade in SUPPORTED)
        corrected = statistic(grounding, finding.kind)
        said.append(f"Corrected with {_checked(finding, grounding)}{verdict}: {corrected}.")
    if not grounding or (grade not in ("artefact", "not_found") and not finding.simulated):
        population = store.get(Population, dossier.hypothesis.population_id)
        traits = [those_who(store, population, prop) for prop in props[:2]]
        curved = bool(dossier.design and dossier.design.curved)
        sized = result
        if finding.sweep_id and not finding.simulated:  # as in the answer's table
            sized = result.but(contrast=(size := store.find(Size, finding.id)) and size.alone)
        said.append(in_own_units(finding, sized, curved, traits))
    said += ["It was stopped early; --complete fills every row."] * last.stopped
    if failure:
        said.append("It could not be confirmed. " * (last.part == "exploration") + failure)
    elif grade == "lead" and dossier.registration is None:
        said.append("No unused entities are left to confirm it on.")
    return " ".join(filter(None, said + _stages(store, finding, dossier)))


def basis(finding: Finding, props: Sequence[Property], checked: int, looked_up: bool) -> str:
    """`looked_up`: some cell of its columns has been checked, perhaps too few to count."""
    if any(prop.is_survey_question for prop in props):
        if checked:
            real = f"{checked} real respondents"
            return f"The corrected r rests on {real}, and all else on simulated people."
        return "This is the model's picture of people. No real person was asked."
    if finding.of_texts:
        return _basis_in_texts(finding, checked)
    if not finding.estimates:
        return "Rests on the values in your table."
    rests = "Rests on a model's estimates"
    rests += f" of {finding.estimates[0]}" if len(finding.estimates) == 1 else ""
    rests += ", read from each entity's own document" * finding.read
    if checked:
        return (
            f"{rests}. The corrected {name_of_effect(finding.kind)} also rests on the {checked} of "
            f"{finding.n:,} entities that were checked."
        )
    if looked_up:
        return f"{rests}. Some have been looked up, but no correction of it rests on those."
    return f"{rests}, which were not checked against sources."


def _basis_in_texts(finding: Finding, checked: int) -> str:
    if not finding.estimates:
        return "Rests on a count of words in the texts. No model made any value."
    if not checked:
        return "Rests on a model's reading of the texts, which no labels have corrected."
    corrected = f"The corrected {name_of_effect(finding.kind)} also rests on {checked} labels."
    return f"Rests on a model's reading of the texts. {corrected}"


def extent(finding: Finding, checked: int, looked_up: bool) -> str:
    checks = f"{checked} checked" if checked else "not corrected" if looked_up else "not checked"
    rows = plural(finding.n, *(("text",) if finding.of_texts else ("entity", "entities")))
    return f"{rows}{f' · {checks}' * bool(finding.estimates)}"


def _allowed(finding: Finding, dossier: Dossier) -> list[float]:
    assert finding.interval is not None
    return as_claimed(finding, finding.interval, dossier.deciding[-1].result.direction)


def _deciding_correction(finding: Finding, dossier: Dossier) -> Grounding | None:
    """If the finding's own effect and interval are the corrected ones."""
    return next((g for g in dossier.groundings[-1:] if g.interval == finding.interval), None)


def _checked(finding: Finding, grounding: Grounding) -> str:
    checked = "labelled texts" if finding.of_texts else "checked entities"
    return f"{grounding.checked} {'real respondents' if finding.simulated else checked}"


def _outcome(finding: Finding, dossier: Dossier) -> str:
    last, grade = dossier.deciding[-1], finding.grade
    result, confirmed = last.result, last.part == "confirmation"
    sort = "simulated " if finding.simulated else "fresh " * (confirmed and not finding.sweep_id)
    sample, figures = f"{result.n:,} {sort}{finding.population}", statistic(result, finding.kind)
    seen = f"Seen in {'the estimates for ' * bool(finding.estimates)}{sample}"
    if grade == "not_found":
        low, high = _allowed(finding, dossier)
        verdict = not_found(finding, low, high, sample, confirmed)
        if grounding := _deciding_correction(finding, dossier):
            corrected = statistic(grounding, finding.kind)
            figures = f"corrected with {_checked(finding, grounding)}, {corrected}"
    elif grade in ("observed", "simulated"):
        verdict = f"Held in {sample}"
    elif grade == "estimated":
        shows = "reading shows" if finding.of_texts else "estimates show"
        verdict = f"The model's {shows} it for {sample}"
    elif grade == "lead" and confirmed:
        verdict = f"{seen}, and no more than a lead"
    elif grade == "lead":
        verdict = f"Seen in {sample}, and not yet confirmed"
    elif as_claimed(finding, result.interval, result.direction)[0] <= 0:
        verdict = f"Unclear in the estimates alone for {sample}"
    else:
        verdict = seen
    return f"{verdict} ({figures})."


def not_found(finding: Finding, low: float, high: float, sample: str, confirmed: bool) -> str:
    if high < 0:
        return f"Not supported: in {sample} it points the other way"
    if rules_out(low, high) and finding.kind == "share":
        return f"Not supported: in {sample} the share is near that mark"
    if rules_out(low, high):
        return f"Not supported: in {sample} any such effect is small"
    if is_against(low, high):
        return f"Not supported: in {sample} it leans the other way, if anything"
    if confirmed and low > 0:
        return f"Not shown: in {sample} it could be chance, given how many tests the run makes"
    if finding.simulated:
        return f"Not shown: in {sample} it is unclear"
    return f"Not shown: {sample} are too few to tell"


def _type_sizes(result: Association) -> list[str]:
    return [
        f"{each.members:,} {'is' if each.members == 1 else 'are'} of "
        f"{'this' if len(result.types) == 1 else f'the {place}'} type "
        f"({each.members / result.n:.0%}, where unrelated traits would give {each.expected:.0%})."
        for place, each in zip(ORDINALS, result.types, strict=False)
    ]


def _wordings(result: Association, question: Property) -> str:
    low, high = min(result.wordings), max(result.wordings)
    spread = f"Across {len(result.wordings)} wordings, r runs from {low:.2f} to {high:.2f}."
    if question.rewording:
        return spread
    return f"{spread} They differ only in framing and order, as the question has no rewording."


def _high_ends(props: Sequence[Property]) -> str:
    """A user's own levels do not say by themselves what a higher party or vote is."""
    ends = [
        f'{prop.label} is towards "{max(prop.options, key=prop.options.__getitem__)}"'
        for prop in props
        if prop.supplied and prop.options and list(prop.options) != BANDS
    ]
    return f"A higher {', and a higher '.join(ends)}." if ends else ""


def _stages(store: Store, finding: Finding, dossier: Dossier) -> list[str]:
    """Where a test stands in its stages, and how it can go on."""
    if dossier.extended_as:
        return [f"It was extended as {dossier.extended_as}, which takes its place."]
    said, fixed = [], dossier.registration
    if fixed and fixed.extends:
        said.append(f"This is stage {fixed.stage}, with the entities of {fixed.extends}.")
    if fixed and finding.undecided and finding.origin == "asked" and not finding.simulated:
        said.append(
            f"To extend it with fresh {finding.population}, give the run to `armchair resume`."
            if can_go_on(store, fixed)
            else "It cannot be extended further."
            if fixed.stage == MOST_STAGES
            else f"No more {finding.population} are left to extend it with."
        )
    return said
