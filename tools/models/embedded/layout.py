"""A checkpoint in the engine's own form: a folder of NumPy files, with matrices in 8 bits.

One scale for each output channel and one for each token allow the CPU's fastest integer kernel,
which is twice as quick as kernels with a scale for each block. A few huge activations would then
drown the others, so both sides of every product are first rotated by a Hadamard matrix. That leaves
the product as it is, spreads the huge values thin, and needs no calibration data.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...progress import Reporter

ROTATION = 64  # channels that are mixed
_ROWS_AT_ONCE = 4096  # keeps the float32 copy of the embedding table small
_MATRICES = {
    "qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "out": ["self_attn.o_proj"],
    "gate": ["mlp.gate_proj"],
    "up": ["mlp.up_proj"],
    "down": ["mlp.down_proj"],
}
_NORMS = {"attention_norm": "input_layernorm", "mlp_norm": "post_attention_layernorm"}


@dataclass(frozen=True)
class Shape:
    width: int
    heads: int
    kv_heads: int
    rotary: tuple[bool, ...]  # for each layer, whether it sees positions
    theta: float
    epsilon: float
    vocabulary: int
    end_token: int

    @classmethod
    def of(cls, folder: Path) -> "Shape":
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        rotary = config.get("no_rope_layers") or [1] * config["num_hidden_layers"]
        return cls(
            width=config["hidden_size"],
            heads=config["num_attention_heads"],
            kv_heads=config["num_key_value_heads"],
            rotary=tuple(map(bool, rotary)),
            theta=config["rope_theta"],
            epsilon=config["rms_norm_eps"],
            vocabulary=config["vocab_size"],
            end_token=config["eos_token_id"],
        )

    @property
    def layers(self) -> int:
        return len(self.rotary)

    @property
    def lower(self) -> range:
        """The layers that a skimmed token goes through. With fewer, the answers begin to lean."""
        return range(self.layers * 2 // 3)

    @property
    def top(self) -> range:
        return range(len(self.lower), self.layers)

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def group(self) -> int:
        """Query heads for each key."""
        return self.heads // self.kv_heads


def hadamard() -> np.ndarray:
    places = np.arange(ROTATION)
    signs = (-1.0) ** np.bitwise_count(places[:, None] & places)
    return (signs / np.sqrt(ROTATION)).astype(np.float32)


def convert(source: Path, target: Path, reporter: Reporter) -> None:
    """From a Llama-family checkpoint whose output layer is its embedding table."""
    import ml_dtypes  # noqa: F401  (teaches NumPy to read bfloat16)
    from safetensors import safe_open

    shards: dict[str, Path] = {}
    for shard in source.glob("*.safetensors"):
        with safe_open(shard, framework="numpy") as file:
            shards |= dict.fromkeys(file.keys(), shard)

    def read(name: str) -> np.ndarray:
        # Reopened for each tensor, so that the mapped pages of a 5 GB shard are let go.
        with safe_open(shards[key := f"model.{name}.weight"], framework="numpy") as file:
            return np.asarray(file.get_tensor(key))

    target.mkdir()
    (target / "config.json").write_bytes((source / "config.json").read_bytes())
    (target / "tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())
    layers = Shape.of(source).layers
    with reporter.task("Converting the model", layers + 1) as advance:
        for layer in range(layers):
            for name, parts in _MATRICES.items():
                matrix = np.vstack([read(f"layers.{layer}.{part}") for part in parts])
                _save_quantised(target, f"{layer}.{name}", matrix)
            for name, part in _NORMS.items():
                gain = read(f"layers.{layer}.{part}").astype(np.float32)
                np.save(target / f"{layer}.{name}.npy", gain)
            advance(1)
        np.save(target / "norm.npy", read("norm").astype(np.float32))
        embeddings = read("embed_tokens")
        np.save(target / "embeddings.npy", embeddings.astype(np.float16))
        _save_quantised(target, "head", embeddings)
        advance(1)


def _save_quantised(folder: Path, name: str, matrix: np.ndarray) -> None:
    outputs, inputs = matrix.shape
    steps, scales = np.empty((inputs, outputs), np.int8), np.empty(outputs, np.float32)
    for start in range(0, outputs, _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows = matrix[part].astype(np.float32)
        rows = (rows.reshape(-1, ROTATION) @ hadamard()).reshape(rows.shape)
        scales[part] = np.abs(rows).max(axis=1) / 127 + 1e-20
        steps[:, part] = np.rint(rows / scales[part, None]).astype(np.int8).T
    np.save(folder / f"{name}.npy", steps)
    np.save(folder / f"{name}.scale.npy", scales)
