"""The plan of a run: what it requests, how much of each URL it reads, and with which secrets."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nitpicker.domain import urls
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.archive.file import LARGEST_DIGESTED
from nitpicker.domain.archive.page import Page, State, Validators
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options, RenderMode, Settings
from nitpicker.domain.crawling.access import Access
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.left_out import LeftOutReason
from nitpicker.domain.extraction.reading import RULES_VERSION
from nitpicker.domain.fetching.trust import trusted_validators
from nitpicker.domain.fetching.visits import Purpose, ReadingRules, Request, Visit
from nitpicker.domain.urls.actions import (
    LOGIN_PAGE,
    LOGOUT_LINK,
    action_pattern,
    is_logout,
    is_same_page,
    is_surely_an_action,
)
from nitpicker.domain.urls.exclusions import Exclusions
from nitpicker.domain.urls.patterns import UrlPatterns
from nitpicker.domain.urls.site import Site, folder_of, nearest_root

_NO_VALIDATORS = Validators()
_ACCEPT_HTML = "text/html,application/xhtml+xml,*/*;q=0.8"


@dataclass(slots=True, kw_only=True)
class RunState:
    """All that `--resume` needs besides the frontier. It holds no secret."""

    number: int
    mode: RunMode
    started: datetime
    overrides: dict[str, Any]
    starts: list[str]
    scope: list[str]
    render: RenderMode = "never"
    twins: list[str] = field(default_factory=list)
    narrowed: bool = False
    cut_short: bool = False
    needs_credentials: bool = False
    start_was_fine: bool = False
    pages_taken: int = 0
    has_newer_rules: bool = False  # whether it has read a page that older rules had read
    was_narrowed: bool = False  # by a site file, whose narrower settings hold from now on
    fine_roots: list[str] = field(default_factory=list)
    down_roots: list[str] = field(default_factory=list)  # they fail, so their pages may too
    has_found_orphans: bool = False
    has_cookies: bool = False  # whether the site has set any
    asks_unlinked: bool = False  # whether it asks a newly unlinked page for its status
    is_spot_checked: bool = False
    distrusted: list[str] = field(default_factory=list)  # origins and kinds whose 304s may lie
    suspects: dict[str, str] = field(default_factory=dict)  # URLs whose 304 did, with their kinds
    samples: dict[str, list[str]] = field(default_factory=dict)  # read for each family of views
    endless: list[str] = field(default_factory=list)  # the far URLs that proved a series so

    @property
    def follows_links(self) -> bool:
        return self.mode is not RunMode.SELECTED

    @property
    def covers_site(self) -> bool:
        return self.follows_links and not self.narrowed

    @property
    def is_complete(self) -> bool:
        return self.covers_site and not self.cut_short


class Plan:
    """Decides how each URL of a run is requested.

    It can be pickled, for visits that run in another process.
    """

    finds_soft_404s = True  # whether a web page in a file's place is stored as a failure

    def __init__(
        self, state: RunState, stored: Settings, options: Options, reader_name: str
    ) -> None:
        self.state = state
        self.options = options
        self.limits = options.limits
        self.settings = settings = stored.overridden_by(options)
        self.site = Site(state.starts, state.scope)
        self.site.adopt_twins(state.twins)
        self._exclusions = Exclusions(settings.excludes, settings.exclude_urls)
        self._starts = frozenset(state.starts)
        self._includes = UrlPatterns(options.includes or ())
        credentials = options.credentials
        self._avoids_logout = credentials.hold_a_session and not options.follow_logout
        self.roots = state.starts[:1] if settings.from_list else state.starts
        rules = (settings.disable_queries, settings.image, tuple(settings.exclude_keywords))
        key = json.dumps([RULES_VERSION, reader_name, state.render, *rules], separators=(",", ":"))
        self.rules = ReadingRules(*rules, key)
        self._has_secrets = bool(credentials)
        self.access = Access(credentials, self.roots, settings.scope, state.started.timestamp())

    def purpose_of_link(self, summary: RowSummary) -> Purpose | None:
        """Say how a linked URL is visited, if at all."""
        if self.site.is_external(summary.url) or not self.settings.recursive:
            return self._title_or_nothing(summary)
        return Purpose.PAGE if self.site.in_scope(summary.url) else None

    def purpose_of_hop(
        self, summary: RowSummary, coming_for: Purpose, from_start: bool
    ) -> Purpose | None:
        """Say how the target of a redirect is visited, if at all."""
        if self.settings.recursive and not from_start:
            whole = self.site.in_scope(summary.url)
        else:
            whole = coming_for is Purpose.PAGE and not self.site.is_external(summary.url)
        return Purpose.PAGE if whole else self._title_or_nothing(summary)

    def was_read_by_older_rules(self, page: Page) -> bool:
        key = page.validators.reading_key or ""
        return page.is_fine_page and not key.startswith(f"[{RULES_VERSION},")

    def may_request(self, url: str) -> bool:
        if self.settings.fetch_external:
            return True
        return not (self.site.is_external(url) or self._lies_outside_the_build(url))

    def skip_reason(self, url: str) -> str | None:
        if self._exclusions.cover(url):
            return "excluded"
        if is_surely_an_action(url) and not self.includes(url):
            return LeftOutReason.ACTS.reason(action_pattern(url))
        if not self._avoids_logout or self.site.is_external(url):
            return None
        # Some sites end a session when its login page is asked for again.
        is_login = self.is_login_page(url) and not any(map(self.is_login_page, self.roots))
        return LOGOUT_LINK if is_logout(url) else LOGIN_PAGE if is_login else None

    def includes(self, url: str) -> bool:
        """Whether the user wants it requested, even if it looks like an action or a trap."""
        return self._includes.match(url) or url in self._starts

    def is_login_page(self, url: str) -> bool:
        login = self.options.credentials.login
        return login is not None and is_same_page(url, login.url)

    def root_of(self, url: str) -> str:
        """Return the start URL under which a page lies."""
        return self.roots[0] if len(self.roots) == 1 else nearest_root(url, self.roots)

    def adopt_twin(self, url: str) -> None:
        """Move the site to `url`, where a start URL has redirected, if that is its twin."""
        if self.site.is_external(url) and self.site.is_twin(url):
            self.state.twins.append(urls.host_of(url))
            self.site.adopt_twins(self.state.twins)

    def visit(self, summary: RowSummary, purpose: Purpose) -> Visit:
        # People choose a page when they doubt the archive.
        is_chosen = self.state.mode is RunMode.SELECTED and purpose is not Purpose.RESOURCE
        validators = _NO_VALIDATORS if is_chosen else self.usable_validators(summary, purpose)
        return Visit(self.request(summary.request, purpose), self.rules, validators)

    def usable_validators(self, summary: RowSummary, purpose: Purpose) -> Validators:
        validators = self._fitting(summary, purpose)
        if distrusted := self.state.distrusted:
            return trusted_validators(validators, summary.url, summary.is_fine_page, distrusted)
        return validators

    def request(self, url: str, purpose: Purpose) -> Request:
        """Build a request, with the credentials if they belong to that origin."""
        is_document = purpose is Purpose.PAGE or purpose is Purpose.TITLE
        headers = {
            "user-agent": self.settings.user_agent,
            "accept": _ACCEPT_HTML if is_document else "*/*",
        }
        if self._has_secrets:
            headers |= self.access.headers_for(url)
        size = (
            self.limits.max_sitemap_size
            if purpose is Purpose.DOWNLOAD
            else self.limits.max_body_size
        )
        is_read = purpose in (Purpose.PAGE, Purpose.RESOURCE) and not self.site.is_external(url)
        file_bytes = min(LARGEST_DIGESTED, in_bytes(size)) if is_read else 0
        return Request(
            *(url, headers, purpose, self.limits.timeout, in_bytes(size)),
            file_bytes=file_bytes,
            in_session=self._has_secrets and self.access.is_in_session(url),
        )

    def _lies_outside_the_build(self, url: str) -> bool:
        """Whether a URL is beyond the folder that is crawled.

        Only the live site can answer for what is not under a folder's address.
        """
        if not self.options.folder:
            return False
        return not f"{urls.path_of(url)}/".startswith(
            urls.path_of(folder_of(self.roots[0])).rstrip("/") + "/"
        )

    def _title_or_nothing(self, summary: RowSummary) -> Purpose | None:
        # Only a run of the whole site can tell that a page is no longer wanted in full.
        if summary.is_target and not self.state.covers_site:
            return None
        return Purpose.TITLE if self.may_request(summary.url) else None

    def _fitting(self, summary: RowSummary, purpose: Purpose) -> Validators:
        validators = summary.validators
        if not self.options.conditional:
            return _NO_VALIDATORS
        if purpose is Purpose.RESOURCE:
            # A 304 says nothing of bytes that we have never seen.
            is_seen = validators.digest is not None or self.site.is_external(summary.url)
            return validators if is_seen else _NO_VALIDATORS
        same_reading = (
            validators.reading_key == self.rules.key
            and summary.state in (State.PRESENT, State.GONE)
            and summary.is_target == (purpose is Purpose.PAGE)
            and summary.is_external == self.site.is_external(summary.url)
        )
        return validators if same_reading else _NO_VALIDATORS


def narrows(stored: Settings, now: Settings, stored_site: Site, site: Site) -> bool:
    """Whether overrides may keep a run from pages that the stored settings reach."""
    return (
        (stored.recursive and not (now.recursive and site.covers(stored_site)))
        or (stored.fetch_external and not now.fetch_external)
        or (stored.ignore_robots and not now.ignore_robots)
        or stored.disable_queries != now.disable_queries
        or not set(now.excludes) <= set(stored.excludes)
        or not set(now.exclude_keywords) <= set(stored.exclude_keywords)
        or not _prefixes(now) <= _prefixes(stored)
    )


def _prefixes(settings: Settings) -> set[str]:
    return {address.url for text in settings.exclude_urls if (address := urls.parse(text))}
