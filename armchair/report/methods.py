"""The paragraph that a paper would need on how the results were made."""

from collections.abc import Sequence
from pathlib import Path

from armchair.agent.trees.picture import Tree
from armchair.memory.records import Finding, Hypothesis, Population, Property, RunInfo, Sampling
from armchair.tools.frames.base import describe_frame
from armchair.tools.templates import render

from .provenance import proposers
from .report import Report
from .status import Status, run_state


def methods(
    report: Report,
    status: Status,
    findings: Sequence[Finding],
    tree: Tree | None,
    estimated: Sequence[Property],
    corrected: int,
) -> str:
    """`estimated` are the columns that hold a model's values. `corrected` counts cells."""
    store = report.store
    populations = [
        (each, "".join(map(describe_frame, store.all(Sampling, population_id=each.id))))
        for each in store.all(Population)
    ]
    text = render(
        Path(__file__).with_name("methods.jinja"),
        populations=populations,
        any_estimated=bool(estimated),
        any_brought=not all(prop.question for prop in estimated),
        any_read=store.rows("SELECT 1 FROM cells WHERE origin = 'model' AND address != '' LIMIT 1"),
        tally=report.tally,
        proposers=proposers(store),
        any_late=store.count(Hypothesis) > store.count(Hypothesis, seen=None),
        assisted="assistant" in store.get(RunInfo, "run").arguments,
        model=status.model,
        state=run_state(status),
        findings=findings,
        tree=tree,
        corrected=corrected,
    )
    return " ".join(text.split())


def caveat(report: Report) -> str:
    """For the head of a report that holds any estimate."""
    what = "These findings rest on" if report.tally.grades else "The values here are"
    return (
        f"{what} a language model's estimates, unless they say otherwise. None is a fact about any "
        "one entity."
    )
