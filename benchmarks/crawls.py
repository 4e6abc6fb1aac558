"""Crawls as processes of their own, timed from start to exit."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

CONCURRENCY = 16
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


def harvest(
    server: str,
    names: Sequence[str],
    arguments: Mapping[str, object],
    store: Path = Path("harvest.db"),
) -> Measurement:
    """With a feed. The store is a new one, and is kept only if its path is absolute."""
    settings = {
        "L2Q_BACKEND": "searxng",
        "L2Q_BACKEND_URL": server,
        "L2Q_PRIVATE_HOSTS": "127.0.0.1",
        "L2Q_STORE": store,
        "L2Q_RESULTS": 5,
    }
    command = ["crawl", "harvest", "-O", "feed.jsonl", *_options("-s", settings)]
    command += _options("-a", {**arguments, "entities": "list.txt"})
    return _scrapy(command, names, {"SCRAPY_SETTINGS_MODULE": "l2q_crawl.settings"})


def fetch_only(urls: Sequence[str]) -> Measurement:
    spider = Path(__file__).absolute().with_name("fetch_only.py")
    return _scrapy(["runspider", str(spider), "-a", "urls=list.txt"], urls, {})


def _options(flag: str, values: Mapping[str, object]) -> list[str]:
    return [part for name, value in values.items() for part in (flag, f"{name}={value}")]


def _scrapy(command: list[str], lines: Sequence[str], environment: dict[str, str]) -> Measurement:
    """Run in an empty folder, with the lines in list.txt."""
    with TemporaryDirectory() as folder, Path(folder, "log").open("w+", encoding="utf-8") as log:
        Path(folder, "list.txt").write_text("\n".join(lines), encoding="utf-8")
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "scrapy", *command, *_options("-s", _SETTINGS)],
            cwd=folder,
            env={**os.environ, "no_proxy": "*", **environment},
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, seconds = status, time.perf_counter() - started
        log.seek(0)
        ending = log.read().rpartition("Dumping Scrapy stats")[2]
    if status or "'finish_reason': 'finished'" not in ending or "log_count/ERROR" in ending:
        raise SystemExit(f"the crawl failed:\n{ending[-4000:]}")
    stats = {key: int(value) for key, value in re.findall(r"'(\S+)': (\d+)[,}]", ending)}
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, megabytes, stats)
