"""The false-discovery budget."""

from collections.abc import Sequence

FALSE_DISCOVERY_RATE = 0.05


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values. Written out because listing findings must not wait to import SciPy."""
    adjusted, lowest = [1.0] * len(p_values), 1.0
    ranked = list(enumerate(sorted(range(len(p_values)), key=p_values.__getitem__), 1))
    for rank, index in reversed(ranked):
        adjusted[index] = lowest = min(lowest, p_values[index] * len(p_values) / rank)
    return adjusted
