"""Given values are never called estimates, and estimates never pass as given."""

import json
import re

import pandas as pd
import pytest

import armchair
from support import world

NAMES = world.beast_names(5, 80)
TRUTH = pd.DataFrame([{"entity": name, **world.traits(name)} for name in NAMES])
DATA = TRUTH[["entity", "weight", "lifespan"]]
SIDES = {"exposure": "weight", "outcome": "lifespan"}
LIFESPAN = {"lifespan": ["How long does this beast live?", "number"]}


def test_the_users_own_numbers_are_observed_in_every_view(serve, cli):
    run = armchair.test("So", data=DATA, run="r", **SIDES, **serve().options)
    (finding,) = run.ranked()
    assert (finding.grade, finding.estimates) == ("observed", [])
    assert finding.claim.startswith("In your table")
    export = run.export().parent
    told = [
        cli(*words)[1] for words in (["digest", "r"], ["findings", "r"], ["findings", "r", "h1"])
    ]
    told += [(export / name).read_text() for name in ("methods.txt", "findings.md", "codebook.csv")]
    assert not [text for text in told if re.search("estimat|not checked", text)]
    assert "language model" not in (export / "index.html").read_text()
    assert json.loads(cli("findings", "r", "--json")[1])[0]["grade"] == "observed"


@pytest.mark.parametrize(("gaps", "estimates"), [(0, []), (15, ["lifespan"])])
def test_a_filled_column_is_an_estimate_only_if_it_had_gaps(serve, gaps, estimates):
    data = DATA.assign(lifespan=DATA.lifespan.where(DATA.index >= gaps))
    filled = {"properties": LIFESPAN, "fill": "lifespan"}
    (finding,) = armchair.test("So", data=data, **filled, **SIDES, **serve().options).ranked()
    assert (finding.grade, finding.estimates) == ("estimated" if gaps else "observed", estimates)


def test_an_estimated_control_makes_a_finding_estimated(serve):
    spots = {"spots": ["How many spots has this beast?", "number"]}
    given = {"data": DATA, "properties": spots, "covariates": "spots"}
    (finding,) = armchair.test("So", **given, **SIDES, **serve().options).ranked()
    assert (finding.grade, finding.estimates) == ("estimated", ["spots"])
