"""What a `run` starts with: its entities and columns, its outcome, and any plan's explanations."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from armchair.agent.inputs import Inputs, group_rows
from armchair.agent.mining.requirements import require_a_study
from armchair.agent.plan_rules import find_column, named_columns
from armchair.agent.planners.library import read_traits
from armchair.agent.settings import Settings
from armchair.agent.subjects.joining import hold_back_rows
from armchair.agent.sweeps.proposals import Proposer, Proposing, label_of
from armchair.memory.records import (
    InputError,
    PlannedColumn,
    Population,
    Property,
    SweepPlan,
    stable_id,
)
from armchair.tools.text.names import tidy

from .ownership import Job

_LONGEST_QUESTION = 1000


def sweep_job(
    plan: SweepPlan,
    inputs: Inputs,
    settings: Settings,
    *,
    group: str | None,
    by: Proposer | None,
    inherits: bool = False,
) -> Job:
    """`by` is who wrote the plan. With nobody, it holds only what the flags said."""
    question, controls, roster = as_a_question(plan.question), plan.covariates, inputs.roster
    if settings.library:
        read_traits(Path(settings.library))
    planned = _to_be_made(plan.outcome, inputs) if by else None
    stated = plan.outcome.name if plan.outcome else None
    outcome = None if planned else stated or inputs.only_outcome(group, controls)
    named = list(filter(None, [outcome, *controls]))
    used = named + _columns_among(plan.explanations, inputs)
    group_rows(roster, group, [outcome, *used])
    records = inputs.records(settings.seed, used)
    in_hand = [record for record in records if isinstance(record, Property)]
    if not inherits:
        named_columns(in_hand, named)
    if roster and roster.texts:
        mines = not (inputs.properties or plan.explanations)
        require_a_study(records, outcome, mines=mines)
    elif outcome and roster:  # so nothing need be planned until the user's columns are tested
        records[0] = records[0].but(singular="entity")
    if who := plan.population:
        records[0] = records[0].but(name=who.plural, singular=who.singular, realm=who.realm)
    arguments: dict[str, Any] = {"outcome": outcome, "covariates": controls}
    if by:
        home, aim = records[0], planned or find_column(in_hand, outcome or "")
        assert isinstance(home, Population)
        has_documents = bool(home.text_column or settings.read)
        records += Proposing(by, home, in_hand, aim, has_documents).records(plan.explanations)
        arguments |= {
            "plan": stable_id(plan.model_dump(mode="json")),
            "assistant": by == "assistant",
        }
        arguments |= {"planned_outcome": planned and planned.model_dump(exclude_defaults=True)}
    job = Job.starting_from("run", question, records)
    job.arguments |= {name: value for name, value in arguments.items() if value}
    return job


def fit_to_its_rows(job: Job, inputs: Inputs, settings: Settings) -> None:
    """Whether the model can be asked about them, and whether a frame is to draw among them."""
    inputs.check_estimable(settings)
    if not (settings.sample_from or inputs.can_be_asked(settings)):
        job.arguments["has_names"] = False
    if settings.sample_from and inputs.roster and not inputs.listed:
        inputs.roster.require_names(ids_will_do=True)
        job.records = hold_back_rows(job.records, settings.sample_from)


def as_a_question(text: str) -> str:
    text = tidy(text.encode(errors="replace").decode())
    if not any(map(str.isalpha, text)):
        raise InputError(
            'The question is empty. Try, for example: "Do larger islands have more species?"'
        )
    if len(text) > _LONGEST_QUESTION:
        raise InputError(
            f"The question is too long. Say it in {_LONGEST_QUESTION} characters or fewer."
        )
    return text


def _to_be_made(outcome: PlannedColumn | None, inputs: Inputs) -> PlannedColumn | None:
    """A bare name is a column of the user's, if they gave any. Else the model words it."""
    if outcome is None or outcome.is_spelled_out:
        known = outcome and find_column(inputs.properties, outcome.name)
        return None if outcome and known and known.question == outcome.question else outcome
    return None if inputs.roster or inputs.properties else outcome.but(phrase=outcome.name)


def _columns_among(explanations: Sequence[Any], inputs: Inputs) -> list[str]:
    """A table of texts gives only the columns that are named."""
    if not (inputs.roster and inputs.roster.texts):
        return []
    asked = (
        each for each in explanations if isinstance(each, str) or each == {"name": label_of(each)}
    )
    return [name for name in map(label_of, asked) if inputs.roster.sheet.find(name) is not None]
