"""The flags of a crawl or an update, and the Options that they make."""

from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from nitpicker.domain.credentials import Credentials
from nitpicker.domain.errors import UsageError
from nitpicker.domain.limits import Limits
from nitpicker.domain.settings import Options, Parser, RenderMode

_STORED = Group("Settings (a crawl stores them; an update overrides them for one run)", sort_key=2)
_READING = Group("Reading pages", sort_key=3)
_ACCESS = Group("Protected and staging sites", sort_key=4)
_LIMITS = Group("Limits (for this run)", sort_key=5)


@Parameter(name="*", group=_STORED)
@dataclass(kw_only=True)
class SettingFlags:
    parallels: Annotated[int | None, Parameter(alias="-P")] = None
    """Requests at a time. Default 10."""
    interval: Annotated[int | None, Parameter(alias="-I")] = None
    """Milliseconds that each lane waits before each URL. Default 0."""
    retry: int | None = None
    """Retries after a failed try. Default 3."""
    user_agent: str | None = None
    """The User-Agent header, also matched against robots.txt."""
    ignore_robots: Annotated[bool | None, Parameter(negative="--no-ignore-robots")] = None
    """Do not obey robots.txt."""
    image: Annotated[bool | None, Parameter(negative="--no-image")] = None
    """Record each <img>. Default on."""
    fetch_external: Annotated[bool | None, Parameter(negative="--no-fetch-external")] = None
    """Check links to other hosts. When off, no request of any kind goes to one. Default on."""
    recursive: Annotated[bool | None, Parameter(negative="--no-recursive")] = None
    """Follow links. When off, they are checked for status and title only. Default on."""
    single: bool = False
    """The same as --no-recursive."""
    scope: list[str] | None = None
    """Comma-separated URLs of the folders to crawl."""
    exclude: list[str] | None = None
    """Skip paths that match a glob, such as '/drafts/**'. Repeatable."""
    exclude_keyword: list[str] | None = None
    """Skip pages whose HTML holds this text or /regex/i. Repeatable."""
    exclude_url: list[str] | None = None
    """Skip URLs with this prefix. Repeatable."""
    disable_queries: Annotated[
        bool | None, Parameter(alias="-Q", negative="--no-disable-queries")
    ] = None
    """Drop the query from every page's URL."""
    max_excluded_depth: int | None = None
    """Accepted and stored. It has no effect, as in the original Nitpicker."""
    image_file_size_threshold: int | None = None
    """Accepted. It has no effect, as in the original Nitpicker."""


@Parameter(name="*", group=_READING)
@dataclass(kw_only=True)
class ReadingFlags:
    ignore_selector: list[str] | None = None
    """Leave matching elements out of comparisons. Repeatable and remembered; '' forgets them."""
    conditional: Annotated[bool, Parameter(negative="--no-conditional")] = True
    """Send If-None-Match and If-Modified-Since. When off, every body is fetched and read."""
    parser: Parser = "lexbor"
    """The HTML parser. Default lexbor."""
    render: RenderMode | None = None
    """Run pages in a browser. Default never; a full update keeps or changes the archive's mode."""
    browser_path: str | None = None
    """The Chromium or Chrome program to use."""
    cluster: str | None = None
    """Send visits to the workers of the Dask scheduler at this address."""


@Parameter(name="*", group=_ACCESS)
@dataclass(kw_only=True)
class AccessFlags:
    auth: Annotated[str | None, Parameter(env_var="NITPICKER_AUTH")] = None
    """USER:PASSWORD for Basic authentication."""
    header: list[str] | None = None
    """'Name: value', sent to the site alone. Repeatable."""
    cookie: list[str] | None = None
    """NAME=VALUE, sent to the site alone. Repeatable."""
    insecure: bool = False
    """Accept any TLS certificate."""
    ca_bundle: str | None = None
    """Also trust the certificate authorities in this PEM file."""
    allow_private: bool = False
    """Let a public site link or redirect to loopback, private and link-local addresses."""


@Parameter(name="*", group=_LIMITS)
@dataclass(kw_only=True)
class LimitFlags:
    max_pages: int | None = None
    """Pages to read in full. Default 1,000,000."""
    max_depth: int | None = None
    """Links to follow away from the start URL. Default: no limit."""
    timeout: float | None = None
    """Seconds for one whole response. Default 30."""
    max_wait: float | None = None
    """The longest Retry-After or Crawl-delay to wait for, in seconds. Default 120."""
    max_redirects: int | None = None
    """Hops in one chain. Default 20."""
    max_body_size: float | None = None
    """Megabytes of one decoded page. Default 50."""
    max_sitemap_size: float | None = None
    """Megabytes of one decoded sitemap. Default 100."""
    max_archive_size: float | None = None
    """Megabytes that an archive may unpack to. Default 100,000."""
    max_url_length: int | None = None
    """Characters in a URL. Default 8,190."""
    max_path_repeats: int | None = None
    """Times that one segment may occur in a path. Default 5."""


def options_from(
    settings: SettingFlags | None,
    reading: ReadingFlags | None,
    access: AccessFlags | None,
    limits: LimitFlags | None,
    force: bool,
) -> Options:
    """Cyclopts passes None for a group of which no flag was given."""
    settings, reading = settings or SettingFlags(), reading or ReadingFlags()
    access = access or AccessFlags()
    if settings.single and settings.recursive:
        raise UsageError("--single and --recursive cannot be used together")
    given_limits = {
        key: value for key, value in asdict(limits or LimitFlags()).items() if value is not None
    }
    return Options(
        recursive=False if settings.single else settings.recursive,
        parallels=settings.parallels,
        interval=settings.interval,
        retry=settings.retry,
        user_agent=settings.user_agent,
        ignore_robots=settings.ignore_robots,
        image=settings.image,
        fetch_external=settings.fetch_external,
        disable_queries=settings.disable_queries,
        scope=None if settings.scope is None else comma_separated(settings.scope),
        excludes=settings.exclude,
        exclude_keywords=settings.exclude_keyword,
        exclude_urls=settings.exclude_url,
        max_excluded_depth=settings.max_excluded_depth,
        ignore_selectors=reading.ignore_selector,
        conditional=reading.conditional,
        parser=reading.parser,
        render=reading.render,
        browser_path=reading.browser_path,
        cluster=reading.cluster,
        insecure=access.insecure,
        ca_bundle=access.ca_bundle,
        allow_private=access.allow_private,
        force=force,
        limits=Limits(**given_limits),
        credentials=Credentials(
            auth=access.auth or None,
            headers=dict(map(_header, access.header or ())),
            cookies=tuple(access.cookie or ()),
        ),
    )


def comma_separated(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    return name.strip() if colon else "", value
