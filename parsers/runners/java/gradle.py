"""The tests of a Gradle build.

    > Task :shop:test
    CartTest > tax FAILED
        java.lang.AssertionError at CartTest.java:5
    4 tests completed, 1 failed, 1 skipped
    FAILURE: Build failed with an exception.

By default only failed tests are named, and only a task that has some prints its totals. A task's
heading is printed again whenever its output resumes. Each retry counts in the totals.
"""

from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import totals_in
from logtui.parsers.text.patterns import lazy

_ROW = (
    r"(?:Gradle Test Run :\S++ > )?+(?:Gradle Test Executor \d++ > )?+"
    r"(?P<name>\w[^>|:]{0,300}+(?<= )> .{1,999}?) (?P<status>PASSED|FAILED|SKIPPED)"
    r"(?: \((?P<took>[\d.]++m?s)\))?$"
)


class GradleTests(Runner):
    runner, title = "gradle", "gradle tests"
    file_name = "test"  # the task
    reason_follows_row = True
    after_reason = lazy(r"$|at |Caused by:")
    rules = (
        table.divider(("STANDARD_", "STARTED"), r"\S.{0,999} (?:STANDARD_[A-Z]++|STARTED)$"),
        table.row(("PASSED", "FAILED", "SKIPPED"), _ROW, when=None),
    )

    @on("> Task :", r"> Task (:\S++)( [A-Z-]++)?")
    def task_heading(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.file_name = match[1]
        if match[1].endswith((":test", "Test")) and match[2] in (None, " FAILED"):
            self.carry_on(line.number)

    @on(" completed, ", r"\d++ tests? completed, \d++ failed.*")
    def task_totals(self, line: Line, match: Match) -> None:
        self.carry_on(line.number)
        task, totals = self.file(self.file_name, line.number), totals_in(match[0])
        for test in self.tree.children(task).tolist():
            totals[Status.FAILED] -= self.tree.attempts.get(test, 1) - 1
        self.settle_totals(totals, task)
        self.take(line, task)

    @on(("FAILURE: Build ", "BUILD "), r"FAILURE: Build |BUILD FAILED|BUILD (SUCCESSFUL)")
    def build_ends(self, line: Line, match: Match) -> None:
        """What went wrong may be no test, and a build may be set to ignore its failed tests."""
        self.end(line.number, Status.PASSED if match[1] else None)
