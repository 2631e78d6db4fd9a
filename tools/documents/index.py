"""Of many pages, those that may speak of an entity, by BM25."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from armchair.memory.records import Entity, Property

from ..text.countries import other_names
from ..text.matching import NameIndex
from ..text.names import words
from .pages import Page

_RETRIEVED = 4
_CHARACTERS_IN_A_PART = 50_000  # a book is searched in parts


class Index:
    def __init__(self, pages: Iterable[Page]) -> None:
        import bm25s

        self._pages = [replace(page, text=part) for page in pages for part in _parts(page.text)]
        self._titles = NameIndex(page.title for page in self._pages)
        self._index = bm25s.BM25()
        texts = (f"{page.title} {page.text}".replace("(", " ") for page in self._pages)
        if tokens := [[*words.__wrapped__(text)] for text in texts]:
            self._index.index(tokens, show_progress=False)

    def find(self, entity: Entity, prop: Property) -> list[Page]:
        if not self._pages or not words(entity.name):
            return []
        spellings = (entity.name, *other_names(entity.name))
        naming = self._index.get_scores([*{word: 0 for name in spellings for word in words(name)}])
        scores = (naming > 0) * (3 * naming + self._index.get_scores([*words(prop.label)] or [""]))
        best = [int(i) for i in (-scores).argsort(kind="stable")[:_RETRIEVED] if scores[i] > 0]
        own = self._titles.find_all(entity.name)
        return [self._pages[index] for index in dict.fromkeys([*own, *best])]


def _parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        limit = start + _CHARACTERS_IN_A_PART
        end = text.rfind("\n", start, limit) + 1 or text.rfind(". ", start, limit) + 1 or limit
        end = len(text) if limit >= len(text) else end
        yield text[start:end]
        start = end
