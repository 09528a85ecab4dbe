"""Where the relative URLs in a page's custom properties lead, as in `--bg: url(../a.png)`."""

from collections.abc import Iterable, Iterator

from nitpicker.domain import urls
from nitpicker.domain.extraction.css import properties_used
from nitpicker.domain.extraction.dom import Element


def deferred_urls(root: Element, base: str, deferred: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Any stylesheet may be the one that uses a property, so they must agree on its URL."""
    inline = [style.text() for style in root.css("style")]
    inline += (element.attributes["style"] or "" for element in root.css("[style*=var i]"))
    used = properties_used(" ".join(inline))
    links = root.css("link[href][rel~=stylesheet i]")
    sheets = (urls.parse(link.attributes["href"] or "", base) for link in links)
    own = {
        sheet.request.partition("?")[0].rpartition("/")[0] + "/"
        for sheet in sheets
        if sheet and urls.host_of(sheet.url) == urls.host_of(base)
    }
    for name, reference in dict.fromkeys(deferred):
        if name in used:
            yield reference
        elif len(places := {urls.absolute(reference, folder) for folder in own}) == 1:
            yield from filter(None, places)
