"""Time `l2q fill` beside a plain Scrapy spider that reads the same URLs with trafilatura.

The corpus is a folder with `pages.jsonl.xz` (each page's `url` and `html`) and `sheet.json`, which
has `fields`, each with its `question`, and `rows`, each with `entity`, `context` and `gold`: for
each field, all the right values. The first rows are given as examples.
"""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crawls import fetch_only, fill, write_sheet
from saved_sites import ADDRESSES, RESULTS, read_pages, serving


def write_inputs(folder: Path, sheet: Mapping[str, Any], examples: int) -> tuple[Path, Path]:
    """The sheet and its questions."""
    rows = [{"entity": row["entity"], "context": row["context"]} for row in sheet["rows"]]
    for row, known in zip(rows[:examples], sheet["rows"], strict=False):
        row |= {name: values[0] for name, values in known["gold"].items() if values}
    fields, questions = sheet["fields"], folder / "questions.toml"
    lines = (f"{json.dumps(name)} = {json.dumps(fields[name]['question'])}" for name in fields)
    questions.write_text("\n".join(lines), encoding="utf-8")
    return write_sheet(folder / "sheet.csv", ["context", *fields], rows), questions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--examples", type=int, default=10, help="rows that are given filled in")
    args = parser.parse_args()
    sheet = json.loads((args.corpus / "sheet.json").read_text("utf-8"))
    with serving(read_pages(args.corpus / "pages.jsonl.xz")) as web, TemporaryDirectory() as folder:
        listed, questions = write_inputs(Path(folder), sheet, args.examples)
        ours = fill(
            web.url,
            listed,
            out := Path(folder, "filled.jsonl"),
            f"--questions={questions}",
            L2Q_PRIVATE_HOSTS=ADDRESSES,
            L2Q_ALLOW_SITES=",".join(map(str, web.addresses)),
            L2Q_RESULTS=RESULTS,
        )
        rows = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
        urls, web.requests = web.requests, []
        plain = fetch_only(urls, "fetch_and_extract.py")
        if sorted(web.requests) != sorted(urls):
            raise SystemExit("the plain spider did not fetch the same URLs")
    found = sum(cell["status"] == "found" for row in rows for cell in row["cells"].values())
    if not (found and plain.stats.get("extracted")):
        raise SystemExit("no cell was filled, or no page was read")
    times = " | ".join(f"{run.seconds:.1f} ({run.cpu_seconds:.1f})" for run in (ours, plain))
    print(
        "| Rows | Requests | Pages | Cells found | Fill, s (CPU) | Plain, s (CPU) | Ratio |\n"
        + "|---" * 7
        + f"|\n| {len(rows):,} | {len(urls):,} | {plain.stats['extracted']:,} | {found:,} "
        f"| {times} | {ours.seconds / plain.seconds:.2f} |"
    )


if __name__ == "__main__":
    main()
