"""One study of each kind of finding, with estimates that a table checks."""

import numpy as np
import pandas as pd

from armchair.agent.inputs import Inputs
from armchair.memory.folder import RunFolder
from armchair.memory.records import POPULATION_ID, Design, Hypothesis, Plan, Population, Property
from armchair.ownership import Job
from armchair.studies import discover_in
from armchair.tools.progress import Reporter

from .endpoint import prompt_of
from .world import beast_names, entity_of

ASKED = {
    "hunts": ["Does it hunt?", "yes/no"],
    "home": ["Where is its home?", "sea|air|land"],
    "teeth": ["How many teeth has it?", "0-99"],
}
PLAN = Plan(reason="It would explain the <i>bones</i>.", rivals=["Hunters fossilise better"])


def beasts():
    rng, names = np.random.default_rng(0), beast_names("kinds", 150)
    fierce = rng.random(150) < 0.45
    return pd.DataFrame(
        {
            "hunts": np.where(fierce | (rng.random(150) < 0.4), "yes", "no"),
            "home": np.where(
                fierce, "land", rng.choice(["sea", "air", "land"], 150, p=[0.5, 0.4, 0.1])
            ),
            "teeth": rng.integers(5, 30, 150) + 20 * fierce,
            "year": rng.integers(20, 1200, 150) + 800 * fierce,
        },
        pd.Index(names, name="entity"),
    )


def studied(serve, kind):
    truth = beasts()
    truth[list(ASKED)].to_csv("truth.csv")

    def script(body):
        prompt = prompt_of(body)
        column = next((name for name, (q, _) in ASKED.items() if f"Question: {q}" in prompt), None)
        name = entity_of(body)
        if name[0] in "AB":  # it mistakes these for another
            name = truth.index[0]
        value = str(truth.loc[name, column]) if column else len(set(name))
        return {"value": value}

    records = Inputs.read(data=truth[["year"]].reset_index(), properties=ASKED).records(0)
    ids = {each.name: each.id for each in records if isinstance(each, Property)}
    records[0] = Population(id=POPULATION_ID, name="beasts", singular="beast", supplied=True)
    records += [
        Hypothesis(id="h1", claim="So", population_id=POPULATION_ID, plan=PLAN),
        KINDS[kind](ids),
    ]
    options = serve(script).options | {"check": "truth.csv", "check_limit": 50}
    job = Job.starting_from("test", "So", records)
    return discover_in(RunFolder.named("run", ""), job, options, Reporter(), None)


KINDS = {
    "association": lambda c: Design(
        id="h1", exposure_id=c["hunts"], outcome_id=c["teeth"], direction=1
    ),
    "share": lambda c: Design.of_share("h1", c["hunts"], 1),
    "level": lambda c: Design.of_share("h1", c["home"], 0, threshold=0.25),
    "types": lambda c: Design.of_types("h1", [c[n] for n in ASKED]),
    "trend": lambda c: Design(
        id="h1", exposure_id=c["year"], outcome_id=c["teeth"], direction=1, kind="trend"
    ),
}
