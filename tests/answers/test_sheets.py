"""Reading a sheet to fill, and its questions."""

from datetime import datetime

import pytest
import xlsxwriter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from support.sheets import book_of, given, saved

from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.sheets import sheet as sheets
from l2q_crawl.errors import InputError
from l2q_crawl.inputs import grids
from l2q_crawl.text.entities import Entity

CLEAN = "entity,id,opened,area\nCafé,1,2014-05-03,1234.5\nInn,2,1999-12-25,7\nPub,3,,\n"
GERMAN = "entity;id;opened;area\nCafé;1;03.05.2014;1.234,5\nInn;2;25.12.1999;7\nPub;3;;\n"
GIVEN = [
    ("Café", {"opened": "2014-05-03", "area": "1234.5"}),
    ("Inn", {"opened": "1999-12-25", "area": "7"}),
    ("Pub", {}),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="", questions=None):
        name = name or ("a.csv" if isinstance(content, str) else "a.xlsx")
        file = None if questions is None else saved(tmp_path / "q.toml", questions)
        return sheets.read_sheet(saved(tmp_path / name, content), file)

    return read


def names(sheet):
    return [question.name for question in sheet.questions]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", "\ufeffPlaces, 2024;;;\r\n;;;\r\n" + GERMAN.replace("\n", "\r\n;;;\r\n")),
        ("a.csv", "sep=;\n" + GERMAN),
        ("a.txt", GERMAN.replace(";", "\t").encode("utf-16")),
        ("a.csv", CLEAN.replace("2014-05-03", "5/3/2014").replace("1999-12-25", "12/25/99")),
        ("a.csv", CLEAN.replace("2014-05-03", "3/5/2014").replace("1999-12-25", "25/12/1999")),
        ("a.csv", CLEAN.replace("2014-05-03", "3. Mai 2014").replace("1999-12-25", "25-Dec-99")),
        ("a.csv", CLEAN.replace("2014-05-03", '"May 3, 2014"').replace("-25", "-25 00:00:00")),
        ("a.csv", CLEAN.replace("1234.5", '"1,234.5"').replace("3,,", "3,n/a, - ")),
        ("a.csv", CLEAN.replace("1234.5", '"1\u202f234,5"').replace("3,,", "3,#N/A,TBD")),
        (
            "a.jsonl",
            '{"entity": "Café", "id": 1, "opened": "2014-05-03", "area": 1234.5}\n'
            '{"Name": "Inn", "id": 2, "opened": "1999-12-25", "Area": 7.0}\n'
            '{"entity": "Pub", "id": 3, "opened": null}',
        ),
        (
            "a.xlsx",
            [
                ["Places"],
                [None, "Name", "id", "opened", "area"],
                [None, "Café", 1, datetime(2014, 5, 3), 1234.5],
                [None, "Inn", 2, "25.12.1999", 7.0, "a remark at the side"],
                [None, "Pub", 3, "#N/A"],
            ],
        ),
    ],
)
def test_a_sheet_as_spreadsheets_save_it_gives_the_values_of_the_clean_one(
    read, name, content, caplog
):
    sheet = read(content, name)

    assert (names(sheet), given(sheet)) == (["opened", "area"], GIVEN)
    assert not caplog.text


@pytest.mark.parametrize(
    ("heading", "typed", "plain"),
    [
        ("size", ["1.234", "2,5"], ["1234", "2.5"]),
        ("size", ["1.234", "2.5"], ["1.234", "2.5"]),
        ("size", ["1,234", "12,34,567", "1'000"], ["1234", "1234567", "1000"]),
        ("size", ["0,125", "−3 °C", "12,5 %", "1,2E+06"], ["0.125", "-3 °C", "12.5%", "1200000"]),
        ("price", ["1.299,00 €", "$15"], ["1299.00 €", "$15"]),
        ("year", ["2014.0", "１９９９.0"], ["2014", "1999"]),
        ("zip", ["2134", "61801", "10001-1234"], ["02134", "61801", "10001-1234"]),
        ("zip", ["8001", "3011"], ["8001", "3011"]),
        ("phone", ["612 345 678", "612.345.679"], ["612 345 678", "612.345.679"]),
        (
            "birth date",
            ["41762", "mars 1999", "2014年5月3日"],
            ["2014-05-03", "1999-03", "2014-05-03"],
        ),
        ("version", ["1.2.10", "2.10", "10.4.1"], ["1.2.10", "2.10", "10.4.1"]),
        ("open", ["WAHR", "FALSE"], ["yes", "no"]),
        ("code", ["NA", "DE", "none"], ["NA", "DE", "none"]),
        ("street", ["1,200 Elm", "Main St", "Oak Rd"], ["1,200 Elm", "Main St", "Oak Rd"]),
    ],
)
def test_a_column_decides_how_its_values_are_read(read, heading, typed, plain):
    rows = "".join(f"E{number}\t{value}\n" for number, value in enumerate([*typed, ""]))

    sheet = read(f"entity\t{heading}\n{rows}", "a.tsv")

    assert [row.given[heading] for row in sheet.rows[:-1]] == plain


