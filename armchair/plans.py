"""Plans as files, and the columns that an earlier run offers them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from armchair.agent.plan_rules import check_column, read_plan, read_record, tidied
from armchair.agent.sweeps.proposals import as_asked
from armchair.memory.records import InputError, Plan, SweepPlan
from armchair.tools.outputs import replacing
from armchair.tools.sheets.reading import read_settings

PlanSource: TypeAlias = str | Path | Mapping[str, Any] | Plan | SweepPlan


def load_plan(source: PlanSource) -> Plan:
    fields = _fields(source)
    if "explanations" in fields:
        raise InputError("That is the plan of a whole sweep. Give it to `armchair run --plan`.")
    plan = read_plan(fields)
    if not plan.claim:
        raise InputError('The plan needs a "claim": what it tests, in a sentence.')
    return plan


def load_sweep(source: PlanSource) -> SweepPlan:
    """Its explanations are read later, one by one."""
    fields = _fields(source)
    if fields.keys() & {"claim", "exposure"}:
        raise InputError("That is the plan of one test. Give it to `armchair test --plan`.")
    if isinstance(name := fields.get("outcome"), str):
        fields["outcome"] = {"name": name}
    plan = read_record(SweepPlan, fields)
    if plan.outcome and (plan.outcome.is_spelled_out or not plan.outcome.name):
        plan = plan.but(outcome=(outcome := as_asked(plan.outcome)))
        check_column(outcome, [])
    return plan


def _fields(source: PlanSource) -> dict[str, Any]:
    if isinstance(source, Plan | SweepPlan):
        source = source.model_dump()
    fields = tidied(read_settings(Path(source)) if isinstance(source, str | Path) else source)
    if not isinstance(fields, dict):
        raise InputError("The plan is malformed: it must be an object of named fields.")
    return fields


def write_plan(plan: Plan | SweepPlan, folder: Path) -> Path:
    """Beside an earlier one that was edited, and never over it."""
    text = plan.model_dump_json(indent=2, exclude_defaults=True) + "\n"
    copy = 1
    while True:
        path = folder / ("plan.json" if copy == 1 else f"plan-{copy}.json")
        try:
            with replacing(path) as partial:
                partial.write_text(text, encoding="utf-8")
            return path
        except InputError:
            if not path.exists():
                raise
            copy += 1
