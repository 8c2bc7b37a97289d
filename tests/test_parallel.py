"""Jobs on several cores, some of which spread their own work."""

import threading

import pytest

from lexscore_scorer.parallel import in_parallel, usable_cores


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1, 2, 3}, raising=False)


def test_jobs_share_the_cores_and_results_keep_their_order():
    both = threading.Barrier(2, timeout=60)

    def job(first):
        both.wait()
        cores = usable_cores()
        both.wait()
        return cores, list(in_parallel(str, range(first, first + 20)))

    assert list(in_parallel(job, [0, 20])) == [(2, [*map(str, range(n, n + 20))]) for n in (0, 20)]
    assert usable_cores() == 4


def test_an_error_in_one_job_ends_the_work_of_another():
    has_begun, done = threading.Event(), []

    def step(number):
        has_begun.set()
        done.append(number)

    def job(fails):
        if fails:
            has_begun.wait(60)
            raise KeyboardInterrupt
        list(in_parallel(step, range(200_000)))

    with pytest.raises(KeyboardInterrupt):
        list(in_parallel(job, [True, False]))
    assert 0 < len(done) < 200_000
