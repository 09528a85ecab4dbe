"""A sender goes on while its last page is read, but never runs far ahead."""

import anyio

from nitpicker.application.fetching.request_pool import RequestPool


def test_a_sender_is_only_a_few_handed_off_jobs_ahead():
    sent, read = [], []

    async def main():
        pool, may_read = RequestPool(2, 2, 0), anyio.Event()

        async def send(job, _):
            async def finish():
                await may_read.wait()
                read.append(job)

            sent.append(job)
            pool.schedule.release("a.test", overloaded=False)
            await pool.hand_off(finish)

        for job in range(30):
            pool.schedule.add("a.test", job, first=False)
        async with anyio.create_task_group() as tasks:
            pool.start(tasks, send)
            await anyio.wait_all_tasks_blocked()
            assert (sent, read) == (list(range(10)), [])
            assert pool.backlogged
            may_read.set()
            await anyio.wait_all_tasks_blocked()
            assert not pool.backlogged
            tasks.cancel_scope.cancel()

    anyio.run(main)
    assert sorted(read) == list(range(30))
