"""Chooses the pages of a visual check. It keeps those of the last one wherever it can."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.templates import by_template, sample_by_template

MOST_PAGES = 12
MOST_NAMED = 50
_MOST_TEMPLATES_READ = 100
_PAGES_OF_A_FORM_TEMPLATE = 4
_PAGES_OF_A_TEMPLATE = 3
_FIELDS = (
    "form textarea, form[method=post i], form input[type=email i], form input[type=password i]"
)


@dataclass(frozen=True, slots=True)
class VisualOptions:
    """What a visual check is told.

    Where `is_on` is None, the check runs if there is a browser. `pages` are always opened.
    """

    is_on: bool | None = None
    pages: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.pages) > MOST_NAMED:
            raise UsageError(f"the visual check takes at most {MOST_NAMED} named pages")


def has_form(root: Element) -> bool:
    """Whether a page has a form. A search box does not count."""
    return any(True for _ in root.css(_FIELDS))


def choose_pages(
    templates: Mapping[str, str | None],
    first: Sequence[str],
    kept: Sequence[str],
    is_form: Callable[[str], bool],
) -> list[str]:
    """Choose pages that cover the templates.

    `first` have a place before all others, and `kept` were checked before.
    """
    groups = by_template(templates)
    group_of = {url: n for n, group in enumerate(groups) for url in group}
    chosen = dict.fromkeys(first)

    def uncovered(url: str) -> bool:
        return url in group_of and group_of[url] not in map(group_of.get, chosen)

    def candidates() -> Iterator[str]:
        yield from filter(uncovered, kept)
        forms = [group for group in groups[:_MOST_TEMPLATES_READ] if is_form(group[0])]
        yield from filter(uncovered, (group[0] for group in forms[: MOST_PAGES // 2]))
        yield from filter(uncovered, sample_by_template(templates, MOST_PAGES, each=1))
        yield from kept
        yield from (url for group in forms for url in group[:_PAGES_OF_A_FORM_TEMPLATE])
        yield from sample_by_template(templates, MOST_PAGES, each=_PAGES_OF_A_TEMPLATE)

    for url in candidates():
        if len(chosen) >= MOST_PAGES:
            break
        chosen[url] = None
    return list(chosen)
