"""Crawls as processes of their own, timed from start to exit."""

import csv
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook

L2Q = (sys.executable, "-c", "import sys; from l2q_crawl.cli.main import main; sys.exit(main())")
CONCURRENCY = 16
_LOG_END = 100_000  # bytes
_SETTINGS = {
    "CONCURRENT_REQUESTS": CONCURRENCY,
    "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "INFO",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    stats: dict[str, int]


def search_settings(server: str) -> dict[str, object]:
    """Those with which a crawl searches a loopback web, and fetches from no other host."""
    return {
        "L2Q_BACKEND": "searxng",
        "L2Q_BACKEND_URL": server,
        "L2Q_PRIVATE_HOSTS": "127.0.0.1",
        "L2Q_ALLOW_SITES": "127.0.0.1",
        "L2Q_RESULTS": 5,
    }


def harvest(
    server: str,
    names: Sequence[str],
    arguments: Mapping[str, object],
    store: Path = Path("harvest.db"),
) -> Measurement:
    """With a feed. The store is a new one, and is kept only if its path is absolute."""
    settings = {**search_settings(server), "L2Q_STORE": store}
    command = ["crawl", "harvest", "-O", "feed.jsonl", *options("-s", settings)]
    command += options("-a", {**arguments, "entities": "list.txt"})
    return _scrapy(command, names, {"SCRAPY_SETTINGS_MODULE": "l2q_crawl.settings"})


def fetch_only(urls: Sequence[str], spider: str = "fetch_only.py") -> Measurement:
    path = Path(__file__).absolute().with_name(spider)
    return _scrapy(["runspider", str(path), "-a", "urls=list.txt"], urls, {})


def fill(server: str, sheet: Path, out: Path, *arguments: str, **settings: object) -> Measurement:
    """`l2q fill`, by default with a new store. The paths must be absolute."""
    settings = {**_SETTINGS, **search_settings(server), "L2Q_STORE": "harvest.db", **settings}
    command = [*L2Q, "fill", str(sheet), "-o", str(out), *arguments]
    return _measured([*command, *options("-s", settings)])[0]


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> Path:
    """As .csv or .xlsx. A row has its `entity`, and any given cells."""
    header = ["entity", *columns]
    table: list[Sequence[str | None]] = [header]
    table += ([row.get(name) or None for name in header] for row in rows)
    if path.suffix == ".xlsx":
        worksheet = (book := Workbook(write_only=True)).create_sheet()
        for cells in table:
            worksheet.append(cells)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
    return path


def options(flag: str, values: Mapping[str, object]) -> list[str]:
    return [part for name, value in values.items() for part in (flag, f"{name}={value}")]


def _scrapy(command: list[str], lines: Sequence[str], environment: dict[str, str]) -> Measurement:
    command = [sys.executable, "-m", "scrapy", *command, *options("-s", _SETTINGS)]
    measurement, log = _measured(command, lines, environment)
    ending = log.rpartition("Dumping Scrapy stats")[2]
    if "'finish_reason': 'finished'" not in ending or "log_count/ERROR" in ending:
        raise SystemExit(f"the crawl failed:\n{ending[-4000:]}")
    stats = {key: int(value) for key, value in re.findall(r"'(\S+)': (\d+)[,}]", ending)}
    return replace(measurement, stats=stats)


def _measured(
    command: list[str], lines: Sequence[str] = (), environment: Mapping[str, str] = {}
) -> tuple[Measurement, str]:
    """Run in an empty folder, with the lines in list.txt. Also returns the end of the log."""
    with TemporaryDirectory() as folder, Path(folder, "log").open("w+b") as log:
        Path(folder, "list.txt").write_text("\n".join(lines), encoding="utf-8")
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "no_proxy": "*", **environment},
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, seconds = status, time.perf_counter() - started
        log.seek(max(log.seek(0, os.SEEK_END) - _LOG_END, 0))
        ending = log.read().decode(errors="replace")
    if status:
        raise SystemExit(f"the crawl failed:\n{ending[-4000:]}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, megabytes, {}), ending
