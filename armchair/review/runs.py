"""How a run stands as a whole."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from armchair.agent.settings import Settings
from armchair.agent.trees.picture import Picture, Tree
from armchair.memory.records import (
    Cell,
    Command,
    Entity,
    Finding,
    Hypothesis,
    InputError,
    Lookup,
    Node,
    Record,
    RunInfo,
    Spend,
    stable_id,
)
from armchair.memory.store import Store

from . import digest as digests
from .operations import reads

WIKIMEDIA = ["wikidata", "wikipedia"]
_COMMANDS_SHOWN = 20
_BEST = 10


class Status(Record):
    command: str
    question: str
    model: str
    state: str  # running, paused, finished, stopped, failed, or interrupted if it was killed
    reason: str
    spend: Spend
    cost_limit: float | None
    call_limit: int | None
    limits: dict[str, float | None]  # each that `steer budget` can change
    finished: int  # hypotheses
    checks_to_try: list[str]  # sources, if the run has none and an estimate awaits one
    grades: dict[str, int]
    active: list[str]
    queued: int
    entities: int
    cells: dict[str, int]
    commands: list[Command]  # the latest

    @property
    def live(self) -> bool:
        return self.state in ("running", "paused")


class Pulse(Record):
    """The little that an open page asks for each second."""

    command: str
    version: str = ""  # of a live run: it changes when what its pages show does
    status: Status | None = None
    cells: int = 0


@reads
def pulse(store: Store, with_cells: bool = False) -> Pulse:
    if not store.owned:
        return Pulse(command=info(store).command)
    shown: list[type[Record]] = [RunInfo, Finding, Command, Node, Lookup]
    shown += [Cell, Entity] if with_cells else []
    now = status(store, count_cells=False)
    version = stable_id(os.getpid(), id(store), [store.writes[kind.table] for kind in shown])
    cells = store.rows("SELECT coalesce(max(seq), 0) FROM cells")[0][0]
    return Pulse(command=now.command, version=version, status=now, cells=cells)


@reads
def info(store: Store) -> RunInfo:
    info = store.find(RunInfo, "run")
    if info is None:
        raise InputError("This run was stopped before it began. Give its command again.")
    return info


@reads
def status(store: Store, count_cells: bool = True) -> Status:
    run = info(store)
    killed = run.state in ("running", "paused") and not store.owned
    by_state = "SELECT state, count(*) FROM current_cells GROUP BY 1 ORDER BY 1"
    return Status(
        command=run.command,
        question=run.question,
        model=run.model,
        state="interrupted" if killed else run.state,
        reason=run.reason,
        spend=store.spend(),
        cost_limit=run.cost_limit,
        call_limit=run.call_limit,
        limits=_limits(run),
        checks_to_try=_checks_to_try(store, run),
        finished=max(store.count(Hypothesis, state="done") - run.inherited, 0),
        grades=Counter(grade for (grade,) in store.fields(Finding, "grade")),
        active=[f"{h.id}: {h.claim}" for h in store.all(Hypothesis, state="active")],
        queued=store.count(Hypothesis, state="queued"),
        entities=store.count(Entity),
        cells=dict(store.rows(by_state)) if count_cells else {},
        commands=store.top(Command, "seq", _COMMANDS_SHOWN)[::-1],
    )


@reads
def copy_if_live(store: Store, path: str) -> bool:
    if store.owned:
        store.copy_to(Path(path))
    return store.owned


@reads
def tree(store: Store) -> Tree | None:
    """None unless the run grows one."""
    return Picture(store).tree() if store.count(Node) else None


@reads
def tests_made(store: Store) -> tuple[int, int]:
    """The hypotheses that were tested, and those of them that have a confirmation."""
    total = store.count(Finding)
    return total - store.count(Finding, grade="unmeasurable"), total - store.count(Finding, p=None)


@reads
def digest(store: Store) -> digests.Digest:
    return digests.digest(store)


def _limits(run: RunInfo) -> dict[str, float | None]:
    settings = Settings.build({}, run.settings)
    hypotheses = {"hypotheses": settings.hypothesis_limit}
    own: dict[str, dict[str, Any]] = {
        "run": hypotheses,
        "survey": hypotheses,
        "tree": {"splits": settings.splits},
    }
    cost = {} if run.cost_limit is None else {"cost_limit": run.cost_limit}
    return {
        **own.get(run.command, {}),
        "hours": settings.hours,
        **cost,
        "call_limit": run.call_limit,
    }


def _checks_to_try(store: Store, run: RunInfo) -> list[str]:
    settings = Settings.build({}, run.settings)
    best = store.top(Finding, "score", _BEST, grade=["estimated", "lead"], simulated=False)
    if settings.check or not any(f.p is not None and f.estimates for f in best):
        return []
    return WIKIMEDIA if settings.read in (None, *WIKIMEDIA) else [str(settings.read)]
