"""The work of one run: the URLs it has reached, and those it is done with."""

from enum import StrEnum
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.archive.page import Answer, State, Validators
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.visits import Purpose


class RowSummary(NamedTuple):
    """As much of a stored row as it takes to decide on a request."""

    url: str
    request: str
    state: State = State.NEW
    is_target: bool = False
    is_external: bool = False
    validators: Validators = Validators()
    is_fine_page: bool = False


class Reached(NamedTuple):
    """A URL waiting in the frontier. `purpose` is set when it was chosen, not merely linked."""

    summary: RowSummary
    depth: int
    purpose: Purpose | None = None


class TurnResult(StrEnum):
    """How a URL's turn ended."""

    SAME = "same"
    DIFFERENT = "different"
    FAILED = "failed"
    NOT_REQUESTED = "not requested"


def resource_summary(
    url: str, spelling: str | None, answer: Answer | None, digest: str | None
) -> RowSummary | None:
    """Return None for what only the original stores: a `data:` URL, or one with a password."""
    if urls.parse(url) is None or "@" in urls.origin_of(url):
        return None
    if answer is None or answer.status != 200:
        return RowSummary(url, spelling or url)
    received = answer.headers
    validators = Validators(
        headers.etag_of(received),
        headers.last_modified_of(received),
        digest,
        robots_tag=received.get("x-robots-tag"),
    )
    return RowSummary(url, spelling or url, State.PRESENT, validators=validators)
