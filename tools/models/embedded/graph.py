"""The transformer as ONNX graphs, whose weights stay in the files of `layout`.

A pass takes any tokens as its rows. Each row's key and value go to a slot of a pool that outlives
the pass. Rows attend in tiles: a tile names its rows, the slots that any of them may see, and a
mask that says which sees which. So a row costs what its own text costs, whatever else is in the
pass.

The `lower` layers are one graph, and the `top` ones another. Only the `deep` rows go through the
top. The others keep the state that they had below, and leave the keys and values that it gives.
"""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, ValueInfoProto, helper, numpy_helper

from .layout import ROTATION, Shape, hadamard

_FLOAT, _INDEX = TensorProto.FLOAT, TensorProto.INT64
CONTRIB = "com.microsoft"


class Builder:
    def __init__(self, prefix: str = "v") -> None:
        self._names = (f"{prefix}{number}" for number in count())
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def __call__(self, op: str, *inputs: Any, to_name: str = "", **attributes: Any) -> str:
        """Adds a node. An input is a value's name, or a constant."""
        output = to_name or next(self._names)
        self.nodes.append(
            helper.make_node(op, list(map(self._named, inputs)), [output], **attributes)
        )
        return output

    def split(self, value: str, widths: list[int]) -> list[str]:
        parts = [next(self._names) for _ in widths]
        self.nodes.append(helper.make_node("Split", [value, self._named(widths)], parts, axis=-1))
        return parts

    def stored(self, path: Path) -> str:
        array = np.load(path, mmap_mode="r")
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=path.stem, dims=array.shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        where = {"location": path.name, "offset": array.offset, "length": array.nbytes}
        for key, value in where.items():
            tensor.external_data.add(key=key, value=str(value))
        self.constants.append(tensor)
        return tensor.name

    def graph(self, inputs: list[ValueInfoProto], outputs: list[str]) -> Any:
        results = [_tensor(name, _FLOAT) for name in outputs]
        return helper.make_graph(self.nodes, next(self._names), inputs, results, self.constants)

    def model(self, inputs: list[ValueInfoProto], outputs: list[str]) -> bytes:
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(self.graph(inputs, outputs), opset_imports=opsets, ir_version=10)
        return bytes(model.SerializeToString())

    def _named(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return str(self.constants[-1].name)


class _Transformer:
    def __init__(self, folder: Path, steps: int) -> None:
        self.add = Builder()
        self._folder = folder
        self._shape = Shape.of(folder)
        self._steps = steps
        self._zero = np.uint8(steps + 1)
        self._rotation = self.add("Identity", hadamard())

    def tiled(self) -> "_Transformer":
        self.add("SplitToSequence", "seen_slots", "tile_widths", to_name="tile_slots")
        self.add("SplitToSequence", "masks", "tile_areas", to_name="tile_masks")
        return self

    def norm(self, rows: str, name: str) -> str:
        gain = self._stored(name)
        return self.add("SimplifiedLayerNormalization", rows, gain, epsilon=self._shape.epsilon)

    def quantised(self, rows: str, width: int) -> tuple[str, str]:
        """Bytes, and a scale for each row: one for the whole pass would let rows affect others."""
        add = self.add
        rows = add("MatMul", add("Reshape", rows, [-1, ROTATION]), self._rotation)
        rows = add("Reshape", rows, [-1, width])
        largest = add(
            "Max",
            add("ReduceMax", rows, [1]),
            add("Neg", add("ReduceMin", rows, [1])),
            np.float32(1e-20),
        )
        scales = add("Div", largest, np.float32(self._steps))
        zeros = add("Expand", self._zero, add("Shape", scales))
        return add("QuantizeLinear", rows, scales, zeros, axis=1, block_size=width), scales

    def unscaled(self, steps: str, name: str) -> str:
        factors = self._stored(name), np.float32(1), self._stored(f"{name}.scale")
        return self.add("MatMulIntegerToFloat", steps, *factors, self._zero, domain=CONTRIB)

    def linear(self, rows: str, name: str, to_name: str = "") -> str:
        steps, scales = self.quantised(rows, self._shape.width)
        return self.add("Mul", self.unscaled(steps, name), scales, to_name=to_name)

    def attention(self, rows: str, layer: int) -> str:
        """Every row leaves its key and value. In the top layers only the deep ones look."""
        add, shape = self.add, self._shape
        narrow = shape.kv_heads * shape.head_width
        mixed = self.linear(self.norm(rows, f"{layer}.attention_norm"), f"{layer}.qkv")
        queries, keys, values = add.split(mixed, [shape.width, narrow, narrow])
        if shape.rotary[layer]:
            queries, keys = self._turned(queries, shape.width), self._turned(keys, narrow)
        for kind, new in (("keys", keys), ("values", values)):
            new = add("Reshape", new, [-1, shape.kv_heads, shape.head_width])
            add("ScatterND", f"{kind}{layer}", "places", new, to_name=f"new_{kind}{layer}")
        if layer in shape.top:
            queries = add("Gather", add("Reshape", queries, [-1, shape.width]), "deep")
        by_key = [shape.kv_heads, -1, shape.group * shape.head_width]
        queries = add("Reshape", queries, [-1, shape.kv_heads, by_key[2]])
        queries = add("Transpose", queries, perm=[1, 0, 2])
        queries = add("Reshape", queries, [shape.kv_heads, -1, shape.head_width])
        queries = add("SplitToSequence", queries, "tile_rows", axis=1)
        tiles = add("SequenceMap", queries, "tile_slots", "tile_masks", body=self._tile(layer))
        seen = add("Reshape", add("ConcatFromSequence", tiles, axis=1), by_key)
        return add("Reshape", add("Transpose", seen, perm=[1, 0, 2]), [-1, shape.width])

    def updated(self, rows: str, seen: str, layer: int) -> str:
        rows = self.add("Add", rows, self.linear(seen, f"{layer}.out"))
        return self.add("Add", rows, self._mlp(rows, layer))

    def _mlp(self, rows: str, layer: int) -> str:
        add = self.add
        steps, scales = self.quantised(self.norm(rows, f"{layer}.mlp_norm"), self._shape.width)
        gate = add("Mul", self.unscaled(steps, f"{layer}.gate"), scales)
        gate = add("QuickGelu", gate, alpha=1.0, domain=CONTRIB)
        # The scales of `up` are applied after `down`, where the rows are a fifth as wide.
        inner = add("Mul", gate, self.unscaled(steps, f"{layer}.up"))
        width = len(np.load(self._folder / f"{layer}.up.scale.npy"))
        steps, inner_scales = self.quantised(inner, width)
        return add("Mul", self.unscaled(steps, f"{layer}.down"), add("Mul", scales, inner_scales))

    def _turned(self, rows: str, width: int) -> str:
        rows = self.add("Reshape", rows, [1, -1, width])
        return self.add("RotaryEmbedding", rows, "order", "cos", "sin", domain=CONTRIB)

    def _tile(self, layer: int) -> Any:
        add = Builder(f"tile{layer}_")
        scores = add(
            "FusedMatMul",
            "queries",
            add("Gather", f"new_keys{layer}", "slots", axis=1),
            transB=1,
            alpha=self._shape.head_width**-0.5,
            domain=CONTRIB,
        )
        mask = add("Reshape", "mask", add("Shape", scores, start=1))
        scores = add("Add", scores, mask)
        weights = add("Exp", add("Sub", scores, add("ReduceMax", scores, [-1])))
        # The order of these sums depends on the tile. In single precision that would show in the
        # last digit, and rounding to 8 bits would then magnify it layer by layer.
        weights = add("Cast", weights, to=TensorProto.DOUBLE)
        values = add("Gather", f"new_values{layer}", "slots", axis=1)
        sums = add("MatMul", weights, add("Cast", values, to=TensorProto.DOUBLE))
        seen = add("Cast", add("Div", sums, add("ReduceSum", weights, [-1])), to=_FLOAT)
        inputs = [_tensor("queries", _FLOAT), _tensor("slots", _INDEX), _tensor("mask", _FLOAT)]
        return add.graph(inputs, [seen])

    def _stored(self, name: str) -> str:
        return self.add.stored(self._folder / f"{name}.npy")


def pool_names(layers: range) -> list[str]:
    return [f"{kind}{layer}" for layer in layers for kind in ("keys", "values")]


def lower(folder: Path, steps: int) -> bytes:
    """From the embeddings in `rows` to their `states`."""
    shape, model = Shape.of(folder), _Transformer(folder, steps).tiled()
    rows = "rows"
    for layer in shape.lower:
        rows = model.updated(rows, model.attention(rows, layer), layer)
    model.add("Identity", rows, to_name="states")
    return _finished(model.add, shape.lower, [], ["states"])


def top(folder: Path, steps: int) -> bytes:
    """From the states in `rows` to the `final` and `hidden` ones of the deep rows in `read`."""
    shape, model = Shape.of(folder), _Transformer(folder, steps).tiled()
    add, rows = model.add, "rows"
    deep = add("Gather", rows, "deep")
    for layer in shape.top[:-1]:
        deep = model.updated(deep, model.attention(rows, layer), layer)
        rows = add("ScatterND", rows, add("Unsqueeze", "deep", [1]), deep)
        if layer == shape.top[0]:
            add("Gather", deep, "read", to_name="hidden")
    seen = model.attention(rows, last := shape.top[-1])  # the others only leave keys and values
    final = model.updated(add("Gather", deep, "read"), add("Gather", seen, "read"), last)
    add("Identity", model.norm(final, "norm"), to_name="final")
    return _finished(add, shape.top, ["deep", "read"], ["final", "hidden"])


def _finished(add: Builder, layers: range, indices: list[str], outputs: list[str]) -> bytes:
    pools = pool_names(layers)
    indices = [*indices, "order", "places", "seen_slots", "tile_rows", "tile_widths", "tile_areas"]
    inputs = [_tensor(name, _FLOAT) for name in ("rows", "cos", "sin", "masks", *pools)]
    inputs += [_tensor(name, _INDEX) for name in indices]
    return add.model(inputs, [*outputs, *(f"new_{name}" for name in pools)])


def head(folder: Path, steps: int) -> bytes:
    model = _Transformer(folder, steps)
    return model.add.model([_tensor("final", _FLOAT)], [model.linear("final", "head")])


def largest_product(size: int) -> bytes:
    """Sums the products of the largest byte and the largest weight, for `size` rows of bytes."""
    add, one = Builder(), np.float32(1)
    weights = np.full((size, size), 127, np.int8)
    product = add("MatMulIntegerToFloat", "steps", weights, one, one, domain=CONTRIB)
    return add.model([_tensor("steps", TensorProto.UINT8)], [product])


def _tensor(name: str, kind: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, None)
