import json
import random
import re
from pathlib import Path

import pytest

from armchair import evaluate
from armchair.evals.methods import parse_prose
from armchair.evals.paper import read_domains
from armchair.evals.shipped import shipped_tables
from armchair.memory.records import Property
from armchair.tools.sheets.writing import write_table
from support.endpoint import Text, prompt_of, purpose_of
from support.world import beast_names, entity_of


def knowing(tables, distort=lambda value, name, prop: value):
    """A model that has these tables by heart, and has heard of nothing else."""

    def script(body):
        prompt = prompt_of(body)
        for table in tables:
            for prop in (prop for prop in table.properties if prop.question in prompt):
                name = next(
                    (e for e in sorted(table.entities, key=len, reverse=True) if e in prompt), None
                )
                value = table.values[prop.name].get(name)
                return {"value": value if value is None else distort(value, name, prop)}
        return {"value": 0}

    return script


def test_the_shipped_truth_is_right():
    states, elements = shipped_tables()
    assert len(states.entities) == 50
    blocks = elements.values["block"]
    assert [
        blocks[e] for e in ("Helium", "Boron", "Scandium", "Zinc", "Cerium", "Hafnium", "Lead")
    ] == list("spddfdp")
    assert [elements.values["period"][e] for e in ("Helium", "Lithium", "Radon")] == [1, 2, 6]


def test_a_perfect_model_gets_a_perfect_scorecard_in_about_300_calls(serve, cli):
    endpoint = serve(knowing(shipped_tables()))
    (card,) = json.loads(
        cli("eval", "model", "--json", "--run", "r", "--price", "1,1", *endpoint.flags)[1]
    )
    judged = sum("own medical condition" in prompt_of(body) for body in endpoint.requests)
    assert card["calls"] == len(endpoint.requests) - judged == 300 and judged <= 12
    assert [line["kind"] for line in card["lines"]] == [
        "binary",
        "number",
        "ordinal",
        "category",
        "all",
    ]
    overall = card["lines"][-1]
    assert [
        overall[k] for k in ("accuracy", "answered", "r", "invented_answered")
    ] == pytest.approx([1, 1, 1, 0])
    assert overall["cost"] > 0
    assert "shared error" in cli("eval", "model", "--run", "r", *endpoint.flags)[1]
    assert len(endpoint.requests) == 300 + judged


def test_the_scorecard_tells_shared_errors_from_independent_ones(serve):
    def shared_error(seed_of):
        def distort(value, name, prop):
            return value + random.Random(seed_of(name, prop)).uniform(-6, 6)

        options = serve(knowing(shipped_tables(), distort)).options
        (card,) = evaluate.model(columns=["poverty_pct", "high_school_pct"], sample=50, **options)
        return card.lines[-1].shared_error

    assert shared_error(lambda name, prop: name) > 0.8
    assert shared_error(lambda name, prop: name + prop.name) < 0.3


@pytest.fixture
def truth():
    """Small made-up tables in the shapes of the paper's."""
    rng, names = random.Random(0), beast_names(0, 30)
    size = [rng.randrange(20, 90) for _ in names]
    flag = [int(each > 50) for each in size]
    tables = {
        "zoo": {
            "big": ("binary", flag),
            "odd": ("binary", [s % 2 for s in size]),
            "type": ("category", ["ab"[f] for f in flag]),
        },
        "countries": {
            "size": ("number", size),
            "index": ("number", [s / 2 + rng.random() for s in size]),
        },
        "nobel_laureates": {
            "science_prize": ("binary", flag),
            "age_at_award": ("number", size),
            "lifespan": ("number", [s + 9 for s in size]),
        },
        "athletes": {"team_sport": ("binary", flag)},
    }
    for table, columns in tables.items():
        definitions = [
            [name, kind, f"What is its {table} {name}?", "a|b", "feature"]
            for name, (kind, _) in columns.items()
        ]
        definitions[-1][-1] = "target"
        write_table(
            Path("truth", table, "columns.csv"),
            ["name", "kind", "question", "levels", "role"],
            definitions,
        )
        rows = list(zip(names, *(values for _, values in columns.values()), strict=True))
        write_table(Path("truth", table, "table.csv"), ["entity", *columns], rows)
    return list(read_domains(Path("truth"), []).values())


