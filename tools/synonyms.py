"""Recognise a name that means the same as one already known."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .estimation.estimator import Estimator
from .meaning import Meaning
from .templates import render_blocks
from .words import words

_PROMPT = Path(__file__).parent / "synonyms.jinja"
_SHORTLIST = 2
_CLOSE = 0.55
_SURE = 0.5


@dataclass(frozen=True)
class Synonyms:
    meaning: Meaning
    estimator: Estimator

    async def find(
        self, name: str, known: Sequence[str], of: Literal["measure", "class"] = "measure"
    ) -> int | None:
        """Embeddings shortlist, and the language model tells a rewording from a near miss."""
        for index, other in enumerate(known):
            if words(other) == words(name):
                return index
        blocks = render_blocks(_PROMPT)
        for index in self.meaning.nearest(name, known, _SHORTLIST, _CLOSE):
            pair = " / ".join(sorted([known[index], name]))
            (chance,) = await self.estimator.chances([pair], blocks[of], "synonyms")
            if (chance or 0) > _SURE:
                return index
        return None
