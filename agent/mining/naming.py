"""The model names a theme as a yes/no question, which is kept only if it finds the same texts."""

import asyncio
import random
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import Property, Unmeasurable
from armchair.tools.documents.coded import Coded
from armchair.tools.documents.questions import ask
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.tasks import map_limited
from armchair.tools.templates import render
from armchair.tools.text.figures import shorten
from armchair.tools.text.words import stems

from ..prompts import PROMPTS
from .corpus import Theme

_SHOWN, _TRIED = 7, 9  # sentences
_LONGEST = 160  # characters of a sentence
_FEWEST_WORDS, _MOST_WORDS = 2, 10
_APART = 0.3  # the share of yeses among its own sentences, less that among its foils
_FEW_FOILS = 0.2
_WORDS_IN_A_NAME = 7


class Name(Reply):
    topic: str  # said first, it keeps the name to one thing
    they: str


def column_for(phrase: str, population_id: str, phrases: Sequence[str] = ()) -> Property:
    """`phrase` is said of texts: "complain about the wait"."""
    return Property.define(
        population_id,
        name="_".join(re.findall(r"[\w'-]+", phrase)[:_WORDS_IN_A_NAME]),
        kind="binary",
        question=render(PROMPTS / "mined_question.jinja", phrase=phrase),
        min=0,
        max=1,
        coded=not phrases,
        phrases=list(phrases),
    )


@dataclass(frozen=True)
class Namer:
    model: Gateway
    reader: Gateway
    coder: Coded
    subject: set[str]  # the stems of what all the texts are about
    seed: int

    async def names(self, theme: Theme) -> list[str]:
        """What its sentences do, as said of texts; and failing that, their topic.

        The model is told nothing of the outcome. It may name only one or two of the sentences.
        """

        def check(reply: Name) -> None:
            if not _FEWEST_WORDS <= len(reply.they.split()) <= _MOST_WORDS:
                raise Objection("Say it in a verb and a few words.")
            if stems(reply.topic) & self.subject:
                raise Objection(f'All the texts are about "{reply.topic}". Name the part of it.')

        with suppress(Unmeasurable):
            own = self._sample(theme)
            told, template = {"sentences": own[:_SHOWN]}, PROMPTS / "theme.jinja"
            reply = await ask_step(self.model, template, Name, told, check=check, max_tokens=48)
            said = re.sub(r"(?i)^they ", "", reply.they).rstrip(".?")
            both = [said[0].lower() + said[1:], f"talk about {reply.topic}"]
            specific, plain = [await self._implying(column_for(name, ""), own) for name in both]
            return both[1:] if specific < _APART <= plain - specific else both
        return []

    async def finds_the_same(self, prop: Property, theme: Theme) -> bool:
        """On sentences that it was not named from, where the theme has enough.

        A mere verdict, such as "praise the experience", fails by finding the foils too. A small
        model finds any praise in all praise, so the entailment model judges those where it can.
        """
        own = self._sample(theme)[-_TRIED:]
        foils = list(dict.fromkeys(shorten(text, _LONGEST) for text in theme.foils))
        implied, in_foils = await self._implying(prop, own), await self._implying(prop, foils)
        can_follow = implied - in_foils >= _APART
        if can_follow and in_foils > _FEW_FOILS:
            return False
        if (found := await self._saying(prop, own)) < _APART:
            return False
        return can_follow or found - await self._saying(prop, foils[:_TRIED]) >= _APART

    async def _saying(self, prop: Property, sentences: list[str]) -> float:
        answers = await map_limited(lambda s: ask(self.reader, s, prop, ""), sentences, _TRIED)
        return sum(answer.reading.value == 1 for answer in answers) / max(len(answers), 1)

    async def _implying(self, prop: Property, sentences: list[str]) -> float:
        odds = await asyncio.gather(*(self.coder.studying.implies(s, prop) for s in sentences))
        return sum(each > 0 for each in odds) / max(len(odds), 1)

    def _sample(self, theme: Theme) -> list[str]:
        distinct = list(dict.fromkeys(shorten(text, _LONGEST) for _, text in theme.sentences))
        return random.Random(self.seed).sample(distinct, min(len(distinct), _SHOWN + _TRIED))
