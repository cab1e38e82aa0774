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

from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import status_of, totals_in
from logtui.parsers.text.patterns import lazy

_ASSEMBLY = r"from \S+\.(?:dll|exe) "


class DotnetTest(Runner):
    runner, title = "dotnet", "dotnet test"
    reason_follows_row = True
    before_reason = lazy(rf"Error Message:|{_ASSEMBLY}|Test method \S++ threw exception:$")
    after_reason = lazy(rf"Stack Trace:|at \S++|Standard \w++ Messages:|-*+\^$|{_ASSEMBLY}")

    def forget(self) -> None:
        super().forget()
        self.running = 0  # projects that have yet to print their totals
        self.tries = 1  # with `--retry-failed-tests`, the most that any project has had

    @on("Test run for ", r"(Test run for) .+\.(?:dll|exe) ?\(()")
    @on("Starting test execution", r"()Starting test execution()")
    @on("Running tests from ", r"()(?:\(try (\d{1,4})\) )?Running tests from .+\.dll \(")
    def header(self, line: Line, match: Match) -> None:
        self.begin_unless_current(line.number)
        if match[1]:
            self.running += 1
        self.tries = max(self.tries, int(match[2] or 1))
        self.tree.set_status(self.session, Status.UNFINISHED)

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
        status = status_of(match[1])
        test = self.test_again(match[2], status, line.number, retry=self.tries > 1)
        self.result(line, test, status, match[3])
        if status is Status.FAILED:
            self.tree.set_status(self.session, Status.FAILED)

    @on("test run was aborted", r"The active test run was aborted\. Reason: (.+)")
    def aborted(self, line: Line, match: Match) -> None:
        if self.is_current():
            self.stray_error(line, "abort", Status.CRASHED, says=match[1])

    @on("!  - Failed: ", r"(Passed|Failed|Skipped)! ++- (Failed: .+)")
    @on("Test Run ", r"Test Run (Successful|Failed|Aborted)\.()$")
    @on("Test run summary: ", r"Test run summary: (Passed|Failed|Aborted)()")
    @on("Test summary: ", r"Test summary: ()(total: .+)")
    @on(("No test is available", "No test matches"), r"No test (is available|matches the given)()")
    def project_ends(self, line: Line, match: Match) -> None:
        self.begin_unless_current(line.number)
        self.end_body(line.number)
        self.take(line, self.session)
        self.end(line.number + 1)
        self.stop, self.running = line.number + 1, max(self.running - 1, 0)
        self.red |= match[1] in ("Failed", "Aborted")
        if self.tries > 1:
            self.passed_unseen(self.tries)
        self._add_up(match[2])

    @on(
        ("assed: ", "ailed: ", "kipped: ", "succeeded: ", "otal", "duration: "),
        r"(?i) *+(?:((?:passed|failed|skipped|succeeded): ++\d++)|(?:total[ a-z]*|duration): +\d)",
    )
    def total_row(self, line: Line, match: Match) -> None:
        if self.trail(line):
            self._add_up(match[1])

    def _add_up(self, counts: str | None) -> None:
        if counts:
            self.totals.update(totals_in(counts))
            self.settle_totals(+self.totals)
        outcome = self.outcome()
        if outcome is Status.PASSED and (self.running or not self.totals):
            outcome = Status.UNFINISHED if self.running else Status.NONE
        self.tree.set_status(self.session, outcome)
