"""Harvest a country's pages from the World Factbook, and fill a sheet of countries, offline."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
from itertools import groupby
from pathlib import Path
from textwrap import indent, shorten

from factbook import Record, read_countries, write_corpus
from openpyxl import load_workbook

from l2q_crawl.inputs.worksheets import shown_text

WIDTH = 100
PROGRAM = shutil.which("l2q", path=sysconfig.get_path("scripts")) or "l2q"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the demo's files go")
    parser.add_argument("--entity", default="Australia", help="the country to harvest")
    parser.add_argument("--aspect", default="energy", help="a category, such as economy")
    parser.add_argument("--peers", type=int, help="learn from only this many countries")
    args = parser.parse_args()
    folder: Path = args.folder

    if not read_countries(only=[args.entity]):
        parser.error(f"the Factbook has no country named {args.entity!r}")
    countries = read_countries()
    peers = [name for name in countries if name != args.entity][::2][: args.peers]
    targets = [name for name in countries if name not in peers]
    folder.mkdir(parents=True, exist_ok=True)
    write_corpus(folder / "peers.jsonl", (page for name in peers for page in countries[name]))
    write_corpus(folder / "targets.jsonl", (page for name in targets for page in countries[name]))

    print(f"1. Learn which queries pay off, from {len(peers)} countries' labelled pages.")
    l2q("learn", folder / "peers.jsonl", "-o", folder / "factbook.l2q")
    print(f"\n2. Index the pages of all {len(countries)} countries. They stand in for the web.")
    l2q("index", folder / "peers.jsonl", folder / "targets.jsonl", "-o", folder / "index")
    print(f"\n3. Harvest the {args.aspect} pages of {args.entity}, which is not among the peers.")
    found = harvest(folder, args.entity, args.aspect)
    print_pages(found)
    print_score(found, countries[args.entity], args.aspect)
    print("\n4. Fill the blank cells of a sheet, whose first three rows are the examples.")
    print_sheet(fill(folder))
    print("\n5. Open the sheet and the harvest in the web app, and check the answers there:\n")
    print(serve_command(folder))


def l2q(*arguments: str | Path) -> None:
    """Show a command and run it, from the environment that runs this script."""
    print(f"$ l2q {shlex.join(map(str, arguments))}\n", flush=True)
    if status := subprocess.run([PROGRAM, *arguments], check=False).returncode:
        sys.exit(status)


def backend(folder: Path) -> list[str]:
    return ["-s", "L2Q_BACKEND=index", "-s", f"L2Q_BACKEND_URL={folder / 'index'}"]


def serve_command(folder: Path) -> str:
    """With the program's path, since its environment need not be active."""
    program, here = Path(PROGRAM), Path.cwd()
    shown = program.relative_to(here) if program.is_relative_to(here) else program
    files = ["--store", str(folder / "harvest.db"), "--domain", str(folder / "factbook.l2q")]
    return shlex.join([str(shown), "serve", *files, *backend(folder), "--open"])


def harvest(folder: Path, entity: str, aspect: str) -> list[Record]:
    """Run the crawl, show its line for each round, and return its feed."""
    feed, log = folder / "harvest.jsonl", folder / "harvest.log"
    log.unlink(missing_ok=True)
    l2q(
        "harvest",
        *("-a", f"entity={entity}", "-a", f"aspect={aspect}"),
        *("-a", f"domain={folder / 'factbook.l2q'}"),
        *backend(folder),
        *("-s", f"L2Q_STORE={folder / 'harvest.db'}"),
        *("-s", f"LOG_FILE={log}", "-O", feed),
    )
    for line in log.read_text("utf-8").splitlines():
        if message := line.partition("[l2q] INFO: ")[2]:
            print(message)
    with feed.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def fill(folder: Path) -> Path:
    sheet, filled = folder / "countries.csv", folder / "countries.xlsx"
    shutil.copyfile(Path(__file__).with_name(sheet.name), sheet)
    store, log = f"L2Q_STORE={folder / 'harvest.db'}", f"LOG_FILE={folder / 'fill.log'}"
    l2q("fill", sheet, "-o", filled, *backend(folder), "-s", store, "-s", log)
    return filled


def print_sheet(path: Path) -> None:
    """Its cells, and the comment of the first that was filled."""
    cells = list(load_workbook(path).active.rows)
    rows = [[shown_text(cell.value, cell.number_format) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    if first := next((cell for row in cells for cell in row if cell.hyperlink), None):
        print(
            f"\nEach filled cell links to its source, and has a comment like {first.coordinate}'s:"
        )
        print(indent(first.comment.text, "  "))


def print_pages(found: list[Record]) -> None:
    ranked = sorted(found, key=lambda item: (item["round"], -item["relevance"], item["url"]))
    for query, items in groupby(ranked, key=lambda item: item["query"]):
        print(f'\n"{query}" found, with relevance:')
        for item in items:
            text = " ".join(paragraph["text"] for paragraph in item["paragraphs"])
            print(f"  {item['relevance']:.2f}  {shorten(text, WIDTH - 8, placeholder=' ...')}")


def print_score(found: list[Record], pages: list[Record], aspect: str) -> None:
    wanted = {page["url"] for page in pages if aspect in page["paragraphs"][0]["aspects"]}
    right = sum(item["url"] in wanted for item in found)
    print(
        f"\nThe Factbook files {len(wanted)} of this country's {len(pages)} pages under {aspect}. "
        f"The harvest delivered {right} of them, and {len(found) - right} from elsewhere."
    )


if __name__ == "__main__":
    main()
