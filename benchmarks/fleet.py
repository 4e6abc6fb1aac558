"""Fill a sheet with live fleet workers: one, two, and two of which one is killed.

It starts PostgreSQL and Redis on loopback, unless it is given their URLs. It creates databases of
its own, and drops them. The database's CPU time is known only of a server on this Linux machine.
"""

import argparse
import json
import os
import resource
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, urlsplit

import saved_sites
from crawls import L2Q, fill, options, search_settings, write_sheet
from databases import Postgres, postgres_server, redis_server
from filling import write_inputs
from loopback import Server, ShopWeb, made_up_names, serving
from redis import Redis

from l2q_crawl.fleet.batches import BatchConfig, FleetBatch, submit
from l2q_crawl.fleet.leases import claim
from l2q_crawl.fleet.pace import ShardPace
from l2q_crawl.fleet.status import BatchStatus, read_status
from l2q_crawl.fleet.tables import FIRST_SHARD, FleetDatabase
from l2q_crawl.store.records import RoundRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity

_EXAMPLES = 10
_FIRST = "Seconds until the first rows are done"
_LEASE = 6  # seconds, for which a killed worker's shard lies idle
# One server stands for all sites, so it gets no delay. The rate binds no worker, but is shared.
_SETTINGS = {"DOWNLOAD_DELAY": 0, "L2Q_RATE": 1000}


@dataclass(frozen=True)
class Task:
    """A sheet, and the web that it is filled from."""

    url: str  # of its search API
    take_requests: Callable[[], list[str]]  # the URLs that were asked for since the last time
    sheet: Path
    rows: int
    shard_size: int
    arguments: Sequence[str] = ()
    settings: Mapping[str, object] = field(default_factory=dict)

    def cells(self, **settings: object) -> tuple[list[Any], float]:
        """The rows that `l2q fill` writes, and its CPU seconds."""
        out = self.sheet.with_suffix(".jsonl")
        run = fill(
            self.url, self.sheet, out, *self.arguments, **_SETTINGS, **self.settings, **settings
        )
        lines = out.read_text(encoding="utf-8").splitlines()
        return list(map(json.loads, lines)), run.cpu_seconds


