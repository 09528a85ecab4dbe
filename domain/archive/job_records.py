"""What is remembered of a site file's jobs: the news sent, the latest changes and the failures."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple


class Reminder(NamedTuple):
    """News that no run holds: a change whose run was pruned, or a job's error, with no `kind`."""

    day: str
    text: str
    kind: str | None = None
    harmful: bool = False


class DeliveryMark(NamedTuple):
    """How much news someone has been told.

    The changes up to `run` have been told, and the `reminders` have not. `findings` are the keys of
    the errors that were open then, and of what that run had found or fixed. None stands for all
    that there were.
    """

    run: int
    findings: Sequence[str] | None = ()
    reminders: Sequence[Reminder] = ()


class Deliveries(NamedTuple):
    """The delivery marks of a site's gate and destinations.

    `gate` is what has met the gate. A destination has an entry only while it differs from that. The
    gate waits for every destination, so a new one, which starts there, misses nothing. `site_file`
    is the job's file, relative to the archive, and `lang` that of its messages.
    """

    gate: DeliveryMark = DeliveryMark(1)  # a crawl by hand has shown its own result
    destinations: Mapping[str, DeliveryMark] = {}
    site_file: str | None = None
    lang: str = "en"

    def until(self, run: int) -> "Deliveries":
        """Return them for a copy that ends at `run`, and will use the later numbers again."""

        def cut(told: DeliveryMark) -> DeliveryMark:
            return told if told.run <= run else DeliveryMark(run, None)

        destinations = {key: cut(told) for key, told in self.destinations.items()}
        return self._replace(gate=cut(self.gate), destinations=destinations)


class LatestChange(NamedTuple):
    """One cause of the latest update, in a line."""

    summary: str
    harmful: bool


class LatestChanges(NamedTuple):
    """The latest update's causes, by language.

    A job keeps them, since finding the causes again would be most of the work of `status`. They
    hold only while `period` names the archive's latest runs.
    """

    period: str = ""
    by_language: Mapping[str, Sequence[LatestChange]] = {}


class FailedJob(NamedTuple):
    """A job that did not end well. One that was stopped has no `error`."""

    started: datetime
    error: str | None = None
