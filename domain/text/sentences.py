"""Text that knows which URLs it names, so that a report can link to them."""

from collections.abc import Iterable, Mapping, Sequence
from string import Formatter


class Sentence(str):
    """A text that remembers its URLs.

    `pieces` are its words and its URLs in turn, beginning and ending with words.
    """

    __slots__ = ("pieces",)
    pieces: Sequence[str]


def naming(url: str, shown: str | None = None) -> str:
    """The URL as a value for a sentence. Plain text has `shown` in its place."""
    return _sentence(shown or url, ("", url, ""))


def pieces_of(text: str) -> Sequence[str]:
    return text.pieces if isinstance(text, Sentence) else (text,)


def urls_in(text: str) -> Sequence[str]:
    return pieces_of(text)[1::2]


def joined(parts: Iterable[str], separator: str = "") -> str:
    parts, pieces = list(parts), [""]
    for place, part in enumerate(parts):
        first, *rest = pieces_of(part)
        pieces[-1] += separator * (place > 0) + first
        pieces += rest
    text = separator.join(parts)
    return _sentence(text, pieces) if len(pieces) > 1 else text


def filled(form: str, values: Mapping[str, object]) -> str:
    """Format as `str.format` does, but keep the URLs in the values known."""
    if not any(isinstance(value, Sentence) for value in values.values()):
        return form.format(**values)
    parts = []
    for words, name, spec, _conversion in Formatter().parse(form):
        value = values[name] if name else ""
        parts += [words, value if isinstance(value, Sentence) else format(value, spec or "")]
    return joined(parts)


def _sentence(text: str, pieces: Sequence[str]) -> Sentence:
    made = Sentence(text)
    made.pieces = pieces
    return made
