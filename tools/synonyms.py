"""Recognise a name that means the same as one already known."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cells.asker import Asker
from .templates import render
from .text.meaning import Meaning
from .text.words import words

_PROMPT = Path(__file__).parent / "synonyms.jinja"
_SHORTLIST = 2
_CLOSE = 0.55
_SURE = 0.2  # a small model gives near misses almost nothing, and doubts true rewordings


@dataclass(frozen=True)
class Synonyms:
    meaning: Meaning
    asker: Asker

    async def find(self, name: str, known: Sequence[str]) -> int | None:
        """Embeddings shortlist, and the language model tells a rewording from a near miss."""
        for index, other in enumerate(known):
            if words(other) == words(name):
                return index
        for index in self.meaning.nearest(name, known, _SHORTLIST, _CLOSE):
            first, second = sorted([known[index], name])
            question = render(_PROMPT, first=first, second=second)
            if (await self.asker.chance(question, f"{first} / {second}") or 0) > _SURE:
                return index
        return None
