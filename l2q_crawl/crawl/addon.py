"""The add-on, which installs the harvest in a Scrapy project."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from l2q_crawl import settings as project
from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.feeds import local_feed_paths
from l2q_crawl.crawl.requests import SEARCH_SLOT
from l2q_crawl.inputs.packed import warn_if_shadowed
from l2q_crawl.text.limits import MOST_BYTES

_SCRAPY_ROBOTS = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
_ROBOTS = "l2q_crawl.crawl.robots.RobotsMiddleware"
_SCRAPY_REFRESH = "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware"
_REFRESH = "l2q_crawl.crawl.refresh.RefreshMiddleware"
_SCRAPY_CLOSER = "scrapy.extensions.closespider.CloseSpider"
_CLOSER = "l2q_crawl.crawl.page_count.PageCountingCloseSpider"
_EXPORTERS = {
    "csv": "l2q_crawl.crawl.guards.exporter.SpreadsheetExporter",
    "xml": "l2q_crawl.crawl.guards.exporter.WellFormedExporter",
}
_COMPONENTS = (
    # Next to the engine, where it sees exactly the items that reach the pipelines.
    ("SPIDER_MIDDLEWARES", "l2q_crawl.crawl.middleware.HarvestMiddleware", 10),
    ("DOWNLOADER_MIDDLEWARES", "l2q_crawl.crawl.guards.gate.GateMiddleware", 5),
    ("DOWNLOADER_MIDDLEWARES", "l2q_crawl.crawl.local.LocalMiddleware", 10),
    ("DOWNLOADER_MIDDLEWARES", "l2q_crawl.crawl.guards.pacing.PacingMiddleware", 90),
    ("DOWNLOADER_MIDDLEWARES", "l2q_crawl.crawl.guards.timeouts.TimeoutMiddleware", 560),
    # Just after a reply is decompressed.
    ("DOWNLOADER_MIDDLEWARES", "l2q_crawl.crawl.guards.keys.RedactionMiddleware", 589),
    ("ITEM_PIPELINES", "l2q_crawl.pipelines.junk.JunkPipeline", 50),
    ("ITEM_PIPELINES", "l2q_crawl.pipelines.namesakes.NamesakePipeline", 60),
    ("ITEM_PIPELINES", "l2q_crawl.pipelines.relevance.RelevancePipeline", 100),
    ("EXTENSIONS", "l2q_crawl.crawl.progress.ProgressDisplay", 0),
    ("EXTENSIONS", "l2q_crawl.crawl.rendering.Renderer", 0),
    ("EXTENSIONS", "l2q_crawl.crawl.overhead.CalmCollector", 0),
    ("ITEM_PIPELINES", "l2q_crawl.pipelines.columns.ColumnsPipeline", 1000),
    # After any pipeline of the user's, since it writes to the feeds itself.
    ("ITEM_PIPELINES", "l2q_crawl.pipelines.reported.ReportedPipeline", 1_000_000),
)
_DEFAULTS = {
    # Sites that hang hold some of these until they time out.
    "CONCURRENT_REQUESTS": 64,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_MAXSIZE": MOST_BYTES,
    # A page is one item, and Scrapy starts this many workers for every response.
    "CONCURRENT_ITEMS": 1,
    "LOG_FORMATTER": "l2q_crawl.crawl.overhead.SparingLogFormatter",
    # An entity's rounds are judged in order, so its oldest pages must not be fetched last.
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    # Dead links are routine among search results; the round's log line counts them.
    "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",
    "ROBOTSTXT_OBEY": project.ROBOTSTXT_OBEY,
    "CONCURRENT_REQUESTS_PER_DOMAIN": project.CONCURRENT_REQUESTS_PER_DOMAIN,
    "DOWNLOAD_DELAY": project.DOWNLOAD_DELAY,
    "SCHEDULER_PRIORITY_QUEUE": "l2q_crawl.crawl.guards.pacing.PatientQueue",
    # A site's passing trouble would be replayed for ever.
    "HTTPCACHE_IGNORE_HTTP_CODES": [408, 429, 500, 502, 503, 504],
}
_SEARCHES_AT_ONCE = 3  # or as many as requests to one site, if that is more


class Addon:
    """Adds the `harvest` spider, and its components to that spider's crawls alone."""

    def __init__(self, contact: str = "", fills_a_sheet: bool = False) -> None:
        self._contact, self._fills_a_sheet = contact, fills_a_sheet

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", "l2q_crawl.spiders")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        warn_if_shadowed()
        return cls(job.config.contact, bool(job.filling))

    def update_settings(self, settings: BaseSettings) -> None:
        settings.setdict(_DEFAULTS, priority="addon")
        if self._fills_a_sheet:  # its extractor is fitted in the loop, while no row is under way
            settings.set("EVENT_LOOP_LAG_THRESHOLD", 0, "addon")
        for setting, path, order in _COMPONENTS:
            settings.setdefault_in_component_priority_dict(setting, load_object(path), order)
        _replace(settings, "DOWNLOADER_MIDDLEWARES", _SCRAPY_ROBOTS, _ROBOTS)
        _replace(settings, "DOWNLOADER_MIDDLEWARES", _SCRAPY_REFRESH, _REFRESH)
        _replace(settings, "EXTENSIONS", _SCRAPY_CLOSER, _CLOSER)
        _guard_downloader(settings)
        _introduce_crawler(settings, self._contact)
        _add_search_slot(settings)
        _append_by_default(settings)
        exporters = {**_EXPORTERS, **settings.getdict("FEED_EXPORTERS")}
        _set_in_place(settings, "FEED_EXPORTERS", exporters)


