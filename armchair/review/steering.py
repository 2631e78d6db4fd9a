"""A person's commands. Each is stored, with whether it has been taken up."""

import time
from typing import Any, get_args

from armchair.agent.evidence.grading import publish
from armchair.agent.plan_rules import check_plan, columns_in_hand, read_plan
from armchair.agent.settings import Options, Settings
from armchair.agent.sweeps.proposals import Proposer, Proposing
from armchair.agent.trees.steering import TREE_ACTIONS, find_node, veto
from armchair.consent import sign
from armchair.memory.records import (
    POPULATION_ID,
    STUDIES,
    Action,
    Command,
    Conflict,
    Finding,
    Hypothesis,
    InputError,
    Move,
    Opening,
    Plan,
    Population,
    Property,
    RunInfo,
    Sweep,
    Test,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.text.names import tidy

from ..report.digest import digest
from ..report.report import Report
from .findings import find_finding
from .operations import reads, writes

LIMITS = ("hypotheses", "splits", "hours", "cost_limit", "call_limit")
_LONGEST_TEXT = 1000
_ABOUT_A_FINDING = ("follow", "control", "drop", "accept", "reject")
_NEEDS_TEXT = {
    "add": "the hypothesis",
    "explain": "the explanation",
    "note": "the note",
    "control": "what to allow for",
    "suggest": "the feature",
}
_OFFERED_BY: dict[str, tuple[str, ...]] = {
    "tree": (*TREE_ACTIONS, "note", "pause", "continue", "stop", "budget"),
    **dict.fromkeys(STUDIES, tuple(a for a in get_args(Action) if a not in TREE_ACTIONS)),
}
_ACCEPTED = 1.5  # times the promise of its follow-ups


@reads
def commands(store: Store) -> list[Command]:
    return store.all(Command)


@writes
def steer(
    store: Store,
    action: Action,
    finding_id: str | None = None,
    text: str = "",
    limits: Options | None = None,
    seen: int | None = None,
    plan: dict[str, Any] | None = None,
    outcome_id: str = "",
) -> Command:
    """`seen` counts the finding's commands that a page showed. If stale, nothing is saved.

    What is to be explained is the finding's outcome, or `outcome_id`, or else that of the memo.
    """
    if seen is not None and seen != store.count(Command, finding_id=finding_id):
        raise Conflict("This was reviewed in another tab. Look again, then save.")
    info, text, live = store.get(RunInfo, "run"), tidy(text), store.owned
    written = _checked_plan(store, info, action, plan) if plan else None
    text = text or (written.claim if written else "")
    _check(info, action, finding_id, text, live)
    node = find_node(store, action, finding_id) if action in TREE_ACTIONS else None
    finding = find_finding(store, finding_id) if finding_id and not node else None
    if action == "explain":
        outcome_id = finding.outcome.id if finding and finding.outcome else outcome_id
        command, *opening = _proposing(store, "given", outcome_id).records([text])
        assert isinstance(command, Command)
        if not opening:
            raise InputError(command.response)
        store.add(command := command.but(finding_id=finding and finding.id), *opening)
        return command
    command = Command(
        id=f"c{store.count(Command) + 1}",
        action=action,
        finding_id=finding.id if finding else node and node.id,
        text=text,
        time=time.time(),
    )
    with store.transaction():
        if action == "budget":
            command = command.but(text=_set_limits(store, info, limits or {}))
        if action in ("drop", "accept", "reject", "veto") or (action == "budget" and not live):
            command = command.but(state="taken up")
        store.add(command)
        if action in ("add", "follow", "control"):
            store.add(*(o.but(plan=written) for o in _openings(store, info, command, finding)))
        elif node and action == "veto":
            veto(store, node)
        elif finding and action != "note":
            _judge(store, command, finding)
    return command


@writes
def propose(store: Store, explanations: list[Any], by: Proposer) -> list[Command]:
    """A command for each. One that is refused has failed, and says why."""
    records = list(_proposing(store, by).records(explanations))
    store.add(*records)
    return [each for each in records if isinstance(each, Command)]


def _check(info: RunInfo, action: str, finding_id: str | None, text: str, live: bool) -> None:
    if action not in get_args(Action):
        raise InputError(
            f"There is no action {action!r}. Choose from {', '.join(get_args(Action))}."
        )
    offered = _OFFERED_BY.get(info.command, ("accept", "reject", "note"))
    if action not in offered:
        raise InputError(
            f"A `{info.command}` run cannot be steered so. It takes {', '.join(offered)}."
        )
    if action in ("pause", "continue", "stop") and not live:
        state = "finished" if info.state == "finished" else "stopped"
        raise InputError(f"This run has already {state}. `armchair resume` starts it again.")
    if action in _ABOUT_A_FINDING and not finding_id:
        raise InputError(f"Say which finding to {action}, as in: {action} h1")
    if action in _NEEDS_TEXT and not any(map(str.isalpha, text)):
        raise InputError(f"Give {_NEEDS_TEXT[action]}, in words.")
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"That is too long. Say it in {_LONGEST_TEXT} characters or fewer.")


