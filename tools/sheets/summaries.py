"""Rows that are no entity: totals, groups of countries, and notes under the table."""

import re
from collections.abc import Sequence
from itertools import islice

from ..text.countries import country
from .sheet import Line, is_blank, text_of

_NOTE = re.compile(
    r"(?i)(?:(?:data )?sources?|(?:foot)?notes?|quelle|fuente|data from database|last updated?"
    r"|(?:data )?(?:extracted|exported|generated|downloaded|retrieved)(?: on| from| by)?) ?:"
    r"|(?:data )?(?:extracted|exported|generated|downloaded|retrieved) (?:on|from|by) "
    r"|©|(?:[*†‡]+|\[\w{1,2}\]|[¹²³]) ?\w+ \w"
)
_LONGEST_FOOTER = 40
_TOTAL = re.compile(r"(?i)totals?(?: ?[(:].*)?|sum|average|mean|median|overall|gesamt|summe")
_SUBTOTAL = re.compile(r"(?i)(?:.* )?(?:sub-?total|grand total)\b.*")
_GROUP = re.compile(
    r"(?i)\b(?:world|global|income|countries|economies|totals?|average|members|excluding|ida|ibrd"
    r"|dividend|oecd|asean|brics|g7|g20|eu-?\d*|eurozone|euro area|small states|situations"
    r"|regions?|not classified|middle east|baltics|european union|african union)\b"
)
_REGION = re.compile(
    r"(?i)(?:(?:(?:north|south|east|west)++(?:ern)?|central|middle|latin|sub|saharan|and|the|other"
    r"|africa|americas?|asia|europe|oceania|pacific|caribbean|\([^()]*\))[ ,&-]*)+"
)
_SAMPLED = 300
_FEWEST_COUNTRIES = 3


def footer_start(body: Sequence[Line]) -> int:
    """Where the notes begin. A last entity whose cells are empty is not one."""
    start = len(body)
    for at in reversed(range(max(len(body) - _LONGEST_FOOTER, 1), len(body))):
        line, row = body[at]
        texts = list(dict.fromkeys(text_of(value) for value in row if not is_blank(value)))
        set_off = line - body[at - 1][0] > 1 and len(row) < max(len(body[0][1]), 2) + 1
        sentence = texts and len(body[0][1]) > 1 and re.search(r": |(?:\S+ ){4}", texts[0])
        if texts and _NOTE.match(texts[0]) and not _NOTE.match(text_of(body[0][1][0])):
            start = at
        elif len(texts) > 1:
            break
        elif set_off and sentence and body[1][0] - body[0][0] == 1:
            start = at
    return start


def are_countries(names: Sequence[str]) -> bool:
    sample = list(islice(filter(None, dict.fromkeys(names)), _SAMPLED))
    count = sum(country(name) is not None for name in sample)
    return count >= _FEWEST_COUNTRIES and count * 2 >= len(sample)


def aggregates(names: Sequence[str], *, groups: bool = True) -> list[int]:
    """Among continents, Africa is an entity; and in the middle of a list, Total is a company."""
    distinct = set(names)
    found = set(filter(_SUBTOTAL.fullmatch, distinct))
    if groups and are_countries(names):
        found |= {
            name
            for name in distinct
            if not country(name)
            and (_GROUP.search(name) or _REGION.fullmatch(name) or _TOTAL.fullmatch(name))
        }
    if groups and names.count("Total") > 1 and len(distinct) * 3 > len(names) * 2:
        found.add("Total")  # one under each part of the table
    last = len(names)
    totals = {name for name in distinct if _TOTAL.fullmatch(name) and names.count(name) == 1}
    while last > 1 and (not names[last - 1] or names[last - 1] in totals):
        last -= 1
    return [row for row, name in enumerate(names) if name and (name in found or row >= last)]
