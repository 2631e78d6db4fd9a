"""The words of a text that carry its meaning."""

import re
from functools import lru_cache

_WORD = re.compile(r"\w+")
_FILLER = re.compile(
    r"a|an|the|of|in|on|at|to|for|by|with|and|or|is|are|was|were|be|been|do|does|did|has|have|had"
    r"|that|who|this|their|its|than|other|more|less|fewer|most|many|much|how|what|likely|tend"
    r"|number|higher|lower|greater|larger|smaller|average|typical|typically"
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def stems(text: str) -> set[str]:
    """To tell if two texts are about one thing: "heavier" and "heavy" share one."""
    return {_stem(word) for word in _telling_words(text)}


def key_words(text: str) -> set[str]:
    """Whole words, less a plural's s."""
    return {word.removesuffix("s") or word for word in _telling_words(text)}


def _telling_words(text: str) -> list[str]:
    return [word for word in words(text.replace("_", " ")) if not _FILLER.fullmatch(word)]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    """The dictionary knows "wrote" and "mice", and Snowball joins "populous" to "population"."""
    import simplemma
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(simplemma.lemmatize(word, lang="en").casefold()))
