"""A small model's rating, from its chances of a few words.

Asked for the digit, it often turns the scale round: it gives the shortest-lived mammal a 1. Asked
for low or high, it goes by the column's name, whatever the ends mean. So described ends are each
put to it as a yes/no question, and the two together cancel its lean towards no.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from armchair.memory.records import Call, Property, Reading

from ..models.request import Request
from .parsing import INVALID
from .uncertainty import first_missing

# By the end that is asked about, if any: the answers, from the lowest rating to the highest.
WORDS = {"": [" low", " medium", " high"], "high": [" No", " Yes"], "low": [" Yes", " No"]}
_SUREST = 1e-6

_END = r"[-+]?\d+(?:\.\d+)?"
_FROM_TO = re.compile(
    rf",? (?:on a scale )?from (?P<first>{_END}) \((?P<low>[^()]+)\) to (?P<last>{_END}) "
    r"\((?P<high>[^()]+)\)"
)
_SCALE_UNIT = re.compile(r"(?i)|.*\b(rating|score|index|scale|points?|estimate)\b.*")
_RATED = re.compile(r"(?i)^rate\b|\b(rate (it|this|the|how)|rating|to what (extent|degree))\b")
_HOW = re.compile(r"(?i)\bhow (?!many\b)")
_NAMED_SCALE = re.compile(r"\b[A-Z][\w-]+ scale\b")  # its numbers are facts to recall
_WIDEST = 10
# Such a scale counts up what the question names, and its ends mean nothing when asked about alone.
_DEGREE = re.compile(r"(?i)|not at all|never|none|(very )?(low|little)")


@dataclass(frozen=True)
class Scale:
    question: str  # without its ends, where they can be cut out
    min: float
    max: float
    low: str = ""  # what the ends mean
    high: str = ""

    @classmethod
    def of(cls, prop: Property) -> "Scale | None":
        """None for a fact, such as a count, a period of the table or an index that has a name."""
        if prop.kind not in ("ordinal", "number") or prop.min is None or prop.max is None:
            return None
        if not _SCALE_UNIT.fullmatch(prop.unit) or _NAMED_SCALE.search(prop.question):
            return None
        scale = cls._with_ends(prop.question, prop.min, prop.max)
        steps = prop.max - prop.min
        rated = bool(scale.low or _RATED.search(prop.question))
        if prop.kind == "ordinal":
            is_rating = rated or bool(_HOW.search(prop.question))
        elif prop.min == -prop.max:  # a small model hardly ever begins with a minus sign
            is_rating = steps <= 2 * _WIDEST and (rated or bool(prop.unit))
        else:
            is_rating = rated and 1 < steps <= _WIDEST
        return scale if is_rating else None

    @property
    def has_poles(self) -> bool:
        return not _DEGREE.fullmatch(self.low)

    @classmethod
    def _with_ends(cls, question: str, least: float, most: float) -> "Scale":
        if found := _FROM_TO.search(question):
            ends = {float(found["first"]): found["low"], float(found["last"]): found["high"]}
            if set(ends) == {least, most}:
                return cls(question.replace(found[0], ""), least, most, ends[least], ends[most])
        low, high = (
            re.search(
                rf"(?<![\d.-]){end:g} ?(?:=|means|is) ?([^;,.?()]+?)(?= and \d|[;,.?()]|$)",
                question,
            )
            for end in (least, most)
        )
        return cls(question, least, most, *((low[1], high[1]) if low and high else ()))


def read_rating(request: Request, call: Call, prop: Property) -> Reading:
    said = call.tokens[0].alternatives if call.tokens else {call.reply: 1.0}
    chances = [said.get(word, 0.0) for word in request.rating_words]
    if not (total := sum(chances)):
        return INVALID
    place = fmean(range(len(chances)), chances) / (len(chances) - 1)
    return _at(place, prop).but(doubt=1 - max(chances) / total)


def between(poles: Sequence[Reading], prop: Property) -> Reading:
    """The mean of their log-odds."""
    assert prop.min is not None and prop.max is not None
    if missing := first_missing(poles):
        return missing
    places = (((pole.expected or 0) - prop.min) / (prop.max - prop.min) for pole in poles)
    odds = math.prod((place + _SUREST) / (1 - place + _SUREST) for place in places) ** 0.5
    return _at(odds / (1 + odds), prop).but(call_id=poles[0].call_id)


def _at(place: float, prop: Property) -> Reading:
    assert prop.min is not None and prop.max is not None
    expected = prop.min + place * (prop.max - prop.min)
    value = round(expected, 0 if prop.kind == "ordinal" else 2)
    return Reading(state="estimated", value=value, expected=expected)
