"""Can the grades be believed? The agent and a naive one, over many seeds."""

from pathlib import Path

from armchair.agent.graph import discover
from armchair.memory.folder import RunFolder
from armchair.memory.records import ARTEFACT_CHECKS, Record, Registration, RunInfo

from ..scratch import ScratchStore
from .own_tests import own_tests
from .rates import Rate, false_discovery_rate, ratio
from .scoring import Scorer, Tally, naive_tally
from .spec import COLUMNS_OF, Spec
from .trial import agent_on
from .world import World


class WorldsReport(Record):
    spec: Spec
    seeds: int
    false_discovery_rate: float | None  # these three are for `checked` findings
    recall: float | None
    coverage: float | None
    rates: dict[str, Rate]


async def one_seed(spec: Spec, seed: int, keep: Path | None = None) -> Tally:
    """With `keep`, into a real run, which can be reviewed afterwards."""
    world = World(spec, seed)
    if spec.asked:
        return await own_tests(world)
    with RunFolder(keep).own() if keep else ScratchStore() as store:
        async with agent_on(world, store) as study:
            reason = await discover(study, None, workers=1)
            store.update(store.get(RunInfo, "run"), state="finished", reason=reason)
            scorer = Scorer(world, store)
            tally = scorer.tally()
            # Coverage is over every confirmation, so those that failed are now checked too.
            for registration in store.all(Registration):
                await study.sources.check(registration.id, below=2)
        tally.update(scorer.intervals())
    tally.update(naive_tally(world))
    return tally


def summarise(spec: Spec, tallies: list[Tally]) -> WorldsReport:
    rates = {
        "null pairs": ratio(tallies, "null pairs", "pairs"),
        "false discoveries, checked": false_discovery_rate(tallies, "checked"),
        "recall at r = 0.4, checked": ratio(tallies, "targets checked", "targets")
        if spec.checks
        else None,
        "coverage of corrected intervals": ratio(tallies, "covered", "intervals"),
        "checks needed, against checked rows alone": ratio(tallies, "variance", "variance alone"),
        "false discoveries, estimated without sources": false_discovery_rate(tallies, "unsourced"),
        "recall at r = 0.4, estimated or checked": ratio(tallies, "targets held", "targets"),
        "false discoveries, naive agent": false_discovery_rate(tallies, "naive"),
        "recall, naive agent": ratio(tallies, "naive targets found", "naive targets"),
        "false confirmations graded artefact": ratio(tallies, "artefact false", "confirmed false"),
        "real confirmations graded artefact": ratio(tallies, "artefact real", "confirmed real"),
        "own tests of no effect, checked": ratio(tallies, "own null checked", "own null"),
        "own tests of an effect, checked": ratio(tallies, "own real checked", "own real"),
        "the same, at the first stage": ratio(tallies, "own real checked at once", "own real"),
        "stages in an own test": ratio(tallies, "own stages", "own null", "own real"),
        **{
            f"false among checked, {kind}": ratio(
                tallies, f"{kind} checked false", f"{kind} checked false", f"{kind} checked real"
            )
            for kind in ("share", "types")
        },
        **{
            f"recall, {kind}": ratio(tallies, f"found {kind}", f"planted {kind}")
            for kind in COLUMNS_OF
        },
        **{
            f"{kind} check flags, {truth}": ratio(tallies, f"{kind} {truth}", f"confirmed {truth}")
            for kind in ARTEFACT_CHECKS
            for truth in ("false", "real")
        },
    }
    known = {name: rate for name, rate in rates.items() if rate}
    headline = (
        "false discoveries, checked",
        "recall at r = 0.4, checked",
        "coverage of corrected intervals",
    )
    fdr, recall, coverage = (known[name].value if name in known else None for name in headline)
    return WorldsReport(
        spec=spec,
        seeds=len(tallies),
        false_discovery_rate=fdr,
        recall=recall,
        coverage=coverage,
        rates=known,
    )
