"""Wikipedia's pages by title, fifty to a request."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from armchair.memory.records import SourceUnavailable

from ..text.names import tidy
from .client import IN_A_REQUEST, Wikimedia, batches

_TITLE = re.compile(r"[^#<>\[\]|{}]{1,255}")
_CONTENT = {"prop": "revisions|pageprops", "rvprop": "content", "rvslots": "main"}


@dataclass(frozen=True)
class Article:
    title: str  # after any redirect, which may have led to another subject
    item: str  # none for a disambiguation page
    wikitext: str


async def articles(client: Wikimedia, titles: Iterable[str], *, text: bool) -> dict[str, Article]:
    """By the title that was asked for. Without `text`, only where each leads."""
    found: dict[str, Article] = {}
    for batch in batches(sorted(filter(_TITLE.fullmatch, set(titles)))):
        asked = {"titles": "|".join(batch), "ppprop": "wikibase_item|disambiguation"}
        replies = await _whole(client, asked | (_CONTENT if text else {"prop": "pageprops"}))
        pages: dict[str, dict[str, Any]] = {}
        for page in (page for reply in replies for page in reply.get("pages", [])):
            if page.get("ns") == 0 and "missing" not in page:
                pages.setdefault(page["title"], {}).update(page)
        normalised, redirected = (
            {move["from"]: move["to"] for reply in replies for move in reply.get(kind, [])}
            for kind in ("normalized", "redirects")
        )
        for title in batch:
            own = normalised.get(title, title)
            if page := pages.get(redirected.get(own, own), {}):
                found[title] = _article(page)
    return found


async def _whole(client: Wikimedia, asked: dict[str, str]) -> list[Any]:
    """A reply that would be too large holds only some of the texts, and says how to go on."""
    replies, onward = [], dict[str, str]()
    for _ in range(IN_A_REQUEST + 1):
        replies.append(await client.wikipedia(redirects=1, **asked | onward))
        if not (onward := replies[-1]["continue"]):
            return replies
    raise SourceUnavailable("Wikipedia's reply did not end.")


def _article(page: dict[str, Any]) -> Article:
    about = page.get("pageprops", {})
    item = "" if "disambiguation" in about else about.get("wikibase_item", "")
    texts = [each["slots"]["main"].get("content", "") for each in page.get("revisions", [])]
    return Article(tidy(page["title"]), item, "".join(texts[:1]))
