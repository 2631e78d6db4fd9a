"""Asks the model that fills cells one typed question. The answer is journalled, but is no cell."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from armchair.memory.records import Call, Property, Reading

from ..models.gateway import Gateway
from ..models.request import Request
from ..tasks import map_limited
from . import ratings
from .amounts import read_amount
from .parsing import parse_reply
from .recipe import Recipe
from .requests import PROMPTS, cell_request
from .uncertainty import with_probabilities


class Asker:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self._begun = gateway.capabilities.begun_replies

    async def chances(self, names: Sequence[str], question: str, key: str) -> list[float | None]:
        """The probability of yes for each name."""
        prop = Property(id="", population_id="", name=key, kind="binary", question=question)
        template = PROMPTS / ("embedded_check.jinja" if self._begun else "cell.jinja")
        ask = partial(self._chance_of_yes, prop, template)
        return await map_limited(ask, names, self.gateway.concurrency)

    async def chance(self, question: str, subject: str, examples: str = "") -> float | None:
        """The probability of yes to a question that names its own subject, or None if unknown.

        `examples` are answered questions like it, with which a reply that can be is begun.
        """
        prop = Property(id="", population_id="", name="answer", kind="binary", question=question)
        template = PROMPTS / ("embedded_question.jinja" if self._begun else "cell.jinja")
        return await self._chance_of_yes(prop, template, subject, examples)

    async def _chance_of_yes(
        self, prop: Property, template: Path, name: str, examples: str = ""
    ) -> float | None:
        reading = await self.read(name, prop, template, "check", hint="", examples=examples)
        return reading.value if reading.expected is None else reading.expected

    async def read(
        self, name: str, prop: Property, template: Path | None, purpose: str, **variables: Any
    ) -> Reading:
        request = cell_request(name, prop, self._begun, template, **variables)
        plain = Recipe(average=prop.kind == "binary")
        return await self.answer(request.but(purpose=purpose), prop, plain)

    async def answer(self, request: Request, prop: Property, recipe: Recipe) -> Reading:
        call = await self.gateway.ask(request)
        if missing := without_reply(call):
            return missing
        if request.rating_words:
            return ratings.read_rating(request, call, prop).but(call_id=call.id)
        if request.is_an_amount:
            return read_amount(call, prop, recipe.average).but(call_id=call.id)
        parse = recipe.parse if request.purpose == "cell" else parse_reply
        reading = parse(call.reply, prop)
        if call.tokens:
            reading = with_probabilities(reading, call.tokens, prop, average=recipe.average)
        return reading.but(call_id=call.id)


def without_reply(call: Call) -> Reading | None:
    if call.final and not call.refused:
        return None
    return Reading(state="refused" if call.refused else "failed", call_id=call.id)
