"""Linking real names to items, among made-up namesakes and disambiguation pages."""

import os
import random
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd

from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import POPULATION_ID, Entity, Population
from armchair.tools.progress import Reporter
from armchair.tools.tasks import map_limited
from armchair.tools.wikimedia import cache, turns

from .stand_in import DISAMBIGUATION, HUMAN, Item, StandIn, laureates_in

_ABSENT, _NAMESAKE, _TWIN = 0.05, 0.5, 0.03  # shares of the laureates
_SOME = 100
_CLASSES = {
    "with the class": Population(id=POPULATION_ID, singular="Nobel laureate", realm="people"),
    "with no class": Population(id=POPULATION_ID),
}


async def score(corpus: Path, seed: int) -> dict[str, Counter[str]]:
    """Some laureates have no item, so that only a namesake is there to be mistaken for them."""
    rng, index = random.Random(seed), pd.read_csv(corpus / "index.csv")
    prize, *laureates = laureates_in(corpus)
    items = [prize]
    for name, own in zip(index["entity"], laureates, strict=True):
        absent, others = rng.random() < _ABSENT, list[tuple[str, dict[str, list[str]]]]()
        if absent or rng.random() < _NAMESAKE:
            others += [
                ("footballer", {"P31": [HUMAN]}),
                ("disambiguation", {"P31": [DISAMBIGUATION]}),
            ]
        if not absent and rng.random() < _TWIN:
            others.append(("another laureate", own.links))
        for kind, links in others:
            title, id = f"{own.label} ({kind})", f"Q{2_000_000 + len(items)}"
            items.append(Item(id, own.label, [name], links=links, title=title, text=f"A {kind}."))
        own.aliases = [name] if rng.random() < 0.5 else []
        items += [] if absent else [own]
    titles = dict(zip(index["entity"], index["title"], strict=True))
    some = dict(rng.sample(list(titles.items()), min(_SOME, len(titles))))
    scores = {}
    with StandIn(items) as server, patch.object(turns, "MINUTE", 0):  # it has no rate to keep
        for (name, population), asked in product(_CLASSES.items(), (titles, some)):
            with (
                TemporaryDirectory() as folder,
                patch.dict(os.environ, {**server.settings, cache.FOLDER: folder}),
            ):
                server.requests.clear()
                counts = await _link(population, asked)
                scores[f"{len(asked)} {name}"] = counts + Counter(requests=len(server.requests))
    return scores


async def _link(population: Population, titles: dict[str, str]) -> Counter[str]:
    store = ScratchStore()
    entities = [
        Entity(id=n, population_id=population.id, name=n, part="exploration") for n in titles
    ]
    store.add(population, *entities)
    async with open_workbench(store, Settings(read="wikipedia"), Reporter()) as bench:
        assert bench.reader
        found = await map_limited(bench.reader.document, entities, 8)
    return Counter(
        "unlinked" if each is None else "right" if each.page.title == title else "wrong"
        for each, title in zip(found, titles.values(), strict=True)
    )
