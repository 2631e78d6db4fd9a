"""Dates in running text, and the years between two."""

import calendar
import re
from typing import NamedTuple

MONTHS = tuple(calendar.month_name[1:])
_MONTH = "|".join(MONTHS)
_DAY_AND_MONTH = re.compile(
    rf"(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?)?\]?,? $"
)


class Moment(NamedTuple):
    year: int  # 44 BCE is -44
    month: int = 0  # 0 where it is not known
    day: int = 0

    def __str__(self) -> str:
        year = f"{-self.year} BCE" if self.year < 0 else str(self.year)
        month = MONTHS[self.month - 1] if self.month else ""
        return f"{self.day or ''} {month} {year}".strip()


def years_between(start: Moment, end: Moment) -> int:
    """Completed years where both days are known. There was no year 0."""
    short = bool(start.day and end.day) and end[1:] < start[1:]
    return end.year - start.year - (start.year < 0 < end.year) - short


def moment_in(text: str, year: int) -> Moment | None:
    """The text's date in that year. If it has several that differ, the year alone."""
    era = r"(?= ?B\.?C)" if year < 0 else r"(?! ?B\.?C)"
    found = set()
    for match in re.finditer(rf"(?<![\d,.]){abs(year)}(?![\ds]|[,.]\d){era}", text):
        parts = _DAY_AND_MONTH.search(text, max(match.start() - 30, 0), match.start())
        month = MONTHS.index(parts["month"]) + 1 if parts else 0
        found.add(Moment(year, month, int(parts["before"] or parts["after"] or 0) if parts else 0))
    dated = {moment for moment in found if moment.month}
    return dated.pop() if len(dated) == 1 else Moment(year) if found else None
