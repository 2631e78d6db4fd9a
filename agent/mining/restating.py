"""What only repeats the outcome, such as "gave two stars" or "died aged 97", explains nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from text_to_num import alpha2digit

from armchair.memory.records import Property
from armchair.tools.text.meaning import Meaning
from armchair.tools.text.phrases import tokens

_SAME = 0.55  # a cosine with the outcome's name
_STATING = 0.6  # of its sentences, that hold their own text's outcome as a number
SENTENCES = 50  # are enough to tell


@dataclass(frozen=True)
class Restating:
    meaning: Meaning
    outcome: Property
    values: Sequence[float | str]  # by row

    def does(
        self, wordings: Sequence[str], rows: np.ndarray, sentences: Sequence[tuple[int, str]]
    ) -> bool:
        """A feature of these `rows`. Each of its sentences is after its text's row."""
        return self._in_words(wordings, rows) or self._in_figures(sentences)

    def _in_words(self, wordings: Sequence[str], rows: np.ndarray) -> bool:
        """To say "Republican" restates being one only if those who say it mostly are."""
        own = [self.values[row] for row in rows]
        names = [self.outcome.label]
        if self.outcome.kind == "category":
            names += [level for level in self.outcome.levels if own.count(level) * 2 > len(own)]
        elif self.outcome.kind == "binary" and _mean(own) <= _mean(self.values):
            return False
        return any(self.meaning.similarities(name, wordings).max() >= _SAME for name in names)

    def _in_figures(self, sentences: Sequence[tuple[int, str]]) -> bool:
        if self.outcome.kind not in ("number", "ordinal") or not sentences:
            return False
        stating = [
            f"{self.values[row]:g}" in tokens(alpha2digit(text, "en", 0))
            for row, text in sentences[:SENTENCES]
        ]
        return sum(stating) >= _STATING * len(stating)


def _mean(values: Sequence[float | str]) -> float:
    return float(np.array(values, dtype=float).mean())
