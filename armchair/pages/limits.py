"""A run's limits as the page names them, where the command line has flags."""

from collections.abc import Mapping

from pydantic import ValidationError

from armchair.agent.settings import Options, Settings, flag_of
from armchair.memory.records import InputError

LABELS = {
    "hypotheses": "Hypotheses",
    "splits": "Splits",
    "hours": "Hours",
    "cost_limit": "Dollars",
    "call_limit": "Calls",
}
FRACTIONAL = ("hours", "cost_limit")


def typed_limits(typed: Mapping[str, str]) -> Options:
    given = {name: typed[name] for name in LABELS if typed.get(name)}
    if not given:
        raise InputError("Fill in the limit that you want to change.")
    try:
        Settings.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        name, most = str(first["loc"][0]), first.get("ctx", {}).get("le")
        wanted = f"{'whole ' * (name not in FRACTIONAL)}number"
        wanted += f" up to {most}" if most else " above 0"
        raise InputError(f"{LABELS[name]} cannot be {given[name]}. Give a {wanted}.") from None
    return given


def without_flags(text: str) -> str:
    for name, label in LABELS.items():
        text = text.replace(flag_of(name), label.lower())
    return text
