"""The jobs of a run: what the CI system says of each, and what each comes to."""

import re
from enum import StrEnum
from typing import NamedTuple

from logtui.model.failure import FailureLine

# In a run's ZIP, counted in UTF-16.
MAX_FILE_NAME = 90


class JobStatus(StrEnum):
    """Worst first."""

    FAILED = "failed"
    CANCELLED = "cancelled"
    UNFINISHED = "unfinished"
    UNKNOWN = "unknown"
    PASSED = "passed"
    SKIPPED = "skipped"


class StatedStep(NamedTuple):
    name: str
    status: JobStatus
    began: float  # seconds since 1970, rounded down
    ended: float


class StatedJob(NamedTuple):
    """That a source is one job's log, and what is known of the job from outside that log."""

    status: JobStatus = JobStatus.UNKNOWN  # which leaves it to the log
    steps: tuple[StatedStep, ...] = ()
    timed_out: bool = False
    seconds: float | None = None
    missing: str = ""  # why its log cannot be had


class JobResult(NamedTuple):
    name: str
    source: int
    groups: tuple[int, ...]  # one, or a source for each rank, or none while it has no line
    stated: StatedJob | None = None
    status: JobStatus = JobStatus.UNKNOWN
    failures: tuple[FailureLine, ...] = ()  # likeliest cause first

    @property
    def log_missing(self) -> bool:
        return bool(self.stated and self.stated.missing)


def as_file_name(name: str) -> str:
    """What is left of a job's name, however GitHub's ZIP drops or replaces its odd characters."""
    units = re.sub("[/:]", "", name).encode("utf-16-le", "replace")[: 2 * MAX_FILE_NAME]
    return re.sub(r'[\s_"<>|*?\\\ufffd]', "", units.decode("utf-16-le", "ignore"))
