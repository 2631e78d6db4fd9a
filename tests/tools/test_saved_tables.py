"""Tables as spreadsheets, statistics offices and people save them."""

import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from armchair.agent.inputs import Inputs
from armchair.memory.records import Cell, InputError, Property
from armchair.tools.sheets.files import decode
from armchair.tools.sheets.reading import read_sheet
from armchair.tools.sheets.roster import load_roster
from armchair.tools.sheets.values import read_column, read_numbers

LITERACY = Property.define(name="literacy", kind="number", unit="%", max=100, question="Share?")


def saved(text, name="in.csv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def column(*cells, separator="\t", beside="x"):
    rows = "".join(f"n{i}{separator}{cell}{separator}{beside}\n" for i, cell in enumerate(cells))
    return read_numbers(read_sheet(saved(separator.join(["entity", "a", "b\n"]) + rows)), 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(
    st.lists(st.sampled_from(["Côte d\u2019Ivoire", "Åland", "Köln", "São Tomé", "5 €", "Chad"]))
)
def test_what_excel_saves_is_decoded(encoding, names):
    text = "\n".join(["entity", *names])
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1250", "Přemysl Šťastný,Třebíč\nMałgorzata Wiśniewska,Białystok"),
        ("cp1251", "Анна Соколова,Самара\nПавел Морозов,Тверь"),  # noqa: RUF001
        ("cp1252", "Inês Gonçalves,São Paulo\nJürgen Weiß,Köln"),
        ("utf-8", "Ann Lee,Hull\n" * 20_000 + "Jürgen Weiß,Köln"),
    ],
    ids=lambda value: value[:6],
)
def test_another_countrys_excel_is_decoded(encoding, rows):
    assert decode(f"name,city\n{rows}\n".encode(encoding)) == f"name,city\n{rows}\n"


def test_valid_utf_8_is_never_taken_for_another_encoding():
    text = "Country,gdp\nChad,€100\nPeru,€100\nMali,€100"
    assert decode(text.encode()) == text


def test_a_second_table_under_its_own_title_is_not_read_as_more_rows():
    with pytest.raises(InputError, match="line 5: a second table"):
        read_sheet(saved("Country,life\nChad,53\nPeru,73\n\n1950\nCountry,life\nCuba,40\n"))


@pytest.mark.parametrize("separator", ["\t", ";", "|"])
def test_another_column_settles_the_decimal_mark(separator):
    assert column("45.440", "950", separator=separator, beside="74,3") == [45440, 950]
    assert column("45.440", "1.200", separator=separator, beside="74.3") == [45.44, 1.2]
    assert column("45,440", "950", separator=separator, beside="74.3") == [45440, 950]


@pytest.mark.parametrize("separator", ["\t", ";", ","])
def test_950_beside_1_200_is_never_guessed(separator):
    with pytest.raises(InputError, match=r"line 3, column a: '1.200' could be a decimal or thou"):
        column("950", "1.200", separator=separator)


def test_marks_for_no_value_and_for_footnotes_lose_nothing():
    assert column("1.5", "..", "—", "…", ":", "n.a.", "N/A[2]") == [1.5, *[None] * 6]
    assert column("67.4[3]", "67.4¹", "67.4*", "67.4 (e)", "67.4 p", "67.4%†") == [67.4] * 6
    assert column("(1,200.5)", "\N{EN DASH}3", "1,23,456") == [-1200.5, -3, 123456]
    with pytest.raises(InputError, match="not a number"):
        column("10³", "5")


def test_an_odd_cell_of_a_column_that_no_flag_names_is_only_missing():
    inputs = Inputs.read(data=saved("entity,size\na,1\nb,<0.1\nc,3\nd,4\n"))
    assert [r.value for r in inputs.records(0) if isinstance(r, Cell)] == [1, 3, 4]
    assert "'<0.1' (line 3)" in inputs.notes[0]


def percent_workbook(shown_as):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["entity", *"abcdef"])
        sheet.write("C2", "literacy")
        sheet.write_column("C3", [0.743, 0.5, 1, 0.07, 0.9], book.add_format(shown_as))
    return "in.xlsx"


@pytest.mark.parametrize("shown_as", ["0.0%", 9, "#,##0.00 %"])
def test_a_percent_cell_is_what_excel_shows(shown_as):
    sheet = read_sheet(percent_workbook({"num_format": shown_as}))
    assert read_column(sheet, 1, LITERACY)[0].value == 74.3
    assert read_column(sheet, 1, LITERACY.but(unit="", max=1))[0].value == pytest.approx(0.743)
    inputs = Inputs.read(data="in.xlsx", properties=[LITERACY], fill="literacy")
    assert inputs.roster.sheet.values(1) == [74.3, 50, 100, 7, 90, ""]


def test_shares_of_one_are_not_mixed_with_percentages():
    with pytest.raises(InputError, match="a share of 1 or a percentage"):
        Inputs.read(data=percent_workbook({}), properties=[LITERACY], fill="literacy")


def test_a_hidden_sheet_is_not_read_and_merged_cells_cover_their_columns():
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet, draft = book.add_worksheet("2022"), book.add_worksheet("draft")
        draft.write_column("A1", ["entity", *"abcdefghijklmnopqrstuvwxyz"])
        draft.hide()
        for cells, text in {"A1:D1": "Health", "A2:A3": "Country", "B2:C2": "Life"}.items():
            sheet.merge_range(cells, text)
        sheet.merge_range("D2:D3", "Area")
        sheet.write_row("B3", ["Men", "Women"])
        sheet.write_row("A4", ["Chad", 51, 54, 1284])
        sheet.write_row("A5", ["Peru", 70, 75, 1285])
    read = read_sheet("in.xlsx")
    assert read.columns == ["Country", "Life Men", "Life Women", "Area"]
    assert read.rows[0] == ["Chad", 51, 54, 1284]


