"""Chooses which changed URLs to fetch again, until it is known what differs by itself."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from itertools import islice
from math import ceil

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.changes.noise.copies import variations_of
from nitpicker.domain.changes.noise.volatility import Volatility
from nitpicker.domain.extraction.templates import sample_by_template

_PAGES_IN_A_SAMPLE = 8
_COPIES = 4  # for each place; two copies can be equal by chance
_COPIES_WHERE_NOISE_IS = 8  # for each page
_MOST_IN_SAMPLES = 150  # fetches
_PLENTY = 1000  # fetches; after these a page gets two copies, and lists are taken on trust
_PAGES_IN_A_ROUND = 16


class SecondFetches:
    """Plans the rounds of second fetches.

    It takes a sample of each place first, then each page that the samples cannot speak for. A
    static file needs only one copy. What a resumed run had `finished` is fetched again last. Each
    page gets at least `fewest` copies.
    """

    def __init__(
        self,
        volatility: Volatility,
        is_static: Callable[[str], bool],
        finished: Container[str],
        fewest: int = 1,
    ) -> None:
        self._volatility = volatility
        self._is_static = is_static
        self._fewest = fewest
        self.copies: Counter[str] = Counter()
        self._wanted = self._samples(finished)
        self._others = iter(volatility.edits)
        self._steady: set[Hashable] = set()
        self._in_samples = self._total = 0

    def next_round(self) -> list[str]:
        """Return the URLs to fetch once more. None are left when the evidence is in."""
        for url in list(self._wanted):
            if not self._needs_a_copy(url):
                self._close(url)
        if not self._wanted and self._volatility:
            self._volatility.trusts_lists = self._total > _PLENTY
            self._wanted = dict.fromkeys(islice(self._in_doubt(), _PAGES_IN_A_ROUND), 2)
        self.copies.update(list(self._wanted))
        self._total += len(self._wanted)
        return list(self._wanted)

    def page_to_visit_first(self, url: str) -> str | None:
        """Return a page to visit before this one is fetched again.

        A trail of visited pages differs only if another page is visited in between.
        """
        links = [change.urls for change in self._unproved(url) if change.field == "links"]
        if not links:
            return None
        templates, shown = self._volatility.templates, {url, *(new for _, new in links)}
        went = [old for old, _ in links if old in templates and old not in shown]
        alike = (u for u, key in templates.items() if key == templates.get(url) and u not in shown)
        pages = [*went[:2], *islice((u for u in alike if u not in went), 2)]
        return pages[self.copies[url] // 2 % len(pages)] if pages else None

    def _needs_a_copy(self, url: str) -> bool:
        done, unproved = self.copies[url], self._unproved(url)
        if done and not unproved:
            return False
        if done and any(map(self._volatility.is_suspect, unproved)):
            patience = 2 if any(map(self._volatility.has_rotating_values, unproved)) else 1
            return done < patience * (_COPIES_WHERE_NOISE_IS if self._total < _PLENTY else 2)
        if done >= self._wanted[url] or (done and self._is_static(url)):
            return False
        self._in_samples += 1
        return self._in_samples <= _MOST_IN_SAMPLES or bool(self._volatility)

    def _close(self, url: str) -> None:
        del self._wanted[url]
        if self.copies[url]:
            self._volatility.close(url)
            self._steady.update(change[:3] for change in self._unproved(url) if self._volatility)

    def _unproved(self, url: str) -> list[Change]:
        changes = self._volatility.edits[url]
        if not self._volatility:
            return list(changes)
        return [change for change in changes if not self._volatility.is_noise(url, change)]

    def _in_doubt(self) -> Iterator[str]:
        """Yield the URLs that need another copy.

        An edit that has held still on one page needs no copies of the others that took it.
        """
        for url in self._others:
            changes = () if self.copies[url] else self._unproved(url)
            if any(
                self._volatility.is_near_noise(c) and c[:3] not in self._steady for c in changes
            ):
                yield url

    def _samples(self, finished: Container[str]) -> dict[str, int]:
        """Return the pages to sample.

        The commonest places first. A page that is in one sample serves in the next.
        """
        places: defaultdict[Hashable, dict[str, None]] = defaultdict(dict)
        for url, changes in self._volatility.edits.items():
            for change in changes:
                for found in variations_of(change)[-1:]:
                    places[found.place][url] = None
        wanted: dict[str, int] = {}
        for urls in sorted(places.values(), key=len, reverse=True):
            if len(wanted) >= _MOST_IN_SAMPLES:
                break
            candidates = [url for url in urls if url not in finished] or urls
            sample = [url for url in wanted if url in urls][:_PAGES_IN_A_SAMPLE]
            if room := _PAGES_IN_A_SAMPLE - len(sample):
                templates = self._volatility.templates
                others = {url: templates.get(url) for url in candidates if url not in wanted}
                sample += sample_by_template(others, room)
            for url in sample:
                wanted[url] = max(wanted.get(url, self._fewest), ceil(_COPIES / len(sample)))
        return wanted
