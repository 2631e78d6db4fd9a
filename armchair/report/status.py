"""How a run stands as a whole, and what became of a person's commands."""

from typing import Any

from armchair.agent.evidence.labels import codes_of
from armchair.agent.settings import LABELS, Settings
from armchair.memory.records import (
    Cell,
    Command,
    Entity,
    Finding,
    Hypothesis,
    Record,
    RunInfo,
    Spend,
)
from armchair.memory.store import Store

from ..shell import quoted
from .tally import Tally

WIKIMEDIA = ["wikidata", "wikipedia"]
_A_TABLE, _BY_LABELS = "TABLE", "LABELS"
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


def status_of(store: Store, run: RunInfo, count_cells: bool) -> Status:
    killed = run.state in ("running", "paused") and not store.owned
    state = "if(state = 'given' AND method != '', 'counted', state)"
    by_state = f"SELECT {state}, count(*) FROM current_cells GROUP BY 1 ORDER BY 1"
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
        grades=Tally.of(store).grades,
        active=[f"{h.id}: {h.claim}" for h in store.all(Hypothesis, state="active")],
        queued=store.count(Hypothesis, state="queued"),
        entities=store.count(Entity),
        cells=dict(store.rows(by_state)) if count_cells else {},
        commands=store.top(Command, "seq", _COMMANDS_SHOWN)[::-1],
    )


def run_state(status: Status) -> str:
    """For a report, which is read later: whether the run was whole when it was made."""
    if status.live:
        return "The run was still going when this was made, so its results are provisional."
    if status.state == "finished":
        return f"The run finished. {status.reason}"
    return (
        f"The run stopped before its end, so its results are provisional. {status.reason}".strip()
    )


def response(command: Command) -> str:
    """What became of a command and, if it failed, what the reviewer can do."""
    if command.state != "failed":
        return command.response
    advice = {
        "follow": "Give a claim to follow it up with, such as 'Older ones are larger'.",
        "add": "Try it as a claim about two things that can be measured.",
        "explain": "Try another, as what is said of some of them, or as a yes/no question.",
        "control": "Name another thing to allow for, as a quantity or a yes or no.",
        "suggest": "Try it as a question with a yes, a no or a number for its answer.",
    }.get(command.action, "")
    return f"{command.response or 'The run ended before it was taken up.'} {advice}".strip()


def how_to_check(status: Status, run: object) -> tuple[str, str] | None:
    """What the command does, and the command."""
    if status.live or not status.checks_to_try:
        return None
    if status.checks_to_try == [_BY_LABELS]:
        return how_to_label(run)
    flags = [word for source in status.checks_to_try for word in ("--check", source)]
    what = "(this sends the entities' names to Wikimedia)"
    if status.checks_to_try == [_A_TABLE]:
        what = "against a table of true values, unless you check cells yourself on their pages"
    return f"To check the findings {what}:", quoted("armchair", "resume", run, *flags)


def how_to_label(run: object) -> tuple[str, str]:
    return (
        f"To see whether the model reads them as you do, label {LABELS} random texts, on the page "
        "or in a sheet:",
        quoted("armchair", "label", run, "-o", "labels.xlsx"),
    )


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
    if codes_of(store):
        return [_BY_LABELS] * (not store.count(Cell, state="checked", origin="person"))
    if settings.read in (None, *WIKIMEDIA):  # what was read cannot check its own reading
        return [source for source in WIKIMEDIA if source != settings.read]
    return [_A_TABLE]