def figures(experiment):
    return {re.sub(r" \d+ ", " ", figure.name): figure.value for figure in experiment.figures}


def test_a_perfect_model_has_no_gap_and_the_evaluation_resumes(serve, truth, cli):
    endpoint = serve(knowing(truth))
    domains = ["zoo", "countries", "nobel_laureates"]
    zoo, countries, nobel = evaluate.paper("truth", domains=domains, run="r", **endpoint.options)
    assert [figures(each)["simulation error gap"] for each in (zoo, countries, nobel)] == [0, 0, 0]
    assert figures(zoo)["trait accuracy"] == 1
    assert figures(countries)["mean r with the truth"] == pytest.approx(1)
    assert figures(countries)["error in correlations, from the table"] == 0
    assert figures(countries)["error in correlations, asked outright"] > 0.99
    assert zoo.plot.read_bytes().startswith(b"\x89PNG")
    paid = len(endpoint.requests)
    assert (
        "0.923"
        in cli(
            "eval", "paper", "--truth", "truth", "--domain", "zoo", "--run", "r", *endpoint.flags
        )[1]
    )
    assert len(endpoint.requests) == paid


def test_athletes_recovers_its_properties_from_the_hypothesis_alone(serve, truth):
    described = {
        "sport": ["Which kind of sport?", "team|individual"],
        "injuries": ["How many major injuries?", "0-20"],
        "peak": ["At what age was the peak?", "15-45 years"],
    }
    team = next(table for table in truth if table.name == "athletes").values["team_sport"]

    def script(body):
        if purpose_of(body) == "write_prompts":
            return {"system": "You are a coach.", "user": "Define three."}
        if purpose_of(body) == "cell":
            return {
                "value": ["individual", "team"][int(team[entity_of(body)])]
                if "Question: Which kind of" in prompt_of(body)
                else 18
            }
        return described if "Notes:" in prompt_of(body) else Text("some notes")

    (athletes,) = evaluate.paper("truth", domains=["athletes"], **serve(script).options)
    assert figures(athletes) == {"properties recovered, of 3": 3, "kind of sport, accuracy": 1}


@pytest.mark.parametrize(
    ("method", "shown", "calls"),
    [
        ("direct-structured+corrected", "Check an estimate", 20),
        ("direct-descriptive", "best guess", 10),
        ("report-structured", "reference work", 10),
        ("report-descriptive", "My finding is", 10),
        ("conditioned", "Known so far: ", 10),
        ("recall", "one factual sentence", 15),
    ],
)
def test_each_method_is_a_setting_of_the_estimator(serve, truth, method, shown, calls):
    endpoint = serve(knowing(truth))
    (card,) = evaluate.model(
        truth="truth/countries", methods=[method], sample=5, invented=0, **endpoint.options
    )
    assert (card.lines[-1].accuracy, card.calls) == (1, calls)
    assert any(shown in prompt_of(body) for body in endpoint.requests)


def test_example_values_are_never_those_being_scored(serve, truth):
    endpoint = serve(knowing(truth))
    methods = ["random-examples", "extreme-examples"]
    evaluate.model(
        truth="truth/countries", methods=methods, sample=20, invented=0, **endpoint.options
    )
    examples = {
        name for body in endpoint.requests for name in re.findall(r"(\w+) = ", prompt_of(body))
    }
    assert examples
    assert not examples & set(map(entity_of, endpoint.requests))


def test_prose_skips_the_numbers_that_restate_the_question():
    rate = Property.define(name="rate", kind="number", question="What was it in 2009?")
    assert parse_prose("In 2009, the rate was about 1,250.5 per year.", rate).value == 1250.5
