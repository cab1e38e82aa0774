"""googletest.

    [==========] Running 2 tests from 1 test suite.
    [----------] 2 tests from Ring
    [ RUN      ] Ring.Wraps
    [       OK ] Ring.Wraps (0 ms)
    [ RUN      ] Ring.Full
    ring_test.cc:9: Failure
    Value of: ring.full()
    [  FAILED  ] Ring.Full (1 ms)
    [==========] 2 tests from 1 test suite ran. (1 ms total)
    [  PASSED  ] 1 test.
    [  FAILED  ] 1 test, listed below:
    [  FAILED  ] Ring.Full

A test that dies has only its RUN line. `--gtest_brief` prints only failures and the totals.
"""

from logtui.model import weights
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.bodies import FailureBody
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.table import in_session
from logtui.parsers.runners.tool import PastLine, past_lines
from logtui.parsers.runners.words import status_of
from logtui.parsers.text.patterns import lazy

_HEADING = r"(?:\S{1,500}:\d{1,9}|unknown file): Failure\s*$"
FAILURE_HEADING = lazy(_HEADING)
# How far above a brief result its message is looked for.
BRIEF_LINES = 50

_TOOK = lazy(r" \((\d{1,12}) ms\)\s*$")
_TOTAL_TIME = r"(?: \((?P<took>\d{1,12} ms) total\))?"
_DEATH = lazy(r"(?:Segmentation fault|Aborted|\(core dumped\))\s*$|\(core dumped\) ")


class GoogleTest(Runner):
    runner, title = "gtest", "googletest"
    before_reason = lazy(r"Failed$")  # FAIL() prints it
    after_reason = lazy(r"$|\[ |With diff:|Google Test trace:|Stack trace:")
    rules = (
        table.header("[==========]", r"\[=+\] Running \d{1,9} tests? from "),
        table.trailer((" FAILED TEST", " DISABLED TEST"), r" *\d++ FAILED TEST| *YOU HAVE \d"),
    )

    running: tuple[str, int] | None = None  # a test and its name
    died = False
    last_result = -1

    @in_session("[----------]", rf"\[-+\] \d{{1,9}} tests? from ([^\s,]++){_TOTAL_TIME}")
    def suite_rule(self, line: Line, match: Match) -> None:
        suite = self._suite(match[1], line.number)
        self.scope.focus(suite, line.number)
        if match["took"]:
            self.time(suite, match["took"])
            self.scope.focus(self.session, line.number + 1)

    @on("[ RUN ", r"\[ RUN +\] (\S++)")
    def test_begins(self, line: Line, match: Match) -> None:
        if self.summary:
            self.end(line.number)
        self._leave_test(line.number)
        self._enter_test(match[1], line.number)

    @in_session(": Failure", _HEADING)
    def heading(self, line: Line, match: Match) -> None:
        self.await_reason(line, None, "assertion", weights.REASON)

    @in_session("): error: ", r"\S{1,500}\(\d{1,9}\): error: \S.*")
    def visual_c_heading(self, line: Line, match: Match) -> None:
        self.explain(line, "assertion")

    @on(": Skipped", r"\S{1,500}:\d{1,9}: Skipped\s*$")
    def skipped(self, line: Line, match: Match) -> None:
        if self.running:
            self.tree.set_status(self.running[1], Status.SKIPPED)
            self.await_reason(line, self.running[1], "skip", weights.REASON)

    @on(
        (" OK ]", " FAILED  ]", " FAILED ]", " SKIPPED ]"),
        r"\[ {1,7}(OK|FAILED|SKIPPED) {1,2}\] ([^\s,.]{1,999}+\.[^\s,]{1,999}+)",
        anywhere=True,
    )
    def row(self, line: Line, match: Match) -> None:
        name, took = match[2], _TOOK.search(line.text[-30:])
        self.report_reason(line.number)
        if self.running and self.running[0] == name:
            test = self.running[1]
        elif self.running or (self.is_open and self.summary) or match.start() or not took:
            return
        else:
            test = self._brief_test(name, line)
        self.running, self.last_result = None, line.number
        self.scope.close(test, line.number + 1, status_of(match[1]))
        self.scope.focus(self.tree.parent(test), line.number + 1)
        if took:
            self.tree.set_duration(test, int(took[1]) / 1000)

    @on(("Segmentation fault", "Aborted", "(core dumped)"), r"")
    def death(self, line: Line, match: Match) -> None:
        if self.running and _DEATH.search(line.text[-60:]):
            self.died = True
            self.explain(line, "crash", weights.HINT, self.running[1])

    @on("[==========]", rf"\[=+\] \d{{1,9}} tests? from .{{1,40}} ran\.{_TOTAL_TIME}")
    def summary_begins(self, line: Line, match: Match) -> None:
        self._leave_test(line.number)
        self.begin_summary(line.number)
        self.time(self.session, match["took"])

    @in_session(" PASSED ", r"\[ +PASSED +\] (\d{1,9}) tests?\.")
    def passed_total(self, line: Line, match: Match) -> None:
        if self.summary:
            self.conclude(line, {Status.PASSED: int(match[1])})

    @on((" FAILED ", " SKIPPED "), r"\[ +(FAILED|SKIPPED) +\] (?:(\d{1,9}) tests?\b)?")
    def listed(self, line: Line, match: Match) -> None:
        if not self.trail(line):
            return
        if match[2]:
            self.settle_totals({status_of(match[1]): int(match[2])})
        if match[1] == "FAILED":  # also a suite's set-up, which fails no test
            self.fail_run()

    def closed(self, group: int, at: int) -> None:
        if self.running and group == self.running[1]:
            self.running = None
            if self.died or not self.scope.at_end:
                self.tree.set_status(group, Status.CRASHED)
        super().closed(group, at)

    def _suite(self, name: str, at: int) -> int:
        """With `--gtest_repeat`, one that comes again is a new one."""
        self.begin_unless_open(at)
        if name not in self.files:
            self.files.clear()
        return self.file(name, at)

    def _enter_test(self, name: str, at: int) -> int:
        suite = self._suite(name.partition(".")[0], at)
        test = self.tree.add_test(suite, at, name, self.run, Status.UNFINISHED)
        self.running, self.died = (name, test), False
        self.scope.enter(self, test, at)
        return test

    def _leave_test(self, at: int) -> None:
        if self.running:
            self.scope.close(self.running[1], at)

    def _brief_test(self, name: str, line: Line) -> int:
        """With no RUN line, a test's output is known only by coming before its result."""
        owner, at = self.scope.owner, line.number
        test = self._enter_test(name, at)
        above = past_lines(self.scope, max(self.last_result, at - BRIEF_LINES) + 1, at)
        if headings := [number for number, text in above if FAILURE_HEADING.match(text)]:
            self.adopt(headings[-1], at, owner, test)
            self.body = FailureBody(
                (None,), PastLine(headings[-1], ""), "assertion", weights.REASON
            )
            self.report_reason(at)
        return test
