"""What is asked of a model, apart from how it is sent."""

from typing import Any

from pydantic import Field

from armchair.memory.records import Record

_USUAL_REPLY = 1024  # tokens
_SECONDS_PER_TOKEN = 0.1


class Request(Record):
    purpose: str
    prompt: str
    system: str = ""
    reply_schema: dict[str, Any] | None = None
    max_tokens: int = 64
    temperature: float = 0.0
    seed: int = 0  # tells repeats apart
    probabilities: bool = False
    start_suffices: bool = False  # the answer comes first, so the token limit cuts off nothing
    # Only a backend with `begun_replies` takes these four.
    prefill: str = ""  # the start of the reply
    grammar: str = ""
    stop: list[str] = []
    is_an_amount: bool = False  # a space and a number, for which the median beats the likeliest
    rating_words: list[str] = Field([], exclude=True)  # lowest first; they read the reply

    @property
    def is_brief(self) -> bool:
        """One value is asked for, as against a plan or a list."""
        return self.purpose == "cell" or self.probabilities

    def wait(self, usual: float) -> float:
        """Seconds for the reply: longer than usual, if there is room for a long thought."""
        return usual + max(self.max_tokens - _USUAL_REPLY, 0) * _SECONDS_PER_TOKEN

    def messages(self) -> list[tuple[str, str]]:
        turns = [("system", self.system), ("user", self.prompt), ("assistant", self.prefill)]
        return [(role, text) for role, text in turns if text]

    def most_usage(self) -> dict[str, int]:
        """A token is at least a byte; the margin covers the endpoint's chat template."""
        read = len(self.model_dump_json(exclude_defaults=True).encode()) + 100
        return {"input_tokens": read, "output_tokens": self.max_tokens}


def object_schema(**fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
