"""The Examiner port, on worker processes.

Each worker is an executor of its own with one task at a time, so a crash names its page.
"""

import os
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from nitpicker.adapters.analysis import worker
from nitpicker.adapters.analysis.bench import Bench
from nitpicker.application.analysis.ports import Outcome, Recipe, Task
from nitpicker.domain.analysis.records import describe_error

# Fewer pages than this are done before a worker has started.
_FEWEST_FOR_WORKERS = 60
_MOST_WORKERS_BY_DEFAULT = 8
_CRASHES_IN_A_ROW = 5
_SECONDS_TO_STOP = 10


class _Running(NamedTuple):
    executor: Any
    task: Task
    since: float


class ProcessExaminer:
    def __init__(self, recipes: Mapping[str, Recipe], workers: int | None, timeout: float) -> None:
        self._recipes = recipes
        self._workers = workers
        self._timeout = timeout
        self._idle: list[Any] = []
        self._running: dict[Future[list[Outcome]], _Running] = {}
        self._again: deque[Task] = deque()
        self._crashes: Counter[str] = Counter()

    def examine(self, tasks: Iterator[Task], count: int) -> Iterator[Outcome]:
        may_hang = any(recipe.may_hang for recipe in self._recipes.values())
        if self._workers == 0 or not count or (count < _FEWEST_FOR_WORKERS and not may_hang):
            yield from self._examine_here(tasks)
            return
        from loky import cpu_count

        workers = self._workers or min(cpu_count(), _MOST_WORKERS_BY_DEFAULT)
        finished: list[Outcome] = []
        while True:
            while len(self._running) < workers and (task := self._next(tasks)):
                finished += self._submit(task)
            # The workers have their next pages before the caller gets to work on these.
            yield from finished
            if not self._running:
                return
            done = wait(self._running, return_when=FIRST_COMPLETED).done
            finished = [outcome for future in done for outcome in self._collect(future)]

    def close(self) -> None:
        for running in self._running.values():
            running.executor.shutdown(kill_workers=True)
        for executor in self._idle:
            with suppress(Exception):
                executor.submit(worker.stop).result(_SECONDS_TO_STOP)
            executor.shutdown(kill_workers=True)

    def _examine_here(self, tasks: Iterator[Task]) -> Iterator[Outcome]:
        bench = Bench(self._recipes)
        try:
            for task in tasks:
                yield from bench.run(task)
        finally:
            bench.close()

    def _next(self, tasks: Iterator[Task]) -> Task | None:
        return self._again.popleft() if self._again else next(tasks, None)

    def _submit(self, task: Task) -> list[Outcome]:
        """Start a task, and return the failures of the analyzers that are given up."""
        hopeless = [name for name in task.analyzers if self._crashes[name] >= _CRASHES_IN_A_ROW]
        if names := [name for name in task.analyzers if name not in hopeless]:
            task = task._replace(analyzers=names)
            executor = self._idle.pop() if self._idle else self._start_worker()
            future: Future[list[Outcome]] = Future()
            with _ctrl_c_held_back():
                try:
                    future = executor.submit(worker.run, task, self._timeout)
                except Exception as error:
                    future.set_exception(error)
                self._running[future] = _Running(executor, task, time.monotonic())
        reason = f"not tried, after {_CRASHES_IN_A_ROW} crashes or timeouts in a row"
        return [Outcome(task.url, name, error=reason) for name in hopeless]

    def _start_worker(self) -> Any:
        from loky import ProcessPoolExecutor

        arguments = (self._recipes, os.getpid())
        return ProcessPoolExecutor(1, initializer=worker.start, initargs=arguments)

    def _collect(self, future: Future[list[Outcome]]) -> list[Outcome]:
        executor, task, since = self._running.pop(future)
        if (error := future.exception()) is None:
            self._idle.append(executor)
            for name in task.analyzers:
                self._crashes[name] = 0
            return future.result()
        executor.shutdown(kill_workers=True)
        if len(task.analyzers) > 1:
            # One of them is to blame, and the others shall have their results.
            self._again.extend(task._replace(analyzers=[name]) for name in task.analyzers)
            return []
        [name] = task.analyzers
        self._crashes[name] += 1
        return [Outcome(task.url, name, error=self._cause(error, time.monotonic() - since))]

    def _cause(self, error: BaseException, seconds: float) -> str:
        from loky import BrokenProcessPool

        if not isinstance(error, BrokenProcessPool):
            return describe_error(error)
        if seconds >= self._timeout:
            return f"it took over {self._timeout:g} s (--page-timeout)"
        return "its worker process crashed"


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new worker inherits this, so that Ctrl-C gives no traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
