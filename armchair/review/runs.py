"""How a run stands as a whole."""

import os
from pathlib import Path

from armchair.agent.subjects import populations
from armchair.agent.trees.picture import Picture, Tree
from armchair.memory.records import (
    Cell,
    Command,
    Entity,
    Finding,
    Glimpse,
    Hypothesis,
    InputError,
    Lookup,
    Node,
    Record,
    RunInfo,
    stable_id,
)
from armchair.memory.store import Store

from ..report import answer
from ..report import digest as digests
from ..report.report import Report
from ..report.status import Status, status_of
from ..report.tally import Tally
from .operations import reads


class Pulse(Record):
    """The little that an open page asks for each second."""

    command: str
    has_texts: bool = False
    version: str = ""  # of a live run: it changes when what its pages show does
    status: Status | None = None
    cells: int = 0


@reads
def text_column(store: Store) -> str:
    return populations.text_column(store)


@reads
def pulse(store: Store, with_cells: bool = False) -> Pulse:
    has_texts = bool(text_column(store))
    if not store.owned:
        return Pulse(command=info(store).command, has_texts=has_texts)
    shown: list[type[Record]] = [RunInfo, Hypothesis, Glimpse, Finding, Command, Node, Lookup]
    shown += [Cell, Entity] if with_cells else []
    now = status(store, count_cells=False)
    version = stable_id(os.getpid(), id(store), [store.writes[kind.table] for kind in shown])
    cells = store.rows("SELECT coalesce(max(seq), 0) FROM cells")[0][0]
    return Pulse(command=now.command, has_texts=has_texts, version=version, status=now, cells=cells)


@reads
def info(store: Store) -> RunInfo:
    info = store.find(RunInfo, "run")
    if info is None:
        raise InputError("This run was stopped before it began. Give its command again.")
    return info


@reads
def status(store: Store, count_cells: bool = True) -> Status:
    return status_of(store, info(store), count_cells)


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
def tally(store: Store) -> str:
    return Tally.of(store).sentence


@reads
def digest(store: Store) -> digests.Digest:
    return digests.digest(Report(store))


@reads
def answers(store: Store, outcome_id: str | None = None) -> list[answer.Answer]:
    return answer.answers(Report(store), outcome_id)
