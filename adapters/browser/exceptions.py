"""Collects the uncaught exceptions of a tab's page. Those of its frames are left out."""

import re
from typing import Any

from playwright.async_api import CDPSession

from nitpicker.domain.archive.looks import UncaughtError
from nitpicker.domain.text.excerpts import one_line

_MOST = 200
_LONGEST_MESSAGE = 200
_IN_A_STACK = re.compile(r"^\s+at .*?(https?://\S+?):\d+:\d+\)?$", re.MULTILINE)


class Exceptions:
    """Listens to DevTools for what a tab's scripts throw."""

    def __init__(self, session: CDPSession, frame: str) -> None:
        self._frame = frame
        self._context: int | None = None
        self._thrown: dict[int, UncaughtError] = {}
        session.on("Runtime.executionContextCreated", self._on_context)
        session.on("Runtime.exceptionThrown", self._on_exception)
        session.on("Runtime.exceptionRevoked", self._on_revoked)

    def of_page(self, url: str) -> tuple[UncaughtError, ...]:
        found = (one._replace(script=one.script or url) for one in self._thrown.values())
        return tuple(sorted(set(found)))

    def _on_context(self, event: dict[str, Any]) -> None:
        about = event["context"].get("auxData", {})
        if about.get("frameId") == self._frame and about.get("isDefault"):
            self._context = event["context"]["id"]
            self._thrown.clear()

    def _on_exception(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        is_ours = details.get("executionContextId", self._context) == self._context
        if is_ours and len(self._thrown) < _MOST:
            self._thrown[details["exceptionId"]] = _thrown(details)

    def _on_revoked(self, event: dict[str, Any]) -> None:
        """Forget a rejection that was handled after all.

        A promise may get its handler after it was rejected.
        """
        self._thrown.pop(event["exceptionId"], None)


def _thrown(details: dict[str, Any]) -> UncaughtError:
    value = details.get("exception", {})
    said = str(value.get("description") or value.get("value") or details["text"])
    # A framework may catch an error and report it. Its own stack still says where it arose.
    arose = _IN_A_STACK.search(said)
    script = arose[1] if arose else details.get("url", "")
    message = one_line(said.partition("\n")[0])[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    return UncaughtError(message, script if script.startswith(("http://", "https://")) else "")
