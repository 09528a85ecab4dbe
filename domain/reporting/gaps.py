"""What a run could not read of a site, in words."""

from collections.abc import Iterator

from nitpicker.domain.archive.reach import Obstacle, Reach
from nitpicker.domain.text.words import Words
from nitpicker.domain.urls import readable


def gaps_in(reach: Reach, _: Words) -> Iterator[str]:
    """Say what is unread, if that matters."""
    if not reach.read:
        yield _nothing_read(reach, _)
        return
    for url, cause in reach.starts.items():
        if cause != Obstacle.LEFT_OUT:
            said = {"url": readable(url), "cause": _obstacle(cause, _)}
            yield _("The start page {url} could not be read: {cause}.", **said)
    if reach.misses_a_real_share:
        yield share_read(reach, _)


def share_read(reach: Reach, _: Words) -> str:
    causes = (
        _("{cause}: {n}", cause=_obstacle(cause, _), n=f"{count:,}")
        for cause, count in reach.missed.items()
    )
    return _(
        "Pages read: {read} of {known} ({causes}).",
        read=f"{reach.read:,}",
        known=f"{reach.read + reach.unread:,}",
        causes=_(", ").join(causes),
    )


def _nothing_read(reach: Reach, _: Words) -> str:
    causes = dict.fromkeys(reach.starts.values() or reach.missed or [Obstacle.NO_PAGE])
    said = _(", ").join(_obstacle(cause, _) for cause in causes)
    return _("No page of the site could be read: {cause}.", cause=said)


def _obstacle(cause: str, _: Words) -> str:
    if cause.isdigit():
        return f"HTTP {cause}"
    words: dict[str, str] = {
        Obstacle.ROBOTS: _("forbidden by robots.txt"),
        Obstacle.CHALLENGE: _("a challenge for robots"),
        Obstacle.NO_ANSWER: _("no answer"),
        Obstacle.BEYOND_LIMIT: _("behind pages that a limit kept out"),
        Obstacle.LEFT_OUT: _("the start URL is excluded"),
        Obstacle.OFF_SITE: _("a redirect out of the site"),
        Obstacle.NO_PAGE: _("the answer is no web page"),
    }
    return words.get(cause) or _("past the limit {name}", name=cause)