def test_other_columns_settle_what_a_column_leaves_open(read, caplog):
    sheet = read("entity;size;day;fee;end\nA;1.234;03/05/2014;2.5;12/25/2014\nB;;;1;x")

    assert sheet.rows[0].given == {"size": "1.234", "day": "2014-03-05"}
    assert not caplog.text


def test_a_value_that_nothing_settles_is_named(read, caplog):
    assert read("entity,day\nA,03/05/2014\nB,").rows[0].given == {"day": "03/05/2014"}
    assert "row 2: nothing shows how to read '03/05/2014'" in caplog.text
    assert read("entity;size\nA;1.234\nB;").rows[0].given == {"size": "1234"}
    assert "'1.234' in the column 'size', so it is taken as '1234'" in caplog.text


def test_a_workbooks_formats_are_part_of_its_values(read):
    book = book_of([["entity", *"abcd"], ["A", 0.125, 2134, datetime(2014, 5, 1), 1.234], ["B"]])
    for cell, number_format in zip(book.active[2][1:], ["0.0%", "00000", "mmm-yy"], strict=False):
        cell.number_format = number_format
    book.active.append(["C", None, None, None, "2,5"])

    first, _, last = read(book).rows

    assert first.given == {"a": "12.5%", "b": "02134", "c": "2014-05", "d": "1.234"}
    assert last.given == {"d": "2.5"}


def test_merged_cells_count_for_each_of_their_rows_and_headings_for_none(read):
    book = book_of([["entity", "context", "city"], ["North"], ["A", "x", "Oslo"], ["B"], ["C"]])
    for area in ("A2:C2", "B3:B4", "C3:C4"):
        book.active.merge_cells(area)

    sheet = read(book)

    assert given(sheet) == [("A", {"city": "Oslo"}), ("B", {"city": "Oslo"}), ("C", {})]
    assert sheet.rows[1].entity.context == "x"


def test_a_formula_gives_its_result_and_is_no_blank(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["entity", "size", "double"])
        sheet.write_column(1, 0, ["A", "B"])
        sheet.write_formula("B2", "=3+4", None, 7)
        sheet.write_formula("C2", "=2*B2", None, 14)
        sheet.write_formula("C3", '=IF(B3="","",2*B3)', None, "")

    assert given(sheets.read_sheet(path)) == [("A", {"size": "7"}), ("B", {})]


@pytest.mark.parametrize("source", ['"red,green,n/a"', "'Our lists'!$A$1:$A$9", "colours"])
def test_a_drop_down_list_gives_the_choices(read, source):
    book = book_of([["entity", "colour", "open"], ["A"]])
    lists = book.create_sheet("Our lists")
    lists["A1"], lists["A2"] = "red", "green"
    book.defined_names.add(DefinedName("colours", attr_text="'Our lists'!$A:$A"))
    for cells, entries in {"B2:B1048576": source, "C2": '"Yes,No"'}.items():
        book.active.add_data_validation(DataValidation("list", formula1=entries, sqref=cells))

    colour, is_open = read(book).questions

    assert (colour.choices, is_open.type) == (("red", "green"), "yes/no")


def test_a_last_row_of_totals_is_no_entity(read, caplog):
    assert len(read("name,city,staff\nA,,1\nB,,2\nTotal,Paris,3").rows) == 3
    assert len(read("name,city,staff\nA,,1\nB,,2\nTotal,,3").rows) == 2
    assert "row 4 has no name or is a total" in caplog.text


