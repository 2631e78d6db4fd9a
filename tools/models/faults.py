"""What an endpoint's refusal means. Providers word the same few things in their own ways."""

import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from .endpoints import Endpoint

FaultKind = Literal[
    "passing",
    "late",
    "limited",
    "busy",
    "unreachable",
    "parameter",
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
    r"|perday|per day \(|reached your specified (workspace )?api usage limits"
)
_OUT_OF_ROOM = re.compile("max completion tokens reached|output limit was reached")


@dataclass
class Fault(Exception):
    kind: FaultKind
    message: str
    retry_after: float | None = None
    maybe_billed: bool = False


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
        if status in (401, 403) or "api key not valid" in words or "valid api key" in words:
            problem = "refused the key" if endpoint.key else "needs a key"
            return Fault("final", f"It {problem} ({said}). Set {endpoint.key_variable}.")
        if status == 404 or "model_not_found" in words or status < 400:
            return Fault("final", f"It has no such model ({said}). Check -m and the address.")
        if (status == 402 and self.retry_after is None) or _SPENT.search(words):
            return Fault("final", f"The account's quota is spent ({said}). Add credit, or wait.")
        if status in (402, 408, 409, 429) or status >= 500:
            kinds: dict[int, FaultKind] = {402: "limited", 429: "limited", 503: "busy", 529: "busy"}
            return Fault(kinds.get(status, "passing"), said, self.retry_after)
        return Fault("rejected", said)


def retry_seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else None
