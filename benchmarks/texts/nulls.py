"""How often a study of real texts makes a claim, when their outcome has been shuffled."""

import asyncio

import numpy as np
import pandas as pd

from armchair.agent.graph import discover
from armchair.agent.inputs import Inputs, group_rows
from armchair.agent.settings import Settings
from armchair.agent.wiring import Study
from armchair.agent.workbench import open_workbench
from armchair.evals.in_process import InProcess
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import SUPPORTED, Finding, RunInfo
from armchair.tools.progress import Reporter

from .stand_in import WordSpotter


def shuffled(outcomes: pd.Series, groups: pd.Series, seed: int) -> pd.Series:
    """Each group gets another's outcomes, so that its rows stay as alike as they were."""
    rng, made = np.random.default_rng(seed), outcomes.copy()
    members = list(outcomes.groupby(groups).indices.values())
    for rows, other in zip(members, rng.permutation(len(members)), strict=True):
        made.iloc[rows] = np.resize(rng.permutation(outcomes.iloc[members[other]]), len(rows))
    return made


def claims(
    table: pd.DataFrame, text: str, outcome: str, group: str | None, seed: int
) -> tuple[int, int]:
    """Those that one study makes, and the explanations that it tests."""
    groups = table[group] if group else pd.Series(range(len(table)), table.index)
    inputs = Inputs.read(
        data=table.assign(**{outcome: shuffled(table[outcome], groups, seed)}), text=text
    )
    group_rows(inputs.roster, group or "none", [outcome])
    settings, store = (
        Settings(model="stand-in", base_url="http://127.0.0.1", seed=seed),
        ScratchStore(),
    )
    info = RunInfo(command="run", question="Why?", settings={}, arguments={"outcome": outcome})
    store.add(info, *inputs.records(seed, [outcome]))

    async def study() -> None:
        model = InProcess(WordSpotter())
        async with open_workbench(store, settings, Reporter(), (), lambda *_: model) as bench:
            await discover(Study(bench), None)

    asyncio.run(study())
    return store.count(Finding, grade=list(SUPPORTED)), store.count(Finding)