def test_repeated_rows_stay_and_share_one_entity(read, caplog):
    sheet = read("name,website,size\nAcme,,1\n,,9\nBolt,n/a,\nACME,acme.example,\n")

    acme = Entity("Acme", website="acme.example")
    assert [row.entity for row in sheet.rows] == [acme, Entity("Bolt"), acme]
    assert "row 3 has no name" in caplog.text


@pytest.mark.parametrize(
    ("content", "questions", "asked"),
    [
        ("name,website,size\nA,,\nB,,", None, ["website", "size"]),
        ("name,website,size\nA,a.example,\nB,,", None, ["size"]),
        ("name,website\nA,a.example\nB,", None, ["website"]),
        ("name,website,size\nA,a.example,\nB,,", 'website = "Its site?"', ["website"]),
    ],
)
def test_when_the_websites_are_asked(read, content, questions, asked):
    sheet = read(content, questions=questions)

    assert names(sheet) == asked
    assert all(q.type == "url" for q in sheet.questions if q.name == "website")


def test_a_questions_file_names_the_columns_and_adds_those_that_are_missing(read, caplog):
    questions = """\ufeff
        "e-mail" = { question = "Its address?", type = "E-Mail" }
        owners = "Who owns it?"
        [size]
        unit = "m"
        words = ["length"]
        [kind]
        choices = ["inn", 3]
        several = true
    """
    sheet = read("name,E-mail,owner,Size\nA,a@a.example,,\n", questions=questions)

    assert sheet.questions == (
        Question("E-mail", "Its address?", "email"),
        Question("owners", "Who owns it?"),
        Question("Size", unit="m", words=("length",)),
        Question("kind", choices=("inn", "3"), several=True),
    )
    assert given(sheet) == [("A", {"E-mail": "a@a.example"})]
    assert "no column 'owners', so it is added. Did you mean 'owner'?" in caplog.text


def test_a_plain_list_takes_its_columns_from_the_questions(read):
    sheet = read("1. Roe, Al\n2. Li, Bo\n", "a.txt", 'firm = { type = "organization" }')

    assert given(sheet) == [("Roe, Al", {}), ("Li, Bo", {})]
    assert sheet.questions == (Question("firm", type="organisation"),)


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ("", "holds no questions"),
        ("phd year = 'When?'", "not TOML.*line 1.*quotation marks"),
        ("a = { qestion = 'x' }", "unknown key 'qestion'; did you mean 'question'"),
        ("[a]\nphone = 'x'", "put it above the first"),
        ("a = { type = 'nummber' }", "did you mean 'number'"),
        ("a = { type = 'choice' }", "needs a list"),
        ("a = { choices = 'x, y' }", "must be a list"),
        ("a = { several = 'yes' }", "true or false"),
        ("a = { type = 'phone', unit = 'm' }", "only a number"),
        ("a = 3", "must be a question"),
        ("a = 'x'\nA = 'y'", "asked twice"),
        ("context = 'x'", "tells which entity"),
    ],
)
def test_a_mistake_in_the_questions_is_named(read, questions, message):
    with pytest.raises(InputError, match=message):
        read("name,a\nA,", questions=questions)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,a\nA,1", "no blank cell to fill"),
        ("a.txt", "A\nB", "no blank cell to fill"),
        ("a.csv", "name,a\n", "holds no names"),
        ("a.csv", "name,a\nRoe, Al,1", "row 2: '1' stands beyond"),
        ("a.csv", "name,a\n#REF!,", "row 2.*formula's error"),
        ("a.csv", "name,a\nJosé,".encode("cp1252"), "line 2: not UTF-8"),
        ("a.jsonl", '{"entity": "A", "cells": {}}', "cannot be filled again"),
        ("a.xlsx", "name,a\nA,", "no workbook"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (grids, "MOST_ENTITIES", 2, "more than 2 rows"),
        (grids, "MOST_MEGABYTES", 0, "more than 0 MB"),
        (sheets, "MOST_QUESTIONS", 1, "2 columns to fill, and the limit is 1"),
        (sheets, "MOST_CELLS", 5, "the limit is 5 cells"),
    ],
)
def test_the_limits_are_stated(read, monkeypatch, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)

    with pytest.raises(InputError, match=message):
        read(CLEAN)
