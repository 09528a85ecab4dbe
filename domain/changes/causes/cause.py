"""One thing that somebody did, with all that followed from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.changes.causes import wording
from nitpicker.domain.text.words import ENGLISH


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """`events` are the URLs that it is about. An edit that pages share has only `edited`.

    `changes` tell it, and `urls` are all that it touched. `parts` has each change that it accounts
    for, with its URL, and None for an event's kind. `followers` are the events that only followed
    from it, such as new listing pages. `shifted` are the pages whose lists moved up or down.
    """

    run: int
    kind: EventKind
    subject: Subject
    harmful: bool
    urls: Sequence[str]
    events: Sequence[Event] = field(repr=False)
    changes: Sequence[Change] = field(repr=False)
    followers: Sequence[Event] = field(repr=False)
    edited: Sequence[str] = field(repr=False)
    shifted: Sequence[str] = field(repr=False)
    parts: Sequence[tuple[str, Change | None]] = field(repr=False)

    @property
    def summary(self) -> str:
        return wording.summary(self, ENGLISH)

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "kind": self.kind.value,
            "subject": self.subject.value,
            "summary": self.summary,
            "harmful": self.harmful,
            "urls": list(self.urls),
        }
