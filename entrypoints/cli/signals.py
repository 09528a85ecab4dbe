"""Makes SIGTERM act as Ctrl-C does."""

import signal
import sys
from types import FrameType


def handle_sigterm() -> None:
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN and sys.platform != "win32":
        # A background job stays deaf to Ctrl-C. But asyncio sets up its handler, which stops a run
        # between two steps, only in the place of the default one.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, _as_ctrl_c)


def _as_ctrl_c(_number: int, frame: FrameType | None) -> None:
    # `timeout` sends it twice, and a second Ctrl-C would cut the cleaning up short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)
