"""Between a Page and its rows in `pages` and `page_traces`."""

import json
from collections.abc import Mapping
from typing import Any

from nitpicker.adapters.sqlite.database import Row, as_json
from nitpicker.domain.frontier import Known
from nitpicker.domain.headers import storable
from nitpicker.domain.page import (
    NO_ANSWER,
    Answer,
    Dependency,
    Metadata,
    Page,
    Redirect,
    State,
    Trace,
    Validators,
    state_of,
)
from nitpicker.domain.urls import origin_of

ANSWER_COLUMNS = ("status", "statusText", "contentType", "contentLength", "responseHeaders")
PAGE_COLUMNS = (
    *("isExternal", "scraped", "isTarget", "isSkipped", "skipReason", "html", "redirectDestId"),
    *ANSWER_COLUMNS,
    *Metadata._fields,
)
VALIDATOR_COLUMNS = ("etag", "lastModified", "digest", "readingKey", "robotsTag", "loaded")
_TRACE_COLUMNS = ("fetched", "rendered", "byOriginal", "encoding", "error", "lastGoodUntil")
_FLAGS = ("noindex", "nofollow", "noarchive")


def _listed(table: str, *columns: str) -> str:
    return ", ".join(f"{table}.{column}" for column in columns)


# The original makes a start URL with credentials redirect to itself.
SELECT_PAGES = f"""
    SELECT p.id, p.url, p.isExternal, p.scraped, p.isTarget, p.isSkipped, p.skipReason, p.html,
        destination.url, next.url, t.hopStatus, {_listed("p", *ANSWER_COLUMNS, *Metadata._fields)},
        {_listed("t", *_TRACE_COLUMNS, *VALIDATOR_COLUMNS)}
    FROM pages p
    LEFT JOIN page_traces t ON t.pageId = p.id
    LEFT JOIN pages destination ON destination.id = p.redirectDestId AND destination.id != p.id
    LEFT JOIN pages next ON next.id = t.nextId
"""
KNOWN_COLUMNS = f"""
    p.url, s.request, p.scraped, p.isSkipped, p.status, p.redirectDestId != p.id, p.isTarget,
    p.isExternal, {_listed("t", *VALIDATOR_COLUMNS)}
"""
KNOWN_JOINS = "LEFT JOIN page_traces t ON t.pageId = p.id LEFT JOIN spellings s ON s.url = p.url"
UPDATE_PAGE = f"UPDATE pages SET {' = ?, '.join(PAGE_COLUMNS)} = ? WHERE id = ?"
REPLACE_TRACE = f"""
    INSERT OR REPLACE INTO page_traces
        (pageId, hopStatus, nextId, {", ".join((*_TRACE_COLUMNS, *VALIDATOR_COLUMNS))})
    VALUES (?, ?, ?{", ?" * len((*_TRACE_COLUMNS, *VALIDATOR_COLUMNS))})
"""


def snapshot_name(page_id: int) -> str:
    return f"{page_id}.html"


def page_from(row: Row) -> Page:
    url, is_external, scraped, is_target, is_skipped, skip_reason, html = row[1:8]
    destination, next_url, hop_status = row[8:11]
    meta = Metadata._make(row[16:32])
    if meta.noindex is not None:
        meta = meta._replace(**{flag: bool(getattr(meta, flag)) for flag in _FLAGS})  # type: ignore[arg-type]
    page = Page(
        url,
        bool(is_external),
        bool(scraped),
        bool(is_target),
        answer_from(row[11:16]),
        meta,
        Redirect(destination, next_url or destination, hop_status) if destination else None,
        (skip_reason or "") if is_skipped else None,
        html is not None,
        validators=_validators_from(row[38:44]),
    )
    fetched, rendered, by_original, encoding, error, last_good_until = row[32:38]
    if fetched is None:
        return page if page.state is State.NEW else page._replace(trace=_trace_of_original(page))
    flags = bool(fetched), bool(rendered), bool(by_original)
    return page._replace(trace=Trace(*flags, encoding, error, last_good_until))


def known_from(row: Row) -> Known:
    url, request, scraped, skipped, status, redirects, is_target, is_external = row[:8]
    state = state_of(scraped, skipped, status, redirects)
    validators = _validators_from(row[8:14])
    return Known(url, request or url, state, bool(is_target), bool(is_external), validators)


def answer_from(values: Row) -> Answer | None:
    status, status_text, content_type, content_length, headers = values
    if status is None:
        return None
    # The original stores cookies. They must not travel on into history or a report.
    stored = storable(json.loads(headers or "null") or {})
    return Answer(
        status, status_text or "", content_type and content_type.lower(), content_length, stored
    )


def answer_values(answer: Answer | None) -> tuple[Any, ...]:
    if answer is None:
        return (None,) * len(ANSWER_COLUMNS)
    no_headers = answer.status == NO_ANSWER and not answer.headers
    return (*answer[:4], "null" if no_headers else as_json(answer.headers))


def page_values(page: Page, ids: Mapping[str, int]) -> tuple[Any, ...]:
    page_id, skipped = ids[page.url], page.skip_reason is not None
    return (
        page.is_external,
        page.scraped,
        page.is_target,
        skipped if skipped or page.answer else None,
        page.skip_reason,
        f"snapshot-html/{snapshot_name(page_id)}" if page.has_snapshot else None,
        ids[page.redirect.destination] if page.redirect else None,
        *answer_values(page.answer),
        *page.meta,
        page_id,
    )


def trace_values(page: Page, ids: Mapping[str, int]) -> tuple[Any, ...]:
    hop = (page.redirect.status, ids[page.redirect.next_url]) if page.redirect else (None, None)
    return (ids[page.url], *hop, *page.trace, *validator_values(page.validators))


def validator_values(validators: Validators) -> tuple[Any, ...]:
    return (*validators[:5], as_json(validators.loaded) if validators.loaded else None)


def _validators_from(values: Row) -> Validators:
    etag, last_modified, digest, reading_key, robots_tag, loaded = values
    dependencies = tuple(map(Dependency._make, json.loads(loaded))) if loaded else ()
    return Validators(etag, last_modified, digest, reading_key, robots_tag, dependencies)


def _trace_of_original(page: Page) -> Trace:
    # It had to fetch a page to skip it by keyword. Such a row's URL may hold a password.
    by_keyword = (page.skip_reason or "").startswith("{") and "@" not in origin_of(page.url)
    fetched = bool(page.answer or page.redirect or by_keyword)
    return Trace(fetched=fetched, rendered=page.has_snapshot, by_original=True)
