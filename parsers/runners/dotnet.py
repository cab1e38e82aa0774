"""`dotnet test`, which prints MSTest, xUnit and NUnit alike.

    Test run for /src/Shop.Tests.dll (.NETCoreApp,Version=v10.0)
      Failed Shop.CartTests.Pay [21 ms]
      Error Message:
       System.InvalidOperationException : no card
      Stack Trace:
    Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 22 ms

With more verbosity, the totals are rows under `Test Run Failed.`. Microsoft.Testing.Platform prints
`failed Pay (21ms)`, and its rows under `Test run summary: Failed!`. A solution's projects run at
once and their results do not say whose they are, so they make one session, whose totals add up.
"""

from collections import Counter

from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import seconds_in
from logtui.parsers.runners.listing import BodyLine, ListingRunner
from logtui.parsers.text.patterns import lazy

_RESULTS = {
    **dict.fromkeys(("passed", "succeeded"), Status.PASSED),
    "failed": Status.FAILED,
    "skipped": Status.SKIPPED,
}
_COUNT = lazy(r"\b([A-Za-z]{6,9}+): {1,9}+(\d{1,9})")
_BEFORE_REASON = lazy(r"Error Message:|from \S+\.(?:dll|exe) |Test method \S++ threw exception:$")
_AFTER_REASON = lazy(r"Stack Trace:|at \S++|Standard \w++ Messages:|-*+\^$|from \S+\.(?:dll|exe) ")


class DotnetTest(ListingRunner):
    runner, title = "dotnet", "dotnet test"
    signs = (
        *("Test run for ", "Starting test execution", "Running tests from "),
        *("!  - Failed: ", "Test run summary: ", "Test summary: total: "),
    )
    before_reason, after_reason = _BEFORE_REASON, _AFTER_REASON

    def forget(self) -> None:
        super().forget()
        self.running = 0  # projects that have yet to print their totals
        self.tries = 1  # with `--retry-failed-tests`, the most that any project has had
        self.sums: Counter[Status] = Counter()

    @on(
        ("Test run for ", "Starting test execution", "Running tests from "),
        r"(Test run for) .+\.(?:dll|exe) ?\(|Starting test execution"
        r"|(?:\(try (\d{1,4})\) )?Running tests from .+\.dll \(",
    )
    def header(self, line: Line, match: Match) -> None:
        if not self.is_current():
            self.begin(line.number)
        if match[1]:
            self.running += 1
        self.tries = max(self.tries, int(match[2] or 1))
        self.tree.set_status(self.home, Status.UNFINISHED)

    @on(
        ("Passed ", "Failed ", "Skipped "),
        r" *+(Passed|Failed|Skipped) (\S.{0,999}?) \[((?:< )?\d[\d hms]{1,20})\]$",
    )
    @on(
        ("passed", "failed", "skipped"),
        r"(passed|failed|skipped) (?:\(canceled\) )?(?:\(try \d++\) )?"
        r"(\S.{0,999}?) \((\d[\d hms]{1,20}s)\)$",
    )
    @on("Skipped ", r"  (Skipped) ([\w.]++(?:\(.*\))?)()$")
    def row(self, line: Line, match: Match) -> None:
        if not self.is_current():
            return
        status = _RESULTS[match[1].lower()]
        test = self.tests.get(match[2])
        if test and self.tries > 1 and self.tree.status(test) is Status.FAILED:
            self.attempts.add_attempt(test, line.number)
        else:
            if test:  # for another framework
                self.run = self.tree.new_run()
            test = self.tests[match[2]] = self.tree.add_test(
                self.home, line.number, match[2], self.run, status
            )
        self.result(line, test, status, seconds_in(match[3]))
        if status is Status.FAILED:
            self.tree.set_status(self.home, Status.FAILED)
            self.begin_body(line, self.attempts.latest(test))

    @on("test run was aborted", r"The active test run was aborted\. Reason: (.+)")
    def aborted(self, line: Line, match: Match) -> None:
        if self.is_current():
            self.end_body(line.number)
            self.fail_run()
            crash = self.tree.add(Kind.SECTION, self.home, line.number, "abort", Status.CRASHED)
            self.begin_body(line, crash)
            self.body.append(BodyLine(line.number, match[1]))

    @on("!  - Failed: ", r"(Passed|Failed|Skipped)! ++- (Failed: .+)")
    @on("Test Run ", r"Test Run (Successful|Failed|Aborted)\.()$")
    @on("Test run summary: ", r"Test run summary: (Passed|Failed|Aborted)()")
    @on("Test summary: ", r"Test summary: ()(total: .+)")
    @on(("No test is available", "No test matches"), r"No test (is available|matches the given)()")
    def project_ends(self, line: Line, match: Match) -> None:
        if not self.is_current():
            self.begin(line.number)
        self.end_body(line.number)
        self.take(line, self.home)
        self.end_footer(line, self.home, None)
        self.red |= match[1] in ("Failed", "Aborted")
        for test in self.tests.values() if self.tries > 1 else ():
            failed = self.tree.status(test) is Status.FAILED
            if failed and self.tree.attempts.get(test, 1) < self.tries:
                self.attempts.passed_unseen(test)
        self.running = max(self.running - 1, 0)
        self._add_up(match[2])

    @on(
        ("otal", "assed: ", "ailed: ", "kipped: ", "succeeded: ", "duration: "),
        r"(?i) *+(?:total(?: tests| time)?|passed|failed|skipped|succeeded|duration): ++\d.*",
    )
    def total_row(self, line: Line, match: Match) -> None:
        if self.trail(line) is not None:
            self._add_up(match[0])

    def _add_up(self, text: str) -> None:
        for word, count in _COUNT.findall(text):
            if status := _RESULTS.get(word.lower()):
                self.sums[status] += int(count)
        flaky = Counter({Status.PASSED: self.tree.counts(self.home)[Status.FLAKY]})
        self.settle_counts(self.home, self.sums - flaky)
        outcome = self.outcome()
        if outcome is Status.PASSED and self.running:
            outcome = Status.UNFINISHED
        elif outcome is Status.PASSED and not self.sums:
            outcome = Status.NONE
        self.tree.set_status(self.home, outcome)
