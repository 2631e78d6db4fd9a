"""Invented reviews of inns, with known traits, and a scripted model that reads them."""

import json
import re

import numpy as np
import pandas as pd

from .endpoint import prompt_of, purpose_of

SAYING = {
    "cold": [
        "The room was freezing all night.",
        "We shivered under thin blankets.",
        "No heating worked, and it felt icy.",
        "Such a chilly, draughty bedroom.",
        "I could not get warm in there.",
        "It was bitterly cold indoors.",
    ],
    "thanks": ["Thanks for everything.", "Thanks again, Mira.", "Many thanks to you."],
    "parking": [
        "We parked behind the barn.",
        "Parking is beside the road.",
        "The car park is big.",
    ],
}
_FILLING = [
    f"{who} {what} on {day}."
    for who in ("We", "My sister and I", "Our group")
    for what in ("arrived", "walked to the lake", "left", "had soup", "played cards")
    for day in ("Monday", "Friday", "Sunday")
]
MISSED = SAYING["cold"][4]
EFFECTS = {"cold": -1.5, "thanks": 1.2, "parking": 0.0}
CODEBOOK = {
    "cold": ["Does the guest complain of being cold?", "yes/no"],
    "parking": ["Does the guest mention parking?", "yes/no"],
}


def reviews(count, seed=0, effects=EFFECTS):
    """With a column of the truth for each trait."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(count):
        has = {trait: int(rng.random() < 0.3) for trait in SAYING}
        said = [rng.choice(SAYING[trait]) for trait in SAYING if has[trait]]
        said += [*rng.choice(_FILLING, 3 - len(said) // 2, replace=False)]
        score = 5 + sum(effects[trait] * has[trait] for trait in SAYING) + rng.normal()
        text = " ".join(rng.permutation(said)) + f" Booking {number + 1000}."
        rows.append({"review": text, "score": round(score, 2), **has})
    return pd.DataFrame(rows)


def text_in(body):
    return json.loads(re.search(r"(?m)^Text: (.*)", prompt_of(body))[1])


def script(body):
    prompt, purpose = prompt_of(body), purpose_of(body)
    if purpose == "theme":
        shown = prompt.rpartition("}")[2]
        is_cold = sum(sentence in shown for sentence in SAYING["cold"]) * 2 > shown.count("\n- ")
        name = "complain of being cold" if is_cold else "describe a dragon"
        return {"topic": "warmth", "they": name}
    if purpose == "statement":
        return {"statement": "It was cold." if "cold" in prompt[-80:] else "This is about parking."}
    if purpose == "cell" and "\nText: " in prompt:
        question, text = re.search("Question: (.*)", prompt)[1], text_in(body)
        found = [s for trait in SAYING if trait in question for s in SAYING[trait] if s in text]
        return {"quote": "".join(found[:1]), "value": bool(found)}
    return {"value": None}


def misses_one(body):
    """A reader that is deaf to one way of complaining of the cold."""
    reply = script(body)
    return {"quote": "", "value": False} if reply.get("quote") == MISSED else reply
