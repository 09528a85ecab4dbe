"""Finds the stored row of a URL, whatever session id or nonce it carries this time."""

from collections.abc import Collection
from functools import lru_cache

from nitpicker.domain.archive.page import Link, Page, State
from nitpicker.domain.crawling.frontier import Known
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.visits import Baseline, Reading
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls.asset_names import is_asset
from nitpicker.domain.urls.tokens import named_tokens, renewed_everywhere, without_tokens


class StoredPages:
    def __init__(self, work: Workspace, plan: Plan) -> None:
        self._work = work
        self._plan = plan
        self.rules = work.properties.options().ignore_rules
        self._index_rows()

    def known(self, url: str) -> Known | None:
        return self._work.pages.known([url]).get(url)

    def baseline(self, known: Known) -> Baseline | None:
        """Only a page that was read as this run reads it can be compared by its snapshot alone."""
        is_alike = known.is_fine_page and known.validators.reading_key == self._plan.rules.key
        snapshot = self._work.pages.snapshot(known.url) if is_alike else None
        return snapshot and Baseline(snapshot, self.rules)

    def row_of(self, url: str) -> str:
        bare = self._bare(url)
        return self._rows.get(bare, bare)

    def learn(self, tokens: Collection[str]) -> None:
        is_external = self._plan.site.is_external
        own = {token for token in tokens if not is_external(f"https://{token.split()[0]}")}
        if new := sorted(own.difference(self.rules.tokens)):
            saved = self._work.properties.options()
            saved.tokens += new
            self._work.properties.save_options(saved)
            self.rules = saved.ignore_rules
            self._index_rows()

    def with_stored_urls(self, reading: Reading, stored: Page) -> Reading:
        """Point a page's links at their rows. They are still requested as they are written."""
        if not (self._rows or has_parameters(reading)):
            return reading
        self.learn(named_tokens(mentions(reading)))
        self.learn(renewed_everywhere(mentions(stored), mentions(reading)))
        rows = {link.url: self.row_of(link.url) for link in reading.links}
        rows |= {url: self.row_of(url) for url, _ in reading.references}
        rows |= {url: self._bare(url) for url in reading.resources if url not in rows}
        spellings = {
            row: reading.spellings.get(url, url)
            for url, row in rows.items()
            if row != url and row not in self._plan.state.starts[:1]
        }
        return reading._replace(
            links=tuple(Link(rows[url], fragment, text) for url, fragment, text in reading.links),
            resources=tuple(dict.fromkeys(rows[url] for url in reading.resources)),
            references=tuple(
                dict.fromkeys(r._replace(url=rows[r.url]) for r in reading.references)
            ),
            spellings={url: s for url, s in reading.spellings.items() if rows.get(url, url) == url}
            | spellings,
        )

    def _index_rows(self) -> None:
        """A row keeps the token that it had before the parameter was known to be one."""
        tokens, pages = self.rules.tokens, self._work.pages
        self._bare = lru_cache(maxsize=2**16)(lambda url: without_tokens(url, tokens))
        spelled = {
            url: bare for url in pages.urls() if "=" in url and (bare := self._bare(url)) != url
        }
        known = pages.known([*spelled, *spelled.values()])
        reached = {url for url in known if known[url].state not in (State.NEW, State.UNLINKED)}
        self._rows: dict[str, str] = {
            bare: url for url, bare in spelled.items() if url in reached and bare not in reached
        }


def has_parameters(reading: Reading) -> bool:
    """Most pages of a static site have none, and so no token."""
    linked = [link.url for link in reading.links] + [named.url for named in reading.references]
    return "=" in "".join(linked) or any("=" in url and is_asset(url) for url in reading.resources)


def mentions(page: Reading | Page) -> list[tuple[str, str]]:
    """Each link with its text, and each file that is known by its path."""
    files = ((url, "") for url in page.resources if "?" in url and is_asset(url))
    return [*((link.url, link.text) for link in page.links), *files]
