"""Finds the stored row of a URL, whatever session id or nonce it carries this time."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from nitpicker.domain import urls
from nitpicker.domain.archive.page import Link, Page, State, Validators
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.visits import Baseline, Reading
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.tokens import possible_tokens, stem_of, without_tokens

# The rules go with each page to the process that parses it, which pays only while they are small.
_MOST_PROOFS_SENT = 500


class StoredPages:
    """The archive's pages, looked up by any spelling.

    `proofs` are those of the URL patterns whose parameters are tokens.
    """

    def __init__(self, work: Workspace, plan: Plan) -> None:
        self._work = work
        self._plan = plan
        self.rules = work.properties.options().ignore_rules
        self._is_saved = False
        self._misled: set[str] = set()  # the rows that were last requested under another URL
        self._bare = lru_cache(maxsize=2**16)(lambda url: without_tokens(url, self.proofs))
        self._spellings: defaultdict[str, dict[str, None]] = defaultdict(dict)
        rows = [url for url in work.pages.urls() if "=" in url and possible_tokens(url)]
        summary = work.pages.summaries([*rows, *map(stem_of, rows)])
        self._reached = {u for u in summary if summary[u].state not in (State.NEW, State.UNLINKED)}
        for url in filter(self._reached.__contains__, rows):
            self.note_spelling(url)

    @property
    def proofs(self) -> Collection[str]:
        return self.rules.tokens

    def page(self, url: str) -> Page | None:
        return self._work.pages.load([url]).get(url)

    def title(self, url: str) -> str | None:
        page = self.page(url)
        return one_line(page.meta.title) if page and page.is_fine_page else None

    def summary(self, url: str) -> RowSummary | None:
        return self._work.pages.summaries([url]).get(url)

    def baseline(self, summary: RowSummary) -> Baseline | None:
        """Return the snapshot to compare a page with.

        Only a page that was read as this run reads it can be compared by its snapshot alone.
        """
        is_alike = summary.is_fine_page and summary.validators.reading_key == self._plan.rules.key
        is_alike &= len(self.proofs) <= _MOST_PROOFS_SENT
        snapshot = self._work.pages.snapshot(summary.url) if is_alike else None
        return snapshot and Baseline(snapshot, self.rules)

    def was_reached(self, url: str) -> bool:
        """Whether a URL with a possible token had a row in use when the run began."""
        return url in self._reached

    def note_spelling(self, url: str) -> None:
        """Note that a URL with a possible token has a row of its own."""
        self._spellings[stem_of(url)][url] = None

    def spellings_like(self, url: str) -> Collection[str]:
        return self._spellings.get(stem_of(url), ())

    def row_of(self, url: str) -> str:
        """Return the URL under which a page is stored.

        A row keeps the token that it had before the parameter was proved to be one.
        """
        bare = self._bare(url)
        if bare == url or bare in self._reached:
            return bare
        return next((row for row in self.spellings_like(url) if self._bare(row) == bare), bare)

    def learn(self, proofs: Collection[str]) -> None:
        self.rules = self.rules._replace(tokens=self.rules.tokens.union(proofs))
        self._is_saved = False
        self._bare.cache_clear()

    def save(self) -> None:
        """Save the proofs. Call this before each commit, so that no row is stored without one."""
        if not self._is_saved:
            saved = self._work.properties.options()
            saved.tokens = sorted(self.proofs)
            self._work.properties.save_options(saved)
            self._is_saved = True

    def to_request(self, summary: RowSummary) -> RowSummary:
        """Return a row's summary with the spelling to request.

        Format 2 may have pointed a row at another page, on a guess. That ends here.
        """
        if summary.request == summary.url or "=" not in summary.request:
            return summary
        address = urls.parse(summary.request)
        if not address or summary.url in (address.url, self.row_of(address.url)):
            return summary
        self._misled.add(summary.url)
        return summary._replace(request=summary.url, validators=Validators())

    def may_hold_another(self, url: str) -> bool:
        """Whether a row with a value of its own was last filled from a URL with another."""
        return url in self._misled and stem_of(url) != url and self._plan.state.follows_links

    def with_stored_urls(self, url: str, reading: Reading) -> Reading:
        """Point a page's links at their rows. They are still requested as they are written."""
        if url in self._misled:
            reading = reading._replace(spellings={url: url, **reading.spellings})
        if not (self.proofs and has_parameters(reading)):
            return reading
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


def has_parameters(reading: Reading) -> bool:
    """Whether any URL of a page has parameters.

    Most pages of a static site have none, and so no token.
    """
    linked = [link.url for link in reading.links] + [named.url for named in reading.references]
    return "=" in "".join(linked) or "=" in "".join(reading.resources)
