"""Measure how the web app's load times grow with its store's entities and a sheet's rows."""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from crawls import harvest
from loopback import TinyWeb, made_up_names, serving

from l2q_crawl.answers.cells import FilledCell, Status
from l2q_crawl.answers.questions import Question, Source
from l2q_crawl.filling.sheets import answered, content_of, keep_sheet
from l2q_crawl.store.sheets import all_rows
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity

_COLUMNS = ("staff", "sales", "profit", "debt", "area")
_L2Q = (sys.executable, "-c", "from l2q_crawl.cli.main import main; raise SystemExit(main())")
_OPENER = build_opener(ProxyHandler({}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, nargs=2, default=[100, 10_000])
    parser.add_argument("--queries", type=int, default=2, help="calls for each entity")
    parser.add_argument("--loads", type=int, default=100, help="of each page")
    parser.add_argument("--work", type=Path, help="a folder that keeps the stores for another run")
    parser.add_argument("--only", choices=["entities", "sheet"], help="one of the two tables")
    args = parser.parse_args()
    with ExitStack() as stack:
        folder = (args.work or Path(stack.enter_context(TemporaryDirectory()))).absolute()
        if args.only != "sheet":
            stores = [filled(folder, count, args.queries) for count in args.entities]
            compare(
                stores,
                pages_of,
                f"{args.entities[0]:,} entities | {args.entities[1]:,}",
                args.loads,
            )
        if args.only != "entities":
            stores = [with_sheet(folder, count) for count in args.entities]
            compare(
                stores, views_of, f"{args.entities[0]:,} rows | {args.entities[1]:,}", args.loads
            )


def compare(
    stores: list[Path], addresses: Callable[[str], dict[str, str]], sizes: str, loads: int
) -> None:
    with ExitStack() as stack:
        apps = [addresses(stack.enter_context(served(store))) for store in stores]
        print(f"| Page | {sizes} | Ratio |\n|---|---:|---:|---:|")
        for page in apps[0]:
            # In turns, so that a busy moment slows both.
            times = [[load_time(app[page]) for app in apps] for _ in range(loads)]
            small, large = map(median, zip(*times, strict=True))
            print(f"| {page} | {1e3 * small:.1f} ms | {1e3 * large:.1f} ms | {large / small:.2f} |")


def with_sheet(folder: Path, rows: int) -> Path:
    """Written without a crawl. 15% of its cells are not found, and a quarter of the rest unsure."""
    if (path := folder / f"sheet-{rows}.db").exists():
        return path
    rng = random.Random(0)

    def answer() -> FilledCell:
        if rng.random() < 0.15:
            return FilledCell(None, Status.NOT_FOUND)
        value = str(rng.randrange(10**6))
        source = Source(f"https://example.org/{value}", f"Its latest report puts it at {value}.")
        return FilledCell(value, Status.FOUND, 1 - rng.random() ** 3 / 2, [source])

    names = rng.sample(made_up_names(rows), rows)
    sheet = content_of("sheet", list(map(Question, _COLUMNS)), ((Entity(n), {}) for n in names))
    with Store(path, create=True) as store:
        keep_sheet(store, sheet)
        stored = all_rows(store, sheet.id)
        store.write([c for row in stored for c in answered(row, {n: answer() for n in _COLUMNS})])
    return path


def filled(folder: Path, entities: int, queries: int) -> Path:
    """By a real crawl of tiny pages, so that no fixed cost hides one that grows with the store."""
    if not (store := folder / f"{entities}-{queries}.db").exists():
        options = {"aspect": "crime", "description": "crime, theft", "queries": queries}
        with serving(TinyWeb()) as server:
            harvest(server.url, made_up_names(entities), options, store)
    return store


@contextmanager
def served(store: Path) -> Iterator[str]:
    command = [*_L2Q, "serve", "--store", str(store), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not process.stdout or not (url := re.search(r"http\S+/", process.stdout.readline())):
                raise SystemExit("the app did not start")
            yield url[0]
        finally:
            process.terminate()


def pages_of(app: str) -> dict[str, str]:
    with _OPENER.open(f"{app}api/entities?page=1000000") as reply:
        last = json.load(reply)
    entity = last["entities"][-1]
    return {
        "The list": f"{app}entities",
        "Its last page": f"{app}entities?page={last['page']}",
        "Filtered by name": f"{app}entities?name=nd",
        "A profile": f"{app}entities/{entity['id']}",
        "The query box": app,
    }


def views_of(app: str) -> dict[str, str]:
    with _OPENER.open(f"{app}api/sheets") as reply:
        sheet = f"{app}sheets/{json.load(reply)[0]['id']}"
    return {
        "The sheet": sheet,
        "Its last page": f"{sheet}?page=1000000",
        "Sorted by name": f"{sheet}?sort=name",
        "Sorted by a column, descending": f"{sheet}?sort=-value.1",
        "Filtered by name": f"{sheet}?name=nd",
        "Not found, in any column": f"{sheet}?status=not+found",
        "Found in one column, by confidence": f"{sheet}?column=1&status=found&sort=confidence.1",
        "Sure in any column, sorted by one": f"{sheet}?confidence=0.8-1&sort=value.2",
        "All rows, the least sure first": f"{sheet}?sort=confidence",
        "Gaps and doubts": f"{sheet}?confidence=0-0.8&sort=confidence",
        "The last page of those": f"{sheet}?confidence=0-0.8&sort=confidence&page=1000000",
    }


def load_time(url: str) -> float:
    started = time.perf_counter()
    with _OPENER.open(url) as reply:
        reply.read()
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
