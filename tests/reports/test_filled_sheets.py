"""Writing a filled sheet, and reading the user's corrections back from it."""

import csv
import json
import random
from datetime import datetime
from zipfile import ZipFile

import pytest
import xlsxwriter
from openpyxl import load_workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from support.sheets import URL, book_of, csv_rows, fill, found, given, saved

from l2q_crawl.answers.cells import FilledCell, Status
from l2q_crawl.answers.questions import Answer, Source
from l2q_crawl.answers.sheets.sheet import read_sheet
from l2q_crawl.errors import ConfigError, InputError
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.inputs.workbook_files import parse_part
from l2q_crawl.reports.filled_sheets import check_output, write_filled

SHEET = "entity,id,year\nAda,007,1999\nBéla,8,\nCy,9,\nDi,10,n/a\n"
ANSWERS = {("Béla", "year"): "2014", ("Cy", "year"): "2001"}
FORMATS = ["csv", "xlsx"]


@pytest.fixture
def sheet(tmp_path):
    return saved(tmp_path / "sheet.csv", SHEET)


def values(path):
    """Of the third column."""
    if path.suffix == ".csv":
        return [row[2] for row in csv_rows(path)[1:]]
    return [str(cell.value or "") for cell in load_workbook(path).active["C"][1:]]


def edit(path, row, column, value):
    if path.suffix == ".csv":
        rows = csv_rows(path)
        rows[row][column] = value
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = load_workbook(path)
        for cell in book.active["C"]:
            if cell.value == URL:  # openpyxl puts its link into an emptied cell
                cell.value = None
        book.active.cell(row + 1, column + 1).value = value or None
        book.save(path)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_column_of_companies_keeps_its_heading_and_is_read_back(tmp_path, caplog, suffix):
    rows = [["Company", "id", "year"], ["Cy", "9", ""]]
    content = rows if suffix == "xlsx" else "\n".join(map(",".join, rows))
    path = saved(tmp_path / f"a.{suffix}", content)

    fill(path, out := tmp_path / f"out.{suffix}", ANSWERS)

    assert caplog.text.count("the names are taken from the column 'Company'") == 1
    assert values(out) == ["2001"]
    edit(out, 1, 2, "2002")
    assert given(read_sheet(path, out=out)) == [("Cy", {"year": "2002"})]
    with pytest.raises(InputError, match="tells which entity"):
        read_sheet(path, saved(tmp_path / "questions.toml", 'name = "What is its legal name?"'))


def test_json_lines_have_a_row_a_line(sheet, tmp_path):
    fill(sheet, out := tmp_path / "out.jsonl", ANSWERS)

    lines = [json.loads(line) for line in out.read_bytes().splitlines()]
    sources = [{"url": URL, "quote": "It is 2014."}]
    cell = {"value": "2014", "status": "found", "confidence": 0.93, "sources": sources}
    assert lines[1] == {
        "entity": "Béla",
        "context": "",
        "cells": {"year": cell | {"alternatives": []}},
    }
    assert [line["cells"]["year"]["status"] for line in lines[::3]] == ["given", "not found"]


def test_a_csv_keeps_its_cells_and_notation_and_gains_the_notes(tmp_path):
    path = saved(tmp_path / "a.csv", "Towns\n\nname;area;tel\nÅ;1.234,5;+47 1\n\nB;;+47 2\n")
    other = Answer("3.5", 0.3, [Source("https://b.example/", "3.5")])
    cell = FilledCell("1,002.5", Status.FOUND, 0.9, [Source(URL, "1,002.5 km²")], [other])

    fill(path, out := tmp_path / "out.csv", {("B", "area"): cell})

    assert out.read_bytes().startswith(
        "\ufeffTowns\r\n\r\nname;area;tel;area (l2q source);".encode()
    )
    assert csv_rows(out, ";")[3:] == [
        ["Å", "1.234,5", "+47 1", *[""] * 5],
        [],
        [
            "B",
            "1002,5",
            "+47 2",
            URL,
            "1,002.5 km²",
            "0,90",
            "3.5 (0.30, https://b.example/)",
            "1002,5",
        ],
    ]


