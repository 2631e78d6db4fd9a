"""Which files are one document: in another format, under another name, or lightly edited.

Two people may give the same short answer, so likeness alone proves nothing. Copies also share
wording that few other files have, or have names that say so.
"""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import PurePosixPath

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_RUN = 16  # bytes of letters and digits: about three words, in any script
_MOST_RUNS = 5_000_000  # in a folder; beyond them, every file's are sampled alike
_MOST_COPIES = 30
_OWN_WORDING = 60  # runs that two files alone share: more than a few equal figures would give
_ALIKE, _AKIN = 0.5, 0.3  # from 0, as two of the folder's files are, to 1
_A_HABIT = 3  # pairs of names that differ in one way
_FILES_AT_ONCE = 1000

Pairs = list[tuple[int, int]]


class Wordings:
    """Takes a folder's texts one at a time, and keeps only their runs of letters."""

    def __init__(self) -> None:
        self._runs: dict[str, np.ndarray] = {}
        self._held = 0
        self._one_in = 1

    def add(self, file: str, text: str) -> None:
        self._runs[file] = runs = self._sampled(_runs_of(text))
        self._held += len(runs)
        while self._held > _MOST_RUNS:
            self._one_in *= 2
            self._runs = {name: self._sampled(own) for name, own in self._runs.items()}
            self._held = sum(map(len, self._runs.values()))

    def originals(self) -> dict[str, str]:
        """For each file, the one that stands for it and its copies: that with the shortest name."""
        files = sorted(self._runs, key=lambda file: (len(file), file))
        if not files:
            return {}
        # Copies make their own wording look common, so the search is made again without them.
        found = self._grouped(files)
        again = self._grouped(list(dict.fromkeys(found.values())))
        return {file: again[original] for file, original in found.items()}

    def _grouped(self, files: list[str]) -> dict[str, str]:
        holds = _incidence([self._runs[file] for file in files])
        likeness = _Likeness(holds)
        worded = list(_sharing_wording(holds, _OWN_WORDING / self._one_in))
        pairs = likeness.at_least(_ALIKE, worded)
        for named in _named_alike(files):
            # "site A/P01" and "site B/P01" are told from backups by the other such pairs.
            if np.mean(likeness.of(named)) >= _ALIKE:
                pairs += likeness.at_least(_AKIN, named)
        links = sparse.dok_array((len(files), len(files)))
        for pair in pairs:
            links[pair] = 1
        groups, first = connected_components(links, directed=False)[1], dict[int, str]()
        return {f: first.setdefault(group, f) for f, group in zip(files, groups, strict=True)}

    def _sampled(self, runs: np.ndarray) -> np.ndarray:
        return runs[runs <= np.iinfo(np.uint64).max // self._one_in]


def _runs_of(text: str) -> np.ndarray:
    """Their hashes, and one of the whole text, which is so low that it is always sampled."""
    letters = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold()).encode()
    codes = np.frombuffer(letters, np.uint8)
    hashes = np.zeros(max(len(codes) - _RUN + 1, 0), np.uint64)
    for offset in range(_RUN):
        hashes = (hashes + codes[offset : offset + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
    return np.unique(np.append(hashes, np.uint64(zlib.crc32(letters))))


def _incidence(runs: Sequence[np.ndarray]) -> sparse.csr_array:
    """A row for each file, and a column for each run."""
    columns = np.unique(np.concatenate(runs), return_inverse=True)[1]
    starts = np.cumsum([0, *map(len, runs)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts))


class _Likeness:
    """The cosine of two files' runs, of which the rare weigh more, beyond what chance gives."""

    def __init__(self, holds: sparse.csr_array) -> None:
        from sklearn.feature_extraction.text import TfidfTransformer

        self._vectors = sparse.csr_array(TfidfTransformer().fit_transform(holds))
        count, total = holds.shape[0], self._vectors.sum(axis=0, dtype=float)
        # The mean over all pairs, and ten unlike ones, lest a tiny folder be all copies.
        self._chance = (total @ total - count) / (count * (count - 1) + 10)

    def of(self, pairs: Pairs) -> np.ndarray:
        first, second = (self._vectors[[pair[side] for pair in pairs]] for side in (0, 1))
        return ((first * second).sum(axis=1) - self._chance) / (1 - self._chance)

    def at_least(self, floor: float, pairs: Pairs) -> Pairs:
        parts = (pairs[at : at + _FILES_AT_ONCE] for at in range(0, len(pairs), _FILES_AT_ONCE))
        return [part[index] for part in parts for index in np.flatnonzero(self.of(part) >= floor)]


def _sharing_wording(holds: sparse.csr_array, fewest: float) -> Iterator[tuple[int, int]]:
    """A run counts for less the more other files have it, as they do a form's stock phrases."""
    counts = holds.sum(axis=0)
    rare = (counts > 1) & (counts <= _MOST_COPIES)
    shared = holds[:, rare]
    weighted = (shared / (counts[rare] - 1)).T.tocsr()
    for start in range(0, holds.shape[0], _FILES_AT_ONCE):
        sums = (shared[start : start + _FILES_AT_ONCE] @ weighted).tocoo()
        enough = (sums.data >= fewest) & (sums.row + start < sums.col)
        yield from zip(sums.row[enough] + start, sums.col[enough], strict=True)


def _named_alike(files: Sequence[str]) -> Iterable[Pairs]:
    """Pairs whose names have a rare part in common, by how they differ: as by " - Copy".

    One name must be within the other, or else the folder must have a habit of that difference.
    """
    bearers = defaultdict(list)
    for index, path in enumerate(map(PurePosixPath, files)):
        words = tuple(re.findall(r"[^\W_]+", path.stem.casefold()))
        for start, end in combinations(range(len(words) + 1), 2):
            rest = words[:start] + words[end:]
            bearers[words[start:end]].append((index, (rest, str(path.parent), path.suffix)))
    by_difference = defaultdict(list)
    for own in (each for each in bearers.values() if len(each) <= _MOST_COPIES):
        for (first, its), (second, other) in combinations(own, 2):
            by_difference[min(its, other), max(its, other)].append((first, second))
    return (
        pairs
        for ((rest, *_), _), pairs in by_difference.items()
        if not rest or len(pairs) >= _A_HABIT
    )
