"""What a document comes to: its verdict and its failures, likeliest cause first."""

from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import Verdict


class AttemptResult(NamedTuple):
    """One start of a job that was restarted or requeued."""

    verdict: Verdict
    lines: range  # in the source that shows its restart, or else in the first of its own sources
    step: int | None = None  # the last that it reached
    step_line: int | None = None
    failure: FailureLine | None = None  # what ended it
    parent: int | None = None  # the group that holds its lines, if it shares that with the others


class Outcome(NamedTuple):
    verdict: Verdict
    failures: tuple[FailureLine, ...] = ()  # each has its `group` filled in
    jobs: tuple[JobResult, ...] = ()
    attempts: tuple[AttemptResult, ...] = ()  # none for a job that started once
    failed_in_silence: frozenset[int] = frozenset()  # groups whose failure no line states
