"""The parts that a run's sources, reader and frame share, each made when it is first wanted."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..cells.asker import Asker
from ..documents.folder import Folder
from ..documents.reader import Reader
from ..documents.shelf import ShelfReader
from ..documents.spans import Spans
from ..models.dispatch import Accounts
from ..models.gateway import Gateway
from ..synonyms import Synonyms
from ..text.meaning import Meaning
from ..wikimedia.client import Wikimedia
from ..wikimedia.linking import Linker, Peers
from . import wikipedia
from .wikidata import Wikidata


@dataclass
class Supplies:
    accounts: Accounts
    asker: Asker
    planner: Gateway
    meaning: Meaning
    peers: Peers
    stack: AsyncExitStack  # closes what is opened
    _folders: dict[str, Folder] = field(default_factory=dict)
    _readers: dict[str, ShelfReader] = field(default_factory=dict)

    @cached_property
    def wikimedia(self) -> Wikimedia:
        client = Wikimedia(self.accounts)
        self.stack.push_async_callback(client.close)
        return client

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.wikimedia, self.peers)

    @cached_property
    def spans(self) -> Spans:
        return Spans(self.planner)

    def wikidata(self) -> Wikidata:
        synonyms, reporter = Synonyms(self.meaning, self.asker), self.accounts.reporter
        return Wikidata(self.wikimedia, self.linker, self.peers, self.spans, synonyms, reporter)

    def folder(self, name: str) -> Folder:
        if name not in self._folders:
            self._folders[name] = Folder(Path(name), self.accounts.reporter)
        return self._folders[name]

    def reader(self, name: str) -> ShelfReader:
        if name not in self._readers:
            online = name == wikipedia.NAME
            shelf = (
                wikipedia.Wikipedia(self.wikimedia, self.linker) if online else self.folder(name)
            )
            self._readers[name] = ShelfReader(
                shelf, Reader(self.asker.gateway, self.spans), self.meaning
            )
        return self._readers[name]
