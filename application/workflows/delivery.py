"""Sends a job's messages, or holds those that will go into a digest."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from nitpicker.application.environment import Environment
from nitpicker.application.threads import in_thread
from nitpicker.domain.archive.job_records import Deliveries
from nitpicker.domain.ports.notifier import LimitedNotifier
from nitpicker.domain.sites.digest import Digest, digest_of
from nitpicker.domain.sites.message import Message
from nitpicker.domain.sites.site_file import Destination

Arrivals = Sequence[tuple[str, bool]]  # each destination as written, and whether it knows all


class Outbox:
    """One job's messages. Those to the URLs in `shared` are `held` for a digest."""

    def __init__(
        self, environment: Environment, notify: Sequence[Destination], shared: Collection[str] = ()
    ) -> None:
        self._environment, self._notify, self._shared = environment, notify, shared
        self._saved: tuple[Deliveries, Callable[[Arrivals], Deliveries]] | None = None
        self._arrived: dict[Destination, bool] = {}
        self.held: dict[str, list[Message]] = {}

    async def post(self, to: Destination, message: Message | None) -> list[str]:
        """Return the error, if there is one."""
        if message and to.url in self._shared:
            self._arrived[to] = False
            if message not in self.held.setdefault(to.url, []):
                self.held[to.url].append(message)
            return []
        has_arrived = message is None or await send(self._environment, to.url, message)
        self._arrived[to] = has_arrived and self._arrived.get(to, True)
        return [] if has_arrived else [_undelivered(to)]

    def account(self, after: Callable[[Arrivals], Deliveries]) -> Deliveries:
        """Return what to save now. `after` gives the marks that follow from what has arrived."""
        self._saved = (after(self._arrivals()), after)
        return self._saved[0]

    def note(self, url: str, has_arrived: bool) -> list[str]:
        """Take the outcome of a digest, and return the errors."""
        destinations = [to for to in self._notify if to.url == url]
        self._arrived |= dict.fromkeys(destinations, has_arrived)
        return [] if has_arrived else list(map(_undelivered, destinations))

    def record_digests(self, archive: Path, max_size: int) -> None:
        """Save what the digests have told, unless someone else has moved the marks meanwhile."""
        if not (self.held and self._saved):
            return
        saved, after = self._saved
        if (updated := after(self._arrivals())) != saved:
            with self._environment.store.edit(archive, max_size) as work:
                if work.properties.deliveries() == saved:
                    work.properties.save_deliveries(updated)
                    work.publish()

    def _arrivals(self) -> Arrivals:
        return [(to.written, self._arrived[to]) for to in self._notify]


async def send(environment: Environment, url: str, message: Message | Digest) -> bool:
    with suppress(Exception):  # its text may hold the URL, which is a secret
        said = (message.title, message.body, message.is_alarm)
        return await in_thread(partial(environment.notifier().send, url, *said))
    return False


async def send_digest(
    environment: Environment, url: str, messages: Sequence[Message], lang: str
) -> list[bool | None]:
    """Return whether each message has arrived, or None for one that found no room."""

    def fits(title: str, body: str) -> bool:
        notifier = environment.notifier()
        return not isinstance(notifier, LimitedNotifier) or notifier.fits(url, title, body)

    if len(messages) == 1:
        return [await send(environment, url, messages[0])]
    with suppress(Exception):
        digest = await in_thread(partial(digest_of, messages, fits, environment.words_in(lang)))
        if await send(environment, url, digest):
            return [n in digest.told or None for n in range(len(messages))]
    return [False] * len(messages)


def _undelivered(to: Destination) -> str:
    return f"the message was not delivered to value {to.number} of notify"
