"""Sheets that are brought to a real server, and filled in their own processes."""

import csv
import io
from threading import Semaphore

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import PatternFill
from support.apps import served, settings_for
from support.crawls import L2Q, run_crawl
from support.servers import wait_until
from support.shops import publish, shops, write_sheet
from support.web import Answer

from l2q_crawl.cli.main import main
from l2q_crawl.store.records import CellRecord, SheetFileRecord
from l2q_crawl.store.sheets import review_cell
from l2q_crawl.store.store import Store


def waited(app, sheet, until=lambda now: now["fill"]["state"] not in ("running", "stopping")):
    path = f"/api/sheets/{sheet['id']}"
    wait_until(lambda: until(app.get(path).json()), "the fill does not get there")
    return app.get(path).json()


def started(app, listed, **cap):
    pasted = {"text": "\n".join(shop.name for shop in listed), "columns": ["phone", "fax"]}
    upload = app.post("/api/uploads", json=pasted).json()
    return app.post(f"/api/uploads/{upload['id']}/start", json=cap)


def values(app, sheet, query=""):
    rows = app.get(f"/api/sheets/{sheet['id']}/rows?{query}").json()["rows"]
    return [[cell["value"] for cell in row["cells"]] for row in rows]


def csv_rows(response):
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_workbook_is_previewed_filled_and_downloaded_with_its_formatting_and_reviews(
    web, tmp_path
):
    publish(web, listed := shops(3))
    rows = (book := Workbook()).active
    rows.append(["Name", "phone", "remarks", "staff"])
    rows.append([listed[0].name, listed[0].phone, None, 4])
    rows.append([listed[1].name, None, "call first", 5])
    rows.append([listed[2].name, None, None, 6])
    rows["A2"].fill = PatternFill("solid", fgColor="FFFF00")
    book.save(file := io.BytesIO())
    with served(location := tmp_path / "new.db", *settings_for(web, L2Q_PRICE=0.5)) as app:
        upload = app.post("/api/uploads/file", files={"file": ("Läden.xlsx", file)}).json()
        read = [(c["name"], c["fill"], c["given"], c["examples"]) for c in upload["columns"]]
        assert read == [
            ("phone", True, 1, [listed[0].phone]),
            ("remarks", True, 1, ["call first"]),
            ("staff", False, 3, ["4", "5", "6"]),
        ]
        assert (upload["rows"], upload["columns"][0]["inferred_type"]) == (3, "phone")
        columns = [{"name": "phone"}, {"name": "Q2", "question": "fax", "type": "phone"}]
        upload = app.put(f"/api/uploads/{upload['id']}", json={"columns": columns}).json()
        assert [c["name"] for c in upload["columns"] if c["fill"]] == ["phone", "Q2"]
        assert "9 search calls, costing 4.50" in app.get(f"/uploads/{upload['id']}").text
        assert (web.queries, app.get("/api/sheets").json()) == ([], [])

        sheet = waited(app, app.post(f"/api/uploads/{upload['id']}/start").json())

        assert (sheet["fill"]["state"], sheet["fill"]["calls"]) == ("finished", len(web.queries))
        assert values(app, sheet) == [[shop.phone, shop.fax] for shop in listed]
        assert app.get(f"/api/sheets/{sheet['id']}/cost").json()["most_calls"] == 0
        assert app.get("/api/harvests").json() == []

        with Store(location) as store:
            phones, faxes = (store.read(CellRecord, question=name) for name in ("phone", "Q2"))
            review_cell(store, phones[0], "cleared")
            review_cell(store, phones[1], "corrected", "=1+1")
            review_cell(store, faxes[1], "accepted")
            review_cell(store, faxes[2], "cleared")
        download = f"/api/sheets/{sheet['id']}/download"
        whole, part = (app.get(f"{download}.xlsx?{query}") for query in ("", "sort=-name"))
        assert "L%C3%A4den%20filled.xlsx" in whole.headers["Content-Disposition"]
        whole, part = (load_workbook(io.BytesIO(each.content)).active for each in (whole, part))
        wanted = [
            (listed[0].name, None, None, 4, listed[0].fax),
            (listed[1].name, "=1+1", "call first", 5, listed[1].fax),
            (listed[2].name, listed[2].phone, None, 6, None),
        ]
        assert (list(whole.values)[1:], list(part.values)[1:]) == (wanted, wanted[::-1])
        assert whole["A2"].fill.fgColor.rgb.endswith("FFFF00")
        assert whole["B3"].data_type == part["B3"].data_type == "s"
        assert listed[1].slug in whole["E3"].hyperlink.target
        [row] = csv_rows(app.get(f"{download}.csv?column=0&status=given"))
        assert (row["phone"], row["remarks"]) == ("'=1+1", "call first")
        assert app.get(f"{download}.csv?name=nobody").status_code == 400


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_fill_outlives_the_server_and_is_stopped_carried_on_and_removed(
    kind, web, tmp_path, request, capsys
):
    location = request.getfixturevalue(kind) if kind == "postgres" else tmp_path / "new.db"
    publish(web, listed := shops(3))
    answer, gate = web.search, Semaphore(0)

    def search(query, number):
        if query.startswith(listed[2].name):
            gate.acquire(timeout=100)
        return answer(query, number)

    web.search = search
    options = [*settings_for(web), "--max-harvests", 1]
    with served(location, *options) as app:
        sheet = started(app, listed).json()
        waited(app, sheet, lambda now: now["cells"]["incomplete"] == 2)
    with served(location, *options) as app:
        path = f"/api/sheets/{sheet['id']}"
        assert app.get(path).json()["fill"]["state"] == "running"
        assert values(app, sheet, "sort=confidence")[0] == [None, None]
        assert app.order("Peru", aspects=["crime"]).status_code == 429
        assert app.delete(path).status_code == started(app, listed).status_code == 409
        assert main(["forget", listed[0].name, "--store", str(location)]) == 2
        assert "web app" in capsys.readouterr().err

        app.post(f"{path}/stop")
        assert waited(app, sheet)["fill"]["state"] == "stopped"
        assert "Carry on" in app.get(f"/sheets/{sheet['id']}").text
        assert app.get(f"{path}/cost").json()["most_calls"] == 3
        gate.release(100)
        assert waited(app, app.post(f"{path}/fill").json())["fill"]["state"] == "finished"

        wanted = [[shop.phone, shop.fax] for shop in listed]
        assert values(app, sheet, "sort=-value.1&status=found&confidence=0.5-1") == wanted[::-1]
        assert values(app, sheet, "name=bram&sort=-confidence") == [wanted[1]]
        assert web.queries.count(listed[0].name) == 1
        assert [r["fax"] for r in csv_rows(app.get(f"{path}/download.csv"))] == [
            shop.fax for shop in listed
        ]
        assert (app.delete(path).status_code, app.get(path).status_code) == (204, 404)
        assert app.get("/api/entities").json()["total"] == 3
    with Store(location) as store:
        assert store.read(CellRecord) == store.read(SheetFileRecord) == []


