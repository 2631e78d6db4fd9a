"""Every kind of finding with every way of filling a column, on beasts whose habits go together."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import armchair
from armchair.memory.records import Cell, InputError, Property
from armchair.memory.store import Store
from armchair.tools.models import wiring
from armchair.tools.models.backend import Backend, Capabilities
from support import crowd
from support.world import beast_names

HABITS = ["hunt", "roar", "prowl"]
ASKED = {habit: [f"Does this beast {habit}?", "yes/no"] for habit in HABITS}
MODEL = {"model": "stand-in", "base_url": "http://127.0.0.1:1/v1", "price": (0, 0), "run": "run"}


def beasts(count=150):
    """Most are fierce. Those have all three habits, and were found later."""
    rng = np.random.default_rng(0)
    fierce = rng.random(count) < 0.8
    habits = {habit: fierce ^ (rng.random(count) < 0.05) for habit in HABITS}
    found = rng.integers(1500, 1800, count) + 200 * fierce
    return pd.DataFrame({"entity": beast_names("ways", count), "year found": found, **habits})


BEASTS = beasts()
TRUTH = BEASTS.set_index("entity")[HABITS]


class Naturalist(Backend):
    """Reads a text if it is shown one. Its memory errs, and its hidden states do not."""

    def __init__(self, hidden_states):
        self.capabilities = Capabilities(hidden_states=hidden_states)
        self.errs = 0.15 if hidden_states else 0.02

    async def answer(self, request):
        return {"reply": json.dumps(self._reply(request.prompt))}

    def _reply(self, prompt):
        name, asked = _name(prompt), re.search(r"Does this beast (\w+)( at \w+)?\?", prompt)
        if name not in TRUTH.index or not asked:
            return {"value": random.Random(prompt).randint(1, 9) if "from 1 (" in prompt else False}
        if "quoted text" not in prompt:
            mistaken = random.Random(name + asked[0]).random() < self.errs
            return {"value": bool(TRUTH.loc[name, asked[1]]) ^ mistaken}
        said = re.search(rf"It (never )?{asked[1]}s\.", prompt)
        return {"value": not said[1], "quote": said[0]} if said else {"value": None}

    async def hidden_states(self, requests):
        return TRUTH.loc[[_name(request.prompt) for request in requests]].to_numpy(float)


def _name(prompt):
    return prompt.rpartition("Entity: ")[2].strip()


def documents(with_denials):
    Path("texts").mkdir()
    for name, habits in TRUTH.iterrows():
        rng = random.Random(name)
        lines = [f"{name} is a beast."]
        lines += [
            f"It {'never ' * (not so)}{h}s." for h, so in habits.items() if so or with_denials
        ]
        lines += [f"One was seen on day {rng.randrange(999)}." for _ in range(rng.randint(1, 12))]
        Path("texts", f"{name}.txt").write_text(" ".join(lines), encoding="utf-8")
    return "texts"


def inputs(way):
    given = BEASTS.assign(**{habit: np.where(BEASTS[habit], "yes", "no") for habit in HABITS})
    unknown = {"data": given.drop(columns=HABITS), "properties": ASKED}
    match way:
        case "given":
            return {"data": given}
        case "taught":
            given.loc[70:, HABITS] = None
            return {"data": given, "properties": ASKED, "fill": HABITS}
        case "signs":
            return {"data": unknown["data"]}
        case "read" | "mention":
            return unknown | {"read": documents(with_denials=way == "read")}
    return unknown


def plan(kind, way):
    def column(habit):
        signs = [f"Does this beast {habit} at {time}?" for time in ("dawn", "noon", "dusk")]
        return {"name": habit, "indicators": signs if way == "signs" else []}

    hunt, roar, prowl = map(column, HABITS)
    sides = {
        "association": {"exposure": hunt, "outcome": roar, "direction": "positive"},
        "trend": {"exposure": {"name": "year found"}, "outcome": hunt, "direction": "positive"},
        "share": {"outcome": hunt, "share": 0.5, "direction": "positive"},
        "types": {"traits": [hunt, roar, prowl]},
    }
    return {"claim": "Fierce beasts stand out", "test": kind, **sides[kind]}


def how_it_was_filled(run):
    with Store(run.path / "run.duckdb", read_only=True) as store:
        prop = [each for each in store.all(Property) if each.name.startswith("hunt")][-1]
        cells = store.all(Cell, property_id=prop.id)
    shown = {
        "mention": prop.mention,
        "read": any(cell.was_read for cell in cells),
        "signs": all(len(cell.readings) == 3 for cell in cells),
        "taught": any(cell.state == "taught" for cell in cells),
        "remembered": all(cell.state == "estimated" for cell in cells),
        "given": all(cell.state == "given" for cell in cells),
    }
    return next(way for way, so in shown.items() if so)


@pytest.mark.parametrize("way", ["given", "remembered", "taught", "signs", "read", "mention"])
@pytest.mark.parametrize("kind", ["association", "trend", "share", "types"])
def test_the_planted_pattern_is_found(monkeypatch, kind, way):
    monkeypatch.setattr(wiring, "Client", lambda *_: Naturalist(hidden_states=way == "taught"))
    if (kind, way) == ("share", "signs"):  # a count is no yes or no
        with pytest.raises(InputError, match="A share is of a yes/no column"):
            armchair.test(plan=plan(kind, way), **inputs(way), **MODEL)
        return
    run = armchair.test(plan=plan(kind, way), **inputs(way), **MODEL)
    finding = run.finding("h1")
    assert how_it_was_filled(run) == way
    assert (finding.kind, finding.grade) == (kind, "observed" if way == "given" else "estimated")
    if kind == "share":
        assert finding.interval[0] < TRUTH.hunt.mean() < finding.interval[1]
    elif kind == "types":
        (first, *_) = finding.tests[-1].result.types
        assert len(first.traits) == len(HABITS)
    else:
        exposure = BEASTS["roar" if kind == "association" else "year found"]
        assert finding.effect == pytest.approx(exposure.corr(BEASTS.hunt, "spearman"), abs=0.2)
    allowed_for_length = "document_length" in [prop.name for prop in finding.columns]
    assert allowed_for_length == (way in ("read", "mention") and kind != "share")


def test_the_planted_association_is_found_among_simulated_people(serve):
    """A survey relates a trait to an answer, so it has no other kind of finding."""
    question = "Do different personalities gain from different pastimes?"
    run = armchair.survey(question, hypotheses=5, sample_size=60, **serve(crowd.script).options)
    finding = run.ranked()[0]
    assert (finding.kind, finding.grade) == ("association", "simulated")
    assert finding.exposure.name == "extraversion" and finding.effect > 0.5
