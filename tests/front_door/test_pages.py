"""What the pages show, and how things are found on them, in a real browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import armchair
from armchair.memory.records import Call, Cell, Property, Reading
from armchair.memory.store import Store
from armchair.report.cells import cell_text
from armchair.report.derivation import of_a_reply
from support import reviewing, world
from support.reviewing import POPULATION, at, press


def test_a_finding_shows_the_values_and_the_scope_that_were_tested(seeded, view, page, cli):
    run = seeded(reviewing.adjusted)
    reviewing.rewrite_estimates("fast")
    row = run.finding("h1").rows[0]
    page.goto(at(view("run"), "findings/h1"))
    shown = page.get_by_role("row", name=row.entity)
    assert row.exposure.value >= POPULATION
    expect(shown).to_contain_text(f"{row.exposure.value:,.0f}")
    expect(shown).to_contain_text("~yes (81.25% yes)" if row.outcome.value else "~no (18.75% yes)")
    expect(page.get_by_role("columnheader")).to_have_text(
        ["Entity", "people", "fast", "age", "altitude", "Part"]
    )
    page.goto(run.export().absolute().as_uri())
    for text in (page.locator("figcaption").inner_text(), cli("findings", "run", "h1")[1]):
        assert "333" in text
        assert "allows for age" in text


@pytest.mark.parametrize(
    ("kind", "cell", "text"),
    [
        ("number", {"value": 41735219, "origin": "table"}, "41,735,219"),
        ("number", {"value": 0.123456789, "origin": "source"}, "0.123456789"),
        ("number", {"value": 1987, "origin": "person"}, "1987"),
        ("ordinal", {"value": 4, "expected": 3.71, "origin": "model"}, "~4 (mean 3.71)"),
        ("binary", {"value": 1, "expected": 0.996, "origin": "model"}, "~yes (99.6% yes)"),
        ("binary", {"state": "not_stated", "origin": "model"}, "not stated"),
    ],
)
def test_a_cell_is_shown_in_full(kind, cell, text):
    cell = Cell(**{"id": "", "entity_id": "", "property_id": "", "state": "given"} | cell)
    assert cell_text(cell, Property.define(name="x", kind=kind, question="")) == text


def test_a_checked_point_moves_to_its_truth_and_leads_to_both_cells(seeded, view, page):
    rows = seeded(reviewing.sourced).finding("h1").rows
    page.goto(at(view("run"), "findings/h1"))
    expect(page.locator(".plot .move")).to_have_count(12)
    for row in (row for row in rows if all(row.checks)):
        move = page.get_by_role("link", name=f"{row.entity}:").locator(".move")
        start, end = (float(move.get_attribute(name)[:-1]) for name in ("x1", "x2"))
        assert (end > start) == (row.checks[0].value > row.exposure.value)
    page.locator(".plot .checked").last.click()
    expect(page.locator("tr:target").get_by_role("link")).to_have_count(2)
    expect(page.locator("tr:target")).to_be_in_viewport()


def test_a_search_covers_all_that_a_finding_shows(seeded, view, browser):
    run = seeded(reviewing.adjusted)
    name = run.finding("h1").rows[0].entity
    run.steer("note", "h1", "Ask Zoë")
    run.correct(name, "people", 5, "an almanac")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(at(view("run"), "findings"))
        for words in (
            name.upper(),
            "altitude",
            "faster than most",
            "zoe",
            "almanac",
            "age unicorn",
        ):
            page.get_by_label("Search").fill(words)
            press(page, "Show")
            expect(page.locator(".finding")).to_have_count(int("unicorn" not in words))


def test_on_a_phone_a_plot_is_legible_and_a_table_keeps_its_headers(seeded, view, page):
    seeded(reviewing.adjusted)
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto(at(view("run"), "findings/h1"))
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.locator(".plot").bounding_box()["height"] > 280
    assert page.locator(".plot text").first.bounding_box()["height"] >= 12
    table = page.get_by_role("region", name="The entities")
    table.evaluate("table => { table.scrollIntoView(); table.scrollTo(999, 9999) }")
    assert table.evaluate("table => table.scrollLeft") > 0
    expect(page.get_by_role("columnheader", name="Part")).to_be_in_viewport()
    expect(table.get_by_role("rowheader").last).to_be_in_viewport(ratio=0.9)


def test_a_verdict_lasts_and_shows_in_another_tab_unasked(seeded, view, page):
    run = seeded(reviewing.plain)
    page.goto(view("run"))
    page.get_by_role("link", name="Tree").click()
    page.get_by_role("link", name=run.finding("h1").claim).click()
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("A note").fill("Half a thou")
    press(page, "Accept")
    expect(other.get_by_text("Your verdict: accepted")).to_be_visible()
    other.keyboard.type("ght")
    press(other, "Leave note")
    assert [(c.action, c.text) for c in run.status.commands] == [
        ("accept", ""),
        ("note", "Half a thought"),
    ]


def test_the_memo_comes_first_wherever_a_run_is_read(seeded, view, page, cli):
    run = seeded(reviewing.sourced)
    answer, trust = run.digest.memo[0], run.finding("h1").track_record[0]
    for address in (view("run"), run.export().absolute().as_uri()):
        page.goto(address)
        expect(page.get_by_role("heading", level=2).first).to_have_text(answer.title)
        expect(page.get_by_text(trust)).to_be_visible()
    markdown = (run.path / "export" / "findings.md").read_text(encoding="utf-8")
    for text in (cli("digest", "run")[1], markdown, run._repr_html_()):
        assert text.index(answer.lines[0].text) < text.index(run.finding("h1").claim)
    assert trust in cli("findings", "run", "h1")[1]


def test_a_follow_up_that_failed_says_why_and_what_to_do(seeded, view, page):
    run = seeded(reviewing.plain)
    command = run.steer("follow", "h1")
    with Store(run.path / "run.duckdb") as store:
        store.update(command, state="failed", response="That pair has been tried.")
    page.goto(at(view("run"), "findings/h1"))
    expect(page.locator("#commands")).to_contain_text("has been tried. Give a claim to follow")


HOMES = [f"{kind} broadleaf and mixed forests" for kind in ("Temperate", "Tropical", "Upland")]


def test_a_person_reads_the_answer_follows_its_rows_and_adds_one(serve, view, page):
    names = ["Niger", "Nigeria", *world.beast_names(5, 43)]
    data = pd.DataFrame({"entity": names, "lifespan": [world.traits(n)["lifespan"] for n in names]})
    data["home"] = [None, *(HOMES * 15)[1:]]  # so Niger has cells, but no place in that finding
    weight = {"weight": ["How heavy is this beast?", "number"]}
    given = {"data": data, "properties": weight, "outcome": "lifespan", "hypotheses": 2}
    run = armchair.run("Why do beasts live long?", run="run", **given, **serve().options)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(address := view("run"))
    for passage in (run.digest.memo[0], run.digest.trust):
        expect(page.get_by_text(passage.lines[0].text)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_label("Add an explanation").fill("have more spots")
    press(page, "Add the row")
    expect(page.locator("#added")).to_contain_text("waits for armchair resume")
    armchair.resume("run")
    expect(page.get_by_role("row", name="more spots")).to_contain_text("not found")
    press(page, "Check more spots")
    expect(page.get_by_label("How many spots")).to_be_focused()

    page.goto(address)
    page.get_by_role("link", name="Cells of have home").click()
    expect(page.get_by_role("heading", name="The entities")).to_be_in_viewport()
    labels = [page.locator(".names").get_by_text(home).bounding_box() for home in HOMES]
    ends = [end for box in labels for end in (box["x"], box["x"] + box["width"] - 1)]
    assert [0, *ends, 360] == sorted([0, *ends, 360])

    page.get_by_role("link", name="Findings").click()
    for name, other in (("niger", "spots"), ("Nigeria", "home")):  # an added row lacks Nigeria
        page.get_by_label("Search").fill(name)
        press(page, "Show")
        expect(page.locator(".finding")).to_have_count(2)
        expect(page.locator(".finding", has_text=other)).to_have_count(1)


def test_a_converted_value_says_how_it_came_from_the_reply(serve, view, page):
    asked = {"weight": ["How heavy is it, in kg?", "number"]}
    options = serve(lambda body: {"value": "2 tonnes"}).options
    armchair.table(entities=["Walrus"], properties=asked, run="run", **options)
    page.goto(at(view("run"), "tables"))
    page.get_by_role("link", name="~2").click()
    expect(page.get_by_text("Converted to the column's unit")).to_contain_text(
        re.compile("is 2,?000")
    )


@pytest.mark.parametrize(
    ("reply", "value", "steps"),
    [
        (" 14 days", 14, []),
        (" 2 weeks", 14, ["is 14 days"]),
        (" 1-3 weeks", 14, ["its middle, 2", "is 14 days"]),
        (" 2 weeks", 16, ["is 14 days", "likely answers, 16"]),
    ],
)
def test_each_step_from_a_reply_to_its_value_is_told(reply, value, steps):
    prop = Property.define(name="gestation", kind="number", question="How long?", unit="days")
    call = Call(id="", key="", model="", purpose="", request={"is_an_amount": True}, reply=reply)
    said = of_a_reply(Reading(state="estimated", value=value), call, prop)
    assert said.count(".") == len(steps)
    assert all(f"{step}." in said for step in steps)
