import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from threading import Barrier

import pytest

from l2q_crawl.store.database import Database, NoStore, StoreError
from l2q_crawl.store.records import (
    EntityRecord,
    ErrorReportRecord,
    LossRecord,
    PageRecord,
    ReplyRecord,
)
from l2q_crawl.store.store import Store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a?b%20c" / "harvest.db"


@pytest.fixture(params=["path", "postgres"])
def location(request):
    return request.getfixturevalue(request.param)


def execute(path, statement):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_records_are_replaced_by_key_removed_and_kept_across_openings(location):
    with Store(location, create=True) as store:
        store.write([EntityRecord("1", "Ada"), EntityRecord("2", "Bo"), EntityRecord("3", "Cy")])
        store.write([EntityRecord("1", "李飞飞", aliases=["Li"])], remove=[EntityRecord("3", "")])

    with Store(location) as store:
        assert store.read(EntityRecord, name="李飞飞") == [EntityRecord("1", "李飞飞", "", ["Li"])]
        assert set(store.get(EntityRecord, [str(n) for n in range(2000)])) == {"1", "2"}


def test_any_text_and_any_field_can_be_stored(location):
    item = {"title": "\ud800 \0 '; --", "on": date(2020, 1, 2)}
    with Store(location, create=True) as store:
        store.write([PageRecord("k", "http://a/\ud800\0", "builtins:dict", item, 0)])
        store.write([EntityRecord("1", "Ada", columns=item)])

        assert store.read(PageRecord)[0].item == {**item, "on": "2020-01-02"}
        assert store.read(EntityRecord)[0].columns == {**item, "on": "2020-01-02"}


def test_entities_come_by_name_and_once_though_namesakes_span_several_reads(location):
    entities = [EntityRecord(f"{n:04}", ("Cy", "Ada", "李")[n % 3]) for n in range(1700)]
    with Store(location, create=True) as store:
        store.write(entities)

        assert list(store.entities()) == sorted(entities, key=lambda e: (e.name, e.id))


def test_jobs_can_create_and_write_one_store_at_once(location):
    def job(number):
        with Store(location, create=True) as store:
            for n in range(30):
                shared = [ReplyRecord(key, [], n) for key in "ab"] + [LossRecord("c", "", True, n)]
                # In opposite orders, which would deadlock on a server.
                store.write([ReplyRecord(f"{number} {n}", [], 0), *shared][:: (-1) ** number])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(job, range(6)))

    with Store(location) as store:
        assert len(store.read(ReplyRecord)) == 182


def test_readers_can_add_a_missing_table_at_once(location):
    with Store(location, create=True) as store:
        store.write([EntityRecord("1", "Ada")])
        with store.database.transaction("age") as connection:
            connection.exec_driver_sql("DROP TABLE l2q_error_reports")
    together = Barrier(6)

    def job(_):
        together.wait()
        with Store(location) as store:
            return store.read(ErrorReportRecord), store.read(EntityRecord)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(job, range(6))) == [([], [EntityRecord("1", "Ada")])] * 6


def test_a_newer_store_is_refused(location):
    with closing(Database(location, create=True)) as database, database.transaction("age") as old:
        old.exec_driver_sql("UPDATE l2q_format SET version = 99")

    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        Store(location, create=True)


def test_a_foreign_file_is_refused_and_left_as_it_was(path):
    execute(path, "CREATE TABLE recipes (name)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="another program's database"):
        Store(path, create=True)
    assert path.read_bytes() == before

    path.write_text("my notes")
    with pytest.raises(StoreError, match="not a database"):
        Store(path, create=True)
    assert path.read_text() == "my notes"


def test_reading_creates_nothing(path):
    with pytest.raises(NoStore):
        Store(path)
    assert not path.parent.exists()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql+nodriver://me:hunter2@db.invalid/x",
        "postgresql+nodriver://me@db.invalid/x?password=hunter2",
        "postgresql+nodriver://me:a@hunter2@db.invalid/x",
        "postgresql+nodriver://me:hunter2/x",
        "oracle://me:hunter2@db.invalid/x",
    ],
)
def test_no_message_holds_a_password(url):
    with pytest.raises(StoreError) as failure:
        Store(url, create=True)

    assert "hunter2" not in str(failure.value)


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)

    with pytest.raises(StoreError, match=r"pip install 'l2q-crawl\[postgres\]'"):
        Store("postgresql://me@db.invalid/x")
