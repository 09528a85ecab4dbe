"""The inside of a worker process."""

import faulthandler
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping

from nitpicker.adapters.analysis.analyzer_runner import AnalyzerRunner
from nitpicker.domain.ports.analysis import AnalysisTask, AnalyzerRecipe, AnalyzerResult

_SECONDS_BETWEEN_LOOKS = 0.5

_runner = AnalyzerRunner({})


def start(recipes: Mapping[str, AnalyzerRecipe], parent: int) -> None:
    global _runner
    _runner = AnalyzerRunner(recipes)
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])  # held back for our start
    # An analyzer's prints must not end up in the command's JSON.
    os.dup2(2, 1)
    gc.freeze()
    gc.set_threshold(50_000)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def run(tasks: list[AnalysisTask], timeout: float) -> list[AnalyzerResult]:
    # This timer ends the process even inside a regular expression that never returns.
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(timeout, file=nowhere, exit=True)
        try:
            return [result for task in tasks for result in _runner.run(task)]
        finally:
            faulthandler.cancel_dump_traceback_later()


def stop() -> None:
    _runner.close()


def _die_with(parent: int) -> None:
    """End this worker when its parent is gone.

    A parent that is killed cannot stop its workers. A browser follows when its pipe closes.
    """
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)
