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
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.bodies import FailureBody
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.tool import past_lines
from logtui.parsers.runners.words import status_of
from logtui.parsers.text.patterns import lazy

_HEADING = r"(?:\S{1,500}:\d{1,9}|unknown file): Failure\s*$"
FAILURE_HEADING = lazy(_HEADING)
# How far above a brief result its message is looked for.
BRIEF_LINES = 50

_TOOK = lazy(r" \((\d{1,9} ms)\)\s*$")
_TOTAL_TIME = r"(?: \((?P<took>\d{1,12} ms) total\))?"
_DEATH = lazy(r"(?:Segmentation fault|Aborted|\(core dumped\))\s*$|\(core dumped\) ")


class GoogleTest(Runner):
    runner, title = "gtest", "googletest"
    before_reason = lazy(r"Failed$")  # FAIL() prints it
    after_reason = lazy(r"$|\[ |With diff:|Google Test trace:|Stack trace:")
    rules = (
        table.header("[==========]", r"\[=+\] Running \d{1,9} tests? from "),
        table.summary("[==========]", rf"\[=+\] \d++ tests? from .{{1,40}} ran\.{_TOTAL_TIME}"),
        table.trailer((" FAILED TEST", " DISABLED TEST"), r" *\d++ FAILED TEST| *YOU HAVE \d"),
        table.totals(
            " PASSED ", r"\[ +PASSED +\] (?P<counts>\d++ tests?)\.", when=table.in_summary
        ),
    )

    running = 0  # a test
    died = False
    last_result = -1

    @table.in_session("[----------]", rf"\[-+\] \d{{1,9}} tests? from ([^\s,]++){_TOTAL_TIME}")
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
        self._enter_test(match[1], line.number)

    @table.in_session(": Failure", _HEADING)
    def heading(self, line: Line, match: Match) -> None:
        self.await_reason(FailureBody(line.number, kind="assertion"))

    @table.in_session("): error: ", r"\S{1,500}\(\d{1,9}\): error: \S.*")
    def visual_c_heading(self, line: Line, match: Match) -> None:
        self.explain(line, "assertion")

    @on(": Skipped", r"\S{1,500}:\d{1,9}: Skipped\s*$", when=lambda self: self.running)
    def skipped(self, line: Line, match: Match) -> None:
        self.tree.set_status(self.running, Status.SKIPPED)
        self.await_reason(FailureBody(line.number, (self.running,)))

    @on(
        (" OK ]", " FAILED  ]", " FAILED ]", " SKIPPED ]"),
        r"\[ {1,7}(OK|FAILED|SKIPPED) {1,2}\] ([^\s,.]{1,999}+\.[^\s,]{1,999}+)",
        anywhere=True,
    )
    def row(self, line: Line, match: Match) -> None:
        name, took = match[2], _TOOK.search(line.text[-30:])
        self.report_reason(line.number)
        if took and not (self.running or match.start() or table.in_summary(self)):
            self._enter_brief_test(name, line.number)
        test = self.running
        if test and self.tree.name(test) == name:
            self.running, self.last_result = 0, line.number
            self.scope.close(test, line.number + 1, status_of(match[1]))
            self.scope.focus(self.tree.parent(test), line.number + 1)
            self.time(test, took and took[1])

    @on(("Segmentation fault", "Aborted", "(core dumped)"), "")
    def death(self, line: Line, match: Match) -> None:
        if self.running and _DEATH.search(line.text[-60:]):
            self.died = True
            self.explain(line, "crash", weights.HINT, self.running)

    @on((" FAILED ", " SKIPPED "), r"\[ +(FAILED|SKIPPED) +\] (?:(\d{1,9}) tests?\b)?")
    def listed(self, line: Line, match: Match) -> None:
        if not self.trail(line):
            return
        if match[2]:
            self.settle_totals({status_of(match[1]): int(match[2])})
        if match[1] == "FAILED":  # also a suite's set-up, which fails no test
            self.fail_run()

    def closed(self, group: int, at: int) -> None:
        if group == self.running:
            self.running = 0
            if self.died or not self.scope.at_end:
                self.tree.set_status(group, Status.CRASHED)
        super().closed(group, at)

    def _suite(self, name: str, at: int) -> int:
        """With `--gtest_repeat`, one that comes again is a new one."""
        if not self.is_open:
            self.begin(at)
        if name not in self.files:
            self.files.clear()
        return self.file(name, at)

    def _enter_test(self, name: str, at: int) -> None:
        self.scope.close(self.running, at)
        suite = self._suite(name.partition(".")[0], at)
        self.running = self.tree.add_test(suite, at, name, self.run, Status.UNFINISHED)
        self.died = False
        self.scope.enter(self, self.running, at)

    def _enter_brief_test(self, name: str, at: int) -> None:
        """With no RUN line, a test's output is known only by coming before its result."""
        owner = self.scope.owner
        self._enter_test(name, at)
        above = past_lines(self.scope, max(self.last_result, at - BRIEF_LINES) + 1, at)
        if headings := [number for number, text in above if FAILURE_HEADING.match(text)]:
            self.adopt(headings[-1], at, self.running, owner)
            self.body = FailureBody(headings[-1], kind="assertion")
            self.report_reason(at)
