"""Finds a login form, and fills it in as a browser would."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from nitpicker.domain import urls
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.reading import base_of

_FIELDS = "input[name],select[name],textarea[name],button[name]"
_NEVER_SENT = ("button", "reset", "file", "image")


class Form(NamedTuple):
    """`values` are those that a browser sends if nothing is typed."""

    action: str | None
    is_posted: bool
    names: list[str]
    values: list[tuple[str, str]]

    def body(self, fields: Mapping[str, str], encoding: str) -> bytes:
        pairs = [*(pair for pair in self.values if pair[0] not in fields), *fields.items()]
        encoding = "utf-8" if encoding.startswith("utf") else encoding
        return urlencode(pairs, encoding=encoding, errors="xmlcharrefreplace").encode()


def login_form(root: Element, url: str, names: Collection[str]) -> Form | None:
    """Return the form that has most of the named fields. One with a password wins a tie."""

    def likeness(form: Element) -> tuple[int, bool]:
        own = {field.attributes["name"] for field in form.css(_FIELDS)}
        return len(own.intersection(names)), bool(form.css("input[type=password i]"))

    form = max(root.css("form"), key=likeness, default=None)
    if form is None or not any(likeness(form)):
        return None
    action = (form.attributes.get("action") or "").strip()
    address = urls.parse(action, base_of(root, url)) if action else urls.parse(url)
    return Form(
        address and address.request,
        (form.attributes.get("method") or "").lower() == "post",
        list(dict.fromkeys(field.attributes["name"] or "" for field in form.css(_FIELDS))),
        list(_values(form)),
    )


def _values(form: Element) -> Iterator[tuple[str, str]]:
    has_submitter = False
    for field in form.css(_FIELDS):
        given = field.attributes
        name, value = given["name"] or "", given.get("value") or ""
        kind = (given.get("type") or ("submit" if field.tag == "button" else "")).lower()
        if "disabled" in given or kind in _NEVER_SENT or (kind == "submit" and has_submitter):
            continue
        has_submitter |= kind == "submit"
        if field.tag == "select":
            for option in (field.css("option[selected]") or field.css("option"))[:1]:
                yield name, option.attributes.get("value", option.text().strip()) or ""
        elif kind not in ("checkbox", "radio"):
            yield name, field.text() if field.tag == "textarea" else value
        elif "checked" in given:
            yield name, value or "on"
