import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.agent.settings import Settings
from armchair.agent.subjects.surveys.distribution import BIG_FIVE, Distribution
from armchair.agent.subjects.surveys.people import Panel
from armchair.agent.subjects.surveys.questions import as_questions
from armchair.memory.records import Call, Entity, InputError, Property, Token
from armchair.tools.cells.polling import WORDINGS, poll_request, read_poll
from armchair.tools.sheets.reading import read_sheet
from armchair.tools.stats.association import Column, Frame
from armchair.tools.stats.wordings import Answers, across_wordings
from support import crowd
from support.endpoint import prompt_of

QUESTION = "Do different personalities gain from different pastimes?"
OFTEN = ["sometimes", "often"]
PARTIES = pd.DataFrame(
    [["parties", "ordinal", "Do you go to parties?", "never|rarely|sometimes|often"]],
    columns=["name", "kind", "question", "levels"],
)


def survey(endpoint, **options):
    return armchair.survey(QUESTION, **{"hypotheses": 1} | endpoint.options | options)


def of_extraversion(run):
    return run.finding(next(f.id for f in run.ranked() if f.exposure.name == "extraversion"))


def respondents(r, n=200):
    scores = np.random.default_rng(0).multivariate_normal([0, 0], [[1, r], [r, 1]], n)
    answers = np.array(["never", "rarely", "sometimes", "often"])
    return pd.DataFrame(
        {
            "Extraversion": (3 + scores[:, 0]).round(1),
            "Parties": answers[np.searchsorted([-0.7, 0, 0.7], scores[:, 1])],
        }
    )


def test_a_survey_pairs_traits_with_answers_and_labels_what_it_finds(serve):
    endpoint = serve(crowd.script)
    run = survey(endpoint, hypotheses=5, run="r")
    best = run.finding(run.ranked()[0].id)
    assert (best.grade, best.exposure.name, best.outcome.name) == (
        "simulated",
        "extraversion",
        crowd.TOPICS[0],
    )
    assert "simulated people" in best.summary
    assert "Across 4 wordings" in best.summary
    assert "No real person" in best.basis
    tested = [finding for finding in run.ranked() if finding.outcome]
    assert len(tested) == 5
    assert all(
        f.outcome.question and not f.exposure.question and f.grade != "estimated" for f in tested
    )

    cells = endpoint.prompts("cell")
    assert not any(text in prompt for prompt in cells for text in (QUESTION, "higher", "Person "))
    assert any("; very outgoing; " in prompt for prompt in cells)
    assert {p.split("A. ")[1].split("\n")[0] for p in cells} == {
        "Strongly agree",
        "Strongly disagree",
    }
    assert sum(best.rows[0].outcome.chances) == pytest.approx(1, abs=1e-4)
    with pytest.raises(InputError, match="no true value"):
        run.correct("Person 1", crowd.TOPICS[0], 3, "because")
    script = run.export().with_name("reproduce.py")
    subprocess.run([sys.executable, script], check=True, capture_output=True)


def test_more_people_buy_no_certainty_and_disagreeing_wordings_lose_it(serve):
    def width(script, size):
        finding = of_extraversion(survey(serve(script), sample_size=size, hypotheses=3))
        return finding.interval[1] - finding.interval[0], finding.grade

    few, many = width(crowd.script, 100), width(crowd.script, 500)
    assert many[0] > 0.9 * few[0]
    fickle = partial(crowd.script, slope=lambda prompt: -0.4 if "interviewer" in prompt else 0.5)
    wide, grade = width(fickle, 500)
    assert wide > 3 * few[0]
    assert grade != "simulated"


def test_people_who_agree_with_anything_show_no_effect(serve):
    def agreeable(prompt):
        return -0.5 if "I avoid" in prompt else 0.5

    finding = of_extraversion(survey(serve(partial(crowd.script, slope=agreeable)), hypotheses=3))
    assert (finding.grade, finding.n) == ("not_found", 34)
    assert abs(finding.effect) < 0.01


def test_the_effect_is_what_one_answer_from_each_person_would_show():
    rng = np.random.default_rng(0)
    x, other = rng.normal(size=(2, 4000))
    means = 0.5 * x + 0.4 * other
    frame = Frame(Column("x", "number", x), Column("y", "ordinal", means))
    answers = Answers(means, 1.0)
    for covariates, rest in [((), 0.16), ([Column("other", "number", other)], 0)]:
        result = across_wordings(
            Frame(frame.x, frame.y, covariates), [answers] * 4, 1, (None, None)
        )
        assert result.effect == pytest.approx(0.5 / (1.25 + rest) ** 0.5, abs=0.03)


