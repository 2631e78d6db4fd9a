"""A survey's questions: the user's own, or statements that the model writes."""

from collections.abc import Sequence
from typing import Any

from armchair.memory.records import POPULATION_ID, InputError, Property
from armchair.memory.store import Store
from armchair.tools.cells.polling import LETTERS
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.sheets.sheet import text_of
from armchair.tools.sources.base import Source
from armchair.tools.templates import render_blocks
from armchair.tools.text.words import stems, words

from ...prompts import PROMPTS

_TEMPERATURE = 0.7


class Topics(Reply):
    topics: list[str]


class Statement(Reply):
    name: str
    statement: str
    opposite: str


def as_questions(prop: Property) -> list[Property]:
    """A category of three or more has no order, so each level becomes a column of its own."""
    codings: dict[str, dict[str, float]] = {prop.name: prop.options}
    if prop.kind == "binary":
        codings = {prop.name: {"No": 0, "Yes": 1}}
    elif prop.kind == "category":
        codings = {
            f"chance of {prop.name}: {chosen}": {
                level: float(level == chosen) for level in prop.levels
            }
            for chosen in (prop.levels if len(prop.levels) > 2 else prop.levels[1:])
        }
    elif not prop.options and prop.min is not None and prop.max is not None:
        steps = range(int(prop.min), int(prop.max) + 1)[: len(LETTERS) + 1]
        codings = {prop.name: {text_of(step): float(step) for step in steps}}
    if not all(2 <= len(options) <= len(LETTERS) for options in codings.values()):
        raise InputError(
            f"The survey question {prop.name!r} needs 2 to {len(LETTERS)} answers to choose from. "
            "Give its levels, or a narrow min and max."
        )
    return [
        _question(name, prop.question, prop.rewording, options, supplied=True)
        for name, options in codings.items()
    ]


async def list_topics(
    store: Store, model: Gateway, sources: Sequence[Source], told: dict[str, Any], seed: int
) -> list[str]:
    """None if the user gave the questions, or real answers whose columns name them."""
    supplied = store.all(Property, supplied=True)
    if sources or any(prop.question for prop in supplied):
        return []

    def check(reply: Topics) -> None:
        if not all(1 <= len(words(topic)) <= 8 for topic in reply.topics):
            raise Objection("Name each in a few words.")

    reply = await ask_step(
        model,
        PROMPTS / "topics.jinja",
        Topics,
        told | {"traits": [prop.label for prop in supplied]},
        check=check,
        temperature=_TEMPERATURE,
        seed=seed,
    )
    return reply.topics[:12]


async def write_question(model: Gateway, phrase: str, name: str | None, attempt: int) -> Property:
    """The model sees only the outcome, so no trait can leak into the question.

    Some sorts of simulated people agree with anything. Asking the opposite too cancels that.
    """

    def check(reply: Statement) -> None:
        if not all(
            words(text)[:1] in (["i"], ["my"]) for text in (reply.statement, reply.opposite)
        ):
            raise Objection('Begin each statement with "I" or "My".')
        if words(reply.statement) == words(reply.opposite):
            raise Objection("The second statement must say the opposite.")
        if not stems(reply.statement) or not 1 <= len(words(reply.name)) <= 8:
            raise Objection("Give a name of a few words, and a whole statement.")

    reply = await ask_step(
        model,
        PROMPTS / "statement.jinja",
        Statement,
        {"phrase": phrase},
        check=check,
        temperature=0.4 * attempt,
        seed=attempt,
    )
    said, opposite = (
        render_blocks(PROMPTS / "agreement.jinja", statement=text)
        for text in (reply.statement, reply.opposite)
    )
    answers = said["answers"].split("|")
    options = {answer: float(code) for code, answer in enumerate(answers, 1)}
    return _question(
        name or reply.name, said["question"], opposite["question"], options, supplied=False
    )


def _question(
    name: str, question: str, rewording: str, options: dict[str, float], *, supplied: bool
) -> Property:
    return Property.define(
        POPULATION_ID,
        name=name,
        kind="ordinal",
        question=question,
        rewording=rewording,
        reverse_keyed=not supplied,
        options=options,
        min=min(options.values()),
        max=max(options.values()),
        supplied=supplied,
    )