def test_a_workbook_keeps_its_looks_and_a_filled_cell_shows_its_source(tmp_path):
    book = book_of([["Staff"], ["entity", "year", "next"], ["Ada", 1999], ["Béla"], ["Cy", "?"]])
    table = book.active
    table["C3"], table["C4"], table["C5"] = "=B3+1", "=B4+1", "=B5+1"
    table["C2"].font, table["B4"].fill = Font(bold=True), PatternFill("solid", fgColor="FFFF00")
    table["B4"].comment = Comment("ask her", "me")
    table.column_dimensions["A"].width, table.freeze_panes = 33, "B3"
    table.merge_cells("A1:C1")
    table["A3"].hyperlink = "https://ada.example/?a=1&b=2"
    book.create_sheet("Other")["A1"] = "kept"
    path, questions = saved(tmp_path / "a.xlsx", book), tmp_path / "q.toml"
    saved(questions, 'year = "When?"\ncity = "Where?"')

    fill(
        path,
        out := tmp_path / "out.xlsx",
        {("Béla", "year"): "2014", ("Cy", "city"): "Oslo"},
        questions,
    )

    book = load_workbook(out)
    table, cell = book.active, book.active["B4"]
    assert list(table.values)[1:] == [
        ("entity", "year", "next", "city"),
        ("Ada", 1999, "=B3+1", None),
        ("Béla", 2014, "=B4+1", None),
        ("Cy", "?", "=B5+1", "Oslo"),
    ]
    assert (cell.hyperlink.target, cell.fill.fgColor.rgb) == (URL, "00FFFF00")
    assert cell.comment.text == (
        f"ask her\n\nl2q result: 2014\nconfidence: 0.93\nsource: {URL}\nquote: It is 2014."
    )
    assert (table["B3"].comment, table["B5"].comment.text) == (None, "l2q result: not found")
    assert (table.column_dimensions["A"].width, table.freeze_panes) == (33, "B3")
    assert (str(table.merged_cells), table["D2"].font.b) == ("A1:C1", True)
    assert table["A3"].hyperlink.target == "https://ada.example/?a=1&b=2"
    assert book["Other"]["A1"].value == "kept"


def test_formulas_results_and_sparklines_stay_and_what_is_lost_is_named(tmp_path, caplog):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        table = book.add_worksheet()
        table.write_row(0, 0, ["entity", "year"])
        table.write_formula("A2", '="A"&"da"', None, "Ada")
        table.add_sparkline("E2", {"range": "B2:B2"})
        table.insert_textbox("G2", "Remark")

    check_output(fill(path, out := tmp_path / "out.xlsx", {("Ada", "year"): "1999"}), out)

    assert given(read_sheet(out)) == [("Ada", {})]
    with ZipFile(out) as archive:
        assert b"sparklineGroup" in archive.read("xl/worksheets/sheet1.xml")
    assert "will lack the shapes" in caplog.text


@pytest.mark.parametrize(
    ("heading", "number_format", "text", "value", "shown_as"),
    [
        ("size in m", "General", "1,234.50", 1234.5, "0.00"),
        ("size in m", "#,##0", "-7", -7, "#,##0"),
        ("size in m", "@", "7", "7", "@"),
        ("share", "General", "12.5%", 0.125, "0.0%"),
        ("share (%)", "0%", "12", 0.12, "0%"),
        ("price", '"$"#,##0', "$1,299", 1299, '"$"#,##0'),
        ("price", "[$€-407]0", "$15", "$15", "[$€-407]0"),
        ("born", "General", "2014-05-03", datetime(2014, 5, 3), "yyyy-mm-dd"),
        ("born", "dd.mm.yyyy", "2014-05-03", datetime(2014, 5, 3), "dd.mm.yyyy"),
        ("born", "dd.mm.yyyy", "2014", 2014, "General"),
        ("born", "General", "1815-12-10", "1815-12-10", "General"),
        ("zip", "General", "61801", "61801", "General"),
        ("code", "General", "007", "007", "General"),
        ("code", "General", "1234567890123456", "1234567890123456", "General"),
    ],
)
def test_a_value_is_a_number_or_date_where_that_loses_nothing(
    tmp_path, heading, number_format, text, value, shown_as
):
    book = book_of([["entity", heading], ["A"]])
    book.active["B2"].number_format = number_format

    fill(saved(tmp_path / "a.xlsx", book), out := tmp_path / "out.xlsx", {("A", heading): text})

    cell = load_workbook(out).active["B2"]
    assert (cell.value, cell.number_format) == (value, shown_as)
    assert given(read_sheet(out)) == [("A", {})]


def test_blank_merged_cells_are_parted(tmp_path):
    book = book_of([["entity", "id", "year"], ["Béla", 1], ["Cy", 2]])
    book.active.merge_cells("C2:C3")

    fill(saved(tmp_path / "a.xlsx", book), out := tmp_path / "out.xlsx", ANSWERS)

    assert values(out) == ["2014", "2001"]


