"""A cancel beside a failure. The logs are written in the format."""

import pytest

from tests.diagnosis.examples import job
from tests.diagnosis.step_outputs import CANCEL, DENIED, EXIT, step, work
from tests.jobs import raised
from tests.support import fold


def test_a_cancel_follows_a_failure_beside_it():
    failed, cancelled = step("make", DENIED + EXIT), step("./collect", work(3) + CANCEL)
    for log in (job(failed, cancelled), job(cancelled) + job(failed)):
        failures = fold(log.encode()).outcome.failures
        assert failures[0].message == DENIED.strip()
        assert [f.role for f in failures if f.kind == "cancelled"] == ["symptom"]


CRASHED_WORKER = """\
============================= test session starts ==============================
created: 2/2 workers
2 workers [3 items]

tests/test_jam.py::test_boil
tests/test_jam.py::test_stir
[gw1] node down: Not properly terminated
[gw1] [ 33%] FAILED tests/test_jam.py::test_stir

replacing crashed worker gw1
[gw0] [ 66%] PASSED tests/test_jam.py::test_boil
"""
TIME_LIMIT = "##[error]The action 'Test' has timed out after 5 minutes.\n"


@pytest.mark.parametrize("stop", [CANCEL, TIME_LIMIT])
@pytest.mark.parametrize(
    ("output", "says"), [(CRASHED_WORKER, "node down"), (raised("KeyError: 'jam'"), "KeyError")]
)
def test_a_stop_follows_the_crash_that_was_the_last_thing_before_it(output, says, stop):
    first, *rest = fold(job(step("pytest -n2", output + stop)).encode()).outcome.failures
    assert says in first.message
    assert [f.role for f in rest if f.message in stop] == ["symptom"]


def test_a_time_limit_leads_a_crash_that_the_run_went_on_from():
    log = job(step("pytest -n2", CRASHED_WORKER + work(30) + TIME_LIMIT))
    assert fold(log.encode()).outcome.failures[0].message in TIME_LIMIT
