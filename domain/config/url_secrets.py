"""A secret in a start URL, such as a preview key, is known to the rest of a run by a mask."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from urllib.parse import quote, quote_plus, unquote, unquote_plus

MASK = "MASKED-"  # no rule for URLs changes these characters

_PARTS = re.compile(r"(?P<origin>(?:\w+://)?[^/?#]*)(?P<path>[^?#]*)(?P<query>[^#]*)(?P<rest>.*)")
_PARAMETER = re.compile(r"(?<=[?&])(?:(?P<name>[^&=]*)=)?(?P<value>[^&]+)")


@dataclass(frozen=True, slots=True)
class UrlSecret:
    """One secret, and the mask that stands for it.

    `parameter` is the name that it has in a query, if any.
    """

    mask: str
    value: str = field(repr=False)
    parameter: str | None = None

    def pattern(self) -> str:
        """Return a pattern for it as a page may spell it.

        One that could be a word counts only in a query.
        """
        value = self.value
        forms = {value, escape(value), value.replace("/", "\\/"), quote(value, safe="")}
        for plain in (unquote(value), unquote_plus(value)):
            forms |= {plain, quote(plain), quote(plain, safe=""), quote_plus(plain)}
        spelt = "|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form))))
        if _is_no_word(value):
            return f"(?:{spelt})"
        name = re.escape(self.parameter or "")
        before = rf"(?<=[?&;]{name}=)|(?<=u0026{name}=)|(?<={name}%3D)" if name else r"(?<=[?&;])"
        return rf"(?:{before})(?:{spelt})(?![\w-])"


class Masking:
    """Turns secrets into their masks, and back."""

    def __init__(self, secrets: Iterable[UrlSecret]) -> None:
        self._secrets = sorted(secrets, key=lambda secret: -len(secret.value))
        # In this order a mask comes before any that it begins with.
        self._values = sorted(((one.mask, one.value) for one in self._secrets), reverse=True)
        pattern = "|".join(f"({secret.pattern()})" for secret in self._secrets)
        self._in_text, self._in_bytes = re.compile(pattern), re.compile(pattern.encode())

    def masked(self, text: str) -> str:
        return self._in_text.sub(lambda found: self._mask(found.lastindex), text)

    def masked_bytes(self, data: bytes) -> bytes:
        return self._in_bytes.sub(lambda found: self._mask(found.lastindex).encode(), data)

    def unmasked(self, text: str) -> str:
        for mask, value in self._values:
            text = text.replace(mask, value)
        return text

    def unmasked_bytes(self, data: bytes) -> bytes:
        for mask, value in self._values:
            data = data.replace(mask.encode(), value.encode())
        return data

    def _mask(self, group: int | None) -> str:
        return self._secrets[(group or 1) - 1].mask


def without_secrets(
    urls: Iterable[str], variables: Mapping[str, str]
) -> tuple[list[str], list[UrlSecret]]:
    """Mask what `variables` have put into a query, and into a path if it is no word.

    A host stays, and so does a path that came with it, or nobody could tell which site is meant.
    """
    secrets: dict[tuple[str, str | None], UrlSecret] = {}

    def mask_of(name: str, value: str, parameter: str | None) -> str:
        taken = {secret.mask for secret in secrets.values()}
        masks = (MASK + name + f".{n}" * (n > 1) for n in range(1, len(taken) + 2))
        secret = UrlSecret(next(mask for mask in masks if mask not in taken), value, parameter)
        return secrets.setdefault((value, parameter), secret).mask

    def in_query(found: re.Match[str]) -> str:
        for name, value in variables.items():
            if value in found["value"] or ("=" in value and found[0] in value):
                kept = found[0][: -len(found["value"])]
                return kept + mask_of(name, found["value"], found["name"])
        return found[0]

    def masked(url: str) -> str:
        parts = _PARTS.fullmatch(url)
        if parts is None:
            return url
        path = parts["path"]
        for name, value in variables.items():
            if "/" not in value and value in path and _is_no_word(value):
                path = path.replace(value, mask_of(name, value, None))
        return parts["origin"] + path + _PARAMETER.sub(in_query, parts["query"]) + parts["rest"]

    return [masked(url) for url in urls], list(secrets.values())


def _is_no_word(value: str) -> bool:
    has_both = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= (6 if has_both else 12)
