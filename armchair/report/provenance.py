"""Who proposed each explanation, and whether they could see results when they did."""

from armchair.memory.records import Hypothesis, Origin
from armchair.memory.store import Store

_WHO: dict[Origin, str] = {
    "asked": "user",
    "given": "user",
    "assistant": "assistant",
    "library": "library",
    "mined": "mining",
}
_IN_METHODS = {
    "user": "the analyst",
    "assistant": "an AI assistant",
    "library": "Armchair's library",
    "mining": "mining the exploration entities",
    "model": "the language model",
}


def proposed_by(hypothesis: Hypothesis) -> str:
    who, when = _source(hypothesis)
    return f"{who}, {when} results"


def proposers(store: Store) -> list[str]:
    """For the methods: "by the analyst, before results were seen (h1 to h4, h7)"."""
    numbers: dict[tuple[str, str], list[int]] = {}
    for hypothesis in store.all(Hypothesis):
        numbers.setdefault(_source(hypothesis), []).append(int(hypothesis.id[1:]))
    return [
        f"by {_IN_METHODS[who]}, {when} results were seen ({_ranges(own)})"
        for (who, when), own in numbers.items()
    ]


def _source(hypothesis: Hypothesis) -> tuple[str, str]:
    is_late = hypothesis.seen is not None or hypothesis.parent is not None
    return _WHO.get(hypothesis.origin, "model"), "after" if is_late else "before"


def _ranges(numbers: list[int]) -> str:
    firsts = (number for number in numbers if number - 1 not in numbers)
    lasts = (number for number in numbers if number + 1 not in numbers)
    spans = zip(sorted(firsts), sorted(lasts), strict=True)
    return ", ".join(f"h{first}" + f" to h{last}" * (last > first) for first, last in spans)
