"""A researcher labels texts, in a sheet, in a column or on the page, and reads what came of it."""

import json
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

import armchair
from armchair.memory.records import InputError
from armchair.report.excerpts import marked
from support import reviews as inns
from support.endpoint import Endpoint
from support.reviewing import at, key, press
from support.reviews import CODEBOOK, MISSED, reviews

DATA = reviews(200, effects={"cold": -3, "thanks": 1.2, "parking": 0})
DATA = DATA.set_axis([f"row {n}" for n in range(1, 201)])
TEXTS = DATA[["review", "score"]].reset_index(drop=True)
COLD = {"cold": CODEBOOK["cold"]}


@pytest.fixture
def model(serve):
    return serve(inns.misses_one)


def mined():
    with closing(Endpoint(inns.misses_one)) as model:
        options = {"text": "review", "hypotheses": 3, "run": "run", **model.options}
        armchair.run("What makes guests like an inn?", data=TEXTS, **options)


def coded():
    with closing(Endpoint(inns.misses_one)) as model:
        armchair.table(CODEBOOK, data=TEXTS[:120], text="review", run="run", **model.options)


def filled(sheet):
    truth = DATA.set_index("review").loc[sheet.review]
    codes = {name: "cold" if "cold" in name else "parking" for name in sheet.columns[2:]}
    return sheet.assign(**{name: list(truth[trait]) for name, trait in codes.items()})


def with_labels(texts, data=TEXTS):
    return data.assign(cold=DATA.cold.where(DATA.review.isin(texts)).values[: len(data)])


def test_a_sheet_goes_out_blind_and_comes_back_as_agreement_and_a_corrected_share(seeded, cli):
    run = seeded(coded)
    assert cli("label", "run", "-o", "sheet.csv")[0] == 0
    sheet = pd.read_csv("sheet.csv")
    assert list(sheet) == ["entity", "review", "cold", "parking"] and len(sheet) == 50
    assert sheet[["cold", "parking"]].isna().all(axis=None)
    sheet = filled(sheet)
    shuffled = sheet.sample(frac=1, random_state=0).replace({"cold": {1: "Yes", 0: "n"}})
    shuffled.to_csv("sheet.csv", index=False)
    assert cli("label", "run", "-o", "sheet.csv")[0] == 2  # which would lose the labels

    code, said, _ = cli("label", "run", "sheet.csv")
    missed = sheet[sheet.review.str.contains(MISSED)]
    assert code == 0 and "50 random" in said and f"{missed.entity.iloc[0]}: you yes" in said
    cold = run.codes.set_index("code").loc["cold"]
    read = sheet.cold.mask(sheet.entity.isin(missed.entity), 0)
    assert cold.kappa == pytest.approx(cohen_kappa_score(sheet.cold, read)) and cold.kappa < 1
    assert (cold.precision, cold.recall) == (1, read.sum() / sheet.cold.sum())
    assert cold.share < cold.prevalence
    assert cold.prevalence_low < DATA.cold[:120].mean() < cold.prevalence_high
    assert set(run.disagreements.entity) == set(missed.entity)

    before = run.codes
    run.label(sheet)
    assert run.codes.equals(before)
    assert set(run.sample(30).entity).isdisjoint(sheet.entity)
    run.label(sheet.assign(cold=read))
    assert run.codes.changed[0] == len(missed)
    assert f"first given: {len(missed)}." in run.export().with_name("methods.txt").read_text()


def test_a_few_gaps_are_passed_over_and_a_half_done_sheet_goes_on(seeded):
    run = seeded(coded)
    sheet = filled(run.sample(codes="cold")).astype({"cold": object})
    sheet.loc[[3, *range(30, 50)], "cold"] = None
    sheet.loc[29, "cold"] = "?"
    run.label(sheet.drop(columns="entity"))
    cold = run.codebook()[0]
    assert (cold.labels, cold.skipped, cold.random) == (28, 2, True)
    assert list(run.sample(20, codes="cold").entity) == list(sheet.entity[30:])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.assign(cold=s.cold.where(s.cold == 1)), "a blank means not labelled"),
        (lambda s: s.assign(cold="maybe"), "'maybe' is not one of yes, no"),
        (lambda s: s.assign(cold=None, parking=None), "has no labels"),
        (lambda s: s.assign(review="Another study's text."), "no text of this run"),
        (lambda s: pd.concat([s, s[:1]]), "two rows"),
    ],
)
def test_a_bad_sheet_is_refused_whole(seeded, change, cause):
    run = seeded(coded)
    with pytest.raises(InputError, match=cause):
        run.label(change(filled(run.sample())))
    assert not run.codes.labels.any()


