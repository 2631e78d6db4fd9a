"""Pairs that are not worth a cell: by definition, a part and its whole, or two measures of size."""

from armchair.memory.records import Population, Variable
from armchair.tools.templates import render
from armchair.tools.text.words import key_words

from ..prompts import PROMPTS
from ..workbench import Workbench

_LIKELY = 0.35  # there are always more pairs to try


async def goes_without_saying(bench: Workbench, population: Population, *pair: Variable) -> bool:
    first, second = sorted(variable.name for variable in pair)
    shared = key_words(first) & key_words(second) - key_words(population.name)
    if shared and not bench.planner.abilities.varies_ideas:
        return True
    question = render(PROMPTS / "obvious.jinja", population=population, first=first, second=second)
    return (await bench.estimator.chance(question, f"{first} / {second}") or 0) > _LIKELY
