"""Judges where an old URL leads. The first thing that is wrong with its way is all that is told."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from nitpicker.domain.fetching.link_health import Health
from nitpicker.domain.relaunch.losses import Losses
from nitpicker.domain.relaunch.matching import DocumentMatcher, PageMatcher
from nitpicker.domain.relaunch.new_site import NewSite
from nitpicker.domain.relaunch.redirect_map import MapRow
from nitpicker.domain.relaunch.results import CheckedUrl, Problem
from nitpicker.domain.relaunch.sites import RedirectTrail, Stops, trail_of
from nitpicker.domain.urls import origin_of, path_of

_HOME = re.compile(r"/(?:index\.\w+)?")
_PERMANENT = (301, 308)
_FEWEST_FOR_A_CATCH_ALL = 3
_NOT_FOUND = re.compile(
    r"\b404\b|not (?:be )?found|見つかりません|存在しません|みつかりません", re.IGNORECASE
)


class _Assessment(NamedTuple):
    """What is wrong with where an old URL leads, if anything.

    The page `is_itself` if its title and text can be expected there.
    """

    problem: Problem | None = None
    suggestion: str | None = None
    is_itself: bool = False


class RelaunchJudge:
    """Checks old URLs against the new site.

    `urls` are the old URLs, and `homes` the old site's start pages.
    """

    def __init__(
        self,
        urls: Collection[str],
        old: Stops,
        homes: Collection[str],
        new: NewSite,
        matcher: PageMatcher,
        mapped: Mapping[str, MapRow],
    ) -> None:
        self._old, self._homes, self._new = old, homes, new
        self._matcher, self._mapped = matcher, mapped
        self._documents = DocumentMatcher(old, new.stops)
        self._losses = Losses(old, new.stops, matcher)
        self._arrivals: dict[int, list[str]] = defaultdict(list)  # by the page's content
        for url in urls:
            if page := matcher.new.pages.get(new.trail(url).url):
                self._arrivals[page.digest].append(trail_of(url, old).url)
        self._catch_alls: dict[int, bool] = {}
        absent = (matcher.new.pages.get(url) for url in new.for_absent_urls)
        self._error_pages = {page.digest for page in absent if page and page.names}

    def check(self, url: str) -> CheckedUrl:
        was, now, mapped = trail_of(url, self._old), self._new.trail(url), self._mapped.get(url)
        verdict = self._by_map(mapped, was, now) if mapped else self._by_content(was, now)
        problems = [verdict.problem] if verdict.problem else []
        suggestion, detail = verdict.suggestion, now.end.diagnosis.cause
        if now.end.is_served and verdict.problem in (None, Problem.WEAK_MATCH):
            problems += self._of_the_way(was, now)
            if problems and not verdict.problem:
                suggestion = now.url
            if verdict.is_itself and was.url in self._matcher.old.pages and now.end.is_html:
                problems += self._losses.of(was.url, now.url, was.url in self._homes)
            if self._new.is_noindex(now.end) and not (
                was.end.noindex_in_html or was.end.noindex_in_header
            ):
                problems.append(Problem.NOINDEX)
            if canonical := self._new_canonical(was, now):
                problems.append(Problem.OTHER_CANONICAL)
                detail = canonical
        return CheckedUrl(
            *(url, was.end.title, now.end.status, now.hops, now.url),
            expected=self._new.asked(mapped.new.url) if mapped and mapped.new else None,
            is_removed=mapped is not None and mapped.new is None,
            suggestion=suggestion,
            problems=tuple(problems),
            detail=detail if problems else "",
        )

    def _by_map(self, mapped: MapRow, was: RedirectTrail, now: RedirectTrail) -> _Assessment:
        failure = self._failure(was, now)
        if failure is Problem.NOT_CHECKED and not (now.hops and mapped.new):
            return _Assessment(failure)
        if mapped.new is None:
            return _Assessment(None if failure is Problem.GONE else Problem.NOT_AS_MAPPED)
        meant = self._new.trail(mapped.new.url)
        is_made_up = self._is_made_up(mapped.new.url, meant)
        is_there = self._failure(was, meant) in (None, Problem.NOT_CHECKED) and not is_made_up
        if now.url != meant.url:
            is_unknown = failure is Problem.NOT_CHECKED and not meant.end.is_served
            problem = Problem.NOT_AS_MAPPED if failure is None and is_there else failure
            suggestion = meant.url if is_there else self._best(was)
            return _Assessment(problem or Problem.NOT_AS_MAPPED, None if is_unknown else suggestion)
        verdict = self._by_content(was, now)
        if failure or is_made_up or verdict.problem is None:
            return verdict
        if verdict.suggestion:
            return _Assessment(Problem.DOUBTFUL_MAP, verdict.suggestion)
        return _Assessment()  # someone has chosen the nearest thing to a page that is no more

    def _is_made_up(self, url: str, meant: RedirectTrail) -> bool:
        """Whether the map's target answers only because every URL does."""
        page = self._matcher.new.pages.get(meant.url)
        if page is None or _HOME.fullmatch(path_of(url)):
            return False
        if meant.hops:
            return meant.url in self._new.homes or meant.url in self._new.for_absent_urls
        return meant.url not in self._new.homes and self._is_like_home(page.digest)

    def _by_content(self, was: RedirectTrail, now: RedirectTrail) -> _Assessment:
        failure = self._failure(was, now)
        if failure:
            return _Assessment(failure, None if failure is Problem.NOT_CHECKED else self._best(was))
        stays = now.url == self._new.asked(was.url)
        if was.url in self._matcher.old.pages and now.url in self._matcher.new.pages:
            return self._of_page(was, now, stays)
        is_document = was.end.is_served and not was.end.is_html
        if stays and was.end.is_html == now.end.is_html:
            return _Assessment()
        if is_document and self._documents.holds(was.url, now.url):
            return _Assessment()
        return self._of_stray(was, now)

    def _of_page(self, was: RedirectTrail, now: RedirectTrail, stays: bool) -> _Assessment:
        matcher, old, new = self._matcher, was.url, now.url
        if old in self._homes and new in self._new.homes:
            return _Assessment(is_itself=True)
        fit = matcher.fit(old, new)
        if not (stays and fit.holds):
            best = self._best(was)
            if best and best != new and matcher.is_better(old, best, new):
                return self._of_stray(was, now)
        before, after = matcher.old.pages[old], matcher.new.pages[new]
        is_emptied = (fit.has_its_name or (stays and not after.names)) and (
            after.size < before.size / 2
        )
        is_wordless = stays and before.is_thin and after.is_thin and not before.names
        if fit.holds or is_wordless or (is_emptied and new not in self._new.homes):
            return _Assessment(is_itself=True)
        return self._of_stray(was, now)

    def _of_stray(self, was: RedirectTrail, now: RedirectTrail) -> _Assessment:
        best, page = self._best(was), self._matcher.new.pages.get(now.url)
        if page and self._is_catch_all(now.url):
            return _Assessment(Problem.CATCH_ALL, best)
        if best and best != now.url:
            return _Assessment(Problem.WRONG_PAGE, best)
        is_a_page = page and was.url in self._matcher.old.pages
        if is_a_page and self._matcher.fit(was.url, now.url).is_anothers:
            return _Assessment(Problem.WRONG_PAGE)
        return _Assessment(Problem.WEAK_MATCH)

    def _failure(self, was: RedirectTrail, now: RedirectTrail) -> Problem | None:
        health, status = now.end.diagnosis.health, now.end.status
        if health is Health.LOOPING:
            return Problem.LOOP
        if health in (Health.NOT_REQUESTED, Health.UNVERIFIED):
            return Problem.NOT_CHECKED
        if not now.end.is_served:
            return Problem.GONE if status in (404, 410) else Problem.ERROR
        return Problem.SOFT_404 if self._is_error_page(was, now) else None

    def _is_error_page(self, was: RedirectTrail, now: RedirectTrail) -> bool:
        """Whether a page that answers 200 is an error page.

        It says so, or a URL that never existed gets the same page.
        """
        page = self._matcher.new.pages.get(now.url)
        if page is None or now.url in self._new.homes:
            return False
        before = self._matcher.old.pages.get(was.url)
        if _NOT_FOUND.search(" ".join((now.end.title, *page.names))):
            return not _NOT_FOUND.search(
                " ".join((was.end.title, *(before.names if before else ())))
            )
        is_in_place = page.digest in self._error_pages and not now.hops
        if not is_in_place or self._is_like_home(page.digest):
            return False
        return not (before and self._matcher.fit(was.url, now.url).holds)

    def _is_like_home(self, digest: int) -> bool:
        pages = self._matcher.new.pages
        return any(pages[home].digest == digest for home in self._new.homes if home in pages)

    def _is_catch_all(self, url: str) -> bool:
        """Whether a page takes in URLs that are not its own.

        It is the home page, where unknown URLs go, or where several go that it does not hold.
        """
        matcher = self._matcher
        digest = matcher.new.pages[url].digest
        if url in self._new.for_absent_urls or self._is_like_home(digest):
            return True
        if digest not in self._catch_alls:
            strays = (
                old
                for old in dict.fromkeys(self._arrivals[digest])
                if old not in matcher.old.pages or not matcher.fit(old, url).holds
            )
            found = zip(range(_FEWEST_FOR_A_CATCH_ALL), strays, strict=False)
            self._catch_alls[digest] = len(list(found)) == _FEWEST_FOR_A_CATCH_ALL
        return self._catch_alls[digest]

    def _best(self, was: RedirectTrail) -> str | None:
        if was.url in self._homes:
            return self._new.home_for(was.url)
        if was.url in self._matcher.old.pages:
            return self._matcher.best(was.url)
        if was.end.is_served and not was.end.is_html and (best := self._documents.best(was.url)):
            return best
        # An old redirect to another site is to lead there still.
        end = self._new.trail(was.url)
        return end.url if was.hops and was.end.is_html and end.end.is_served else None

    def _new_canonical(self, was: RedirectTrail, now: RedirectTrail) -> str | None:
        """Return the canonical URL that newly names another page.

        A page may name itself without its query, and a copy may go on naming its original.
        """
        canonical, before = self._new.other_canonical(now.url), was.end.canonical
        if canonical is None or (before and _place_of(before) != _place_of(was.url)):
            return None
        if before and canonical == origin_of(before) + _place_of(self._new.live(now.url)):
            return None  # the site has always named itself by another host
        pages, plain = self._matcher.new.pages, now.url.partition("?")[0]
        is_view = self._new.asked(canonical) == plain and plain in pages and now.url in pages
        return None if is_view and pages[plain].digest == pages[now.url].digest else canonical

    def _of_the_way(self, was: RedirectTrail, now: RedirectTrail) -> Iterator[Problem]:
        """Yield the problems of the redirects themselves.

        A redirect that is as it always was, such as one by language, is not the relaunch's.
        """
        if now.url == self._new.asked(was.url) and was.hops:
            earlier = [hop.status for hop in was.hops]
            if 0 in earlier or earlier == [hop.status for hop in now.hops]:
                return
        if any(hop.status not in _PERMANENT for hop in now.hops):
            yield Problem.TEMPORARY
        if len(now.hops) > 1:
            yield Problem.CHAIN


def _place_of(url: str) -> str:
    return url.removeprefix(origin_of(url))
