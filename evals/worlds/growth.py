"""Does a step cost more late in a long run?"""

import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil

from armchair.agent.graph import discover
from armchair.memory.folder import RunFolder
from armchair.memory.records import Call, Finding, Record

from .spec import Spec
from .trial import agent_on
from .world import World


class Growth(Record):
    """Around one hypothesis of a long run."""

    hypothesis: int
    seconds_per_step: float  # the median, of this process's time
    longest_prompt: int  # characters
    megabytes: float


async def growth(
    spec: Spec, seed: int, folder: Path, advance: Callable[[int], None]
) -> list[Growth]:
    """On a real store, at a tenth of the run and at its end."""
    marks: dict[str, tuple[float, float, int]] = {}

    def mark(finding: Finding) -> None:
        advance(finding.id not in marks)
        marks[finding.id] = time.process_time(), time.time(), psutil.Process().memory_info().rss

    with RunFolder(folder).own() as store:
        async with agent_on(World(spec, seed), store, on_finding=mark) as study:
            await discover(study, None, workers=1)
        prompts = store.rows(
            f"SELECT started, length(request) FROM {Call.table} WHERE purpose <> 'cell'"
        )
    steps, reports = list(marks.values()), []
    width = max(len(steps) // 20, 1)
    for end in (max(len(steps) // 10, width + 1), len(steps)):
        window = steps[max(end - width - 1, 0) : end]
        reports.append(
            Growth(
                hypothesis=end,
                seconds_per_step=median(b[0] - a[0] for a, b in pairwise(window)),
                longest_prompt=max(
                    (n for at, n in prompts if window[0][1] <= at <= window[-1][1]), default=0
                ),
                megabytes=window[-1][2] / 1e6,
            )
        )
    return reports
