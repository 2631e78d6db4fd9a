"""Armchair: an open-ended discovery agent for questions that nobody has a dataset for."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .memory.records import ArmchairError
    from .results import Run, Table, open
    from .resuming import resume
    from .studies import run, survey, test
    from .tables import table
    from .trees import predict, tree

__all__ = [
    "ArmchairError",
    "Run",
    "Table",
    "open",
    "predict",
    "resume",
    "run",
    "survey",
    "table",
    "test",
    "tree",
]

# These libraries report on their use unless told not to, and read that once, as they load.
# Every part of Armchair is imported through this file, on a cluster's workers too.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

_HOMES = {
    "ArmchairError": "memory.records",
    **dict.fromkeys(["Run", "Table", "open"], "results"),
    "resume": "resuming",
    **dict.fromkeys(["run", "survey", "test"], "studies"),
    "table": "tables",
    **dict.fromkeys(["predict", "tree"], "trees"),
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `armchair --help` does not wait for the libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'armchair' has no attribute {name!r}")
    return getattr(import_module(f"armchair.{_HOMES[name]}"), name)
