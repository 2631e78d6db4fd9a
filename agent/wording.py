"""Results as plain sentences. Every number in them comes from a stored test."""

from armchair.memory.records import Association, Grade, Part, Population, Property

Levels = tuple[str | None, str | None]

_SMALL_EFFECT = 0.2


def relationship(
    population: Population,
    exposure: Property,
    outcome: Property,
    direction: int,
    levels: Levels = (None, None),
) -> str:
    more, higher = ("more", "higher") if direction > 0 else ("less", "lower")
    x, y = _condition(exposure, levels[0]), _condition(outcome, levels[1])
    cause = f"those with {x}" if x else f"those with higher {exposure.label}"
    effect = f"are {more} likely to have {y}" if y else f"have {higher} {outcome.label}"
    return f"Among {population.name}, {cause} {effect}"


def outcome_sentence(
    population: Population,
    exposure: Property,
    outcome: Property,
    result: Association,
    grade: Grade,
    part: Part,
) -> str:
    fresh = "fresh " if part == "confirmation" else ""
    sample = f"{result.n:,} {fresh}{population.name}"
    low, high = result.interval
    if grade == "replicated":
        verdict = f"Held in {sample}"
    elif grade == "lead":
        verdict = f"Seen in {sample}, and not yet confirmed"
    elif max(low * result.direction, high * result.direction) < 0:
        verdict = f"Not supported: in {sample} it points the other way"
    elif max(low * result.direction, high * result.direction) < _SMALL_EFFECT:
        verdict = f"Not supported: in {sample} any such effect is small"
    else:
        verdict = f"Not shown: {sample} are too few to tell"
    statistic = f"r = {result.effect:.2f}, 95% interval {low:.2f} to {high:.2f}"
    return f"{verdict} ({statistic}). {in_own_units(exposure, outcome, result)}".strip()


def in_own_units(exposure: Property, outcome: Property, result: Association) -> str:
    contrast = result.contrast
    if contrast is None:
        return ""
    side = _condition(exposure, result.levels[0])
    if contrast.split is not None:
        side = f"{exposure.label} above {amount(contrast.split, 4)}{_unit(exposure.unit)}"
    scale, what, unit = {
        "shift": (1, f"{outcome.label} is typically", outcome.unit),
        "mean": (1, f"{outcome.label} is on average", outcome.unit or "points"),
        "share": (100, f"the share with {_condition(outcome, result.levels[1])} is", "%"),
    }[contrast.measure]
    sign = -1 if contrast.difference < 0 else 1
    low, high = sorted(sign * scale * end for end in contrast.interval)
    size = amount(abs(contrast.difference) * scale) + _unit(unit).replace("%", " percentage points")
    return (
        f"For the {contrast.sizes[0]:,} with {side}, {what} {size} "
        f"{'lower' if sign < 0 else 'higher'} ({amount(low)} to {amount(high)}) than for the rest."
    )


def basis(exposure: Property, outcome: Property) -> str:
    estimated = [prop.label for prop in (exposure, outcome) if prop.question]
    if not estimated:
        return "Rests on the values in your table."
    which = f" of {estimated[0]}" if len(estimated) == 1 else ""
    return f"Rests on a model's estimates{which}, which were not checked against sources."


def amount(number: float, figures: int = 3) -> str:
    rounded = float(f"{number:.{figures}g}") + 0.0
    return f"{rounded:,.0f}" if abs(rounded) >= 10_000 else f"{rounded:g}"


def _unit(unit: str) -> str:
    """As it is written after a number."""
    if unit.casefold() in ("", "index", "score", "ratio", "count", "number", "year"):
        return ""
    return "%" if unit.casefold() in ("%", "percent", "percentage") else f" {unit}"


def _condition(prop: Property, level: str | None) -> str | None:
    if prop.kind == "binary":
        return f'"{prop.label}"'
    return f'{prop.label} "{level}"' if level is not None else None
