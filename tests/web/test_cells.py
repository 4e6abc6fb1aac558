"""A cell's evidence and review, judging again, the bearers of a name, and removing an entity."""

from dataclasses import replace
from html import unescape

import pytest
from support.apps import served, settings_for
from support.people import MARKUP
from support.reviewing import NORTH, OTHER_FAX, SHOPS, SOUTH
from support.servers import wait_until
from support.shops import publish

from l2q_crawl.store.records import CellRecord, RunRecord, SheetRecord
from l2q_crawl.store.sheets import review_cell
from l2q_crawl.store.store import Store
from l2q_crawl.web.tables import replaced_cells

PHONE, FAX, CODE = range(3)
NAMESAKES = len(SHOPS)  # the position of that row


@pytest.fixture
def store(reviewable):
    with Store(reviewable) as store:
        runs = store.read(RunRecord)
        yield store
        assert store.read(RunRecord) == runs  # nothing here may cost a call


@pytest.fixture
def sheet(store):
    return f"/sheets/{store.read(SheetRecord)[0].id}"


@pytest.fixture
def cell(client, sheet):
    def cell(position, column, method="GET", **review):
        path = f"/api{sheet}/cells/{position}/{column}" + ("/review" if method != "GET" else "")
        response = client.request(method, path, json=review or None)
        assert response.status_code == 200, response.text
        return response.json()

    return cell


@pytest.fixture
def judge(client, sheet):
    def judge():
        path = f"/api{sheet}/judging"
        assert client.post(path).status_code == 202
        wait_until(lambda: client.get(path).json()["state"] == "finished", "it does not finish")
        return client.get(path).json()

    return judge


def marked(page):
    return [line["text"][start:end] for line in page["lines"] for start, end in line["marks"]]


def test_a_cell_shows_each_source_in_its_page_and_a_long_page_in_part(client, sheet, cell):
    found = cell(0, FAX)
    path = f"/api{sheet}/cells/0/{FAX}"

    assert (found["value"], found["status"]) == (SHOPS[0].fax, "found")
    assert [each["value"] for each in found["alternatives"]] == [OTHER_FAX]
    for number, value in enumerate([SHOPS[0].fax, OTHER_FAX]):
        assert value in marked(client.get(path, params={"source": number}).json()["page"])[0]
    part, whole = cell(0, PHONE)["page"], client.get(f"{path[:-1]}{PHONE}?whole=1").json()["page"]
    assert marked(part) == marked(whole) != []
    assert part["lines_left_out"] == len(whole["lines"]) - len(part["lines"]) > 0
    assert client.get(path, params={"source": 9}).status_code == 404


def test_a_typed_value_shows_the_page_that_has_its_words(cell):
    for value in ("KX-4410", "printed form"):
        page = cell(0, CODE, "PUT", review="corrected", value=value)["page"]
        assert marked(page)[-1] in value


def test_each_review_is_undone_exactly(store, cell):
    before = store.read(CellRecord)

    accepted = cell(0, FAX, "PUT", review="accepted")
    assert cell(0, FAX, "PUT", review="accepted") == accepted
    taken = cell(0, FAX, "PUT", review="corrected", alternative=0)
    typed = cell(0, FAX, "PUT", review="corrected", value=" 555  0100 ")
    cleared = cell(0, FAX, "PUT", review="cleared")

    assert (accepted["value"], accepted["status"]) == (SHOPS[0].fax, "given")
    assert taken["value"] == OTHER_FAX and OTHER_FAX in marked(taken["page"])[0]
    assert (typed["value"], cleared["value"]) == ("555 0100", None)
    assert [cell(0, FAX, "DELETE") for _ in range(4)][:3] == [typed, taken, accepted]
    assert store.read(CellRecord) == before


