"""Measure how time and peak memory grow with a harvest's list of entities, or a sheet's rows."""

import argparse
import csv
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from crawls import Measurement, fill, harvest, write_sheet
from loopback import Server, ShopWeb, TinyWeb, Web, made_up_names, serving
from openpyxl import load_workbook

_EXAMPLES = 10


def harvested(options: dict[str, object], server: Server, count: int) -> tuple[Measurement, int]:
    """With the number of items."""
    run = harvest(server.url, made_up_names(count), options)
    return run, run.stats.get("item_scraped_count", 0)


def filled(suffix: str, server: Server, count: int) -> tuple[Measurement, int]:
    """With the number of rows whose cells are all as the pages have them."""
    web, names = ShopWeb(), made_up_names(count)
    rows = ({"entity": n, **(web.cells(n) if at < _EXAMPLES else {})} for at, n in enumerate(names))
    with TemporaryDirectory() as folder:
        sheet = write_sheet(Path(folder, f"sheet.{suffix}"), web.columns, rows)
        run = fill(server.url, sheet, out := Path(folder, f"filled.{suffix}"))
        if suffix == "csv":
            written = list(csv.reader(out.read_text(encoding="utf-8-sig").splitlines()))
        else:
            written = list(load_workbook(out, read_only=True).active.values)
    return run, sum(
        [cell or "" for cell in cells[: len(web.columns)]] == list(web.cells(name).values())
        for name, *cells in written[1:]
    )


def compare(
    web: Web,
    measure: Callable[[Server, int], tuple[Measurement, int]],
    counts: Sequence[int],
    headings: tuple[str, str],
) -> None:
    print(f"| {headings[0]} | Requests | {headings[1]} | Time, s (CPU) | Peak memory, MB |")
    print("|---|---|---|---|---|")
    runs = []
    with serving(web) as server:
        for count in counts:
            run, results = measure(server, count)
            runs.append(run)
            print(
                f"| {count:,} | {len(server.take_requests()):,} | {results:,} "
                f"| {run.seconds:.1f} ({run.cpu_seconds:.1f}) | {run.peak_megabytes:.0f} |",
                flush=True,
            )
    (small, large), (few, many) = runs, counts
    print(
        f"\n{many / few:g} times as many: {large.seconds / small.seconds:.1f} times the time, "
        f"{large.peak_megabytes / small.peak_megabytes:.2f} times the memory"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, nargs=2, default=[1000, 10_000], help="or rows")
    parser.add_argument("--sheet", choices=["csv", "xlsx"], help="fill a sheet of this format")
    parser.add_argument("--domain", type=Path, help="a harvest's artifact; by default, none")
    parser.add_argument("--aspect", default="crime")
    parser.add_argument("--queries", type=int, default=1, help="a harvest's calls for each entity")
    arguments = parser.parse_args()
    if arguments.sheet:
        measure = partial(filled, arguments.sheet)
        compare(ShopWeb(), measure, arguments.entities, ("Rows", "Rows filled right"))
        return
    options = {"aspect": arguments.aspect, "queries": arguments.queries}
    if arguments.domain:
        options["domain"] = arguments.domain.absolute()
    compare(TinyWeb(), partial(harvested, options), arguments.entities, ("Entities", "Items"))


if __name__ == "__main__":
    main()
