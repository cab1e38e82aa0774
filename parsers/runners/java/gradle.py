"""The tests of a Gradle build.

    > Task :shop:test
    CartTest > tax FAILED
        java.lang.AssertionError at CartTest.java:5
    4 tests completed, 1 failed, 1 skipped
    FAILURE: Build failed with an exception.

By default only failed tests are named, and only a task that has some prints its totals. A task's
heading is printed again whenever its output resumes. Each retry counts in the totals.
"""

from collections import Counter

from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import seconds_in, status_of, totals_in
from logtui.parsers.text.patterns import lazy


class GradleTests(Runner):
    runner, title = "gradle", "gradle tests"
    reason_follows_row = True
    after_reason = lazy(r"$|at |Caused by:")
    rules = (table.divider(("STANDARD_", "STARTED"), r"\S.{0,999} (?:STANDARD_[A-Z]++|STARTED)$"),)

    task = "test"

    def forget(self) -> None:
        super().forget()
        self.retries: Counter[str] = Counter()  # by task

    @on("> Task :", r"> Task (:\S++)( [A-Z-]++)?")
    def task_heading(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.task = match[1]
        if self.task.endswith((":test", "Test")) and match[2] in (None, " FAILED"):
            self.begin_unless_open(line.number)

    @on(
        ("PASSED", "FAILED", "SKIPPED"),
        r"(?:Gradle Test Run :\S++ > )?+(?:Gradle Test Executor \d++ > )?+"
        r"(\w[^>|:]{0,300}+(?<= )> .{1,999}?) (PASSED|FAILED|SKIPPED)(?: \(([\d.]++m?s)\))?$",
    )
    def row(self, line: Line, match: Match) -> None:
        at, status = line.number, status_of(match[2])
        self.begin_unless_open(at)
        test = self.test_again(match[1], status, at, self.file(self.task, at))
        if self.result(line, test, status, seconds_in(match[3])) != test:
            self.retries[self.task] += 1

    @on(" completed, ", r"\d++ tests? completed, \d++ failed.*")
    def totals(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.begin_unless_open(line.number)
        task, totals = self.file(self.task, line.number), totals_in(match[0])
        totals[Status.FAILED] -= self.retries[self.task]
        self.settle_totals(totals, task)
        self.take(line, task)

    @on(("FAILURE: Build ", "BUILD "), r"FAILURE: Build |BUILD FAILED|BUILD (SUCCESSFUL)")
    def build_ends(self, line: Line, match: Match) -> None:
        """What went wrong may be no test, and a build may be set to ignore its failed tests."""
        self.end(line.number, Status.PASSED if match[1] else None)
