import time

import anyio
import pytest

from nitpicker import Progress
from nitpicker.application.threads import reporting_in_thread


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_work_goes_no_further_once_its_listener_has_cancelled(backend):
    steps = []

    def work(report):
        steps.append("begun")
        report(Progress(done=1, total=2))
        steps.append("published")

    async def cancel_on_a_busy_loop():
        with anyio.CancelScope() as scope:
            async with anyio.create_task_group() as tasks:

                async def keep_busy():
                    with anyio.CancelScope(shield=True):
                        time.sleep(0.05)

                def cancel(_progress):
                    tasks.start_soon(keep_busy)
                    scope.cancel()

                await reporting_in_thread(work, cancel)
        return scope.cancelled_caught

    assert anyio.run(cancel_on_a_busy_loop, backend=backend)
    assert steps == ["begun"]
