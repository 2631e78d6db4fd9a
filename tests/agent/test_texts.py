"""A column of texts: coding it, mining it, and testing what was mined."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import armchair
from armchair.memory.records import Coding, Entity, InputError, Registration, Variable
from armchair.memory.store import Store
from support import reviews as inns
from support.endpoint import prompt_of, purpose_of
from support.reviews import CODEBOOK, reviews, text_in

QUESTION = "What makes guests like an inn?"


@pytest.fixture
def model(serve):
    return serve(inns.script)


def study(model, data, **options):
    options = {"text": "review", "outcome": "score", "hypotheses": 4, "run": "run"} | options
    return armchair.run(QUESTION, data=data, **model.options, **options)


def stored(run, kind, **where):
    with Store(run.path / "run.duckdb", read_only=True) as store:
        return store.all(kind, **where)


def answer(run, folder="out"):
    run.export(folder)
    return pd.read_csv(f"{folder}/answer.csv")


def cell_requests(model):
    return [body for body in model.requests if "\nText: " in prompt_of(body)]


def test_mining_finds_a_theme_and_a_phrase_and_tests_them_on_other_texts(model, tmp_path):
    data = reviews(300)
    run = study(model, data)
    rows = answer(run).set_index("question")
    cold = rows.loc["Does the text complain of being cold?"]
    (thanks,) = (row for question, row in rows.iterrows() if "thanks" in question)
    assert (cold.grade, thanks.grade) == ("estimated", "observed")
    assert cold.low < -1.5 < cold.high and thanks.low < 1.2 < thanks.high
    assert set(rows.origin) == {"mined"} and not any("dragon" in each for each in rows.index)

    fresh = {entity.id for entity in stored(run, Entity, part="confirmation")}
    assert all(set(each.entity_ids) == fresh for each in stored(run, Registration))
    table = pd.read_csv("out/table.csv")
    assert list(table[thanks.explanation]) == list(data.thanks)
    assert not any("score" in prompt_of(body) for body in cell_requests(model))
    exported = "".join(p.read_text(errors="ignore") for p in tmp_path.glob("out/**/*.*"))
    assert not any(sentence in exported for sentence in inns.SAYING["cold"])
    subprocess.run([sys.executable, "out/reproduce.py"], check=True, capture_output=True)

    again = armchair.table(
        "out/codebook.csv", data=data[["review"]], text="review", **model.options
    )
    assert list(again.frame[thanks.explanation]) == list(data.thanks)


def test_what_is_mined_owes_nothing_to_the_outcomes_of_confirmation_rows(model):
    data = reviews(200)
    first = study(model, data)
    held_out = [entity.part == "confirmation" for entity in stored(first, Entity)]
    data.loc[held_out, "score"] *= -1
    second = answer(study(model, data, run="second"), "second-out")
    assert set(second.question) == set(answer(first).question)
    assert set(second.grade) == {"not_found"}


def test_what_only_restates_the_outcome_is_set_aside_and_named(model):
    data = reviews(250)
    data["score"] = data.score.round().clip(2, 8)
    data.loc[::2, "review"] += [f" Overall {score:g} of ten." for score in data.score[::2]]
    data.loc[data.score > 6, "review"] += " Top score."
    run = study(model, data)
    assert not answer(run).question.str.contains(r"top|score|\d").any()
    aside = [variable.name for variable in stored(run, Variable, state="restating")]
    assert any("top" in name or "score" in name for name in aside) and aside[0] in str(run.digest)


def test_a_codebook_comes_first_and_is_tested_on_every_text(model):
    rows = answer(
        study(model, reviews(120)[["review", "score"]], properties=CODEBOOK, hypotheses=2)
    )
    assert dict(zip(rows.explanation, rows.grade, strict=True)) == {
        "cold": "estimated",
        "parking": "not_found",
    }
    assert list(rows.n) == [120, 120] and not model.prompts("theme")


def test_a_table_codes_each_text_once_with_a_real_no(model, cli):
    cold = inns.SAYING["cold"][0]
    texts = [
        cold,
        "",
        "Fine.",
        "Line one\nline two.\n" + cold,
        cold,
        "N/A",
        "很好。",
        "x " * 90_000,
    ]
    pd.DataFrame({"review": texts, "n": range(8)}).to_csv("in.csv", index=False)
    pd.DataFrame([{"name": "cold", "kind": "binary", "question": CODEBOOK["cold"][0]}]).to_csv(
        "codebook.csv", index=False
    )
    flags = ["--data", "in.csv", "--text", "Review", "--properties", "codebook.csv", "-o", "o.csv"]
    code, _, said = cli("table", *flags, *model.flags)
    assert code == 0 and "no text on line 3, 9" in said
    made = pd.read_csv("o.csv", keep_default_na=False, dtype=str)
    assert list(made.cold) == ["1", "", "0", "1", "1", "", "0", "0"]
    assert list(made.review) == texts and len(cell_requests(model)) == 5


def test_a_last_text_is_not_taken_for_a_footnote(model, tmp_path):
    (tmp_path / "in.csv").write_text("review,n\nFine.,1\nDull.,2\nNote: no soap.,3\nSource: us,\n")
    made = armchair.table(CODEBOOK, data="in.csv", text="review", **model.options)
    assert list(made.frame.cold.notna()) == [True, True, True, False]


def test_a_probe_settles_most_cells_and_each_says_who_made_it(model):
    data = reviews(400)
    options = {"text": "review", "read_limit": 60, "run": "run", **model.options}
    made = armchair.table(CODEBOOK, data=data[["review"]], **options)
    for code in CODEBOOK:
        assert (made.frame[code] == data[code]).mean() > 0.97
        assert made.states[code] == {"estimated": 60, "inferred": 340}
    assert len(cell_requests(model)) == 120
    assert all(each.read == 60 and each.agreement > 0.9 for each in stored(made.run, Coding))
    assert made.cells.call.notna().equals(made.cells.state == "estimated")
    armchair.table(CODEBOOK, data=data[["review"]], **options)
    assert len(cell_requests(model)) == 120


def test_the_model_reads_every_text_for_a_question_that_no_probe_can_learn(serve):
    def by_the_booking(body):
        if purpose_of(body) != "cell" or "\nText: " not in prompt_of(body):
            return {"value": None}
        return {"quote": "", "value": truth[text_in(body)]}

    data = reviews(130)[["review"]]
    truth = dict(zip(data.review, np.random.default_rng(0).random(130) < 0.5, strict=True))
    truth = {text: bool(value) for text, value in truth.items()}
    options = {"text": "review", "read_limit": 40, **serve(by_the_booking).options}
    made = armchair.table({"lucky": ["Is it lucky?", "yes/no"]}, data=data, **options)
    assert list(made.frame.lucky) == list(truth.values())


def by_speaker(seed):
    """Forty people who each have a habit and a mood, which are unrelated."""
    rng = np.random.default_rng(seed)
    habits, moods = rng.random(40) < 0.5, rng.normal(size=40)
    data = reviews(400, seed, dict.fromkeys(inns.EFFECTS, 0)).assign(guest=np.arange(400) % 40)
    data["review"] += np.where(habits[data.guest], " Cheerio.", " Farewell.")
    return data.assign(score=moods[data.guest] + rng.normal(size=400) / 5)


CHEERIO = pd.DataFrame([{"name": "c", "kind": "binary", "question": "C?", "phrases": "cheerio"}])


def test_a_group_stays_in_one_part_and_widens_intervals_even_if_it_is_not_named(model, cli):
    data = by_speaker(1)[["review", "score", "guest"]]
    runs = {
        group: study(model, data, properties=CHEERIO, hypotheses=1, group=group, run=f"r-{group}")
        for group in ("guest", None, "none")
    }
    parts = pd.Series([entity.part for entity in stored(runs["guest"], Entity)])
    assert parts.groupby(data.guest).nunique().max() == 1
    named, found, apart = (answer(run, f"o-{group}").iloc[0] for group, run in runs.items())
    assert (named.low, named.r_low) == (found.low, found.r_low)
    assert named.high - named.low > 2.5 * (apart.high - apart.low)
    assert named.r_high - named.r_low > 2.5 * (apart.r_high - apart.r_low)
    subprocess.run([sys.executable, "o-guest/reproduce.py"], check=True, capture_output=True)
    assert not model.requests


def test_repeated_texts_do_not_count_as_fresh(model):
    once = reviews(90)[["review", "score"]]
    options = {"properties": CHEERIO.assign(phrases="parked|parking"), "hypotheses": 1}
    single = answer(study(model, once, **options)).iloc[0]
    run = study(model, pd.concat([once] * 4), run="four", **options)
    four = answer(run, "four-out").iloc[0]
    assert four.high - four.low == pytest.approx(single.high - single.low, rel=0.15)
    parts = [entity.part for entity in stored(run, Entity)]
    assert parts == parts[:90] * 4


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda d: d[:40], {}, "There are 40 texts"),
        (lambda d: d.assign(score=3), {}, "same for all"),
        (lambda d: d.assign(score=[1] + [0] * 99), {}, "all but a few"),
        (lambda d: d.assign(review=[f"R-{n:04}" for n in range(100)]), {}, "ids or numbers"),
        (lambda d: d.assign(review=""), {}, "is empty"),
        (lambda d: d.assign(review="Always the same."), {}, "different texts"),
        (lambda d: d, {"text": "remarks"}, "no column 'remarks'"),
        (lambda d: d, {"outcome": None}, "--outcome"),
        (lambda d: d, {"group": "cold"}, "--covariate"),
        (lambda d: d, {"read": "wikipedia"}, "leave out --read"),
    ],
)
def test_bad_input_is_told_before_any_call(model, change, options, cause):
    with pytest.raises(InputError, match=cause):
        study(model, change(reviews(100)), **options)
    assert not model.requests


def test_a_test_of_a_code(model):
    columns = {"exposure": "cold", "outcome": "score", "properties": CODEBOOK}
    run = armchair.test(
        data=reviews(150)[["review", "score"]], text="review", **columns, **model.options
    )
    (finding,) = run.findings.to_dict("records")
    assert finding["grade"] == "estimated" and finding["effect"] < -0.3


def test_a_tree_mines_its_features_and_predicts_for_new_texts(model):
    data = reviews(200, effects={"cold": 0, "thanks": 4, "parking": 0})
    run = armchair.tree("score", data=data, text="review", splits=1, **model.options)
    assert "thanks" in run.tree.rules[0].text
    made = armchair.predict(run, ["Thanks, it was nice.", "It was nice."], **model.options)
    assert float(made.prediction[0]) > float(made.prediction[1]) + 3


def test_a_folder_of_documents_is_mined_too(model, tmp_path):
    data = reviews(200).assign(id=[f"P{n}" for n in range(200)])
    (folder := tmp_path / "documents").mkdir()
    for row in data.itertuples():
        (folder / f"{row.id}.txt").write_text(row.review)
    run = study(model, data[["id", "score"]], text=None, read=folder, hypotheses=2)
    rows = answer(run)
    assert set(rows.origin) == {"mined"} and set(rows.grade) <= {"estimated", "observed"}
