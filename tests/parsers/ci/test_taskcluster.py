"""The logs are written in the format."""

import pytest

from tests.support import causes, fold

WORKER = "[taskcluster 2026-01-02 03:04:05.678Z] "
START = f"{WORKER}=== Task Starting ===\n"
FINISHED = f"{WORKER}=== Task Finished ===\n"
RESULT = "TEST-UNEXPECTED-FAIL | cart.js | 2 is not 3"
TEST = f"[task 2026-01-02T03:04:06.000Z] 03:04:06     INFO - {RESULT}\n"


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        (f"{FINISHED}{WORKER}Successful task run with exit code: 0 completed in 3 s\n", "passed"),
        (f"{FINISHED}{WORKER}Unsuccessful task run with exit code: 1 completed in 3 s\n", "failed"),
        (f"{WORKER}   Exit Code: 0\n{FINISHED}", "passed"),
        (f"{WORKER}   Exit Code: 2\n{FINISHED}[taskcluster:error] exit status 2\n", "failed"),
        (f"{WORKER}   Exit Code: 0\n{FINISHED}[taskcluster:error] no such artifact\n", "failed"),
        (FINISHED, "incomplete"),
    ],
)
def test_the_worker_gives_the_verdict(ending, verdict):
    log = fold(START + TEST + ending)
    assert log.outcome.verdict == verdict
    assert causes(log)[:1] == [(2, RESULT)] * (verdict == "failed")


def test_a_time_out_comes_before_the_test_that_it_stopped():
    log = fold(START + TEST + "[taskcluster:error] Task timeout after 60 seconds.\n")
    assert causes(log)[0] == (3, "Task timeout after 60 seconds.")
