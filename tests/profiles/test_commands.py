"""`l2q profile` on a list, and the profiles' fields in `l2q export`."""

import csv
import json

import pytest
from openpyxl import load_workbook
from support.dossiers import store_page

from l2q_crawl.cli.main import main

POST = "Ada Quill is a professor at Northfield University."
FORMER = "She was a lecturer at Eastwick College from 1999 to 2003."


@pytest.fixture
def run(store, capsys):
    store_page(store, "Ada Quill", "https://one.example/", [POST, FORMER, "Hobby: bees"], ["life"])
    store_page(store, "Peru", "https://two.example/", ["Capital: Lima"], ["government"])

    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--store", store.name]) == status
        return capsys.readouterr()

    return run


def fields(line):
    return {f["aspect"]: f["value"] for f in json.loads(line)["facts"] if f["kind"] == "field"}


def test_a_list_gives_a_line_each_in_its_order_and_names_those_not_harvested(run, tmp_path):
    listed = tmp_path / "list.csv"
    listed.write_text("name,Kind\nperu,\nChile,\nAda Quill,product\n")
    printed = run("profile", "--entities", listed, "--json", status=1)
    assert [json.loads(line)["kind"] for line in printed.out.splitlines()] == ["place", "product"]
    assert "no entity 'Chile'" in printed.err
    text = run("profile", "--all").out
    assert "SNAPSHOT\n  employment: professor, Northfield University\n\n" in text
    assert "capital: Lima" in text


def test_the_user_states_the_kind_or_the_questions(run, tmp_path):
    assert fields(run("profile", "Peru", "--json").out) == {"capital": "Lima"}
    assert fields(run("profile", "Peru", "--json", "--kind", "organization").out) == {}
    questions = tmp_path / "questions.toml"
    questions.write_text('pastime = "What is her hobby?"')
    asked = run("profile", "Ada Quill", "--json", "--questions", questions)
    assert fields(asked.out) == {"pastime": "bees"}
    questions.write_text("pastime = 1")
    assert "pastime" in run("profile", "Peru", "--questions", questions, status=2).err


def test_fields_reach_the_exports(run, tmp_path):
    def rows(*options):
        run("export", "-o", tmp_path / "out.csv", *options)
        return list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))

    ada, peru = rows("--entities")
    assert ada["profile: employment"] == "professor, Northfield University"
    assert (peru["profile: capital"], peru["profile: employment"]) == ("Lima", "")
    assert "profile: capital" not in rows("--entities", "--kind", "none")[1]
    former = next(row for row in rows("--facts") if row["quote"] == FORMER)
    assert (former["title"], former["end"], former["current"]) == ("lecturer", "2003", "False")

    run("export", "-o", tmp_path / "out.xlsx")
    book = load_workbook(tmp_path / "out.xlsx")
    assert book["Facts"].max_row == 4
    assert "Lima" in list(book["Entities"].values)[2]
