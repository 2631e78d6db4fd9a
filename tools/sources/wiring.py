"""What `--check` and `--read` can name. A new source is one class, and one entry here."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol, runtime_checkable

from armchair.memory.records import InputError

from ..documents.files import document_paths
from ..documents.pages import Retriever
from ..models.dispatch import Accounts
from ..progress import Reporter
from . import wikidata, wikipedia
from .base import Source
from .library import Library
from .statements import Statements
from .supplies import Supplies
from .table import TruthTable
from .web import Web


@runtime_checkable
class Service(Protocol):
    """Made with no arguments before any call, so that a missing key costs nothing."""

    paid: bool

    def connected(self, accounts: Accounts) -> AbstractAsyncContextManager[Source | Retriever]:
        """A Source gives values. A Retriever gives pages, which the model then reads."""


SERVICES: dict[str, type[Service]] = {
    "tavily": Web,
}

# Those that need no key, and are made from parts that the run shares.
KEYLESS: dict[str, Callable[[Supplies], Source]] = {
    wikipedia.NAME: lambda supplies: Statements(supplies.reader(wikipedia.NAME)),
    wikidata.NAME: Supplies.wikidata,
}

Origin = TruthTable | Library | Service | Callable[[Supplies], Source]


def stored_name(source: str | Path) -> str:
    """A path is made absolute, since a run may be resumed from another folder."""
    name = str(source).casefold()
    return name if name in (*SERVICES, *KEYLESS) else str(Path(source).expanduser().absolute())


def any_paid(names: Sequence[str]) -> bool:
    return any(SERVICES[name].paid for name in names if name in SERVICES)


def read_origin(name: str, reporter: Reporter) -> Origin:
    if name in SERVICES:
        return SERVICES[name]()
    if name in KEYLESS:
        return KEYLESS[name]
    path = Path(name)
    if not path.exists():
        raise InputError(
            f"--check takes {', '.join([*SERVICES, *KEYLESS])}, a folder of documents or a table. "
            f"{path} does not exist."
        )
    table = path / "table.csv" if path.is_dir() else path
    return TruthTable(table, str(table)) if table.is_file() else Library(path, reporter)


def require_readable(name: str) -> None:
    if Path(name).is_dir():
        document_paths(Path(name))
    elif name != wikipedia.NAME:
        raise InputError(f"--read takes wikipedia or a folder of documents. {name} is neither.")
