"""Wikimedia's limits, lags and outages."""

import asyncio
import json
import time
from pathlib import Path

import pandas as pd
import pytest

from armchair.memory.records import InputError, SourceUnavailable
from armchair.tools.wikimedia import turns
from benchmarks.reading.stand_in import HUMAN, NOBEL_PRIZE, OWN_CONTACT, TIMEOUTS, Item
from support.endpoint import purpose_of
from support.wikimedia import COLUMNS, LAUREATES, PRIZE, namesake, poet, script, titles_for

FAULTS = {
    "outage": (503, {}, "down"),
    "429": (429, {"Retry-After": "0"}, "<html>Too many requests</html>"),
    "timeout in a 200": TIMEOUTS["in a 200"],
    "lag in a 200": (200, {}, json.dumps({"error": {"code": "maxlag", "info": "Waiting"}})),
    "another server's page": (200, {}, "{}"),
}


def names_of(poets):
    return [each.label for each in poets]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_leaves_cells_unread_and_exits_with_1(wiki, serve, cli, fault):
    poets = [poet(number) for number in range(51)]
    server, last = wiki(*poets), poets[-1].label
    Path("names.txt").write_text("\n".join(names_of(poets)))
    Path("ask.json").write_text(json.dumps({"birth_year": COLUMNS["birth_year"]}))
    command = "table --entities names.txt --properties ask.json --read wikipedia -o o.csv --run run"
    server.fault = lambda asked: (
        FAULTS[fault] if asked.get("titles") == last and asked["prop"] != "pageprops" else None
    )
    code, _, said = cli(*command.split(), *serve(script).flags)
    assert code == 1 and "Wikipedia did not answer" in said and "armchair resume run" in said
    assert list(pd.read_csv("o.csv")["birth_year"].fillna(0)) == [*range(1800, 1850), 0]
    server.fault = lambda asked: None
    assert cli("resume", "run")[0] == 0
    assert list(pd.read_csv("o.csv")["birth_year"]) == list(range(1800, 1851))


async def test_a_hundred_entities_are_linked_and_read_in_twelve_requests(wiki, bench_with):
    poets = [poet(number, f"Ann Voss{number}") for number in range(100)]
    server = wiki(*poets, *(namesake(n, name) for n, name in enumerate(names_of(poets))))
    names = [name.replace(" ", " B. ") for name in names_of(poets)]  # two spellings to try for each
    assert await titles_for(bench_with, names) == names_of(poets)
    assert len(server.requests) <= 12


async def test_articles_that_overflow_one_reply_come_in_the_next(wiki, bench_with):
    poets = [poet(number) for number in range(7)]
    server = wiki(*poets)
    server.largest_reply = 3 * len(poets[0].text)
    assert await titles_for(bench_with, names_of(poets)) == names_of(poets)
    assert sum("rvprop" in asked for asked, _ in server.requests) == 3


async def test_a_query_about_too_many_items_is_halved(wiki, bench_with):
    poets = [poet(number) for number in range(8)]
    server = wiki(*poets)

    def slow(asked):
        items = sum(f"wd:{each.id}" in asked.get("query", "") for each in poets)
        return TIMEOUTS["QLever's"] if items > 2 else None

    server.fault = slow
    assert await titles_for(bench_with, names_of(poets)) == names_of(poets)


async def test_the_query_services_lag_holds_up_no_read(wiki, bench_with):
    server = wiki(poet(1))
    server.lagging = True
    async with bench_with(sample_from="wikidata") as (bench, _):
        for singular in ("Quill Prize winner", "Quill Prize for Verse winner"):
            assert (await bench.frame.draw(LAUREATES.but(singular=singular), 10, 0)).entities
    assert ["maxlag" in asked for asked, _ in server.requests if "action" in asked] == [1, 0, 0]


async def test_a_busy_search_is_tried_again(wiki, bench_with):
    wiki(poet(1)).busy_searches = 2
    assert await titles_for(bench_with, ["Poet Number1"]) == ["Poet Number1"]


async def test_requests_say_who_asks_and_are_not_repeated_by_a_later_run(wiki, bench_with):
    server = wiki(poet(1))
    await titles_for(bench_with, ["Poet Number1"])
    sent = list(server.requests)
    assert await titles_for(bench_with, ["Poet Number1"]) == ["Poet Number1"]
    assert server.requests == sent
    assert all(a.startswith("armchair/") and f"({OWN_CONTACT}) aiohttp/" in a for _, a in sent)
    assert all(asked["maxlag"] == "5" for asked, _ in sent if "action" in asked)


@pytest.mark.parametrize(
    ("contact", "problem"),
    [
        ("you@example.org", "a placeholder"),
        ("<Ann@mail.Example.com>", "a placeholder"),
        ("https://example.net/me", "a placeholder"),
        ("your.email@armchair.internal", "a placeholder"),
        ("ann@yourdomain.com", "a placeholder"),
        ("ann@host.invalid", "a placeholder"),
        ("YOUR_EMAIL", "no email or web address"),
    ],
)
async def test_a_contact_of_nobody_is_refused(wiki, bench_with, monkeypatch, contact, problem):
    server = wiki(poet(1))
    monkeypatch.setenv("ARMCHAIR_CONTACT", contact)
    with pytest.raises(InputError, match=f"ARMCHAIR_CONTACT holds {problem}"):
        await titles_for(bench_with, ["Poet Number1"])
    assert not server.requests


