"""A live display of a harvest on a terminal, below its log, and a summary at its end."""

from __future__ import annotations

import atexit
import logging
import sys
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from l2q_crawl.crawl.components import job_of
from l2q_crawl.harvest.endings import CloseReason, Ending

if TYPE_CHECKING:
    from rich.console import RenderableType

_WINDOW = 60  # seconds of recent work that set the pace
_WARM_UP = 2  # seconds before any estimate
_NO_FAILURES = {Ending.MAX_QUERIES, *(ending for ending in Ending if ending.complete)}


@dataclass(frozen=True, slots=True)
class Counts:
    done: int = 0
    failed: int = 0
    rounds: int = 0
    calls: int = 0
    reused: int = 0
    relevant: int = 0

    @classmethod
    def read(cls, stats: Mapping[str, Any]) -> Self:
        ended = {ending: stats.get(f"l2q/harvests/ended/{ending}", 0) for ending in Ending}
        keys = ("rounds", "searches", "searches/reused", "pages/relevant")
        return cls(
            sum(count for ending, count in ended.items() if ending.complete),
            sum(count for ending, count in ended.items() if ending not in _NO_FAILURES),
            *(stats.get(f"l2q/{key}", 0) for key in keys),
        )


class Forecast:
    """Goes by rounds, since harvests run side by side and end in bursts."""

    def __init__(self, harvests: int, queries: float, max_queries: int | None) -> None:
        self._harvests, self._queries, self._max_queries = harvests, queries, max_queries
        self._samples: deque[tuple[float, int]] = deque()

    def seconds_left(self, counts: Counts, now: float) -> float | None:
        self._samples.append((now, counts.rounds))
        while self._samples[0][0] < now - _WINDOW:
            self._samples.popleft()
        then, rounds_then = self._samples[0]
        if now - then < _WARM_UP or counts.rounds == rounds_then:
            return None
        return self._rounds_left(counts) * (now - then) / (counts.rounds - rounds_then)

    def _rounds_left(self, counts: Counts) -> float:
        ended = counts.done + counts.failed
        each = min(self._queries, counts.rounds / ended) if ended else self._queries
        left = self._harvests * each - counts.rounds
        if self._max_queries is not None and counts.calls:
            rounds_a_call = 1 + counts.reused / counts.calls
            left = min(left, (self._max_queries - counts.calls) * rounds_a_call)
        return max(left, 0)


class ProgressDisplay:
    """An extension that reads the crawl's stats. It is off unless standard error is a terminal."""

    def __init__(self, crawler: Crawler) -> None:
        self._job = job = job_of(crawler)
        feeds = map(str, crawler.settings.getdict("FEEDS"))
        if (
            not (sys.stderr and sys.stderr.isatty())
            or job.config.dry_run
            or any(uri.startswith("stdout:") for uri in feeds)  # its items would be drawn over
        ):
            raise NotConfigured
        # Most crawls have no terminal, and need not wait for these.
        from rich.console import Console
        from rich.live import Live

        # Log lines are left for the terminal to wrap, so that URLs can be copied whole.
        console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
        if not console.is_interactive:
            raise NotConfigured
        self._crawler = crawler
        self._harvests = len(job.entities) * len(job.aspects)
        self._forecast = Forecast(
            self._harvests, job.most_calls / len(job.aspects), job.config.max_queries
        )
        self._started = time.monotonic()
        self._diverted: list[tuple[logging.StreamHandler[Any], Any]] = []
        self._live = Live(
            console=console,
            get_renderable=self._render,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._finish, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        terminal = sys.stderr
        if hasattr(terminal, "rich_proxied_file"):
            return  # another crawl, or the program around this one, has a display already
        self._live.start(refresh=True)
        self._live.console.show_cursor()  # or a kill would leave the shell without one
        # Rich has replaced `sys.stderr` with a file that prints above the display.
        for handler in logging.root.handlers:
            if isinstance(handler, logging.StreamHandler) and handler.stream is terminal:
                self._diverted.append((handler, handler.setStream(sys.stderr)))
        atexit.register(self._finish)  # a second Ctrl-C sends no signal

    def _finish(self) -> None:
        if not self._live.is_started:
            return
        atexit.unregister(self._finish)
        self._live.stop()
        for handler, stream in self._diverted:
            handler.setStream(stream)
        self._live.console.print(self._summary())

    def _render(self) -> RenderableType:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        counts = Counts.read(self._crawler.stats.get_stats())
        left = self._forecast.seconds_left(counts, time.monotonic())
        bar = Table.grid(padding=(0, 1))
        bar.add_row(
            ProgressBar(self._harvests, counts.done + counts.failed, width=20),
            self._harvests_done(counts),
            "· time left unknown" if left is None else f"· about {_clock(left)} left",
        )
        lines = Table.grid()
        lines.add_row(bar)
        lines.add_row(self._spending(counts))
        return lines

    def _summary(self) -> str:
        stats = self._crawler.stats.get_stats()
        counts, reason = Counts.read(stats), stats.get("finish_reason", "shutdown")
        finished = reason == CloseReason.FINISHED
        outcome = "Finished in" if finished else f"Stopped ({reason}) after"
        elapsed = _clock(time.monotonic() - self._started)
        advice = "" if finished else "The same command carries on. "
        return (
            f"\n{outcome} {elapsed}: {self._harvests_done(counts)}\n{self._spending(counts)}\n"
            f"{advice}`l2q report` and `l2q export` read the store, "
            f"{self._job.store and self._job.store.name}"
        )

    def _harvests_done(self, counts: Counts) -> str:
        failed = f", {counts.failed:,} failed" if counts.failed else ""
        return f"{counts.done:,} of {self._harvests:,} harvests done{failed}"

    def _spending(self, counts: Counts) -> str:
        cap = (
            "" if self._job.config.max_queries is None else f" of {self._job.config.max_queries:,}"
        )
        return (
            f"{counts.calls:,}{cap} calls spent{self._job.config.cost_of(counts.calls)} · "
            f"{counts.reused:,} replies reused · {counts.relevant:,} relevant pages"
        )


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
