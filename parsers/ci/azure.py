"""Azure Pipelines.

    ##[section]Starting: Linux
    ##[section]Starting: Run tests
    ##[error]Bash exited with code '1'.
    ##[section]Finishing: Run tests
    ##[section]Finishing: Linux

A job is marked like a step, and wraps its steps. The log of a single step has no job around it.
"""

from logtui.model import kinds
from logtui.model.status import Kind, Status
from logtui.parsers.ci.system import CiSystem, stated
from logtui.parsers.engine.rules import Line, Match, on


class Azure(CiSystem):
    failed_before = False  # a step before the open one has failed

    @on("##[section]Starting: ", r"##\[section\]Starting: (.*)")
    def starting(self, line: Line, match: Match) -> bool:
        if self.step and self.job == self.scope.root:
            self.tree.kinds.put(self.step, Kind.JOB)
            self.job, self.step, self.failed = self.step, 0, False
        self.failed_before = self.failed
        self.begin_step(match[1].strip(), line.number)
        return True

    @on("##[section]Finishing: ", r"##\[section\]Finishing: (.*)")
    def finishing(self, line: Line, match: Match) -> bool:
        self.scope.close_inside(self.current, line.number)
        if self.step:
            self.end_step(line.number + 1)
        elif self.job != self.scope.root and match[1].strip() == self.tree.name(self.job):
            self.end_job()
            self.scope.close(self.job, line.number + 1)
            self.job = self.scope.root
        return True

    @on("##[error]", r"##\[error\](?P<why>.*)")
    def error(self, line: Line, match: Match) -> None:
        if stated(line.number, match["why"]).kind != kinds.ANNOTATION:
            self.scope.close_inside(self.current, line.number)
        self.step_fails(line, match)

    @on("##[warning]RetryHelper ", r"##\[warning\]RetryHelper encountered .*will retry")
    def retrying(self, line: Line, match: Match) -> None:
        """With `retryCountOnTaskFailure`, only the last attempt decides."""
        if self.step:
            self.tree.set_status(self.step, Status.UNFINISHED)
            self.failed = self.failed_before

    def closed(self, group: int, at: int) -> None:
        if self.scope.at_end and group == self.job and self.failed:
            self.end_job()
