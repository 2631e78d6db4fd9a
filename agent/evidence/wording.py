"""Results as sentences. Every number in them comes from a stored test."""

import re
from collections.abc import Sequence

from armchair.memory.records import (
    BANDS,
    SUPPORTED,
    Association,
    Finding,
    FindingKind,
    Grounding,
    Part,
    Property,
)

from .sentences import listed

SMALL_EFFECT = 0.2
MODERATE_EFFECT = 0.3
# Units whose singular only drops the s. No rule would do for "species" or "celsius".
_COUNTED = (
    "(?:percentage )?point|year|month|week|day|hour|minute|second|dollar|euro|degree|time|mile"
    "|(?:kilo|centi|milli)?(?:metre|meter|gram|litre|liter)|pound|tonne|ton|page|word"
)

Levels = tuple[str | None, str | None]


def percent(share: float) -> str:
    return f"{share:.0%}"


def figure(effect: float, kind: FindingKind) -> str:
    return percent(effect) if kind == "share" else f"{effect:.2f}"


def name_of_effect(kind: FindingKind) -> str:
    return "share" if kind == "share" else "r"


def statistic(result: Association | Grounding, kind: FindingKind = "association") -> str:
    effect, low, high = (figure(each, kind) for each in (result.effect, *result.interval))
    what = {"share": "a share of", "types": "its weakest link has r ="}.get(kind, "r =")
    return f"{what} {effect}, 95% interval {low} to {high}"


def as_claimed(finding: Finding, interval: tuple[float, float], direction: int) -> list[float]:
    """The least and the most that the interval allows, as a correlation in the claim's favour."""
    return sorted(finding.margin(end) * direction for end in interval)


def rules_out(low: float, high: float) -> bool:
    """These exclude even a smallish effect as claimed, and a moderate one the other way."""
    return low > -MODERATE_EFFECT and high < SMALL_EFFECT


def outcome_sentence(finding: Finding, result: Association, part: Part) -> str:
    sort = "simulated " if finding.simulated else "fresh " * (part == "confirmation")
    grade, sample = finding.grade, f"{result.n:,} {sort}{finding.population}"
    low, high = as_claimed(finding, result.interval, result.direction)
    seen = f"Seen in {'the estimates for ' * bool(finding.estimates)}{sample}"
    if grade in ("observed", "simulated"):
        verdict = f"Held in {sample}"
    elif grade == "estimated":
        verdict = f"The model's estimates show it for {sample}"
    elif grade in ("checked", "artefact") and low <= 0:
        verdict = f"Unclear in the estimates alone for {sample}"
    elif grade in ("checked", "artefact"):
        verdict = seen
    elif grade == "lead" and part == "confirmation":
        verdict = f"{seen}, and no more than a lead"
    elif grade == "lead":
        verdict = f"Seen in {sample}, and not yet confirmed"
    elif high < 0:
        verdict = f"Not supported: in {sample} it points the other way"
    elif part == "confirmation" and low > 0:
        verdict = f"Not shown: in {sample} it could be chance, given how many tests the run makes"
    elif rules_out(low, high):
        small = (
            "the share is near that mark" if finding.kind == "share" else "any such effect is small"
        )
        verdict = f"Not supported: in {sample} {small}"
    elif high < SMALL_EFFECT:
        verdict = f"Not supported: in {sample} it leans the other way, if anything"
    elif finding.simulated:
        verdict = f"Not shown: in {sample} it is unclear"
    else:
        verdict = f"Not shown: {sample} are too few to tell"
    return f"{verdict} ({statistic(result, finding.kind)})."


def ways_sentence(result: Association, added: Sequence[Property]) -> str:
    plain, adjusted = result.ways
    return (
        f"Plainly, r = {plain:.2f}; allowing for {listed([prop.label for prop in added])}, "
        f"r = {adjusted:.2f}. It must hold both ways, so the weaker is given."
    )


def wordings_sentence(result: Association, question: Property) -> str:
    low, high = min(result.wordings), max(result.wordings)
    spread = f"Across {len(result.wordings)} wordings, r runs from {low:.2f} to {high:.2f}."
    if question.rewording:
        return spread
    return f"{spread} They differ only in framing and order, as the question has no rewording."


def high_ends(props: Sequence[Property]) -> str:
    """A user's own levels do not say by themselves what a higher party or vote is."""
    ends = [
        f'{prop.label} is towards "{max(prop.options, key=prop.options.__getitem__)}"'
        for prop in props
        if prop.supplied and prop.options and list(prop.options) != BANDS
    ]
    return f"A higher {', and a higher '.join(ends)}." if ends else ""


