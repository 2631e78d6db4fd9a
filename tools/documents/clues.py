"""What the model writes once for a yes/no question, so that cheaper readers can use it."""

from contextlib import suppress
from pathlib import Path

from armchair.memory.records import Property, Unmeasurable

from ..models.gateway import Gateway
from ..models.steps import Reply, ask_step
from ..tasks import Once

_PROMPTS = Path(__file__).parent / "prompts"
_EXAMPLES = 3


class Statement(Reply):
    statement: str


class Examples(Reply):
    sentences: list[str]


class Clues:
    """A model that can only answer cells gives none, and the question has to do."""

    def __init__(self, model: Gateway) -> None:
        self._model = model
        self._statements, self._examples = Once[str](), Once[list[str]]()

    async def statement(self, prop: Property) -> str:
        """Of its yes."""

        async def write() -> str:
            with suppress(Unmeasurable):
                told = {"question": prop.question}
                reply = await ask_step(self._model, _PROMPTS / "statement.jinja", Statement, told)
                return reply.statement if " " in reply.statement else prop.question
            return prop.question

        return await self._statements.get(prop.question, write)

    async def with_examples(self, prop: Property) -> Property:
        """Sentences that would show a yes find its passages better than the question does."""

        async def write() -> list[str]:
            with suppress(Unmeasurable):
                told = {"question": prop.question}
                reply = await ask_step(self._model, _PROMPTS / "examples.jinja", Examples, told)
                return list(filter(None, reply.sentences))[:_EXAMPLES]
            return []

        if prop.examples:
            return prop
        return prop.but(examples=await self._examples.get(prop.question, write))
