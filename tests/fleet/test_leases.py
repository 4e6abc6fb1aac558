"""The rules by which workers share shards, the cap and the pace, on a real database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from l2q_crawl.backends.backend import Fault, SearchFailure
from l2q_crawl.backends.pace import CallRefused
from l2q_crawl.fleet import leases
from l2q_crawl.fleet.batches import (
    EXTRACTORS,
    STORED_SHEET,
    BatchConfig,
    BatchFile,
    FleetBatch,
    keep_files,
    open_batches,
    read_shard,
    submit,
)
from l2q_crawl.fleet.leases import AttemptResult
from l2q_crawl.fleet.pace import ShardPace
from l2q_crawl.fleet.status import read_status
from l2q_crawl.fleet.tables import FleetDatabase, ShardState
from l2q_crawl.text.entities import Entity

LONG = 3600  # seconds, which no test outlasts


@pytest.fixture
def database(postgres):
    with FleetDatabase(postgres, create=True) as database:
        yield database


def batch(database, shards, name="b", **config):
    entities = [Entity(str(number)) for number in range(shards)]
    submit(
        database,
        FleetBatch(name, BatchConfig({}, {}, [], ["food"], "api", **config), entities, {}),
        1,
    )


def claim(database, number, seconds=LONG, name="b"):
    lease = leases.claim(database, name, number, "a worker", seconds)
    return lease and ShardPace(database, lease, "api", lambda: False)


def test_racing_workers_get_a_shard_once_and_never_pass_the_cap(database):
    def work(number):
        sent = 0
        with suppress(CallRefused):
            pace = claim(database, number)
            while pace:
                sent += pace.admit() == 0
        return pace is not None, sent

    batch(database, 3, cap=50)
    with ThreadPoolExecutor(6) as pool:
        claimed, sent = zip(*pool.map(work, [1, 1, 2, 2, 3, 3]), strict=True)

    assert (sum(claimed), sum(sent), read_status(database)[0].calls) == (3, 50, 50)


def test_what_a_shard_leaves_of_its_share_goes_to_one_that_ran_short(database):
    batch(database, 2, cap=6)
    hungry, frugal = claim(database, 1), claim(database, 2)
    assert (hungry.lease.calls, frugal.lease.calls) == (3, 3)
    for pace in [hungry] * 3 + [frugal] * 2:
        pace.admit()
    frugal.refund()

    leases.end_lease(database, hungry.lease, AttemptResult(ShardState.CAPPED, complete=0))
    assert leases.due(database, "b") == []
    leases.end_lease(database, frugal.lease, AttemptResult(ShardState.DONE, complete=1))
    assert claim(database, 1).lease.calls == 2


def test_a_silent_worker_can_neither_pay_nor_report_and_three_of_them_fail_a_shard(database):
    batch(database, 1)
    for _ in range(leases.ATTEMPTS):
        silent = claim(database, 1, seconds=-1)
        assert leases.free_expired(database, "b") == [1]
        with pytest.raises(CallRefused, match="another worker"):
            silent.admit()
        assert not leases.renew(database, silent.lease, LONG)
        leases.end_lease(database, silent.lease, AttemptResult(ShardState.DONE, complete=1))

    [status] = read_status(database)
    assert (status.state, status.calls, open_batches(database)) == ("failed", 0, [])
    assert "went silent" in status.failures[0].reason
    batch(database, 1)
    assert leases.due(database, "b") == [1]


def test_the_rate_holds_for_all_batches_on_one_api(database):
    batch(database, 2, rate=1 / LONG)
    batch(database, 1, name="other")

    assert claim(database, 1).admit() == 0
    assert claim(database, 2).admit() > 0
    assert claim(database, 1, name="other").admit() > 0
    assert [status.calls for status in read_status(database)] == [1, 0]


@pytest.mark.parametrize(
    "trouble",
    [lambda pace: pace.paused(LONG), lambda pace: pace.halted(SearchFailure(Fault.OUTAGE, ""))],
)
def test_a_slow_down_or_an_outage_pauses_every_worker(database, trouble):
    batch(database, 2, retry_delay=LONG)
    trouble(claim(database, 1))

    assert claim(database, 2).admit() > 0


def test_a_bad_key_stops_every_worker_until_the_batch_is_submitted_again(database):
    batch(database, 3)
    other = claim(database, 2)
    claim(database, 1).halted(SearchFailure(Fault.BAD_KEY, "check the key"))

    with pytest.raises(CallRefused, match="check the key"):
        other.admit()
    assert claim(database, 3) is None
    batch(database, 3)
    assert claim(database, 3).admit() == 0


def test_shards_that_come_to_nothing_wait_and_then_halt_their_batch(database):
    batch(database, 20, retry_delay=LONG)
    while due := leases.due(database, "b"):
        leases.end_lease(
            database, claim(database, due[0]).lease, AttemptResult(ShardState.FAILED, "it crashed")
        )

    [status] = read_status(database)
    assert status.state == "halted"
    assert [failure.shard for failure in status.failures] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("leaves_extractor", [True, False])
def test_a_sheets_shards_wait_for_its_first_rows_unless_those_fail(database, leaves_extractor):
    config = BatchConfig({STORED_SHEET: "s"}, {}, [], ["fax"], "api", retry_delay=0)
    entities = [Entity(str(number)) for number in range(7)]
    submit(database, FleetBatch("b", config, entities, {}, first_rows=3), 2)
    parts = [read_shard(database, "b", number) for number in (1, 2, 3)]
    assert [(part.preceding, len(part.entities)) for part in parts] == [(0, 3), (3, 2), (5, 2)]

    for _ in range(leases.ATTEMPTS - leaves_extractor):
        assert leases.due(database, "b") == [1]
        lease = claim(database, 1).lease
        assert claim(database, 2) is None
        leases.end_lease(database, lease, AttemptResult(ShardState.FAILED))
    if leaves_extractor:
        keep_files(database, "b", {EXTRACTORS: BatchFile("", b"{}")})

    assert leases.due(database, "b") == [1] * leaves_extractor + [2, 3]
