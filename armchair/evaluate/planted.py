"""The agent on planted worlds. No real model is called."""

from pathlib import Path
from tempfile import TemporaryDirectory

from armchair.evals.worlds import belief
from armchair.evals.worlds import growth as growing
from armchair.evals.worlds.spec import read_spec
from armchair.memory.folder import RunFolder
from armchair.memory.records import InputError
from armchair.tools.progress import Reporter

from ..blocking import wait_for


def worlds(
    spec: str | Path = "reference",
    *,
    seeds: int = 20,
    seed: int = 0,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
) -> belief.WorldsReport:
    """How often each grade is wrong. With `run`, the first seed is kept there as a real run."""
    chosen, tallies = read_spec(spec), []
    if run and RunFolder(Path(run)).database.exists():
        raise InputError(f"{run} already holds a run. Choose a new folder.")
    with (reporter or Reporter()).task(f"Worlds: {chosen.name}", seeds) as advance:
        for each in range(seed, seed + seeds):
            keep = Path(run) if run and each == seed else None
            tallies.append(wait_for(belief.one_seed(chosen, each, keep)))
            advance(1)
    return belief.summarise(chosen, tallies)


def growth(
    spec: str | Path = "long", *, seed: int = 0, reporter: Reporter | None = None
) -> list[growing.Growth]:
    """The cost of a step, early and late in one long run."""
    chosen = read_spec(spec)
    with (
        TemporaryDirectory() as folder,
        (reporter or Reporter()).task("Hypotheses", chosen.hypotheses) as advance,
    ):
        return wait_for(growing.growth(chosen, seed, Path(folder), advance))
