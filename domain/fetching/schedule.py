"""Politeness: which queued request may be sent now. The caller supplies the time."""

import heapq
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from math import inf
from typing import Generic, TypeVar

from nitpicker.domain.archive import failure_codes

Job = TypeVar("Job")

EXTERNAL_CONNECTIONS = 2
_GOOD_ANSWERS_PER_CONNECTION = 10
# Without this, all of a site that is down would be asked before the first retry has told us so.
_MOST_AWAITING_A_RETRY = 100
_FIRST_RETRY_WAIT = 0.5
_LONGEST_RETRY_WAIT = 30.0


def retry_wait(attempt: int) -> float:
    return min(_FIRST_RETRY_WAIT * 2.0 ** min(attempt, 16), _LONGEST_RETRY_WAIT)


def external_retries(retries: int, error: str, was_fine: bool) -> int:
    """Return how often a link to another host is retried.

    Each try at a hanging link holds up the end of the run by a whole timeout. One that answered
    last time gets a second try, so that one bad moment makes no event.
    """
    return min(retries, was_fine) if failure_codes.TIMED_OUT in error else retries


@dataclass(slots=True)
class _Host(Generic[Job]):
    """One host's queue, and how fast it may be served."""

    limit: int
    queue: deque[Job] = field(default_factory=deque)
    urgent: int = 0  # how many at the front of the queue were added `first`
    retrying: int = 0
    active: int = 0
    delay: float = 0.0
    not_before: float = -inf
    good_answers: int = 0


class Schedule(Generic[Job]):
    """Queues by host, served in turn."""

    def __init__(self, connections_per_host: int) -> None:
        self._most = connections_per_host
        self._hosts: dict[str, _Host[Job]] = {}
        self._turns: deque[_Host[Job]] = deque()  # the hosts with queued jobs
        self._later: list[tuple[float, int, str, Job]] = []
        self._tickets = count()
        self.queued = 0
        self.only_urgent = False

    def add(self, name: str, job: Job, first: bool = False) -> None:
        host = self._host(name)
        if not host.queue:
            self._turns.append(host)
        if first:
            host.queue.appendleft(job)
            host.urgent += 1
        else:
            host.queue.append(job)
        self.queued += 1

    def add_later(self, name: str, job: Job, at: float) -> None:
        self._host(name).retrying += 1
        heapq.heappush(self._later, (at, next(self._tickets), name, job))

    def take(self, now: float) -> Job | None:
        """Return a job whose host is free. Call `release` when its request is over."""
        while self._later and self._later[0][0] <= now:
            _, _, name, job = heapq.heappop(self._later)
            self._hosts[name].retrying -= 1
            self.add(name, job, first=True)
        for _ in range(len(self._turns)):
            host = self._turns[0]
            self._turns.rotate(-1)
            if self._has_room(host) and host.not_before <= now:
                host.urgent = max(0, host.urgent - 1)
                host.active += 1
                host.not_before = now + host.delay
                self.queued -= 1
                if len(host.queue) == 1:
                    self._turns.pop()
                return host.queue.popleft()
        return None

    def next_time(self) -> float:
        """Return when time alone will make a job ready."""
        waits = [host.not_before for host in self._turns if self._has_room(host)]
        return min(self._later[0][0] if self._later else inf, min(waits, default=inf))

    def release(self, name: str, overloaded: bool = False) -> None:
        """End a request. Halve an overloaded host's connections, and give them back one by one."""
        host = self._hosts[name]
        host.active -= 1
        if overloaded:
            host.limit, host.good_answers = max(1, host.limit // 2), 0
        elif host.limit < self._most:
            host.good_answers += 1
            if host.good_answers >= _GOOD_ANSWERS_PER_CONNECTION * host.limit:
                host.limit, host.good_answers = host.limit + 1, 0

    def pause(self, name: str, until: float) -> None:
        host = self._host(name)
        host.not_before = max(host.not_before, until)

    def space_out(self, name: str, delay: float, now: float) -> None:
        """Leave `delay` seconds between the starts of a host's requests."""
        host = self._host(name)
        host.delay = max(host.delay, delay)
        self.pause(name, now + delay)

    def _has_room(self, host: _Host[Job]) -> bool:
        takes_new = not self.only_urgent and host.retrying < _MOST_AWAITING_A_RETRY
        return host.active < host.limit and (takes_new or host.urgent > 0)

    def _host(self, name: str) -> _Host[Job]:
        host = self._hosts.get(name)
        if host is None:
            host = self._hosts[name] = _Host(self._most)
        return host
