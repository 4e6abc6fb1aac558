from sqlalchemy import select

from l2q_crawl.answers.questions import Question
from l2q_crawl.cli.main import main
from l2q_crawl.filling.sheets import content_of, keep_sheet
from l2q_crawl.fleet.batches import STORED_SHEET, BatchConfig, FleetBatch, read_shard, submit
from l2q_crawl.fleet.tables import NOW, FleetDatabase, entity_names, shards
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity


def test_a_forgotten_entity_leaves_its_batch_unless_it_is_being_harvested(postgres, capsys):
    entities = [Entity(name) for name in ("Chad", "Peru", "Mali")]
    with FleetDatabase(postgres, create=True) as database:
        submit(database, FleetBatch("b", BatchConfig({}, {}, [], ["food"], "api"), entities, {}), 2)
        assert [main(["forget", name, "--store", postgres]) for name in ("Chad", "Mali")] == [0, 0]
        with database.transaction() as connection:
            running = shards.update().filter_by(number=1)
            connection.execute(running.values(state="running", worker="w1", until=NOW + 600))
        assert main(["forget", "Peru", "--store", postgres]) == 2
        assert "w1 is harvesting 'Peru'" in capsys.readouterr().err
        with database.transaction() as connection:
            first, second = connection.execute(select(shards).order_by(shards.c.number))
            assert connection.scalar(select(entity_names.c.names)) == ["peru"]
    assert ([entity["name"] for entity in first.entities], first.size) == (["Peru"], 1)
    assert (second.entities, second.state) == ([], "done")


def test_a_row_with_nothing_blank_leaves_the_names_of_its_sheet(postgres):
    rows = [(Entity("Chad"), {"capital": "N'Djamena"}), (Entity("Peru"), {})]
    sheet = content_of("countries.csv", [Question("capital")], rows)
    config = BatchConfig({STORED_SHEET: sheet.id}, {}, [], ["capital"], "api")
    batch = FleetBatch("b", config, [Entity("Peru")], {}, entity_names=frozenset({"chad", "peru"}))
    with FleetDatabase(postgres, create=True) as database, Store(postgres) as store:
        keep_sheet(store, sheet)
        submit(database, batch, 2)
        assert read_shard(database, "b", 1).entity_names == {"chad", "peru"}
        assert main(["forget", "Chad", "--store", postgres]) == 0
        assert read_shard(database, "b", 1).entity_names == {"peru"}
