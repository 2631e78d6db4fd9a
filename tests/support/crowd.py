"""A script for simulated people, in whose picture extraverts enjoy parties."""

import re

import numpy as np

from .endpoint import prompt_of, purpose_of
from .world import entity_of

EXTRAVERSION = {"very introverted": -2, "introverted": -1, "outgoing": 1, "very outgoing": 2}
TOPICS = ["enjoyment of parties", "liking for chess"]


def extraversion(person):
    return sum(EXTRAVERSION.get(words, 0) for words in person.split("; "))


def script(body, slope=lambda prompt: 0.5):
    prompt = prompt_of(body)
    match purpose_of(body):
        case "topics":
            return {"topics": TOPICS}
        case "statement":
            topic = prompt.split()[-1].strip('"')
            return {
                "name": topic,
                "statement": f"I enjoy {topic}.",
                "opposite": f"I avoid {topic}.",
            }
        case "check":
            return {"value": False}
    options = re.findall(r"^[A-I]\. (.*)$", prompt, re.MULTILINE)
    lean = slope(prompt) * extraversion(entity_of(body)) if "parties" in prompt.lower() else 0
    lean = -lean if "I avoid" in prompt else lean
    chances = np.exp(lean * np.linspace(-2, 2, len(options)))
    backwards = options[0] in ("Strongly agree", "Yes", "often")
    return {"value": list(100 * (chances[::-1] if backwards else chances) / chances.sum())}