def _guard_downloader(settings: BaseSettings) -> None:
    """A downloader of the user's own is extended, since without ours no key would be sent."""
    guarded = load_object("l2q_crawl.crawl.guards.downloader.GuardedDownloader")
    theirs = load_object(settings["DOWNLOADER"])
    if not issubclass(theirs, guarded):
        both = type(guarded.__name__, (guarded, theirs), {"__module__": guarded.__module__})
        _set_in_place(settings, "DOWNLOADER", both)


def _introduce_crawler(settings: BaseSettings, contact: str) -> None:
    if not settings.getpriority("USER_AGENT"):
        name = project.BOT_NAME
        settings.set("USER_AGENT", f"{name} (+{contact})" if contact else name, "addon")
        # Or a word in the contact could match the rules for another robot.
        settings.set("ROBOTSTXT_USER_AGENT", name, "addon")


def _add_search_slot(settings: BaseSettings) -> None:
    """An API states its own limits, so the delay that is meant for sites does not apply."""
    per_site = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
    slot = {"delay": 0, "concurrency": max(per_site, _SEARCHES_AT_ONCE)}
    slots = settings.getdict("DOWNLOAD_SLOTS")
    slots[SEARCH_SLOT] = {**slot, **slots.get(SEARCH_SLOT, {})}
    _set_in_place(settings, "DOWNLOAD_SLOTS", slots)


def _append_by_default(settings: BaseSettings) -> None:
    """From Scrapy 2.20, a local feed without a mode gets a warning that the default will change."""
    if "FEED_MODE" in settings and not settings["FEED_MODE"]:
        feeds = settings.getdict("FEEDS")
        for uri, options in feeds.items():
            if local_feed_paths([uri]) and not options.keys() & {"mode", "overwrite"}:
                feeds[uri] = {**options, "mode": "append"}
        _set_in_place(settings, "FEEDS", feeds)


def _set_in_place(settings: BaseSettings, name: str, value: object) -> None:
    """For a value that includes the user's, and so takes its priority."""
    settings.set(name, value, settings.getpriority(name) or "addon")


def _replace(settings: BaseSettings, setting: str, scrapys: str, ours: str) -> None:
    """Put our component in the place of Scrapy's, unless the user has moved or replaced that."""
    components = settings[setting]
    if load_object(scrapys) not in map(load_object, components):
        components.set(scrapys, None, "addon")
        components.set(ours, settings[f"{setting}_BASE"][scrapys], "addon")
