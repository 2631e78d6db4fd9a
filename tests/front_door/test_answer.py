"""The table and the figure of one outcome's explanations, wherever they are shown."""

import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import armchair
from armchair.report.answering import what_is_ruled_out
from armchair.tools.progress import Reporter
from support.endpoint import Text, prompt_of
from support.reviewing import at
from support.world import beast_names, entity_of

AWKWARD = "50%_of $ & <b>"


def beasts(n=200):
    """Hunting adds ten years. Roaring only goes with hunting."""
    rng = np.random.default_rng(0)
    hunts = rng.random(n) < 0.4
    columns = {
        "hunts": hunts.astype(int),
        "roars": (hunts ^ (rng.random(n) < 0.2)).astype(int),
        AWKWARD: rng.normal(size=n).round(2),
        "home": rng.choice(["sea", "air", "land"], n),
        "weight": rng.normal(50, 9, n).round(1),
        "lifespan": (30 + 10 * hunts + rng.normal(size=n) * 4).round(1),
    }
    return pd.DataFrame(columns, pd.Index(beast_names("answer", n), name="entity"))


@pytest.fixture
def observed(serve):
    options = {"outcome": "lifespan", "covariates": "weight", "hypotheses": 4, "run": "run"}
    return armchair.run("Why?", data=beasts().reset_index(), **options, **serve().options)


def test_each_explanation_has_its_size_alone_and_together(observed):
    table, truth = observed.answer.set_index("explanation"), beasts()
    for name in ("hunts", "roars"):
        assert table.effect[name] == pytest.approx(truth.groupby(name).lifespan.mean().diff()[1])
        assert (table.grade[name], table.n[name], table.low[name] > 0) == ("observed", 200, True)
    assert table.joint_low["hunts"] < 10 < table.joint_high["hunts"]
    assert table.joint_low["roars"] < 0 < table.joint_high["roars"]
    assert f"{table.effect['hunts']:.3g} higher" in observed.finding(table.finding["hunts"]).summary

    digest = observed.digest
    opening = digest.memo[0].lines[0].text
    assert opening.startswith("In your table, lifespan is higher among")
    assert opening.endswith('2 held, but only "hunts" still shows beside the others and weight.')
    assert len(" ".join(str(line) for each in digest.memo for line in each.lines).split()) <= 250
    assert not re.search("fresh|count as|have a higher", f"{digest} {observed.ranked()}")


def test_a_row_whose_interval_excludes_no_effect_is_not_ruled_out(observed):
    table = observed.digest.answer
    said = what_is_ruled_out(table.but(rows=[row.but(grade="not_found") for row in table.rows]))
    assert said.startswith("Any difference is under") and "other" not in said
    assert "hunts" not in said and "roars" not in said


def test_a_correction_changes_the_sizes(observed):
    truth, before = beasts(), observed.answer.set_index("explanation")
    observed.correct(truth.index[truth.hunts == 1][0], "lifespan", 20, "A slip")
    after = observed.answer.set_index("explanation")
    assert after.effect["hunts"] < before.effect["hunts"]
    observed.correct(truth.index[0], "weight", 99, "A slip")
    assert observed.answer.joint_effect[0] != after.joint_effect["hunts"]


def test_every_view_has_the_same_table(observed, cli, view, page):
    folder, lines = observed.export().parent, observed.digest.answer.lines
    exported = pd.read_csv(folder / "answer.csv")
    assert exported.effect.tolist() == pytest.approx(observed.answer.effect.tolist())
    assert list(pd.read_csv(folder / "table.csv"))[:2] == ["entity", "part"]
    figure = " ".join(ElementTree.parse(folder / "answer.svg").getroot().itertext())
    latex = (folder / "answer.tex").read_text(encoding="utf-8")
    assert r"50\% of \$ \& \textless{}b\textgreater{}" in latex
    texts = [cli("digest", "run")[1], (folder / "findings.md").read_text(encoding="utf-8")]
    for _, _, alone, together, _ in lines:
        assert all(alone in text and together in text for text in (*texts, latex.replace("$", "")))
        assert alone in figure
    for address in ((folder / "index.html").absolute().as_uri(), at(view("run"), "")):
        page.goto(address)
        expect(page.locator(".forest circle")).to_have_count(4)
        assert page.locator(".forest b").count() == 0
    page.locator(".forest").get_by_role("link").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("hunts")
    assert "forest" in observed._repr_html_()
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(folder / "reproduce.py", run_name="__main__")


@pytest.mark.parametrize("outcome", ["hunts", "home"])
def test_a_yes_or_no_or_a_category_differs_in_percentage_points(serve, outcome):
    truth = beasts().assign(home=lambda t: np.where(t.roars, t.home, "sea"))
    options = {"outcome": outcome, "hypotheses": 5, **serve().options}
    run = armchair.run("Why?", data=truth.reset_index(), **options)
    row = run.answer.set_index("explanation").loc["roars"]
    shares = (truth[outcome] == {"hunts": 1, "home": "sea"}[outcome]).groupby(truth.roars).mean()
    assert row.effect == pytest.approx(shares.diff()[1])
    assert f"(by {abs(row.effect) * 100:.0f} percentage points)" in str(run.digest)


class Tables(Reporter):
    def __init__(self):
        self.shown = []

    def table(self, text):
        self.shown.append(text)


def test_the_table_fills_in_and_its_export_can_start_another_run(serve):
    truth, tables = beasts(90), Tables()
    asked = {name: [f"Is it so that it {name}?", "yes/no"] for name in ("hunts", "roars")}
    asked |= {name: [f"What is its {name}?", "number"] for name in ("weight", "lifespan")}

    def script(body):
        for name, (question, kind) in asked.items():
            if f"Question: {question}" in prompt_of(body):
                value = truth[name][entity_of(body)]
                return {"value": float(value) if kind == "number" else bool(value)}
        return {"value": False} if "Entity: " in prompt_of(body) else Text("No idea.")

    options = {"outcome": "lifespan", "hypotheses": 3, **serve(script).options}
    names = list(truth.index)
    run = armchair.run("Why?", entities=names, properties=asked, reporter=tables, **options)
    assert [re.search(r"hunts +(\d+)", text)[1] for text in tables.shown[:2]] == ["30", "60"]
    assert "minute" in tables.shown[0] and "under way" in tables.shown[0] and not tables.shown[2]

    run.export("out")
    again = armchair.table("out/codebook.csv", entities=names[:2], **serve(script).options)
    assert set(asked) < set(again.frame)
    sides = {"exposure": "hunts", "outcome": "lifespan", "data": Path("out/table.csv")}
    assert armchair.test("So", **sides, **serve(script).options).ranked()[0].grade == "estimated"


def test_every_row_of_a_category_outcome_is_on_the_first_screen(serve, view, page):
    data = beasts()
    data["fins"], data["wings"] = (data.home == "sea").astype(int), (data.home == "air").astype(int)
    data = data[["fins", "wings"]].mul(1 - data.hunts, axis=0).assign(home=data.home)
    options = {"outcome": "home", "hypotheses": 2, "run": "run", **serve().options}
    digest = armchair.run("Why?", data=data.reset_index(), **options).digest
    assert len(digest.answer.rows) == 1
    assert "Of 2 explanations, 1 held for this" in str(digest)
    assert "1 more held for another home." in str(digest)
    page.goto(view("run"))
    assert sorted(page.get_by_role("rowheader").all_inner_texts()) == ["fins", "wings"]
