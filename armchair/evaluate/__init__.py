"""`armchair eval`, as Python functions."""

from .accuracy import model, paper, patterns
from .planted import growth, worlds

__all__ = ["growth", "model", "paper", "patterns", "worlds"]
