"""Reading an item's statements, with their ranks, years and precision respected."""

import re
from collections.abc import Collection
from typing import Any

from ..text.dates import Moment

Statement = dict[str, Any]

_POINT, _START, _END = "P585", "P580", "P582"
_OF_A_PART = ("P518", "P1011", "P1012")  # applies to part, excluding, including
# Any other qualifier may change what an amount or a date is of, as "at birth" does a lion's mass.
_OF_THE_SAME_THING = {
    *(_POINT, _START, _END),
    *("P459", "P1013", "P2076", "P2077"),  # method, criterion, temperature, pressure
    *("P31", "P805", "P813", "P1480", "P1545", "P5102", "P7452"),  # about the statement itself
    *("P1319", "P1326", "P4241"),  # earliest, latest and refined date
    *("P1539", "P1540"),  # how many of a population are women, and men
}
_YEAR, _MONTH, _DAY = 9, 10, 11  # precisions


def value_of(statement: Statement) -> Any:
    """None where the value is unknown, or there is none."""
    return statement["mainsnak"].get("datavalue", {}).get("value")


def moment_of(time: dict[str, Any]) -> Moment | None:
    """None for a date that is only known to its decade or century."""
    parts = re.match(r"([-+]\d+)-(\d\d)-(\d\d)", time["time"])
    if parts is None or time["precision"] < _YEAR:
        return None
    year, month, day = map(int, parts.groups())
    return Moment(year, month * (time["precision"] >= _MONTH), day * (time["precision"] >= _DAY))


def best_ranked(statements: list[Statement]) -> list[Statement]:
    standing = [each for each in statements if each["rank"] != "deprecated"]
    return [each for each in standing if each["rank"] == "preferred"] or standing


def of_the_whole(statements: list[Statement]) -> list[Statement]:
    """Those about the entity itself. With none, those that its editors prefer."""

    def is_whole(statement: Statement) -> bool:
        qualifiers = set(statement.get("qualifiers", {}))
        if statement["mainsnak"].get("datatype") == "wikibase-item":
            return qualifiers.isdisjoint(_OF_A_PART)
        return qualifiers <= _OF_THE_SAME_THING

    preferred = [each for each in statements if each["rank"] == "preferred"]
    return list(filter(is_whole, statements)) or preferred


def in_force(statements: list[Statement], years: Collection[int]) -> list[Statement]:
    """Those for a year that is asked about, or else the latest. Preferred does not mean current."""
    standing = of_the_whole([each for each in statements if each["rank"] != "deprecated"])
    if years:
        dated = [s for s in standing if {*s.get("qualifiers", {})} & {_POINT, _START, _END}]
        fitting = [each for each in dated if any(_holds_in(each, year) for year in years)]
        return best_ranked(fitting if dated else standing)
    best = best_ranked([each for each in standing if _END not in each.get("qualifiers", {})])
    points = [year for each in best if (year := year_of(each)) is not None]
    return [each for each in best if year_of(each) == max(points)] if points else best


def year_of(statement: Statement, qualifier: str = _POINT) -> int | None:
    for snak in statement.get("qualifiers", {}).get(qualifier, []):
        if "datavalue" in snak and (moment := moment_of(snak["datavalue"]["value"])):
            return moment.year
    return None


def _holds_in(statement: Statement, year: int) -> bool:
    if _POINT in statement["qualifiers"]:
        return year_of(statement) == year
    start, end = year_of(statement, _START), year_of(statement, _END)
    if (_START in statement["qualifiers"] and start is None) or (
        _END in statement["qualifiers"] and end is None
    ):
        return False
    return (start is None or start <= year) and (end is None or year <= end)
