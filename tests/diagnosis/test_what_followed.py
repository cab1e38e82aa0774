"""A cancel beside a failure. The logs are written in the format."""

from tests.diagnosis.examples import job
from tests.diagnosis.step_outputs import CANCEL, DENIED, EXIT, step, work
from tests.support import fold


def test_a_cancel_follows_a_failure_beside_it():
    failed, cancelled = step("make", DENIED + EXIT), step("./collect", work(3) + CANCEL)
    for log in (job(failed, cancelled), job(cancelled) + job(failed)):
        failures = fold(log.encode()).outcome.failures
        assert failures[0].message == DENIED.strip()
        assert [f.role for f in failures if f.kind == "cancelled"] == ["symptom"]