def test_a_review_from_elsewhere_is_undone_by_judging(store, cell):
    review_cell(store, store.read(CellRecord, position=1, question="phone")[0], "cleared")
    assert cell(1, PHONE, "DELETE")["value"] == SHOPS[1].phone


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "complaint"),
    [
        ("PUT", "0/0/review", {"review": "corrected", "value": " "}, 422, "needs a value"),
        ("PUT", "0/0/review", {"review": "cleared", "value": "x"}, 422, "no other review"),
        ("PUT", "0/0/review", {"review": "corrected", "alternative": 5}, 404, "alternative"),
        ("PUT", "0/2/review", {"review": "accepted"}, 409, "no value to accept"),
        ("PUT", "0/0/review", {"review": "accepted", "expected": "x"}, 409, "has changed"),
        ("DELETE", "0/0/review", None, 409, "no review to undo"),
        ("GET", "0/3", None, 404, "no such cell"),
        ("GET", "99/0", None, 404, "no such cell"),
        ("GET", f"{2**70}/0", None, 422, "position"),
    ],
)
def test_a_wrong_request_is_explained(client, sheet, method, path, body, status, complaint):
    response = client.request(method, f"/api{sheet}/cells/{path}", json=body)
    assert response.status_code == status
    assert complaint in response.json()["detail"]


def test_the_next_doubt_passes_reviewed_cells_by_and_starts_over_at_the_end(store, cell):
    store.write(replace(c, confidence=0.9) for c in store.read(CellRecord, status="found"))
    store.write(replace(c, confidence=0.7) for c in store.read(CellRecord, position=1)[2:])
    cell(0, CODE, "PUT", review="cleared")

    assert cell(0, PHONE)["next_doubt"] == {"position": 1, "column": PHONE}
    assert cell(1, PHONE)["next_doubt"] == {"position": 1, "column": CODE}
    assert cell(NAMESAKES, CODE)["next_doubt"] == {"position": 1, "column": PHONE}


def test_corrections_teach_the_other_rows(client, sheet, cell, judge):
    assert client.get(f"/api{sheet}/judging").status_code == 404
    assert judge()["changed"] == 0
    for position in (0, 1):
        cell(position, CODE, "PUT", review="corrected", value=f"KX-{4410 + position}")
    cell(2, CODE, "PUT", review="cleared")

    outcome = judge()

    others = range(3, len(SHOPS))
    assert [cell(n, CODE)["value"] for n in (2, *others)] == [
        None,
        *(f"KX-{4410 + n}" for n in others),
    ]
    assert outcome["first_changed"] == [{"position": n, "column": CODE} for n in others]
    assert (outcome["changed"], outcome["rows_done"]) == (len(others), len(SHOPS) + 1)
    assert f"{len(others)} cells changed" in client.get(f"{sheet}/judging").text


def test_judging_again_keeps_what_a_language_model_read(store, cell, judge):
    [blank] = store.read(CellRecord, position=0, question="ledger")
    store.write([replace(blank, value="read", status="found", confidence=0.7, model="some")])
    assert judge()["changed"] == 0
    assert cell(0, CODE)["value"] == "read"


def test_the_forms_work_without_a_script_and_text_stays_text(client, sheet, cell):
    path = f"{sheet}/cells/0/{FAX}"

    page = client.post(f"{path}/review", data={"review": "corrected", "value": MARKUP}).text

    assert MARKUP in unescape(page) and "<script>window" not in page and "<img src=/pl" not in page
    assert SHOPS[0].fax in client.post(f"{path}/undo").text
    client.post(f"{path}/review", data={"review": "corrected", "alternative": 0})
    assert cell(0, FAX)["value"] == OTHER_FAX
    assert client.post(f"{sheet}/judging").url.path == f"{sheet}/judging"


