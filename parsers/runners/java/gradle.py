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
from logtui.parsers.runners.base import seconds_in, tally
from logtui.parsers.runners.listing import ListingRunner, totals_of
from logtui.parsers.text.patterns import lazy

_RESULTS = {"PASSED": Status.PASSED, "FAILED": Status.FAILED, "SKIPPED": Status.SKIPPED}
_AFTER_REASON = lazy(r"$|at |Caused by:")


class GradleTests(ListingRunner):
    runner, title = "gradle", "gradle tests"
    signs = ("> Task :", ":test\n", ":test FAILED", ":testClasses", " tests completed, ")
    after_reason = _AFTER_REASON

    task = "test"

    def forget(self) -> None:
        super().forget()
        self.retries: Counter[str] = Counter()  # by task

    @on("> Task :", r"> Task (:\S++)( [A-Z-]++)?")
    def task_heading(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.task = match[1]
        if self.task.endswith((":test", "Test")) and match[2] in (None, " FAILED"):
            self.current_session(line.number)

    @on(
        tuple(_RESULTS),
        r"(?:Gradle Test Run :\S++ > )?+(?:Gradle Test Executor \d++ > )?+"
        rf"(\w[^>|:]{{0,300}}+(?<= )> .{{1,999}}?) ({'|'.join(_RESULTS)})(?: \(([\d.]++m?s)\))?$",
    )
    def row(self, line: Line, match: Match) -> None:
        at, status = line.number, _RESULTS[match[2]]
        self.current_session(at)
        task, test = self.file(self.task, at), self.tests.get(match[1])
        if test and self.tree.parent(test) != task:  # the same test, for another variant
            self.run, test = self.tree.new_run(), None
        if test and self.tree.status(test) is Status.FAILED:
            self.attempts.add_attempt(test, at)
            self.retries[self.task] += 1
        else:
            test = self.add_test(match[1], status, at, task)
        self.result(line, test, status, seconds_in(match[3]))
        if status is Status.FAILED:
            self.begin_body(line, self.attempts.latest(test))

    @on(("STANDARD_OUT", "STANDARD_ERROR", "STARTED"), r"\S.{0,999} (?:STANDARD_[A-Z]++|STARTED)$")
    def other_event(self, line: Line, match: Match) -> None:
        self.end_body(line.number)

    @on(" completed, ", r"(\d{1,9}) tests? completed(, \d++ failed.*)")
    def totals(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.current_session(line.number)
        task, counts = self.file(self.task, line.number), tally(match[2])
        retries, flaky = self.retries[self.task], self.tree.counts(task)[Status.FLAKY]
        run, failed = int(match[1]) - retries - flaky, counts.get("failed", 0) - retries
        self.settle_totals(totals_of(run, failed, counts.get("skipped", 0)), task)
        self.take(line, task)

    @on(("FAILURE: Build ", "BUILD "), r"FAILURE: Build |BUILD FAILED|BUILD (SUCCESSFUL)")
    def build_ends(self, line: Line, match: Match) -> None:
        """What went wrong may be no test, and a build may be set to ignore its failed tests."""
        self.end(line.number, Status.PASSED if match[1] else None)
