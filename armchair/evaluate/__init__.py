"""`armchair eval`, as Python functions."""

from .accuracy import model, paper, patterns, survey, teaching, tree
from .benchmarks import speed
from .documents import links, planted_reading, reading
from .planted import growth, worlds

__all__ = [
    "growth",
    "links",
    "model",
    "paper",
    "patterns",
    "planted_reading",
    "reading",
    "speed",
    "survey",
    "teaching",
    "tree",
    "worlds",
]
