"""DeBERTa-v3 as an ONNX graph, with its matrices in 8 bits. A pass takes one pair of texts.

The activations of a pass share one scale, so in a batch each pair would affect the others.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from ..models.embedded.graph import CONTRIB, Builder

_LARGEST_WEIGHT = 63  # without VNNI, x86 adds pairs of products in 16 bits
_ENCODER = "deberta.encoder"


class _Encoder:
    def __init__(self, weights: Mapping[str, np.ndarray], config: Mapping[str, Any]) -> None:
        self.add, self._weights = Builder(), weights
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        distances = self.read(f"{_ENCODER}.rel_embeddings.weight")
        distances = (distances - distances.mean(1, keepdims=True)) / distances.std(1, keepdims=True)
        gain, bias = self._pair(f"{_ENCODER}.LayerNorm")
        self._distances = distances * gain + bias

    def read(self, name: str) -> np.ndarray:
        return self._weights[name].astype(np.float32)

    def norm(self, rows: str, name: str) -> str:
        return self.add("LayerNormalization", rows, *self._pair(name), epsilon=self._epsilon)

    def exact(self, rows: str, name: str) -> str:
        return self.add("Gemm", rows, *self._pair(name), transB=1)

    def linear(self, rows: str, name: str) -> str:
        matrix, bias = self._pair(name)
        scales = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT
        steps, zeros = np.round(matrix.T / scales).astype(np.int8), np.zeros(len(bias), np.int8)
        return self.add("DynamicQuantizeMatMul", rows, steps, scales, zeros, bias, domain=CONTRIB)

    def layer(self, rows: str, name: str) -> str:
        add = self.add
        seen = self.linear(
            self._attention(rows, f"{name}.attention.self"), f"{name}.attention.output.dense"
        )
        rows = self.norm(add("Add", rows, seen), f"{name}.attention.output.LayerNorm")
        inner = add("Gelu", self.linear(rows, f"{name}.intermediate.dense"), domain=CONTRIB)
        outer = self.linear(inner, f"{name}.output.dense")
        return self.norm(add("Add", rows, outer), f"{name}.output.LayerNorm")

    def _attention(self, rows: str, name: str) -> str:
        """Each token attends by content, and by the other's distance, seen from either side."""
        add, by_head = self.add, [-1, self._heads, self._width // self._heads]
        queries, keys, values = (
            add(
                "Transpose",
                add("Reshape", self.linear(rows, f"{name}.{part}_proj"), by_head),
                perm=[1, 0, 2],
            )
            for part in ("query", "key", "value")
        )

        def by_distance(tokens: str, other: str, order: str) -> str:
            matrix, bias = self._pair(f"{name}.{other}_proj")
            table = (self._distances @ matrix.T + bias).reshape(by_head).transpose(1, 0, 2)
            wide = add(
                "FusedMatMul", tokens, add("Gather", table, order, axis=1), transB=1, domain=CONTRIB
            )
            # Rows that are one shorter shift each token's distances into line with the others.
            flat = add("Slice", add("Reshape", wide, [self._heads, -1]), "skipped", [-1], [1])
            return add("Slice", add("Reshape", flat, "skewed"), [0], "length", [2])

        scores = add(
            "Sum",
            add("FusedMatMul", queries, keys, transB=1, domain=CONTRIB),
            by_distance(queries, "key", "falling"),
            add("Transpose", by_distance(keys, "query", "rising"), perm=[0, 2, 1]),
        )
        shares = add("Softmax", add("Mul", scores, np.float32((3 * by_head[2]) ** -0.5)))
        seen = add("Transpose", add("MatMul", shares, values), perm=[1, 0, 2])
        return add("Reshape", seen, [-1, self._width])

    def _pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.read(f"{name}.weight"), self.read(f"{name}.bias")


def classifier(weights: Mapping[str, np.ndarray], config: Mapping[str, Any]) -> bytes:
    """From the embeddings in `rows`, and the inputs of `places`, to `logits`."""
    model = _Encoder(weights, config)
    add, rows = model.add, model.norm("rows", "deberta.embeddings.LayerNorm")
    for layer in range(config["num_hidden_layers"]):
        rows = model.layer(rows, f"{_ENCODER}.layer.{layer}")
    pooled = add("Gelu", model.exact(add("Gather", rows, [0]), "pooler.dense"), domain=CONTRIB)
    add("Identity", model.exact(pooled, "classifier"), to_name="logits")
    inputs = [helper.make_tensor_value_info("rows", TensorProto.FLOAT, None)]
    inputs += [helper.make_tensor_value_info(n, TensorProto.INT64, None) for n in places(2, config)]
    return add.model(inputs, ["logits"])


def places(length: int, config: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The inputs that depend only on the number of tokens. Far distances share their buckets."""
    buckets, distances = config["position_buckets"], np.arange(1 - length, length + 1)
    near, reach = buckets // 2, config["max_position_embeddings"] - 1
    far = np.log(np.maximum(np.abs(distances), near) / near) / math.log(reach / near) * (near - 1)
    bucket = np.sign(distances) * (np.minimum(np.abs(distances), near) + np.ceil(far).astype(int))
    return {
        "rising": np.clip(buckets + bucket, 0, 2 * buckets - 1),
        "falling": np.clip(buckets - bucket, 0, 2 * buckets - 1),
        "skipped": np.array([length - 1]),
        "skewed": np.array([-1, length, 2 * length - 1]),
        "length": np.array([length]),
    }
