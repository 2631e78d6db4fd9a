"""Convert a Llama-family checkpoint from safetensors to one quantised GGUF file."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy to read bfloat16)
import numpy as np
from safetensors import safe_open

from ...progress import Reporter

Quant = gguf.GGMLQuantizationType

# model_type in config.json -> architecture and pre-tokenizer in llama.cpp
_FAMILIES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
_ROWS_AT_ONCE = 4096  # keeps the float32 copy of the embedding table small


def convert(source: Path, target: Path, quant: str, reporter: Reporter) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    arch, pre_tokenizer = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[arch])
    _add_shape(writer, config)
    _add_vocabulary(writer, source, config["vocab_size"], pre_tokenizer)

    names = gguf.get_tensor_name_map(arch, config["num_hidden_layers"])
    tensors = []
    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, framework="numpy") as file:
            for key in file.keys():  # noqa: SIM118  (not a mapping)
                shape = file.get_slice(key).get_shape()
                name = names.get_name(key, try_suffixes=(".weight",))
                assert name is not None, key
                kind = _tensor_type(name, shape, gguf.GGMLQuantizationType[quant])
                block, size = gguf.GGML_QUANT_SIZES[kind]
                nbytes = int(np.prod(shape)) // block * size
                writer.add_tensor_info(name, shape, np.dtype(np.float32), nbytes, raw_dtype=kind)
                tensors.append((shard, key, kind))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    with reporter.task("Converting the model", len(tensors)) as advance:
        for shard, key, kind in tensors:
            # Reopened for each tensor, so that the mapped pages of a 5 GB shard are let go.
            with safe_open(shard, framework="numpy") as file:
                weights = _in_llama_order(key, file.get_tensor(key), config)
            writer.write_tensor_data(_quantise(weights, kind))
            advance(1)
    writer.close()


def _tensor_type(name: str, shape: list[int], quant: Quant) -> Quant:
    if len(shape) == 1:
        return Quant.F32
    # The embedding table is also the output layer, whose probabilities are the measurement.
    return Quant.Q8_0 if name.startswith("token_embd") else quant


def _quantise(weights: np.ndarray, kind: Quant) -> np.ndarray:
    starts = range(0, len(weights), _ROWS_AT_ONCE)
    chunks = (weights[start : start + _ROWS_AT_ONCE].astype(np.float32) for start in starts)
    return np.concatenate([gguf.quantize(chunk, kind) for chunk in chunks])


def _in_llama_order(key: str, weights: np.ndarray, config: dict[str, Any]) -> np.ndarray:
    """llama.cpp rotates adjacent pairs in each head, where transformers rotates its two halves."""
    if key.endswith("q_proj.weight"):
        heads = config["num_attention_heads"]
    elif key.endswith("k_proj.weight"):
        heads = config["num_key_value_heads"]
    else:
        return weights
    halves = weights.reshape(heads, 2, len(weights) // heads // 2, -1)
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path, size: int, pre_tokenizer: str) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    tokens = [f"[PAD{index}]" for index in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], types[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], types[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)
