"""Read CSV, TSV, Excel, Parquet and JSON files, and plain lists of names."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import pandas as pd

from armchair.memory.records import InputError

from .files import checked, read_text
from .layout import delimited_lines, find_separator, from_lines, name_list
from .sheet import Line, Sheet, check_size, is_blank, key, make_sheet
from .workbooks import visible_sheets

_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", *_JSON, *_WORKBOOKS)

ESTIMATED_ATTRIBUTE = "armchair.estimated"  # of a DataFrame: its columns that hold estimates

TableSource: TypeAlias = str | Path | pd.DataFrame


def read_sheet(source: TableSource) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return _from_frame("the DataFrame", source)
    path = checked(source)
    return replace(_from_file(path), path=path)


def _from_file(path: Path) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        return _from_workbook(path, visible_sheets(path))
    if suffix == ".parquet":
        return _parquet(path)
    if suffix in _JSON:
        return from_records(str(path), read_json(path))
    text = read_text(path)
    separator = find_separator(text)
    sheet = from_lines(str(path), delimited_lines(str(path), text, separator))
    sheet.separator = separator
    return sheet


def read_sheets(source: TableSource) -> list[Sheet]:
    """Each visible sheet of a workbook that is a table; of any other file, its one table."""
    if isinstance(source, pd.DataFrame) or Path(source).suffix.lower() not in _WORKBOOKS:
        return [read_sheet(source)]
    sheets, found = visible_sheets(path := checked(source)), []
    for name, lines in sheets.items() if len(sheets) > 1 else ():
        with suppress(InputError):  # a cover page, or notes
            found.append(from_lines(f"{path}, sheet {name!r}", lines))
            found[-1].titles.append(name)
    return [replace(sheet, path=path) for sheet in found or [_from_workbook(path, sheets)]]


def read_names(source: str | Path) -> Sheet:
    """One name on each line, or any table. In a plain list, "Smith, John" is one name."""
    path = checked(source)
    suffix = path.suffix.lower()
    if suffix in (".parquet", *_JSON):
        return read_sheet(path)
    if suffix in _WORKBOOKS:
        _, lines = _largest(sheets := visible_sheets(path))
        if not lines or any(len(row) > 1 for _, row in lines):
            return _from_workbook(path, sheets)
        return name_list(str(path), lines)
    text = read_text(path)
    separator = find_separator(text)
    if suffix in (".csv", ".tsv"):
        if separator:
            return read_sheet(path)
        return name_list(str(path), delimited_lines(str(path), text, None))
    lines = [(n, [line]) for n, line in enumerate(text.split("\n"), 1) if not is_blank(line)]
    if separator and "entity" in map(key, lines[0][1][0].split(separator)):
        return read_sheet(path)
    return name_list(str(path), lines)


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            return json.loads(text)
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def read_settings(path: Path) -> Any:
    """TOML, or else JSON."""
    if path.suffix.lower() != ".toml":
        return read_json(path)
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def from_records(source: str, data: Any) -> Sheet:
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        if len(lists) == 1 and (len(data) == 1 or any(isinstance(v, dict) for v in lists[0])):
            data = lists[0]
        elif lists and len(lists) == len(data) and len(set(map(len, lists))) == 1:
            data = [dict(zip(data, row, strict=True)) for row in zip(*lists, strict=True)]
    if isinstance(data, list) and all(isinstance(item, str) for item in data):
        data = [{"entity": name} for name in data]
    if not isinstance(data, list) or not all(isinstance(item, dict) for item in data):
        raise InputError(f'{source} must hold a list of objects, as in [{{"entity": "Peru"}}].')
    columns = list(dict.fromkeys(name for item in data for name in item))
    check_size(source, len(data), len(columns))
    rows = [[item.get(name) for name in columns] for item in data]
    return make_sheet(source, columns, list(enumerate(rows, 1)))


def _largest(sheets: dict[str, list[Line]]) -> tuple[str, list[Line]]:
    return max(sheets.items(), key=lambda each: len(each[1]) * len(each[1][0][1]), default=("", []))


def _from_workbook(path: Path, sheets: dict[str, list[Line]]) -> Sheet:
    name, lines = _largest(sheets)
    sheet = from_lines(str(path), lines)
    sheet.titles.append(name)
    if len(sheets) > 1:
        sheet.notes.append(f"{path}: read {name!r}, the largest of its visible sheets.")
    return sheet


def _parquet(path: Path) -> Sheet:
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            table = db.read_parquet(re.sub(r"([*?[])", r"[\1]", str(path)), hive_partitioning=False)
            check_size(str(path), *table.shape)
            return make_sheet(
                str(path), table.columns, list(enumerate(map(list, table.fetchall()), 1))
            )
    except duckdb.Error as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None


def _from_frame(source: str, frame: pd.DataFrame) -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index()
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    sheet = make_sheet(source, [str(name) for name in frame.columns], list(enumerate(rows, 1)))
    for name in frame.attrs.get(ESTIMATED_ATTRIBUTE, ()):
        if sheet.find(name) is not None:
            sheet.declare_estimated(name)
    return replace(sheet, path=Path(source))  # it may have been read from the working folder
