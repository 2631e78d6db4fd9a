"""Room for a model to reason before it answers, learnt from its latest replies.

Each call reserves its token limit against the cap and the provider's rate, so the room also falls.
"""

import math
from collections import deque

from armchair.memory.records import Call

from .endpoints import THINKING_TOKENS, Endpoint
from .faults import Fault
from .replies import has_thoughts, without_thoughts
from .request import Request

_FOR_A_THOUGHT = 3072
_MOST = 32768
_REMEMBERED = 64  # replies
_MARGIN = 1.5
_OF_THE_ROOM = 0.8  # a prompt's tokens are only estimated
_LEAST_ROOM = 32


class Allowance:
    """Cells and plans are kept apart, since they ask for different efforts."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._first_guess = THINKING_TOKENS.get(endpoint.effort or "", 0)
        # Anthropic refuses a limit that does not exceed the budget for the thought.
        self._least = 2 * self._first_guess if endpoint.provider == "anthropic" else 0
        self._with_prompt, self._tokens_a_byte = math.inf, 0.0
        self._lengths = {brief: deque[int](maxlen=_REMEMBERED) for brief in (True, False)}

    def sized(self, request: Request) -> Request:
        longest = max(self._lengths[request.is_brief], default=self._first_guess / _MARGIN)
        limit = max(min(round(longest * _MARGIN), _MOST), self._least, request.max_tokens)
        limit = int(min(limit, max(self._room(request), _LEAST_ROOM)))
        return request if limit == request.max_tokens else request.but(max_tokens=limit)

    def shrink(self, request: Request, call: Call, fault: Fault) -> bool:
        """After a refusal of prompt and limit together. False if the prompt alone is too long."""
        prompt = fault.tokens_asked - limit_of(call)
        if (fault.tokens_allowed - prompt) * _OF_THE_ROOM < _LEAST_ROOM:
            return False
        self._with_prompt = fault.tokens_allowed
        self._tokens_a_byte = max(self._tokens_a_byte, prompt / _size(request))
        return self.sized(request).max_tokens < limit_of(call)

    def _room(self, request: Request) -> float:
        return (self._with_prompt - self._tokens_a_byte * _size(request)) * _OF_THE_ROOM

    def learn(self, request: Request, call: Call) -> None:
        lengths, limit = self._lengths[request.is_brief], limit_of(call)
        if call.cut_off and _was_thinking(request, call):
            lengths.append(round(max(limit, _FOR_A_THOUGHT) / _MARGIN))
        elif (lengths or self._first_guess) and call.final and call.output_tokens < limit:
            lengths.append(call.output_tokens)  # one that is at the limit was not counted


def limit_of(call: Call) -> int:
    return int(call.request.get("max_tokens", Request.model_fields["max_tokens"].default))


def limit_after(request: Request, call: Call) -> int:
    """For another try at a reply that was cut off."""
    least = _FOR_A_THOUGHT if _was_thinking(request, call) else 0
    return min(max(limit_of(call) * 4, least), _MOST)


def _size(request: Request) -> int:
    return request.most_usage()["input_tokens"]


def _was_thinking(request: Request, call: Call) -> bool:
    """A thought may be hidden or have no opening tag, so this asks whether the answer had begun."""
    answer = without_thoughts(call.reply)
    if request.reply_schema:
        return has_thoughts(call.reply) or not answer.startswith(("{", "`"))
    return not answer