def _checked_plan(store: Store, info: RunInfo, action: str, fields: dict[str, Any]) -> Plan:
    if action != "add":
        raise InputError("A plan goes with add, as in: add --plan FILE")
    plan, home = read_plan(fields), store.find(Population, info.population_id or "")
    check_plan(plan, columns_in_hand(store, home.id) if home else [], home.name if home else "")
    return plan


def _set_limits(store: Store, info: RunInfo, limits: Options) -> str:
    given = {name: value for name, value in limits.items() if value is not None}
    if not given or set(given) - set(LIMITS):
        raise InputError(
            "Give the new --hypotheses, --splits, --hours, --cost-limit or --call-limit."
        )
    settings = Settings.build(limits, info.settings)
    if "cost_limit" in given and info.cost_limit is None:
        raise InputError("This run's model has no price, so use --call-limit.")
    caps: Options = {
        name: getattr(settings, name) for name in ("cost_limit", "call_limit") if name in given
    }
    store.update(info, settings=settings.model_dump(), **caps)
    if store.path:
        sign(store.path.parent, caps)
    return " ".join(f"--{name.replace('_', '-')} {getattr(settings, name):g}" for name in given)


def _openings(
    store: Store, info: RunInfo, command: Command, finding: Finding | None
) -> list[Opening]:
    from armchair.agent.search.follow_ups import ASKED_FOR  # and SciPy, which `status` does without

    moves: list[Move] = ["control" if command.action == "control" else "asked"]
    confirmed = finding and store.count(Test, hypothesis_id=finding.id, part="confirmation")
    if command.action == "control" and not confirmed:
        raise InputError(f"{command.finding_id} has no confirmation to test again.")
    if finding and not command.text:
        if finding.outcome is None:
            raise InputError(f"{finding.id} was not measured. Say what to test instead.")
        moves = ["confounder", "mechanism"] if confirmed else ["rival"]
        moves = ["rival", "mechanism"] if finding.simulated else moves
    population_id = (
        store.get(Hypothesis, finding.id).population_id if finding else info.population_id
    )
    if population_id is None:
        raise InputError("The run has not yet read its question. Try again in a moment.")
    return [
        Opening(
            id=stable_id(command.id, move),
            move=move,
            population_id=population_id,
            promise=ASKED_FOR,
            parent=command.finding_id,
            text=command.text,
            command_id=command.id,
        )
        for move in moves
    ]


def _proposing(store: Store, by: Proposer, outcome_id: str = "") -> Proposing:
    """A plan's run takes explanations before it has a row, as it will find its own outcome."""
    info, sweeps = store.get(RunInfo, "run"), store.all(Sweep)
    if not outcome_id and sweeps[1:] and (table := digest(Report(store)).answer):
        outcome_id = table.outcome.id
    sweep = next((each for each in sweeps if outcome_id in ("", each.outcome_id)), None)
    if sweep is None and (outcome_id or info.command != "run" or "plan" not in info.arguments):
        raise InputError("There is no table of explanations to add it to. Test it as a hypothesis.")
    population = store.get(Population, sweep.population_id if sweep else POPULATION_ID)
    if population.simulated:
        raise InputError("Simulated people's traits are fixed. Test it as a hypothesis.")
    return Proposing(
        by,
        population,
        columns_in_hand(store, population.id),
        store.get(Property, sweep.outcome_id) if sweep else None,
        has_documents=bool(population.text_column or info.settings.get("read")),
        commands=store.count(Command),
        seen=store.count(Hypothesis),
    )


def _judge(store: Store, command: Command, finding: Finding) -> None:
    if command.action == "accept":
        for opening in store.all(Opening, parent=finding.id, state="open", command_id=None):
            store.update(opening, promise=opening.promise * _ACCEPTED)
    else:
        branch = frontier = [finding.id]
        while frontier := [id for (id,) in store.fields(Hypothesis, "id", parent=frontier)]:
            branch = branch + frontier
        for opening in store.all(Opening, parent=branch, state="open"):
            store.update(opening, state="closed")
            if opening.command_id:
                store.update(
                    store.get(Command, opening.command_id),
                    state="failed",
                    response="You dropped the finding that it follows.",
                )
        for hypothesis in store.all(Hypothesis, id=branch, state="queued"):
            store.update(hypothesis, state="dropped")
    publish(store, finding.id)
