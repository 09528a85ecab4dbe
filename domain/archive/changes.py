"""The atomic changes that an event is made of, and their view by field."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

# Each field's old and new value.
Changes = dict[str, list[Any]]

URL_FIELDS = ("redirect", "canonical", "alternate", "og_url", "og_image", "url")
# These fields are lists. Each of their values is a pair, with these names.
PAIR_NAMES = {
    "links": ("url", "text"),
    "images": ("url", "alt"),
    "media": ("url", "element"),
    "scripts": ("url", "code"),
    "stylesheets": ("url", "code"),
    "frames": ("url", "title"),
    "forms": ("url", "method"),
    "hreflang": ("url", "lang"),
    "formFields": ("name", "type"),
    "formStates": ("name", "state"),
    "formValues": ("name", "value"),
    "headings": ("text", "level"),
    "structuredData": ("path", "value"),
    "headers": ("name", "value"),
}
URL_LISTS = frozenset(field for field, names in PAIR_NAMES.items() if names[0] == "url")
_CODE = ("scripts", "stylesheets", "formValues", "structuredData", "headers")
_LISTED = ("links", "images", "media", "frames")
# Many pages take the same changes, so a judgement is cached for this many of them.
SHARED_CHANGES = 4096


class Noise(StrEnum):
    """The proof on which a change was set aside."""

    TOKEN = "token"
    RELATIVE_DATE = "relative-date"
    DATE_STAMP = "date-stamp"
    VOLATILE = "volatile"
    SAME_BYTES = "same-bytes"
    NEW_VERSION = "new-version"
    CACHE_BUSTER = "cache-buster"
    IGNORE_TEXT = "ignore-text"
    IGNORE_SELECTOR = "ignore-selector"


class Minor(StrEnum):
    """Why a change is probably a by-product, though that is not proved."""

    GENERATED = "generated"
    STAMP = "stamp"
    COUNTER = "counter"
    REPEATS = "repeats"
    OUT_OF_SEARCH = "out-of-search"


class Fate(StrEnum):
    """What an unlinked page answered when it was asked."""

    DELETED = "deleted"
    MOVED = "moved"
    STILL_THERE = "still-there"


class Change(NamedTuple):
    """One value that came (`old` is None), went (`new` is None), moved (they are equal) or changed.

    `label` names its table row or its script.
    `region` is its path in the template, which pages share, and
    `place` tells it from its siblings. `about` is the link that it came or went with. If a whole
    list item did so, `edge` says where in the list: "start", "middle", "end" or "all".
    It `says_more` if it has words that the new page which it is about does not have.
    `harm` is the kind of harm that it is part of, unless that is a broken URL.
    `detail` says how its new URL is broken, or completes a change of "fate" or "harm".
    """

    field: str
    old: Any
    new: Any
    label: str = ""
    region: str = ""
    place: str = ""
    about: str = ""
    edge: str = ""
    harmful: bool = False
    noise: str = ""
    minor: str = ""
    says_more: bool = False
    harm: str = ""
    detail: str = ""

    @property
    def urls(self) -> tuple[str, str]:
        """The old and the new URL that it names, without fragments. Either may be empty."""
        if self.field in URL_LISTS:
            old, new = (side[0].partition("#")[0] if side else "" for side in (self.old, self.new))
            return old, new
        return (self.old or "", self.new or "") if self.field in URL_FIELDS else ("", "")

    @property
    def texts(self) -> tuple[str, str]:
        """The old and the new value as text. Of a pair, that is its second half."""
        old, new = (
            "" if side is None else str(side[1] if self.field in PAIR_NAMES else side)
            for side in (self.old, self.new)
        )
        return old, new

    @property
    def is_plain(self) -> bool:
        """Whether its field has one value, unlike the text and the lists."""
        return self.field != "text" and self.field not in PAIR_NAMES

    @property
    def is_code(self) -> bool:
        """Whether visitors do not read it. The region of a file's text is its content type."""
        return self.field in _CODE or "/" in self.region

    @property
    def is_listed(self) -> bool:
        """Whether it is a link, a picture or the like, or came and went with one."""
        return bool(self.edge or self.about) or self.field in _LISTED

    @property
    def leads_to_broken(self) -> bool:
        """Whether its `detail` says how its new URL is broken."""
        return self.harmful and bool(self.detail) and not self.harm

    @property
    def is_replacement(self) -> bool:
        return self.old is not None and self.new is not None and self.old != self.new


ANSWERS = Change("status", None, 200)  # a new page that answers, which is no news


class Difference(NamedTuple):
    """What differs between two snapshots, noise included."""

    changes: tuple[Change, ...] = ()
    seems_replaced: bool = False


def by_field(changes: Iterable[Change]) -> Changes:
    """Return the old and the new value of each field.

    For text and lists, each side holds all that went or came.
    """
    fields: Changes = {}
    for change in changes:
        field, old, new = change[:3]
        if change.is_plain:
            fields[field] = [old, new]
            continue
        for side, value in zip(fields.setdefault(field, [[], []]), (old, new), strict=True):
            if value is not None:
                names = PAIR_NAMES.get(field)
                side.append(dict(zip(names, value, strict=True)) if names else value)
    if "text" in fields:
        fields["text"] = ["\n".join(side) for side in fields["text"]]
    return fields


def plain_first(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda change: not change.is_plain))


def differing(old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    return [Change(name, old[name], new[name]) for name in old if old[name] != new[name]]


def without_implied(changes: Sequence[Change]) -> Sequence[Change]:
    """Drop the changes that others imply.

    If a file's edit is quoted, its digest and size say no more. Else its digest says it all.
    """
    if not any(change.field == "digest" for change in changes):
        return changes
    is_quoted = any(change.field == "text" for change in changes)
    implied = ("digest", "contentLength") if is_quoted else ("contentLength",)
    return [change for change in changes if change.field not in implied]
