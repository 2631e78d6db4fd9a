"""The memo, `findings`, the page, the export and the JSON say the same of every finding."""

import json
import re
from pathlib import Path
from typing import get_args
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from armchair.agent.evidence.grading import publish
from armchair.memory.records import Challenge, Finding, Grade, Grounding, Hypothesis
from armchair.memory.records import Test as Result
from armchair.memory.store import Store
from armchair.tools.text.figures import figure
from support import reviewing
from support.kinds import studied

UNCORRECTED = "DELETE FROM groundings"
UNCHECKED = f"{UNCORRECTED}; DELETE FROM lookups; DELETE FROM cells WHERE state = 'checked'"


def running(statement):
    return lambda store: store.execute(statement)


def failing(kind):
    def change(store):
        store.execute(UNCHECKED)
        store.add(Challenge(id="c", hypothesis_id="h1", kind=kind, passed=False, text="It fails."))

    return change


def within(estimates, corrected=None):
    """With these intervals, as correlations in the claim's favour."""

    def change(store):
        finding, test = store.get(Finding, "h1"), store.all(Result, part="confirmation")[0]
        scale = test.result.direction / (2 if finding.kind == "share" else 1)

        def figures(ends):
            low, high = sorted(finding.baseline + end * scale for end in ends)
            return {"effect": (low + high) / 2, "interval": (low, high), "p": 0.3}

        store.put(test.but(result=test.result.but(**figures(estimates))))
        if corrected:
            store.put(store.all(Grounding)[-1].but(overstated=False, **figures(corrected)))
        else:
            store.execute(UNCHECKED)

    return change


GIVEN = f"{UNCHECKED}; UPDATE cells SET state = 'given', origin = 'table'"
UNTESTED = f"{UNCHECKED}; DELETE FROM tests; DELETE FROM challenges"
CASES = {
    "checked": ("checked", "It holds, by checked values.", running("SELECT 1")),
    "observed": ("observed", "It holds, by your table.", running(GIVEN)),
    "estimated": ("estimated", "It holds, by the model's estimates.", running(UNCHECKED)),
    "too few checks": ("estimated", "It holds, by the model's estimates.", running(UNCORRECTED)),
    "undecided checks": (
        "estimated",
        "It holds, by the model's estimates.",
        running("UPDATE groundings SET p = 0.5"),
    ),
    "simulated": (
        "simulated",
        "It holds, by the model's picture of people.",
        running(f"{UNCHECKED}; UPDATE populations SET simulated = true"),
    ),
    "lead": ("lead", "Perhaps, but it is only a lead.", failing("knowledge")),
    "artefact": ("artefact", "It seems so only by an artefact.", failing("missing")),
    "not_found": ("not_found", "No, by the model's estimates.", within((-0.1, 0.1))),
    "undecided": ("not_found", "It is undecided.", within((-0.1, 0.4))),
    "slight": ("not_found", "It is undecided.", within((0.02, 0.1))),
    "null by checks": ("not_found", "No, by checked values.", within((-0.1, 0.4), (-0.1, 0.1))),
    "reopened by checks": ("not_found", "It is undecided.", within((-0.1, 0.1), (-0.1, 0.4))),
    "unmeasurable": (
        "unmeasurable",
        "It could not be measured.",
        running(f"{UNTESTED}; UPDATE hypotheses SET failure = 'No cells.'"),
    ),
}


def flat(text):
    return " ".join(text.split())


def text_of(html):
    return flat(BeautifulSoup(html, "html.parser").find("main").get_text(" "))


def views_of(run, cli, address):
    """What each shows: those of the memo, those of the list, and those of one finding in full."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    folder = run.export(overwrite=True).parent
    pages = [
        text_of(browser.open(reviewing.at(address, p))) for p in ("", "findings", "findings/h1")
    ]
    report = text_of((folder / "index.html").read_text(encoding="utf-8"))
    markdown = flat((folder / "findings.md").read_text(encoding="utf-8").replace("\\", ""))
    return (
        [flat(str(run.digest)), flat(cli("digest", "run")[1]), pages[0], report, markdown],
        [flat(cli("findings", "run")[1]), pages[1], markdown],
        [flat(cli("findings", "run", "h1")[1]), pages[2], report],
    )


@pytest.mark.parametrize("kind", ["association", "trend", "share", "types"])
def test_every_view_says_the_same(serve, view, cli, kind):
    run = studied(serve, kind)
    database, address = run.path / "run.duckdb", view("run")
    as_made = database.read_bytes()
    for case in CASES if kind == "association" else get_args(Grade):
        grade, answer, change = CASES[case]
        database.write_bytes(as_made)
        with Store(database) as store:
            change(store)
            publish(store, "h1")
        f = run.finding("h1")
        assert (case, f.kind, f.grade, f.answer) == (case, kind, grade, answer)
        memos, lists, in_full = views_of(run, cli, address)

        brief = [f.claim, f.summary, f.basis, *f.notes]
        steps = [step.text for step in f.steps] + [each.cells for each in f.definitions if f.tests]
        for texts, said in (
            (memos, [f.answer, f.claim, f.summary, f.examples, *f.track_record]),
            (lists, [*brief, f.why]),
            (in_full, [*brief, f.why, f.examples, *steps]),
        ):
            for place, text in enumerate(texts):
                assert (case, place, [each for each in said if each not in text]) == (
                    case,
                    place,
                    [],
                )
                assert set(re.findall(r"As estimated, it fits [^.]*\.", text)) <= {f.examples}
                if any(any(row.checks) for row in f.rows):
                    assert not re.search(r"not checked|No cell was checked|\b0% checked", text)

        assert bool(f.examples) == (grade in ("checked", "observed", "estimated", "lead"))
        assert f.summary.startswith("Not supported") == answer.startswith("No,") >= f.ruled_out
        assert f.summary.startswith("Not shown") == (answer == "It is undecided.") == f.undecided
        if f.interval:
            effect, low, high = (figure(each, kind) for each in (f.effect, *f.interval))
            assert f"{effect}, 95% interval {low} to {high}" in f.summary

        (listed,) = json.loads(cli("findings", "run", "--json")[1])
        assert listed.items() <= json.loads(cli("findings", "run", "h1", "--json")[1]).items()
        assert json.loads(Path("run/export/findings.json").read_text(encoding="utf-8")) == [listed]
        line = pd.read_csv("run/export/findings.csv").iloc[0]
        assert (line.claim, line.grade, line.summary, line.n) == (f.claim, grade, f.summary, f.n)


def test_every_view_counts_the_same(seeded, view, cli):
    run = seeded(reviewing.sourced)
    with Store(run.path / "run.duckdb") as store:
        for id in ("h2", "h3"):
            store.add(Hypothesis(id=id, claim=id, population_id="p1", failure="No cells."))
        publish(store, "h2", "h3")
    memos, lists, in_full = views_of(run, cli, view("run"))
    tally = "Of 1 hypothesis tested, 1 held by the sources. Another 2 could not be measured."
    assert all(tally in text for text in (*memos, lists[1]))
    assert all("Findings checked against sources: 1." in text for text in memos)
    assert all("the 12 of 36 entities that were checked" in text for text in lists + in_full)
    assert all("Of these 60 entities, the result rests on the 36" in text for text in in_full[:2])
    methods = Path("run/export/methods.txt").read_text(encoding="utf-8")
    assert "Hypotheses explored: 1." in methods and "For 1 of the findings" in methods
