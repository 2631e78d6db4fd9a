"""Each entity's English Wikipedia article."""

from urllib.parse import quote

from armchair.memory.records import Entity

from ..documents.pages import Page
from ..text.names import UNSEEN, tidy
from ..wikimedia.client import Wikimedia
from ..wikimedia.linking import Linker

NAME = "wikipedia"
_LICENCE = "CC BY-SA 4.0"


class Wikipedia:
    name = NAME

    def __init__(self, client: Wikimedia, linker: Linker) -> None:
        self._client = client
        self._linker = linker

    async def document(self, entity: Entity) -> Page | None:
        link = await self._linker.link(entity)
        if link is None or not link.title:
            return None
        reply = await self._client.wikipedia(
            prop="extracts|pageprops", explaintext=1, redirects=1, titles=link.title
        )
        pages = reply.get("pages") or [{}]
        page, *_ = pages.values() if isinstance(pages, dict) else pages
        about = page.get("pageprops", {})
        # A redirect may lead to another subject, such as the pair that a person is one of.
        if "disambiguation" in about or about.get("wikibase_item") != link.item:
            return None
        if not page.get("extract", "").strip():
            return None
        title, text = tidy(page["title"]), UNSEEN.sub("", page["extract"])
        address = f"https://en.wikipedia.org/wiki/{quote(title.replace(' ', '_'), safe='(),')}"
        return Page(title, address, text, f'"{title}", Wikipedia, {_LICENCE}')
