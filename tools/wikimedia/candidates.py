"""The items that a name may mean. Wikidata matches only exact spellings, so several are tried."""

import re
from collections.abc import Collection

from ..text.matching import letters, may_be_one_person
from ..text.names import HONORIFIC, tidy
from .articles import Article, articles
from .classes import Membership
from .client import Wikimedia
from .items import Profile, bearers, profiles

HUMAN, _DISAMBIGUATION = (Membership("instance of", id) for id in ("Q5", "Q4167410"))
_NAMESAKES = 20

Candidates = dict[str, Profile]  # by item


async def candidates(client: Wikimedia, names: Collection[str]) -> dict[str, Candidates]:
    """The items that bear each name, and the people who bear it with other middle names."""
    asked = [title for name in names for title in _titles(name)]
    pages = await articles(client, asked, text=False)
    own_pages = {name: _own_pages(name, pages) for name in names}
    spellings = {
        name: _spellings(name) | {_bare(page.title) for page in own_pages[name]} for name in names
    }
    items = await bearers(client, set().union(*spellings.values()), _NAMESAKES)
    hits = {
        name: [(item, text) for text in sorted(spellings[name]) for item in items.get(text, [])]
        + [(page.item, _bare(page.title)) for page in own_pages[name]]
        for name in names
    }
    known = await profiles(client, [item for own in hits.values() for item, _ in own])
    return {
        name: {
            item: known[item]
            for item, text in own
            if item in known and _may_mean(name, text, known[item])
        }
        for name, own in hits.items()
    }


def _own_pages(name: str, pages: dict[str, Article]) -> list[Article]:
    """A redirect mends a name's accents and initials, but may also lead to another subject."""
    return [
        page
        for title in _titles(name)
        if (page := pages.get(title))
        and (_is_spelt(name, _bare(page.title)) or may_be_one_person(_untitled(name), page.title))
    ]


def _may_mean(name: str, matched: str, profile: Profile) -> bool:
    if _DISAMBIGUATION in profile.classes:
        return False
    return _is_spelt(name, matched) or (
        HUMAN in profile.classes and may_be_one_person(_untitled(name), profile.label)
    )


def _is_spelt(name: str, text: str) -> bool:
    return letters(_bare(name)) == letters(text)


def _titles(name: str) -> set[str]:
    """Wikipedia minds the case of every letter but the first."""
    written = tidy(name)
    return {written.title() if written.islower() or written.isupper() else written, *_shorter(name)}


def _spellings(name: str) -> set[str]:
    bare = _bare(name)
    straight = bare.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    forms = {bare, straight, re.sub("(?i)^the ", "", straight)}
    cased = {case(form) for form in forms for case in (str.lower, str.capitalize, str.title)}
    return forms | cased | _shorter(name)


def _shorter(name: str) -> set[str]:
    """A person's first and last name."""
    parts = _untitled(name).split()
    is_long = len(_bare(name).split()) > 2 and all(part[0].isupper() for part in parts)
    return {f"{parts[0]} {parts[-1]}"} if is_long else set()


def _untitled(name: str) -> str:
    return HONORIFIC.sub("", _bare(name))


def _bare(name: str) -> str:
    return tidy(re.sub(r" *\(.*?\)", "", name)) or tidy(name)