@pytest.mark.parametrize("contact", ["young@counterexample.internal", "Lab (www.test.internal/a)"])
async def test_a_contact_that_only_looks_like_one_is_sent(wiki, bench_with, monkeypatch, contact):
    server = wiki(poet(1))
    monkeypatch.setenv("ARMCHAIR_CONTACT", contact)
    await titles_for(bench_with, ["Poet Number1"])
    assert contact in server.requests[0][1]


async def test_runs_together_keep_the_robot_policy(wiki, bench_with, monkeypatch):
    server = wiki(poet(1), poet(2))
    server.policed = True
    monkeypatch.setattr(turns, "MINUTE", 60)
    names = ["Poet Number1", "Poet Number2"]
    found = await asyncio.gather(*(titles_for(bench_with, [name]) for name in names))
    assert found == [[name] for name in names]
    assert len(server.requests) >= 10 and not server.breaches


async def test_without_a_contact_runs_share_ten_requests_a_minute(wiki, bench_with, monkeypatch):
    server, times = wiki(*map(poet, range(3))), []
    server.fault = lambda asked: times.append(time.monotonic())
    monkeypatch.delenv("ARMCHAIR_CONTACT")
    monkeypatch.setattr(turns, "MINUTE", 3)
    for number in range(3):
        await titles_for(bench_with, [f"Poet Number{number}"])
    assert times[10] - times[0] >= 3


async def test_a_long_refusal_is_heeded_by_the_next_run(wiki, bench_with):
    server = wiki(poet(1))
    server.fault = lambda asked: (429, {"Retry-After": "3600"}, "Too many requests")
    for _ in range(2):
        with pytest.raises(SourceUnavailable, match=r"too many requests|a wait of 3\d{3} seconds"):
            await titles_for(bench_with, ["Poet Number1"])
    assert len(server.requests) == 1


def sweep(endpoint, frame):
    """Of a lifespan, over two columns: when each was born, and one that no article states."""
    shoes = {"shoe_size": ["What was this poet's shoe size?", "30-50"]}
    Path("ask.json").write_text(json.dumps(COLUMNS | shoes))
    return [
        *("run", "Why do some Nobel laureates live longer?", "--hypotheses", 2, "--run", "run"),
        *("--properties", "ask.json", "--outcome", "lifespan", "--sample-size", 60),
        *("--sample-from", frame, "--read", "wikipedia", *endpoint.flags),
    ]


def nobel_script(body):
    if purpose_of(body) == "scope":
        return {"plural": "Nobel laureates", "singular": "Nobel laureate", "realm": "people"}
    return script(body) if purpose_of(body) in ("cell", "span") else {"value": False}


def test_a_question_about_nobel_laureates_is_answered_on_a_bad_day(wiki, serve, cli, monkeypatch):
    honours = {"P31": [HUMAN], "P166": ["Q38104", PRIZE]}
    server = wiki(
        Item(NOBEL_PRIZE, "Nobel Prize", language="mul"),
        Item("Q38104", "Nobel Prize in Physics", links={"P31": [NOBEL_PRIZE]}),
        *(Item(f"Q{7000 + n}", f"Nobel {n}") for n in range(30)),
        *(poet(n, links=honours, ranks={PRIZE: "preferred"}, sitelinks=3 + n) for n in range(82)),
    )
    server.lagging = server.policed = True
    server.busy_searches, server.least_floor, server.largest_reply = 1, 5, 3000
    monkeypatch.setattr(turns, "MINUTE", 60)
    code, memo, said = cli(*sweep(serve(nobel_script), "wikidata"))
    assert code == 0 and not server.breaches and len(server.requests) <= 12
    assert "A random 60 of the 80 Nobel laureates" in said and "at least 5 Wikimedia sites" in said
    finding, *others = json.loads(cli("findings", "run", "--json")[1])
    assert (finding["exposure"]["name"], finding["n"]) == ("birth_year", 60)
    assert [each["grade"] for each in others] == ["unmeasurable"]
    assert finding["grade"] == "estimated" and finding["effect"] < -0.8
    assert "lifespan" in memo and "birth year" in memo and finding["id"] in memo


def test_a_run_that_can_draw_no_sample_exits_with_1_and_resumes(wiki, serve, cli):
    server = wiki(*map(poet, range(40)))
    server.fault = lambda asked: FAULTS["outage"]
    code, _, said = cli(*sweep(serve(nobel_script), f"wikidata:{PRIZE}"))
    assert code == 1 and "No sample is drawn yet" in said
    server.fault = lambda asked: None
    assert cli("resume", "run")[0] == 0
    assert json.loads(cli("findings", "run", "--json")[1])[0]["n"] == 40
