"""A function behind the gateway, in place of a model."""

import json
from collections.abc import Callable
from typing import Any

from armchair.tools.models.backend import Backend, Outcome
from armchair.tools.models.request import Request

Answer = Callable[[str, str, dict[str, Any], int], dict[str, Any]]  # purpose, prompt, schema, seed


class InProcess(Backend):
    """Answers behind the gateway with no server, for hundreds of seeds."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    async def answer(self, request: Request) -> Outcome:
        seed = request.seed if request.temperature else 0
        reply = self._answer(request.purpose, request.prompt, request.reply_schema or {}, seed)
        return {
            "reply": json.dumps(reply),
            "input_tokens": len(request.prompt) // 4,
            "output_tokens": 10,
        }
