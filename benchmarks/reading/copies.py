"""Planted corpora with no pattern, in which each person's document is saved several times."""

import random
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from armchair.agent.graph import discover
from armchair.agent.settings import Settings
from armchair.agent.wiring import Study
from armchair.agent.workbench import open_workbench
from armchair.evals.in_process import InProcess
from armchair.evals.scratch import ScratchStore
from armchair.evals.worlds.rates import Rate, ratio
from armchair.memory.records import (
    POPULATION_ID,
    SUPPORTED,
    Design,
    Entity,
    Finding,
    Hypothesis,
    Population,
    Property,
    RunInfo,
)
from armchair.tools.progress import Reporter

_THINGS = ("goats", "nets")
_EDITED = 20  # a draft changes one word in so many
_WORDS = "gull rope tide salt oar reef kelp mast fog cove crab peat wool barn well path".split()  # noqa: SIM905


def plant_copies(folder: Path, seed: int, people: int = 33) -> None:
    """A third of corpora are formulaic, and their copies have telling names. The rest's do not."""
    rng, formulaic = random.Random(seed), seed % 3 == 0
    folder.mkdir(exist_ok=True)
    for person in range(people):
        story = rng.choices(_WORDS, k=0 if formulaic else rng.randint(40, 200))
        owned = " ".join(f"I own {rng.randint(2, 99)} {thing}." for thing in _THINGS)
        edited = [word if place % _EDITED else "then" for place, word in enumerate(story, 1)]
        text, draft = (f"{owned}\n{' '.join(words)}" for words in (story, [*edited, "Thanks."]))
        names = [f"P{person}", f"P{person} - Kopie", f"P{person}_v2"]
        if not formulaic:
            names = [f"{rng.getrandbits(40):x}" for _ in names]
        files = {f"{names[0]}.txt": text, f"{names[1]}.html": f"<p>{text}", f"{names[2]}.md": draft}
        for name, content in files.items():
            (folder / name).write_text(content, encoding="utf-8")


def _read(purpose: str, prompt: str, *_: object) -> dict[str, Any]:
    asked = re.search(r"Question: How many (\w+)", prompt)
    count = asked and re.search(rf"(\d+) {asked[1]}", prompt)
    return {"value": int(count[1]) if count else None}


async def one_corpus(seed: int, people: int = 33) -> Counter[str]:
    store = ScratchStore()
    x, y = (
        Property.define(POPULATION_ID, name=t, kind="number", question=f"How many {t} had they?")
        for t in _THINGS
    )
    with TemporaryDirectory() as folder:
        plant_copies(Path(folder), seed, people)
        settings = Settings(
            model="scripted",
            base_url="http://127.0.0.1:1/v1",
            price=(0, 0),
            seed=seed,
            read=folder,
            sample_from=folder,
        )
        store.add(
            RunInfo(command="test", question="Copies", settings=settings.model_dump()),
            Population(id=POPULATION_ID, name="islanders", singular="islander"),
            x,
            y,
            Hypothesis(id="h1", claim="Goats go with nets", population_id=POPULATION_ID),
            Design(id="h1", exposure_id=x.id, outcome_id=y.id, direction=0),
        )
        reader = InProcess(_read)
        async with open_workbench(store, settings, Reporter(), (), lambda *_: reader) as bench:
            await discover(Study(bench), None)
    return Counter(
        {
            "corpora of copies": 1,
            "corpora of copies claimed": store.get(Finding, "h1").grade in SUPPORTED,
            "corpora of copies miscounted": store.count(Entity) != people,
        }
    )


def summarise(tallies: list[Counter[str]]) -> dict[str, Rate]:
    names = ("corpora of copies claimed", "corpora of copies miscounted")
    return {name: rate for name in names if (rate := ratio(tallies, name, "corpora of copies"))}
