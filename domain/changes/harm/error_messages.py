"""A page that has begun to print an error of its software. One that writes of an error has not."""

import re
from collections.abc import Callable, Iterator

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.changes.harm.lost_text import prose_of, size_of, weight
from nitpicker.domain.changes.harm.page_edit import FoundHarm, PageEdit, shortened
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.extraction.lists import is_main
from nitpicker.domain.extraction.outline import Line

_MESSAGES = (
    # A message with its place in the code.
    r"(?:PHP )?(?:(?:Recoverable f|Catchable f|F)atal error|Parse error|Warning|Notice|Deprecated"
    r"|Strict Standards) ?: .{0,600}? in \S{1,300}(?: on line |:)\d+",
    r"(?:PHP )?Fatal error ?: (?:Uncaught|Allowed memory|Maximum execution)",
    # The stack traces of Python, PHP, Java, JavaScript, .NET, Ruby and Go.
    r"Traceback \(most recent call last\)",
    r"Stack trace: ?#0 |#0 \S{1,300}\.php\(\d+\): ",
    r"\bat [\w$.<>/]{3,300}\([\w$]+\.(?:java|kt|scala):\d+\)",
    r"\bat (?:[\w$.<>\[\] ]{1,100} \()?(?:/|[A-Z]:\\|file:|node:|webpack)\S{1,300}:\d+:\d+",
    r"\bat [\w.`<>]{3,300}\([^()]{0,300}\) in \S{1,300}:line \d+",
    r"\.rb:\d+:in [`']",
    r"goroutine \d+ \[running\]",
    # Databases.
    r"SQLSTATE\[\w+\]|You have an error in your SQL syntax|WordPress database error|\bORA-\d{5}: ",
    r"Error establishing a database connection|データベース接続確立エラー",
    # The crash screens of frameworks.
    r"There has been a critical error on (?:this|your) website",
    r"サイト(?:で|に)重大なエラーが発生しました",
    r"Application error: a (?:client|server)-side exception has occurred",
    r"Unhandled Runtime Error|Unexpected Application Error!|Whitelabel Error Page",
    r"Server Error in '[^']{0,100}' Application|An unhandled exception occurred while processing",
    r"The website encountered an unexpected error|We['’]re sorry, but something went wrong",
    r"Whoops, looks like something went wrong|Oops! An Error Occurred|A PHP Error was encountered",
    r"Exception (?:Type|Value):$|You['’]re seeing this error because you have DEBUG",
    r"Fatal exception of type|Liquid (?:syntax )?error(?: \([^()]{0,100}\))?: ",
    r"^(?:500\W{0,3})?Internal Server Error\.?$|^Server Error \(500\)$",
)
_MESSAGE = re.compile("|".join(_MESSAGES))
# Trying all of the above on each changed line would be slow.
_CLUE = re.compile(
    r"rror|xception|Warning|Notice|Deprecated|Strict|Traceback|#0 |:\d|:line|SQL|ORA-|goroutine"
    r"|went wrong|エラー"
)
_GOES_ON = re.compile(r"(?:PHP )?(?:Warning|Notice|Deprecated|Strict)")
_QUOTING = ("pre", "blockquote", "figure")
_QUOTATION_MARKS = tuple("\"'“‘„«「『`")
_VARYING = re.compile(r"\d[\da-f]*")
_LEAST_EXPLANATION = 60
_MOST_PROSE_OF_A_CRASH = 200


def error_message(edit: PageEdit) -> Iterator[FoundHarm]:
    if not (any(_message_in(c.new or "") for c in edit.changes("text")) and edit.sides):
        return
    old, new = edit.sides
    known, said = set(old.text), {_key(found) for _, found in _messages(old)}
    fresh = [(line, found) for line, found in _messages(new) if _key(found) not in said]
    written = size_of(
        line
        for line in prose_of(new)
        if line.text not in known and line.block.tag != "pre" and not _message_in(line.text)
    )
    kept = sum(weight(text) for text in new.text if text in known)
    is_total = 2 * kept < sum(map(weight, old.text))
    is_replaced = is_total and _has_lost_its_frame(old, new)
    is_all_it_says = is_total and not written
    has_crashed = is_all_it_says or (is_replaced and written < _MOST_PROSE_OF_A_CRASH)
    is_explained = written >= _LEAST_EXPLANATION and not is_replaced
    for line, found in fresh:
        if has_crashed or _is_printed(line, found, new, known, is_explained):
            quote = shortened(line.text[_start_of(line, found) :])
            takes = (lambda _: True) if is_total else _takes_from(line.block.region, found[0])
            yield FoundHarm(HarmKind.ERROR_MESSAGE, takes, quote, [_key(found)], is_total)
            return


def error_is_still_shown(harm: Harm, content: Content) -> bool:
    return any(_key(found) in harm.proof for _, found in _messages(content))


def _message_in(text: str) -> re.Match[str] | None:
    return _MESSAGE.search(text) if _CLUE.search(text) else None


def _messages(content: Content) -> Iterator[tuple[Line, re.Match[str]]]:
    return ((line, found) for line in content.lines if (found := _message_in(line.text)))


def _key(found: re.Match[str]) -> str:
    """Return an error message without its numbers.

    An error is the same on another line of the code.
    """
    return _VARYING.sub("", found[0])


def _has_lost_its_frame(old: Content, new: Content) -> bool:
    """Whether a page has been replaced by a crash screen.

    A crash screen has none of the page's title, main heading and links.
    """
    was, now = (
        {
            side.meta.title,
            *(line.text for line in side.lines if line.block.tag == "h1"),
            *(link.value[0] for link in side.parts.get("links", ())),
        }
        for side in (old, new)
    )
    return not any(was & now)


def _start_of(line: Line, found: re.Match[str]) -> int:
    """Return where an error message begins in its line.

    A trace begins with the name of its error, some way before its first frame.
    """
    return 0 if found[0].startswith(("at ", "#0", ".rb", "Stack", "goroutine")) else found.start()


def _is_printed(
    line: Line, found: re.Match[str], page: Content, known: set[str], is_explained: bool
) -> bool:
    """Whether the software printed a message, and no author wrote it.

    An author sets an error off as code, or quotes it in a sentence, or writes around it.
    """
    block, opening = line.block, found[0][:10]
    if page.has_main and not is_main(block, page) and block.tag not in ("li", "p"):
        return True
    if any(outer.tag in _QUOTING for outer in block.ancestry) or any(
        opening in element.text() for element in block.element.css("code,samp,kbd,q,textarea")
    ):
        return False
    lead = line.text[: _start_of(line, found)].strip()
    if lead.endswith(_QUOTATION_MARKS) or (line.links and found[0] not in line.unlinked):
        return False
    name = found[0].partition(":")[0].strip()
    if any(bold.text() == name for bold in block.element.css("b")):  # as PHP prints it
        return True
    is_in_a_sentence = len(lead) > len("( ! )") and not any(text.startswith(lead) for text in known)
    return not (is_in_a_sentence or is_explained)


def _takes_from(region: str, message: str) -> Callable[[Change], bool]:
    """Return the test for the changes that are part of an error.

    The lines of a trace come in one place. What a crash has cut off goes with them.
    """

    def takes(change: Change) -> bool:
        if change.field != "text" or change.new is None:
            return change.new is None and not _GOES_ON.match(message)
        return change.region == region or bool(_message_in(change.new))

    return takes
