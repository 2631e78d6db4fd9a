"""One result for a pattern that must hold in several ways."""

from collections.abc import Sequence
from typing import Protocol


class Result(Protocol):
    @property
    def effect(self) -> float: ...

    @property
    def interval(self) -> tuple[float, float]: ...

    @property
    def p(self) -> float: ...


def weakest(results: Sequence[Result]) -> tuple[int, tuple[float, float], float]:
    """Which correlation is nearest zero, with the interval and p that all of them bear out.

    An adjustment can make a pattern as well as remove one, in either direction. So where their
    signs differ, the interval spans them all.
    """
    place = min(range(len(results)), key=lambda each: abs(results[each].effect))
    ends = [end for result in results for end in result.interval]
    agree = len({result.effect > 0 for result in results}) == 1
    interval = results[place].interval if agree else (min(ends), max(ends))
    return place, interval, max(result.p for result in results)
