"""The flags of a crawl or an update, and the Options that they make."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Annotated

from nitpicker.domain.config.credentials import Credentials
from nitpicker.domain.config.flag import Flag, comma_separated
from nitpicker.domain.config.limits import Limits
from nitpicker.domain.config.settings import Options, Parser, RenderMode
from nitpicker.domain.errors import UsageError


@dataclass(kw_only=True)
class SettingFlags:
    parallels: Annotated[int | None, Flag("Requests at a time. Default 10.", short="-P")] = None
    interval: Annotated[
        int | None,
        Flag(
            "Milliseconds that each parallel request waits before it is sent. Default 0.",
            short="-I",
        ),
    ] = None
    retry: Annotated[int | None, Flag("Retries after a failed try. Default 3.")] = None
    user_agent: Annotated[
        str | None, Flag("The User-Agent header, also matched against robots.txt.")
    ] = None
    ignore_robots: Annotated[bool | None, Flag("Do not obey robots.txt.", has_negative=True)] = None
    image: Annotated[bool | None, Flag("Record each <img>. Default on.", has_negative=True)] = None
    fetch_external: Annotated[
        bool | None,
        Flag(
            "Check links to other hosts. When off, no request of any kind goes to one. Default on.",
            has_negative=True,
        ),
    ] = None
    recursive: Annotated[
        bool | None,
        Flag(
            "Follow links. When off, they are checked for status and title only. Default on.",
            has_negative=True,
        ),
    ] = None
    single: Annotated[bool | None, Flag("The same as --no-recursive.")] = None
    scope: Annotated[list[str] | None, Flag("Comma-separated URLs of the folders to crawl.")] = None
    exclude: Annotated[
        list[str] | None, Flag("Skip paths that match a glob, such as '/drafts/**'. Repeatable.")
    ] = None
    exclude_keyword: Annotated[
        list[str] | None, Flag("Skip pages whose HTML holds this text or /regex/i. Repeatable.")
    ] = None
    exclude_url: Annotated[list[str] | None, Flag("Skip URLs with this prefix. Repeatable.")] = None
    include: Annotated[
        list[str] | None,
        Flag(
            "Request URLs that match a pattern, such as '/calendar/*', even if they look like an "
            "action or a trap. Repeatable, and an update remembers it too."
        ),
    ] = None
    disable_queries: Annotated[
        bool | None, Flag("Drop the query from every page's URL.", short="-Q", has_negative=True)
    ] = None
    from_sitemap: Annotated[
        bool | None,
        Flag(
            "Also crawl what only the sitemap lists. An update remembers this too.",
            has_negative=True,
        ),
    ] = None
    base_url: Annotated[str | None, Flag("The public address of a folder that is crawled.")] = None
    max_excluded_depth: Annotated[
        int | None, Flag("Accepted and stored. It has no effect, as in the original Nitpicker.")
    ] = None
    image_file_size_threshold: Annotated[
        int | None, Flag("Accepted. It has no effect, as in the original Nitpicker.")
    ] = None


@dataclass(kw_only=True)
class ReadingFlags:
    ignore_selector: Annotated[
        list[str] | None,
        Flag(
            "Leave matching elements out of comparisons. Repeatable and remembered; '' "
            "forgets them."
        ),
    ] = None
    ignore_text: Annotated[
        list[str] | None,
        Flag("Leave text that matches a regular expression out of comparisons. Also remembered."),
    ] = None
    conditional: Annotated[
        bool | None,
        Flag(
            "Send If-None-Match and If-Modified-Since. When off, every body is fetched and read.",
            has_negative=True,
        ),
    ] = None
    parser: Annotated[Parser | None, Flag("The HTML parser. Default lexbor.")] = None
    render: Annotated[
        RenderMode | None,
        Flag(
            "Run pages in a browser. Default never; a full update keeps or changes the "
            "archive's mode."
        ),
    ] = None
    browser_path: Annotated[str | None, Flag("The Chromium or Chrome program to use.")] = None
    cluster: Annotated[
        str | None, Flag("Send visits to the workers of the Dask scheduler at this address.")
    ] = None


@dataclass(kw_only=True)
class AccessFlags:
    auth: Annotated[
        str | None, Flag("USER:PASSWORD for Basic authentication.", variable="NITPICKER_AUTH")
    ] = None
    header: Annotated[
        list[str] | None, Flag("'Name: value', sent to the site alone. Repeatable.")
    ] = None
    cookie: Annotated[list[str] | None, Flag("NAME=VALUE, sent to the site alone. Repeatable.")] = (
        None
    )
    cookie_file: Annotated[
        str | None, Flag("A browser's cookies.txt, or a Playwright storage state.")
    ] = None
    insecure: Annotated[bool | None, Flag("Accept any TLS certificate.")] = None
    ca_bundle: Annotated[
        str | None, Flag("Also trust the certificate authorities in this PEM file.")
    ] = None
    allow_private: Annotated[
        bool | None,
        Flag("Let a public site link or redirect to loopback, private and link-local addresses."),
    ] = None
    follow_logout: Annotated[
        bool | None, Flag("Request logout links, even while holding a session.")
    ] = None


@dataclass(kw_only=True)
class LimitFlags:
    max_pages: Annotated[int | None, Flag("Pages to read in full. Default 1,000,000.")] = None
    max_depth: Annotated[
        int | None, Flag("Links to follow away from the start URL. Default: no limit.")
    ] = None
    timeout: Annotated[float | None, Flag("Seconds for one whole response. Default 30.")] = None
    max_wait: Annotated[
        float | None,
        Flag("The longest Retry-After or Crawl-delay to wait for, in seconds. Default 120."),
    ] = None
    max_redirects: Annotated[int | None, Flag("Hops in one chain. Default 20.")] = None
    max_body_size: Annotated[float | None, Flag("Megabytes of one decoded page. Default 50.")] = (
        None
    )
    max_sitemap_size: Annotated[
        float | None, Flag("Megabytes of one decoded sitemap. Default 100.")
    ] = None
    max_archive_size: Annotated[
        float | None, Flag("Megabytes that an archive may unpack to. Default 100,000.")
    ] = None
    max_url_length: Annotated[int | None, Flag("Characters in a URL. Default 8,190.")] = None
    max_path_repeats: Annotated[
        int | None, Flag("Times that one segment may occur in a path. Default 5.")
    ] = None


def options_from(
    settings: SettingFlags | None,
    reading: ReadingFlags | None,
    access: AccessFlags | None,
    limits: LimitFlags | None,
    force: bool,
    read_text: Callable[[str], str],
) -> Options:
    """None stands for a group of which no flag was given."""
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
        from_sitemap=settings.from_sitemap,
        includes=settings.include,
        base_url=settings.base_url,
        ignore_selectors=reading.ignore_selector,
        ignore_text=reading.ignore_text,
        conditional=reading.conditional is not False,
        parser=reading.parser or "lexbor",
        render=reading.render,
        browser_path=reading.browser_path,
        cluster=reading.cluster,
        insecure=bool(access.insecure),
        ca_bundle=access.ca_bundle,
        allow_private=bool(access.allow_private),
        follow_logout=bool(access.follow_logout),
        force=force,
        limits=Limits(**given_limits),
        credentials=Credentials(
            auth=access.auth or None,
            headers=dict(map(_header, access.header or ())),
            cookies=tuple(access.cookie or ()),
            cookie_export=read_text(access.cookie_file) if access.cookie_file else None,
        ),
    )


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    return name.strip() if colon else "", value
