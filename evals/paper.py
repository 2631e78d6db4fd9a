"""The paper's experiments, by its protocols, with its figures beside ours.

Its figures are for gpt-4o-mini unless another model is named.
"""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from armchair.agent.workbench import Workbench
from armchair.memory.records import InputError, Population, Property, Record, Unmeasurable
from armchair.tools.frames.drawing import Drawing
from armchair.tools.models.steps import Reply, ask_step
from armchair.tools.outputs import replacing
from armchair.tools.plots import true_against_estimated
from armchair.tools.text.names import spelling

from .figures import Figure, control, mean_error, over_entities, over_splits, pearson, share_right
from .gap import errors_by_split
from .methods import PROMPTS, Method
from .pipeline import properties_for
from .simulation import Simulation, simulate
from .truth import Truth, read_truth, table_folders

# Each experiment, with the truth table that it needs.
DOMAINS = {
    "zoo": "zoo",
    "countries": "countries",
    "athletes": "athletes",
    "nobel_laureates": "nobel_laureates",
    "lists": "us_states",
}
_ATHLETES = (
    "Whether an athlete plays a team sport or an individual one affects their number of major "
    "injuries (lasting over two months) and their age at peak performance."
)
_WANTED = {
    "team or individual sport": "team|individual|sport",
    "injuries": "injur",
    "peak age": "peak",
}
_LIST_LENGTH = 20


class Experiment(Record):
    domain: str
    method: str
    entities: int
    figures: list[Figure]
    plot: Path | None


class OneList(Reply):
    names: str


def read_domains(root: Path, chosen: list[str]) -> dict[str, Truth]:
    folders = table_folders(root)
    wanted = chosen or [domain for domain, table in DOMAINS.items() if table in folders] or ["zoo"]
    for domain in wanted:
        if domain not in DOMAINS:
            raise InputError(
                f"There is no experiment {domain!r}. Choose from {', '.join(DOMAINS)}."
            )
        if DOMAINS[domain] not in folders:
            raise InputError(
                f"{root} has no table {DOMAINS[domain]}/. docs/accuracy.md gives its source."
            )
    tables = {domain: read_truth(folders[DOMAINS[domain]]) for domain in wanted}
    for domain in {"zoo", "countries", "nobel_laureates"} & set(tables):
        if tables[domain].target is None:
            raise InputError(
                f"{folders[domain] / 'columns.csv'} needs a column whose role is target."
            )
    return tables


