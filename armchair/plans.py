"""Plans as files, and the columns that an earlier run offers them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from armchair.agent.plan_rules import read_plan
from armchair.memory.records import InputError, Plan
from armchair.tools.outputs import replacing
from armchair.tools.sheets.reading import read_settings
from armchair.tools.text.names import tidy

PlanSource: TypeAlias = str | Path | Mapping[str, Any] | Plan
_CHOICES = ("test", "direction", "kind", "realm")  # whatever their letter case


def load_plan(source: PlanSource) -> Plan:
    if isinstance(source, Plan):
        source = source.model_dump()
    fields = read_settings(Path(source)) if isinstance(source, str | Path) else source
    plan = read_plan(_tidied(fields))
    if not plan.claim:
        raise InputError('The plan needs a "claim": what it tests, in a sentence.')
    return plan


def write_plan(plan: Plan, folder: Path) -> Path:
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


def _tidied(value: Any, field: str = "") -> Any:
    if isinstance(value, Mapping):
        return {
            str(key).casefold(): _tidied(each, str(key).casefold()) for key, each in value.items()
        }
    if isinstance(value, list):
        return [_tidied(each) for each in value]
    if isinstance(value, str):
        return tidy(value).casefold() if field in _CHOICES else tidy(value)
    return value
