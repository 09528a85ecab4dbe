"""What a browser saw of a page, and what a visual check made of it."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

VISUAL = "visual"  # the analyzer of its findings
_MOST_LINES = 10


class Box(NamedTuple):
    """A place on a page, in CSS pixels from its top left corner."""

    x: int
    y: int
    width: int
    height: int


class UncaughtError(NamedTuple):
    """An uncaught exception. The `script` of an inline one is the page."""

    message: str
    script: str


def as_lines(errors: Sequence[UncaughtError]) -> str | None:
    return "\n".join(f"{one.script} {one.message}" for one in errors[:_MOST_LINES]) or None


def from_lines(lines: str | None) -> list[UncaughtError]:
    pairs = (line.partition(" ") for line in lines.split("\n")) if lines else ()
    return [UncaughtError(message, script) for script, _, message in pairs]


class PagePart(NamedTuple):
    """A link, a control, a heading or the main text. `key` finds it again in a later check.

    `stand_ins` are the elements of its own kind that are shown beside a hidden part, as the next
    slide is, each by the keys of its parts.
    """

    key: str
    name: str
    is_seen: bool
    box: Box
    stand_ins: Sequence[Sequence[str]] = ()


class PageFacts(NamedTuple):
    """The facts of one page at one width. `overflow` is how much wider than the window it is.

    `styles` and `scripts` have the digests of the site's own files, and `markup` is the page's.
    `loaded` and `lacking` are the stylesheets and scripts of others that came and did not come.
    `failing` are the site's own that gave no answer. `known` are the keys of exceptions that
    come and go. `pixels` is the digest of the screenshot.
    """

    errors: Sequence[UncaughtError] = ()
    parts: Sequence[PagePart] = ()
    overflow: int = 0
    overflowing: Box | None = None
    browser: str = ""
    markup: str = ""
    styles: Mapping[str, str] = {}
    scripts: Mapping[str, str] = {}
    loaded: Sequence[str] = ()
    lacking: Sequence[str] = ()
    failing: Sequence[str] = ()
    known: Sequence[str] = ()
    pixels: str = ""


class FlawKind(StrEnum):
    """What a browser can see to be wrong with a page. Each is also the name of its rule."""

    SCRIPT_ERROR = "script-error"
    HIDDEN = "hidden-content"
    OVERFLOW = "horizontal-overflow"


class FlawWeight(StrEnum):
    """How much a flaw counts: as harm, as a warning, or as there from the first check."""

    HARM = "harm"
    WARNING = "warning"  # it is new, and probably another host's doing
    BASELINE = "baseline"


class Flaw(NamedTuple):
    """One fault of one page at one width, from the `check` that found it after `run`.

    `quote` is what its message shows, and `files` are those whose change came with it.
    """

    kind: str
    key: str
    quote: str
    weight: str
    check: int
    run: int
    files: Sequence[str] = ()
    box: Box | None = None
    script: str = ""


class Picture(NamedTuple):
    """A WebP image in the archive."""

    digest: str
    width: int
    height: int


class Look(NamedTuple):
    """One page at one width in one check. Checks are numbered, and several may follow one run.

    `changed` is where its picture differs from the one before, and `files` are the stylesheets
    and scripts that had changed by then.
    """

    check: int
    run: int
    url: str
    width: int
    picture: Picture
    flaws: Sequence[Flaw] = ()
    changed: Box | None = None
    files: Sequence[str] = ()

    @property
    def view(self) -> tuple[str, int]:
        return self.url, self.width


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
