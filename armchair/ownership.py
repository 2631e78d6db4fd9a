"""Own a run for the length of a command: lock it, serve it, and record how it ended."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import duckdb

from armchair.agent.evidence.grading import publish_all
from armchair.agent.ledger import Ledger
from armchair.agent.registering import extend_undecided
from armchair.agent.settings import Options, Settings
from armchair.agent.workbench import Models, Workbench, open_workbench, read_sources
from armchair.memory.folder import RunFolder
from armchair.memory.inheritance import inherit
from armchair.memory.records import (
    STUDIES,
    ArmchairError,
    Command,
    Design,
    EndpointError,
    InputError,
    LimitReached,
    Outage,
    Record,
    RunInfo,
    stable_id,
)
from armchair.tools.progress import Reporter

from .access import serving
from .consent import refuse_links, sign
from .review.upgrading import readable, upgrade
from .shell import quoted


@dataclass
class Job:
    command: str
    question: str
    arguments: dict[str, Any]
    records: Sequence[Record] = ()  # what a new run starts with
    earlier: RunFolder | None = None  # or the run that it starts from
    reason: str = "Done."  # set by the command, for `status`
    aside: bool = False  # it leaves the run's state and settings as it found it
    extends: bool = False  # it takes a person's undecided tests to their next stage

    @classmethod
    def starting_from(cls, command: str, question: str, records: Sequence[Record]) -> "Job":
        ids = [r.identity if isinstance(r, Design) else vars(r)["id"] for r in records]
        return cls(command, question, {"inputs": stable_id(ids)}, records)


def set_up(folder: RunFolder, job: Job, options: Options) -> None:
    """Store a new run, for another process to carry on."""
    settings = Settings.build(options)
    state = _state(job, settings, Models.choose(settings)) | {"state": "stopped"}
    with folder.own() as store:
        store.add(RunInfo(command=job.command, question=job.question, **state), *job.records)


@asynccontextmanager
async def own_run(
    folder: RunFolder, job: Job, options: Options, reporter: Reporter
) -> AsyncIterator[Workbench]:
    """Reaching a limit is a clean stop: it is recorded, and not raised."""
    settings = Settings.build(options)
    models = Models.choose(settings)
    origins = read_sources(settings, reporter)
    refuse_links(folder.path)
    with folder.own(upgrade) as store:
        info = store.find(RunInfo, "run")
        if info and (info.command, info.question) != (job.command, job.question):
            raise InputError(
                f"{folder.path} holds another run ({info.command}: {info.question}). Choose a new "
                "folder with --run."
            )
        if info and job.command in (*STUDIES, "tree"):
            _require_same_study(folder, info, job, settings, models)
        state = _state(job, settings, models)
        if info is None:
            info = RunInfo(command=job.command, question=job.question, **state)
            if job.earlier:
                info = info.but(inherited=inherit(store, readable(job.earlier)), population_id=None)
            store.add(info, *job.records)
        else:
            store.update(info, **state | ({"settings": info.settings} if job.aside else {}))
            for stale in store.all(Command, state="waiting", action=["pause", "stop"]):
                store.update(stale, state="failed", response="The run had already stopped.")
        sign(folder.path, {**dict(settings), "arguments": job.arguments})
        publish_all(store)
        if job.extends:
            extend_undecided(store, Ledger(store))

        reporter.note(f"Run folder: {folder.path}")
        how = "armchair resume" if job.arguments else "the same command and --run"
        resume = f"Nothing is lost. Continue with: {how} {quoted(folder.path)}"
        resume = "What was paid for is kept." if job.aside else resume
        try:
            async with (
                serving(folder, store),
                open_workbench(store, settings, reporter, origins) as bench,
            ):
                yield bench
        except LimitReached as limit:
            store.update(info, state="stopped", reason=str(limit))
            if isinstance(limit, Outage):
                raise Outage(f"{limit} {resume}") from None
            reporter.note(f"{limit} {resume}")
        except (asyncio.CancelledError, KeyboardInterrupt):
            store.update(info, state="stopped", reason="Interrupted.")
            reporter.note(f"Interrupted. {resume}")
            raise
        except ArmchairError as error:
            store.update(info, state="failed", reason=str(error))
            if isinstance(error, EndpointError):
                raise EndpointError(f"{error} {resume}") from None
            raise
        except Exception as error:
            full = re.search("(?i)no space|disk is full|quota exceeded|file too large", str(error))
            reason = f"The disk that holds {folder.path} is full. Free some space."
            with suppress(duckdb.Error):
                store.update(
                    info,
                    state="failed",
                    reason=reason if full else f"{type(error).__name__}, a fault in Armchair.",
                )
            if full:
                raise ArmchairError(f"{reason} {resume}") from None
            raise
        else:
            store.update(info, state="finished", reason=job.reason)
        finally:
            if job.aside:
                store.update(info, **{name: getattr(info, name) for name in state})


def _state(job: Job, settings: Settings, models: Models) -> dict[str, Any]:
    return {
        "settings": settings.model_dump(),
        "arguments": job.arguments,
        "model": models.cells.name,
        "cost_limit": models.cost_limit,
        "call_limit": models.call_limit,
        "state": "running",
        "reason": "",
    }


def _require_same_study(
    folder: RunFolder, info: RunInfo, job: Job, settings: Settings, models: Models
) -> None:
    """A registered test must be finished with the cells that it was registered for."""
    before = Settings.build({}, info.settings)
    fixed = ["seed", "repeats", "sample_size", "sample_from", "read"]
    fixed += [] if job.aside else ["unknown_names"]  # a prediction is part of no test
    changed = [
        f"--{n.replace('_', '-')}" for n in fixed if getattr(before, n) != getattr(settings, n)
    ]
    changed += ["the model"] if models.cells.name != info.model else []
    changed += ["its inputs"] if job.arguments != info.arguments else []
    if changed:
        raise InputError(
            f"{folder.path} cannot go on with a change of {' and '.join(changed)}. Start a new run."
        )
