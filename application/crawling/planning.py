"""Turns stored settings and a run's options into its plan."""

from collections.abc import Sequence
from dataclasses import replace

from nitpicker.application.crawling.start_check import start_and_end
from nitpicker.application.environment import Environment
from nitpicker.application.memory import Remembered
from nitpicker.application.results import Reporter
from nitpicker.domain import urls
from nitpicker.domain.credentials import auth_in
from nitpicker.domain.errors import UsageError
from nitpicker.domain.events import RunMode
from nitpicker.domain.guards import why_not_a_page
from nitpicker.domain.plan import Plan, RunState, narrows
from nitpicker.domain.settings import Options, RenderMode, Settings
from nitpicker.domain.site import Site, folder_of
from nitpicker.domain.storage import Notes, Workspace
from nitpicker.domain.targets import recover_list
from nitpicker.domain.typed_urls import typed_address

_STATE_KEY = "unfinished"
_SCRIPT_LINKS_WARNING = (
    "the original Nitpicker rendered this archive in a browser and this run does not, "
    "so links made by scripts may be missed; --render always finds them"
)


def save_state(notes: Notes, state: RunState | None) -> None:
    notes.set(_STATE_KEY, state and state.as_json())


def load_state(notes: Notes) -> RunState | None:
    saved = notes.get(_STATE_KEY)
    return RunState.from_json(saved) if saved else None


def plan_new_run(
    work: Workspace, mode: RunMode, options: Options, environment: Environment, reporter: Reporter
) -> Plan:
    stored = work.settings
    remembered = Remembered.load(work.notes)
    remembered.starts = starts = remembered.starts or _starts_of_original(work)
    if options.ignore_selectors is not None:
        remembered.ignore_selectors = list(options.ignore_selectors)
    render = _choose_render(remembered, mode, options, environment, reporter)
    remembered.save(work.notes)

    stored_scope = [address.request for text in stored.scope if (address := urls.parse(text))]
    if remembered.by_original:
        stored_scope.append(folder_of(starts[0]))  # there, a scope only ever adds to the start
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
        ignore_selectors=remembered.ignore_selectors,
        twins=remembered.twins,
        narrowed=narrows(
            stored, stored.overridden_by(options), Site(starts, stored_scope), Site(starts, scope)
        ),
        needs_credentials=bool(options.credentials),
    )
    if mode is RunMode.FULL:
        state.live_pages = work.pages.count_live()
        start, end = start_and_end(work.pages, starts[0])
        state.start_was_fine = stored.recursive and why_not_a_page(start, end) is None
    return plan_for(state, stored, options, environment, reporter)


def plan_for(
    state: RunState,
    stored: Settings,
    options: Options,
    environment: Environment,
    reporter: Reporter,
) -> Plan:
    reader = environment.reader_for(options.parser)
    for selector in state.ignore_selectors:
        if not reader.accepts(selector):
            raise UsageError(f"--ignore-selector {selector!r} is not a CSS selector")
    if auth_in(stored.base_url):
        reporter.warn("the archive's baseUrl holds a password in plain text; share it with care")
        options = with_auth_from([stored.base_url], state.starts[0], options)
    return Plan(state, stored, options, reader.name)


def with_auth_from(typed_urls: Sequence[str], start_url: str, options: Options) -> Options:
    """Use the credentials written in a URL of the start's origin, unless others are given."""
    for text in typed_urls:
        if options.credentials.auth or "@" not in text or text.startswith("/"):
            continue
        same_origin = urls.origin_of(typed_address(text).url) == urls.origin_of(start_url)
        if same_origin and (auth := auth_in(text)):
            options = replace(options, credentials=replace(options.credentials, auth=auth))
    return options


def _starts_of_original(work: Workspace) -> list[str]:
    base = typed_address(work.settings.base_url).url
    listed = recover_list(work.pages.scan(children=False)) if work.settings.from_list else []
    return list(dict.fromkeys([base, *listed]))


def _choose_render(
    remembered: Remembered,
    mode: RunMode,
    options: Options,
    environment: Environment,
    reporter: Reporter,
) -> RenderMode:
    """Return this run's mode, and note the one that later runs will keep."""
    render = options.render or remembered.render
    if render is None:
        has_browser = options.cluster or environment.find_browser(options.browser_path)
        remembered.render = render = "always" if has_browser else "never"
        if has_browser:
            reporter.warn("rendering in a browser, as the original did; later updates will too")
        else:
            reporter.warn(f"no browser was found: {_SCRIPT_LINKS_WARNING}")
    elif remembered.render is None and render == "never":
        reporter.warn(_SCRIPT_LINKS_WARNING)
    if mode is not RunMode.SELECTED:
        remembered.render = render
    return render
