"""A sheet of texts to label, on its way out and on its way back."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from armchair.agent.evidence.labels import require_noes
from armchair.memory.folder import RunFolder
from armchair.memory.records import InputError
from armchair.tools import outputs
from armchair.tools.sheets.reading import TableSource, read_sheet
from armchair.tools.sheets.sheet import some, text_of
from armchair.tools.sheets.values import read_column
from armchair.tools.sheets.writing import check_output, write_table
from armchair.tools.text.matching import letters

from .access import ask
from .review import labelling, runs

CANNOT_TELL = "?"
_NAME = "entity"


def hand_out(
    folder: RunFolder, size: int, codes: Sequence[str], output: Path | None, overwrite: bool
) -> pd.DataFrame:
    """It shows neither the model's answers nor the outcome."""
    if size < 1:
        raise InputError("--size must be at least 1.")
    made = ask(folder, labelling.handout, size, list(codes))
    if not made.texts:
        raise InputError("Every text is labelled.")
    headers = [_NAME, _header_of(made.column), *(prop.name for prop in made.codes)]
    rows = [[name, text, *[None] * len(made.codes)] for name, text in made.texts]
    if output:
        check_output(output, [])
        with outputs.replacing(output, overwrite) as partial:
            write_table(partial, headers, rows)
    return pd.DataFrame(rows, columns=headers, dtype=object)


def take_back(folder: RunFolder, source: TableSource) -> None:
    codes, text_column = ask(folder, labelling.codes_to_label), ask(folder, runs.text_column)
    sheet = read_sheet(source)
    names, texts = sheet.find(_NAME), sheet.find(_header_of(text_column))
    if names is None and texts is None:
        raise InputError(f"{sheet.source} needs the column {_NAME!r} or {text_column!r}.")
    answers: dict[str, dict[int, float | str | None]] = {}
    for prop in codes:
        if (column := sheet.find(prop.name)) is None:
            continue
        readings = read_column(sheet, column, prop)
        unsure = [
            r for r, value in enumerate(sheet.values(column)) if text_of(value) == CANNOT_TELL
        ]
        require_noes(
            prop, (each for r, each in enumerate(readings) if r not in unsure), sheet.source
        )
        given = {row: each.answer for row, each in enumerate(readings) if each}
        answers |= {prop.id: own} if (own := given | dict.fromkeys(unsure)) else {}
    if not answers:
        columns = some([prop.name for prop in codes], 30)
        raise InputError(f"{sheet.source} has no labels. Save it with answers under: {columns}.")

    def written(row: int, column: int | None) -> str:
        return "" if column is None else text_of(sheet.rows[row][column])

    places = {
        row: at for at, row in enumerate(sorted({r for own in answers.values() for r in own}))
    }
    rows = [(written(r, names), letters(written(r, texts))[: labelling.OPENING]) for r in places]
    by_place = {id: [(places[r], each) for r, each in own.items()] for id, own in answers.items()}
    ask(folder, labelling.take_labels, rows, by_place)


def _header_of(column: str) -> str:
    return "text" if column.casefold() == _NAME else column
