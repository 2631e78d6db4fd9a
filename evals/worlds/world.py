"""One seeded world: the true values, and a model's mistaken picture of them."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from .spec import COLUMNS_OF, Effect, Spec
from .vocabulary import COLUMNS, island_names

_HALO = 0.5  # how much of the general impression is fame
_REVERSAL_PULL = 0.65  # of the third column on each side


@dataclass(frozen=True)
class Planted:
    effect: Effect
    columns: list[str]  # the pair, then any third

    @property
    def about(self) -> frozenset[str]:
        """The columns of the finding that would report it."""
        return frozenset(self.columns if self.effect.kind == "types" else self.columns[:2])


@dataclass(frozen=True)
class Values:
    """Arrays by column, for some entities."""

    true: dict[str, np.ndarray]
    believed: dict[str, np.ndarray]
    reworded: dict[str, np.ndarray]  # what it says when asked in other words
    fame: np.ndarray
    placebo: np.ndarray


class World:
    def __init__(self, spec: Spec, seed: int) -> None:
        self.spec, self.seed = spec, seed
        rng = random.Random(seed)
        self.columns = rng.sample(COLUMNS, spec.columns)
        free = list(self.columns)
        self.outcome = [free.pop()] if spec.has_outcome else []
        self.planted = [
            Planted(
                effect,
                [free.pop() for _ in range(COLUMNS_OF[effect.kind])]
                + self.outcome * (effect.kind == "cause"),
            )
            for effect in spec.effects
            for _ in range(effect.count)
        ]
        self.binary = set(self.columns) if spec.binary else set()
        self.binary |= {p.columns[0] for p in self.planted if p.effect.kind == "group"}
        self.binary |= {p.columns[2] for p in self.planted if p.effect.kind == "subgroup"}
        self.binary |= {
            name for p in self.planted if p.effect.kind in ("share", "types") for name in p.columns
        }
        self._cuts = {
            p.columns[0]: stats.norm.isf(0.5 + p.effect.r / 2)
            for p in self.planted
            if p.effect.kind == "share"
        }
        self.family = {name: name for name in free}
        self.family |= {name: p.columns[-1] for p in self.planted for name in p.columns}
        self.beliefs: dict[str, str] = {}  # a column, and the unrelated one that it is guessed from
        for name in rng.sample(self.columns, min(spec.false_beliefs, len(self.columns))):
            if unrelated := [c for c in self.columns if self.family[c] != self.family[name]]:
                self.beliefs[name] = rng.choice(unrelated)
        self.names = island_names(spec.entities, rng)
        self.values = self._draw(spec.entities, np.random.default_rng([seed, 0]))
        obscurity = 2 * stats.norm.sf(self.values.fame)
        draws = np.random.default_rng([seed, 1]).random((len(self.columns), spec.entities))
        self.unknown = dict(zip(self.columns, draws < spec.unknown * obscurity, strict=True))

    @cached_property
    def population(self) -> Values:
        """So many more entities of the same kind that their statistics are the true effects."""
        return self._draw(40_000, np.random.default_rng([self.seed, 2]))

    def source(self) -> dict[str, np.ndarray]:
        """The true table, in which a wrong cell is another entity's."""
        rng = np.random.default_rng([self.seed, 3])
        return {
            name: np.where(
                rng.random(len(true)) < self.spec.source_error, rng.permutation(true), true
            )
            for name, true in self.values.true.items()
        }

    def _draw(self, n: int, rng: np.random.Generator) -> Values:
        spec = self.spec

        def noise() -> np.ndarray:
            return rng.standard_normal(n)

        def mix(signal: np.ndarray, share: float, rest: np.ndarray | None = None) -> np.ndarray:
            return np.asarray(
                share * signal + np.sqrt(1 - share**2) * (noise() if rest is None else rest)
            )

        z = {name: noise() for name in self.columns}
        for planted in self.planted:
            x, y, third = (*planted.columns, "", "")[:3]
            r = planted.effect.r
            # So that the rank correlation, or for two yes/no columns phi, is r.
            linear = np.sin(np.pi * r / 2) if spec.binary else 2 * np.sin(np.pi * r / 6)
            match planted.effect.kind:
                case "linear":
                    z[y] = mix(z[x], linear)
                case "group":
                    z[y] = mix(np.sign(z[x]), min(1.22 * r if spec.binary else 0.99 * r, 0.95))
                case "curved":
                    z[y] = mix(stats.norm.ppf(np.abs(2 * stats.norm.cdf(z[x]) - 1)), linear)
                case "subgroup":
                    z[y] = np.where(z[third] > 0, mix(z[x], linear), noise())
                case "confounded":
                    pull = np.sqrt(abs(linear))
                    z[x], z[y] = mix(z[third], pull), mix(z[third], pull * np.sign(r))
                case "types":
                    common, pull = noise(), np.sqrt(np.sin(np.pi * abs(r) / 2))
                    z[x], z[y], z[third] = (mix(common, pull) for _ in range(3))
                case "reversal":  # r for a fixed third column, and the other sign overall
                    own = noise()
                    z[x] = mix(z[third], _REVERSAL_PULL, own)
                    z[y] = mix(z[third], -np.sign(r) * _REVERSAL_PULL * 1.3, mix(own, linear))
        causes = [each for each in self.planted if each.effect.kind == "cause"]
        for outcome in self.outcome:
            weights = np.array([2 * np.sin(np.pi * each.effect.r / 6) for each in causes])
            explained = weights @ np.array([z[each.columns[0]] for each in causes])
            z[outcome] = explained + np.sqrt(max(1 - weights @ weights, 0)) * z[outcome]
        fame = noise()
        impression = mix(fame, _HALO)
        believed, reworded = {}, {}
        for name in self.columns:
            # Half of a column's own error comes from the wording. A false belief does not.
            knowledge = noise()
            errors = (
                [z[self.beliefs[name]]] * 2
                if name in self.beliefs
                else [mix(knowledge, 0.5**0.5) for _ in range(2)]
            )
            believed[name], reworded[name] = (
                self._in_units(
                    name,
                    mix(z[name], spec.estimate_r, mix(impression, spec.shared_error**0.5, each)),
                    spec.lean,
                )
                for each in errors
            )
        true = {name: self._in_units(name, z[name]) for name in self.columns}
        return Values(true, believed, reworded, fame, mix(impression, 0.5**0.5))

    def _in_units(self, name: str, z: np.ndarray, lean: float = 0) -> np.ndarray:
        if name in self.binary:
            return (z + lean > self._cuts.get(name, 0)).astype(float)
        return np.round(100 * np.exp(z / 2), 2)
