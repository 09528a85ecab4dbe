"""The Scrapy peer: `python scrapy_peer.py URL` writes titles and links to pages.jsonl.

It is tuned for speed. Links are read with one XPath, resolved through a cache and filtered by a
set before a Request is built, and middleware that this job does not need is off.
It keeps its RFC 2616 cache in `cache`.
"""

import sys
from functools import lru_cache
from pathlib import Path
from urllib.parse import urljoin

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess

SETTINGS = {
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "CONCURRENT_ITEMS": 1,  # the default starts 100 tasks for every response
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,
    "REFERER_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "HTTPCACHE_ENABLED": True,
    "HTTPCACHE_POLICY": "scrapy.extensions.httpcache.RFC2616Policy",
    "FEEDS": {"pages.jsonl": {"format": "jsonlines", "overwrite": True}},
}

resolve = lru_cache(maxsize=32_768)(urljoin)


class SiteSpider(Spider):
    name = "site"

    def __init__(self, url):
        super().__init__()
        self.start_urls = [url]
        self.seen = {url}

    def parse(self, response):
        hrefs = response.selector.root.xpath("//a/@href", smart_strings=False)
        folder, root = urljoin(response.url, "."), self.start_urls[0]
        links = [resolve(root if href.startswith("/") else folder, href) for href in hrefs]
        yield {"url": response.url, "title": response.xpath("//title/text()").get(), "links": links}
        for link in links:
            if link not in self.seen:
                self.seen.add(link)
                yield Request(link, dont_filter=True)


if __name__ == "__main__":
    process = CrawlerProcess(SETTINGS | {"HTTPCACHE_DIR": str(Path("cache").absolute())})
    process.crawl(SiteSpider, url=sys.argv[1])
    process.start()