def test_labels_in_a_column_stand_in_the_table_and_teach_nothing(model, cli):
    data = with_labels(DATA.review[:50], TEXTS[:120])
    data.to_csv("in.csv", index=False)
    Path("codes.json").write_text(json.dumps(COLD))
    flags = ["--text", "review", "--properties", "codes.json", "--run", "run", *model.flags]
    code, said, _ = cli("table", "--data", "in.csv", "-o", "out.csv", *flags)
    assert code == 0 and "50 labelled by you" in said and "50 picked" in said
    read = DATA.cold.mask(DATA.review.str.contains(MISSED), 0)
    assert list(pd.read_csv("out.csv").cold) == [*DATA.cold[:50], *read[50:120]]
    (picked,) = armchair.open("run").codebook()
    assert picked.read == 120 and picked.recall < 1 and picked.prevalence is None

    # The model's own values in the output are not taken for labels.
    said = cli("table", "--data", "out.csv", "-o", "2.csv", "--json", "--random-labels", *flags)[1]
    (stated,) = json.loads(said)["codes"]
    assert (stated["labels"], stated["random"], stated["recall"]) == (50, True, picked.recall)
    assert stated["prevalence"] and pd.read_csv("2.csv").equals(pd.read_csv("out.csv"))

    options = {"text": "review", "run": "run", **model.options}
    fewer = armchair.table(COLD, data=with_labels(DATA.review[:20], TEXTS[:120]), **options)
    assert list(fewer.frame.cold[20:]) == list(read[20:120]) and fewer.codes.labels[0] == 20


def test_only_a_random_sample_in_a_column_checks_a_finding(model):
    def study(name, data, **options):
        options |= {"text": "review", "outcome": "score", "hypotheses": 1, "run": name}
        return armchair.run("Why?", data=data, properties=COLD, **options, **model.options)

    picked = study("picked", with_labels(DATA.review[:50]))
    assert list(picked.findings.grade) == ["estimated"] and not picked.codes.random[0]
    drawn = study("drawn", with_labels(study("plain", TEXTS).sample().review))
    assert list(drawn.findings.grade) == ["checked"] and drawn.ranked()[0].checked == 50
    assert drawn.finding("h1").tests[0].result == picked.finding("h1").tests[0].result

    armchair.resume("picked", random_labels=True, **model.options)
    assert list(picked.findings.grade) == ["checked"]
    assert "could not verify" in picked.export().with_name("methods.txt").read_text()
    with pytest.raises(InputError, match="--fill cold"):
        study("whole", with_labels(DATA.review))


def test_labels_check_a_mined_finding_and_the_export_says_how(seeded, monkeypatch, tmp_path):
    for module in ("armchair.agent.evidence.checks", "armchair.export.analyses"):
        monkeypatch.setattr(import_module(module), "MOST_COMPARED", 100)  # as with thousands
    run = seeded(mined)
    sheet = filled(run.sample())
    (change,) = run.label(sheet)
    assert (change.before.grade, change.after.grade) == ("estimated", "checked")
    assert f"For the {sheet.iloc[:, 2].sum()} of the 50 checked" in change.after.summary
    assert "kappa against you" in str(run.digest)
    assert run.answer.share[0] == run.codes.prevalence[0]

    run.export("out")
    parts = pd.read_csv("out/table.csv").set_index("entity").part
    assert set(parts[sheet.entity]) == {"confirmation"}
    methods = Path("out/methods.txt").read_text()
    for words in (
        "confirmation (120)",
        "texts alone, one-sidedly",
        "Of 50 random texts",
        "counted",
    ):
        assert words in methods
    assert "all the entities" not in methods and "another group" not in methods
    assert Path("out/answer.tex").read_text().isascii()
    exported = "".join(path.read_text(errors="ignore") for path in tmp_path.glob("out/**/*.*"))
    assert "Booking" not in exported and MISSED not in exported
    subprocess.run([sys.executable, "out/reproduce.py"], check=True, capture_output=True)
    assert "<mark>" in run.export("quoting", quotes=True).read_text()
    assert pd.read_csv("quoting/disagreements.csv").text.str.contains(MISSED).all()


def test_labels_that_disagree_take_a_finding_away(seeded):
    run = seeded(mined)
    sheet = run.sample()
    liked = DATA.score[sheet.entity] > DATA.score.median()
    (change,) = run.label(sheet.assign(**{sheet.columns[2]: list(liked)}))
    assert change.after.grade == "artefact"


def test_the_memo_speaks_of_texts(seeded, cli):
    run = seeded(mined)
    said = cli("digest", "run")[1]
    assert said.index("complain of being cold") < said.index("thanks")
    assert "armchair label RUN" in said and "Share" in said
    said += cli("findings", "run")[1]
    assert "armchair label run -o" in said and "As counted, score is higher" in said
    for words in ("row 1", "your table", "--check", "Measure", '"say', "…", "Booking"):
        assert words not in said
    assert run.command_to_read is None
    assert "Booking" not in run.digest.model_dump_json()
    thanks = run.answer[run.answer.question.str.contains("thanks")].iloc[0]
    tested = [row.entity for row in run.finding(thanks.finding).rows]
    assert thanks.share == pytest.approx(DATA.thanks[tested].mean())


