"""Judges a page against its previous check. A flaw lasts until the page is seen without it."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from nitpicker.domain.archive.looks import (
    Flaw,
    FlawKind,
    FlawWeight,
    PageFacts,
    PagePart,
    UncaughtError,
)
from nitpicker.domain.rendering import exceptions
from nitpicker.domain.urls import host_of

_SLACK = 4  # pixels of overflow that come of rounding, and hide nothing
_MOST_KNOWN = 50


class LookComparison:
    """Finds a page's flaws.

    `before` is None at a page's first check. `flaws` are those that it had then.
    """

    def __init__(
        self,
        width: int,
        before: PageFacts | None,
        flaws: Sequence[Flaw],
        is_external: Callable[[str], bool],
        now: PageFacts,
    ) -> None:
        self._width, self._is_external = width, is_external
        self._is_first, self._before, self._now = before is None, before or PageFacts(), now
        self._open = {(flaw.kind, flaw.key): flaw for flaw in flaws}

    def flaws(self, check: int, run: int) -> list[Flaw]:
        new = Flaw(
            "", "", "", FlawWeight.BASELINE if self._is_first else FlawWeight.HARM, check, run
        )
        return [*self._errors(new), *self._hidden(new), *self._overflow(new)]

    @cached_property
    def sight(self) -> PageFacts:
        """What the next check is compared with."""
        before, now = self._before, self._now
        harmful = {key for (_, key), flaw in self._open.items() if flaw.weight == FlawWeight.HARM}
        # While the code stays the same, an exception that has gone is not mended, and may return.
        known = () if self.files else (*map(exceptions.key_of, before.errors), *before.known)
        now = now._replace(known=sorted(set(known) - harmful)[:_MOST_KNOWN])
        if now.errors and 2 * len(now.parts) < len(before.parts):
            # A crash has emptied the page. What was on it is neither mended nor forgotten.
            keys = {part.key for part in now.parts}
            parts = [*now.parts, *(part for part in before.parts if part.key not in keys)]
            return now._replace(parts=parts, overflow=max(now.overflow, before.overflow))
        return now

    @cached_property
    def files(self) -> list[str]:
        """The site's stylesheets and scripts that have changed. Inline styles are the page's."""
        return [*self._styles, *self._scripts]

    @cached_property
    def _styles(self) -> list[str]:
        return [] if self._is_first else _changed(self._before.styles, self._now.styles)

    @cached_property
    def _scripts(self) -> list[str]:
        return [] if self._is_first else _changed(self._before.scripts, self._now.scripts)

    @cached_property
    def _newly_lacking(self) -> set[str]:
        return _hosts(self._now.lacking) - _hosts(self._before.lacking)

    @cached_property
    def _is_not_the_sites_doing(self) -> bool:
        """Whether something outside the site explains a difference.

        The site's code is as it was, while the browser or another host is not.
        """
        before, now = self._before, self._now
        if any(url in now.styles or url in now.scripts for url in before.failing):
            return True  # the first check saw the page without this file
        if self._is_first or self.files:
            return False
        is_edited = before.markup != now.markup
        went = self._newly_lacking & _hosts(before.loaded) if is_edited else self._newly_lacking
        came_back = (_hosts(before.lacking) - _hosts(now.lacking)) & _hosts(now.loaded)
        is_edited |= before.loaded != now.loaded  # the site's own files may lie on another host
        return bool(went or came_back) or (before.browser != now.browser and not is_edited)

    def _errors(self, new: Flaw) -> Iterator[Flaw]:
        known = {*map(exceptions.key_of, self._before.errors), *self._before.known}
        for key, thrown in {exceptions.key_of(one): one for one in self._now.errors}.items():
            if old := self._open.get((FlawKind.SCRIPT_ERROR, key)):
                yield old._replace(script=thrown.script)
            elif key not in known and (weight := self._weight_of(thrown)):
                own = [url for url in self._scripts if url == thrown.script]
                yield new._replace(
                    kind=FlawKind.SCRIPT_ERROR,
                    key=key,
                    quote=thrown.message,
                    weight=weight,
                    files=() if self._is_external(thrown.script) else own or self._scripts,
                    script=thrown.script,
                )

    def _weight_of(self, thrown: UncaughtError) -> FlawWeight | None:
        if (
            self._is_not_the_sites_doing
            or exceptions.is_about_the_network(thrown)
            or exceptions.names_one_of(thrown, self._now.lacking)
        ):
            return None
        if self._newly_lacking and exceptions.misses_something(thrown):
            # A widget's snippet calls a script that we have not loaded. A changed file may too.
            return FlawWeight.WARNING if thrown.script in self._scripts else None
        if self._is_first:
            return FlawWeight.BASELINE
        return FlawWeight.WARNING if self._is_external(thrown.script) else FlawWeight.HARM

    def _hidden(self, new: Flaw) -> Iterator[Flaw]:
        seen = {part.key: part for part in self._before.parts if part.is_seen}
        for part in (part for part in self.sight.parts if not part.is_seen):
            if old := self._open.get((FlawKind.HIDDEN, part.key)):
                yield old
            elif part.key in seen and not (self._is_not_the_sites_doing or _gave_way(part, seen)):
                yield new._replace(
                    kind=FlawKind.HIDDEN,
                    key=part.key,
                    quote=part.name,
                    files=self._styles or self._scripts,
                    box=seen[part.key].box,
                )

    def _overflow(self, new: Flaw) -> Iterator[Flaw]:
        was, now = self._before.overflow, self.sight.overflow
        if now <= _SLACK:
            return
        old = self._open.get((FlawKind.OVERFLOW, ""))
        # A page that was a little too wide from the start can still be broken.
        has_arisen = was <= _SLACK or now - was > self._width // 4
        is_new = has_arisen and not self._is_not_the_sites_doing
        quote = str(self._width + now)
        if old and (old.weight == FlawWeight.HARM or not is_new):
            yield old._replace(quote=quote)
        elif is_new:
            files, box = self._styles or self._scripts, self._now.overflowing
            yield new._replace(kind=FlawKind.OVERFLOW, quote=quote, files=files, box=box)


def agreed(first: PageFacts, second: PageFacts) -> PageFacts:
    """Of two loads, keep only the faults that both show."""
    keys = set(map(exceptions.key_of, first.errors))
    seen: dict[str, PagePart] = {part.key: part for part in first.parts if part.is_seen}
    return second._replace(
        errors=[thrown for thrown in second.errors if exceptions.key_of(thrown) in keys],
        parts=[part if part.is_seen else seen.get(part.key, part) for part in second.parts],
        overflow=min(first.overflow, second.overflow),
    )


def is_another_page(before: PageFacts, now: PageFacts) -> bool:
    """Whether most of what it had is gone, and no script has crashed."""
    keys = {part.key for part in now.parts}
    is_emptied = 2 * sum(part.key in keys for part in before.parts) < len(before.parts)
    return is_emptied and not now.errors


def _gave_way(part: PagePart, seen: Container[str]) -> bool:
    """Whether something has taken its place, most of which was not seen before."""
    return any(2 * sum(key in seen for key in keys) < len(keys) for keys in part.stand_ins)


def _changed(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Return the files that have changed.

    A file that has only a new URL has not changed. Without a new one, those that went count.
    """
    came = [url for url, digest in now.items() if digest not in before.values()]
    return came or [url for url, digest in before.items() if digest not in now.values()]


def _hosts(urls: Iterable[str]) -> set[str]:
    return set(map(host_of, urls))
