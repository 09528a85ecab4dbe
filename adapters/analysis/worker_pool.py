"""The WorkerPool port, on worker processes.

Each worker is an executor of its own, so a crash spoils only what that worker was given.
"""

import os
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any, NamedTuple

from nitpicker.adapters.analysis import worker
from nitpicker.adapters.analysis.analyzer_runner import AnalyzerRunner
from nitpicker.domain.analysis.records import describe_error
from nitpicker.domain.ports.analysis import AnalysisTask, AnalyzerRecipe, AnalyzerResult

# Fewer pages than this are done before a worker has started.
_FEWEST_FOR_WORKERS = 60
# The built-in analyzers read a page in about the time that it takes to hand one over.
_QUICK_TASKS_AT_A_TIME = 32
_MOST_WORKERS_BY_DEFAULT = 8
_CRASHES_IN_A_ROW = 5
_SECONDS_TO_STOP = 10


class _Running(NamedTuple):
    """One worker process, with the tasks that it has been given and since when."""

    executor: Any
    tasks: list[AnalysisTask]
    since: float


class ProcessWorkerPool:
    """Spreads pages over worker processes, and replaces one that hangs or dies."""

    def __init__(
        self, recipes: Mapping[str, AnalyzerRecipe], workers: int | None, timeout: float
    ) -> None:
        self._recipes = recipes
        self._workers = workers
        self._timeout = timeout
        self._idle: list[Any] = []
        self._running: dict[Future[list[AnalyzerResult]], _Running] = {}
        self._again: deque[AnalysisTask] = deque()
        self._crashes: Counter[str] = Counter()

    def run(self, tasks: Iterator[AnalysisTask], count: int) -> Iterator[AnalyzerResult]:
        may_hang = any(recipe.may_hang for recipe in self._recipes.values())
        if self._workers == 0 or not count or (count < _FEWEST_FOR_WORKERS and not may_hang):
            yield from self._run_here(tasks)
            return
        from loky import cpu_count

        workers = self._workers or min(cpu_count(), _MOST_WORKERS_BY_DEFAULT)
        size = 1 if may_hang else _QUICK_TASKS_AT_A_TIME
        finished: list[AnalyzerResult] = []
        while True:
            while len(self._running) < workers and (batch := self._next(tasks, size)):
                finished += self._submit(batch)
            # The workers have their next pages before the caller gets to work on these.
            yield from finished
            if not self._running:
                return
            done = wait(self._running, return_when=FIRST_COMPLETED).done
            finished = [result for future in done for result in self._collect(future)]

    def close(self) -> None:
        for running in self._running.values():
            running.executor.shutdown(kill_workers=True)
        for executor in self._idle:
            with suppress(Exception):
                executor.submit(worker.stop).result(_SECONDS_TO_STOP)
            executor.shutdown(kill_workers=True)

    def _run_here(self, tasks: Iterator[AnalysisTask]) -> Iterator[AnalyzerResult]:
        runner = AnalyzerRunner(self._recipes)
        try:
            for task in tasks:
                yield from runner.run(task)
        finally:
            runner.close()

    def _next(self, tasks: Iterator[AnalysisTask], size: int) -> list[AnalysisTask]:
        return [self._again.popleft()] if self._again else list(islice(tasks, size))

    def _submit(self, batch: list[AnalysisTask]) -> list[AnalyzerResult]:
        """Start the tasks, and return the failures of the analyzers that are given up."""
        hopeless = {name for name, count in self._crashes.items() if count >= _CRASHES_IN_A_ROW}
        tasks = [
            task._replace(analyzers=names)
            for task in batch
            if (names := [name for name in task.analyzers if name not in hopeless])
        ]
        if tasks:
            future: Future[list[AnalyzerResult]] = Future()
            with _interruptions_held_back():
                executor = self._idle.pop() if self._idle else self._start_worker()
                try:
                    future = executor.submit(worker.run, tasks, self._timeout)
                except Exception as error:
                    future.set_exception(error)
                self._running[future] = _Running(executor, tasks, time.monotonic())
        reason = f"not tried, after {_CRASHES_IN_A_ROW} crashes or timeouts in a row"
        return [
            AnalyzerResult(task.url, name, error=reason)
            for task in batch
            for name in task.analyzers
            if name in hopeless
        ]

    def _start_worker(self) -> Any:
        from loky import ProcessPoolExecutor

        arguments = (self._recipes, os.getpid())
        return ProcessPoolExecutor(1, initializer=worker.start, initargs=arguments)

    def _collect(self, future: Future[list[AnalyzerResult]]) -> list[AnalyzerResult]:
        executor, tasks, since = self._running.pop(future)
        if (error := future.exception()) is None:
            self._idle.append(executor)
            for name in tasks[-1].analyzers:
                self._crashes[name] = 0
            return future.result()
        executor.shutdown(kill_workers=True)
        singles = [task._replace(analyzers=[name]) for task in tasks for name in task.analyzers]
        if len(singles) > 1:
            # One of them is to blame, and the others shall have their results.
            self._again += singles
            return []
        [task] = singles
        [name] = task.analyzers
        self._crashes[name] += 1
        return [AnalyzerResult(task.url, name, error=self._cause(error, time.monotonic() - since))]

    def _cause(self, error: BaseException, seconds: float) -> str:
        from loky import BrokenProcessPool

        if not isinstance(error, BrokenProcessPool):
            return describe_error(error)
        if seconds >= self._timeout:
            return f"it took over {self._timeout:g} s (--page-timeout)"
        return "its worker process crashed"


@contextmanager
def _interruptions_held_back() -> Iterator[None]:
    """Put off Ctrl-C while a worker starts.

    A worker is then known before the pool is closed, and gives no traceback while it starts.
    """
    if sys.platform == "win32":
        yield
        return
    from loky.backend import resource_tracker as loky_tracker

    before = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        # Starting either of these helpers lets the signals through again.
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
