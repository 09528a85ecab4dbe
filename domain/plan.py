"""The plan of a run: what it requests, how much of each URL it reads, and with which secrets."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nitpicker.domain import urls
from nitpicker.domain.credentials import trusted_origins
from nitpicker.domain.events import RunMode
from nitpicker.domain.exclusions import Exclusions
from nitpicker.domain.extraction import RULES_VERSION
from nitpicker.domain.frontier import Known
from nitpicker.domain.limits import in_bytes
from nitpicker.domain.page import State, Validators
from nitpicker.domain.settings import Options, RenderMode, Settings
from nitpicker.domain.site import Site
from nitpicker.domain.visits import Purpose, ReadingRules, Request, Visit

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
    ignore_selectors: list[str] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)
    narrowed: bool = False
    cut_short: bool = False
    needs_credentials: bool = False
    start_was_fine: bool = False
    live_pages: int = 0
    pages_taken: int = 0

    def as_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        return values | {"started": self.started.isoformat()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "RunState":
        started = datetime.fromisoformat(values["started"])
        values = values | {"mode": RunMode(values["mode"]), "started": started}
        return cls(**values)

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
    """It can be pickled, for visits that run in another process."""

    def __init__(
        self, state: RunState, stored: Settings, options: Options, reader_name: str
    ) -> None:
        self.state = state
        self.options = options
        self.limits = options.limits
        self.settings = settings = stored.overridden_by(options)
        self.site = Site(state.starts, state.scope)
        self.site.adopt_twins(state.twins)
        self.exclusions = Exclusions(settings.excludes, settings.exclude_urls)
        rules = (settings.disable_queries, settings.image, tuple(settings.exclude_keywords))
        key = json.dumps([RULES_VERSION, reader_name, state.render, *rules], separators=(",", ":"))
        self.rules = ReadingRules(*rules, key)
        self._trusted = trusted_origins(state.starts[0], settings.scope)
        self._secret_headers = options.credentials.as_headers()

    def purpose_of_link(self, known: Known) -> Purpose | None:
        """Say how a linked URL is visited, if at all."""
        if self.site.is_external(known.url) or not self.settings.recursive:
            return self._title_or_nothing(known)
        return Purpose.PAGE if self.site.in_scope(known.url) else None

    def purpose_of_hop(self, known: Known, coming_for: Purpose, from_start: bool) -> Purpose | None:
        """Say how the target of a redirect is visited, if at all."""
        if self.settings.recursive and not from_start:
            whole = self.site.in_scope(known.url)
        else:
            whole = coming_for is Purpose.PAGE and not self.site.is_external(known.url)
        return Purpose.PAGE if whole else self._title_or_nothing(known)

    def may_request(self, url: str) -> bool:
        return self.settings.fetch_external or not self.site.is_external(url)

    def adopt_twin(self, url: str) -> None:
        """A start URL has redirected to `url`. If that is its twin, the site lives there."""
        if self.site.is_external(url) and self.site.is_twin(url):
            self.state.twins.append(urls.host_of(url))
            self.site.adopt_twins(self.state.twins)

    def visit(self, known: Known, purpose: Purpose) -> Visit:
        return Visit(self.request(known.request, purpose), self.rules, self._usable(known, purpose))

    def request(self, url: str, purpose: Purpose) -> Request:
        """Build a request, with the credentials if they belong to that origin."""
        is_document = purpose is Purpose.PAGE or purpose is Purpose.TITLE
        headers = {
            "user-agent": self.settings.user_agent,
            "accept": _ACCEPT_HTML if is_document else "*/*",
        }
        if self._secret_headers and urls.origin_of(url) in self._trusted:
            headers |= self._secret_headers
        size = (
            self.limits.max_sitemap_size if purpose is Purpose.FILE else self.limits.max_body_size
        )
        return Request(url, headers, purpose, self.limits.timeout, in_bytes(size))

    def _title_or_nothing(self, known: Known) -> Purpose | None:
        # Only a run of the whole site can tell that a page is no longer wanted in full.
        if known.is_target and not self.state.covers_site:
            return None
        return Purpose.TITLE if self.may_request(known.url) else None

    def _usable(self, known: Known, purpose: Purpose) -> Validators:
        validators = known.validators
        if not self.options.conditional:
            return _NO_VALIDATORS
        if purpose is Purpose.RESOURCE:
            return validators
        same_reading = (
            validators.reading_key == self.rules.key
            and known.state in (State.PRESENT, State.GONE)
            and known.is_target == (purpose is Purpose.PAGE)
            and known.is_external == self.site.is_external(known.url)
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
