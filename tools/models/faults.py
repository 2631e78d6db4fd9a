"""What an endpoint's refusal means. Providers word the same few things in their own ways."""

import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from .endpoints import WORKSPACE, WORKSPACE_HEADER, Endpoint

FaultKind = Literal[
    "passing",
    "late",
    "limited",
    "busy",
    "unreachable",
    "parameter",
    "oversized",
    "rejected",
    "filtered",
    "final",
]

# A filtered request is never asked again, so these must not match a blocked account or a proxy.
_FILTERED = re.compile(
    "content_filter|content_policy|moderation|(prompt|input|content) was flagged|request blocked:"
)
_SPENT = re.compile(
    "insufficient_quota|credit.balance|(spend|usage)_limit_(exceeded|reached)|blocked_api_access"
    r"|per-?day|per day \(|reached your specified (workspace )?api usage limits"
)
_RESET = re.compile(r"x-ratelimit-reset\W+(\d{13})\b")  # OpenRouter's, in milliseconds
_DAY = 24 * 3600
_OVERSIZED = re.compile(r"request too large.*?limit (\d+), requested (\d+)")
_OUT_OF_ROOM = re.compile("max completion tokens reached|output limit was reached")


@dataclass
class Fault(Exception):
    kind: FaultKind
    message: str
    retry_after: float | None = None
    maybe_billed: bool = False
    # Of an oversized request: its prompt and output limit together, and the most that is allowed.
    tokens_asked: int = 0
    tokens_allowed: int = 0


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str
    words: str  # all that it said, in lower case
    generated: str | None  # what the model wrote, where the endpoint reports that as an error
    retry_after: float | None

    @classmethod
    def read(cls, status: int, body: Any, retry_after: str | None) -> "Refusal":
        if isinstance(body, list) and body and isinstance(body[0], dict):  # Gemini
            body = body[0].get("error")
        fields = dict(body) if isinstance(body, dict) else {"message": body}
        generated = fields.pop("failed_generation", None)  # Groq
        message = " ".join(str(fields.get("message")).split())
        return cls(status, message, str(fields).lower(), generated, retry_seconds(retry_after))

    @property
    def out_of_room(self) -> bool:
        """Groq shows a reply that went wholly on reasoning as an empty failed generation."""
        return self.generated == "" or bool(_OUT_OF_ROOM.search(f"{self.words} {self.generated}"))

    def fault(self, endpoint: Endpoint, said: str) -> Fault:
        status, words = self.status, self.words
        if _FILTERED.search(words) and status in (400, 403, 422):
            return Fault("filtered", said)
        if WORKSPACE_HEADER in words:
            advice = f"Use -m anthropic/NAME, and set {WORKSPACE} to the workspace's id."
            return Fault("final", f"The key needs a workspace ({said}). {advice}")
        if status in (401, 403) or "api key not valid" in words or "valid api key" in words:
            problem = "refused the key" if endpoint.key else "needs a key"
            return Fault("final", f"It {problem} ({said}). Set {endpoint.key_variable}.")
        if status == 404 or "model_not_found" in words or status < 400:
            return Fault("final", f"It has no such model ({said}). Check -m and the address.")
        if size := _OVERSIZED.search(words):
            return Fault("oversized", said, tokens_allowed=int(size[1]), tokens_asked=int(size[2]))
        if (status == 402 and self.retry_after is None) or _SPENT.search(words):
            advice = f"Add credit, or wait{self._until()}."
            return Fault("final", f"The account's quota is spent ({said}). {advice}")
        if status in (402, 408, 409, 429) or status >= 500:
            kinds: dict[int, FaultKind] = {402: "limited", 429: "limited", 503: "busy", 529: "busy"}
            return Fault(kinds.get(status, "passing"), said, self.retry_after)
        return Fault("rejected", said)

    def _until(self) -> str:
        """When a spent quota is renewed, if that is known."""
        if reset := _RESET.search(self.words):
            moment = int(reset[1]) / 1000
        elif "free-models-per-day" in self.words:
            moment = (time.time() // _DAY + 1) * _DAY
        elif self.retry_after and self.retry_after <= _DAY:
            moment = time.time() + self.retry_after
        else:
            return ""
        return time.strftime(" until %Y-%m-%d %H:%M %Z", time.localtime(moment))


def retry_seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else None
