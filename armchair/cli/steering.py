"""`steer` and `correct`."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .options import Json, RunPath, app, with_settings

_SECONDS_TO_WAIT = 1.5  # for a live run to take a command up

_EXAMPLES = """\b
Examples:
  armchair steer RUN explain "have a coast"
  armchair steer RUN add "Island nations are richer"
  armchair steer RUN add --plan plan.json
  armchair steer RUN note "I care most about education"
  armchair steer RUN follow h3
  armchair steer RUN control h3 "population"
  armchair steer RUN drop h4
  armchair steer RUN budget --hypotheses 50
  armchair steer TREE suggest n3 "Can this animal fly?"
  armchair steer TREE veto n2
With no action, it lists the commands so far and whether each was taken up."""


@app.command(epilog=_EXAMPLES)
@with_settings("hypotheses", "splits", "hours", "cost_limit", "call_limit")
def steer(
    run: RunPath,
    action: Annotated[
        str | None,
        Argument(
            help="explain, add, note, follow, control, drop, accept, reject, pause, continue, "
            "stop or budget. For a tree: suggest, veto or grow."
        ),
    ] = None,
    words: Annotated[list[str] | None, Argument(metavar="[ID] [TEXT]")] = None,
    plan: Annotated[Path | None, Option(metavar="FILE", help="For add: a whole plan.")] = None,
    as_json: Json = False,
    **limits: Any,
) -> None:
    """Direct a run, live or stored, and give verdicts."""
    import re

    from armchair.results import Run

    from .printing import command_text, say, say_json

    opened, rest = Run(run), list(words or [])
    commands = opened.status.commands
    if action:
        needs_one = action in ("follow", "control", "drop", "accept", "reject", "veto", "grow")

        named = rest and (needs_one or re.fullmatch(r"[hHnN]\d+", rest[0]))
        finding = rest.pop(0) if named else None
        given = opened.steer(action.casefold(), finding, " ".join(rest), plan=plan, **limits)  # type: ignore[arg-type]
        deadline = time.monotonic() + _SECONDS_TO_WAIT
        while True:
            status = opened.status
            commands = [command for command in status.commands if command.id == given.id]
            if commands[0].state != "waiting" or not status.live or time.monotonic() > deadline:
                break
            time.sleep(0.2)
    if as_json:
        return say_json(commands[0] if action else commands)
    say(*map(command_text, commands) if commands else ["No commands so far."])
    if (status := opened.status).live or not action:
        return
    if commands[0].state == "waiting" or action in ("budget", "veto"):
        state = "finished" if status.state == "finished" else "stopped"
        say(f"This run has {state}. To go on with this: armchair resume {run}")


@app.command(epilog='Example: armchair correct RUN Chad population 19700000 --reason "2025 census"')
def correct(
    run: RunPath,
    entity: str,
    column: str,
    value: Annotated[str | None, Argument(help='The right value, or "unknown".')] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="Why, or where it is from.")] = "",
    undo: Annotated[bool, Option("--undo", help="Take back the latest correction.")] = False,
    as_json: Json = False,
) -> None:
    """Correct one cell, and compute again what depends on it."""
    from armchair.results import Run

    from .printing import say, say_json

    opened = Run(run)
    changes = (
        opened.undo(entity, column) if undo else opened.correct(entity, column, value or "", reason)
    )
    if as_json:
        return say_json(changes)
    if tree := opened.tree:
        return say(f"Saved. {tree.summary}")
    say(
        "Saved." if changes else "Saved. No finding changed.",
        *(change.sentence for change in changes),
    )
