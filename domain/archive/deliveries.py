"""How far a site file's job has got with telling an archive's news."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Reminder(NamedTuple):
    """News that no run holds: a change whose run was pruned, or a job's error, with no `kind`."""

    day: str
    text: str
    kind: str | None = None
    harmful: bool = False


class Told(NamedTuple):
    """The changes up to `run` have been told, and the `reminders` have not.

    `findings` are the keys of the errors that were open then, and of what that run had found or
    fixed. None stands for all that there were.
    """

    run: int
    findings: Sequence[str] | None = ()
    reminders: Sequence[Reminder] = ()


class Deliveries(NamedTuple):
    """`gate` is what has met the gate. A destination has an entry only while it differs from that.

    The gate waits for every destination, so a new one, which starts there, misses nothing.
    `site_file` is the job's file, relative to the archive, and `lang` that of its messages.
    """

    gate: Told = Told(1)  # a crawl by hand has shown its own result
    destinations: Mapping[str, Told] = {}
    site_file: str | None = None
    lang: str = "en"

    def until(self, run: int) -> "Deliveries":
        """For a copy that ends at `run`, and will use the later numbers again."""

        def cut(told: Told) -> Told:
            return told if told.run <= run else Told(run, None)

        destinations = {key: cut(told) for key, told in self.destinations.items()}
        return self._replace(gate=cut(self.gate), destinations=destinations)
