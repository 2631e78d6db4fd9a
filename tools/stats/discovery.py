"""The false-discovery budget, and the size of a test. Reading a run must not wait for SciPy."""

import math
from collections.abc import Sequence
from statistics import NormalDist

FALSE_DISCOVERY_RATE = 0.05
_POWER = 0.9
_LEVEL = 0.01  # about what the budget leaves a test, if one registered test in five is real
_NORMAL = NormalDist()
KEPT_FOR_LATER = 0.5  # of the budget of a study that is meant to grow
_HALF_SPENT = 20  # late tests, by which half of what they may ever spend is gone


def benjamini_hochberg(p_values: Sequence[float], share_done: float = 1.0) -> list[float]:
    """Adjusted p-values.

    Stopping because the results look good would inflate the error. So until the planned work is
    done, the tests still expected of it count too, each as p = 1.
    """
    planned = math.ceil(round((len(p_values) + 1) / share_done, 6)) - 1
    adjusted, lowest = [1.0] * len(p_values), 1.0
    ranked = list(enumerate(sorted(range(len(p_values)), key=p_values.__getitem__), 1))
    for rank, index in reversed(ranked):
        adjusted[index] = lowest = min(lowest, p_values[index] * planned / rank)
    return adjusted


def share_of_a_late_test(before: int, added: int, registered: int) -> float:
    """What the p of each of `added` tests is divided by, after `before` other late ones.

    They were thought of after results were seen, and their author may stop at the first that holds.
    The budget gives a test 1 / `registered` of its level, and those parts would add up without end.
    With these shares they add up to less than one, however many are added.
    """
    return min(
        registered * _HALF_SPENT / (_HALF_SPENT + before) / (_HALF_SPENT + before + added), 1
    )


def rows_needed(effect: float, n: int) -> float:
    """For 90% power to find an effect that was seen in `n` rows."""
    z = _cautious(effect, n)
    wanted = _NORMAL.inv_cdf(1 - _LEVEL) + _NORMAL.inv_cdf(_POWER)
    return (wanted / z) ** 2 + 3 if z else math.inf


def power(effect: float, n: int, rows: int) -> float:
    return _NORMAL.cdf(_cautious(effect, n) * math.sqrt(rows - 3) - _NORMAL.inv_cdf(1 - _LEVEL))


def _cautious(effect: float, n: int) -> float:
    """On Fisher's z scale, less one standard error: an effect that was picked is overstated."""
    return max(math.atanh(min(abs(effect), 0.999)) - 1 / math.sqrt(n - 3), 0)
