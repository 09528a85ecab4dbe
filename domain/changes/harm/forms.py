"""A form that has gone, cannot be sent any more, or is sent to another host."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import ARRIVALS, Event, Subject
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.changes.harm.lost_text import has_unfilled_markup
from nitpicker.domain.changes.harm.page_edit import FoundHarm, PageEdit, shortened
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.urls import host_of

_FIELDS = ("forms", "formFields", "formStates", "formValues")
_NOT_FILLED_IN = ("hidden", "submit", "image", "reset", "button")
_MOST_PAGES_READ = 200
_SIBLINGS_ASKED, _FEWEST_SIBLINGS = 8, 3


class FormSummary(NamedTuple):
    """A form, as far as harm to it can be judged. `host` is empty if it is sent to its own page."""

    region: str
    action: str
    host: str
    fields: tuple[str, ...]
    can_submit: bool

    def is_like(self, fields: Sequence[str]) -> bool:
        shared = len(set(fields).intersection(self.fields))
        return 2 * shared > max(len(fields), len(self.fields)) or not (fields or self.fields)


class OtherForms:
    """What the rest of the site says of a form that has left a page."""

    def __init__(
        self,
        events: Sequence[Event],
        before: SiteState,
        after: SiteState,
        templates: Mapping[str, str | None],
    ) -> None:
        self._events, self._before, self._after = events, before, after
        self._templates = templates
        self._of_templates: dict[str, list[list[FormSummary]]] = {}

    def has_moved(self, form: FormSummary, edit: PageEdit) -> bool:
        """Whether another page has gained it, or the page now links to one that has it."""
        old_links = {change.urls[0] for change in edit.changes("links")}
        linked = {change.urls[1] for change in edit.changes("links")} - old_links - {edit.url, ""}
        others = (o for url in sorted(linked)[:_SIBLINGS_ASKED] for o in self._forms_on(url))
        return any(other.is_like(form.fields) for other in (*self._gained, *others))

    def was_withdrawn(self, form: FormSummary, edit: PageEdit) -> bool:
        """Whether pages of its kind keep it, as when one post's comments close."""
        page = edit.before.page(edit.old_url)
        if not (template := page and page.trace.template):
            return False
        if template not in self._of_templates:
            alike = (url for url, key in self._templates.items() if key == template)
            self._of_templates[template] = list(map(self._forms_on, islice(alike, _SIBLINGS_ASKED)))
        keeping = (any(o.is_like(form.fields) for o in on) for on in self._of_templates[template])
        return sum(keeping) >= _FEWEST_SIBLINGS

    @cached_property
    def _gained(self) -> list[FormSummary]:
        pages = (
            event
            for event in self._events
            if event.subject is Subject.PAGE
            and (event.kind in ARRIVALS or any(c.field in _FIELDS and c.new for c in event.items))
        )
        return [
            form
            for event in islice(pages, _MOST_PAGES_READ)
            for form in _unmatched(self._forms_on(event.url), self._had(event))
        ]

    def _had(self, event: Event) -> list[FormSummary]:
        old = self._before.last_good(event.old("url") or event.url)
        return forms_of(old) if old else []

    def _forms_on(self, url: str) -> list[FormSummary]:
        content = self._after.content(url)
        return forms_of(content) if content else []


