"""Texts of made-up words, whose explanations code can count, so that no model is needed."""

import random
from pathlib import Path
from typing import Any

import pandas as pd

WORDS = [f"{a}{b}{c}o" for a in "bdfgklmnpr" for b in "aeiu" for c in "klmnprtv"]
SHADES = ("red", "blue")


def notes(rows: int, seed: int, effect: float = 0.0) -> pd.DataFrame:
    """Each word is in a shade. Only the first 20 words bear on the score."""
    rng, records = random.Random(seed), []
    for _ in range(rows):
        said = rng.sample(WORDS, 24)
        text = ", ".join(f"{word} {rng.choice(SHADES)}" for word in said)
        score = rng.gauss(effect * len(set(said) & set(WORDS[:20])), 1)
        records.append({"note": f"It has {text}.", "score": round(score, 3)})
    return pd.DataFrame(records)


def write_notes(path: Path, rows: int, seed: int, effect: float = 0.0) -> pd.DataFrame:
    (table := notes(rows, seed, effect)).to_csv(path, index=False)
    return table


def says_no(*asked: object) -> dict[str, Any]:
    """A stand-in is asked only such things as whether a column is private."""
    return {"value": False}
