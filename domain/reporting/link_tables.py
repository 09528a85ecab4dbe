"""The tables of what pages link to, load and show."""

from collections.abc import Iterator, Sequence

from nitpicker.domain.archive.failure_wording import cause_in
from nitpicker.domain.archive.page import NO_ANSWER, Image, Link, Page
from nitpicker.domain.reporting.inventory import unrepeated
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.table import Row, Table
from nitpicker.domain.reporting.targets import Target
from nitpicker.domain.reporting.text import shown_url
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.text.words import Words


def links(report: Report) -> Table:
    columns = ("URL", "Page Title", "Status Code", "Status Text", "Content Type")
    targets = report.inventory.links
    answered = report.source.whole_pages([t.url for t in targets if t.answer], children=False)
    rows = (
        (
            shown_url(target.url),
            target.title,
            *_answer(target, report.words),
            "\n".join(map(shown_url, target.redirected_from)),
            len(target.referrers),
            _headers(next(answered)) if target.answer else "",
            cause_in(report.words, target.remark),
        )
        for target in targets
    )
    more = ("Redirect From", "Referrers", "Headers", "Remarks")
    return Table("Links", (*columns, *more), rows, "URL", "Status Code")


def resources(report: Report) -> Table:
    columns = ("URL", "Status Code", "Status Text", "Content Type", "Content Length", "Referrers")
    rows = (
        (
            shown_url(target.url),
            *_answer(target, report.words),
            target.content_length,
            len(target.referrers),
        )
        for target in report.inventory.resources
    )
    return Table("Resources", columns, rows, "URL", "Status Code")


def images(report: Report) -> Table:
    def rows() -> Iterator[Row]:
        for page in report.source.whole_pages([page.url for page in report.inventory.documents]):
            for image in _each_once(page.images):
                size = (image.width, image.height) if image.viewport_width else (None, None)
                urls = map(shown_url, (page.url, image.src, image.current_src))
                yield *urls, image.alt, *size, image.is_lazy, image.source_code

    columns = (
        *("Page URL", "Image path (src)", "Image Path (currentSrc)", "Alternative Text"),
        *("Displayed Width", "Displayed Height", "Lazy Loading", "Source Code"),
    )
    return Table("Images", columns, rows(), "Page URL")


def discrepancies(report: Report) -> Table:
    _ = report.words
    kind, untitled, notes = _("Link text and title"), _("No title"), (_("Different"), _("Same"))

    def rows() -> Iterator[Row]:
        for page, link, target in _anchors(report):
            same = one_line(link.text).casefold() == target.title.casefold()
            note = notes[same] if target.title else untitled
            yield kind, page, link.text, target.title, shown_url(target.url), note

    columns = ("Type", "Left URL", "Left", "Right", "Right URL", "Note")
    return Table("Discrepancies", columns, rows(), "Left URL")


def referrers(report: Report) -> Table:
    columns = (
        *("Link (To)", "Referrer (From)", "Referrer Content"),
        *("Link Status Code", "Link Status Text", "Link Content Type"),
    )
    rows = (
        (
            shown_url(link.url + (link.fragment or "")),
            page,
            link.text,
            *_answer(target, report.words),
        )
        for page, link, target in _anchors(report)
    )
    return Table("Referrers Relational Table", columns, rows, "Referrer (From)", "Link Status Code")


def resource_referrers(report: Report) -> Table:
    columns = (
        *("Referred Page (From)", "Resource (To)", "Resource Status Code"),
        *("Resource Status Text", "Resource Content Type", "Resource Size"),
    )
    rows = (
        (
            shown_url(page.url),
            shown_url(target.url),
            *_answer(target, report.words),
            target.content_length,
        )
        for page in report.inventory.referring
        for target in report.inventory.resources_of(page.url)
    )
    return Table("Resources Relational Table", columns, rows, columns[0], "Resource Status Code")


def _anchors(report: Report) -> Iterator[tuple[str, Link, Target]]:
    inventory = report.inventory
    for page in report.source.whole_pages([page.url for page in inventory.referring]):
        # The inventory knows where the original has stored a page's links twice.
        url = shown_url(page.url)
        for link in page.links[: inventory.count_links(page.url)]:
            yield url, link, inventory.target(link.url)


def _answer(target: Target, _: Words) -> Row:
    return target.status, _status_text(target, _), target.content_type


def _status_text(target: Target, _: Words) -> str:
    """Return a URL's status in words. A server's own words stay as they are."""
    if target.status != NO_ANSWER:
        return target.status_text
    return _("No answer") if target.status_text == "No answer" else cause_in(_, target.status_text)


def _headers(page: Page) -> str:
    headers = page.answer.headers if page.answer else {}
    return "\n".join(f"{name}: {value}" for name, value in headers.items())


def _each_once(stored: Sequence[Image]) -> Sequence[Image]:
    """Return a page's images without repeats.

    A browser measures every image at two widths, and the original may do so repeatedly.
    """
    widest = max((image.viewport_width for image in stored), default=0)
    once = unrepeated(stored) if widest else stored
    return [image for image in once if image.viewport_width == widest]
