"""The words of a text that carry its meaning."""

import re

_WORD = re.compile(r"\w+")
_FILLER = re.compile(
    r"a|an|the|of|in|on|at|to|for|by|with|and|or|is|are|was|were|be|been|do|does|did|has|have|had"
    r"|that|who|this|their|its|than|other|more|less|fewer|most|many|much|how|what|likely|tend"
    r"|number|higher|lower|greater|larger|smaller|average|typical|typically"
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def stems(text: str) -> set[str]:
    """Crude stems, to tell if two texts are about one thing."""
    return {word.removesuffix("s")[:4] for word in words(text) if not _FILLER.fullmatch(word)}


def key_words(text: str) -> set[str]:
    """Whole words, less a plural's s."""
    return {
        word.removesuffix("s") or word
        for word in words(text.replace("_", " "))
        if not _FILLER.fullmatch(word)
    }
