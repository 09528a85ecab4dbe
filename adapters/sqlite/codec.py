"""The stored form of each record. It is part of the archive format.

A layout names each stored key, and the attribute that holds it. Attributes may be renamed and
reordered freely. A key may only be added, at the end and with a default; anything else takes a
migration.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from operator import attrgetter
from typing import Any, Generic, TypeVar

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Counts, Run, RunMode
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.harms import Harm
from nitpicker.domain.archive.job_records import Deliveries, DeliveryMark, Reminder
from nitpicker.domain.archive.ledger import Analysed, LedgerEntry
from nitpicker.domain.archive.page import (
    Answer,
    Dependency,
    Image,
    Link,
    Metadata,
    Page,
    Redirect,
    Reference,
    Relation,
    Trace,
    Validators,
)
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import REMEMBERED_DEFAULTS, Settings
from nitpicker.domain.crawling.plan import RunState

Record = TypeVar("Record")


class Layout(Generic[Record]):
    """Maps a record's attributes to stored keys.

    Each field is written `key`, or `key=attribute` where the two differ.
    """

    def __init__(self, make: Callable[..., Record], fields: str) -> None:
        pairs = [field.partition("=") for field in fields.split()]
        self.make = make
        self.keys = tuple(key for key, _, _ in pairs)
        self.attributes = tuple(attribute or key for key, _, attribute in pairs)
        self.to_row: Callable[[Record], tuple[Any, ...]] = attrgetter(*self.attributes)
        self._is_in_order = getattr(make, "_fields", ())[: len(self.keys)] == self.attributes

    def from_row(self, values: Iterable[Any], **converted: Any) -> Record:
        """Make a record of its stored values.

        A row that was stored before a key was added is short of it.
        """
        if self._is_in_order and not converted:  # several times as quick, for a row of each page
            return self.make(*islice(values, len(self.keys)))
        return self.make(**dict(zip(self.attributes, values, strict=False), **converted))

    def to_object(self, record: Record) -> dict[str, Any]:
        return dict(zip(self.keys, self.to_row(record), strict=True))

    def from_object(self, stored: Mapping[str, Any], **converted: Any) -> Record:
        pairs = zip(self.keys, self.attributes, strict=True)
        values = {attribute: stored[key] for key, attribute in pairs if key in stored}
        return self.make(**values | converted)


# The keys of these are columns. In a past version's record, their values make a list.
ANSWER = Layout(
    Answer,
    "status statusText=status_text contentType=content_type contentLength=content_length"
    " responseHeaders=headers",
)
METADATA = Layout(
    Metadata,
    "lang title description keywords noindex nofollow noarchive canonical alternate"
    " og_type og_title og_site_name og_description og_url og_image twitter_card",
)
IMAGE = Layout(
    Image,
    "src currentSrc=current_src alt isLazy=is_lazy sourceCode=source_code width height"
    " naturalWidth=natural_width naturalHeight=natural_height viewportWidth=viewport_width",
)
VALIDATORS = Layout(
    Validators,
    "etag lastModified=last_modified digest readingKey=reading_key robotsTag=robots_tag loaded"
    " security",
)
TRACE = Layout(
    Trace,
    "fetched rendered byOriginal=by_original encoding error lastGoodUntil=last_good_until template"
    " searchNoindex=noindex exceptions",
)
SETTINGS = Layout(
    Settings,
    "baseUrl=base_url recursive interval image fetchExternal=fetch_external parallels scope"
    " excludes excludeKeywords=exclude_keywords excludeUrls=exclude_urls"
    " maxExcludedDepth=max_excluded_depth retry fromList=from_list disableQueries=disable_queries"
    " userAgent=user_agent ignoreRobots=ignore_robots",
)
RUN = Layout(Run, "id=number mode started finished complete overrides counts broken reach")
REACH = Layout(Reach, "read missed starts")
ANALYSED = Layout(Analysed, "run analyzer current=is_current")
ENTRY = Layout(
    LedgerEntry,
    "id firstRun=first_run lastRun=last_run closedIn=closed_in outcome baseline=is_baseline"
    " analyzer rule subject severity message code urls unchecked harmSince=harm_since family",
)
HARM = Layout(Harm, "kind url quote proof cause")

# These are JSON lists.
LINK = Layout(Link, "url fragment text")
REFERENCE = Layout(Reference, "url relation")
REDIRECT = Layout(Redirect, "destination next_url status fragment")
DEPENDENCY = Layout(Dependency, "url etag last_modified digest")
CHANGE = Layout(
    Change, "field old new label region place about edge harmful noise minor says_more harm"
)

# These are JSON objects.
FILE = Layout(File, "answer redirect redirect_status error inherited loads")
PAGE = Layout(
    Page,
    "is_external scraped is_target answer meta redirect skip_reason has_snapshot links images"
    " resources validators trace references",
)
COUNTS = Layout(
    Counts,
    "pages added changed unchanged redirected gone unlinked skipped recovered failed newly_failed"
    " minor",
)
SAVED_OPTIONS = Layout(
    SavedOptions,
    "starts render twins by_original limits tokens volatile certificates distrusted folder"
    " standing=file_options streaks left_out unredirected",
)
REMINDER = Layout(Reminder, "day text kind harmful")
TOLD = Layout(DeliveryMark, "run findings reminders")
DELIVERIES = Layout(Deliveries, "gate destinations site_file lang")
RUN_STATE = Layout(
    RunState,
    "number mode started overrides starts scope render twins narrowed cut_short"
    " needs_credentials start_was_fine pages_taken reads_more=has_newer_rules"
    " was_narrowed fine_roots down_roots"
    " has_found_orphans has_cookies is_spot_checked distrusted suspects"
    " samples endless asks_unlinked",
)


def encode_page(page: Page) -> dict[str, Any]:
    """Return the stored form of a past version. Of its validators only the digest is kept."""
    return PAGE.to_object(page) | {
        "answer": page.answer and ANSWER.to_row(page.answer),
        "meta": METADATA.to_row(page.meta),
        "redirect": page.redirect and REDIRECT.to_row(page.redirect),
        "links": list(map(LINK.to_row, page.links)),
        "images": list(map(IMAGE.to_row, page.images)),
        "validators": VALIDATORS.to_row(Validators(digest=page.validators.digest)),
        "trace": TRACE.to_row(page.trace),
        "references": list(map(REFERENCE.to_row, page.references)),
    }


def decode_page(url: str, stored: Mapping[str, Any]) -> Page:
    return PAGE.from_object(
        stored,
        url=url,
        answer=stored["answer"] and ANSWER.from_row(stored["answer"]),
        meta=METADATA.from_row(stored["meta"]),
        redirect=stored["redirect"] and REDIRECT.from_row(stored["redirect"]),
        links=tuple(map(LINK.from_row, stored["links"])),
        images=tuple(map(IMAGE.from_row, stored["images"])),
        resources=tuple(stored["resources"]),
        validators=VALIDATORS.from_row(stored["validators"], loaded=()),
        trace=TRACE.from_row(stored["trace"]),
        references=tuple(map(decode_reference, stored.get("references", ()))),
    )


def decode_reference(row: Sequence[str]) -> Reference:
    return REFERENCE.from_row((row[0], Relation(row[1])))


def change_to_row(change: Change) -> tuple[Any, ...]:
    """Return a change's stored values. A detail is stored as its label, since none has both."""
    return CHANGE.to_row(change._replace(label=change.detail) if change.detail else change)


