"""The command line. It only parses and prints."""

import gc
import os
import sys
from collections.abc import Sequence

from cyclopts import CycloptsError

from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.entrypoints.cli.app import app
from nitpicker.entrypoints.cli.terminal import ExitCode, complain, prepare_streams


def main(arguments: Sequence[str] | None = None) -> None:
    # A run makes millions of short-lived tuples and hardly any cycles.
    gc.set_threshold(100_000, 20, 100)
    prepare_streams()
    code = run(sys.argv[1:] if arguments is None else arguments)
    gc.freeze()  # everything is closed, so the exit need not search the libraries for garbage
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    try:
        code: int = app(list(arguments)) or ExitCode.FINISHED
        sys.stdout.flush()
    except (CycloptsError, UsageError) as error:
        complain("error", " ".join(str(error).split()))
        return ExitCode.WRONG_USAGE
    except NitpickerError as error:
        complain("error", str(error))
        return ExitCode.COULD_NOT_FINISH
    except KeyboardInterrupt:
        complain(
            "interrupted", "the archive is whole; a crawl or update goes on with crawl --resume"
        )
        return ExitCode.INTERRUPTED
    except BrokenPipeError:
        # Whoever read our output, such as `head`, has enough. The last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitCode.FINISHED
    except OSError as error:
        complain("error", str(error))
        return ExitCode.COULD_NOT_FINISH
    return code
