"""How long a worker holds a run's visitor, and so its browser and credentials."""

import asyncio
import pickle
from contextlib import asynccontextmanager

from nitpicker.adapters.cluster import worker
from nitpicker.domain.fetching.visits import Purpose, ReadingRules, Request, Visit

STEPS = []


@asynccontextmanager
async def open_visitor(plan):
    STEPS.append("opened")
    yield None
    STEPS.append("closed")


def test_a_worker_closes_the_visitor_of_a_caller_that_went_silent(monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0.01)
    task = worker.WorkerTask("run", pickle.dumps(worker.RunSetup(None, open_visitor)))

    async def run():
        await asyncio.gather(worker.join_run(task), worker.join_run(task))
        async with asyncio.timeout(30):
            while "closed" not in STEPS:
                await asyncio.sleep(0.01)

    asyncio.run(run())
    assert STEPS == ["opened", "closed"]


def test_the_text_that_dask_logs_for_a_task_holds_no_secret():
    request = Request("https://tea.test/", {"cookie": "green-tea"}, Purpose.PAGE, 1, 1)
    task = worker.WorkerTask("run", b"green-tea", Visit(request, ReadingRules()))
    assert "green-tea" not in repr(task)