@pytest.mark.parametrize(("r", "grade"), [(0.5, "checked"), (0, "artefact")])
def test_real_respondents_correct_the_effect_and_grade_it(serve, r, grade):
    real, endpoint = respondents(r), serve(crowd.script)
    (finding,) = survey(endpoint, check=real, traits="extraversion", properties=PARTIES).ranked()
    codes = real.Parties.map({"never": 1, "rarely": 2, "sometimes": 3, "often": 4})
    assert finding.grade == grade
    assert finding.effect == pytest.approx(real.Extraversion.corr(codes, "spearman"), abs=0.01)
    assert "200 real respondents" in finding.summary
    assert 'A higher parties is towards "often".' in finding.summary
    assert not any("parties:" in prompt_of(body).casefold() for body in endpoint.requests)


def test_columns_of_real_answers_get_questions_from_their_names(serve, cli):
    real = respondents(0.7).assign(Parties=lambda table: table.Parties.isin(OFTEN) * 1)
    real.to_csv("real.csv", index=False)
    arguments = ["--check", "real.csv", "--trait", "extraversion", "--check-limit", 60, "--json"]
    (finding,) = json.loads(cli("survey", QUESTION, *arguments, *serve(crowd.script).flags)[1])
    assert (finding["grade"], finding["simulated"], finding["share_checked"]) == (
        "checked",
        True,
        60 / 220,
    )


def test_the_cap_stops_a_survey_and_resuming_pays_nothing_twice(serve):
    whole, endpoint = serve(crowd.script), serve(crowd.script)
    expected = survey(whole).findings
    assert survey(endpoint, call_limit=200, run="r").status.state == "stopped"
    assert armchair.resume("r", call_limit=10_000).findings.equals(expected)
    assert len(endpoint.requests) == len(whole.requests)


def test_people_are_drawn_with_the_stated_margins_and_correlations():
    columns = Distribution.read(BIG_FIVE).draw(20_000, 0)
    people = pd.DataFrame({prop.name: [r.value for r in readings] for prop, readings in columns})
    assert people.conscientiousness.corr(people.neuroticism) == pytest.approx(
        -0.32 * 0.92, abs=0.02
    )
    assert (people.openness == 3).mean() == pytest.approx(0.383, abs=0.01)
    Path("own.toml").write_text(
        'traits = [{name="age", mean=40, sd=12, min=18, unit="years"},'
        '{name="home", levels=["town", "farm"], shares=[0.8, 0.2], ordered=false}]'
    )
    (_, ages), (_, homes) = Distribution.read("own.toml").draw(5000, 0)
    assert min(reading.value for reading in ages) >= 18
    assert np.mean([reading.label == "farm" for reading in homes]) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("bounds", [{}, {"min": 1}, {"max": 3.5}, {"min": 1, "max": 7}])
def test_a_bounded_number_keeps_its_mean_and_sd(bounds):
    spec = Distribution(traits=[{"name": "x", "mean": 2, "sd": 1.9, **bounds}])
    values = np.array([reading.value for reading in spec.draw(20_000, 0)[0][1]])
    assert (values.mean(), values.std()) == pytest.approx((2, 1.9), abs=0.06)
    assert bounds.get("min", -99) <= values.min() < values.max() <= bounds.get("max", 99)


def test_row_numbers_are_no_trait_and_numbers_are_rounded():
    table = respondents(0)[["Extraversion"]].assign(respondent=range(1001, 1201), grit=np.pi)
    table.loc[:20, "grit"] = [0.1, 0.2, 0.3] * 7
    records = Panel(None, read_sheet(table), None, [], [], Settings()).records()
    told = " ".join(record.context for record in records if isinstance(record, Entity))
    assert "grit: 3.14 (" in told
    assert "respondent" not in told


