"""The statuses of tests and groups, the kinds of group, and the verdicts of a log."""

from enum import IntEnum, StrEnum


class Status(IntEnum):
    NONE = 0
    PASSED = 1
    FAILED = 2
    ERROR = 3
    CRASHED = 4
    SKIPPED = 5
    XFAILED = 6
    XPASSED = 7
    FLAKY = 8
    UNFINISHED = 9

    @property
    def label(self) -> str:
        return self.name.lower()


STATUSES = tuple(Status)
BAD = frozenset({Status.FAILED, Status.ERROR, Status.CRASHED})
TROUBLE = BAD | {Status.FLAKY, Status.UNFINISHED}


class Kind(IntEnum):
    ROOT = 0
    SOURCE = 1  # one file or stream
    JOB = 2
    STEP = 3
    SECTION = 4  # any other fold: a `##[group]`, a runner's session, a summary
    FILE = 5  # one run of a test file, package, class or binary
    TEST = 6
    ATTEMPT = 7
    BLOCK = 8  # one process's traceback, backtrace or warning
    ALIKE = 9  # identical blocks


KINDS = tuple(Kind)


class Verdict(StrEnum):
    FAILED = "failed"
    PASSED = "passed"
    INCOMPLETE = "incomplete"
    UNKNOWN = "unknown"
