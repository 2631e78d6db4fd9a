"""Find the JSON object in a reply."""

import json
from typing import Any

_DECODER = json.JSONDecoder(strict=False)


def without_thoughts(text: str) -> str:
    """Many chat templates write the opening tag themselves, so a reply has only the closing one."""
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def has_thoughts(text: str) -> bool:
    return without_thoughts(text) != text.strip()


def json_object(text: str) -> dict[str, Any] | None:
    """The one whole object in the text, fenced or not. Two that differ give no answer."""
    text = without_thoughts(text)
    found, position = [], 0
    while (start := text.find("{", position)) >= 0:
        try:
            value, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            return None
        found.append(value)
    return found[0] if found and all(other == found[0] for other in found) else None
