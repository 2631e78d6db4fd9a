"""Room for a model to reason before it answers, learnt from its latest replies.

Each call reserves its token limit against the cap and the provider's rate, so the room also falls.
"""

from collections import deque

from armchair.memory.records import Call

from .replies import has_thoughts, without_thoughts
from .request import Request

_FOR_A_THOUGHT = 3072
_MOST = 32768
_REMEMBERED = 64  # replies
_MARGIN = 1.5


class Allowance:
    """Cells and plans are kept apart, since they ask for different efforts."""

    def __init__(self, least: int = 0) -> None:
        self._least = least
        self._lengths = {brief: deque[int](maxlen=_REMEMBERED) for brief in (True, False)}

    def sized(self, request: Request) -> Request:
        longest = max(self._lengths[request.is_brief], default=0)
        limit = max(min(round(longest * _MARGIN), _MOST), self._least)
        return request.but(max_tokens=limit) if limit > request.max_tokens else request

    def learn(self, request: Request, call: Call) -> None:
        lengths, limit = self._lengths[request.is_brief], limit_of(call)
        if call.cut_off and _was_thinking(request, call):
            lengths.append(round(max(limit, _FOR_A_THOUGHT) / _MARGIN))
        elif lengths and call.final and call.output_tokens < limit:  # at the limit, it is uncounted
            lengths.append(call.output_tokens)


def limit_of(call: Call) -> int:
    return int(call.request.get("max_tokens", Request.model_fields["max_tokens"].default))


def limit_after(request: Request, call: Call) -> int:
    """For another try at a reply that was cut off."""
    least = _FOR_A_THOUGHT if _was_thinking(request, call) else 0
    return min(max(limit_of(call) * 4, least), _MOST)


def _was_thinking(request: Request, call: Call) -> bool:
    """A thought may be hidden or have no opening tag, so this asks whether the answer had begun."""
    answer = without_thoughts(call.reply)
    if request.reply_schema:
        return has_thoughts(call.reply) or not answer.startswith(("{", "`"))
    return not answer
