"""A model that sees only requests. It knows its own picture of the world, not what was planted."""

import random
import re
from typing import Any

from armchair.tools.frames.slices import LETTERS

from .vocabulary import column_in, wordings
from .world import World

_LISTED = 7
_REPEATS = 0.3  # the chance that it lists a fact again in other words


class StandIn:
    def __init__(self, world: World) -> None:
        self._seed = world.seed
        self._binary, self._unknown = world.binary, world.unknown
        self._believed, self._reworded = world.values.believed, world.values.reworded
        self._placebo = world.values.placebo
        self._row = {name: row for row, name in enumerate(world.names)}
        # Its own order of obviousness, which is not the order of planting.
        self._columns = random.Random(f"{world.seed} obvious").sample(
            sorted(world.columns), len(world.columns)
        )
        self._waves: dict[tuple[str, int], int] = {}

    def reply(self, purpose: str, prompt: str, schema: dict[str, Any], seed: int) -> dict[str, Any]:
        last = prompt.rpartition("\n")[2]
        if last.startswith("Entity: "):
            question = prompt.partition("\nQuestion: ")[2].partition("\n")[0]
            return {"value": self._value(question, last.removeprefix("Entity: "))}
        rng = random.Random(f"{self._seed} {seed} {prompt}")
        match purpose:
            case "scope" | "elsewhere":
                return {"plural": "islands", "singular": "island", "realm": "places"}
            case "names":
                return {"names": self._names(last)}
            case "parts" | "count" | "alias":
                return {purpose: []}
            case "facts":
                return {"facts": self._facts(prompt.splitlines()[-2], rng)}
            case "explanations":
                return {"columns": self._explanations(prompt)}
            case "property":
                name = re.sub(r'.* that "(have a higher |have )?|"$', "", last)
                if column_in(name) in self._binary:
                    return {
                        "name": name,
                        "question": f"Does this island have {name}?",
                        "unit": "yes/no",
                    }
                return {
                    "name": name,
                    "question": f"What is the {name} of this island?",
                    "unit": "units",
                }
            case "reading":
                return {"answer": "yes" if column_in(last) in self._binary else "high"}
        return {}

    def _names(self, asked: str) -> list[str]:
        """Ten new ones, which do not depend on the order in which a wave's requests arrive."""
        letter = next(each for each in LETTERS if each in asked)
        description, _, known = asked.partition(letter)
        wave = self._waves.setdefault((description, known.count(",")), len(self._waves))
        start = 10 * (wave * len(LETTERS) + LETTERS.index(letter))
        return list(self._row)[start : start + 10]

    def _value(self, question: str, entity: str) -> float | bool | None:
        row = self._row.get(entity)
        if "one person's" in question or "may be alive" in question:  # islands are not people
            return False
        if " / " in entity:  # two names, which it knows to be the same or not
            first, second = map(column_in, entity.split(" / "))
            return first is not None and first == second
        if row is None:  # a claim, which it believes on a whim
            return random.Random(f"{self._seed} {entity}").random() < 0.5
        column = column_in(question)
        if column is None:
            if "name of a real" in question:
                return True
            return min(max(round(5 + 2 * self._placebo[row]), 1), 9)
        if column not in self._unknown or self._unknown[column][row]:
            return None
        value = (
            self._believed if column in question or column in self._binary else self._reworded
        )[column][row]
        return bool(value) if column in self._binary else float(value)

    def _facts(self, known: str, rng: random.Random) -> list[str]:
        """The obvious first. Told what to leave out, it mostly obeys."""
        named = set(map(column_in, known.split(", ")))
        ranked = sorted(
            enumerate(self._columns), key=lambda each: rng.expovariate(1) * (each[0] + 3) ** 0.7
        )
        chosen = [column for _, column in ranked if column not in named or rng.random() < _REPEATS]
        return [
            f"has great {name} (yes/no)" if column in self._binary else f"{name} (units)"
            for column in (chosen or self._columns)[:_LISTED]
            for name in [rng.choice(wordings(column))]
        ]

    def _explanations(self, prompt: str) -> list[dict[str, str]]:
        """The obvious first, without those that it is told were tried."""
        told = re.findall(r"(?m)^(?:Already tried|The outcome): (.*)", prompt)
        return [
            {"name": f"has great {c}", "kind": "binary", "question": f"Does this island have {c}?"}
            if c in self._binary
            else {"name": c, "kind": "number", "question": f"What is the {c} of this island?"}
            for c in self._columns
            if c not in map(column_in, told)
        ]
