"""The counts of a run's findings, which every view takes from here."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from armchair.memory.store import Store
from armchair.tools.text.figures import listed, plural

BY_WHOM = {
    "checked": "by the sources",
    "observed": "in your table",
    "estimated": "by the model's estimates alone",
    "simulated": "in the model's picture of people",
}


@dataclass(frozen=True)
class Tally:
    grades: Counter[str]
    corrected: Counter[str]  # the grades of those that checks corrected
    confirmations: int

    @classmethod
    def of(cls, store: Store) -> Self:
        counts = store.rows(
            "SELECT grade, count(*), count_if(share_checked > 0), count(p) FROM findings "
            "GROUP BY 1 ORDER BY 1"
        )
        grades, corrected = (Counter({row[0]: row[at] for row in counts}) for at in (1, 2))
        return cls(grades, corrected, sum(row[3] for row in counts))

    @property
    def tested(self) -> int:
        return self.grades.total() - self.grades["unmeasurable"]

    @property
    def sentence(self) -> str:
        grades = self.grades
        held = [f"{grades[g]:,} held {whom}" for g, whom in BY_WHOM.items() if grades[g]]
        leads = [plural(grades["lead"], "is a lead", "are leads")] * bool(grades["lead"])
        outcome = listed((held or ["none held"]) + leads)
        tested = f"Of {plural(self.tested, 'hypothesis', 'hypotheses')} tested, {outcome}."
        if not (others := grades["unmeasurable"]):
            return tested
        if not self.tested:
            return f"{plural(others, 'hypothesis', 'hypotheses')} could not be measured."
        return f"{tested} Another {others:,} could not be measured."
