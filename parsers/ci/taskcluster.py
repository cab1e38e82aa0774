"""Taskcluster, and the result lines of Mozilla's test harnesses, which run under it.

    [taskcluster 2026-01-02 03:04:05.678Z] === Task Starting ===
    [task 2026-01-02T03:04:06.000Z] 03:04:06  INFO - TEST-UNEXPECTED-FAIL | cart.js | 2 is not 3
    [taskcluster 2026-01-02 03:04:07.000Z] === Task Finished ===
    [taskcluster 2026-01-02 03:04:08.000Z] Unsuccessful task run with exit code: 1 completed in 3 s

That last line is docker-worker's. generic-worker prints `Exit Code: 1` after each command, and
its reasons for stopping a task behind `[taskcluster:error]`.
"""

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.ci.system import CiSystem, stated
from logtui.parsers.engine.rules import Line, Match, on, rule

# A broken build can fail every test of a suite.
MAX_UNEXPECTED = 50

_UNEXPECTED = "The test harness did not expect this result."
_WORKER = r"\[taskcluster [^\]]{1,40}+\] ++"
_EXIT = rf"{_WORKER}(?P<why>(?:Exit Code|\w++ task run with exit code): (-?\w{{1,12}}))"


class Taskcluster(CiSystem):
    rules = (
        rule(CiSystem.job_begins, "] Task ID: ", rf"{_WORKER}Task ID: ", raw=True),
        rule(CiSystem.job_begins, "=== Task Starting", rf"{_WORKER}=== Task Starting", raw=True),
    )
    exited_well = False
    unexpected = 0  # results so far

    @on(("Exit Code: ", " task run with exit code"), _EXIT, raw=True)
    def exited(self, line: Line, match: Match) -> None:
        self.scope.close_inside(self.job, line.number)
        self.exited_well = match[2] == "0"
        if not self.exited_well:
            self.step_fails(line, match)
        if "task run" in match["why"]:
            self.end_job()

    @on("=== Task Finished", rf"{_WORKER}=== Task Finished", raw=True)
    def finished(self, line: Line, match: Match) -> None:
        if self.exited_well or self.failed:
            self.end_job()

    @on("[taskcluster:error] ", raw=True)
    def error(self, line: Line, match: Match) -> None:
        """After a failed command, the worker goes on to complain of the missing artifacts."""
        message = line.text.removeprefix(match[0])
        if not self.failed or stated(line.number, message).kind == kinds.TIMEOUT:
            self.fail(self.job, line.number, message)

    @on("TEST-UNEXPECTED-", r"TEST-UNEXPECTED-[A-Z_-]{1,24}+ \| ", anywhere=True)
    @on("PROCESS-CRASH | ", anywhere=True)
    def unexpected_result(self, line: Line, match: Match) -> None:
        self.unexpected += 1
        if self.unexpected <= MAX_UNEXPECTED and self.tree.status(self.job) is not Status.PASSED:
            failure = FailureLine(line.number, line.text[match.start() :], kinds.TEST_FAILURE)
            self.tree.report(failure._replace(weight=weights.REASON, evidence=_UNEXPECTED))
