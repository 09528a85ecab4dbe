"""However a run is cancelled, nothing outlives its lock, and a second writer finishes the job."""

from itertools import count, takewhile

import pytest

from tests.support.cancels import JOBS, WAYS, Trial, cancel_at_random

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("job", JOBS)
def test_a_cancel_at_every_await_point(job, way, tmp_path):
    trial = Trial(job, tmp_path)
    left = list(takewhile(bool, (trial.run(way, point) for point in count(1))))
    assert left[0] == "old archive" and len(left) >= 3
    # The last wait is for the save. A moment later, it is in the middle of its sync.
    assert "new archive" in {trial.run(way, len(left) - back, 0.025) for back in range(3)}


def test_cancels_at_seeded_moments():
    assert set(cancel_at_random(20)) == {"old archive", "new archive"}
