"""Whether a text has a phrase, as code counts it: by whole words, in any case."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

START = "^"  # of a sentence
_LONGEST = 3  # words
# Kana, Chinese and Thai have no spaces, so there each character counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"{_LETTER}+(?:'{_LETTER}+)*|\S")
_BETWEEN_UNSPACED = re.compile(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")
_QUOTED = "\N{LEFT SINGLE QUOTATION MARK}{}\N{RIGHT SINGLE QUOTATION MARK}"
_JOINING = {"a", "an", "the", "and", "or", "of"}
# Embeddings take "your" to mean much the same as "our", so these go by their grammar.
_FORMS = "i|me|my|i'm|i've we|us|our|we're you|your|you're he|she|him|his|her they|them|their a|an"
_AS_ONE = {word: forms for forms in _FORMS.split() for word in forms.split("|")}
_MARKS = {"?": "a question mark", "!": "an exclamation mark"}


def tokens(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return _TOKEN.findall(plain.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def spelled(sentences: Iterable[str]) -> str:
    """In the form in which phrases are sought."""
    marked = ([START, *(t for t in tokens(each) if t != START)] for each in sentences)
    return f" {' '.join(token for each in marked for token in each)} "


def sought(phrase: str) -> str:
    """It is a part of just those spelled texts that have the phrase."""
    return f" {' '.join(tokens(phrase))} "


def phrases_in(text: str) -> Iterator[str]:
    """Of a spelled text: its runs of words, and each mark or symbol that says something.

    The forms of a pronoun or an article come as one, as in "a|an".
    """
    run: list[str] = []
    for token in text.split():
        if token[0].isalnum() or "\u0e00" <= token[0] <= "\u0e7f":
            run = [*run[1 - _LONGEST :], token]
            whole = (at for at in range(len(run)) if not _is_a_fragment(run[at:]))
            yield from (_AS_ONE.get(said := " ".join(run[at:]), said) for at in whole)
            continue
        run = [START] * (token == START)
        if token in _MARKS or unicodedata.category(token[0]) in ("So", "Sc"):
            yield token


def _is_a_fragment(words: list[str]) -> bool:
    """As "good and" is, which a reader would take for a slip."""
    return len(words) > 1 + (words[0] == START) and (words[-1] in _JOINING or words[0] in _JOINING)


def may_join(phrase: str) -> bool:
    """Whether its meaning says which others it may be counted with."""
    return kind_of(phrase) != "mark" and "|" not in phrase


def kind_of(phrase: str) -> str:
    """Only phrases of one kind make a plain sentence together."""
    return "start" if phrase.startswith(START) else "word" if phrase[0].isalnum() else "mark"


def written(phrase: str) -> str:
    words = _BETWEEN_UNSPACED.sub("", phrase.removeprefix(START).strip())
    return re.sub(r"\bi\b", "I", words)


def having(phrases: Sequence[str]) -> str:
    """What is said of texts with any of them, as in "say 'thanks' or 'thank you'"."""
    verb = {"start": "start a sentence with", "word": "say", "mark": "have"}[kind_of(phrases[0])]
    *first, last = (_MARKS.get(each) or _QUOTED.format(written(each)) for each in phrases)
    return f"{verb} {' or '.join(filter(None, [', '.join(first), last]))}"
