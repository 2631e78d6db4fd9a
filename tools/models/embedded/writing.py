"""From a request to tokens, and from the model's scores to a reply."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import llguidance
import numpy as np

from armchair.memory.records import Token

from ..backend import Outcome
from ..faults import Fault
from ..request import Request
from .layout import Shape
from .network import skimmed

_INSIDE_A_TAG = re.compile(r"(?<=<)(?=[^\s<>]*>)")  # every special token looks like a tag
_ONE_LINE: Any = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
}
_ALTERNATIVES = 12
_FEW_CHOICES = 64
_LEAST_SHARE = 0.05  # of the likeliest token's chance, for a token to be sampled
_LEAST_FOR_THE_MEDIAN = 0.02


class Vocabulary:
    def __init__(self, folder: Path, skips_thinking: bool) -> None:
        shape = Shape.of(folder)
        self._tokenizer = llguidance.LLTokenizer(
            (folder / "tokenizer.json").read_text(encoding="utf-8"),
            n_vocab=shape.vocabulary,
            eos_token=shape.end_token,
        )
        self.end = shape.end_token
        self.all = np.arange(shape.vocabulary)
        self._tokens = self._tokenizer.tokenize_str
        thought = "<think>\n\n</think>\n" if skips_thinking else ""
        self._opening, self._closing = self._tokens("<|im_start|>"), self._tokens("<|im_end|>\n")
        self._reply = self._tokens(f"<|im_start|>assistant\n{thought}")
        self._compiled = lru_cache(maxsize=256)(self._compile)

    def prompt(self, request: Request) -> list[int]:
        """ChatML with no default system prompt and no date: on a CPU every token costs time."""
        tokens = []
        for role, text in (("system", request.system), ("user", request.prompt)):
            if text:
                tokens += [*self._opening, *self.plain(f"{role}\n{text}"), *self._closing]
        return [*tokens, *self._reply, *self.plain(request.prefill)]

    def matcher(self, request: Request) -> llguidance.LLMatcher | None:
        if not (request.grammar or request.reply_schema):
            return None
        return self._compiled(request.grammar, json.dumps(request.reply_schema)).deep_copy()

    def text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode_str([token for token in tokens if token != self.end])

    def plain(self, text: str) -> list[int]:
        pieces = _INSIDE_A_TAG.split(text.encode(errors="replace").decode())
        return [token for piece in pieces for token in self._tokens(piece)]

    def _compile(self, gbnf: str, schema: str) -> llguidance.LLMatcher:
        if gbnf:
            grammar = llguidance.grammar_from("gbnf", gbnf)
        else:
            grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, defaults=_ONE_LINE)
        matcher = llguidance.LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise Fault("rejected", f"its grammar is not valid: {matcher.get_error()[:200]}")
        return matcher


class Writer:
    """One reply being written. Until it is `done`, it wants scores for its `candidates`."""

    def __init__(self, request: Request, vocabulary: Vocabulary) -> None:
        self.tokens = vocabulary.prompt(request)
        self.asked = len(self.tokens)
        self.done = False
        self._request = request
        self._vocabulary = vocabulary
        self._matcher = vocabulary.matcher(request)
        self._written: list[Token] = []
        self._cut_off = False
        # By the text too, or one seed would push every entity's answer the same way.
        entropy = [request.seed % 2**63, *self.tokens]
        self._random = np.random.default_rng(entropy) if request.temperature else None
        if request.is_brief:  # the begun reply is most of a cell's cost
            begun = slice(self.asked - len(vocabulary.plain(request.prefill)), -1)
            self.tokens[begun] = map(skimmed, self.tokens[begun])
        self._write_what_is_forced()

    @property
    def is_blank(self) -> bool:
        return not self._reply().strip()

    def skip_to_the_number(self) -> None:
        """The state that is about to say the digits holds far more of them than the one before."""
        if self._request.is_an_amount and not self._reply():
            self._write(self._vocabulary.plain(" ")[0], {})

    def candidates(self) -> np.ndarray:
        if self._matcher is None:
            return self._vocabulary.all
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        allowed = np.flatnonzero(np.unpackbits(bits, bitorder="little").view(bool))
        if self._request.max_tokens > 1 or len(allowed) > _FEW_CHOICES:
            return allowed
        # With one token to write, " Y" would be no answer where " Yes" is one.
        texts = {token: self._vocabulary.text([token]) for token in allowed.tolist()}
        end, matcher = self._vocabulary.end, self._matcher
        whole = {text for t, text in texts.items() if matcher.validate_tokens([t, end]) == 2}
        starts = {text[:length] for text in whole for length in range(1, len(text))} - whole
        return np.array([token for token, text in texts.items() if text not in starts])

    def choose(self, candidates: np.ndarray, logits: np.ndarray) -> None:
        """Probabilities are shares among the candidates."""
        odds = np.exp(logits - logits.max())
        if self._random is None:
            place = int(logits.argmax())
            if self._request.is_an_amount and not self._reply().strip(" $-"):
                place = self._middle_digits(candidates, odds, place)
        else:
            likely = np.flatnonzero(odds >= _LEAST_SHARE)
            weights = odds[likely].astype(float) ** (1 / self._request.temperature)
            place = self._random.choice(likely, p=weights / weights.sum())
        alternatives: dict[str, float] = {}
        if self._request.probabilities:
            best = np.argpartition(-odds, min(_ALTERNATIVES, len(odds)) - 1)[:_ALTERNATIVES]
            chances = odds / odds.sum()
            for each in sorted({place, *best}, key=lambda each: -odds[each]):
                text = self._vocabulary.text([int(candidates[each])])
                alternatives.setdefault(text, float(f"{chances[each]:.5g}"))
        self._write(int(candidates[place]), alternatives)
        self._write_what_is_forced()

    def outcome(self) -> Outcome:
        reply = self._reply()
        for stop in self._request.stop:
            reply = reply.partition(stop)[0]
        return {
            "reply": reply,
            "tokens": self._written,
            "cut_off": self._cut_off and not self._request.start_suffices,
            "input_tokens": self.asked,
            "output_tokens": len(self.tokens) - self.asked,
        }

    def _middle_digits(self, candidates: np.ndarray, odds: np.ndarray, likeliest: int) -> int:
        """Where the chances are spread thin, the likeliest is often the 0 of "0.5"."""
        likely = np.flatnonzero(odds >= _LEAST_FOR_THE_MEDIAN).tolist()
        texts = {place: self._vocabulary.text([int(candidates[place])]) for place in likely}
        if not texts[likeliest].isdecimal():
            return likeliest
        rising = sorted((p for p in likely if texts[p].isdecimal()), key=lambda p: int(texts[p]))
        below = odds[rising].cumsum()
        return int(rising[np.searchsorted(below, below[-1] / 2)])

    def _write_what_is_forced(self) -> None:
        for token in self._matcher.compute_ff_tokens() if self._matcher and not self.done else []:
            if not self.done:
                self._write(token, {self._vocabulary.text([token]): 1.0})

    def _write(self, token: int, alternatives: dict[str, float]) -> None:
        self.tokens.append(token)
        if self._request.probabilities and token != self._vocabulary.end:
            text = self._vocabulary.text([token])
            self._written.append(Token(text=text, alternatives=alternatives))
        if self._matcher:
            self._matcher.consume_token(token)
        reply = self._reply()
        whole = (
            token == self._vocabulary.end
            or (self._matcher is not None and self._matcher.is_stopped())
            or any(stop in reply for stop in self._request.stop)
        )
        self._cut_off = not whole and len(self.tokens) - self.asked >= self._request.max_tokens
        self.done = whole or self._cut_off

    def _reply(self) -> str:
        return self._vocabulary.text(self.tokens[self.asked :])