def test_a_fill_keeps_to_the_visitors_cap_and_the_days_and_names_its_failures(web, tmp_path):
    publish(web, listed := shops(4))
    with served(tmp_path / "new.db", *settings_for(web), "--daily-calls", 5) as app:
        sheet = waited(app, started(app, listed, most_calls=2).json())
        assert (sheet["fill"]["state"], len(web.queries)) == ("incomplete", 2)
        assert "The whole sheet may take 10 calls" in app.get(f"/sheets/{sheet['id']}/fill").text

        waited(app, app.post(f"/api/sheets/{sheet['id']}/fill").json())
        refused = app.post(f"/sheets/{sheet['id']}/fill", data={"most_calls": 1})
        assert (refused.status_code, len(web.queries)) == (429, 5)
        assert "midnight" in refused.text
    web.search = lambda *call: Answer(401, b"")
    with served(tmp_path / "new.db", *settings_for(web)) as app:
        sheet = waited(app, app.post(f"/api/sheets/{sheet['id']}/fill").json())
        assert "401" in sheet["fill"]["reason"]
        assert "restart <code>l2q serve" in app.get(f"/sheets/{sheet['id']}").text
    web.search = lambda *call: Answer(503, b"")
    with served(tmp_path / "new.db", *settings_for(web, L2Q_RETRY_DELAY=30)) as app:
        app.post(f"/api/sheets/{sheet['id']}/fill")
        assert "503" in waited(app, sheet, lambda now: now["fill"]["failure"])["fill"]["failure"]
        assert "being tried again" in app.get(f"/sheets/{sheet['id']}").text
        sheet = waited(app, app.post(f"/api/sheets/{sheet['id']}/stop").json())
        assert (sheet["fill"]["state"], sheet["fill"]["failure"]) == ("stopped", "")


