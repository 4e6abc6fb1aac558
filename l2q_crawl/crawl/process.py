"""Running a job in this process, without the `scrapy` command."""

from collections.abc import Callable
from pathlib import Path

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcess
from scrapy.settings import Settings, default_settings
from scrapy.utils.misc import load_object

from l2q_crawl.crawl.overrides import check_components
from l2q_crawl.crawl.rendering import check_can_render
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.job import Job


def crawl(
    job: Job, settings: Settings, connect: Callable[[Crawler], object] = lambda crawler: None
) -> int:
    """Run a job, which a process can do once. The status is 0 only if nothing was left undone."""
    _check_log_file(settings)
    if job.config.render:
        check_can_render(settings)
    process = _process(settings)
    check_components(settings)
    crawler = process.create_crawler("harvest")
    connect(crawler)
    process.crawl(crawler, job)
    process.start()
    if process.bootstrap_failed:
        return 1
    stats = crawler.stats.get_stats()
    reason = stats.get("finish_reason", "shutdown")  # a second Ctrl-C leaves none
    if reason == "shutdown":
        raise KeyboardInterrupt
    feed_failed = any(key.startswith("feedexport/failed_count/") for key in stats)
    return 0 if reason == "finished" and not feed_failed else 1


def _check_log_file(settings: Settings) -> None:
    if path := settings["LOG_FILE"]:
        try:
            Path(path).open("ab").close()
        except OSError as error:
            raise ConfigError(f"cannot write LOG_FILE={path}: {error.strerror}") from None


def _process(settings: Settings) -> AsyncCrawlerProcess | CrawlerProcess:
    """As `scrapy crawl` chooses: only the second can run a reactor other than asyncio's."""
    reactor = settings["TWISTED_REACTOR"]
    usual = reactor == default_settings.TWISTED_REACTOR
    if not settings.getbool("TWISTED_REACTOR_ENABLED") or (
        usual and not settings.getbool("FORCE_CRAWLER_PROCESS")
    ):
        return AsyncCrawlerProcess(settings)
    try:
        if reactor:
            load_object(reactor)
    except (ImportError, NameError, ValueError) as error:
        raise ConfigError(f"TWISTED_REACTOR={reactor}: {error}") from None
    return CrawlerProcess(settings)
