"""What delivers a run's message to people."""

from typing import Protocol, runtime_checkable


class Notifier(Protocol):
    """Sends a message to a destination that a URL names."""

    def accepts(self, url: str) -> bool:
        """Say whether a URL names a service that it can deliver to."""

    def send(self, url: str, title: str, body: str, is_alarm: bool) -> bool:
        """Deliver plain text, and say whether that worked. It is called in a worker thread.

        The urgent lines come first, so a body that is too long is cut from its end.
        """


@runtime_checkable
class LimitedNotifier(Protocol):
    """A notifier that knows each service's limit, so that a digest can share out the room."""

    def fits(self, url: str, title: str, body: str) -> bool:
        """Say whether the body would be delivered whole."""
