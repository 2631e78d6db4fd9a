"""From one side of a claim to one question about one entity, in steps for a small model.

The model sees only this side of the claim, so the other cannot leak into the question.
"""

import re
from contextlib import suppress
from functools import partial

from armchair.memory.records import Kind, PlannedColumn, Population, Property, Unmeasurable
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.text.words import stems, words

from ..prompts import PROMPTS
from .base import Rejected
from .definitions import define_column

_YES_NO_OPENINGS = {"is", "was", "are", "were", "does", "did", "do", "has", "have", "had", "can"}
_KINDS: dict[str, Kind] = {"yes/no": "binary", "rating": "ordinal"}
_WITH_THE_REST = re.compile(
    r"\b(than|compared (to|with)) (others?|most|average|the (rest|average))\b"
)
_NEGATIONS = {"not", "no", "never", "without"}
_FEWEST_SIGNS, _MOST_SIGNS = 2, 4


class Draft(Reply):
    name: str
    question: str
    unit: str

    @property
    def planned(self) -> PlannedColumn:
        kind = _KINDS.get(self.unit.casefold(), "number")
        return PlannedColumn(
            name=self.name[:120], kind=kind, question=self.question, unit=self.unit[:120]
        )


class BothWays(Reply):
    question: str
    opposite: str


class Signs(Reply):
    questions: list[str]


async def write_column(
    model: Gateway,
    by_signs: bool,
    population: Population,
    planned: PlannedColumn,
    rejected: Rejected,
) -> PlannedColumn:
    told = {"population": population, "phrase": planned.phrase, "rejected": rejected}
    if planned.kind == "binary":
        both = await ask_step(
            model,
            PROMPTS / "trait.jinja",
            BothWays,
            told,
            check=partial(_check_both, planned.phrase),
        )
        opposite = both.opposite * is_a_plain_opposite(both.question, both.opposite)
        return PlannedColumn(
            name=planned.name, kind="binary", question=both.question, opposite=opposite
        )
    try:
        draft = await ask_step(model, PROMPTS / "property.jinja", Draft, told, check=check_draft)
    except Unmeasurable:
        if model.abilities.plans_whole:
            raise
        as_trait = planned.but(kind="binary", name=planned.name or planned.phrase)
        return await write_column(model, by_signs, population, as_trait, rejected)
    if population.realm == "people":
        # "How long has this writer been writing?" is answered with 300 years for Swift.
        draft.question = re.sub(r" has (this [\w ]+?) been ", r" was \1 ", draft.question)
    if draft.planned.kind == "ordinal" and by_signs and not rejected:
        with suppress(Unmeasurable):
            told = {"question": draft.question}
            signs = await ask_step(
                model, PROMPTS / "indicators.jinja", Signs, told, check=_check_signs
            )
            return PlannedColumn(name=draft.planned.name, indicators=_yes_no(signs)[:_MOST_SIGNS])
    return draft.planned


async def write_property(
    model: Gateway, by_signs: bool, population: Population, phrase: str, rejected: Rejected
) -> Property:
    planned = await write_column(
        model, by_signs, population, PlannedColumn(phrase=phrase[:120]), rejected
    )
    return define_column(planned, population)


def check_draft(draft: Draft) -> None:
    question, kind = words(draft.question), draft.planned.kind
    if not 1 <= len(words(draft.name)) <= 6 or not draft.unit:
        raise Objection("Give a name of a few words, and a unit.")
    if draft.question.count("?") != 1 or "this" not in question:
        raise Objection('Ask one question about one of them, with the word "this".')
    if _WITH_THE_REST.search(draft.question.casefold()):
        raise Objection("Ask about this one alone, with no comparison with the others.")
    if (question[0] in _YES_NO_OPENINGS) != (kind == "binary"):
        raise Objection(
            'A question that is answered by yes or no, and no other, has unit "yes/no".'
        )
    if kind == "ordinal" and (question[0] != "how" or question[1] == "many"):
        raise Objection('A rating must ask "How ... is this ...?"')
    if question[0] in {"why", "who", "where"}:
        raise Objection("The answer must be a number, a rating, or yes or no.")


def is_yes_no(question: str) -> bool:
    said = words(question)
    return question.count("?") == 1 and "this" in said and said[0] in _YES_NO_OPENINGS


def is_a_plain_opposite(question: str, opposite: str) -> bool:
    """A small model answers as if a "not" were not there."""
    added = set(words(opposite)) - set(words(question))
    return is_yes_no(opposite) and opposite != question and not added & _NEGATIONS


def _yes_no(signs: Signs) -> list[str]:
    return list(dict.fromkeys(filter(is_yes_no, signs.questions)))


def _check_signs(signs: Signs) -> None:
    if len(_yes_no(signs)) < _FEWEST_SIGNS:
        raise Objection('Each must be a yes/no question about one of them, with the word "this".')


def _check_both(phrase: str, both: BothWays) -> None:
    if not (is_yes_no(both.question) and is_yes_no(both.opposite)):
        raise Objection('Each must be a yes/no question about one of them, with the word "this".')
    kept = stems(phrase) & stems(both.question)
    if 2 * len(kept) < len(stems(phrase)) or _NEGATIONS & (
        set(words(phrase)) ^ set(words(both.question))
    ):
        raise Objection("The question must ask for the trait itself, in its own words.")
    if words(both.question) == words(both.opposite):
        raise Objection("The second must ask the opposite.")
