"""An effect in the outcome's own units: one side of the exposure against the other."""

from collections.abc import Sequence

from armchair.agent.evidence.sentences import is_or_are
from armchair.memory.records import Association, Finding, Property
from armchair.tools.text.figures import amount, shown_unit, with_unit

_CRUDER = " In these units, it is less sure than in the test."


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
        split = with_unit(amount(contrast.split, 4), shown_unit(exposure))
        below = [name for name, code in exposure.options.items() if code <= contrast.split]
        side = f"{exposure.label} above " + (f'"{below[-1]}"' if below else split)
    share = traits[1] or f"with {_condition(outcome, result.levels[1])}"
    points = "points" * (outcome.kind == "ordinal")
    it_is = f"{outcome.label} {is_or_are(outcome.label)}"
    scale, what, unit = {
        "shift": (1, f"{it_is} typically", shown_unit(outcome)),
        "mean": (1, f"{it_is} on average", shown_unit(outcome) or points),
        "share": (100, f"the share {share} is", "%"),
    }[contrast.measure]
    figures = 3 if outcome.kind == "number" else 2
    size, low, high = (
        amount(abs(each) * scale, figures) for each in (contrast.difference, *contrast.interval)
    )
    unclear = min(contrast.interval) <= 0 <= max(contrast.interval)
    if min(contrast.interval) < 0 < max(contrast.interval):
        interval = f"anywhere from {low} lower to {high} higher"
    else:
        interval = f"{high} to {low}" if min(contrast.interval) < 0 else f"{low} to {high}"
    way = "lower" if (contrast.difference or sum(contrast.interval)) < 0 else "higher"
    among = f"{sum(contrast.sizes):,} checked" if contrast.checked else f"{result.n:,}"
    return (
        f"For the {contrast.sizes[0]:,} of the {among} {traits[0] or f'with {side}'}, {what} "
        f"{with_unit(size, 'percentage points' if unit == '%' else unit)} "
        f"{way} ({interval}) than for {others}."
    ) + _CRUDER * (unclear and result.interval[0] * result.interval[1] > 0)


def _condition(prop: Property, level: str | None) -> str | None:
    if prop.kind == "binary":
        return f'"{prop.label}"'
    return f'{prop.label} "{level}"' if level is not None else None
