"""A person checks and corrects cells, in a real browser."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from armchair.agent.evidence.checks import Checking
from armchair.memory.records import Entity
from armchair.memory.store import Store
from armchair.review import checking
from support import reviewing
from support.reviewing import PLAIN, at, key, press


def start(page, view):
    page.goto(at(view("run"), "findings/h1"))
    press(page, "Check cells")


def asked(page):
    return page.get_by_role("heading", level=2).first.inner_text()


def answer(page, value):
    page.get_by_label("is it?").fill(str(value))
    key(page, "Enter")


def test_a_person_checks_a_finding_to_its_grade_and_can_take_it_back(seeded, view, page):
    run = seeded(reviewing.plain)
    start(page, view)
    answer(page, "huge")
    expect(page.get_by_role("alert")).to_contain_text("'huge' is not a value of size")
    expect(page.get_by_label("How big is it?")).to_have_value("huge")
    with Store(run.path / "run.duckdb", owner=True) as store:  # quicker than typing them all
        for id, prop in Checking(store, "h1").progress().waiting[:22]:
            truth = PLAIN.truth.loc[store.get(Entity, id).name, prop.name]
            checking.check(store, "h1", id, prop.id, str(truth))
    page.goto(page.url)
    for column in ("size", "speed"):
        name = asked(page)
        assert f"{PLAIN.believed.loc[name, column]:g}" not in page.inner_text("main")
        assert run.finding("h1").grade == "estimated"
        answer(page, PLAIN.truth.loc[name, column])
    expect(page.get_by_text("At 12:")).to_be_visible()
    checked = run.finding("h1")
    assert checked.grade == "checked"

    key(page, "Control+z")
    assert (run.finding("h1").grade, run.finding("h1").share_checked) == ("estimated", 0)
    answer(page, PLAIN.truth.loc[name, "speed"])
    assert (run.finding("h1").grade, run.finding("h1").effect) == ("checked", checked.effect)
    expect(page.get_by_text("At 12:")).to_have_count(1)


def test_the_keyboard_answers_skips_and_undoes_beside_a_passage(seeded, view, page):
    run = seeded(reviewing.adjusted)
    source = {"quote": "It outruns <b>hares</b>.", "address": "a.txt", "credit": "A Bestiary"}
    reviewing.rewrite_estimates("fast", **source)
    start(page, view)
    expect(page.get_by_role("blockquote")).to_have_text(source["quote"])
    expect(page.get_by_text("A Bestiary")).to_be_visible()
    assert "% yes" not in page.content()
    names = []
    for pressed in ("y", "?", "n"):
        names.append(asked(page))
        key(page, pressed)
    expect(page.get_by_role("status")).to_contain_text("you gave no")
    for name in names[:0:-1]:
        key(page, "Control+z")
        assert asked(page) == name
    checks = {row.entity: row.checks[1].value for row in run.finding("h1").rows if row.checks[1]}
    assert checks == {names[0]: 1}
    page.get_by_role("link", name="Back to the finding").click()
    expect(page.get_by_role("row", name=names[1])).to_contain_text(source["quote"])


def test_a_stale_tab_keeps_what_was_typed_and_undoes_nothing(seeded, view, page):
    run = seeded(reviewing.plain)
    start(page, view)
    name, stale = asked(page), page.context.new_page()
    stale.goto(page.url)
    answer(page, 70)
    answer(stale, 80)
    expect(stale.get_by_role("alert")).to_contain_text("another tab")
    expect(stale.get_by_label("What you typed")).to_have_value("80")
    press(stale, "Save this instead")
    key(page, "Control+z")  # of the answer that was replaced
    expect(page.get_by_role("alert")).to_contain_text("has changed")
    answer(page, 90)
    key(stale, "Control+z")  # of what is no longer the last answer
    expect(stale.get_by_role("alert")).to_contain_text("another tab")
    assert [*run.tables["entities"].set_index("entity").loc[name, ["size", "speed"]]] == [80, 90]


def test_a_correction_is_saved_once_and_never_from_a_stale_tab(seeded, view, page):
    run = seeded(reviewing.sourced)
    row = next(row for row in run.finding("h1").rows if all(row.checks))
    page.goto(at(view("run"), "findings/h1"))
    page.get_by_title(f"speed of {row.entity}").click()
    expect(page.get_by_label("Prompt")).to_contain_text(f"Entity: {row.entity}")
    stale = page.context.new_page()
    stale.goto(page.url)
    for tab, value in ((page, "107"), (stale, "108")):
        tab.get_by_label("The right value").fill(value)
        tab.get_by_label("Reason").fill("<b>I timed it</b>")
        press(tab, "Save correction")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Saved.")
    expect(page.get_by_text("Reason: <b>I timed it</b>")).to_have_count(1)
    expect(stale.get_by_role("alert")).to_contain_text("has changed")
    expect(stale.get_by_label("The right value")).to_have_value("108")

    page.get_by_role("link", name="Back to the finding").click()
    shown = page.get_by_role("row", name=row.entity)
    expect(shown).to_contain_text("✔ 107")
    expect(shown).not_to_contain_text(f"{row.checks[1].value:g}")
    expect(page.get_by_text("entities were checked")).to_have_count(1)
    page.get_by_role("link", name="Tables").click()
    page.goto(f"{page.url}?page={PLAIN.names.index(row.entity) // 50}")
    expect(page.get_by_role("link", name="✎ 107")).to_be_visible()


def test_a_double_click_saves_once_and_a_restart_loses_nothing(seeded, view, page):
    run = seeded(reviewing.plain)
    page.goto(at(view("run"), "findings/h1"))
    form = {"once": page.locator("[name=once]").last.input_value(), "action": "note"}
    for seen in range(2):  # both halves reach the server
        assert page.request.post(page.url, form=form | {"text": "Wings", "seen": seen}).ok
    page.reload()
    press(page, "Accept")
    page.get_by_role("button", name="Accept").hover()
    page.mouse.down(click_count=2)  # or the second lands on the next page
    page.mouse.up(click_count=2)
    page.get_by_label("A note").fill("Wings")

    view.stop()
    port = urlsplit(page.url).port
    address = view("run", port)
    expect(page.get_by_role("alert")).to_contain_text(f"--port {port}")
    page.get_by_role("button", name="Leave note").click()
    expect(page.get_by_role("alert")).to_be_focused()
    refused = page.request.post(page.url, form={"text": "<b>Wings"})
    assert (refused.status, "&lt;b&gt;Wings" in refused.text()) == (403, True)
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Open the address")
    assert page.request.get(address).ok
    page.reload()
    press(page, "Leave note")
    said = [(c.action, c.text) for c in run.status.commands]
    assert said == [("note", "Wings"), ("accept", ""), ("note", "Wings")]


def test_each_tabs_limit_is_set_or_refused_in_the_pages_words(seeded, view, page):
    run, address = seeded(reviewing.plain), view("run")
    tabs = [page, *(page.context.new_page() for _ in range(2))]
    for tab in tabs:
        tab.goto(address)
        tab.get_by_text("Change the limits").click()
    for typed, told in (("", "Fill in the limit"), ("0", "Calls cannot be 0. Give a whole number")):
        page.get_by_label("Calls now").fill(typed)
        press(page, "Set limits")
        expect(page.get_by_role("alert")).to_contain_text(told)
    for tab, calls in zip(tabs, (700, 800, 700), strict=True):
        tab.get_by_label("Calls now").fill(str(calls))
        press(tab, "Set limits")
        expect(tab.get_by_role("status")).to_contain_text(f"calls {calls}")
        assert run.status.call_limit == calls
    assert "--call" not in tab.inner_text("main")


def test_the_scale_is_given_and_a_skip_passes_over_the_whole_entity(seeded, view, page):
    seeded(reviewing.plain)
    start(page, view)
    expect(page.get_by_text(re.compile(r"from about \d\d to 1\d0"))).to_be_visible()
    first = asked(page)
    key(page, "?")
    assert asked(page) != first
