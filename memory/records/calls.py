"""Requests to a model, and what they cost."""

from typing import Any, ClassVar

from .base import Record


class Token(Record):
    """One token of a reply, with the probabilities of the likeliest tokens at its place."""

    text: str
    alternatives: dict[str, float]


class Call(Record):
    table: ClassVar[str] = "calls"

    id: str
    key: str  # covers all that could change the answer
    model: str
    purpose: str
    request: dict[str, Any]
    revision: str = ""  # of the model: the hub's commit, or what an endpoint says answered
    reply: str = ""
    tokens: list[Token] = []
    cut_off: bool = False
    refused: bool = False
    error: str | None = None
    final: bool = True  # False for an attempt that failed or is to be retried: never reused
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    started: float = 0.0  # seconds since 1970
    seconds: float = 0.0
    inherited: bool = False  # an earlier run paid for it


class Spend(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def plus(self, call: Call) -> "Spend":
        return Spend(
            calls=self.calls + 1,
            input_tokens=self.input_tokens + call.input_tokens,
            output_tokens=self.output_tokens + call.output_tokens,
            cost=self.cost + call.cost,
        )