def change_from_row(values: Iterable[Any]) -> Change:
    change = CHANGE.from_row(values)
    is_broken = change.harmful and not change.harm and change.urls[1]
    if change.label and (is_broken or change.field == "fate"):
        return change._replace(label="", detail=change.label)
    return change


def encode_change(change: Change) -> list[Any]:
    row = list(change_to_row(change))
    while len(row) > 3 and not row[-1]:
        row.pop()
    return row


def decode_change(row: Iterable[Any]) -> Change:
    return change_from_row(tuple(value) if isinstance(value, list) else value for value in row)


def decode_harm(row: Iterable[Any]) -> Harm:
    return HARM.from_row(tuple(value) if isinstance(value, list) else value for value in row)


def encode_deliveries(deliveries: Deliveries) -> dict[str, Any]:
    def encoded(told: DeliveryMark) -> dict[str, Any]:
        return TOLD.to_object(told) | {"reminders": list(map(REMINDER.to_row, told.reminders))}

    destinations = {key: encoded(told) for key, told in deliveries.destinations.items()}
    nested = {"gate": encoded(deliveries.gate), "destinations": destinations}
    return DELIVERIES.to_object(deliveries) | nested


def decode_deliveries(stored: Mapping[str, Any]) -> Deliveries:
    def decoded(told: Mapping[str, Any]) -> DeliveryMark:
        findings = None if told["findings"] is None else tuple(told["findings"])
        reminders = tuple(map(REMINDER.from_row, told["reminders"]))
        return TOLD.from_object(told, findings=findings, reminders=reminders)

    destinations = {key: decoded(told) for key, told in stored["destinations"].items()}
    return DELIVERIES.from_object(stored, gate=decoded(stored["gate"]), destinations=destinations)


def encode_options(options: SavedOptions) -> dict[str, Any]:
    return SAVED_OPTIONS.to_object(options) | options.remembered


def decode_options(stored: Mapping[str, Any]) -> SavedOptions:
    remembered = {name: stored.get(name, default) for name, default in REMEMBERED_DEFAULTS.items()}
    return SAVED_OPTIONS.from_object(stored, remembered=remembered)


def encode_run_state(state: RunState) -> dict[str, Any]:
    return RUN_STATE.to_object(state) | {"started": state.started.isoformat()}


def decode_run_state(stored: Mapping[str, Any]) -> RunState:
    started = datetime.fromisoformat(stored["started"])
    return RUN_STATE.from_object(stored, mode=RunMode(stored["mode"]), started=started)
