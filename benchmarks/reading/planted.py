"""A planted corpus, in which longer documents mention more of everything, and a scripted reader."""

import json
import re
from collections import Counter
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import stats

from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.in_process import InProcess
from armchair.evals.patterns import study_pairs
from armchair.evals.scratch import ScratchStore
from armchair.evals.truth import Truth
from armchair.evals.worlds.rates import Rate, false_discovery_rate, ratio
from armchair.memory.records import SUPPORTED, Finding, Grounding, Property
from armchair.tools.progress import Reporter

HABITS = ["kept bees", "wrote songs", "built boats", "bred hawks", "grew figs", "dried figs"]
AMOUNTS = ["goats", "nets", "barrels", "lamps"]
_TRUE_R = 0.5  # between the first two amounts; the last two habits go together too
_RANK_R = 6 / np.pi * np.arcsin(_TRUE_R / 2)
_MISREAD = (
    0.3  # the share of documents that first give a neighbour's numbers, which the reader takes
)
_FILLER = [
    f"The {w} was {a} that season." for w in ("sea", "sky", "road") for a in ("calm", "grey")
]


def _name(phrase: str) -> str:
    return phrase.replace(" ", "_")


class Corpus:
    def __init__(self, seed: int, size: int = 300) -> None:
        rng = np.random.default_rng(seed)
        names = [f"Islander {number}" for number in range(size)]
        habits = rng.random((size, len(HABITS))) < [0.8, 0.8, 0.8, 0.8, 0.5, 0.5]
        habits[:, -1] = np.where(rng.random(size) < 0.9, habits[:, -2], habits[:, -1])
        amounts = rng.normal(size=(size, len(AMOUNTS)))
        amounts[:, 1] = _TRUE_R * amounts[:, 0] + np.sqrt(1 - _TRUE_R**2) * amounts[:, 1]
        amounts = (500 + 100 * amounts).round()
        self.texts = {}
        for name, has, owns in zip(names, habits, amounts, strict=True):
            filler = int(rng.lognormal(1.6, 1.1)) + 1
            told = 1 - np.exp(-filler / 7)  # the chance that a habit is mentioned
            lines = [
                f"{name} {h}."
                for h, so in zip(HABITS, has, strict=True)
                if so and rng.random() < told
            ]
            lines += [
                f"{name} owned {count:.0f} {thing}."
                for thing, count in zip(AMOUNTS, owns, strict=True)
                if rng.random() < 0.8 + 0.2 * told
            ]
            if rng.random() < _MISREAD:  # a neighbour's, all higher or all lower
                theirs = zip(AMOUNTS, owns + round(rng.normal(0, 150)), strict=True)
                listed = ", ".join(f"{abs(count):.0f} {thing}" for thing, count in theirs)
                lines.insert(0, f"The farm next door had {listed}.")
            self.texts[name] = "\n".join([*lines, *rng.choice(_FILLER, filler)])
        props = [
            Property.define(name=_name(h), kind="binary", question=f"Has this islander {h}?")
            for h in HABITS
        ] + [
            Property.define(name=a, kind="number", question=f"How many {a} had this islander?")
            for a in AMOUNTS
        ]
        values = {
            prop.name: dict(zip(names, column.tolist(), strict=True))
            for prop, column in zip(props, np.hstack([habits, amounts]).T, strict=True)
        }
        self.truth = Truth("islanders", names, props, values)

    def write(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name, text in self.texts.items():
            (folder / f"{name}.txt").write_text(text, encoding="utf-8")


def read(prompt: str) -> dict[str, Any]:
    """From the text in the request alone. Of two numbers, it takes the first."""
    asked = re.search(r'(?ms)^Text: ("[^\n]*")$.*^Question: ([^\n]*)\nEntity: ', prompt)
    if asked is None:
        return {"value": False}
    text, question = json.loads(asked[1]), asked[2]
    if habit := next((habit for habit in HABITS if habit in question), None):
        return {"value": True if habit in text else None}
    count = re.search(rf"(\d+) {question.split()[2]}", text)
    return {"value": int(count[1]) if count else None}


async def one_seed(seed: int, size: int = 300) -> Counter[str]:
    corpus, habits = Corpus(seed, size), [_name(habit) for habit in HABITS]
    pairs = dict.fromkeys([*combinations(habits[:4], 2), *combinations(AMOUNTS, 2)], 0.0)
    pairs |= {(habits[-2], habits[-1]): 1.0, (AMOUNTS[0], AMOUNTS[1]): _RANK_R}
    with TemporaryDirectory() as folder:
        corpus.write(Path(folder))
        settings = Settings(
            model="scripted",
            base_url="http://127.0.0.1:1/v1",
            price=(0, 0),
            concurrency=64,
            seed=seed,
            read=folder,
        )
        reader = InProcess(lambda purpose, prompt, *_: read(prompt))
        async with open_workbench(
            ScratchStore(), settings, Reporter(), (), lambda *_: reader
        ) as bench:
            store = await study_pairs(bench, corpus.truth, pairs)
    tally = Counter[str]()
    for number, ((x, y), r) in enumerate(pairs.items(), 1):
        finding = store.get(Finding, f"h{number}")
        kind = f"{'real' if r else 'unrelated'} {'amounts' if x in AMOUNTS else 'habits'}"
        tally.update([kind, *[f"{kind} claimed"] * (finding.grade in SUPPORTED)])
        if x not in AMOUNTS:
            tally[f"{kind} naive"] += _silence_as_no(corpus, x, y)
        tally[f"checked {'real' if r else 'false'}"] += finding.grade == "checked"
        for grounding in store.all(Grounding, hypothesis_id=finding.id) if x in AMOUNTS else ():
            tally["corrected"] += 1
            tally["covered"] += bool(grounding.interval[0] <= r <= grounding.interval[1])
    return tally


def _silence_as_no(corpus: Corpus, *traits: str) -> bool:
    """Whether a plain test of what is mentioned would find the pair."""
    x, y = ([t.replace("_", " ") in text for text in corpus.texts.values()] for t in traits)
    return bool(stats.spearmanr(x, y).pvalue < 0.05)


def summarise(tallies: list[Counter[str]]) -> dict[str, Rate]:
    shares = {
        "unrelated traits found by a plain test, silence as no": (
            "unrelated habits naive",
            "unrelated habits",
        ),
        "unrelated traits claimed": ("unrelated habits claimed", "unrelated habits"),
        "related traits found": ("real habits claimed", "real habits"),
        "related numbers found": ("real amounts claimed", "real amounts"),
        "false among checked, pooled": ("checked false", "checked false", "checked real"),
        "corrected intervals that cover the truth": ("covered", "corrected"),
    }
    rates = {name: ratio(tallies, *parts) for name, parts in shares.items()}
    rates["false among checked, mean over runs"] = false_discovery_rate(tallies, "checked")
    return {name: rate for name, rate in rates.items() if rate}
