"""Run by the Python of any version of Armchair, on a job in JSON. Prints the result in JSON."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import duckdb
import psutil

import armchair


def finish(**result: Any) -> None:
    if sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    else:
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print("\n" + json.dumps({"peak_gb": peak / 1e9, **result}), flush=True)
    os._exit(0)  # a study need not go on after its first finding


def column(job: dict[str, Any], name: str) -> dict[str, Any]:
    """Timed from the first call to the last, so without loading the model."""
    began = time.time()
    made = armchair.table(f"{name}.csv", entities=job["names"], model=job["model"], run="run")
    with duckdb.connect("run/run.duckdb", read_only=True) as db:
        query = "SELECT started, started + seconds, request FROM calls WHERE started > ?"
        calls = db.execute(query, [began]).fetchall()
    return {
        "seconds": max(call[1] for call in calls) - min(call[0] for call in calls),
        "requests": [json.loads(call[2]) for call in sorted(calls)],
        "answers": json.loads(made.frame[name].to_json(orient="values")),
    }


def found(finding: Any, *_: object) -> None:
    if finding.grade != "unmeasurable":  # that one was never tested
        finish(at=time.time(), grade=finding.grade)


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    if "question" not in job:
        finish(columns={name: column(job, name) for name in job["columns"]})
    armchair.run(
        job["question"],
        hypotheses=job["hypotheses"],
        model=job["model"],
        run="run",
        on_finding=found,
    )
    finish(at=time.time(), grade="none by the end of the run")
