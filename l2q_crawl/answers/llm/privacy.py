"""Which of an entity's stored pages are known to be public, and so may be sent to a third party."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from l2q_crawl.backends.urls import is_web_url
from l2q_crawl.store.records import FindingRecord, RoundRecord, RunRecord, address_of
from l2q_crawl.store.store import Store
from l2q_crawl.urls.addresses import AddressRule
from l2q_crawl.urls.hosts import parse_host, resolve


class PagePrivacy:
    """Judges by the store, since an earlier run with other settings may have found the page."""

    def __init__(self, store: Store, private_hosts: Iterable[str] = ()) -> None:
        self._store, self._rule = store, AddressRule(private_hosts)
        self._resolve = lru_cache(10_000)(resolve)

    def public_urls(self, entity_id: str) -> set[str]:
        """Those on public hosts that only public backends and public pages have led to."""
        rounds = self._store.read(RoundRecord, entity_id=entity_id)
        runs = self._store.get(RunRecord, {each.run_id for each in rounds})
        findings = self._store.read(FindingRecord, entity_id=entity_id)
        finals = self._store.final_urls([finding.page_key for finding in findings])
        urls = {f.address: {f.url, finals.get(f.page_key, f.url)} for f in findings}
        public = {address for address in urls if all(map(self._is_public, urls[address]))}
        public &= {address_of(url) for each in rounds for url in each.urls}
        for call in (each for each in rounds if not each.is_link):
            run = runs.get(call.run_id)
            names = run.settings.get("public_backends", ()) if run else ()
            if "" not in names and call.why.split(": ")[0] not in names:
                public -= set(map(address_of, call.urls))
        links = [(address_of(r.source), address_of(r.urls[0])) for r in rounds if r.source]
        while linked := public & {target for source, target in links if source not in public}:
            public -= linked
        hidden = {url for address in urls.keys() - public for url in urls[address]}
        return {url for address in public for url in urls[address]} - hidden

    def _is_public(self, url: str) -> bool:
        """A name that does not resolve may be that of a network which is now out of reach."""
        try:
            host = parse_host(urlsplit(url).hostname or "")
        except ValueError:
            return False
        return is_web_url(url) and self._rule.is_outside(host, self._resolve)
