"""Explanations that someone wrote down wait as commands, until a sweep takes them up as rows."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from armchair.memory.records import (
    Command,
    InputError,
    Opening,
    PlannedColumn,
    PlannedExplanation,
    Population,
    Property,
    Record,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.templates import render
from armchair.tools.text.figures import shorten
from armchair.tools.text.names import tidy
from armchair.tools.text.phrases import having
from armchair.tools.text.words import key_words

from ..plan_rules import check_blind, check_column, find_column, read_record, tidied
from ..prompts import PROMPTS

C = TypeVar("C", bound=PlannedColumn)
Proposer = Literal["given", "assistant"]
MOST_PROPOSED = 500
_LONGEST_PHRASE = 120


@dataclass(frozen=True)
class Proposing:
    by: Proposer
    population: Population
    in_hand: Sequence[Property]
    outcome: PlannedColumn | Property | None  # None until the run has found it
    has_documents: bool
    commands: int = 0  # that the run already has
    seen: int | None = None  # hypotheses whose results they could see; None before the run began

    def records(self, explanations: Sequence[Any]) -> Iterator[Record]:
        """A command for each, which says why if it is refused, and an opening if it is not."""
        if len(explanations) > MOST_PROPOSED:
            raise InputError(f"Give at most {MOST_PROPOSED} explanations at once.")
        earlier: list[PlannedExplanation] = []
        for number, written in enumerate(explanations, self.commands + 1):
            text = label_of(written)
            command = Command(id=f"c{number}", action="explain", text=text, time=time.time())
            try:
                explanation = read_explanation(written)
                self._check(explanation, earlier)
            except InputError as reason:
                yield command.but(state="failed", response=str(reason))
                continue
            earlier.append(explanation)
            yield command
            yield Opening(
                id=stable_id(command.id, self.by),
                move=self.by,
                population_id=self.population.id,
                promise=0,
                outcome_id=self.outcome.id if isinstance(self.outcome, Property) else None,
                explanation=explanation,
                seen=self.seen,
                command_id=command.id,
            )

    def _check(self, new: PlannedExplanation, earlier: Sequence[PlannedExplanation]) -> None:
        if new in earlier:
            raise InputError("It is given twice.")
        if new.phrases and not self.has_documents:
            raise InputError("Phrases are counted in texts, and this study has none.")
        if new.name:
            check_column(new, self.in_hand)
        known = find_column(self.in_hand, new.name)
        if new.is_spelled_out and (
            (known and known.question != new.question)
            or any(new.name and new.name == each.name for each in earlier)
        ):
            raise InputError(f"The name {new.name!r} is taken. Give it another.")
        if self.outcome:
            check_is_blind(new, self.outcome, self.population)


def read_explanation(written: Any) -> PlannedExplanation:
    """Bare words are a column's name, a phrase or a question."""
    if isinstance(written, str):
        text = tidy(written)
        if not any(map(str.isalpha, text)):
            raise InputError("Give the explanation, in words.")
        if len(text) > _LONGEST_PHRASE:
            raise InputError(
                f"That is too long. Say it in {_LONGEST_PHRASE} characters or fewer, or give it "
                'a "name" and a "question".'
            )
        return PlannedExplanation(phrase=text)
    explanation = read_record(PlannedExplanation, tidied(written), "It")
    if explanation.variable_id or not explanation.name:
        raise InputError('It needs a "name", of a few words.')
    return as_asked(explanation)


def as_asked(column: C) -> C:
    """A question is yes/no unless it says otherwise, and phrases are worded as what is counted."""
    if column.phrases:
        said = having(column.phrases)
        question = render(PROMPTS / "mined_question.jinja", phrase=said)
        counted = PlannedColumn(name=column.name, kind="binary", question=question)
        return column.but(
            **vars(counted.but(phrase=shorten(said, _LONGEST_PHRASE), phrases=column.phrases))
        )
    is_yes_no = column.question and not (column.kind or column.levels or column.unit)
    return column.but(kind="binary") if is_yes_no else column


def check_is_blind(
    column: PlannedColumn, outcome: PlannedColumn | Property, population: Population
) -> None:
    other = PlannedColumn(name=outcome.name.replace("_", " ")[:120], kind=outcome.kind)
    check_blind(column, other, key_words(f"{population.name} {population.singular}"))


def waiting(store: Store) -> list[Opening]:
    return store.all(Opening, state="open", move=list(get_args(Proposer)))


def label_of(written: Any) -> str:
    if isinstance(written, Mapping):
        written = written.get("name") or written.get("question") or dict(written)
    return shorten(tidy(str(written).encode(errors="replace").decode()), _LONGEST_PHRASE)
