"""Run the transformer on ONNX Runtime: many texts' new tokens in one pass."""

import mmap
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
from cachetools import LRUCache

from . import graph
from .layout import Shape

_POOL_BYTES = 1.2e9
_FEWEST_SLOTS, _MOST_SLOTS = 4096, 8192
_TILE_ROWS = 64
# A tile costs its slots times its rows. In those units: fetching one slot, and starting a tile.
_FETCH, _START = 6, 1500
_FEW_TOKENS = 2048  # up to so many candidates are scored without the whole output layer


def skimmed(token: int) -> int:
    """The token, marked to stop below the top layers. Its output cannot be read."""
    return ~token


@dataclass
class Stretch:
    """Tokens that end a text. `slots` is where each token of the whole text is kept, these too."""

    tokens: list[int]
    slots: list[int]

    def unskimmed(self) -> Iterator["Stretch"]:
        end = len(self.slots) - len(self.tokens)
        for is_skimmed, run in groupby(self.tokens, lambda token: token < 0):
            end += len(tokens := list(run))
            if not is_skimmed:
                yield Stretch(tokens, self.slots[:end])


class Network:
    def __init__(self, folder: Path, threads: int) -> None:
        self.shape = shape = Shape.of(folder)
        self._folder = folder
        self._threads = threads
        self._steps = 63 if self._saturates() else 127
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._widened: LRUCache[bytes, np.ndarray] = LRUCache(8 * _FEW_TOKENS, getsizeof=len)

        names = graph.pool_names(range(shape.layers))
        slot_bytes = len(names) * shape.kv_heads * shape.head_width * 4
        self.slots = int(np.clip(_POOL_BYTES // slot_bytes, _FEWEST_SLOTS, _MOST_SLOTS))
        self._spare = self.slots  # the slot of a row that only keeps a pass from being empty
        # Not np.zeros, whose huge pages would all be claimed and cleared by the first pass.
        memory = mmap.mmap(-1, (self._spare + 1) * slot_bytes, access=mmap.ACCESS_COPY)
        pools = np.frombuffer(memory, np.float32).reshape(
            len(names), shape.kv_heads, self._spare + 1, -1
        )
        self._pools = dict(zip(names, map(_value, pools), strict=True))

        with ThreadPoolExecutor() as beside:  # a session packs its weights on one core
            lower = beside.submit(self._session, graph.lower(folder, self._steps))
            self._top = self._session(graph.top(folder, self._steps))
            pools[:, :, : self.slots // 2] = 0  # claiming these pages would slow the first passes
            self._lower = lower.result()

    def forward(
        self, stretches: Sequence[Stretch], read: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The final and the hidden state of the rows in `read`, counted through all stretches."""
        shape = self.shape
        if not any(token >= 0 for each in stretches for token in each.tokens):
            stretches = [*stretches, Stretch([0], [self._spare])]
        tokens = np.concatenate([each.tokens for each in stretches])
        deep = np.flatnonzero(tokens >= 0)
        slots = np.array([slot for each in stretches for slot in each.slots[-len(each.tokens) :]])
        positions = np.concatenate([_positions(each) for each in stretches])
        half = shape.head_width // 2
        angles = positions[:, None] * shape.theta ** (-np.arange(half) / half)
        where = {
            "cos": np.cos(angles).astype(np.float32),
            "sin": np.sin(angles).astype(np.float32),
            "order": np.arange(len(tokens))[None],
            "places": np.stack(np.broadcast_arrays(np.arange(shape.kv_heads), slots[:, None]), -1),
        }
        rows = self._embeddings[np.maximum(tokens, ~tokens)].astype(np.float32)
        (rows,) = self._run(self._lower, where | self._tiles(stretches) | {"rows": rows})
        tiles = self._tiles([part for each in stretches for part in each.unskimmed()])
        chosen = {"rows": rows, "deep": deep, "read": np.searchsorted(deep, read or [0])}
        final, hidden = self._run(self._top, where | tiles | chosen)
        return final, hidden

    def _run(
        self, session: onnxruntime.InferenceSession, inputs: dict[str, np.ndarray]
    ) -> list[np.ndarray]:
        binding, results = session.io_binding(), 0
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        for output in session.get_outputs():
            if (name := output.name.removeprefix("new_")) in self._pools:
                # The same memory, so nothing is copied.
                binding.bind_ortvalue_input(name, self._pools[name])
                binding.bind_ortvalue_output(output.name, self._pools[name])
            else:
                binding.bind_output(name)
                results += 1
        session.run_with_iobinding(binding)
        return [value.numpy().copy() for value in binding.get_outputs()[:results]]

    def scores(self, finals: np.ndarray, candidates: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each final state, the logits of its candidate tokens."""
        wide = [row for row, tokens in enumerate(candidates) if len(tokens) > _FEW_TOKENS]
        logits = self._head.run(None, {"final": finals[wide]})[0] if wide else []
        whole = dict(zip(wide, logits, strict=True))
        return [
            whole[row][tokens] if row in whole else np.einsum("tw,w", self._rows(tokens), final)
            for row, (final, tokens) in enumerate(zip(finals, candidates, strict=True))
        ]

    def _rows(self, tokens: np.ndarray) -> np.ndarray:
        if (key := tokens.tobytes()) not in self._widened:
            self._widened[key] = self._embeddings[tokens].astype(np.float32)
        return self._widened[key]

    @cached_property
    def _head(self) -> onnxruntime.InferenceSession:
        return self._session(graph.head(self._folder, self._steps))

    def _tiles(self, stretches: Sequence[Stretch]) -> dict[str, np.ndarray]:
        all_slots, masks = [], []
        for tile, slots in _tiled(stretches):
            place = np.zeros(self._spare + 1, np.int64)
            place[slots] = np.arange(len(slots))
            blocks = []
            for each in tile:
                block = np.full((len(each.tokens), len(slots)), -np.inf, np.float32)
                earlier = np.arange(len(each.slots)) <= _positions(each)[:, None]
                block[:, place[each.slots]] = np.where(earlier, 0, -np.inf)
                blocks.append(block)
            masks.append(np.vstack(blocks).repeat(self.shape.group, axis=0))
            all_slots.append(np.array(slots))
        return {
            "tile_rows": np.array([len(mask) for mask in masks]),
            "tile_widths": np.array([len(slots) for slots in all_slots]),
            "tile_areas": np.array([mask.size for mask in masks]),
            "seen_slots": np.concatenate(all_slots),
            "masks": np.concatenate([mask.ravel() for mask in masks]),
        }

    def _saturates(self) -> bool:
        """Without VNNI, x86 adds pairs of products in 16 bits. Activations must then have 7."""
        size = 64
        session = self._session(graph.largest_product(size))
        sums = session.run(None, {"steps": np.full((size, size), 255, np.uint8)})[0]
        return bool((sums != size * 255 * 127).any())

    def _session(self, model: bytes) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.enable_mem_pattern = False  # no two passes have the same shapes
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Its own option to pack the weights in parallel would hold each of them twice.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(self._folder)
        )
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _value(array: np.ndarray) -> onnxruntime.OrtValue:
    return onnxruntime.OrtValue.ortvalue_from_numpy(array)


def _positions(stretch: Stretch) -> np.ndarray:
    return np.arange(len(stretch.slots) - len(stretch.tokens), len(stretch.slots))


def _tiled(stretches: Sequence[Stretch]) -> Iterator[tuple[list[Stretch], list[int]]]:
    """Neighbours share a tile for as long as that is cheaper than starting another."""

    def cost(rows: int, slots: int) -> int:
        return _START + slots * (rows + _FETCH)

    tile: list[Stretch] = []
    rows, seen = 0, set[int]()
    for whole in stretches:
        before = len(whole.slots) - len(whole.tokens)
        for start in range(0, len(whole.tokens), _TILE_ROWS):
            end = start + _TILE_ROWS
            part = Stretch(whole.tokens[start:end], whole.slots[: before + end])
            joined = seen.union(part.slots)
            apart = cost(rows, len(seen)) + cost(len(part.tokens), len(part.slots))
            together = rows + len(part.tokens)
            if tile and (together > _TILE_ROWS or cost(together, len(joined)) > apart):
                yield tile, sorted(seen)
                tile, rows, joined = [], 0, set(part.slots)
            tile.append(part)
            rows, seen = rows + len(part.tokens), joined
    yield tile, sorted(seen)