ABC = [{"name": name} for name in "abc"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (
            {"traits": ABC, "correlations": [["a", "b", 0.9], ["b", "c", 0.9], ["a", "c", -0.9]]},
            "at once",
        ),
        ({"traits": ABC, "correlations": [["a", "b", 1.2]]}, "between -1 and 1"),
        ({"traits": ABC, "correlations": [["a", "z", 0.2]]}, "not a trait"),
        ({"traits": [{"name": "a", "mean": 1, "sd": -1}]}, "sd: .*greater than 0"),
        ({"traits": [{"name": "a", "mean": 9, "sd": 1, "max": 5}]}, "between its min and max"),
        ({"traits": [{"name": "a", "mean": 3, "sd": 9, "min": 1, "max": 5}]}, "too large"),
        ({"traits": [{"name": "a", "levels": ["x", "y"], "shares": [0.7, 0.7]}]}, "add up to 1"),
        ({"traits": [{"name": "a", "words": ["shy", "bold"]}]}, "words for each"),
        ({"traits": []}, "at least 1"),
    ],
)
def test_an_impossible_distribution_is_refused_before_any_call(serve, spec, message):
    endpoint = serve()
    Path("spec.json").write_text(json.dumps(spec))
    with pytest.raises(InputError, match=message):
        survey(endpoint, spec="spec.json")
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": respondents(0, 10)}, "needs 25 people"),
        ({"check": respondents(0)}, "no column 'openness'"),
        ({"check": respondents(0), "traits": ["extraversion", "parties"]}, "no column of answers"),
        ({"data": respondents(0).assign(age=30), "traits": "age"}, "must vary"),
        ({"data": respondents(0).assign(sex=[1, 2] * 100)}, "two codes"),
        ({"data": respondents(0).assign(age=[-9, *range(20, 219)])}, "-9 looks like"),
        (
            {
                "check": respondents(0).assign(Parties=[1, 2, 3, 4, 9] * 40),
                "traits": "extraversion",
            },
            "9 looks",
        ),
        (
            {
                "check": respondents(0).assign(Parties=[1, 2] + [None] * 198),
                "traits": "extraversion",
            },
            "12 ans",
        ),
        ({"properties": {"age": ["How old are you?", "0-120"]}}, "2 to 9 answers"),
        (
            {
                "check": respondents(0).replace("often", "daily"),
                "traits": "extraversion",
                "properties": PARTIES,
            },
            "'daily' is not one of",
        ),
    ],
)
def test_bad_tables_are_refused_before_any_call(serve, options, message):
    endpoint = serve()
    with pytest.raises(InputError, match=message):
        survey(endpoint, **options)
    assert not endpoint.requests


def reply(text="", **fields):
    return Call(id="", key="", model="", purpose="cell", request={}, reply=text, **fields)


@given(
    st.lists(st.integers(1, 99), min_size=3, max_size=9),
    st.integers(0, WORDINGS - 1),
    st.booleans(),
)
def test_chances_go_to_their_options_in_whatever_order_they_were_shown(weights, wording, embedded):
    levels = [f"option {n}" for n in range(len(weights))]
    prop = as_questions(
        Property.define(name="q", kind="category", question="Which?", levels=levels)
    )[1]
    lines = poll_request("x", prop, wording, embedded).prompt.splitlines()
    shown = {line[0]: weights[int(line[-1])] / sum(weights) for line in lines if ". option" in line}
    call = reply(json.dumps({"value": [100 * p for p in shown.values()]}))
    if embedded:
        call = reply(tokens=[Token(text=" A", alternatives={f" {k}": p for k, p in shown.items()})])
    reading = read_poll(call, prop, wording)
    assert reading.chances == pytest.approx(np.divide(weights, sum(weights)), abs=1e-5)
    assert reading.expected == pytest.approx(weights[1] / sum(weights))


@pytest.mark.parametrize(
    ("value", "state", "expected"),
    [
        ([0.25, 0.75], "estimated", 0.75),
        ("B", "estimated", 1),
        ("no", "estimated", 0),
        (True, "estimated", 1),
        (None, "unknown", None),
        ([20, 20], "invalid", None),
        ([50, 30, 20], "invalid", None),
        ([-10, 110], "invalid", None),
    ],
)
def test_a_stated_answer_is_a_distribution_or_is_missing(value, state, expected):
    (prop,) = as_questions(Property.define(name="q", kind="binary", question="Do you?"))
    reading = read_poll(reply(json.dumps({"value": value})), prop, 0)
    assert (reading.state, reading.expected) == (state, expected)


def test_the_evaluation_shows_a_model_that_ignores_traits_to_find_no_effect(serve):
    from benchmarks import accuracy

    def script(body):
        options = prompt_of(body).count("\n") - 3
        levels = body["response_format"]["json_schema"]["schema"]["properties"]["value"].get("enum")
        return {"value": levels[0] if levels else [100 / options] * options}

    report = accuracy.survey(sample=25, **serve(script).options)
    vote = next(e for e in report.effects if (e.trait, e.question) == ("party", "vote"))
    assert (round(vote.real, 2), vote.simulated, vote.one_answer) == (0.77, 0, 0)
    assert all(each.one_answer_sd == 0 and each.sd > 0.8 for each in report.spreads)
