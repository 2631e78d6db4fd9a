"""Each entity's English Wikipedia article."""

from urllib.parse import quote

from armchair.memory.records import Entity

from ..documents.pages import Page
from ..tasks import Once
from ..wikimedia.articles import Article, articles
from ..wikimedia.client import IN_A_REQUEST, Wikimedia
from ..wikimedia.linking import Linker
from ..wikimedia.wikitext import plain_text

NAME = "wikipedia"
_LICENCE = "CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/"
_BATCHES_KEPT = 8


class Wikipedia:
    name = NAME

    def __init__(self, client: Wikimedia, linker: Linker) -> None:
        self._client = client
        self._linker = linker
        self._batches = Once[dict[str, Article]](_BATCHES_KEPT)

    async def document(self, entity: Entity) -> Page | None:
        link = await self._linker.link(entity)
        if link is None or not link.title:
            return None
        batch = self._linker.neighbours(entity, IN_A_REQUEST)
        found = await self._batches.get((batch[0].id, len(batch)), lambda: self._fetch(batch))
        article = found.get(link.title)
        # A redirect may lead to another subject, such as the pair that a person is one of.
        if article is None or article.item != link.item:
            return None
        if not (text := plain_text(article.wikitext)):
            return None
        title = article.title
        address = f"https://en.wikipedia.org/wiki/{quote(title.replace(' ', '_'), safe='(),')}"
        credit = f'"{title}", Wikipedia, excerpted as plain text, {_LICENCE}'
        return Page(title, address, text, credit)

    async def _fetch(self, batch: list[Entity]) -> dict[str, Article]:
        links = [await self._linker.link(each) for each in batch]
        return await articles(self._client, [link.title for link in links if link], text=True)
