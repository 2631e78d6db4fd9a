"""A stated distribution of traits. Correlated normal scores are drawn, and each becomes a value."""

import math
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, FiniteFloat, ValidationError, model_validator
from scipy import stats

from armchair.memory.records import BANDS, POPULATION_ID, InputError, Property, Reading, Record
from armchair.tools.sheets.reading import read_settings
from armchair.tools.sheets.sheet import key
from armchair.tools.text.names import tidy

BIG_FIVE = Path(__file__).parent / "big_five.toml"
MOST_TRAITS = 20
BAND_EDGES = stats.norm.cdf([-1.5, -0.5, 0.5, 1.5])  # as shares of people
Text = Annotated[str, Field(pattern=r"\w", max_length=100)]


class Trait(Record):
    """A number with a mean and sd; or levels with their shares; or else the five bands."""

    name: Text
    mean: FiniteFloat | None = None
    sd: Annotated[FiniteFloat, Field(gt=0)] | None = None
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None
    unit: str = ""
    whole: bool = False
    levels: list[Text] = []
    shares: list[Annotated[FiniteFloat, Field(gt=0)]] = []
    ordered: bool = True
    # For each level. Told that a trait is "high", a small model tends to agree with anything.
    words: list[Annotated[str, Field(max_length=100)]] = []

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        low, high = self._bounds
        numeric = {self.mean, self.sd, self.min, self.max} != {None}
        if numeric and (self.mean is None or self.sd is None or self.levels):
            raise ValueError(f"{self.name} needs both a mean and an sd, or else levels")
        if self.mean is not None and not low < self.mean < high:
            raise ValueError(f"the mean of {self.name} must lie between its min and max")
        if (
            self.sd
            and self.mean is not None
            and self.sd**2 >= (high - self.mean) * (self.mean - low)
        ):
            raise ValueError(f"the sd of {self.name} is too large for its min and max")
        if self.levels and not 1 < len(set(map(key, self.levels))) == len(self.levels):
            raise ValueError(f"{self.name} needs two or more levels, all different")
        if self.shares and (
            len(self.shares) != len(self.levels) or abs(sum(self.shares) - 1) > 0.02
        ):
            raise ValueError(f"{self.name} needs a share for each level, and they must add up to 1")
        if self.words and (numeric or len(self.words) != len(self.levels or BANDS)):
            raise ValueError(f"{self.name} needs words for each of its levels, or its five bands")
        return self

    @property
    def _bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )

    def column(self, scores: np.ndarray) -> tuple[Property, list[Reading | None]]:
        own = {"name": tidy(self.name), "question": "", "supplied": True}
        if self.mean is not None and self.sd is not None:
            digits = 0 if self.whole else 1 - math.floor(math.log10(self.sd))
            values = np.clip(
                np.round(self._numbers(self.mean, self.sd, scores), digits), *self._bounds
            )
            prop = Property.define(POPULATION_ID, kind="number", unit=tidy(self.unit), **own)
            return prop, [Reading(state="given", value=value) for value in values]
        levels = list(map(tidy, self.levels)) or BANDS
        shares = np.array(self.shares or [1] * len(levels))
        edges = shares.cumsum()[:-1] / shares.sum() if self.levels else BAND_EDGES
        places = np.searchsorted(edges, stats.norm.cdf(scores))
        if not self.ordered:
            prop = Property.define(POPULATION_ID, kind="category", levels=levels, **own)
            return prop, [Reading(state="given", label=levels[place]) for place in places]
        options = {level: code for code, level in enumerate(levels, 1)}
        prop = Property.define(POPULATION_ID, kind="ordinal", options=options, **own)
        return prop, [Reading(state="given", value=place + 1) for place in places]

    def _numbers(self, mean: float, sd: float, scores: np.ndarray) -> np.ndarray:
        """Beta between two bounds, and gamma beside one. A clipped normal would lose its mean."""
        if self.min is not None and self.max is not None:
            width = self.max - self.min
            place = (mean - self.min) / width
            weight = place * (1 - place) * (width / sd) ** 2 - 1
            shape = stats.beta(place * weight, (1 - place) * weight, self.min, width)
            return np.asarray(shape.ppf(stats.norm.cdf(scores)))
        if (bound := self.max if self.min is None else self.min) is None:
            return mean + sd * scores
        side, reach = math.copysign(1, mean - bound), abs(mean - bound)
        shape = stats.gamma((reach / sd) ** 2, scale=sd**2 / reach)
        return np.asarray(bound + side * shape.ppf(stats.norm.cdf(side * scores)))


class Distribution(Record):
    description: str = "your spec"
    traits: Annotated[list[Trait], Field(min_length=1, max_length=MOST_TRAITS)]
    correlations: list[tuple[str, str, FiniteFloat]] = []

    @classmethod
    def read(cls, path: str | Path) -> "Distribution":
        try:
            return cls.model_validate(read_settings(Path(path)))
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{part}: " for part in first["loc"][-1:] if isinstance(part, str))
            raise InputError(
                f"{path}: {where}{first['msg'].removeprefix('Value error, ')}."
            ) from None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if np.linalg.eigvalsh(self._matrix()).min() < 1e-6:
            raise ValueError("no population can have all these correlations at once. Weaken some")
        return self

    def words(self, name: str) -> dict[str, str]:
        """What is said of a person in place of each level of this trait."""
        return {
            tidy(level): tidy(said)
            for trait in self.traits
            if key(trait.name) == key(name)
            for level, said in zip(trait.levels or BANDS, trait.words, strict=False)
        }

    def draw(self, count: int, seed: int) -> list[tuple[Property, list[Reading | None]]]:
        noise = np.random.default_rng(seed).standard_normal((count, len(self.traits)))
        scores = noise @ np.linalg.cholesky(self._matrix()).T
        return [trait.column(column) for trait, column in zip(self.traits, scores.T, strict=True)]

    def _matrix(self) -> np.ndarray:
        places = {key(trait.name): place for place, trait in enumerate(self.traits)}
        if len(places) < len(self.traits):
            raise ValueError("two traits have the same name")
        matrix = np.eye(len(places))
        for first, second, r in self.correlations:
            for name in (first, second):
                if key(name) not in places:
                    raise ValueError(f"a correlation names {name!r}, which is not a trait")
                if not self.traits[places[key(name)]].ordered:
                    raise ValueError(f"{name} has no order, so it can have no correlation")
            a, b = places[key(first)], places[key(second)]
            if not -1 < r < 1 or matrix[a, b] not in (0, r):
                raise ValueError(f"give {first} and {second} one correlation, between -1 and 1")
            matrix[a, b] = matrix[b, a] = r
        return matrix
