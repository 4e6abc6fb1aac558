"""Lists of entities, as people save them."""

import json
from datetime import datetime

import pytest
from openpyxl import Workbook

from l2q_crawl.errors import InputError
from l2q_crawl.inputs import tables
from l2q_crawl.inputs.entity_lists import read_entities
from l2q_crawl.text.entities import Entity

CLEAN = 'entity,context,aliases\nJosé,uiuc,Pepe;J.\n"Roe, Al",,\nJosé,ucla,\n'
SEMICOLONS = 'entity;context;aliases\nJosé;uiuc;"Pepe;J."\nRoe, Al;;\nJosé;ucla;\n'
LISTED = [Entity("José", "uiuc", ("Pepe", "J.")), Entity("Roe, Al"), Entity("José", "ucla")]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_entities(path)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "list.xlsx")
        return path

    return workbook


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", "\ufeff" + SEMICOLONS.replace("\n", "\r\n")),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.csv", "People, spring\n\n" + SEMICOLONS),
        ("a.csv", "Names\n" + SEMICOLONS),
        ("a.csv", CLEAN.replace("entity,context", " NAME , Context*")),
        ("a.csv", CLEAN.replace("\n", "\n,,\n\n")),
        ("a.csv", CLEAN + CLEAN + " JOSE\u0301\xa0,UIUC,Pepe"),
        ("a.csv", f"```csv\n{CLEAN}```\n"),
        ("a.tsv", "name\tcontext\taliases\nJosé\tuiuc\tPepe;J.\nRoe, Al\nJosé\tucla"),
        ("a.txt", SEMICOLONS.replace(";", "\t").replace("e\tJ", "e;J").encode("utf-16")),
        (
            "a.jsonl",
            '{"Name": "José", "context": "uiuc", "aliases": ["Pepe", "J."]}\r\n\r\n'
            '{"entity": "Roe, Al", "context": null}\n{"name": "José", "context": "ucla"}',
        ),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, name, content):
    assert read(name, content) == LISTED


@pytest.mark.parametrize(
    ("name", "above"),
    [("a.txt", ""), ("a", "# to do\n"), ("a.txt", "People\nName\n"), ("a.csv", "name\n")],
)
def test_a_name_with_a_comma_stays_one_name(read, name, above):
    names = ["Roe, Al", "Li, Bo", "NA", "007", "#MeToo"]

    assert read(name, above + "\n".join(names)) == list(map(Entity, names))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Company,Country\n"Acme, Inc.",Peru\nBolt,'),
        ("a.csv", "Suppliers\n\n#;ID;Company;Country\n1;a;Acme, Inc.;Peru\n2;b;Bolt;"),
        ("a.txt", 'Company,Country\n"Acme, Inc.",Peru\nBolt'),
        ("a.txt", 'Company, Country\n"Acme, Inc.", Peru\nBolt,'),
        ("a.txt", "Company\tCountry\nAcme, Inc.\tPeru\nBolt"),
    ],
)
def test_a_first_column_headed_by_a_kind_has_the_names(read, caplog, name, content):
    listed = [(e.name, e.columns["Country"], "Company" in e.columns) for e in read(name, content)]

    assert listed == [("Acme, Inc.", "Peru", False), ("Bolt", "", False)]
    assert "the names are taken from the column 'Company'" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.csv", "Company\nAcme, Inc.\nBolt, Ltd", ["Acme, Inc.", "Bolt, Ltd"]),
        ("a.csv", "Company,Name\nAcme,Al", ["Al"]),
        ("a.csv", "Company,Acme\n\nName,Room\nAl,7", ["Al"]),
        ("a.txt", "Brand, Russell\nFry, Stephen", ["Brand, Russell", "Fry, Stephen"]),
        ("a.txt", "Fry,Al\nBrand,Bo", ["Fry,Al", "Brand,Bo"]),
    ],
)
def test_a_kind_does_not_split_names_or_displace_their_own_column(read, name, content, names):
    assert [entity.name for entity in read(name, content)] == names


def test_every_entity_has_every_further_column(read):
    records = [{"entity": "A", "name": "Al", "born": 1815}, {"entity": "B", "tags": ["x"]}]

    first, second = read("a.json", json.dumps(records, indent=2))

    assert first.columns == {"name": "Al", "born": 1815, "tags": None}
    assert second.columns == {"name": None, "born": None, "tags": ["x"]}


def test_a_repeated_entity_gains_what_it_lacked_and_a_conflict_is_logged(read, caplog):
    [entity] = read("a.csv", "name,alias,website,id,room\nA,x,,01,\na,y,a.example,02,7")

    assert entity == Entity("A", "", ("x", "y"), "a.example")
    assert entity.columns == {"id": "01", "room": "7"}
    assert "another id, '02'" in caplog.text


def test_a_workbooks_table_is_found_and_its_cells_read_as_shown(workbook):
    rows = [["Cars"], [], [None, "Name", "Built", "Price"], [None, 911, datetime(1964, 9, 1), 2.0]]
    path = workbook(notes=[["Read me"]], hidden=[["name"], ["Old"]], cars=rows)

    [car] = read_entities(path)

    assert (car.name, car.columns) == ("911", {"Built": "1964-09-01", "Price": "2"})


def test_two_sheets_of_names_are_ambiguous(workbook):
    with pytest.raises(InputError, match=r"several sheets \(old, new\)"):
        read_entities(workbook(old=[["name"], ["A"]], new=[["name"], ["B"]]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Widget,Country\nA,Peru", "no column 'entity' or 'name'.*'Widget, Country'"),
        ("a.csv", "Title,Surname\nDr,Roe", "no column 'entity' or 'name'"),
        ("a.csv", "name,context\n", "holds no names"),
        ("a.csv", "name,Name\nA,B", "row 1: two columns are headed 'name'"),
        ("a.csv", "name,context\n\nRoe, Al,uiuc", "row 3: 'uiuc' stands beyond the last heading"),
        ("a.csv", 'name,context\n"A,x\nB,y', "row 2: a quotation mark"),
        ("a.csv", "name,context\nA,x\n,y", "row 3: the name is empty"),
        ("a.csv", "name\n#REF!", "row 2.*formula's error"),
        ("a.csv", "name,website\nA,a.example\nA,b.example", "row 3.*two websites"),
        ("a.csv", "name\nJosé\n".encode("cp1252"), "line 2: not UTF-8"),
        ("a.txt", "A\tuiuc", "line 1.*has a tab"),
        ("a.jsonl", '{"name": "A"}\n\n{"title": "B"}', "line 3: there is no 'entity'"),
        ("a.jsonl", '{"name": "A"}\n{"name"', "line 2: not JSON"),
        ("a.jsonl", '{"name": ["A"]}', "is not text"),
        ("a.xlsx", "name\nA", "no workbook"),
        ("a.xls", "", "as XLSX or CSV"),
    ],
)
def test_an_ambiguous_or_broken_file_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_the_limit_on_rows_is_stated(read, monkeypatch, name):
    monkeypatch.setattr(tables, "MOST_ROWS", 2)

    with pytest.raises(InputError, match="more than 2 rows"):
        read(name, '"A"\n"B"\n"C"')


def test_rows_keep_their_places_and_line_breaks_without_a_known_heading(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b'label;text\r\n\r\nyes;"a, b\r\nc"\r\nno;d, e\r\n')

    assert tables.read_rows(path) == [["label", "text"], [], ["yes", "a, b\nc"], ["no", "d, e"]]
