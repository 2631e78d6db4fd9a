"""Planted corpora with no pattern, each of a kind that could seem to have one."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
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
    Kind,
    Population,
    Property,
    RunInfo,
)
from armchair.tools.progress import Reporter

_THINGS = ("goats", "nets")
_PEOPLE, _COPIED = 100, 33
_MISLEADING = 0.45
_EDITED = 20  # a draft changes one word in so many
_WORDS = "gull rope tide salt oar reef kelp mast fog cove crab peat wool barn well path".split()  # noqa: SIM905


def plant_copies(folder: Path, seed: int, people: int = _COPIED) -> None:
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


def _answers(folder: Path, seed: int, *, says_no: bool, padded: bool = False) -> None:
    """Short answers, whose length the traits cause; or long ones, which mention more of all."""
    rng = random.Random(seed)
    for person in range(_PEOPLE):
        padding = int(rng.lognormvariate(1.6, 1.1)) if padded else rng.randint(0, 2)
        told = 1 - math.exp(-(padding + 1) / 7) if padded else 1
        lines = ["I live here.", *["The sea was grey that year."] * padding]
        for thing in _THINGS:
            if rng.random() < (0.8 if padded else 0.5) and rng.random() < told:
                lines.append(f"I kept {thing}, as my father and his father did before me.")
            elif says_no:
                lines.append(f"I never had {thing}.")
        (folder / f"P{person}.txt").write_text(" ".join(lines), encoding="utf-8")


def _misleading(folder: Path, seed: int, *, alike: bool) -> None:
    """Many first give a neighbour's numbers, which the reader takes. Those may be high together."""
    rng = random.Random(seed)
    for person in range(_PEOPLE):
        wealth, lines = rng.randint(0, 150), []
        for thing in _THINGS if rng.random() < _MISLEADING else ():
            lines.append(f"Next door are {wealth if alike else rng.randint(0, 150)} {thing}.")
        lines += [f"I own {rng.randint(2, 99)} {thing}." for thing in _THINGS]
        (folder / f"P{person}.txt").write_text(" ".join(lines), encoding="utf-8")


COPIES, ERRS_ALIKE = "copies", "a reader that errs alike in both columns"
_CORPORA: dict[str, tuple[Kind, Callable[[Path, int], None]]] = {
    "short answers, where a no is silence": ("binary", partial(_answers, says_no=False)),
    "short answers, where a no is written": ("binary", partial(_answers, says_no=True)),
    "long documents": ("binary", partial(_answers, says_no=False, padded=True)),
    COPIES: ("number", plant_copies),
    "a reader that errs": ("number", partial(_misleading, alike=False)),
    ERRS_ALIKE: ("number", partial(_misleading, alike=True)),
}
KINDS = list(_CORPORA)


def _read(purpose: str, prompt: str, *_: object) -> dict[str, Any]:
    asked = re.search(r"Question: (How many|Did they keep) (\w+)", prompt)
    if asked is None or "Text: " not in prompt:
        return {"value": False}
    if asked[1] == "How many":
        count = re.search(rf"(\d+) {asked[2]}", prompt)
        return {"value": int(count[1]) if count else None}
    said = re.search(rf"I (kept|never had) {asked[2]}", prompt)
    return {"value": said and said[1] == "kept"}


async def one_corpus(name: str, seed: int) -> Counter[str]:
    """Tested as a person's own claim, with the documents as their own source too."""
    store, (kind, plant) = ScratchStore(), _CORPORA[name]
    question = "How many {} had they?" if kind == "number" else "Did they keep {}?"
    x, y = (
        Property.define(POPULATION_ID, name=t, kind=kind, question=question.format(t))
        for t in _THINGS
    )
    with TemporaryDirectory() as folder:
        plant(Path(folder), seed)
        settings = Settings(
            model="scripted",
            base_url="http://127.0.0.1:1/v1",
            price=(0, 0),
            seed=seed,
            read=folder,
            sample_from=folder,
            check=[folder],
        )
        store.add(
            RunInfo(command="test", question=name, settings=settings.model_dump()),
            Population(id=POPULATION_ID, name="islanders", singular="islander"),
            x,
            y,
            Hypothesis(id="h1", claim="Goats go with nets", population_id=POPULATION_ID),
            Design(id="h1", exposure_id=x.id, outcome_id=y.id, direction=0),
        )
        reader = InProcess(_read)
        async with open_workbench(store, settings, Reporter(), (), lambda *_: reader) as bench:
            await discover(Study(bench), None)
    grade = store.get(Finding, "h1").grade
    outcomes = {
        "claimed": grade in SUPPORTED,
        "checked": grade == "checked",
        "untested": grade == "unmeasurable",
        "miscounted": store.count(Entity) != (_COPIED if name == COPIES else _PEOPLE),
    }
    return Counter({name: 1} | {f"{name}: {what}": so for what, so in outcomes.items()})


def summarise(tallies: list[Counter[str]]) -> dict[str, Rate]:
    """Beside the claims, only what happened at all."""
    names = {f"{kind}: claimed": kind for kind in KINDS} | {f"{ERRS_ALIKE}: checked": ERRS_ALIKE}
    names |= {key: key.partition(":")[0] for each in tallies for key in +each if ":" in key}
    return {name: rate for name, kind in names.items() if (rate := ratio(tallies, name, kind))}
