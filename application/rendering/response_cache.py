"""Remembers answers, so that pages which share a script cost one request for it."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

import anyio

Value = TypeVar("Value")


class ResponseCache(Generic[Value]):
    """`weigh` returns None for a value not to keep. Past `capacity`, the least used ones go."""

    def __init__(self, capacity: int, weigh: Callable[[Value], int | None]) -> None:
        self._room = capacity
        self._weigh = weigh
        self._kept: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._under_way: dict[Hashable, anyio.Event] = {}

    async def get(self, key: Hashable, compute: Callable[[], Awaitable[Value]]) -> Value:
        if key in self._under_way:
            await self._under_way[key].wait()
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key][0]
        done = self._under_way.setdefault(key, anyio.Event())
        try:
            value = await compute()
            self._keep(key, value)
            return value
        finally:
            done.set()
            if self._under_way.get(key) is done:
                del self._under_way[key]

    def _keep(self, key: Hashable, value: Value) -> None:
        weight = self._weigh(value)
        if weight is None or key in self._kept:
            return
        self._kept[key] = value, weight
        self._room -= weight
        while self._room < 0:
            self._room += self._kept.popitem(last=False)[1][1]
