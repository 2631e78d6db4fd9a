"""How alike two short texts are, by a small embedding model that runs in the process."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from ..progress import Reporter
from .small_models import fetch

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_LONGEST_TOKENS = 128

Embed = Callable[[str], np.ndarray]


class Meaning:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._embed: Embed | None = None
        self.by_spelling = False  # the embedding model was wanted, and could not be had

    def similarities(self, text: str, others: Sequence[str]) -> np.ndarray:
        """Cosines. They only shortlist: "first novel" and "first marriage" are close too."""
        if not others:
            return np.zeros(0)
        return np.asarray(self.vectors(others) @ self.vectors([text])[0])

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        embed = self._embed = self._embed or self._load()
        return np.array([embed(text) for text in texts])

    def nearest(self, text: str, others: Sequence[str], count: int, floor: float) -> list[int]:
        closeness = self.similarities(text, others)
        order = np.argsort(-closeness, kind="stable")[:count]
        return [int(index) for index in order if closeness[index] >= floor]

    def _load(self) -> Embed:
        if paths := fetch(_REPOSITORY, _FILES, 23, self._reporter):
            return _by_model(*paths)
        self._reporter.note("That failed, so wordings are compared by spelling alone.")
        self.by_spelling = True
        return _by_spelling()


@cache
def _by_model(vocabulary: str, weights: str) -> Embed:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    settings = Tokenizer.from_file(vocabulary)
    settings.padding, settings.truncation = None, Truncation(max_length=_LONGEST_TOKENS)
    tokenizer = settings.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    @lru_cache(maxsize=10_000)
    def embed(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    return embed


def _by_spelling() -> Embed:
    from sklearn.feature_extraction.text import HashingVectorizer

    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), n_features=1024)
    return lru_cache(maxsize=10_000)(lambda text: letters.transform([text]).toarray()[0])
