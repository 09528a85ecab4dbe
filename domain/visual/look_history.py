"""The looks of all checks, arranged for those who show or cut them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from nitpicker.domain.archive.looks import Box, Flaw, Look


class LookPair(NamedTuple):
    """A page before and after. `box` is the place to mark."""

    before: Look | None
    after: Look
    box: Box | None


class LookHistory:
    """The looks of each page at each width. `looks` come in the order of their checks."""

    def __init__(self, looks: Iterable[Look]) -> None:
        self.views: dict[tuple[str, int], list[Look]] = defaultdict(list)
        for look in looks:
            self.views[look.view].append(look)

    def latest(self, run: int | None = None) -> list[Look]:
        """Each page's last look at each width, up to a run."""
        until = ([one for one in looks if one.run <= (run or one.run)] for looks in self._all)
        return [looks[-1] for looks in until if looks]

    def changes(self) -> Iterator[LookPair]:
        """Each time that a page got a new picture."""
        for looks in self._all:
            for before, after in pairwise(looks):
                if before.picture != after.picture:
                    yield LookPair(before, after, after.changed)

    def pair_of(self, look: Look, flaw: Flaw) -> LookPair:
        """The page before a flaw, and in the check that found it."""
        looks = self.views[look.view]
        before = [one for one in looks if one.check < flaw.check]
        after = next(one for one in looks if one.check >= flaw.check)
        return LookPair(before[-1] if before else None, after, flaw.box or after.changed)

    def needed_from(self, run: int) -> list[Look]:
        """What a prune keeps: the later looks, the one before them, and those of open flaws."""
        later = [look for looks in self._all for look in looks if look.run >= run]
        last = self.latest(run - 1) if run > 1 else []
        in_use = {look.view for look in later}
        kept = [*later, *(look for look in last if look.view in in_use or not later or look.flaws)]
        pairs = [self.pair_of(look, flaw) for look in kept for flaw in look.flaws]
        return [*kept, *(look for pair in pairs for look in pair[:2] if look)]

    @property
    def _all(self) -> Iterable[Sequence[Look]]:
        return self.views.values()
