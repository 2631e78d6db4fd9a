"""Small studies with known truth, for tests of grades and of the review."""

import random
import re

import numpy as np
import pandas as pd

import armchair

from .endpoint import prompt_of
from .world import beast_names, entity_of

PROPERTIES = {"size": ["How big is it?", "0-1000"], "speed": ["How fast is it?", "0-1000"]}


class Study:
    """Two columns with true correlation `r`, estimated with `shared` and `own` error."""

    def __init__(self, r, shared=0.0, own=0.3, n=150):
        rng = np.random.default_rng(1)
        self.names = beast_names("study", n)
        true = rng.multivariate_normal([0, 0], [[1, r], [r, 1]], n)
        believed = true + shared * rng.normal(size=(n, 1)) + own * rng.normal(size=(n, 2))
        self.truth, self.believed = (
            pd.DataFrame((100 + 10 * values).round(2), self.names, ["size", "speed"])
            for values in (true, believed)
        )

    def script(self, body):
        prompt = prompt_of(body)
        if column := re.search("Question: How (big|fast) is", prompt):
            return {"value": self.believed.loc[entity_of(body)].iloc[int(column[1] == "fast")]}
        return {"value": random.Random(prompt).randint(1, 9)}

    def table(self, path="truth.csv", rows=slice(None)):
        self.truth[rows].rename_axis("entity").to_csv(path)
        return path

    def test(self, endpoint, **options):
        return armchair.test(
            "Bigger ones are faster",
            entities=self.names,
            properties=PROPERTIES,
            exposure="size",
            outcome="speed",
            direction="positive",
            **{"run": "run"} | endpoint.options | options,
        )
