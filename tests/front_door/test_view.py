"""The review page, in a real browser."""

import re
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from playwright.sync_api import expect

import armchair
from armchair.memory.records import EndpointError, RunInfo, Spend
from armchair.memory.store import Store
from armchair.tools.models import budget
from support import crowd, forest, reviewing, world
from support.endpoint import Failure
from support.reviewing import press


def test_a_person_follows_and_steers_a_live_run_without_a_reload(serve, view, page):
    started, steered = threading.Event(), threading.Event()

    def script(body):
        started.set()
        steered.wait(0.3)
        return world.script(body)

    options = {"run": "r", "hypotheses": 1, "sample_size": 60, "concurrency": 1}
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(armchair.run, "What of beasts?", **options, **serve(script).options)
        try:
            assert started.wait(60)
            page.goto(view("r"))
            expect(page.locator("#spend")).not_to_have_text(page.locator("#spend").inner_text())
            box = page.get_by_label("A hypothesis")
            box.fill("Beasts that glow are fiercer")
            press(page, "Pause")
            page.get_by_text("Change the limits").click()
            page.get_by_label("Calls now").fill("4321")
            press(page, "Set limits")
            expect(box).to_have_value("Beasts that glow are fiercer")
            press(page, "Test it")
            expect(box).to_be_empty()
            expect(page.locator("#spend")).to_contain_text("of 4,321 calls")
            expect(page.locator("#progress")).to_contain_text("Paused")
            press(page, "Continue")
            box.fill("Still typing")
            place = box.bounding_box()
        except BaseException:
            armchair.open("r").steer("stop")
            raise
        finally:
            steered.set()
        run = work.result(120)
    expect(page.get_by_role("link", name=re.compile("glow")).first).to_be_visible()
    expect(page.get_by_text("new or regraded since your last visit")).to_be_visible()
    expect(page.locator("#state")).to_contain_text("Finished")
    expect(page.locator("#commands").get_by_text("taken up")).to_have_count(4)
    expect(box).to_have_value("Still typing")
    expect(box).to_be_focused()
    assert box.bounding_box() == pytest.approx(place, abs=2)
    assert [c.action for c in run.status.commands] == ["pause", "budget", "add", "continue"]


def test_a_page_that_is_up_to_date_is_told_so_without_opening_the_run(seeded, view, monkeypatch):
    run = seeded(reviewing.plain)
    base = f"{admitted(view('run'))}runs/run/"
    version = re.search(r'data-version="(\w+)"', fetch(base)[1])[1]
    with monkeypatch.context() as patch:
        patch.setattr(duckdb, "connect", None)
        assert fetch(f"{base}pulse?version={version}") == (204, "")
    run.steer("accept", "h1")
    assert fetch(f"{base}pulse?version={version}")[0] == 200


def test_time_spent_paused_does_not_count_against_the_hours(monkeypatch):
    now = [1.0]
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: now[0]))
    hour = budget.Budget(Spend(), None, None, 1, lambda *_: None)
    for paused, seconds in ((False, 900), (True, 9000), (True, 9000), (False, 900)):
        hour.pause(paused)
        now[0] += seconds
    assert hour.share_used() == 0.5


def test_a_person_vetoes_a_split_and_suggests_another(serve, view, page):
    run = forest.grown(serve(forest.script))
    page.goto(view("r"))
    expect(page.get_by_text("accuracy is 1.00")).to_be_visible()
    page.get_by_text("or veto").first.click()
    press(page, "Veto the split at n1")
    page.get_by_text("or grow").click()
    page.get_by_label("A feature for n1").fill(forest.QUESTIONS["wings"])
    press(page, "Suggest it")
    expect(page.get_by_text("Veto the split")).to_have_count(0)
    armchair.resume(run.path)
    expect(page.locator("#n1 b").first).to_have_text(forest.QUESTIONS["wings"])


def test_a_surveys_pages_say_that_its_people_are_simulated(serve, view):
    run = armchair.survey("Who likes what?", run="r", hypotheses=1, **serve(crowd.script).options)
    base, cell = f"{admitted(view('r'))}runs/r/", run.finding("h1").rows[0].outcome
    for path in ("", "findings", "findings/h1", "tables"):
        assert "simulated" in fetch(base + path)[1]
    assert "Check cells" not in fetch(f"{base}findings/h1")[1]
    assert "Strongly agree" in fetch(f"{base}cells/{cell.entity_id}/{cell.property_id}")[1]


_CLIENT = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())


def admitted(address):
    assert fetch(address.partition("?")[0])[0] == fetch(f"{address}x")[0] == 403
    assert fetch(address)[0] == 200
    return address.partition("?")[0]


def fetch(url, data=None, **headers):
    try:
        with _CLIENT.open(urllib.request.Request(url, data, headers)) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def test_other_sites_are_refused_and_only_web_addresses_are_links(seeded, view):
    run = seeded(reviewing.plain)
    base = f"{admitted(view('run'))}runs/run/"
    assert fetch(base, Host="example.org")[0] == 403
    assert fetch(f"{base}findings/h1", b"action=reject", Origin="http://example.org")[0] == 403
    assert run.finding("h1").verdict == ""
    assert fetch(f"{base}findings/h7")[0] == fetch(f"{base}cells/a/b")[0] == 404

    queue = fetch(f"{base}findings/h1/check", b"action=start")[1]
    entity, prop = (
        queue.split(f'name="{name}" value="')[1][:20] for name in ("entity", "property")
    )
    answer = f"entity={entity}&property={prop}&value=5&where=javascript:alert(1)".encode()
    assert [fetch(f"{base}findings/h1/check", answer)[0] for _ in range(2)] == [200, 409]
    cell = fetch(f"{base}cells/{entity}/{prop}")[1]
    assert "javascript:alert(1)" in cell
    assert 'href="javascript' not in cell


def test_empty_failed_and_killed_runs_have_helpful_pages(serve, view):
    address = admitted(view(None))
    assert "There is no run" in fetch(address)[1]
    with pytest.raises(EndpointError):
        armchair.run("What of beasts?", run="runs/failed", **serve(lambda b: Failure(401)).options)
    for name in ("killed", "empty"):
        Path("runs", name).mkdir()
        with Store(Path("runs", name, "run.duckdb")) as store:
            if name == "killed":
                store.add(RunInfo(command="run", question="<i>Why?</i>", settings={}))
    assert "&lt;i&gt;Why?" in fetch(address)[1]
    assert "needs a key" in fetch(f"{address}runs/failed/")[1]
    assert "armchair resume runs/killed" in fetch(f"{address}runs/killed/")[1]
    assert "stopped before it began" in fetch(f"{address}runs/empty/")[1]
    for path in ("findings", "tree", "tables"):
        assert fetch(f"{address}runs/killed/{path}")[0] == 200
