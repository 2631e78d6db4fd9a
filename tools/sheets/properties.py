"""Read a properties file: a table with a row for each, or JSON of descriptions and ranges."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, get_args

from armchair.memory.records import InputError, Kind, Property

from .reading import TableSource, from_records, read_json, read_sheet
from .sheet import Sheet, key, text_of
from .values import read_numbers

PropertySource: TypeAlias = TableSource | Mapping[str, Sequence[Any]] | Sequence[Property]

_NUMBER = r"-?[0-9][0-9,]*(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?"
_RANGE = re.compile(
    rf"(?:from |between )?({_NUMBER}) ?%? ?(?:-|\N{{EN DASH}}|to|and|\.\.|, ) ?({_NUMBER})"
    r"(?![0-9,]|\.[0-9]) ?([^0-9,]*)",
    re.IGNORECASE,
)
_BINARY = [{"yes", "no"}, {"true", "false"}, {"0", "1"}, {"binary"}, {"boolean"}]


def read_properties(source: PropertySource, *, survey: bool = False) -> list[Property]:
    if isinstance(source, list | tuple):
        return _distinct([(prop.but(supplied=True), prop.name) for prop in source], "The list")
    if isinstance(source, Mapping):
        return from_descriptions("The properties", source)
    if isinstance(source, str | Path) and Path(source).suffix.lower() == ".json":
        data = read_json(Path(source))
        if isinstance(data, dict):
            return from_descriptions(str(source), data)
        return from_sheet(from_records(str(source), data), survey)
    return from_sheet(read_sheet(source), survey)


def from_sheet(sheet: Sheet, survey: bool = False) -> list[Property]:
    required = [sheet.index(name) for name in ("name", "kind", "question")]
    low, high = (
        [None] * len(sheet.rows)
        if (column := sheet.find(name)) is None
        else read_numbers(sheet, column)
        for name in ("min", "max")
    )
    unit, rewording = map(sheet.find, ("unit", "rewording"))
    lists = {name: sheet.find(name) for name in ("levels", "phrases", "examples")}
    props = []
    for position, row in enumerate(sheet.rows):
        name, kind, question = (text_of(row[column]) for column in required)
        if not name and sheet.find("column") is not None:  # a codebook's, which cannot be asked
            continue
        fields = {
            "name": name,
            "kind": kind.casefold(),
            "question": question,
            "unit": "" if unit is None else text_of(row[unit]),
            "rewording": "" if rewording is None else text_of(row[rewording]),
            "min": low[position],
            "max": high[position],
            **{name: _items("" if at is None else row[at]) for name, at in lists.items()},
        }
        props.append((_checked(fields, sheet.where(position), survey), sheet.where(position)))
    return _distinct(props, sheet.source)


def from_descriptions(source: str, described: Mapping[str, Any]) -> list[Property]:
    props = []
    for name, entry in described.items():
        where = f"{source}, property {name!r}"
        if not (isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[0], str)):
            raise InputError(f'{where}: expected ["description", "range"].')
        fields = {"name": text_of(name), "question": text_of(entry[0])}
        props.append((_checked(fields | _from_range(entry[1], where), where), where))
    return _distinct(props, source)


def _items(value: Any) -> list[str]:
    items = value if isinstance(value, list) else text_of(value).split("|")
    return list(filter(None, map(text_of, items)))


def _from_range(stated: Any, where: str) -> dict[str, Any]:
    text = ", ".join(map(text_of, stated)) if isinstance(stated, list | tuple) else text_of(stated)
    text = re.sub(r"(?<=[0-9]) \(.*[=:].*\)$", "", text)  # "1-5 (1 = low)"
    text = re.sub(r"[\[\]{}()$]|^(integer|number|float)[,:]? (?=.*[0-9])", "", text).strip()
    pieces = re.split(r"\|" if "|" in text else r",(?: or)? ?| or |/|;", text)
    options = [option.strip("'\" ") for option in pieces]
    words = {option.casefold() for option in options}
    # [0, 1] is an interval, but "0 or 1" and "0/1" are two answers.
    if words in _BINARY and not (words == {"0", "1"} and "," in text):
        return {"kind": "binary"}
    if match := _RANGE.fullmatch(text) or _RANGE.fullmatch(
        re.sub(r"^([^,]+),([^,]+)$", r"\1, \2", text)
    ):
        low, high = (float(number.replace(",", "")) for number in match.groups()[:2])
        return {"kind": "number", "min": low, "max": high, "unit": match[3].strip()}
    if words <= {"", "number", "numeric", "integer", "float"}:
        return {"kind": "number"}
    if len(options) > 2 and all(option.isdecimal() for option in options):
        return {"kind": "ordinal", "min": min(map(int, options)), "max": max(map(int, options))}
    # Not "0 or more", "integer, 0-100" or "km/h", which would be paid for as labels.
    listed = isinstance(stated, list | tuple) or "|" in text
    worded = not re.search(r"[0-9]", text) and all(len(option) > 2 for option in options)
    if len(options) > 1 and (listed or worded):
        return {"kind": "category", "levels": options}
    raise InputError(
        f'{where}, field range: cannot read {text!r}. Write it as "0-100 years", "yes/no", '
        '"red|green|blue" or "number".'
    )


def _checked(fields: dict[str, Any], where: str, survey: bool = False) -> Property:
    def refuse(field: str, problem: str) -> InputError:
        return InputError(f"{where}, field {field}: {problem}.")

    kinds, low, high = get_args(Kind), fields.get("min"), fields.get("max")
    levels = [text_of(level) for level in fields.get("levels", []) if text_of(level)]
    for field in ("name", "question"):
        if not fields[field]:
            raise refuse(field, "it is empty")
    if key(fields["name"]) == "entity":
        raise refuse("name", "'entity' is the column of names")
    if fields["kind"] not in kinds:
        raise refuse("kind", f"{fields['kind']!r} is not one of {', '.join(kinds)}")
    if fields.get("phrases") and fields["kind"] != "binary":
        raise refuse("phrases", "a text has one of them or has none, so the kind must be binary")
    if low is not None and high is not None and low >= high:
        raise refuse("min", f"{low:g} is not below the max, {high:g}")
    scale = fields["kind"] == "ordinal" and bool(levels)
    if scale and not survey:
        raise refuse(
            "levels",
            "an ordinal is a whole number from min to max, explained in its question. Only a "
            "survey's can have levels",
        )
    if not (scale or fields["kind"] == "category"):
        levels = []
    elif len(levels) < 2 or len({level.casefold() for level in levels}) < len(levels):
        raise refuse("levels", "it needs two or more different levels, separated by |")
    fields["levels"] = [] if scale else levels
    if scale:
        first = 1 if low is None else low
        fields["options"] = {level: first + place for place, level in enumerate(levels)}
        if high not in (None, first + len(levels) - 1):
            raise refuse(
                "levels", f"there must be one for each whole number from {first:g} to {high:g}"
            )
    return Property.define(supplied=True, **fields)


def _distinct(props: list[tuple[Property, str]], source: str) -> list[Property]:
    if not props:
        raise InputError(f"{source} has no properties.")
    seen = set()
    for prop, where in props:
        if key(prop.name) in seen:
            raise InputError(f"{where}, field name: {prop.name!r} is defined twice.")
        seen.add(key(prop.name))
    return [prop for prop, _ in props]
