"""Finds a login form, and submits it as a browser does when Enter is pressed in it."""

from collections.abc import Mapping
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.form_controls import Control, Form, forms_in
from nitpicker.domain.extraction.form_entries import (
    SUBMIT_BUTTONS,
    body_of,
    charset_of,
    encoding_for,
    entries_of,
)
from nitpicker.domain.extraction.metadata import base_of


class Submission(NamedTuple):
    """The request that a filled form makes. `names` are those of all the form's controls."""

    action: str | None
    is_posted: bool
    names: list[str]
    content_type: str
    body: bytes


def login_submission(
    html: str, encoding: str, url: str, fields: Mapping[str, str], reader: PageReader
) -> Submission | None:
    """Fill in the form that has most of the fields. One with a password wins a tie."""

    def likeness(form: Form) -> tuple[int, bool]:
        own = {control.name for control in form.controls}
        return len(own & fields.keys()), any(c.kind == "password" for c in form.controls)

    root, forms = forms_in(html, reader)
    form = max(forms, key=likeness, default=None)
    if form is None or not any(likeness(form)):
        return None
    submitter = _submitter(form, fields)

    def setting(name: str) -> str:
        overrides = submitter.attributes if submitter else {}
        return overrides.get(f"form{name}", form.attributes.get(name)) or ""

    action = setting("action").strip()
    resolver = urls.LinkResolver(base_of(root, url), encoding)
    address = resolver.asset(action) if action else urls.parse(url)
    sent_in = encoding_for(form.attributes.get("accept-charset") or "", encoding)
    entries = entries_of(form.controls, submitter, fields, charset_of(sent_in))
    return Submission(
        address and address.request,
        setting("method").lower() == "post",
        list(dict.fromkeys(control.name for control in form.controls if control.name)),
        *body_of(entries, setting("enctype"), sent_in),
    )


def _submitter(form: Form, fields: Mapping[str, str]) -> Control | None:
    """The button that the fields name, or else the first. A script may enable a disabled one."""
    buttons = [control for control in form.controls if control.kind in SUBMIT_BUTTONS]
    return max(
        buttons,
        key=lambda button: (button.name in fields, fields.get(button.name) == button.get("value")),
        default=None,
    )
