"""The command line. It only parses and prints."""

import gc
import logging
import sys
from collections.abc import Sequence

from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.entrypoints.cli.output.terminal import ExitCode, complain, inert
from nitpicker.entrypoints.cli.process import handle_sigterm, prepare_streams

DEBUG_FLAG = "--debug"


def main(arguments: Sequence[str] | None = None) -> None:
    # A run makes millions of short-lived tuples and hardly any cycles.
    gc.set_threshold(100_000, 20, 100)
    prepare_streams()
    handle_sigterm()
    code = run(sys.argv[1:] if arguments is None else arguments)
    gc.freeze()  # everything is closed, so the exit need not search the libraries for garbage
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    try:
        return _run_command(list(arguments))
    except UsageError as error:
        complain("error", " ".join(str(error).split()))
        return ExitCode.WRONG_USAGE
    except (NitpickerError, OSError) as error:
        complain("error", str(error))
        return ExitCode.COULD_NOT_FINISH
    except KeyboardInterrupt:
        complain(
            "interrupted", "the archive is whole; a crawl or update goes on with crawl --resume"
        )
        return ExitCode.INTERRUPTED


def _run_command(arguments: list[str]) -> int:
    # Imported here, so that Ctrl-C during the imports gives no traceback.
    from cyclopts import CycloptsError

    from nitpicker.entrypoints.cli.app import app

    if DEBUG_FLAG in arguments:
        arguments.remove(DEBUG_FLAG)
        _log_to_stderr()
    try:
        code: int = app(arguments) or ExitCode.FINISHED
    except CycloptsError as error:
        raise UsageError(str(error)) from None
    sys.stdout.flush()
    return code


class _InertFormatter(logging.Formatter):
    """Formats log records so that crawled text sends no control codes."""

    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


def _log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_InertFormatter("debug: %(relativeCreated)d ms: %(message)s"))
    logger = logging.getLogger("nitpicker")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
