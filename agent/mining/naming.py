"""The model names a theme as a yes/no question, which is kept only if it finds the same texts."""

import random
import re
from collections.abc import Sequence
from contextlib import suppress

from armchair.memory.records import Property, Unmeasurable
from armchair.tools.documents.questions import ask
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.tasks import map_limited
from armchair.tools.templates import render
from armchair.tools.text.figures import shorten

from ..prompts import PROMPTS
from .corpus import Corpus, Theme

_SHOWN, _TRIED = 7, 9  # sentences
_LONGEST = 160  # characters of a sentence
_FEWEST_WORDS, _MOST_WORDS = 2, 10
_APART = 0.4  # the share of yeses among its own sentences, less that among others
_WORDS_IN_A_NAME = 7


class Name(Reply):
    topic: str  # said first, it keeps the name to one thing
    they: str


def column_for(phrase: str, population_id: str, phrases: Sequence[str] = ()) -> Property:
    """`phrase` is said of texts: "complain about the wait"."""
    words = re.findall(r"[\w'-]+", phrase)[:_WORDS_IN_A_NAME]
    return Property.define(
        population_id,
        name="_".join(words),
        kind="binary",
        question=render(PROMPTS / "mined_question.jinja", phrase=phrase),
        min=0,
        max=1,
        coded=not phrases,
        phrases=list(phrases),
    )


async def name_theme(model: Gateway, theme: Theme, seed: int) -> str | None:
    """What its sentences do, as said of texts. The model is told nothing of the outcome."""

    def check(reply: Name) -> None:
        if not _FEWEST_WORDS <= len(reply.they.split()) <= _MOST_WORDS:
            raise Objection("Say it in a verb and a few words.")

    with suppress(Unmeasurable):
        told = {"sentences": _typical(theme, seed)[:_SHOWN]}
        reply = await ask_step(
            model, PROMPTS / "theme.jinja", Name, told, check=check, max_tokens=40
        )
        said = re.sub(r"(?i)^they ", "", reply.they).rstrip(".?")
        return said[0].lower() + said[1:]
    return None


async def finds_the_same(reader: Gateway, prop: Property, theme: Theme, corpus: Corpus) -> bool:
    """On sentences that its namer did not see, where the theme has enough."""
    rows = set(theme.rows)
    chance = random.Random(corpus.seed)
    others = [
        shorten(chance.choice(document.passages).text, _LONGEST)
        for row, document in enumerate(corpus.documents)
        if row not in rows
    ]

    async def share_of_yeses(sentences: list[str]) -> float:
        answers = await map_limited(lambda text: ask(reader, text, prop, ""), sentences, _TRIED)
        return sum(answer.reading.value == 1 for answer in answers) / max(len(answers), 1)

    own = await share_of_yeses(_typical(theme, corpus.seed)[-_TRIED:])
    return own >= _APART and own - await share_of_yeses(others[:_TRIED]) >= _APART


def _typical(theme: Theme, seed: int) -> list[str]:
    distinct = list(dict.fromkeys(shorten(text, _LONGEST) for _, text in theme.sentences))
    return random.Random(seed).sample(distinct, min(len(distinct), _SHOWN + _TRIED))
