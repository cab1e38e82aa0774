"""What a document comes to: its verdict and its failures, likeliest cause first."""

from typing import NamedTuple

from logtui.model.attempts import AttemptResult
from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import Verdict


class Outcome(NamedTuple):
    verdict: Verdict
    failures: tuple[FailureLine, ...] = ()  # each has its `group` filled in
    jobs: tuple[JobResult, ...] = ()
    attempts: tuple[AttemptResult, ...] = ()  # none for a job that started once
