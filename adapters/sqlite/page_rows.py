"""Between a Page and its rows in `pages` and `page_traces`."""

from collections.abc import Mapping
from sys import intern
from typing import Any

from nitpicker.adapters.sqlite.codec import ANSWER, DEPENDENCY, METADATA, TRACE, VALIDATORS
from nitpicker.adapters.sqlite.database import Row, as_json, from_json
from nitpicker.domain.archive.page import (
    HTML_TYPES,
    NO_ANSWER,
    Answer,
    Page,
    Redirect,
    State,
    Trace,
    Validators,
    state_of,
)
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.fetching.headers import storable
from nitpicker.domain.urls import origin_of

PAGE_COLUMNS = (
    *("isExternal", "scraped", "isTarget", "isSkipped", "skipReason", "html", "redirectDestId"),
    *ANSWER.keys,
    *METADATA.keys,
)


def _listed(table: str, *columns: str) -> str:
    return ", ".join(f"{table}.{column}" for column in columns)


# The original makes a start URL with credentials redirect to itself.
SELECT_PAGES = f"""
    SELECT p.id, p.url, p.isExternal, p.scraped, p.isTarget, p.isSkipped, p.skipReason, p.html,
        destination.url, next.url, t.hopStatus, {_listed("p", *ANSWER.keys, *METADATA.keys)},
        {_listed("t", *TRACE.keys, *VALIDATORS.keys)}, t.hopFragment
    FROM pages p
    LEFT JOIN page_traces t ON t.pageId = p.id
    LEFT JOIN pages destination ON destination.id = p.redirectDestId AND destination.id != p.id
    LEFT JOIN pages next ON next.id = t.nextId
"""
IS_DOCUMENT = f"""(
    p.isTarget AND p.scraped AND p.isSkipped IS NOT 1 AND coalesce(p.redirectDestId, p.id) = p.id
    AND lower(p.contentType) IN {HTML_TYPES}
)"""
IS_FINE = f"({IS_DOCUMENT} AND p.status BETWEEN 200 AND 299)"
SUMMARY_COLUMNS = f"""
    p.url, s.request, p.scraped, p.isSkipped, p.status, p.redirectDestId != p.id, p.isTarget,
    p.isExternal, {_listed("t", *VALIDATORS.keys)}, {IS_FINE}
"""
SUMMARY_JOINS = "LEFT JOIN page_traces t ON t.pageId = p.id LEFT JOIN spellings s ON s.url = p.url"
UPDATE_PAGE = f"UPDATE pages SET {' = ?, '.join(PAGE_COLUMNS)} = ? WHERE id = ?"
REPLACE_TRACE = f"""
    INSERT OR REPLACE INTO page_traces
        (pageId, hopStatus, hopFragment, nextId,
        {", ".join((*TRACE.keys, *VALIDATORS.keys))})
    VALUES (?, ?, ?, ?{", ?" * len((*TRACE.keys, *VALIDATORS.keys))})
"""


def snapshot_name(page_id: int) -> str:
    return f"{page_id}.html"


def page_from(row: Row) -> Page:
    url, is_external, scraped, is_target, is_skipped, skip_reason, html = row[1:8]
    destination, next_url, hop_status = row[8:11]
    texts, flags, more_texts = row[16:20], row[20:23], row[23:32]
    meta = METADATA.from_row(
        (*texts, *(flags if flags[0] is None else map(bool, flags)), *more_texts)
    )
    fetched = row[32]
    page = Page(
        url,
        bool(is_external),
        bool(scraped),
        bool(is_target),
        answer_from(row[11:16]),
        meta,
        Redirect(destination, next_url or destination, hop_status, row[48])
        if destination
        else None,
        (skip_reason or "") if is_skipped else None,
        html is not None,
        validators=_validators_from(row[41:48]),
        trace=Trace() if fetched is None else _trace_from(row[32:41]),
    )
    is_the_originals = fetched is None and page.state is not State.NEW
    return page._replace(trace=_trace_of_original(page)) if is_the_originals else page


def summary_from(row: Row) -> RowSummary:
    url, request, scraped, skipped, status, redirects, is_target, is_external = row[:8]
    url = intern(url)  # a run holds each URL in several places
    state = state_of(scraped, skipped, status, redirects)
    validators = _validators_from(row[8:15])
    flags = bool(is_target), bool(is_external)
    return RowSummary(url, request or url, state, *flags, validators, bool(row[15]))


def answer_from(values: Row) -> Answer | None:
    status, status_text, content_type, content_length, headers = values
    if status is None:
        return None
    # The original stores cookies. They must not travel on into history or a report.
    stored = storable(from_json(headers or "null") or {})
    content_type = content_type and content_type.lower()
    return ANSWER.from_row((status, status_text or "", content_type, content_length, stored))


def answer_values(answer: Answer | None) -> tuple[Any, ...]:
    if answer is None:
        return (None,) * len(ANSWER.keys)
    *head, headers = ANSWER.to_row(answer)
    return (*head, "null" if answer.status == NO_ANSWER and not headers else as_json(headers))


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
        *METADATA.to_row(page.meta),
        page_id,
    )


def trace_values(page: Page, ids: Mapping[str, int]) -> tuple[Any, ...]:
    to = page.redirect
    hop = (to.status, to.fragment, ids[to.next_url]) if to else (None, None, None)
    return (ids[page.url], *hop, *TRACE.to_row(page.trace), *validator_values(page.validators))


def validator_values(validators: Validators) -> tuple[Any, ...]:
    *plain, loaded, security = VALIDATORS.to_row(validators)
    return (*plain, as_json(list(map(DEPENDENCY.to_row, loaded))) if loaded else None, security)


def _trace_from(values: Row) -> Trace:
    noindex = None if values[7] is None else bool(values[7])
    return TRACE.from_row((*map(bool, values[:3]), *values[3:7], noindex, values[8]))


def _validators_from(values: Row) -> Validators:
    *plain, loaded, security = values
    dependencies = tuple(map(DEPENDENCY.from_row, from_json(loaded))) if loaded else ()
    return VALIDATORS.from_row((*plain, dependencies, security))


def _trace_of_original(page: Page) -> Trace:
    # It had to fetch a page to skip it by keyword. Such a row's URL may hold a password.
    by_keyword = (page.skip_reason or "").startswith("{") and "@" not in origin_of(page.url)
    fetched = bool(page.answer or page.redirect or by_keyword)
    return Trace(fetched=fetched, rendered=page.has_snapshot, by_original=True)