@pytest.mark.parametrize("cell", ["XFD1048576", "Z1000000"])
def test_a_stray_cell_is_named_before_the_gap_is_filled(cell):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["entity", "Chad", "Peru"])
        sheet.write(cell, "x")
    with pytest.raises(InputError, match=f"the cell {cell} lies far"):
        read_sheet("in.xlsx")


def test_an_open_document_has_the_same_percentages_and_limit():
    def workbook(more=""):
        rows = (
            '<table:table-row><CELL"string" office:string-value="entity"/>'
            '<CELL"string" office:string-value="share"/></table:table-row><table:table-row>'
            '<CELL"string" office:string-value="Chad"/><CELL"percentage" office:value="0.743"/>'
            f"</table:table-row>{more}"
        ).replace("CELL", "table:table-cell office:value-type=")
        with zipfile.ZipFile("in.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest/>")
            book.writestr(
                "content.xml",
                '<office:body xmlns:office="o" xmlns:table="t">'
                f'<table:table table:name="a">{rows}</table:table></office:body>',
            )
        return "in.ods"

    assert read_sheet(workbook()).rows == [["Chad", "74.3%"]]
    far = (
        '<table:table-row table:number-rows-repeated="899997"/><table:table-row><table:table-cell '
        'table:number-columns-repeated="25"/><CELL"float" office:value="1"/></table:table-row>'
    )
    with pytest.raises(InputError, match="the cell Z900000 lies far"):
        read_sheet(workbook(far))


@pytest.mark.parametrize(
    "header",
    [
        "Country,Life,,Area,\n,2000,2020,2000,2020",
        ",Life,,Area,\nCountry,2000,2020,2000,2020",
        "Country,Life,Life,Area,Area\n,2000,2020,2000,2020",
        "Atlas,,,,\nCountry,Life,Life,Area,Area\nCountry,2000,2020,2000,2020",
    ],
)
def test_a_header_may_take_two_rows(header):
    sheet = read_sheet(saved(f"{header}\nChad,47,52,1,2\nPeru,70,74,3,4\n"))
    assert sheet.columns == ["Country", "Life 2000", "Life 2020", "Area 2000", "Area 2020"]
    assert sheet.values(0) == ["Chad", "Peru"]


def test_a_row_of_groups_over_distinct_names_leaves_the_names():
    sheet = read_sheet(saved("About,Figures,Figures\nCountry,life,area\nChad,47,1\nPeru,70,3\n"))
    assert (sheet.columns, sheet.headers[1]) == (["Country", "life", "area"], ["Figures", "life"])


def test_yes_and_no_are_not_taken_for_names():
    assert load_roster(None, [saved("size,coastal\n" + "1,yes\n2,no\n" * 3)], []).known_by == "row"


def test_groups_of_countries_and_footers_are_kept_and_listed_but_are_no_entities():
    countries = ["Chad", "South Africa", "Central African Republic", "Somaliland", "Peru", "Mali"]
    rows = "".join(f"{name},1\n" for name in ["World", *countries, "Euro area", "South Asia"])
    text = (
        f"Country,gdp\n{rows}Cuba[a],\n\nFigures are in dollars of today,\nSource: Us, 2020, p. 4\n"
    )
    roster = load_roster(None, [saved(text)], [])
    assert roster.names == ["", *countries, "", "", "Cuba", "", ""]
    assert "World, Euro area, South Asia, Figures are" in roster.notes()[-1]
    assert read_numbers(roster.sheet, 1)[:2] == [None, 1]


@pytest.mark.parametrize(
    "names",
    [
        ["Africa", "Asia", "Europe", "Oceania"],
        ["Shell", "Total", "Total (Canada)", "Eni"],
        ["Alien", "Alien³", "Jurassic World", "Star Wars: A New Hope"],
    ],
)
def test_an_entity_is_not_taken_for_a_total_a_note_or_a_footnote(names):
    rows = "".join(f"{name},\n" for name in names)
    assert load_roster(None, [saved(f"entity,size\n{rows}")], []).names == names


def test_direction_marks_leave_the_names_that_are_written_out():
    saved('[{"entity": "Ann\\u202e Lee"}]', "in.json")
    assert load_roster(None, ["in.json"], []).sheet.rows == [["Ann Lee"]]


def test_a_join_matches_other_spellings_and_never_a_neighbour():
    first = saved("entity,a\nSouth Korea,1\nNiger,2\nSão Tomé and Príncipe,3\nCongo,4\n")
    second = 'entity,b\n"Korea, Rep.",1\nNigeria,2\nSao Tome & Principe*,3\nDR Congo,4\n'
    roster = load_roster(None, [first, saved(second, "more.csv")], [])
    assert roster.sheet.values(2) == ["1", None, "3", None, "2", "4"]
    assert "Not in more.csv: Niger, Congo." in roster.notes()


@pytest.mark.parametrize("context", [[], ["year"]])
def test_a_long_table_joins_by_year_and_takes_a_short_ones_row_for_each(context):
    long = saved("entity,year,a\nChad,2000,1\nChad,2001,2\n")
    other = saved("entity,year,b\nChad,2001,4\nChad,2000,3\n", "b.csv")
    roster = load_roster(None, [long, other, saved("entity,c\nChad,5\n", "c.csv")], context)
    assert [row[2:] for row in roster.sheet.rows] == [["1", "3", "5"], ["2", "4", "5"]]
