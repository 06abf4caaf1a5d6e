import multiprocessing
import os

import pytest

from sentry.rules.engine import workers

JOBS = [str(number) for number in range(100)]


@pytest.fixture(autouse=True)
def two_workers_at_once(monkeypatch):
    monkeypatch.setattr(workers, "spare_cores", lambda: 2)
    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 0)


def test_short_work_starts_no_worker(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 3600)
    assert dict(workers.spread(lambda _: os.getpid(), JOBS)) == dict.fromkeys(JOBS, os.getpid())


def test_every_job_is_done_once_in_other_processes():
    results = list(workers.spread(lambda _: os.getpid(), JOBS))
    assert sorted(job for job, _ in results) == sorted(JOBS)
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_a_dead_workers_jobs_are_done_by_the_parent():
    parent = os.getpid()
    results = dict(workers.spread(lambda job: os._exit(1) if job == "7" and os.getpid() != parent else job, JOBS))
    assert results == dict(zip(JOBS, JOBS, strict=True))


def test_stopping_early_leaves_no_worker():
    results = workers.spread(str.upper, JOBS)
    next(results)
    assert multiprocessing.active_children()
    results.close()
    assert multiprocessing.active_children() == []


def test_workers_start_on_different_folders_and_miss_none():
    sizes = {"src/a/deep": 9, "src/b": 8, "src/c": 1, "src": 2}
    jobs = [f"{folder}/{number}.sol" for folder, size in sizes.items() for number in range(size)]
    results = dict(workers.spread(lambda _: os.getpid(), jobs))
    assert sorted(results) == sorted(jobs)
    assert len({results["src/a/deep/0.sol"], results["src/b/0.sol"], os.getpid()}) == 3


def test_folders_that_are_tied_start_in_one_worker():
    jobs = [f"{folder}/{number}.sol" for folder, size in {"a": 9, "b": 8, "c": 7}.items() for number in range(size)]
    ties = {"b/0.sol": ["a/3.sol", "not/a/job.sol"]}
    results = dict(workers.spread(lambda _: os.getpid(), jobs, lambda job: ties.get(job, ())))
    assert sorted(results) == jobs
    assert len({results["b/0.sol"], results["c/0.sol"], os.getpid()}) == 3