def harmed_forms(edit: PageEdit, others: OtherForms) -> Iterator[FoundHarm]:
    if not (any(map(_may_harm, edit.changes(*_FIELDS))) and edit.sides):
        return
    old, new = edit.sides
    was, now = forms_of(old), forms_of(new)
    came = _unmatched(now, was)
    own_hosts = {"", *(_bare(host_of(url)) for url in (edit.url, *edit.after.starts))}
    shows_markup = any(has_unfilled_markup(c.new or "") for c in edit.changes("text"))
    embedded = {c.region for c in edit.changes("frames", "scripts") if c.old is None and c.region}
    for form in was:
        alike = [other for other in now if other.is_like(form.fields)] or [
            other for other in came if other.region == form.region or len(other.fields) > 1
        ]
        quote = shortened(", ".join(form.fields) or form.action)
        if not alike:
            around = form.region.rpartition(">")[0]
            is_embedded = any(region.startswith(around) for region in embedded)
            is_meant = is_embedded or others.has_moved(form, edit)
            if not (is_meant or (not shows_markup and others.was_withdrawn(form, edit))):
                count = str(len(now))
                yield FoundHarm(HarmKind.LOST_FORM, _takes(form), quote, (count, *form.fields))
        elif form.can_submit and not any(other.can_submit for other in alike):
            yield FoundHarm(HarmKind.LOST_SUBMIT, _takes(form), quote, alike[0].fields)
        elif hosts := {other.host for other in alike} - own_hosts - {other.host for other in was}:
            yield FoundHarm(HarmKind.FORM_TURNED, _takes(form), min(hosts))


def form_is_still_harmed(harm: Harm, content: Content) -> bool:
    """Whether a form is still lost or spoilt.

    The proof has the form's fields, and before those of a lost one the number of forms left.
    """
    forms = forms_of(content)
    if harm.kind == HarmKind.FORM_TURNED:
        return any(form.host == harm.quote for form in forms)
    if harm.kind == HarmKind.LOST_FORM:
        count, *fields = harm.proof
        return len(forms) <= int(count) and not any(form.is_like(fields) for form in forms)
    alike = [form for form in forms if form.is_like(harm.proof)]
    return bool(alike) and not any(form.can_submit for form in alike)


def forms_of(content: Content) -> list[FormSummary]:
    forms = []
    for (action, method), block, _ in content.parts.get("forms", ()):
        element, root = block.element, (block.ancestry[0].parent or block).element
        name = element.attributes.get("id")
        outside = [one for one in root.css("[form]") if name and one.attributes["form"] == name]
        controls = [*element.css("input,select,textarea,button"), *outside]
        names = (_name_of(one) for one in controls if _type_of(one) not in _NOT_FILLED_IN)
        fields, is_post = tuple(dict.fromkeys(names)), method == "POST"
        buttons = [one for one in controls if _submits(one)]
        target = next(filter(None, (one.attributes.get("formaction") for one in buttons)), action)
        host = _bare(host_of(target)) if target.startswith(("http://", "https://")) else ""
        # Enter sends a search box.
        can_submit = bool(buttons) or (len(fields) == 1 and not is_post)
        if fields or is_post:
            forms.append(FormSummary(block.region, action, host, fields, can_submit))
    return forms


def _unmatched(forms: Sequence[FormSummary], others: Sequence[FormSummary]) -> list[FormSummary]:
    return [form for form in forms if not any(other.is_like(form.fields) for other in others)]


def _may_harm(change: Change) -> bool:
    if change.field == "forms" and change.is_replacement:
        return bool(change.old[0].split("/")[:3] != change.new[0].split("/")[:3])
    return change.field == "formStates" or (change.field != "formValues" and bool(change.old))


def _takes(form: FormSummary) -> Callable[[Change], bool]:
    def takes(change: Change) -> bool:
        is_markup = change.field == "text" and has_unfilled_markup(change.new or "")
        return is_markup or change.field in _FIELDS or change.region.startswith(form.region)

    return takes


def _type_of(control: Element) -> str:
    default = "submit" if control.tag == "button" else "text"
    return (control.attributes.get("type") or default).lower()


def _name_of(control: Element) -> str:
    return control.attributes.get("name") or control.attributes.get("id") or _type_of(control)


def _submits(control: Element) -> bool:
    attributes = control.attributes
    is_scripted = _type_of(control) == "button" and any("click" in name for name in attributes)
    is_usable = "disabled" not in attributes and "hidden" not in attributes
    return is_usable and (is_scripted or _type_of(control) in ("submit", "image"))


def _bare(host: str) -> str:
    return host.removeprefix("www.")
