"""The plain spider with a common reader: it gives the main text of each page, by trafilatura."""

from typing import Any

import trafilatura
from fetch_only import FetchOnly
from scrapy.http import HtmlResponse, Response


class FetchAndExtract(FetchOnly):
    name = "fetch_and_extract"

    def parse(self, response: Response, **kwargs: Any) -> None:
        if isinstance(response, HtmlResponse) and trafilatura.extract(response.text):
            self.crawler.stats.inc_value("extracted")