def test_a_pages_text_stays_text(sheet, tmp_path):
    answers = {
        ("Béla", "year"): found("=1+1", "file:///notes.txt", "@SUM(1)\x00\ud800 " + "x" * 40_000),
        ("Cy", "year"): found("#N/A", "javascript:void(0)", "a,=1+1"),
    }

    fill(sheet, book := tmp_path / "out.xlsx", answers)
    fill(saved(sheet, SHEET.replace(",", ";")), table := tmp_path / "out.csv", answers)

    for cell in load_workbook(book).active["C"][2:4]:
        assert (cell.data_type, cell.hyperlink) == ("s", None)
        assert len(cell.comment.text) < 2000
    _, _, bela, cy, _ = csv_rows(table, ";")
    assert (bela[2], bela[4][:8], cy[4]) == ("'=1+1", "'@SUM(1)", "a,'=1+1")


def test_a_workbooks_text_is_no_formula_in_a_csv(tmp_path):
    book = book_of([["entity", "remark", "year"], ["Cy", "=1+1"]])
    book.active["B2"].data_type = "s"

    fill(saved(tmp_path / "a.xlsx", book), out := tmp_path / "out.csv", ANSWERS)

    assert csv_rows(out)[1][:3] == ["Cy", "'=1+1", "2001"]


def test_no_input_is_overwritten(sheet, tmp_path):
    questions, store = saved(tmp_path / "q.csv", 'year = "When?"'), saved(tmp_path / "s.csv", "x")
    (link := tmp_path / "link.csv").symlink_to(sheet)
    read = read_sheet(sheet, questions)

    for out in (sheet, link, questions, store):
        with pytest.raises(ConfigError, match="itself"):
            check_output(read, out, Inputs(stores=[store]))
    with pytest.raises(ConfigError, match="itself"):
        write_filled(read, [{}] * 4, sheet)
    with pytest.raises(ConfigError, match=r"must end in \.xlsx"):
        check_output(read, tmp_path / "out.xls")


@pytest.mark.parametrize("suffix", [*FORMATS, "jsonl"])
def test_a_failed_write_leaves_the_earlier_output(sheet, tmp_path, suffix):
    read = fill(sheet, out := tmp_path / f"out.{suffix}", ANSWERS)
    before = out.read_bytes()

    with pytest.raises(ValueError, match="shorter"):
        write_filled(read, [{}], out)

    assert out.read_bytes() == before
    assert {*tmp_path.iterdir()} == {sheet, out}


@pytest.mark.parametrize("first", FORMATS)
@pytest.mark.parametrize("second", FORMATS)
def test_only_a_changed_cell_of_the_output_is_an_example(sheet, tmp_path, first, second):
    fill(sheet, out := tmp_path / f"out.{first}", ANSWERS)
    edit(out, 2, 2, "2015")

    read = fill(out, again := tmp_path / f"again.{second}", {("Di", "year"): "1980"})

    assert given(read) == [
        ("Ada", {"year": "1999"}),
        ("Béla", {"year": "2015"}),
        ("Cy", {}),
        ("Di", {}),
    ]
    assert list(read.rows[0].entity.columns) == ["id", "year"]
    assert values(again) == ["1999", "2015", "", "1980"]
    assert given(read_sheet(again)) == given(read)
    if second == "csv":
        header, _, bela, *_ = csv_rows(again)
        assert (len(header), bela[3:]) == (8, [""] * 5)
    else:
        table = load_workbook(again).active
        assert (table.max_column, table["B2"].value) == (3, "007")
        assert [bool(cell.hyperlink) for cell in table["C"][1:]] == [False, False, False, True]
        assert table["C3"].comment is None
        assert table["C5"].comment.text.count("l2q") == 1


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_same_command_takes_the_corrections_from_its_output(sheet, tmp_path, suffix):
    fill(sheet, out := tmp_path / f"out.{suffix}", ANSWERS)
    edit(out, 2, 2, "2015")
    edit(out, 3, 2, "")
    edit(out, 4, 2, "1980")

    for _ in range(2):
        read = fill(sheet, out, ANSWERS)
        assert [row.given.get("year") for row in read.rows] == ["1999", "2015", None, "1980"]
        assert values(out) == ["1999", "2015", "", "1980"]
    assert {*tmp_path.iterdir()} == {sheet, out}


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_deleted_value_gives_way_only_to_another(sheet, tmp_path, suffix):
    fill(sheet, out := tmp_path / f"out.{suffix}", ANSWERS)
    edit(out, 2, 2, "")
    edit(out, 3, 2, "")

    fill(out, again := tmp_path / f"again.{suffix}", ANSWERS | {("Cy", "year"): "2002"})

    assert values(again)[1:3] == ["", "2002"]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("column", [0, 1, 2])
