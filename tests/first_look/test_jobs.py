"""A run's jobs while it is being folded."""

from logtui.first_look.jobs import jobs_so_far, red_sources
from logtui.model.jobs import JobStatus
from tests.first_look.test_look import BROKEN, END, QUIET, RED, START, indexed, looked
from tests.support import load

GREEN = START + QUIET + END
OTHER = b"till.c:40:1: error: unknown type name 'coin'\n"


def red(error):
    return START + QUIET + error + QUIET + RED + END


def test_red_jobs_have_their_final_reasons_and_the_rest_are_not_yet_green():
    log = indexed(GREEN, red(OTHER), red(BROKEN), red(BROKEN))
    run = looked(log)[0].run
    early = jobs_so_far(log, run)
    final = log.load().outcome
    assert red_sources(run) == {1, 2, 3}
    assert [job.status for job in early.jobs] == [JobStatus.UNFINISHED, *[JobStatus.FAILED] * 3]
    assert [job.name for job in early.jobs] == [job.name for job in final.jobs]
    assert [(f.job, f.line) for f in early.failures] == [(f.job, f.line) for f in final.failures]


def test_what_a_worker_has_found_replaces_the_glimpse():
    texts = [GREEN, GREEN, red(BROKEN)]
    log = indexed(*texts)
    run = looked(log)[0].run
    log.folding.landed = {0: load(GREEN).outcome, 1: load(START + OTHER + RED + END).outcome}
    passed, failed, _ = jobs_so_far(log, run).jobs
    assert (passed.status, failed.status) == (JobStatus.PASSED, JobStatus.FAILED)
    assert log.lines.locate(failed.failures[0].line) == (1, START.count(b"\n") + 1)


def test_one_job_is_no_run():
    assert looked(indexed(red(BROKEN)))[0].run is None
