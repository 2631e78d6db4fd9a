"""The settings by which the model is asked for a cell."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from armchair.memory.records import Entity, Property, Reading

from .parsing import parse_reply


@dataclass(frozen=True)
class Recipe:
    """The defaults are those that won in `armchair eval model`. Users set the first two."""

    repeats: int = 1
    unknown_names: Literal["leave", "guess"] = "leave"  # those that the model does not recognise
    second_look: Literal["never", "doubtful", "always"] = "never"
    average: bool = True  # the expected answer over token probabilities, not the likeliest

    template: Path | None = None  # None picks the one that suits the endpoint
    max_tokens: int = 64
    parse: Callable[[str, Property], Reading] = parse_reply
    hint: Callable[[Entity, Property], str] | None = None  # shown to the model; breaks blindness

    def fingerprint(self) -> list[object]:
        """What decides a cell beyond its first request."""
        return [self.repeats, self.second_look, self.average, self.parse.__name__]
