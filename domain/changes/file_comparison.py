"""What a file's record becomes, and which event that is. Its states are those of a page."""

from hashlib import sha256

from nitpicker.domain.archive.changes import Change, differing
from nitpicker.domain.archive.events import EventKind
from nitpicker.domain.archive.file import BY_HEADERS, LARGEST_TEXT, File, FileContent
from nitpicker.domain.archive.page import Answer, Snapshot, is_failure
from nitpicker.domain.changes.comparison import compare_size
from nitpicker.domain.extraction.file_loads import loads_of
from nitpicker.domain.extraction.parsing import decode
from nitpicker.domain.fetching.link_health import is_refusal
from nitpicker.domain.fetching.soft_404s import is_markup, is_page_for_a_file
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.code import code_lines, is_minified, without_short_names

_TEXT_TYPES = ("javascript", "ecmascript", "json", "xml")
_MOST_QUOTED = 4000  # characters; `diff` shows a larger edit


def content_of(answer: Answer, body: bytes) -> FileContent:
    if not body:
        return FileContent(BY_HEADERS)
    kind = answer.content_type or ""
    is_text = (kind.startswith("text/") or kind.endswith(_TEXT_TYPES)) and len(body) <= LARGEST_TEXT
    text = Snapshot.of(decode(answer.headers.get("content-type"), body)[1]) if is_text else None
    return FileContent(sha256(body).hexdigest()[:32], len(body), text)


def next_record(stored: File | None, seen: File) -> File:
    """Return a file's state after a visit.

    A file that is broken keeps its last good content, which its recovery is measured from.
    """
    if stored and not seen.answer.is_success:
        status = seen.answer.status
        loads = stored.loads if is_failure(status) or is_refusal(status) else ()
        return seen._replace(content=stored.content, loads=loads)
    is_same = stored and (stored.digest, stored.redirect) == (seen.digest, seen.redirect)
    if stored and is_same and stored.answer.is_success:
        return seen._replace(loads=stored.loads)
    return seen._replace(loads=loads_of(seen))


def is_new_version(old: File, new: File) -> bool:
    """Whether history needs it, though it is no event."""
    return old.inherited or (old.digest, old.answer.status) != (new.digest, new.answer.status)


def file_event(old: File | None, new: File) -> tuple[EventKind | None, list[Change]]:
    """Return the kind and the changes of a file's event.

    A new file is told by the page that loads it, unless it is broken.
    """
    error = [Change("error", None, new.error)] if new.error else []
    if old is None:
        is_fine = 0 <= new.answer.status < 400
        added = [Change("status", None, new.answer.status), *error]
        return (None, []) if is_fine else (EventKind.ADDED, added)
    if is_page_for_a_file(new.error) and _was_a_page(old):
        return None, []
    status = differing({"status": _status(old, new)}, {"status": _status(new, old)})
    if not new.state.is_good:
        return (EventKind(new.state), status + error) if new.state is not old.state else (None, [])
    if not old.state.is_good:
        return EventKind.RECOVERED, status + compare_files(old, new)
    # A redirect to a store of files is signed anew each time.
    targets = [file.redirect and file.redirect.partition("?")[0] for file in (old, new)]
    is_moved = targets[0] != targets[1] or old.redirect_status != new.redirect_status
    if is_moved and not old.inherited:
        moved = differing({"redirect": targets[0]}, {"redirect": targets[1]})
        return EventKind.REDIRECTED, status + moved + compare_files(old, new)
    changes = status + compare_files(old, new)
    return EventKind.CHANGED if changes else None, changes


def compare_files(old: File, new: File) -> list[Change]:
    before, after = old.content, new.content
    if not (before and after):
        return []
    if BY_HEADERS in (before.digest, after.digest):
        return _compare_heads(old.answer, new.answer) if old.answer.is_success else []
    if before.digest == after.digest:
        return []
    changes = differing(
        {"digest": before.digest, "contentLength": before.size},
        {"digest": after.digest, "contentLength": after.size},
    )
    region = new.answer.content_type or ""
    return [change._replace(region=region) for change in changes + _quoted(before, after)]


def lines_of(content: FileContent | None) -> list[str]:
    return code_lines(content.text.html()) if content and content.text else []


def _was_a_page(file: File) -> bool:
    """Whether a stored file is really a web page.

    An older version took a page in a file's place for the file.
    """
    text = file.content and file.content.text
    return file.state.is_good and (is_markup(text.data()) if text else file.answer.is_html)


def _status(file: File, other: File) -> int:
    """Return a file's status, for comparing.

    A browser that read from its cache, or read a range, has seen the same file.
    """
    if (file.inherited or other.inherited) and 200 <= file.answer.status < 400:
        return 200
    return file.redirect_status or file.answer.status


def _compare_heads(old: Answer, new: Answer) -> list[Change]:
    """Compare two files by their headers.

    Servers of one site may disagree about an ETag, so every validator must have changed.
    """
    changes = compare_size(old, new)
    names = [
        name for name in ("last-modified", "etag") if name in old.headers and name in new.headers
    ]
    if changes or not names or any(old.headers[name] == new.headers[name] for name in names):
        return changes
    name = names[0]
    return [Change("headers", (name, old.headers[name]), (name, new.headers[name]))]


def _quoted(before: FileContent, after: FileContent) -> list[Change]:
    if not (before.text and after.text):
        return []
    old, new = ([line.strip() for line in lines_of(side)] for side in (before, after))
    found = gaps(old, new)
    if is_minified(after.text.html()):
        found = gaps(*(list(map(without_short_names, side)) for side in (old, new))) or found
    sides = [("\n".join(old[gap.old]), "\n".join(new[gap.new])) for gap in found]
    if sum(len(went) + len(came) for went, came in sides) > _MOST_QUOTED:
        return []
    return [Change("text", went or None, came or None) for went, came in sides]
