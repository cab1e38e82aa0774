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
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import Runner
from logtui.parsers.text.patterns import lazy

FAILURE_HEADING = r"(?:\S{1,500}:\d{1,9}|unknown file): Failure\s*$"
# How far above a brief result its message is looked for.
BRIEF_LINES = 50

_RESULTS = {"OK": Status.PASSED, "FAILED": Status.FAILED, "SKIPPED": Status.SKIPPED}
_HEADING = lazy(FAILURE_HEADING)
_TOOK = lazy(r" \((\d{1,12}) ms\)\s*$")
_DEATH = lazy(r"(?:Segmentation fault|Aborted|\(core dumped\))\s*$|\(core dumped\) ")
_MESSAGE = lazy(r"^(?!Failed\s*$)\s*+\S")  # FAIL() prints "Failed" before it


class GoogleTest(Runner):
    runner, title = "gtest", "googletest"
    signs = ("[==========]", "[ RUN ", "[  FAILED  ]", "[ FAILED ]")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.suite: tuple[str, int] | None = None
        self.test: tuple[str, int] | None = None  # the running one
        self.summary: int | None = None
        self.died = False
        self.last_result = -1

    @on("[==========]", r"\[=+\] Running \d{1,9} tests? from ")
    def header(self, line: Line, match: Match) -> None:
        self.begin(line.number)

    @on("[----------]", r"\[-+\] \d{1,9} tests? from ([^\s,]++)(?: \((\d{1,12}) ms total\))?")
    def suite_rule(self, line: Line, match: Match) -> None:
        if self.session is None:
            return
        suite = self._suite(match[1], line.number)
        self.scope.focus(suite, line.number)
        if match[2]:
            self.tree.set_duration(suite, int(match[2]) / 1000)
            self.scope.focus(self.session, line.number + 1)

    @on("[ RUN ", r"\[ RUN +\] (\S++)")
    def test_begins(self, line: Line, match: Match) -> None:
        if self.summary is not None:
            self.end(line.number)
        self._leave_test(line.number)
        self._enter_test(match[1], line.number)

    @on((": Failure", "): error: "), rf"{FAILURE_HEADING}|\S{{1,500}}\(\d{{1,9}}\): error: (\S)")
    def assertion(self, line: Line, match: Match) -> None:
        if self.session is None:
            return
        if match[1]:  # with Visual C++, the message is on the same line
            self.explain(line, None, "assertion")
        else:
            self.await_reason(line, None, "assertion", pattern=_MESSAGE)

    @on(": Skipped", r"\S{1,500}:\d{1,9}: Skipped\s*$")
    def skipped(self, line: Line, match: Match) -> None:
        if self.test:
            self.await_reason(line, self.test[1], "skip", within=1)

    def found_reason(self, failure: FailureLine) -> None:
        if failure.kind != "skip":
            self.tree.report(failure)
        elif failure.group is not None and not failure.message.startswith("["):
            self.tree.set_note(failure.group, failure.message)

    @on(
        (" OK ]", " FAILED  ]", " FAILED ]", " SKIPPED ]"),
        r"\[ {1,7}(OK|FAILED|SKIPPED) {1,2}\] ([^\s,.]{1,999}+\.[^\s,]{1,999}+)",
        anywhere=True,
    )
    def result(self, line: Line, match: Match) -> None:
        status, name = _RESULTS[match[1]], match[2]
        took = _TOOK.search(line.text[-30:])
        running = self.test is not None and self.test[0] == name
        if not running:
            if self.test or self.summary is not None or match.start() or not took:
                return
            self._brief_test(name, line)
        if self.test:
            test, self.test = self.test[1], None
            self.scope.close(test, line.number + 1, status)
            self.scope.focus(self.tree.parent(test), line.number + 1)
            self.last_result = line.number
            if took:
                self.tree.set_duration(test, int(took[1]) / 1000)

    @on(("Segmentation fault", "Aborted", "(core dumped)"), r"")
    def death(self, line: Line, match: Match) -> None:
        if self.test and _DEATH.search(line.text[-60:]):
            self.died = True
            self.explain(line, self.test[1], "crash", weights.HINT)

    @on("[==========]", r"\[=+\] \d{1,9} tests? from .{1,40} ran\.(?: \((\d{1,12}) ms total\))?")
    def footer(self, line: Line, match: Match) -> None:
        session = self.current_session(line.number)
        self._leave_test(line.number)
        self.summary = self.section(session, "summary", line.number)
        if match[1]:
            self.tree.set_duration(session, int(match[1]) / 1000)

    @on(" PASSED ", r"\[ +PASSED +\] (\d{1,9}) tests?\.")
    def passed_total(self, line: Line, match: Match) -> None:
        session, summary = self.session, self.summary
        if session is not None and summary is not None:
            self.settle_counts(session, {Status.PASSED: int(match[1])})
            failed = any(self.tree.counts(session)[status] for status in BAD)
            self.end_footer(line, summary, Status.FAILED if failed else Status.PASSED)

    @on(
        (" FAILED ", " SKIPPED ", " DISABLED TEST"),
        r"\[ +(FAILED|SKIPPED) +\] (?:(\d{1,9}) tests?\b)?| *\d{1,9} FAILED TEST| *YOU HAVE \d",
    )
    def listed(self, line: Line, match: Match) -> None:
        summary = self.trail(line) if self.session is None else None
        if summary is None or not match[1]:
            return
        session, status = self.tree.parent(summary), _RESULTS[match[1]]
        if match[2]:
            self.settle_counts(session, {status: int(match[2])})
        if status is Status.FAILED:  # also a suite's set-up, which fails no test
            self.tree.set_status(session, status)

    def closed(self, group: int, at: int) -> None:
        if self.test and group == self.test[1]:
            self.test = None
            if self.died or not self.scope.at_end:
                self.tree.set_status(group, Status.CRASHED)
        super().closed(group, at)

    def session_ended(self, session: int, at: int) -> None:
        self.suite = self.summary = None

    def _suite(self, name: str, at: int) -> int:
        session = self.current_session(at)
        if self.suite is None or self.suite[0] != name:
            self.suite = name, self.tree.add(Kind.FILE, session, at, name)
        return self.suite[1]

    def _enter_test(self, name: str, at: int) -> int:
        suite = self._suite(name.partition(".")[0], at)
        test = self.tree.add_test(suite, at, name, self.run, Status.UNFINISHED)
        self.test, self.died = (name, test), False
        self.scope.enter(self, test, at)
        return test

    def _leave_test(self, at: int) -> None:
        if self.test:
            self.scope.close(self.test[1], at)

    def _brief_test(self, name: str, line: Line) -> None:
        """With no RUN line, a test's output is known only by coming before its result."""
        owner, lines = self.scope.owner, self.tree.lines
        test = self._enter_test(name, line.number)
        above = range(line.number - 1, max(self.last_result, line.number - BRIEF_LINES), -1)
        heading = next((number for number in above if _HEADING.match(lines.text(number))), None)
        if heading is not None:
            self.adopt(heading, line.number, owner, test)
            self.tree.report(
                FailureLine(
                    heading + 1, lines.text(heading + 1), "assertion", weight=weights.REASON
                )
            )
