"""Turns stored settings and a run's options into its plan."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nitpicker.application.crawling.start_check import start_and_end
from nitpicker.application.environment import Environment
from nitpicker.application.history.lookup import starts_of
from nitpicker.application.results import Reporter
from nitpicker.domain import urls
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.config.credentials import auth_in
from nitpicker.domain.config.saved_options import SavedOptions, apply_file_options
from nitpicker.domain.config.settings import Options, RenderMode, Settings
from nitpicker.domain.crawling.plan import Plan, RunState, narrows
from nitpicker.domain.crawling.start_page import why_not_a_page
from nitpicker.domain.crawling.targets import recover_list
from nitpicker.domain.errors import UsageError
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.urls.site import Site, folder_of
from nitpicker.domain.urls.typed_urls import is_url, typed_address

_SCRIPT_LINKS_WARNING = (
    "the original Nitpicker rendered this archive in a browser and this run does not, "
    "so links made by scripts may be missed; --render always finds them"
)


def plan_new_run(
    work: Workspace,
    mode: RunMode,
    options: Options,
    environment: Environment,
    reporter: Reporter,
    file_options: Options | None = None,
    was_cut: bool = False,
) -> Plan:
    """Plan a run, and store the options that the archive remembers.

    `file_options` are a site file's options, which hold for later runs too. The run `was_cut` if
    the file no longer names one of the archive's start URLs.
    """
    saved = work.properties.options()
    earlier = saved.settings_over(work.settings)
    if file_options:
        options = apply_file_options(saved, file_options, options, is_first=mode is RunMode.CRAWL)
    stored = saved.settings_over(work.settings)
    saved.starts = starts = saved.starts or _starts_of_original(work)
    was_cut |= saved.remembered["from_sitemap"] and options.from_sitemap is False
    saved.remember(options)
    if options.folder:
        saved.folder = _relative(options.folder, work.path.parent)
    for selector in saved.ignore_rules.selectors:
        if not environment.reader_for(options.parser).accepts(selector):
            raise UsageError(f"--ignore-selector {selector!r} is not a CSS selector")
    work.log.forget_ignored()
    render = _choose_render(saved, mode, options, environment, reporter)
    work.properties.save_options(saved)

    stored_scope = _scope_of(stored, saved)
    site = Site(starts, stored_scope)
    scope = stored_scope if options.scope is None else list(options.scope)
    runs = work.log.runs()
    state = RunState(
        number=runs[-1].number + 1 if runs else 1,
        mode=mode,
        started=environment.clock.now().replace(microsecond=0),
        overrides=options.overrides(),
        starts=starts,
        scope=scope,
        render=render,
        twins=saved.twins,
        narrowed=narrows(stored, stored.overridden_by(options), site, Site(starts, scope)),
        was_narrowed=narrows(earlier, stored, Site(starts, _scope_of(earlier, saved)), site)
        or was_cut,
        asks_unlinked=file_options is not None and mode is RunMode.FULL,
        needs_credentials=bool(options.credentials),
    )
    if mode is RunMode.FULL and stored.recursive:
        fine = [url for url in starts if why_not_a_page(*start_and_end(work.pages, url)) is None]
        state.start_was_fine, state.fine_roots = starts[0] in fine, fine
    return plan_for(state, work, options, environment, reporter)


def plan_for(
    state: RunState,
    archive: Archive,
    options: Options,
    environment: Environment,
    reporter: Reporter,
) -> Plan:
    saved = archive.properties.options()
    stored = saved.settings_over(archive.settings)
    options = saved.filled(options)
    if saved.folder:
        options = replace(options, folder=str(archive.path.parent / saved.folder))
    reader = environment.reader_for(options.parser)
    if auth_in(stored.base_url):
        reporter.warn("the archive's baseUrl holds a password in plain text; share only an export")
        options = with_auth_from([stored.base_url], state.starts[0], options)
    options = with_auth_of_roots(stored.roots, state.starts[0], options)
    return Plan(state, stored, options, reader.name)


def plan_outside_a_run(archive: Archive, options: Options, environment: Environment) -> Plan:
    """Return a plan for the few requests of an analysis."""
    saved = archive.properties.options()
    state = RunState(
        number=0,
        mode=RunMode.SELECTED,
        started=environment.clock.now(),
        overrides={},
        starts=starts_of(archive),
        scope=_scope_of(saved.settings_over(archive.settings), saved),
        twins=saved.twins,
    )
    return plan_for(state, archive, options, environment, Reporter(None))


def with_auth_of_roots(typed_roots: Sequence[str], first: str, options: Options) -> Options:
    """Keep the credentials written in each start URL for its own origin."""
    written = (text for text in typed_roots if "@" in text and is_url(text))
    found = {urls.origin_of(typed_address(t).url): auth for t in written if (auth := auth_in(t))}
    found.pop(urls.origin_of(first), None)
    options = with_auth_from(typed_roots, first, options)
    known = {**found, **options.credentials.auth_by_origin}
    return replace(options, credentials=replace(options.credentials, auth_by_origin=known))


def with_auth_from(typed_urls: Sequence[str], start_url: str, options: Options) -> Options:
    """Use the credentials written in a URL of the start's origin, unless others are given."""
    for text in typed_urls:
        if options.credentials.auth or "@" not in text or not is_url(text):
            continue
        same_origin = urls.origin_of(typed_address(text).url) == urls.origin_of(start_url)
        if same_origin and (auth := auth_in(text)):
            options = replace(options, credentials=replace(options.credentials, auth=auth))
    return options


def _starts_of_original(work: Workspace) -> list[str]:
    listed = recover_list(work.pages.scan(children=False)) if work.settings.from_list else []
    return list(dict.fromkeys([*starts_of(work), *listed]))


def _scope_of(settings: Settings, saved: SavedOptions) -> list[str]:
    scope = [address.request for text in settings.scope if (address := urls.parse(text))]
    # In the original, a scope only ever adds to the start.
    return scope + [folder_of(url) for url in saved.starts[:1] if saved.by_original]


def _relative(folder: str, base: Path) -> str:
    """Return a folder's path from the archive's.

    The archive and its build folder may move together.
    """
    try:
        return os.path.relpath(os.path.realpath(folder), os.path.realpath(base))
    except ValueError:  # they are on different drives
        return os.path.realpath(folder)


def _choose_render(
    saved: SavedOptions,
    mode: RunMode,
    options: Options,
    environment: Environment,
    reporter: Reporter,
) -> RenderMode:
    """Return this run's mode, and note the one that later runs will keep."""
    render = options.render or saved.render
    if render is None:
        has_browser = environment.can_render(options)
        saved.render = render = "always" if has_browser else "never"
        if has_browser:
            reporter.warn("rendering in a browser, as the original did; later updates will too")
        else:
            reporter.warn(f"no browser was found: {_SCRIPT_LINKS_WARNING}")
    elif saved.render is None and render == "never":
        reporter.warn(_SCRIPT_LINKS_WARNING)
    if mode is not RunMode.SELECTED:
        saved.render = render
    return render
