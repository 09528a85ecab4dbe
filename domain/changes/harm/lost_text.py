"""A page that has lost its main text. One that was rewritten or shortened still says something."""

import re
from collections.abc import Iterable, Iterator

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.changes.harm.page_edit import Certainty, FoundHarm, PageEdit, shortened
from nitpicker.domain.changes.swaps import swaps_of
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.extraction.lists import is_main, list_items
from nitpicker.domain.extraction.outline import HEADINGS, Block, Line

_LEAST_LOSS, _LEAST_SURE_LOSS = 20, 40
_SURE_SHARE, _LIKELY_SHARE = 0.75, 0.5
_LEAST_LEFT = 0.1  # of the whole page's text
_LONG_LINE = 40
_DIGITS = re.compile(r"\d+")
_AROUND = re.compile(r"(?:^|>)(?:nav|header|footer|aside)\b")
_SENTENCE = re.compile(r"^(?=.*?\S \S++ \S).*[.!?][\"'”’)]?$|[。！？]|(?:ます|ません|です)$")
_WORDS = re.compile(r"[^\W\d]\W++[^\W\d]++\W++[^\W\d]|[^\W\d\x00-\u024f]{5}")
_UNFILLED = re.compile(
    r"\[/?[a-z][\w-]*+(?:\s[^\]]{0,300}+)?\]"
    r"|\{[{%].{0,100}?[%}]\}|\[object \w+\]"
)
_SHOWN = ("images", "media", "frames", "forms")
_TAKEN_ALONG = ("description", "og_description", "og_image", "structuredData")


def lost_text(edit: PageEdit) -> Iterator[FoundHarm]:
    if not (_may_have_lost(edit) and edit.sides):
        return
    old, new = edit.sides
    was, left = prose_of(old), prose_of(new)
    known, kept = {_DIGITS.sub("", text) for text in old.text}, set(new.text)
    kept |= {change.old for change in edit.changes("text") if _has_other_figures(change)}
    lost = [line for line in was if line.text not in kept]
    loss = size_of(lost)
    proof = [str(size_of(left) + max(min(loss, _LEAST_LOSS), loss // 4))]
    came = (line.text for line in left if _DIGITS.sub("", line.text) not in known)
    if any(map(_is_written, came)) or _has_become_a_listing(old, new):
        return
    had, has = (sum(map(weight, side.text)) for side in (old, new))
    is_bare = not (new.parts.get("links") or any(map(_is_sentence, left)))
    if is_bare and had >= _LEAST_SURE_LOSS and has <= _LEAST_LEFT * had:
        yield FoundHarm(HarmKind.LOST_TEXT, lambda _: True, proof=proof, is_total=True)
    elif loss:
        places = {line.block.region for line in lost}
        if not any(line.block.region in places and _is_sentence(line) for line in left):
            longest = max(lost, key=lambda line: len(line.text))
            certainty, place = _certainty(loss, size_of(was)), longest.block.region
            quote = shortened(longest.text)
            yield FoundHarm(
                HarmKind.LOST_TEXT, _is_part_of_it, quote, proof, False, certainty, place
            )


def text_is_still_lost(harm: Harm, content: Content) -> bool:
    """Whether a page still lacks its text. The proof is the least prose that mends it."""
    least = int(harm.proof[0])
    return size_of(prose_of(content)) < least if least else not content.parts.get("links")


def prose_of(content: Content) -> list[Line]:
    """The lines of the main content, without its headings, its forms and what it lists."""
    listed = {
        id(line)
        for item in list_items(content).values()
        if item.block.tag in ("li", "tr") or any(map(_is_a_link, item.lines))
        for line in item.lines
    }
    return [
        line
        for line in content.lines
        if id(line) not in listed
        and line.block.tag not in HEADINGS
        and is_main(line.block, content)
        and not _is_in_a_form(line.block)
    ]


def size_of(lines: Iterable[Line]) -> int:
    return sum(weight(_UNFILLED.sub("", line.unlinked).strip()) for line in lines)


def weight(text: str) -> int:
    """Its length, with a Chinese or Japanese character as two."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def has_unfilled_markup(text: str) -> bool:
    """Whether it shows a shortcode or a template's tag, where the server should have filled it."""
    return bool(_UNFILLED.search(text))


def _certainty(loss: int, had: int) -> Certainty:
    if loss >= max(_LEAST_SURE_LOSS, _SURE_SHARE * had):
        return Certainty.SURE
    return Certainty.LIKELY if loss >= _LIKELY_SHARE * had else Certainty.POSSIBLE


def _may_have_lost(edit: PageEdit) -> bool:
    """Whether an edit may have left a page without its text.

    A picture, a video or a form may have come to take the text's place.
    """
    if any(c.new and not c.edge and _is_inside(c) and not c.old for c in edit.changes(*_SHOWN)):
        return False
    gone = [change for change in edit.changes("text") if change.old]
    rewritten = {c.region for c in edit.changes("text") if c.new and _is_written(c.new)}
    own = sum(weight(c.old) for c in gone if _is_inside(c) and c.region not in rewritten)
    if own >= _LEAST_LOSS:
        return True
    links = [change.urls[1] for change in edit.changes("links")]
    may_have_none = links and not any(url.startswith(("http://", "https://")) for url in links)
    page = edit.after.page(edit.url) if gone and may_have_none else None
    return page is not None and not page.links


def _is_inside(change: Change) -> bool:
    return "main" in change.region or not _AROUND.search(change.region)


def _is_part_of_it(change: Change) -> bool:
    is_shown = change.field in ("text", "links", "headings", *_SHOWN) or "form" in change.field
    has_gone = change.new is None or (change.field == "text" and not _is_written(change.new))
    return change.field in _TAKEN_ALONG or (is_shown and has_gone and _is_inside(change))


def _has_other_figures(change: Change) -> bool:
    """Whether only the figures of a line have changed.

    A line with another count or date is still there.
    """
    swaps = swaps_of(change)
    return bool(swaps) and all(swap.is_figure for swap in swaps)


def _is_written(line: str) -> bool:
    """Whether somebody has put words there, as "Loading…" or a new date are not."""
    text = _UNFILLED.sub("", line).strip()
    is_dated = weight(text) < _LONG_LINE and any(map(str.isdigit, text))
    return bool(_SENTENCE.search(text) or (_WORDS.search(text) and not is_dated))


def _is_sentence(line: Line) -> bool:
    return weight(line.unlinked) >= _LONG_LINE or bool(_SENTENCE.search(line.text))


def _is_a_link(line: Line) -> bool:
    return bool(line.links) and (line.block.tag in HEADINGS or not line.unlinked.strip())


def _is_in_a_form(block: Block) -> bool:
    """Whether a block is part of a real form. Some frameworks put a form around the whole page."""
    return any(
        outer.tag == "form" and not outer.element.css("h1,main,nav") for outer in block.ancestry
    )


def _has_become_a_listing(old: Content, new: Content) -> bool:
    links = ((side, side.parts.get("links", ())) for side in (old, new))
    was, now = (sum(is_main(link.block, side) for link in on) for side, on in links)
    return now >= 2 * max(was, 1)
