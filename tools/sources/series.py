"""What a table's column holds: its quantity, unit and year, wherever the table states them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from armchair.memory.records import Property

from ..sheets.repeats import INDICATOR
from ..sheets.sheet import Sheet, key, text_of
from ..text.asked import unit_asked
from ..text.quantities import scale_in, stated_years, unit_of
from ..text.words import key_words, words

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_ENDINGS = (r"(.+?)(?:,? in|,| -) (.+)", r"(.+?) ((?:sq|square|per|usd) .+)", r"(.+) (\S+)")
_DATES = re.compile(r"(?i)\b(?:yr|fy)?(?:1[5-9]|20)\d\d\b|^(?:table|figure|sheet) ?[\d.]*")
_EXPORT_DETAIL = re.compile(  # its date is the file's, and not the figures'
    r"(?i)(?:data |last |date )?(?:sources?|updated?|exported|extracted|downloaded|generated"
    r"|retrieved|published|created|printed)\b|©"
)
# Words that do not make it another quantity, as in "Life expectancy at birth, total".
_NEUTRAL = re.compile(
    r"(?i)\b(?:at birth|both sexes|sex: (?:all|total)|age: 0|variant: estimates|period|totals?|all"
    r"|overall|estimates?|est|values?|obs|current|historical|list of \w+ by|by country|crude"
    r"|births per woman|(?:0 +)?sex total +age 0)\b"
)
_SEXES = {"f": r"\b(?:females?|wom[ae]n|girls?)\b", "m": r"\b(?:males?|m[ae]n|boys?)\b"}
_BY_NAME = 1000
_ASKING = re.compile(r"(?i)\b(?:this|that) \w+(?:'s)?")


@dataclass(frozen=True)
class Series:
    column: int
    header: str  # as the table has it, to quote
    labels: tuple[str, ...]  # the ways to read it, each less its unit and year
    unit: str
    years: frozenset[str]
    sexes: frozenset[str]
    beneath: str  # what the header's lower rows say, other than a unit that is known
    indicator: tuple[int, str] | None  # its rows have this text in this column

    def fit(self, prop: Property) -> int:
        """0 if words alone do not show that it is the property; more for a closer match."""
        if key(self.header) == key(prop.name):
            said = _terms(f"{prop.label} {prop.question} {prop.unit}")
            unqualified = _terms(self.beneath) <= said
            return _BY_NAME * (unqualified and (not self.sexes or self.is_for_the_sex_of(prop)))
        name = _terms(split_unit(prop.label)[0])
        implied = {"rate"} if unit_asked(prop).kind in ("%", "per") else set()
        asked = _terms(_ASKING.sub(" ", prop.question)) - (_terms(prop.unit) - name)
        allowed = name | implied | _terms(f"{prop.question} {prop.unit}")
        fits = [
            len(own)
            for own in map(_terms, self.labels)
            if own and own <= allowed and any(each and each <= own for each in (name, asked))
        ]
        return max(fits, default=0) * self.is_for_the_sex_of(prop)

    def is_for_the_sex_of(self, prop: Property) -> bool:
        return "per woman" in self.header or self.sexes == (
            _sexes(prop.label) or _sexes(prop.question)
        )


def series_of(sheet: Sheet, name_column: int) -> Iterator[Series]:
    titles = [title for title in sheet.titles if not _EXPORT_DETAIL.match(title)]
    naming = next((c for c, h in enumerate(sheet.columns) if INDICATOR.fullmatch(key(h))), None)
    indicators = [] if naming is None else list(dict.fromkeys(map(text_of, sheet.values(naming))))
    for column, header in enumerate(sheet.columns):
        if column in (name_column, naming):
            continue
        parts = sheet.headers[column] if sheet.headers else [header]
        bare = not _terms(" ".join(split_unit(part)[0] for part in parts))  # "2022", or "Value"
        if bare and naming is not None:
            for indicator in filter(None, indicators):
                named = f"{indicator}, {header}"
                yield _series(column, named, [indicator, *parts], titles, (naming, indicator))
        else:
            yield _series(column, header, parts, titles, None)


def split_unit(text: str) -> tuple[str, str]:
    """What a header names, and its unit if it states one, as in "weight (kg)" or "area_km2"."""
    text = unicodedata.normalize("NFKC", text).replace("_", " ")
    text = re.sub(r"\bpct\b", "%", text)
    for inside in _BRACKETED.finditer(text):
        for piece in inside[1].split(", "):
            if _is_unit(unit := re.sub(r"^(?:in|as) ", "", piece)):
                # A share "of GDP", or dollars at "PPP", is part of what is measured.
                whole = re.findall(r"(?i)(?<=% of ).*|\bPPP\b|\bconstant\b|\bper capita\b", unit)
                rest = inside[1].replace(piece, " ".join(whole).replace("population", ""))
                rest = rest.replace("people ages 15 and above", "adult")
                return text.replace(inside[0], f" {rest} "), unit
    if re.fullmatch(r"(?i)year|month|week|day|hour", text):  # when, and not how long
        return text, ""
    if _is_unit(text) and not _terms(re.sub(r"^(?:in )?\S+(?: km| miles)?", "", text)):
        return "", text.removeprefix("in ")
    for pattern in _ENDINGS:
        if (match := re.fullmatch(pattern, text)) and _is_unit(match[2]):
            return match[1], match[2]
    return text, ""


def _series(
    column: int, header: str, parts: list[str], titles: list[str], indicator: tuple[int, str] | None
) -> Series:
    own, above = [split_unit(part) for part in parts], [split_unit(title) for title in titles]
    label = " ".join(label for label, _ in own)
    labels = [label]
    if not _terms(re.sub("|".join(_SEXES.values()), "", label.casefold())):
        labels += [f"{title} {label}" for title, _ in above]  # only the title says what it is
    # A title's unit is for the columns that the title names, or for all if it says only that.
    units = [unit for _, unit in own] + [
        unit
        for title, unit in reversed(above)
        if len(labels) > 1 or _terms(label) <= _terms(title) or scale_in(unit) != 1
    ]
    years = stated_years(" ".join(parts).replace("_", " "))
    dated = [found for title in reversed(titles) if (found := stated_years(title))]
    return Series(
        column,
        header,
        tuple(
            " ".join(re.sub(r"\( *\)|\[ *\]", "", _DATES.sub("", each)).split()) for each in labels
        ),
        next(filter(None, units), ""),
        frozenset(years or (dated[0] if dated else ())),
        _sexes(label) or _sexes(" ".join(titles)),
        " ".join(label for label, _ in own[parts.index(header) + 1 :]) if header in parts else "",
        indicator,
    )


def _is_unit(text: str) -> bool:
    return bool(unit_of(text).kind or scale_in(text) != 1)


def _terms(text: str) -> set[str]:
    return key_words(_NEUTRAL.sub(" ", _DATES.sub(" ", re.sub("_+", " ", text))))


def _sexes(text: str) -> frozenset[str]:
    """Empty for both, or neither."""
    found = frozenset(
        sex
        for sex, said in _SEXES.items()
        if re.search(said, " ".join(words(text.replace("_", " "))))
    )
    return found if len(found) == 1 else frozenset()
