"""How large an effect must be to matter, and how complete a set of checks."""

from armchair.memory.records import Finding

SMALL_EFFECT = 0.2
MODERATE_EFFECT = 0.3
WEAKER = 0.75  # of an effect; a further look that leaves less is said to weaken it
NEARLY_ALL = 0.95
# Entities whose estimates a correction uses, from the start of its plan. Its cost grows with their
# cube, and only texts come in greater numbers, whose plan is a simple random sample.
MOST_COMPARED = 1000


def as_claimed(finding: Finding, interval: tuple[float, float], direction: int) -> list[float]:
    """The least and the most that the interval allows, as a correlation in the claim's favour."""
    return sorted(finding.margin(end) * direction for end in interval)


def is_against(low: float, high: float) -> bool:
    """These allow no effect as claimed, and exclude even a smallish one."""
    return low <= 0 and high < SMALL_EFFECT


def rules_out(low: float, high: float) -> bool:
    """And they exclude a moderate one the other way."""
    return is_against(low, high) and low > -MODERATE_EFFECT


def borrows(found: int, looked_up: int) -> bool:
    """If many were not found, the unchecked estimates may be of other sorts of entity."""
    return found >= NEARLY_ALL * looked_up
