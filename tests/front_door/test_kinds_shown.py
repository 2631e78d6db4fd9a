"""Shares, changes over time and types: their pages, their report and their reproduction."""

import runpy

import pytest
from playwright.sync_api import expect

from support.kinds import PLAN, studied
from support.reviewing import at

SHOWN = {
    "share": (".share", 3, "a share above 50%"),
    "level": (".share", 3, "25%"),
    "types": (".share", 1, "home: land"),
    "trend": (".plot circle", 100, "year →"),
}


@pytest.mark.parametrize("kind", SHOWN)
def test_each_kind_has_its_plot_and_is_reproduced(serve, view, page, cli, capsys, kind):
    marks, fewest, words = SHOWN[kind]
    run = studied(serve, kind)
    finding = run.finding("h1")
    assert finding.groundings
    page.goto(at(view("run"), "findings/h1"))
    names = [prop.label for prop in finding.columns]
    expect(page.get_by_role("columnheader")).to_have_text(["Entity", *names, "Part"])
    report = run.export().absolute()
    for address in (page.url, report.as_uri()):
        page.goto(address)
        assert page.locator(marks).count() >= fewest
        for text in (words, PLAN.reason, PLAN.rivals[0]):
            assert text in page.inner_text("main")
        assert ("r =" in page.inner_text(".steps >> li >> nth=1")) == (finding.kind != "share")
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(report.with_name("reproduce.py"), run_name="__main__")
    assert capsys.readouterr().out.count("reported") == 6
    assert PLAN.reason in cli("findings", "run", "h1")[1]
