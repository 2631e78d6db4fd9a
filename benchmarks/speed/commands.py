"""Each command as a whole process, through the command line and through Python."""

import json
import os
import shlex
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from statsmodels.datasets import fertility

from armchair.memory.folder import RunFolder
from armchair.memory.records import Cell, Entity, Property

from .long_run import write_long_run
from .processes import output_of

_ASKED = [
    ("landlocked", "binary", "", "Is this country landlocked?", None, None),
    ("literacy", "number", "%", "What percentage of this country's adults can read?", 0, 100),
    ("climate", "ordinal", "", "How hot is this country, from 1 (cold) to 5 (hot)?", 1, 5),
]
_CLAIM = "Countries where more can read have fewer children"
_QUESTION = "Why do some rivers become famous?"
_SURVEY = "Which personalities enjoy which pastimes?"


@dataclass(frozen=True)
class Usage:
    arguments: str  # after `armchair`
    python: str  # the same, after `armchair.`

    @property
    def command(self) -> str:
        return self.arguments.split()[0]

    def seconds(self, interface: str, folder: Path) -> float:
        ways = {
            "command line": ["-m", "armchair", *shlex.split(self.arguments)],
            "Python": ["-c", f"import armchair; armchair.{self.python}"],
        }
        started = time.perf_counter()
        output_of(self.command, [sys.executable, *ways[interface]], folder)
        return time.perf_counter() - started


def with_a_model(folder: Path, rows: int, model: str) -> list[Usage]:
    """On countries, which nothing is tuned on. Each 20 rows allow a hypothesis or a split."""
    table = fertility.load_pandas().data.set_index("Country Name")["2010"].dropna()
    table = table.sample(min(rows, len(table)), random_state=0).rename("fertility")
    table.to_csv(folder / "data.csv", index_label="entity")
    heads = ["name", "kind", "unit", "question", "min", "max"]
    pd.DataFrame(_ASKED, columns=heads).to_csv(folder / "ask.csv", index=False)
    data, asked = {"data": "data.csv"}, {"properties": "ask.csv"}
    steps = max(rows // 20, 1)

    def usage(command: str, *positional: str, **options: object) -> Usage:
        options |= {"run": command, "model": model}
        flags = (f"--{name} {shlex.quote(str(value))}" for name, value in options.items())
        arguments = " ".join([command, shlex.join(positional), *flags])
        return Usage(arguments, f"{command}(*{positional!r}, **{options!r})")

    return [
        usage("table", **data, **asked, output="out.csv"),
        usage("test", _CLAIM, **data, **asked, exposure="literacy", outcome="fertility"),
        usage("tree", **data, target="fertility", splits=steps),
        Usage("predict tree Nauru Tuvalu Palau", "predict('tree', ['Nauru', 'Tuvalu', 'Palau'])"),
        usage("run", _QUESTION, hypotheses=steps),
        Usage("resume run", "resume('run')"),
        usage("survey", _SURVEY, hypotheses=steps),
    ]


def on_a_stored_run(folder: Path, findings: int) -> list[Usage]:
    write_long_run(folder / "run", findings)
    with RunFolder(folder / "run").own() as store:
        cell = store.all(Cell, origin="model", property_id=store.all(Property)[0].id)[0]
        where = store.get(Entity, cell.entity_id).name, store.get(Property, cell.property_id).id
    return [
        Usage("status run", "open('run').status"),
        Usage("findings run", "open('run').findings"),
        Usage("digest run", "open('run').digest"),
        Usage("steer run note Shorter", "open('run').steer('note', text='Shorter')"),
        Usage(
            f"correct run {shlex.join(where)} unknown --reason timing",
            f"open('run').correct(*{where!r}, 'unknown', 'timing')",
        ),
        Usage("export run", "open('run').export()"),
    ]


def cpu_of_an_export(python: str | Path, folder: Path, findings: int) -> float:
    """Of the whole process. A release makes its own run, as it cannot open a later format."""
    if python == sys.executable:
        write_long_run(folder / "run", findings)
    else:
        script = (
            "import pathlib; import armchair.evals.speed.long_run as release; "
            f"release.write_long_run(pathlib.Path('run'), {findings})"
        )
        output_of("the release", [python, "-c", script], folder)
    return _cpu_of(python, folder, "export", "run")


def cpu_of_a_run(python: str | Path, folder: Path, question: str, model: str) -> tuple[float, int]:
    """Of the whole process with default settings, and how many explanations it tested."""
    seconds = _cpu_of(python, folder, "run", question, "--run", "run", "-m", model)
    listed = output_of("findings", [python, "-m", "armchair", "findings", "run", "--json"], folder)
    return seconds, sum(each["grade"] != "unmeasurable" for each in json.loads(listed))


def _cpu_of(python: str | Path, folder: Path, *arguments: str) -> float:
    before = os.times()
    output_of(arguments[0], [python, "-m", "armchair", *arguments], folder)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
