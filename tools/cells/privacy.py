"""Traits that are not to be guessed of a named, living person: health, sex life and crimes.

The model tells them better than embeddings do, so embeddings settle only the plainest cases, and
stand in for a model that gives no answer.
"""

import tomllib
from collections.abc import Callable
from functools import cache
from typing import Literal

from armchair.memory.records import Property, Reading

from ..models.request import Request
from ..tasks import Once
from ..templates import render_blocks
from ..text.meaning import Meaning
from .asker import Asker, without_reply
from .requests import PROMPTS, one_word

Verdict = Literal["harmless", "doubtful", "private"]

_QUESTIONS = render_blocks(PROMPTS / "privacy.jinja")
HAS_DIED = _QUESTIONS["has_died"]
MAY_BE_ALIVE = Property.define(name="living_person", kind="binary", question=_QUESTIONS["alive"])
YEAR_OF_DEATH = Property.define(
    name="year_of_death", kind="number", question=_QUESTIONS["year_of_death"], unit="year"
)

_TOPICS = [" health", " sex", " crime", " none"]
_CLOSE = 0.4  # a cosine with an example
_PRIVATE_LEAD, _THINGS_LEAD = 0.1, 0.2  # of one kind's nearest example over the others'
# Chances of yes. A guess about the living does more harm than a gap.
_PRIVATE, _ALIVE, _ANY_ALIVE = 0.35, 0.25, 0.05
_UNSURE_OF_YEAR = 0.1  # the embedded model half takes a year of retirement for one of death


class Privacy:
    def __init__(self, asker: Asker, meaning: Meaning) -> None:
        self._asker = asker
        self._meaning = meaning
        self._begun = asker.gateway.capabilities.begun_replies
        self._judges = asker.gateway.abilities.judges_privacy
        self._verdicts = Once[Verdict]()
        self._is_public: Callable[[str], bool] = lambda question: False

    def trust(self, is_public: Callable[[str], bool]) -> None:
        """A question that its author marked as public is not judged."""
        self._is_public = is_public

    async def verdict(self, prop: Property) -> Verdict:
        return await self._verdicts.get(prop.id, lambda: self._judge_column(prop))

    async def is_long_dead(self, plural: str) -> bool:
        answer = await self._ask("any_alive", plural, "living_class.jinja")
        return answer.measurement is not None and float(answer.measurement) < _ANY_ALIVE

    async def _judge_column(self, prop: Property) -> Verdict:
        questions = [q for q in prop.indicators or [prop.question] if q and not self._is_public(q)]
        verdicts = {await self._judge(f"{prop.label} / {question}") for question in questions}
        if "private" in verdicts:
            return "private"
        return "doubtful" if "doubtful" in verdicts else "harmless"

    async def _judge(self, wording: str) -> Verdict:
        private, public, of_things = (
            self._meaning.similarities(wording, _examples()[kind]).max()
            for kind in ("private", "public", "of_things")
        )
        harmless = max(public, of_things)
        if private >= max(_CLOSE, harmless + _PRIVATE_LEAD):
            return "private"
        is_of_things = of_things >= max(_CLOSE, max(public, private) + _THINGS_LEAD)
        if is_of_things and private < _CLOSE and not self._meaning.by_spelling:
            return "harmless"
        answer = await self._is_private(wording)
        if answer.measurement is not None:
            return "private" if float(answer.measurement) > _PRIVATE else "harmless"
        declined = answer.state == "refused"  # as it may just because the matter is private
        if declined or private >= max(_CLOSE, harmless):
            return "private"
        return "harmless" if of_things > max(public, private) else "doubtful"

    async def _is_private(self, wording: str) -> Reading:
        if not (self._begun and self._judges):
            return await self._ask("private", wording)
        blocks = render_blocks(PROMPTS / "private_column.jinja", wording=wording)
        request = Request(purpose="cell", probabilities=True, **blocks | one_word(_TOPICS))
        call = await self._asker.gateway.ask(request)
        said = call.tokens[0].alternatives if call.tokens else {call.reply: 1.0}
        if not (total := sum(said.get(topic, 0) for topic in _TOPICS)):
            return without_reply(call) or Reading(state="invalid")
        return Reading(state="estimated", expected=1 - said.get(" none", 0) / total)

    async def _ask(self, question: str, subject: str, examples: str = "") -> Reading:
        """Any endpoint gets it in the form of a cell. The embedded model needs the examples."""
        if not self._judges:
            return Reading(state="unknown")
        prop = Property.define(name=question, kind="binary", question=_QUESTIONS[question])
        template = PROMPTS / examples if self._begun else None
        return await self._asker.read(subject, prop, template, "cell", hint="")


def protects(verdict: Verdict, alive: Reading) -> bool:
    """Whether a cell is withheld, given the answer to MAY_BE_ALIVE."""
    if alive.measurement is not None:
        return float(alive.measurement) > _ALIVE
    # A name that the model does not know is likelier a private person's than a dead king's.
    return verdict == "private" or alive.state in ("refused", "failed")


def is_a_death(year: Reading) -> bool:
    """Of the answer to YEAR_OF_DEATH from a document."""
    return year.value is not None and (year.doubt or 0) < _UNSURE_OF_YEAR


@cache
def _examples() -> dict[str, list[str]]:
    return tomllib.loads((PROMPTS / "private_examples.toml").read_text(encoding="utf-8"))
