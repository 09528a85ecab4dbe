"""Moves a site's URLs, wherever they stand, to the place of another copy of that site."""

import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from nitpicker.domain.archive.file import File, FileContent
from nitpicker.domain.archive.page import Answer, Metadata, Page, Snapshot
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.urls import origin_of
from nitpicker.domain.urls.site import folder_of

# A page spells its own address in these ways: plain, in JSON, in a query, and without a scheme.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda url: url,
    lambda url: url.replace("/", "\\/"),
    lambda url: quote(url, safe=""),
    lambda url: url.partition("://")[2],
)


class SiteMove:
    """Rewrites URLs to the address of the other copy.

    It is applied to both copies, since a staging site often names the live one.
    """

    def __init__(self, old_starts: Sequence[str], new_starts: Sequence[str]) -> None:
        olds, news = ([folder_of(u).rstrip("/") for u in side] for side in (old_starts, new_starts))
        self._roots = {new: new if new == origin_of(new) else f"{new}/" for new in news}
        pairs = [*zip(news, news, strict=True), *zip(olds, news, strict=False)]
        # What lies beside the roots, such as shared files, moves with the host.
        pairs = [*((origin_of(old), origin_of(new)) for old, new in pairs), *pairs]
        self._new = {spell(old): spell(new) for old, new in pairs for spell in _SPELLINGS}
        longest_first = sorted(self._new, key=len, reverse=True)
        self._pattern = re.compile(
            rf"(?<![\w.@-])(?:{'|'.join(map(re.escape, longest_first))})(?![\w-]|[.:]\w)"
        )

    def text(self, text: str) -> str:
        moved = self._pattern.sub(lambda found: self._new[found[0]], text)
        url, mark, fragment = moved.partition("#")
        root = self._roots.get(url.rstrip("/"))
        return root + mark + fragment if root else moved

    def page(self, page: Page) -> Page:
        redirect = page.redirect and page.redirect._replace(
            destination=self.text(page.redirect.destination),
            next_url=self.text(page.redirect.next_url),
        )
        return page._replace(
            url=self.text(page.url),
            answer=page.answer and self._answer(page.answer)._replace(content_length=None),
            meta=self._meta(page.meta),
            redirect=redirect,
            links=tuple(link._replace(url=self.text(link.url)) for link in page.links),
            references=tuple(one._replace(url=self.text(one.url)) for one in page.references),
            resources=tuple(map(self.text, page.resources)),
        )

    def file(self, file: File) -> File:
        content = file.content
        if content and content.text:
            text = self.text(content.text.html())
            data = text.encode()
            content = FileContent(sha256(data).hexdigest()[:32], len(data), Snapshot.of(text))
        # Two servers never agree on these.
        answer = file.answer._replace(headers={})
        redirect = file.redirect and self.text(file.redirect)
        return file._replace(
            url=self.text(file.url), answer=answer, content=content, redirect=redirect
        )

    def content(self, content: Content) -> Content:
        return content._replace(
            meta=self._meta(content.meta),
            canonicals=tuple(map(self.text, content.canonicals)),
            lines=[line._replace(text=self.text(line.text)) for line in content.lines],
            parts={
                field: [
                    p._replace(value=(self.text(p.value[0]), self.text(p.value[1]))) for p in parts
                ]
                for field, parts in content.parts.items()
            },
        )

    def _meta(self, meta: Metadata) -> Metadata:
        values: list[Any] = [self.text(v) if isinstance(v, str) else v for v in meta]
        return Metadata(*values)

    def _answer(self, answer: Answer) -> Answer:
        return answer._replace(headers={k: self.text(v) for k, v in answer.headers.items()})
