"""A simulated person's answers to a survey's questions, which rest on their traits alone."""

from functools import partial
from typing import Any

from armchair.memory.records import Cell, Entity, Property, Reading

from ..tasks import map_limited
from .asker import without_reply
from .polling import WORDINGS, poll_request, pooled, read_poll
from .prompted import Prompted
from .requests import Form, Stencil


class Simulated(Prompted):
    basis = "simulated"

    def takes(self, prop: Property) -> bool:
        return prop.is_survey_question

    def _form_of(self, prop: Property, hint: str) -> Form:
        begun = self._gateway.capabilities.begun_replies
        polls = [partial(poll_request, embedded=begun, wording=n) for n in range(WORDINGS)]
        return Form([Stencil(poll, prop) for poll in polls])

    async def _estimate(
        self, prop: Property, missing: list[Entity], cells: dict[str, Cell]
    ) -> None:
        can = self._gateway.capabilities
        if can.keeps_prefix and not can.packs:
            for stencil in self._form(missing[0], prop)[0].stencils[1:]:
                await self._ask_ahead(prop, missing, stencil)
        await super()._estimate(prop, missing, cells)

    async def _ask_ahead(self, prop: Property, people: list[Entity], stencil: Stencil) -> None:
        """One wording for everyone, so that llama.cpp reads its question once."""

        async def ask(person: Entity) -> None:
            await self._gateway.ask(stencil.request(person.context))
            advance(1)

        with self._reporter.task(f"Asking about {prop.label}", len(people)) as advance:
            await map_limited(ask, people, self._gateway.concurrency)

    async def _answer(self, entity: Entity, prop: Property, form: Form) -> dict[str, Any]:
        parts = [await self._poll(entity, each, n) for n, each in enumerate(form.stencils)]
        return vars(pooled(parts, prop)) | {"readings": parts}

    async def _poll(self, person: Entity, stencil: Stencil, wording: int) -> Reading:
        call = await self._gateway.ask(stencil.request(person.context))
        return without_reply(call) or read_poll(call, stencil.prop, wording).but(call_id=call.id)