def test_an_output_with_other_edits_is_kept(sheet, tmp_path, suffix, column, caplog):
    fill(sheet, out := tmp_path / f"out.{suffix}", ANSWERS)
    edit(out, 1, column, "mine")
    edited = out.read_bytes()

    fill(sheet, out, ANSWERS)

    assert (tmp_path / f"out.1.{suffix}").read_bytes() == edited
    assert "has 'mine' in row 2" in caplog.text


def test_a_spreadsheets_own_notation_is_no_correction(tmp_path):
    path = saved(tmp_path / "a.csv", "entity,born,size in m\nA,,\n")
    fill(
        path, out := tmp_path / "out.csv", {("A", "born"): "2014-05-03", ("A", "size in m"): "2.50"}
    )
    edit(out, 1, 1, "5/3/2014")
    edit(out, 1, 2, "2.5")

    assert given(read_sheet(out)) == [("A", {})]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_found_website_is_not_taken_for_the_users(tmp_path, suffix):
    path = saved(tmp_path / "a.csv", "entity,website\nA,\n")
    fill(path, out := tmp_path / f"out.{suffix}", {("A", "website"): "https://a.example"})

    assert read_sheet(out).rows[0].entity.website == ""


@pytest.mark.parametrize("first", FORMATS)
@pytest.mark.parametrize("second", FORMATS)
def test_a_column_that_is_no_longer_asked_keeps_its_notes(sheet, tmp_path, first, second):
    fill(sheet, out := tmp_path / f"out.{first}", ANSWERS)

    fill(out, again := tmp_path / f"again.{second}", {}, saved(tmp_path / "q.toml", 'a = "A?"'))

    assert values(again) == ["1999", "2014", "2001", "n/a"]
    assert [row.given for row in read_sheet(again).rows] == [{"year": "1999"}, {}, {}, {}]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("delimiter", ",;")
def test_no_found_value_is_ever_read_back_as_given(tmp_path, suffix, delimiter):
    parts = [*"019.,-+='\"%$;\n\t é\x01", "2014-05-03", "_x0041_", "TRUE", "000", "\nquote: ", "kg"]
    choose, names = random.Random(1).choices, [f"E{number}" for number in range(300)]
    headings = ["remark", "size in m"]
    path = saved(tmp_path / "a.csv", "\n".join([delimiter.join(["name", *headings]), *names]))
    answers = {
        (n, h): "".join(choose(parts, k=1 + i % 5)) for i, n in enumerate(names) for h in headings
    }

    fill(path, out := tmp_path / f"out.{suffix}", answers)

    assert [row.given for row in read_sheet(out).rows if row.given] == []
    fill(path, out, answers)
    assert {*tmp_path.iterdir()} == {path, out}


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_cell_of_a_workbook_has_its_own_link_comment_and_box(tmp_path, suffix):
    rows = [["entity", "motto"], *([name, ""] for name in ("Ada", "Béla", "Cy"))]
    content = rows if suffix == "xlsx" else "\n".join(map(",".join, rows))
    sources = [Source(f"https://a.example/?n={n}&m='", f'Ünï <b> & "{n}" </t>') for n in range(3)]
    cells = ({"motto": FilledCell("Onward", Status.FOUND, 0.9, [source])} for source in sources)

    write_filled(read_sheet(saved(tmp_path / f"a.{suffix}", content)), cells, tmp_path / "b.xlsx")

    for cell, source in zip(
        load_workbook(tmp_path / "b.xlsx").active["B"][1:], sources, strict=True
    ):
        assert cell.hyperlink.target.replace("%27", "'") == source.url
        assert source.quote in cell.comment.text
    with ZipFile(tmp_path / "b.xlsx") as archive:
        drawing = parse_part(archive, "xl/drawings/commentsDrawing1.vml")
    assert [row.text for row in drawing.iter("{*}Row")] == ["1", "2", "3"]


def test_a_filled_workbook_says_when_it_was_last_changed(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.set_properties({"created": (made := datetime(2001, 2, 3))})
        worksheet = book.add_worksheet()
        worksheet.write_row(0, 0, ["entity", "motto"])
        worksheet.write(1, 0, "Ada")
    cells = [{"motto": FilledCell("Onward", Status.FOUND, 0.9, [])}]

    write_filled(read_sheet(path), cells, tmp_path / "b.xlsx")

    properties = load_workbook(tmp_path / "b.xlsx").properties
    assert properties.created == made < properties.modified
