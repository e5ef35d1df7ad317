import threading

import pytest

from bpe_viz import BpeVizError
from tests.support.waiting import until


@pytest.fixture
def jobs(workspace):
    return workspace.jobs


def test_work_runs_elsewhere_and_its_result_arrives_here(jobs):
    threads = []
    jobs.submit(
        "a",
        lambda _: threading.current_thread(),
        lambda worker: threads.extend((worker, threading.current_thread())),
    )
    until(lambda: threads)
    assert threads[0] is not threads[1] is threading.main_thread()


def test_the_newest_job_of_a_kind_wins_even_if_it_ends_first(jobs):
    started, release, results = threading.Event(), threading.Event(), []
    jobs.submit("a", lambda _: started.set() or release.wait(60), results.append)
    until(started.is_set)
    old = jobs.current("a")
    jobs.submit("a", lambda _: "new", results.append)
    jobs.submit("b", lambda _: "other", results.append)
    until(lambda: len(results) == 2)
    release.set()
    until(lambda: not jobs.busy)
    assert sorted(results) == ["new", "other"]
    assert old.cancelled


def test_a_dropped_job_stops_at_its_next_check_and_says_nothing(jobs):
    results = []

    def endless(job):
        while True:
            job.report("Working")

    jobs.submit("a", endless, results.append, results.append, shown=True)
    until(lambda: jobs.shown.progress)
    assert jobs.shown.progress.label == "Working"
    jobs.drop("a")
    until(lambda: not jobs.busy)
    assert (results, jobs.shown) == ([], None)


@pytest.mark.parametrize(
    ("error", "said"), [(BpeVizError("Bad input."), "Bad input."), (MemoryError(), "not enough")]
)
def test_a_failure_goes_to_its_owner_or_else_to_the_user(session, jobs, error, said):
    def fail(_):
        raise error

    own = []
    jobs.submit("a", fail, print, own.append)
    jobs.submit("b", fail, print)
    until(lambda: not jobs.busy)
    assert [said in str(found) for found in (*own, *session.failures)] == [True, True]


def test_nothing_starts_after_shutdown(jobs):
    jobs.shutdown()
    jobs.submit("a", print, print)
    assert not jobs.busy


def test_a_job_that_was_running_at_shutdown_is_not_waited_for(jobs):
    started, ended = threading.Event(), threading.Event()
    jobs.submit("a", lambda _: (started.set(), ended.wait()), print)
    until(started.is_set)
    ended.set()
    jobs.shutdown()
    assert not jobs.busy
