"""Write a table in the format that its file name asks for."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import xlsxwriter

from armchair.memory.records import InputError

Rows = Iterable[Sequence[Any]]

_FORMULA = re.compile(r"\s*[=@+-]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+][$€£]?[0-9., ]*(e[-+]?[0-9]+)?%?", re.IGNORECASE)


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Before any call, so that a night's work does not end in a file that cannot be written."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"The output {path} must end in one of {', '.join(_WRITERS)}.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"The output {path} is one of the input files. Choose another name.")


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """For a new file. One of the user's goes through `outputs.replacing`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _WRITERS[path.suffix.lower()](path, columns, rows)


def inert_in_sql(text: str) -> str:
    """The same guard against formulas, for a table that is too long to pass through Python."""
    start = _FORMULA.pattern.replace(r"\s", r"[\s\pZ]")  # DuckDB's spaces are only ASCII's
    formula = f"regexp_matches({text}, '^(?:{start})')"
    number = f"regexp_full_match({text}, '(?i){_SIGNED_NUMBER.pattern}')"
    return f"if({formula} AND NOT {number}, '''' || {text}, nullif({text}, ''))"


def _delimited(path: Path, columns: Sequence[str], rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerows([_inert(value) for value in row] for row in chain([columns], rows))


def _inert(value: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if value is None or isinstance(value, float):
        return value
    if isinstance(value, str) and _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value):
        return f"'{value}"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _workbook(path: Path, columns: Sequence[str], rows: Rows) -> None:
    options = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    with xlsxwriter.Workbook(path, options | {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        days = book.add_format({"num_format": "yyyy-mm-dd"})
        moments = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for line, row in enumerate(chain([columns], rows)):
            for column, value in enumerate(row):
                if isinstance(value, date):
                    style = moments if isinstance(value, datetime) else days
                    sheet.write_datetime(line, column, value, style)
                elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e15):
                    sheet.write(line, column, value)
                elif value is not None:
                    sheet.write_string(line, column, str(value))


def _json(path: Path, columns: Sequence[str], rows: Rows) -> None:
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    path.write_text(
        json.dumps(records, ensure_ascii=False, indent=1, default=str), encoding="utf-8"
    )


def _parquet(path: Path, columns: Sequence[str], rows: Rows) -> None:
    frame = pd.DataFrame(list(rows), columns=columns, dtype=object)
    with duckdb.connect(config={"pandas_analyze_sample": len(frame) + 1}) as db:
        db.from_df(frame).write_parquet(str(path))


_WRITERS: dict[str, Callable[[Path, Sequence[str], Rows], None]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".xlsx": _workbook,
    ".json": _json,
    ".parquet": _parquet,
}
