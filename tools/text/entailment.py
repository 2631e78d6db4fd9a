"""Whether a text implies a statement, by a model a hundredth the size of the embedded one."""

import asyncio
import json
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from ..progress import Reporter
from ..tasks import Once
from .small_models import fetch

_REPOSITORY = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_LONGEST_TOKENS = 256
_KEPT = 50_000  # scores

Judge = Callable[[str, str], float]


class Entailment:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._judge = Once[Judge]()

    async def log_odds(self, text: str, statement: str) -> float:
        """Always 0 if the model cannot be had. Many calls at once use every core."""
        judge = await self._judge.get("", lambda: asyncio.to_thread(self._load))
        return await asyncio.to_thread(judge, text, statement)

    def _load(self) -> Judge:
        if paths := fetch(_REPOSITORY, _FILES, 150, self._reporter):
            return _by_model(*paths)
        self._reporter.note("That failed, so the model itself may have to read more of the texts.")
        return lambda text, statement: 0.0


@cache
def _by_model(settings: str, vocabulary: str, checkpoint: str) -> Judge:
    import onnxruntime
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer, Truncation

    from .entailment_graph import classifier, places

    config, weights = json.loads(Path(settings).read_text("utf-8")), load_file(checkpoint)
    draft = Tokenizer.from_file(vocabulary)
    draft.padding, draft.truncation = None, Truncation(max_length=_LONGEST_TOKENS)
    tokenizer, options = draft.compile(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = classifier(weights, config)
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    embeddings = weights["deberta.embeddings.word_embeddings.weight"]
    places_of = cache(partial(places, config=config))

    @lru_cache(maxsize=_KEPT)
    def judge(text: str, statement: str) -> float:
        ids = tokenizer.encode((text, statement), encode_special_tokens=True).ids
        inputs = {"rows": embeddings[ids].astype(np.float32), **places_of(len(ids))}
        follows, does_not = session.run(None, inputs)[0][0]
        return float(follows - does_not)

    return judge