def test_what_cannot_be_read_or_is_too_large_is_refused_with_its_cause(web, tmp_path):
    markup = "<script>alert(1)</script>"
    with served(tmp_path / "new.db", *settings_for(web)) as app:
        for name, content, cause in [
            ("a.xlsx", b"no workbook", "a.xlsx"),
            ("b.csv", b"price,size\n1,2\n", "b.csv has no column 'entity'"),
            ("c.csv", b"name,city\nC\xf4te,\n", "c.csv, line 2: not UTF-8"),
            ("d.xls", b"", "save d.xls as XLSX or CSV"),
            ("e.txt", b"", "e.txt holds no names"),
        ]:
            refused = app.post("/api/uploads/file", files={"file": (name, content)})
            assert refused.status_code == 400
            assert cause in refused.json()["detail"]
        assert "Choose a file" in app.post("/uploads", data={"text": " "}).text
        assert ">e.txt holds no" in app.post("/uploads", files={"file": ("e.txt", b"")}).text
        pasted = app.post("/api/uploads", json={"text": "Country,capital\nPeru,"}).json()
        assert (pasted["first_names"], pasted["columns"][0]["name"]) == (["Peru"], "capital")
        assert "from the column 'Country'" in pasted["warnings"][0]

        large = b"x" * (51 * 2**20)
        stated = app.post("/uploads", files={"file": ("big.csv", large)})
        chunked = app.post("/api/uploads", content=iter([large]))
        assert stated.status_code == chunked.status_code == 413
        assert "at most 50 MB" in stated.text
        assert app.post("/api/harvests", json={"name": "x" * 70_000}).status_code == 413

        text = f"name\t{markup}\tsince\tnote\n{markup} Ltd\t\t03/05/2014\t\n"
        text += "".join(f"Shop {n}\t{markup}\t\t{'word ' * 20_000}\n" for n in range(12))
        page = app.post("/uploads", data={"text": text}, follow_redirects=True)
        assert "13 rows" in page.text
        assert "nothing shows how to read" in page.text
        assert markup not in page.text
        path = f"/api{page.url.path}"
        for columns, cause in [
            ([{"name": "since", "type": "yeer"}], "did you mean 'year'"),
            ([{"name": "name"}], "tells which entity"),
            ([{"name": "city"}, {"name": "City"}], "named twice"),
        ]:
            assert cause in app.put(path, json={"columns": columns}).json()["detail"]
        assert app.put(path, json={"columns": []}).json()["cost"] is None
        assert "at least one column" in app.post(f"{path}/start").json()["detail"]

        app.put(path, json={"columns": [{"name": markup}]})
        sheet = waited(app, app.post(f"{path}/start", json={"most_calls": 0}).json())
        for address in ("/", "/sheets", *(f"/sheets/{sheet['id']}{p}" for p in ("", "/remove"))):
            assert "&lt;script" in app.get(address).text
            assert markup not in app.get(address).text
    assert web.queries == []


def test_a_sheet_of_the_command_opens_and_its_file_goes_with_a_forgotten_entity(
    web, tmp_path, visit
):
    publish(web, listed := shops(2))
    given = {listed[1].name: {"phone": listed[1].phone}}
    command = (*L2Q, "fill", str(write_sheet(tmp_path / "shops.csv", listed, given)))
    location = tmp_path / "filled.db"
    settings = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url, "L2Q_STORE": location}
    run_crawl(tmp_path, {}, settings, command, output=("-o", "out.csv"))
    with Store(location) as store:
        client = visit(store=store)
        [sheet] = client.get("/api/sheets").json()
        download = f"/sheets/{sheet['id']}/download.csv"
        assert client.get(download).content == (tmp_path / "out.csv").read_bytes()
        assert listed[0].fax in client.get(f"/sheets/{sheet['id']}").text
        assert client.get(f"/api/sheets/{sheet['id']}/rows?sort=value.2").status_code == 400
        assert client.post("/api/uploads", json={"text": "Peru"}).status_code == 409
        before = csv_rows(client.get(download))

        assert main(["forget", listed[0].name, "--store", str(location)]) == 0

        assert "Its file is not kept" in client.get(f"/sheets/{sheet['id']}").text
        assert store.read(SheetFileRecord) == []
        assert csv_rows(client.get(download)) == before[1:]
