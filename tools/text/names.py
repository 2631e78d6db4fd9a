"""Telling when two names may be one entity."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz

# Direction marks would reorder the text around a name. The joiners that Persian needs stay.
UNSEEN = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
BRACKETED_NOTE = r"\[\^?(?:\d{1,3}|[a-z]{1,2}|[ivx]+|(?i:note|nb|n|fn) ?\w{1,3}|[a-z]+ needed)\]"
RAISED = (
    "[\u00b9\u00b2\u00b3\u2070-\u207f\u02b0-\u02b8\u02e1-\u02e3\u1d43-\u1d5b\u1d9c\u1da0\u00aa]"
)
_FOOTNOTES = re.compile(
    rf"(?: ?(?:{BRACKETED_NOTE}|\((?:\d{{1,2}}|[a-z]|\*+|{RAISED}+)\)|[†‡§¶]|\^[a-z]\b"
    rf"|<sup>[^<]{{1,12}}</sup>|(?<!\b[A-Z])\*|(?<!\b10)(?:{RAISED}(?:,{RAISED})?|\^\d\d?)"
    r"|(?<= )(?:\d\d?|[a-z])/))+$"
)
HONORIFIC = re.compile(r"^(?:Sir|Dame|Dr|Prof|Professor)\.? (?=\S+ \S)")
_BOLD = re.compile(r"\*\*?([^*]+)\*\*?|<(?:b|i|strong|em)>([^<]+)</\w+>(?:&nbsp;)*")


def tidy(name: str) -> str:
    """One line of printable text, with accents composed."""
    if not name.isprintable() or not name.isascii():
        name = UNSEEN.sub("", re.sub(r"\x1b\[[0-9;]*m", "", name))
        name = _CONTROL.sub(" ", unicodedata.normalize("NFC", name))
    return " ".join(name.split())


def without_footnotes(text: str) -> str:
    """A name or a number, less its marks and emphasis. "Sagittarius A*" and "10³" have none."""
    if text[-1:].isascii() and text[-1:].isalnum() and "^" not in text:
        return text
    text = wrapped[1] or wrapped[2] if (wrapped := _BOLD.fullmatch(text)) else text
    marks = _FOOTNOTES.search(text, max(len(text) - 40, 0))
    return text[: marks.start()] if marks and marks.start() else text


@lru_cache(maxsize=10_000)
def words(name: str) -> tuple[str, ...]:
    bare = re.sub(r"\(.*?\)|['\N{RIGHT SINGLE QUOTATION MARK}]", "", name) or name
    letters = (c for c in unicodedata.normalize("NFKD", bare) if not unicodedata.combining(c))
    return tuple(w for w in re.findall(r"\w+", "".join(letters).casefold()) if w != "the")


@lru_cache(maxsize=10_000)
def spelling(name: str) -> str:
    """Equal for names that differ only in case, accents, spaces, punctuation or a plural."""
    return "".join(words(without_footnotes(name))).removesuffix("s")


def may_be_aliases(first: str, second: str) -> bool:
    """Close enough to be worth asking about: one abbreviates the other, or is a misspelling."""
    short, long = sorted([words(first), words(second)], key=lambda w: (len(w), len("".join(w))))
    if not short:
        return False
    if set(short) <= set(long):
        return True
    if short[-1] == long[-1] and len(short) > 1 and long[0].startswith(short[0]):
        return True
    return fuzz.ratio(spelling(first), spelling(second)) > 87


def qualifiers_differ(first: str, second: str) -> bool:
    """As in "Portland (Maine)" and "Portland (Oregon)". A name without one could be either."""
    own, other = (set(words(" ".join(re.findall(r"\((.*?)\)", name)))) for name in (first, second))
    return bool(own and other and not own & other)
