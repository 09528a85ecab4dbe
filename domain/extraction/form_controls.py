"""Which controls belong to which form, and what the HTML standard makes of their surroundings.

The parser ties a control to the form that is open in the source, even if the tree has it elsewhere,
as in `<table><form><tr>`. No tree shows that, so the tags are numbered before they are parsed.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nitpicker.domain.extraction.dom import Element, PageReader

_NUMBER = "data-nitpicker-tag"
_CONTROLS = ":is(input, select, textarea, button)"
_NUMBERED = ("form", "fieldset", "input", "select", "textarea", "button", "option")
_HOLD_ONLY_TEXT = ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
_TAG = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))|<(/?)([a-z][^\s/>]*)(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+>?""",
    re.IGNORECASE | re.DOTALL,
)


class Control(NamedTuple):
    """An input, a button, a select or a textarea.

    `direction` is the `dir` that is in force at the control.
    """

    element: Element
    attributes: Mapping[str, str | None]
    is_disabled: bool
    direction: str

    @property
    def name(self) -> str:
        return self.get("name")

    @property
    def kind(self) -> str:
        """Its `type`, which for a select or a textarea is its tag."""
        tag, kind = self.element.tag or "", self.get("type").lower()
        if tag == "button":
            return kind if kind in ("button", "reset") else "submit"
        return kind if tag == "input" else tag

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""


class Form(NamedTuple):
    """A `<form>` with the controls that the parser has tied to it."""

    attributes: Mapping[str, str | None]
    controls: list[Control]


def forms_in(html: str, reader: PageReader) -> tuple[Element, list[Form]]:
    """Return the document's root and its forms, each with its controls in document order."""
    numbered, open_forms = _numbered(html)
    root = reader.parse(numbered)
    elements = root.css("form")
    forms = {number_of(form): Form(form.attributes, []) for form in elements}
    around = {n: number_of(form) for form in elements for n in numbers(form.css(_CONTROLS))}
    by_id = {e.attributes["id"]: number_of(e) for e in reversed(root.css("[id]"))}
    disabled = _in_disabled_fieldsets(root)
    directions = {
        number: (element.attributes["dir"] or "").lower()
        for element in (root.css("[dir]") if root.css("[dirname]") else ())
        for number in numbers([element, *element.css(_CONTROLS)])
    }
    for element in root.css(_CONTROLS):
        number, given = number_of(element), element.attributes
        if "form" in given:
            owner = by_id.get(given["form"]) if given["form"] else None
        else:
            owner = open_forms.get(number) or around.get(number)
        if owner in forms:
            is_disabled = "disabled" in given or number in disabled
            control = Control(element, given, is_disabled, directions.get(number, "ltr"))
            forms[owner].controls.append(control)
    return root, list(forms.values())


def number_of(element: Element) -> str:
    return element.attributes.get(_NUMBER) or ""


def numbers(elements: Iterable[Element]) -> set[str]:
    return set(map(number_of, elements))


def _numbered(html: str) -> tuple[str, dict[str, str]]:
    """Return the HTML with numbered tags, and the form that is open at each of them."""
    pieces: list[str] = []
    open_forms: dict[str, str] = {}
    form, templates, copied, at = "", 0, 0, 0
    while tag := _TAG.search(html, at):
        at, name, is_end = tag.end(), (tag[2] or "").lower(), bool(tag[1])
        number = str(tag.start())
        if name == "template":
            templates = max(0, templates + (-1 if is_end else 1))
        elif name == "form" and not templates:
            form = "" if is_end else form or number
        if name in _NUMBERED and not is_end:
            pieces += html[copied : tag.end(2)], f' {_NUMBER}="{number}"'
            copied, open_forms[number] = tag.end(2), form
        if name in _HOLD_ONLY_TEXT and not is_end:
            end = re.compile(rf"</{name}[\s/>]", re.IGNORECASE).search(html, at)
            at = end.start() if end else len(html)
    return "".join((*pieces, html[copied:])), open_forms


def _in_disabled_fieldsets(root: Element) -> set[str]:
    disabled: set[str] = set()
    for fieldset in root.css("fieldset[disabled]"):
        legend = f'[{_NUMBER}="{number_of(fieldset)}"] > legend:first-of-type'
        disabled |= numbers(fieldset.css(_CONTROLS)) - numbers(root.css(f"{legend} {_CONTROLS}"))
    return disabled
