"""Known patterns: of a truth table's strong and unrelated pairs, which would the agent claim?"""

import math
import random
from collections import Counter
from itertools import chain, combinations, zip_longest

import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from armchair.agent.graph import discover
from armchair.agent.sweeps.batches import Row
from armchair.agent.wiring import Study
from armchair.agent.workbench import Workbench
from armchair.memory.records import (
    ARTEFACT_CHECKS,
    POPULATION_ID,
    Challenge,
    Design,
    Entity,
    Finding,
    Population,
    RunInfo,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.frames.parts import part_at
from armchair.tools.sources.table import TruthTable

from .scratch import ScratchStore
from .truth import Truth
from .worlds.rates import Rate

_STRONG, _MODERATE, _UNRELATED = 0.6, 0.3, 0.1
_GATES = (*ARTEFACT_CHECKS, "knowledge")

Pairs = dict[tuple[str, str], float]


def known_pairs(truth: Truth, most_columns: int, seed: int) -> Pairs:
    """Their Spearman correlations in the whole table, among a seeded choice of its columns."""
    names = [prop.name for prop in truth.properties if prop.kind != "category"]
    r = pd.DataFrame({name: truth.values[name] for name in names}, dtype=float).corr("spearman")
    pairs = {(a, b): float(r[a][b]) for a, b in combinations(names, 2)}
    strong = [pair for pair, value in pairs.items() if abs(value) >= _STRONG]
    unrelated = [pair for pair, value in pairs.items() if abs(value) < _UNRELATED]
    rng, columns = random.Random(seed), set[str]()
    for pair in chain(*zip_longest(*(rng.sample(each, len(each)) for each in (strong, unrelated)))):
        if pair and len(columns | set(pair)) <= most_columns:
            columns |= set(pair)
    columns |= set([name for name in names if name not in columns][: most_columns - len(columns)])
    return {pair: r for pair, r in pairs.items() if set(pair) <= columns and not math.isnan(r)}


async def study_pairs(bench: Workbench, truth: Truth, pairs: Pairs) -> Store:
    """Each pair is a row of a sweep, as in `run`, with the table itself as its source."""
    store = ScratchStore()
    bench = bench.on(store)
    table = pd.DataFrame(
        {"entity": truth.entities, **{name: truth.column(name) for name in truth.values}}
    )
    bench.add_source(TruthTable(table, truth.name))
    props = {prop.name: prop.within(POPULATION_ID) for prop in truth.properties}
    store.add(
        RunInfo(command="test", question=truth.name, settings=bench.settings.model_dump()),
        Population(id=POPULATION_ID, name=truth.name, singular="entity", supplied=True),
        *props.values(),
        *(
            Entity(
                id=stable_id(name),
                population_id=POPULATION_ID,
                name=name,
                part=part_at(place, bench.settings.seed, truth.name),
            )
            for place, name in enumerate(truth.entities)
        ),
    )
    study = Study(bench)
    for x, y in pairs:
        design = Design(id="", exposure_id=props[x].id, outcome_id=props[y].id, direction=0)
        as_read = await study.columns.design_as_tested(design)
        study.sweeper.batches.register(Row(design, "given"), as_read, complete=False)
    await discover(study, None)
    return store


async def score_table(bench: Workbench, truth: Truth, pairs: Pairs) -> Counter[str]:
    store, tally = await study_pairs(bench, truth, pairs), Counter[str]()
    for number, r in enumerate(pairs.values(), 1):
        finding = store.get(Finding, f"h{number}")
        sizes = {"strong": abs(r) >= _STRONG, "moderate": abs(r) >= _MODERATE}
        kinds = [
            kind for kind, is_so in (sizes | {"unrelated": abs(r) < _UNRELATED}).items() if is_so
        ]
        tally.update(kinds)
        if finding.effect is None:
            continue
        as_claimed = math.copysign(1, finding.effect) * r
        failed = store.fields(Challenge, "kind", hypothesis_id=finding.id, passed=False)
        flagged = {kind for (kind,) in failed if kind in _GATES}
        # With a true r under 0.1 in the claimed direction, a claim is false.
        kinds = [kind for kind in kinds if kind == "unrelated" or as_claimed > 0]
        for kind in (*kinds, "all", *["false"] * (as_claimed < _UNRELATED)):
            tally[f"{kind} checked"] += finding.grade == "checked"
            if finding.in_estimates:
                tally.update([f"{kind} confirmed", *(f"{kind} {check}" for check in flagged)])
                tally[f"{kind} estimated"] += finding.is_firm and not flagged
                tally[f"{kind} artefact"] += finding.grade == "artefact"
    return tally


def summarise(tally: Counter[str]) -> dict[str, Rate]:
    """With Wilson's intervals, which are too narrow where pairs share columns."""
    shares = {
        "false among estimated, without sources": ("false estimated", "all estimated"),
        "false among those confirmed, before any check": ("false confirmed", "all confirmed"),
        "false among checked": ("false checked", "all checked"),
        "pairs of r 0.3 or more found, without sources": ("moderate estimated", "moderate"),
        "pairs of r 0.3 or more found, before any check": ("moderate confirmed", "moderate"),
    }
    for kind, verb in (("strong", "found"), ("unrelated", "claimed")):
        shares |= {
            f"{kind} pairs {verb}, before artefact checks": (f"{kind} confirmed", kind),
            f"{kind} pairs {verb}, without sources": (f"{kind} estimated", kind),
            f"{kind} pairs {verb}, with sources": (f"{kind} checked", kind),
            f"{kind} confirmations graded artefact": (f"{kind} artefact", f"{kind} confirmed"),
        }
        for check in _GATES:
            shares[f"{check} check flags, {kind}"] = f"{kind} {check}", f"{kind} confirmed"
    return {
        name: Rate(
            value=tally[above] / tally[below],
            interval=proportion_confint(tally[above], tally[below], method="wilson"),
            of=tally[below],
        )
        for name, (above, below) in shares.items()
        if tally[below]
    }