def test_the_row_and_the_profile_follow_the_choice_of_a_bearer(client, cell):
    entity = f"/entities/{cell(NAMESAKES, PHONE)['entity_id']}"
    path = f"/api{entity}/bearers"
    north, south = client.get(path).json()["bearers"]
    assert (north["status"], south["status"]) == ("accepted", "namesake")
    assert "Southgate" in south["description"]
    assert cell(NAMESAKES, PHONE, "PUT", review="accepted")["value"] == NORTH.phone
    cell(NAMESAKES, CODE, "PUT", review="corrected", value="KX-1")
    assert f"{entity}/bearers" in client.get(entity).text

    outcome = client.put(f"{path}/choice", json={"numbers": [2]}).json()

    assert outcome["changed_cells"] == 2  # also the one that was accepted from the other's page
    [row] = outcome["now"]["rows"]
    assert row["cells"] == {"phone": SOUTH.phone, "fax": SOUTH.fax, "ledger": "KX-1"}
    sources = {source["url"] for source in client.get(f"/api{entity}").json()["sources"]}
    assert sources and sources <= {page["url"] for page in south["pages"]}

    url = cell(NAMESAKES, FAX)["sources"][0]["url"]
    for rejected, fax in ((True, None), (False, SOUTH.fax)):
        page = client.post(f"{entity}/bearers/pages", data={"url": url, "rejected": rejected})
        assert "1 cell changed" in page.text
        assert cell(NAMESAKES, FAX)["value"] == fax
    assert client.put(f"{path}/choice", json={"numbers": [3]}).status_code == 400
    assert not client.delete(f"{path}/choice").json()["now"]["has_choices"]
    assert cell(NAMESAKES, FAX)["value"] == NORTH.fax


def test_an_entity_is_removed_after_a_confirmation(client, sheet, cell, judge, tmp_path):
    entity = f"/entities/{cell(1, FAX, 'PUT', review='cleared')['entity_id']}"

    assert "its row in a sheet" in client.get(f"{entity}/remove").text
    assert client.get(entity).status_code == 200
    assert "is removed" in client.post(f"{entity}/remove").text

    assert client.delete(f"/api{entity}").status_code == 404
    assert client.get(f"{sheet}/cells/1/0").status_code == 404
    assert SHOPS[1].name not in client.get(sheet).text + client.get("/entities").text
    assert SHOPS[1].fax.encode() not in (tmp_path / "harvest.db").read_bytes()
    assert judge()["rows"] == len(SHOPS)


def test_a_correction_is_downloaded_and_goes_with_its_sheet(client, sheet, cell, store):
    cell(0, FAX, "PUT", review="corrected", value="555 0100")
    assert "555 0100" in client.get(f"{sheet}/download.csv").text

    client.delete(f"/api{sheet}").raise_for_status()

    with store.database.transaction("read") as connection:
        assert not connection.execute(replaced_cells.select()).all()


def test_on_postgresql_a_reviewed_cell_costs_no_call_until_that_is_undone(web, postgres):
    publish(web, listed := SHOPS[:2])
    pasted = {"text": "\n".join(shop.name for shop in listed), "columns": ["phone", "fax"]}
    with served(postgres, *settings_for(web)) as app:

        def filled(started):
            path = f"/api/sheets/{started.raise_for_status().json()['id']}"
            wait_until(lambda: app.get(path).json()["fill"]["state"] != "running", "it goes on")
            return path

        upload = app.post("/api/uploads", json=pasted).json()
        path = filled(app.post(f"/api/uploads/{upload['id']}/start", json={"most_calls": 1}))
        fax = f"{path}/cells/1/{FAX}"
        app.put(f"{fax}/review", json={"review": "corrected", "value": "(212) 700-0000"})
        filled(app.post(f"{path}/fill"))
        assert [query for query in web.queries if "fax" in query] == [f"{listed[0].name} fax"]

        assert app.delete(f"{fax}/review").json()["status"] == "incomplete"
        filled(app.post(f"{path}/fill"))
        assert app.get(fax).json()["value"] == listed[1].fax
        assert app.delete(f"/api/entities/{app.get(fax).json()['entity_id']}").status_code == 200
        assert app.get(path).json()["rows"] == 1
