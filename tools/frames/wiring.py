"""What `--sample-from` can name."""

import re
from collections.abc import Callable
from pathlib import Path

from armchair.memory.records import InputError

from ..sources.supplies import Supplies
from .base import Frame
from .folder import FolderFrame
from .table import TableFrame
from .wikidata import WikidataFrame

_WIKIDATA = re.compile(r"(?i)wikidata(?::(Q[1-9][0-9]*))?")


def stored_frame(frame: str | Path) -> str:
    """A path is made absolute, since a run may be resumed from another folder."""
    if named := _WIKIDATA.fullmatch(str(frame)):
        return named[0].lower().replace(":q", ":Q")
    return str(Path(frame).expanduser().absolute())


def is_looked_up(frame: str) -> bool:
    """It needs to know which class is meant, where a folder or a table is one class already."""
    return bool(_WIKIDATA.fullmatch(frame))


def frame_maker(name: str) -> Callable[[Supplies], Frame]:
    """Raises InputError before any call."""
    path = Path(name)
    if named := _WIKIDATA.fullmatch(name):
        return lambda supplies: WikidataFrame(supplies.wikimedia, named[1] or "")
    if path.is_dir():
        return lambda supplies: FolderFrame(supplies.folder(name))
    if path.is_file():
        table = TableFrame(path)
        return lambda supplies: table
    raise InputError(
        "--sample-from takes wikidata, wikidata:ID (as in wikidata:Q7191), a folder of documents "
        f"or a table. {path} does not exist."
    )
