"""Documents as people have them: whose figure is whose, in each layout and format."""

import zipfile
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from armchair.memory.records import InputError
from armchair.tools.documents import formats
from armchair.tools.sources.base import Absent
from support.checking import Notes, library, look_up, number

LIFE = number("life_expectancy", "What was the life expectancy in this country in 2022?", "years")


@pytest.mark.parametrize(("own", "other"), [("Albania", "Armenia"), ("Elbonia", "Ruritania")])
@pytest.mark.parametrize(
    "layout",
    [
        "OWN\nLife expectancy is 74.3 years.\n\nOTHER\nLife expectancy is 71.3 years.",
        "OTHER\nLife expectancy is 71.3 years.\nOWN\nLife expectancy is 74.3 years.",
        "# OWN\nLife expectancy: 74.3 years\n# OTHER\n# Health\nLife expectancy: 71.3 years",
        "**OWN**\n\nHealth\nlife expectancy: 74.3 years\n**OTHER**\nlife expectancy: 71.3 years",
        "1. OWN:\n  - Life expectancy: 74.3 years\n2. OTHER:\n  - Life expectancy: 71.3 years",
        "Country: OWN\nLife expectancy: 74.3 years\nCountry: OTHER\nLife expectancy: 71.3 years",
        "OWN\n\nLife expectancy\n\n74.3 years\n\nOTHER\n\nLife expectancy\n\n71.3 years",
        "## Life expectancy (years)\n- OTHER: 71.3\n- OWN: 74.3",
        "Life expectancy in\nOWN is\n74.3 years. OTHER has a life expec-\ntancy of 71.3 years.",
        "# OWN\nLife expectancy: 74.3 years; OTHER has a life expectancy of 71.3 years",
        "OWN\nLife expectancy: 74.3¹\n\nOTHER (pop. 3 million)\nLife expectancy: 71.3",
        "OWN\nLife expectancy: 74.3 years\n\n-----\nLife expectancy: 71.3 years",
        "OWN\nLife expectancy: 74.3 years\nOTHER: life expectancy is 71.3 years.",
        "# OWN\nLife expectancy: 74.3 years\n\nIn OTHER, life expectancy is 71.3 years.",
        "# OWN\nLife expectancy\n:   74.3 years\n\nLife expectancy in OTHER: 71.3 years",
        "# OWN\nLife expectancy: 74.3 years\n\nOTHER\nLife expectancy: 71.3 years",
        "# OWN\n## 2022\nLife expectancy: 74.3 years\n## 1990\nLife expectancy: 71.3 years",
        "# OWN\n| Indicator | 1990 | 2022 |\n|-|-|-|\n| Life expectancy (years) | 71.3 | 74.3 |",
        "# OWN\n| Capital | X |\n|-|-|\n| Life expectancy | 74.3 years |\n| OTHER | 71.3 years |",
    ],
)
async def test_a_neighbours_or_another_years_figure_is_never_taken(layout, own, other):
    folder = library(layout.replace("OWN", own).replace("OTHER", other))
    assert (await look_up(folder, own, LIFE, 74.3)).answer == 74.3
    assert isinstance(await look_up(folder, own, LIFE, 71.3), Absent)


@pytest.mark.parametrize(
    ("name", "written", "found"),
    [
        ("Korea, Rep.", "South Korea", True),
        ("Côte d\u2019Ivoire", "Ivory Coast", True),
        ("Republic of the Congo", "the Democratic Republic of the Congo", False),
        ("South Korea", "the Democratic People's Republic of Korea", False),
        ("Guinea", "Papua New Guinea", False),
        ("Mexico", "New Mexico", False),
    ],
)
async def test_running_text_may_call_a_country_by_another_name(name, written, found):
    folder = library(f"Life expectancy in {written} is 74.3 years.")
    assert isinstance(await look_up(folder, name, LIFE, 74.3), Absent) != found


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "| Country | Life expectancy (years) |\n|---|--:|\n| [Chad](x) | **53.1**[^1] |"),
        ("a.md", "## Life expectancy\n\nCountry | 1990 | 2022\n--- | --- | ---\nChad | 45 | 53.1"),
        ("a.txt", "Country   Area   Life expectancy\nChad  9  53.1\nPeru  8  73\nMali  7  59"),
        ("a.csv", "entity;life_expectancy\nChad;53,1"),
        (
            "a.html",
            "<table><tr><th rowspan=2>Country</th><th colspan=2>Life<br>expectancy<sup>4</sup></th>"
            "</tr><tr><th>1990</th><th>2022</th></tr><tr><td><a>Chad</a><sup>b</sup></td><td>45"
            '</td><td><span style="display:none">9</span>53.1<sup>3</sup></td></tr></table>',
        ),
    ],
)
async def test_a_table_in_a_folder_needs_no_model(name, text):
    evidence = await look_up(library(text, name), "Chad", LIFE)
    assert evidence.answer == 53.1
    assert name in evidence.address


async def test_text_must_be_for_the_entitys_year_or_else_recent():
    today = LIFE.but(question="What is the life expectancy in this country?")
    folder = library("# Chad\nLife expectancy: 45.5 years (1990)")
    assert (await look_up(folder, "Chad", today, 45.5, context="Year: 1990")).answer == 45.5
    for context in ("Year: 2015", ""):
        assert isinstance(await look_up(folder, "Chad", today, 45.5, context=context), Absent)


async def test_a_table_in_a_pdf_is_read_by_its_layout():
    figure = Figure()
    rows = ["Country|Land area|Life expectancy", "Chad|9|53.1", "Peru|8|73.4", "Mali|7|59.4"]
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split("|")):
            figure.text(0.1 + across * 0.3, 0.8 - down * 0.05, cell)
    Path("docs").mkdir()
    figure.savefig("docs/a.pdf")
    assert (await look_up(library("Notes."), "Chad", LIFE)).answer == 53.1


async def test_word_is_read_and_each_skipped_file_is_named():
    Path("docs").mkdir()
    with zipfile.ZipFile("docs/report.docx", "w") as word:
        word.writestr(
            "word/document.xml",
            '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>'
            "<p><r><t>Life expectancy in Chad is 53.1 years.</t></r></p></body></document>",
        )
    Figure().savefig("docs/scan.pdf")
    Path("docs/broken.docx").write_text("not a zip")
    folder = library("slides", "talk.pptx", notes := Notes())
    assert (await look_up(folder, "Chad", LIFE, 53.1)).address.endswith("report.docx")
    assert notes.said == [
        "Skipped 3 of the files: broken.docx (it is damaged or locked), scan.pdf (it holds no "
        "text, and may be a scan), talk.pptx (this kind of file is not read)."
    ]


def test_a_document_past_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(formats, "MOST_BYTES", 5)
    Path("a.pdf").write_text("not even a PDF")
    with pytest.raises(InputError, match="it is over"):
        formats.read_document(Path("a.pdf"))


def test_a_quote_keeps_no_direction_mark():
    Path("a.txt").write_text("Chad\u202e is dry.", encoding="utf-16")
    assert formats.read_document(Path("a.txt")).text == "Chad is dry."
