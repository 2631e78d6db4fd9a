"""What `test` takes, and in which combinations."""

import json

import pandas as pd
import pytest

import armchair
from armchair.memory.records import InputError
from support import world

DATA = pd.DataFrame([{"entity": name, **world.traits(name)} for name in world.beast_names(5, 60)])
SIDES = {"exposure": "weight", "outcome": "lifespan"}


@pytest.mark.parametrize(
    ("flags", "question"),
    [
        ("--exposure weight --outcome lifespan", 'Does "weight" go with "lifespan"?'),
        (
            "--exposure weight --outcome spots --direction negative",
            'Does more "weight" go with less "spots"?',
        ),
        (
            "--outcome flies --share 0.5 --direction negative",
            'Is the share with "flies" below 50%?',
        ),
        (
            "--trait weight --trait lifespan --trait spots",
            'Do "weight", "lifespan", "spots" form types?',
        ),
    ],
)
def test_named_columns_need_no_claim(serve, cli, flags, question):
    DATA.to_csv("in.csv", index=False)
    endpoint = serve()
    code, out, _ = cli("test", "--data", "in.csv", *flags.split(), "--json", *endpoint.flags)
    assert (code, json.loads(out)[0]["asked"], endpoint.requests) == (0, question, [])


def test_an_earlier_run_gives_the_entities_and_the_columns(serve):
    options = serve().options
    armchair.test(data=DATA, run="first", **SIDES, **options)
    later = armchair.test(exposure="weight", outcome="spots", from_run="first", **options)
    assert later.finding("h2").grade == "not_found"
    for rows in ({"data": DATA}, {"entities": list(DATA.entity)}):
        for design in (SIDES, {"outcome": "flies", "share": 0.5}, {"hypothesis": "So"}):
            with pytest.raises(InputError, match="takes its entities from the earlier run"):
                armchair.test(from_run="first", **rows, **design, **options)
