"""What a paper would need on how the results were made."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from armchair.agent.evidence.grading import late_rows
from armchair.agent.subjects.populations import counts_phrases
from armchair.agent.trees.picture import Tree
from armchair.memory.records import (
    Design,
    Entity,
    Finding,
    Population,
    Property,
    RunInfo,
    Sampling,
    Variable,
)
from armchair.tools.frames.base import describe_frame
from armchair.tools.templates import render

from .codes import Code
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
    codes: Sequence[Code],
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
        of_texts=any(each.text_column for each, _ in populations),
        any_counted=counts_phrases(store),
        any_added=any(ids for (ids,) in store.fields(Design, "added_ids")),
        set_aside=store.count(Variable, state="restating"),
        parts=Counter(part for (part,) in store.fields(Entity, "part")),
        any_estimated=bool(estimated),
        any_brought=not all(prop.question for prop in estimated),
        any_read=store.rows("SELECT 1 FROM cells WHERE origin = 'model' AND address != '' LIMIT 1"),
        tally=report.tally,
        proposers=proposers(store),
        any_late=late_rows(store) > 0,
        assisted=store.get(RunInfo, "run").is_assisted,
        model=status.model,
        state=run_state(status),
        findings=findings,
        tree=tree,
        corrected=corrected,
    )
    paragraphs = [text]
    if codes:
        template = Path(__file__).with_name("methods_of_codes.jinja")
        paragraphs.append(render(template, codes=codes, findings=findings))
    return "\n\n".join(" ".join(each.split()) for each in paragraphs)


def caveat(report: Report) -> str:
    """For the head of a report that holds any estimate."""
    what = "These findings rest on" if report.tally.grades else "The values here are"
    return (
        f"{what} a language model's estimates, unless they say otherwise. None is a fact about any "
        "one entity."
    )