def test_a_question_that_is_added_or_inherited_is_a_code(seeded, serve):
    run = seeded(mined)
    options = serve(inns.script).options
    run.steer("explain", text="Does the guest mention parking?")
    armchair.resume("run", **options)
    assert [code.prop.coded for code in run.codebook()] == [True, True]
    assert run.answer.question.iloc[-1] == "Does the guest mention parking?"

    lake = {"lake": ["Does it mention a lake?", "yes/no"]}
    options |= {"from_run": "run", "properties": lake, "hypotheses": 1, "run": "later"}
    later = armchair.run("And the lake?", **options)
    assert later.finding("h5").exposure.coded and later.finding("h5").outcome.name == "score"


def test_a_count_is_never_called_an_estimate(model, cli):
    TEXTS[:20].to_csv("in.csv", index=False)
    Path("codes.csv").write_text("name,kind,question,phrases\nthanks,binary,Thanks?,thanks\n")
    flags = ["--data", "in.csv", "--text", "review", "--properties", "codes.csv", "-o", "out.csv"]
    said = cli("table", *flags, "--run", "run", "--dry-run", *model.flags)[1]
    assert "20 texts." in said and TEXTS.review[0][:12] in said
    said += cli("table", *flags, "--run", "run", *model.flags)[1] + cli("status", "run")[1]
    assert said.count("20 counted") == 2 and "estimate" not in said and "label" not in said
    armchair.open("run").export("out")
    assert list(pd.read_csv("out/table.csv").thanks) == list(DATA.thanks[:20])


@pytest.mark.parametrize(
    ("text", "quote", "phrases", "words"),
    [
        ("Goodness. It was\nGOOD, truly.", "It was GOOD, truly.", ["good"], "GOOD"),
        ("So, it was so.", "So, it was so.", ["^so"], "So"),
        ("I can\u2019t say.", "I can\u2019t say.", ["no", "can't say"], "can\u2019t say"),
        ("Why not?", "Why not?", ["?"], "?"),
        ("服务很好。", "服务很好。", ["很 好"], "很好"),
        ("Fine. We shivered. Bye.", "We shivered.", [], "We shivered."),
    ],
)
def test_the_words_that_show_a_trait_are_marked(text, quote, phrases, words):
    before, found, after = marked(text, quote, phrases)
    assert found == words and before + found + after == " ".join(text.split())


def test_a_person_reads_a_rows_texts_and_labels_them_until_it_is_checked(seeded, view, page):
    run = seeded(mined)
    run.label(filled(run.sample(11)))  # too few to be the first look
    run.label(filled(run.sample(36)))
    page.goto(view("run"))
    row = page.get_by_role("row", name="thanks")
    expect(page.locator("mark:visible")).to_have_count(0)
    row.get_by_text("Texts", exact=True).click()
    expect(page.locator("mark:visible")).to_have_text(["thanks"] * 3, ignore_case=True)
    shown = page.locator(".excerpt:visible a").all_inner_texts()
    assert set(run.tables["texts"].set_index("entity").part[shown]) == {"exploration"}

    page.get_by_role("link", name="Label texts for").click()
    page.wait_for_load_state()
    text, aside = page.get_by_label("The text", exact=True), page.locator("#so-far")

    def is_cold():
        return DATA.set_index("review").cold[text.inner_text()]

    first = text.inner_text()
    key(page, "n" if is_cold() else "y")
    expect(page.get_by_role("status")).to_contain_text("the model had said")
    key(page, "Control+z")
    expect(text).to_have_text(first)
    key(page, "y" if is_cold() else "n")
    press(page, "I cannot tell")
    expect(aside).to_contain_text("estimated")
    stale = page.context.new_page()
    stale.goto(page.url)
    press(page, "yes" if is_cold() else "no")
    expect(aside).to_contain_text("checked")
    expect(page.get_by_role("heading", name="Where you disagree")).to_be_visible()
    press(stale, "yes")
    expect(stale.get_by_role("alert")).to_contain_text("another tab")
    (code,) = run.codebook()
    assert (code.labels, code.skipped, code.random) == (49, 1, True)


def test_a_coded_table_opens_on_its_codes(seeded, view, page):
    seeded(coded)
    page.goto(address := view("run"))
    page.get_by_role("link", name="Label texts for parking").click()
    page.wait_for_load_state()
    key(page, "n")
    page.goto(at(address, "codes"))
    expect(page.get_by_role("row", name="parking")).to_contain_text("1 random")
