"""When what a text or a source leaves out depends on the answer."""

from collections import Counter
from collections.abc import Iterable

_RARELY = 0.1  # of the answers given


def is_one_sided(answers: Iterable[float | str], silent: float) -> bool:
    """It gives one answer nearly always, and is silent more often than it gives another."""
    counts = Counter(answers)
    others = counts.total() - max(counts.values(), default=0)
    return silent > others and others < _RARELY * counts.total()


def silence_could_decide(share: float, covered: float, threshold: float) -> bool:
    """Whether those left out could put a share on either side of its threshold."""
    return share * covered <= threshold <= share * covered + 1 - covered