@dataclass
class Replication:
    bench: Workbench
    method: Method
    sample: int | None
    property_count: int | None
    plots: Path
    overwrite: bool = False

    async def run(self, domain: str, truth: Truth) -> Experiment:
        made, figures = await getattr(self, f"_{domain}")(truth)
        plot = None
        if made and made.cells:
            plot = plot_path(self.plots, domain, self.method)
            columns = [
                (p, made.truth.column(p.name), made.column(p.name)) for p in made.truth.properties
            ]
            with replacing(plot, self.overwrite) as partial:
                title = f"{domain}: true values and a model's estimates"
                true_against_estimated(partial, title, columns)
        entities = len(made.truth.entities) if made else _LIST_LENGTH
        return Experiment(
            domain=domain, method=self.method.name, entities=entities, figures=figures, plot=plot
        )

    @property
    def _seed(self) -> int:
        return self.bench.settings.seed

    async def _simulate(self, truth: Truth, size: int | None) -> Simulation:
        sizes = [each for each in (size, self.sample) if each]
        return await simulate(
            self.bench, truth.sample(min(sizes, default=None), self._seed), self.method
        )

    async def _zoo(self, truth: Truth) -> tuple[Simulation, list[Figure]]:
        made = await self._simulate(truth, None)
        errors = errors_by_split(made, "classes", 0.7, self._seed)
        return made, [
            over_entities("trait accuracy", made, _features(truth), share_right, "0.923"),
            over_entities("type accuracy", made, [truth.target or ""], share_right, "1.0"),
            over_splits("classifier accuracy, simulated", 1 - errors[:, 0], "0.833"),
            over_splits("classifier accuracy, true", 1 - errors[:, 1], "0.933"),
            over_splits("simulation error gap", errors[:, 0] - errors[:, 1], "0.1"),
            *await control(
                self.bench, made, "animals", "Matthews correlation", "0.321", self.sample
            ),
        ]

    async def _countries(self, truth: Truth) -> tuple[Simulation, list[Figure]]:
        indicators, target = _features(truth), truth.target or ""
        chosen = random.Random(self._seed).sample(indicators, min(10, len(indicators)))
        made = await self._simulate(truth.only([*chosen, target]), 50)
        errors = errors_by_split(made, "median", 0.8, self._seed)
        return made, [
            over_entities(
                "mean r with the truth", made, chosen, pearson, "0.770; 8B 0.221, 70B 0.644"
            ),
            over_entities(
                "target's mean error", made, [target], mean_error, "0.132; 8B 0.134, 70B 0.189"
            ),
            over_splits(
                "simulation error gap", errors[:, 0] - errors[:, 1], "0.011; 8B 0.064, 70B 0.036"
            ),
            *await control(
                self.bench, made, "countries", "Pearson correlation", "0.483", self.sample
            ),
        ]

    async def _athletes(self, truth: Truth) -> tuple[Simulation, list[Figure]]:
        """Only the kind of sport has a published truth, so the other two are estimated unscored."""
        props = await properties_for(self.bench.planner, _ATHLETES, self.property_count)
        found: dict[str, Property] = {}
        for wanted, pattern in reversed(_WANTED.items()):
            free = (prop for prop in props if prop not in found.values())
            if match := next(
                (p for p in free if re.search(pattern, f"{p.name} {p.question}", re.I)), None
            ):
                found[wanted] = match
        note = "; ".join(f"{prop.name}: {prop.question}" for prop in props)
        figures = [
            Figure(name="properties recovered, of 3", value=len(found), paper="3", note=note)
        ]
        values: dict[str, dict[str, Any]] = {prop.name: {} for prop in props}
        sport = found.get("team or individual sport")
        if sport and (coding := _sport_coding(sport)):
            values[sport.name] = {
                e: coding.get(v) for e, v in truth.values.get("team_sport", {}).items()
            }
        made = await self._simulate(replace(truth, properties=props, values=values), None)
        if sport and values[sport.name]:
            figures.append(
                over_entities("kind of sport, accuracy", made, [sport.name], share_right, "")
            )
        return made, figures

    async def _nobel_laureates(self, truth: Truth) -> tuple[Simulation, list[Figure]]:
        """In place of Athletes: a group, a count of years and an age, for 40 people."""
        made = await self._simulate(
            truth.only(["science_prize", "age_at_award", truth.target or ""]), 40
        )
        errors = errors_by_split(made, "mean", 0.8, self._seed)
        return made, [
            over_entities(
                "r, age at award",
                made,
                ["age_at_award"],
                pearson,
                "injuries 0.557; corrected 0.581",
            ),
            over_entities(
                f"r, {truth.target}",
                made,
                [truth.target or ""],
                pearson,
                "peak age 0.570; corrected 0.625",
            ),
            over_splits(
                "simulation error gap", errors[:, 0] - errors[:, 1], "1.791; corrected 1.325"
            ),
        ]

    async def _lists(self, truth: Truth) -> tuple[None, list[Figure]]:
        """Entity lists from a description, scored on a class whose members are all known."""
        bench = self.bench
        population = Population(id="lists", name="US states", singular="US state", realm="places")
        variables = {"count": _LIST_LENGTH, "description": population.name}
        try:
            listed = await ask_step(
                bench.planner, PROMPTS / "one_list.jinja", OneList, variables, max_tokens=300
            )
            at_once = re.split("[;,]", listed.names)
        except Unmeasurable:
            at_once = []
        _, drawn = await Drawing(
            population, bench.planner, bench.asker, bench.reporter, self._seed
        ).draw(_LIST_LENGTH)
        real = set(map(spelling, truth.entities))
        return None, [
            Figure(
                name=f"distinct real states, {how}",
                value=len(real & set(map(spelling, names))) / len(names) if names else None,
                note=f"share of {len(names)} names",
            )
            for how, names in [
                ("one request", at_once),
                ("in vetted slices", [e.name for e in drawn]),
            ]
        ]


def _features(truth: Truth) -> list[str]:
    return [prop.name for prop in truth.properties if prop.name != truth.target]


def _sport_coding(prop: Property) -> Mapping[Any, float | str]:
    """The model's own value for a team sport (1) and an individual one (0), if that is clear."""
    if prop.kind == "binary" and (first := re.search("team|individual", prop.question, re.I)):
        team = float(first[0].lower() == "team")
        return {1: team, 0: 1 - team}
    words = {1: "team", 0: "individual"}
    coding = {
        code: level
        for code, word in words.items()
        for level in prop.levels
        if word in level.lower()
    }
    return coding if len(coding) == 2 else {}


def plot_path(folder: Path, domain: str, method: Method) -> Path:
    return folder / f"{domain}-{method.name}.png"
