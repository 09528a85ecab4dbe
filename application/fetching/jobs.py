"""The unit of work that moves through a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.fetching.redirects import Hop
from nitpicker.domain.fetching.visits import Outcome, Purpose


@dataclass(slots=True)
class Job:
    """One URL on its way. Each redirect moves `current` on and leaves a hop behind."""

    current: RowSummary
    purpose: Purpose
    on_arrival: Callable[["Job", Outcome], None]
    depth: int = 0
    is_start: bool = False
    hops: tuple[Hop, ...] = ()
    attempt: int = 0
    loop: Sequence[str] = ()  # the URLs of the redirect loop that it ended in
    was_fine: str | None = None  # the first URL on its way that was a fine page before
    is_check: bool = False  # it is sent even if the run has the page already, and is not written
    first_visit: bool = False  # it is sent without the cookies that the site has set
    with_validators: bool = False  # they are sent even if the run would not rely on them

    @property
    def source(self) -> str:
        return self.hops[0].url if self.hops else self.current.url
