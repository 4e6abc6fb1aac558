"""The `fill` spider: a harvest of a sheet's rows, whose feed holds their cells."""

from typing import Any, Self

from l2q_crawl.spiders.harvest import HarvestSpider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from l2q_crawl.crawl.feeds import check_not_appended
from l2q_crawl.harvest.job import Job


class FillSpider(HarvestSpider):
    """Its arguments are `sheet`, `questions`, `domain`, `queries` and `save`."""

    name = "fill"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        pipeline = load_object("l2q_crawl.pipelines.rows.RowsPipeline")
        crawler.settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", pipeline, 0)
        return super().from_crawler(crawler, *args, **kwargs)

    def _prepare_job(self, arguments: dict[str, Any], settings: BaseSettings) -> Job:
        # Scrapy imports every spider's module for any command, so the extractor waits.
        from l2q_crawl.crawl.sheet_job import prepare_sheet_job, read_sheet_arguments

        check_not_appended(settings, self.name)
        return prepare_sheet_job(*read_sheet_arguments(arguments, settings, self.name))