def correction_sentence(finding: Finding, grounding: Grounding) -> str:
    grade, corrected = finding.grade, statistic(grounding, finding.kind)
    verdict = ", it holds" if grade == "checked" else ", it is undecided" * (grade in SUPPORTED)
    what = "real respondents" if finding.simulated else "checked entities"
    return f"Corrected with {grounding.checked} {what}{verdict}: {corrected}."


def in_own_units(
    finding: Finding, result: Association, curved: bool, traits: Sequence[str] = ("", "")
) -> str:
    """`traits` words the yes of either side, as in "who were self-taught", if it can be."""
    exposure, outcome, contrast = finding.exposure, finding.outcome, result.contrast
    if not (exposure and outcome and contrast):
        return ""
    side, others = _condition(exposure, result.levels[0]), "the rest"
    if finding.kind == "trend" and contrast.split is not None:
        year = round(contrast.split)
        side = f"{exposure.label} after {f'{-year} BCE' if year < 0 else year}"
        others = f"the {contrast.sizes[1]:,} earlier ones"
    elif curved:
        side = f"the highest or lowest {exposure.label}"
    elif contrast.split is not None:
        split = with_unit(amount(contrast.split, 4), unit_of(exposure))
        below = [name for name, code in exposure.options.items() if code <= contrast.split]
        side = f"{exposure.label} above " + (f'"{below[-1]}"' if below else split)
    share = traits[1] or f"with {_condition(outcome, result.levels[1])}"
    scale, what, unit = {
        "shift": (1, f"{outcome.label} is typically", unit_of(outcome)),
        "mean": (1, f"{outcome.label} is on average", unit_of(outcome) or "points"),
        "share": (100, f"the share {share} is", "%"),
    }[contrast.measure]
    figures = 2 if contrast.measure == "share" else 3
    size, low, high = (
        amount(abs(each) * scale, figures) for each in (contrast.difference, *contrast.interval)
    )
    if min(contrast.interval) < 0 < max(contrast.interval):
        interval = f"anywhere from {low} lower to {high} higher"
    else:
        interval = f"{high} to {low}" if min(contrast.interval) < 0 else f"{low} to {high}"
    way = "lower" if (contrast.difference or sum(contrast.interval)) < 0 else "higher"
    return (
        f"For the {contrast.sizes[0]:,} {traits[0] or f'with {side}'}, {what} "
        f"{with_unit(size, 'percentage points' if unit == '%' else unit)} "
        f"{way} ({interval}) than for {others}."
    )


def basis(finding: Finding, props: Sequence[Property], grounding: Grounding | None, n: int) -> str:
    if any(prop.is_survey_question for prop in props):
        if grounding:
            real = f"{grounding.checked} real respondents"
            return f"The corrected r rests on {real}, and all else on simulated people."
        return "This is the model's picture of people. No real person was asked."
    if not finding.estimates:
        return "Rests on the values in your table."
    which = f" of {finding.estimates[0]}" if len(finding.estimates) == 1 else ""
    which += ", read from each entity's own document" * finding.read
    if grounding:
        return (
            f"Rests on a model's estimates{which}. The corrected {name_of_effect(finding.kind)} "
            f"also rests on the {grounding.checked / n:.0%} of entities that were checked."
        )
    return f"Rests on a model's estimates{which}, which were not checked against sources."


def what_a_mention_is(prop: Property) -> str:
    return (
        f'"{prop.label}" is whether the document says yes to "{prop.question}" Where it is silent, '
        "that may still be so."
    )


def amount(number: float, figures: int = 3) -> str:
    rounded = float(f"{number:.{figures}g}") + 0.0
    return f"{rounded:,.0f}" if abs(rounded) >= 10_000 else f"{rounded:g}"


def unit_of(prop: Property) -> str:
    """Empty for one that says nothing more, as in "Gini index (index)"."""
    unit = prop.unit.casefold()
    if unit in ("index", "score", "ratio", "count", "number", "year") or (
        unit == prop.label.casefold()
    ):
        return ""
    return "%" if unit in ("%", "percent", "percentage") else prop.unit


def with_unit(number: str, unit: str) -> str:
    if number == "1":
        unit = re.sub(rf"^({_COUNTED})s\b", r"\1", unit)
    return number + (unit if unit in ("", "%") else f" {unit}")


def _condition(prop: Property, level: str | None) -> str | None:
    if prop.kind == "binary":
        return f'"{prop.label}"'
    return f'{prop.label} "{level}"' if level is not None else None
