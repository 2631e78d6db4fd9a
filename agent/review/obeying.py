"""The running agent's side of steering."""

import asyncio

from armchair.memory.records import Command, RunInfo, Stopped

from ..settings import Settings
from ..state import Context

_SECONDS_BETWEEN_LOOKS = 0.25


async def obey(context: Context) -> None:
    """Takes up what concerns the whole run. Commands that open a step wait for the policy."""
    bench, store = context.bench, context.bench.store
    seen = 0
    while True:
        if (count := store.count(Command)) != seen:
            seen = count
            for command in store.all(
                Command, state="waiting", action=["note", "pause", "continue", "stop", "budget"]
            ):
                _take_up(context, command)
                store.update(command, state="taken up")
                bench.reporter.note(f"Taken up: {command.action} {command.text}")
            context.changed.set()
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


def _take_up(context: Context, command: Command) -> None:
    bench = context.bench
    info = bench.store.get(RunInfo, "run")
    if command.action in ("pause", "continue"):
        bench.budget.pause(command.action == "pause")
        bench.store.update(info, state="paused" if command.action == "pause" else "running")
    elif command.action == "note":
        context.noted = True
    elif command.action == "stop":
        bench.budget.halt(Stopped("Stopped by you."))
    elif command.action == "budget":
        bench.settings = Settings.build({}, info.settings)
        bench.budget.set_limits(info.cost_limit, info.call_limit, bench.settings.hours)
