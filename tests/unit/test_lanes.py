"""A lane goes on while its last page is read, but never runs far ahead."""

import anyio

from nitpicker.application.crawling.lanes import Lanes


def test_a_lane_is_only_a_few_handed_off_jobs_ahead():
    sent, read = [], []

    async def main():
        lanes, may_read = Lanes(2, 2, 0), anyio.Event()

        async def send(job, _):
            async def finish():
                await may_read.wait()
                read.append(job)

            sent.append(job)
            lanes.schedule.release("a.test", overloaded=False)
            await lanes.hand_off(finish)

        for job in range(30):
            lanes.schedule.add("a.test", job, first=False)
        async with anyio.create_task_group() as tasks:
            lanes.start(tasks, send)
            await anyio.wait_all_tasks_blocked()
            assert (sent, read) == (list(range(10)), [])
            assert lanes.backlogged
            may_read.set()
            await anyio.wait_all_tasks_blocked()
            assert not lanes.backlogged
            tasks.cancel_scope.cancel()

    anyio.run(main)
    assert sorted(read) == list(range(30))
