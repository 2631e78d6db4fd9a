"""A model that names a theme by its commonest long word, and reads by looking for that word."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

_CHARACTERS_IN_A_TOKEN = 4


@dataclass
class WordSpotter:
    calls: int = 0
    tokens: int = 0  # read and written, by their characters

    def __call__(self, purpose: str, prompt: str, schema: dict[str, Any], seed: int) -> Any:
        reply = self._reply(purpose, prompt)
        self.calls += 1
        self.tokens += (len(prompt) + len(json.dumps(reply))) // _CHARACTERS_IN_A_TOKEN
        return reply

    def _reply(self, purpose: str, prompt: str) -> Any:
        if purpose == "theme":
            words = Counter(re.findall(r"[a-z]{4,}", prompt.rpartition("}")[2].lower()))
            return {
                "topic": "a word",
                "they": f"mention {max(words, key=lambda w: (words[w], len(w)), default='it')}",
            }
        if asked := re.search(r"(?m)^Text: (.*)[^$]*^Question: .* (\w+)\?", prompt):
            return {"quote": "", "value": asked[2] in asked[1].lower()}
        if not purpose:  # a peer's: each of its hypotheses must differ, and any text is a "no"
            return f"no, but it has trait {self.calls}"
        return {"value": None}
