"""The user's own texts, with the words marked that show a trait.

Only the page, the terminal and an export with --quotes show these. No other record holds them.
"""

import re
from collections.abc import Sequence

from armchair.memory.records import Cell, Entity, Property, Record, Text
from armchair.memory.store import Store
from armchair.tools.text.phrases import START, tokens

_SHOWN = 3
_AROUND, _UNMARKED = 110, 400  # characters


class Excerpt(Record):
    entity_id: str
    entity: str
    before: str
    marked: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.marked + self.after


def having(store: Store, prop: Property) -> list[Excerpt]:
    """At random, and not the clearest. Texts that no test read come first."""
    if not prop.is_of_texts:
        return []
    rows = store.rows(
        "SELECT entity_id FROM current_cells JOIN entities ON entities.id = entity_id "
        "WHERE property_id = ? AND value = 1 AND part != 'copy' "
        "ORDER BY part != 'exploration', quote = '', md5(entity_id || property_id) LIMIT ?",
        prop.id,
        _SHOWN,
    )
    return excerpts(store, prop, [id for (id,) in rows])


def excerpts(store: Store, prop: Property, ids: Sequence[str]) -> list[Excerpt]:
    """A document in a folder is not kept, so there is only its quote."""
    own = {"property_id": [prop.id], "entity_id": list(ids)}
    quotes = {id: quote for id, quote in store.fields(Cell, "entity_id", "quote", **own) if quote}
    texts = quotes | dict(store.fields(Text, "id", "text", id=list(ids)))
    names = dict(store.fields(Entity, "id", "name", id=list(ids)))
    made = ((id, marked(texts.get(id, ""), quotes.get(id, ""), prop.phrases)) for id in ids)
    return [
        Excerpt(entity_id=id, entity=names[id], before=before, marked=words, after=after)
        for id, (before, words, after) in made
    ]


def marked(text: str, quote: str, phrases: Sequence[str] = ()) -> tuple[str, str, str]:
    """What comes before the words, the words, and what follows: a phrase, or else the quote."""
    text, quote = " ".join(text.split()), " ".join(quote.split())
    if not quote:
        return _cut(text, _UNMARKED), "", ""
    if quote not in text:
        text = quote
    start, end = text.index(quote), text.index(quote) + len(quote)
    if found := next(filter(None, (_pattern(each).search(quote) for each in phrases)), None):
        start, end = start + found.start(), start + found.end()
    return _cut(text[:start][::-1], _AROUND)[::-1], text[start:end], _cut(text[end:], _AROUND)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most].rpartition(' ')[0] or text[:most]} …"


def _pattern(phrase: str) -> re.Pattern[str]:
    words = r"\s*".join(map(re.escape, tokens(phrase.removeprefix(START))))
    words = words.replace("'", "['\N{RIGHT SINGLE QUOTATION MARK}]")
    edge = r"(?<![a-z0-9])" * phrase[0].isalnum(), r"(?![a-z0-9])" * phrase[-1].isalnum()
    return re.compile("^" * phrase.startswith(START) + words.join(edge), re.IGNORECASE)
