"""Sends each visit to a Dask scheduler as one task. Dask places it, and repeats it if need be."""

import asyncio
import logging
import pickle
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from typing import Any
from uuid import uuid4

import anyio
from distributed import Client, KilledWorker

from nitpicker.adapters.cluster import worker
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.fetching.visits import Failed, Visit, VisitResult
from nitpicker.domain.ports.network import Visitor
from nitpicker.domain.text.excerpts import one_line

_MOST_SECONDS_TO_CONNECT = 10
_SECONDS_TO_PART = 10
_HOW_TO_GO_ON = "crawl --resume goes on from here"


class ClusterVisitor:
    """A Visitor whose visits run on the workers of a cluster."""

    def __init__(self, client: Any, address: str, setup: worker.RunSetup) -> None:
        self._client = client
        self._address = address
        self._plan = setup.plan
        self._setup = pickle.dumps(setup)
        self._run = uuid4().hex

    async def set_up_workers(self) -> None:
        """Have the present workers start their browsers, so that a missing one shows at once."""
        with self._explained():
            await self._await_worker("start one with `dask worker`")
            answers = await self._client.run(
                worker.join_run, worker.WorkerTask(self._run, self._setup), on_error="return"
            )
        for address, answer in answers.items():
            if isinstance(answer, NitpickerError):
                raise NitpickerError(f"worker {address}: {answer}")
            if isinstance(answer, Exception):
                advice = "install the same version of Nitpicker there"
                raise NitpickerError(f"worker {address} failed: {_brief(answer)}; {advice}")

    async def release_workers(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                await self._client.run(
                    worker.leave_run, worker.WorkerTask(self._run), on_error="ignore"
                )

    async def visit(self, visit: Visit) -> VisitResult:
        with self._explained():
            try:
                result = await self._submit(visit, None)
                result = result or await self._submit(visit, self._setup)
            except KilledWorker:
                return Failed("each worker that took this URL died")
        assert result is not None
        return result

    async def _submit(self, visit: Visit, setup: bytes | None) -> VisitResult | None:
        task = worker.WorkerTask(self._run, setup, visit, tuple(self._plan.state.twins))
        future = self._client.submit(worker.visit_url, task, pure=False)
        answer: asyncio.Future[VisitResult | None] = asyncio.ensure_future(future.result())
        try:
            # Dask would wait for ever for a worker to come back.
            while not (await asyncio.wait([answer], timeout=self._plan.limits.timeout))[0]:
                await self._await_worker(_HOW_TO_GO_ON)
            return answer.result()
        finally:
            answer.cancel()
            future.release()

    async def _await_worker(self, advice: str) -> None:
        with anyio.move_on_after(self._plan.limits.timeout):
            await self._client.wait_for_workers(1)
            return
        raise NitpickerError(f"the Dask scheduler at {self._address} has no workers; {advice}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except NitpickerError:
            raise
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError | CancelledError):
                cause = f"lost the Dask scheduler at {self._address}"
            else:
                cause = f"a worker failed with {type(error).__name__}: {_brief(error)}"
            raise NitpickerError(f"{cause}; {_HOW_TO_GO_ON}") from error


@asynccontextmanager
async def open_cluster(
    address: str, plan: Plan, open_on_worker: Callable[[Plan], AbstractAsyncContextManager[Visitor]]
) -> AsyncIterator[Visitor]:
    with _without_dask_logs():
        client = await _connect(address, min(plan.limits.timeout, _MOST_SECONDS_TO_CONNECT))
        visitor = ClusterVisitor(client, address, worker.RunSetup(plan, open_on_worker))
        try:
            await visitor.set_up_workers()
            yield visitor
        finally:
            with anyio.move_on_after(_SECONDS_TO_PART, shield=True):
                await visitor.release_workers()
            with anyio.move_on_after(_SECONDS_TO_PART, shield=True):
                await client.close()


async def _connect(address: str, seconds: float) -> Any:
    if not address.strip():  # Dask would start a cluster of its own
        raise UsageError("--cluster takes a scheduler's address, such as tls://host:8786")
    dask_client: Any = Client
    client = None
    try:
        client = dask_client(address, asynchronous=True, timeout=seconds, set_as_default=False)
        return await client
    except (ValueError, TypeError, OSError, RuntimeError) as error:
        if client is not None:
            await client.close()
        raise _why_unconnected(address, error) from None


def _why_unconnected(address: str, error: Exception) -> NitpickerError:
    if isinstance(error, TypeError) and address.startswith("tls://"):
        variables = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE and ..._TLS__CLIENT__CERT"
        return UsageError(f"--cluster {address} needs certificates: set {variables}")
    if isinstance(error, ValueError | TypeError):
        return UsageError(f"--cluster {address}: {_brief(error)}")
    cause = _brief(error.__cause__ or error).rpartition(">: ")[2]
    return NitpickerError(f"cannot reach a Dask scheduler at {address}: {cause}")


@contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Silence Dask's loggers. Dask logs a traceback for each error that it also raises."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def _brief(error: BaseException) -> str:
    return one_line(str(error))[:300]
