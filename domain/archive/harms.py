"""The harm that an event did, and that harm as the ledger follows it until it is mended."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class HarmKind(StrEnum):
    """The ways in which a change can hurt a site.

    Each is also the name of the rule under which it is a finding.
    """

    BROKEN = "broken-url"
    ERROR_MESSAGE = "error-message"
    LOST_TEXT = "lost-text"
    CUT_OFF = "cut-off"
    LOST_FORM = "lost-form"
    LOST_SUBMIT = "lost-submit"
    FORM_TURNED = "form-turned-away"
    CANONICAL_TURNED = "canonical-turned-away"
    LOST_ANALYTICS = "lost-analytics"
    NOINDEX = "newly-noindex"
    NO_REDIRECT = "moved-without-redirect"
    LOST_TITLE = "lost-title"
    BLOCKED = "blocked-from-search"


class Harm(NamedTuple):
    """One harm to one URL. `quote` is what its message shows.

    `proof` is what its kind needs to tell later whether it lasts, without the old page.
    `cause` is the kind of another harm that brought it about, as a crash takes a form along.
    """

    kind: str
    url: str
    quote: str = ""
    proof: Sequence[str] = ()
    cause: str = ""


class FollowedHarm(NamedTuple):
    """A harm in the ledger.

    `run` did the harm, and the analysis after `entered_in` was the first to look at it.
    """

    harm: Harm
    run: int
    entered_in: int
    mended_in: int | None = None