class Fleet:
    """A task's batch in a database of its own."""

    def __init__(self, task: Task, database: Postgres, redis: str, stack: ExitStack) -> None:
        self.task, self.database, self._redis, self._stack = task, database, redis, stack
        self._tables = stack.enter_context(FleetDatabase(database.url, create=True))
        self._client = stack.enter_context(Redis.from_url(redis))
        self._bytes_before = database.stored_bytes(), self._redis_bytes()
        self._log = task.sheet.with_suffix(".log")
        settings = options("-s", {**search_settings(task.url), **_SETTINGS, **task.settings})
        command = "submit", f"-asheet={task.sheet}", f"--shard-size={task.shard_size}", *settings
        self.wait([self._start(*command, *task.arguments)])
        task.take_requests()

    def start_worker(self) -> subprocess.Popen[bytes]:
        return self._start("worker", "--burst", f"--lease={_LEASE}")

    def wait(self, processes: Sequence[subprocess.Popen[bytes]]) -> None:
        if any(process.wait() for process in processes):
            raise SystemExit(f"a command failed:\n{self._log.read_text()[-4000:]}")

    def status(self) -> BatchStatus:
        return read_status(self._tables)[0]

    def stored_queries(self) -> list[str]:
        with Store(self.database.url) as store:
            return [round_.query for round_ in store.read(RoundRecord) if not round_.is_link]

    def measure(self, workers: int) -> dict[str, float]:
        """Run the batch to its end. The time is from the workers' start to their exit."""
        database, before = self.database, self.database.totals()
        cpu, started = _cpu_of_children(), time.perf_counter()
        running, in_redis = [self.start_worker() for _ in range(workers)], 0
        first = 0.0
        while None in [worker.poll() for worker in running]:
            if not first and self.status().shards["done"]:
                first = time.perf_counter() - started
            in_redis = max(in_redis, self._redis_bytes())
            time.sleep(0.2)
        self.wait(running)
        seconds, cpu = time.perf_counter() - started, _cpu_of_children() - cpu
        requests = self.task.take_requests()
        return {
            "Seconds": seconds,
            _FIRST: first,
            "Workers' CPU, s": cpu,
            **{name: total - before[name] for name, total in database.totals().items()},
            "Calls": len(_queries(requests)),
            "Other requests": len(requests) - len(_queries(requests)),
            "Bytes in PostgreSQL": database.stored_bytes() - self._bytes_before[0],
            "Bytes in Redis, at most": in_redis - self._bytes_before[1],
        }

    def _redis_bytes(self) -> int:
        return sum(self._client.memory_usage(key) or 0 for key in self._client.scan_iter("rq:*"))

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        own = {"L2Q_STORE": self.database.url, "L2Q_REDIS": self._redis, "no_proxy": "*"}
        with self._log.open("a") as log:
            process = subprocess.Popen(
                [*L2Q, *arguments],
                cwd=self._log.parent,
                env=os.environ | own,
                stdout=log,
                stderr=log,
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@dataclass(frozen=True)
class Servers:
    postgres: Postgres
    redis: str

    @contextmanager
    def fleet(self, task: Task) -> Iterator[Fleet]:
        with self.postgres.new_database() as database, ExitStack() as stack:
            yield Fleet(task, database, self.redis, stack)


def throughput(servers: Servers, task: Task) -> dict[str, float]:
    """Prints the ratio, and returns the costs of a row with one worker."""
    print("| Workers | Rows | Calls | Time, s (CPU) | First rows, s | Rows a second |")
    print("|---" * 6 + "|")
    runs = []
    for workers in (1, 2):
        with servers.fleet(task) as fleet:
            runs.append(run := fleet.measure(workers))
        seconds, cpu = run["Seconds"], run["Workers' CPU, s"]
        print(
            f"| {workers} | {task.rows:,} | {run['Calls']:,} | {seconds:.1f} ({cpu:.1f}) "
            f"| {run[_FIRST]:.1f} | {task.rows / seconds:.2f} |",
            flush=True,
        )
    one, two = (run["Seconds"] for run in runs)
    later = (one - runs[0].pop(_FIRST)) / (two - runs[1][_FIRST])
    print(f"\nTwo workers over one: {one / two:.2f}; after the first rows: {later:.2f}")
    return {name: total / task.rows for name, total in runs[0].items()}


def kill(servers: Servers, task: Task) -> bool:
    """Kill one of two workers amid its shard. Says whether all is as after one process."""
    expected = task.cells()[0]
    alone = len(_queries(task.take_requests()))
    with servers.fleet(task) as fleet:
        victim, survivor = fleet.start_worker(), fleet.start_worker()
        while len((status := fleet.status()).workers) < 2 or status.calls < alone / 3:
            if victim.poll() is not None:
                raise SystemExit("the batch ended before both workers had a shard")
            time.sleep(0.2)
        victim.kill()
        time.sleep(1)  # its crawl ends with it, and its lease lasts longer
        answered = set(fleet.stored_queries())
        before = _queries(task.take_requests())
        fleet.wait([survivor])
        rows = task.cells(L2Q_STORE=fleet.database.url)[0]
        after = _queries(task.take_requests())
        stored, counted = Counter(fleet.stored_queries()), fleet.status().calls
    calls = Counter(before + after)
    faults = {
        "rows that differ from one process's": sum(
            _stated(a) != _stated(b) for a, b in zip(rows, expected, strict=True)
        ),
        "calls whose reply is not stored": len(calls.keys() - stored.keys()),
        "replies stored twice": stored.total() - len(stored),
        "stored calls that were made again": sum(query in answered for query in after),
        "calls that the batch did not count": max(calls.total() - counted, 0),
    }
    print(
        f"\nA worker was killed after {len(before)} of {calls.total()} calls for {task.rows} rows; "
        f"one process makes {alone}. Calls in flight, made again: {calls.total() - len(calls)}"
    )
    print(*(f"- {name}: {count}" for name, count in faults.items()), sep="\n", flush=True)
    return not any(faults.values())


def row_costs(servers: Servers, task: Task) -> dict[str, float]:
    """Those of one worker, and of the `l2q fill` that then writes the sheet."""
    with servers.fleet(task) as fleet:
        costs = fleet.measure(1)
        del costs[_FIRST]
        costs["CPU of `l2q fill` afterwards, s"] = task.cells(L2Q_STORE=fleet.database.url)[1]
    return {name: total / task.rows for name, total in costs.items()}


def admissions(postgres: Postgres, calls: int = 500) -> float:
    """The calls a second that a batch can count. Each holds its lock, whichever worker makes it."""
    config = BatchConfig({}, {}, [], [], "api", calls, rate=1e6)
    with postgres.new_database() as new, FleetDatabase(new.url, create=True) as database:
        submit(database, FleetBatch("batch", config, [Entity("entity")], {}), 1)
        lease = claim(database, "batch", FIRST_SHARD, "worker", 3600)
        assert lease
        pace, started = ShardPace(database, lease, "api", lambda: False), time.perf_counter()
        return sum(not pace.admit() for _ in range(calls)) / (time.perf_counter() - started)


def _stated(row: Any) -> Any:
    """The entity, and each cell's value, status and sources."""
    return row["entity"], [(c["value"], c["status"], c["sources"]) for c in row["cells"].values()]


def _queries(requests: Sequence[str]) -> list[str]:
    urls = map(urlsplit, requests)
    return [parse_qs(url.query)["q"][0] for url in urls if url.path == "/search"]


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def shops(server: Server, folder: Path, count: int, shard_size: int) -> Task:
    web, names = ShopWeb(), made_up_names(count)
    rows = ({"entity": n, **(web.cells(n) if at < _EXAMPLES else {})} for at, n in enumerate(names))
    sheet = write_sheet(folder / "shops.csv", web.columns, rows)
    return Task(server.url, server.take_requests, sheet, count, shard_size)


@contextmanager
def saved_sheet(corpus: Path, folder: Path) -> Iterator[Task]:
    """Its first rows are examples, and the others are one shard."""
    listed = json.loads((corpus / "sheet.json").read_text(encoding="utf-8"))
    sheet, questions = write_inputs(folder, listed, _EXAMPLES)
    with saved_sites.serving(saved_sites.read_pages(corpus / "pages.jsonl.xz")) as web:

        def take_requests() -> list[str]:
            requests, web.requests = web.requests, []
            return requests

        settings = {
            "L2Q_PRIVATE_HOSTS": saved_sites.ADDRESSES,
            "L2Q_ALLOW_SITES": ",".join(map(str, web.addresses)),
            "L2Q_RESULTS": saved_sites.RESULTS,
        }
        rows = len(listed["rows"])
        yield Task(
            web.url, take_requests, sheet, rows, rows, [f"-aquestions={questions}"], settings
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--postgres", metavar="URL", help="of a user who may create databases")
    add("--redis", metavar="URL")
    add("--rows", type=int, default=650, help="of the sheet that is timed")
    add("--shard-size", type=int, default=160)
    add("--latency", type=float, default=0.2, help="seconds for a call or tiny page")
    add("--web", type=Path, help="a corpus as for filling.py, to cost a row of whole pages")
    add("--only", choices=["throughput", "kill", "web"])
    arguments = parser.parse_args()
    costs, is_whole = {}, True
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        servers = Servers(
            Postgres(arguments.postgres or stack.enter_context(postgres_server())),
            arguments.redis or stack.enter_context(redis_server()),
        )
        server = stack.enter_context(serving(ShopWeb(), arguments.latency))
        if arguments.only in (None, "throughput"):
            task = shops(server, folder, arguments.rows, arguments.shard_size)
            costs["Tiny pages"] = throughput(servers, task)
        if arguments.only in (None, "kill"):
            is_whole = kill(servers, shops(server, folder, 130, 60))
        if arguments.only in (None, "web") and arguments.web:
            with saved_sheet(arguments.web, folder) as task:
                costs[arguments.web.name] = row_costs(servers, task)
        print(f"\nA batch can count {admissions(servers.postgres):.0f} calls a second")
    if costs:
        print(f"\n| For one row | {' | '.join(costs)} |\n|---|{'---:|' * len(costs)}")
    for name in dict.fromkeys(name for column in costs.values() for name in column):
        figures = (_figure(column[name]) if name in column else "" for column in costs.values())
        print(f"| {name} | {' | '.join(figures)} |")
    raise SystemExit(0 if is_whole else 1)


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


if __name__ == "__main__":
    main()
