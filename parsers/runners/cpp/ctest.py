"""CTest, on the console and in `Testing/Temporary/LastTest.log`.

    Test project /build
        Start 1: ring
    1/2 Test #1: ring .............***Failed    0.01 sec
    its output, with --output-on-failure
        Start 1: ring
        Test #1: ring .............   Passed    0.01 sec
    100% tests passed, 0 tests failed out of 2

A retry has no `1/2`. With `-V`, output comes before the result, each line behind `1: `.
CTest's own tests are the ones counted: the tests of a runner inside one become plain folds.
"""

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import SECONDS, Runner
from logtui.parsers.runners.cpp.googletest import FAILURE_HEADING
from logtui.parsers.text.patterns import lazy

# How much of a failed test's output is searched for a line that sounds like its reason.
OUTPUT_LINES = 500

_RESULTS = {
    "Passed": Status.PASSED,
    "Skipped": Status.SKIPPED,
    "Disabled": Status.SKIPPED,
    "Not Run (Disabled)": Status.SKIPPED,
    "Failed": Status.FAILED,
    "Not Run": Status.ERROR,
    "Timeout": Status.CRASHED,
}  # anything else names a signal
_SOUNDS_BAD = lazy(r"\b(?:[Aa]ssert(?:ion)?\b|ERROR|[Ee]rror:|FAIL|FATAL|Fatal|Exit code \w)")
_NOT_STARTED = lazy(
    r"(?:Unable to find |Test not available |Failed (?:test dependencies|to )|Insufficient ).*"
)
_PREFIXED = lazy(r"(\d{1,9}):(?: |$)")
_HEADING = lazy(FAILURE_HEADING)
_COUNTED = frozenset({Kind.FILE, Kind.TEST, Kind.ATTEMPT})


class CTest(Runner):
    runner, title = "ctest", "ctest"
    signs = ("Test project ", "Start testing: ", " Test #", " Test  #", " Test   #")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.tests: dict[str, int] = {}  # by CTest's number
        self.running: dict[str, int] = {}  # the test, or its current attempt
        self.output: tuple[int, int] | None = None  # whose is being read; the next group's id
        self.verbose = False
        self.heading: int | None = None  # under -V, who has just printed googletest's heading
        self.hinted: set[int] = set()
        self.logged: str | None = None  # the test being read in LastTest.log

    @on(("Test project ", "Start testing: "), r"Test project \S|Start testing: ")
    def header(self, line: Line, match: Match) -> None:
        if self.output is None or self.logged is None:
            self.begin(line.number)

    @on("Start ", r" *Start +(\d{1,9}): (.+)")
    def test_begins(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.take(line, self._start(match[1], match[2].rstrip(), line.number))

    @on(": Test command: ", r"\d{1,9}: Test command: ")
    def verbose_output(self, line: Line, match: Match) -> None:
        if self.session is not None and not self.verbose:
            self.verbose = True
            self.scope.watch(self, True)
            self.watch(line)

    def watch(self, line: Line) -> bool | None:
        if not self.verbose:
            return super().watch(line)
        prefix = _PREFIXED.match(line.text)
        if prefix and (group := self.running.get(prefix[1])) is not None:
            self.take(line, group)
            text = line.text[prefix.end() : MAX_MATCHED]
            if self.heading == group:
                self.tree.report(FailureLine(line.number, text, "assertion", weight=weights.REASON))
            elif group not in self.hinted and _SOUNDS_BAD.search(text):
                self.hinted.add(group)
                self.tree.report(
                    FailureLine(line.number, text, "test-failure", weight=weights.HINT + 1)
                )
            self.heading = group if _HEADING.match(text) else None
        return None

    @on(
        (" sec", "***"),
        r" *(?:\d{1,9}/\d{1,9} )?(?:Test|MemCheck) +#(\d{1,9}): (.{0,999}?\S) \.*+ *+"
        # A failure can quote a regular expression that pushes the time to a later line.
        rf"(Passed(?= ++\d)|[A-Za-z ]{{0,40}}+\*\*\*[A-Z].{{0,300}}?)(?: *+({SECONDS}) sec)?\s*+$",
    )
    def result(self, line: Line, match: Match) -> None:
        number, name, word = match[1], match[2], match[3].replace("***", " ").strip(" :")
        status = next((s for w, s in _RESULTS.items() if word.startswith(w)), Status.CRASHED)
        self._leave_output(line.number)
        group = self.running.get(number) or self._start(number, name, line.number)
        self._settle(number, status, float(match[4]) if match[4] else None)
        self.take(line, group)
        if status in BAD:
            timeout = word.startswith("Timeout")
            kind = "timeout" if timeout else "crash" if status is Status.CRASHED else "test-failure"
            message = f"{name}: {word}"
            self.tree.report(
                FailureLine(
                    line.number, message, kind, weight=weights.STATED if timeout else weights.HINT
                )
            )
            if status is Status.ERROR:
                self._say_why_not_run(line, group)
            if not self.verbose:
                self._read_output(group, line)

    def _say_why_not_run(self, result: Line, group: int) -> None:
        """CTest says so itself, just before the result."""
        above = result.number - 1
        text = self.tree.lines.text(above) if above >= 0 else ""
        if found := _NOT_STARTED.search(text, 0, MAX_MATCHED):
            self.tree.report(
                FailureLine(above, found[0], "test-failure", weight=weights.REASON, group=group)
            )

    @on(" tests passed", r"\d{1,3}% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})")
    def footer(self, line: Line, match: Match) -> None:
        session = self.current_session(line.number)
        self._leave_output(line.number)
        failed = int(match[1] or 0)
        seen = self.tree.counts(session)
        fine = int(match[2]) - failed - seen[Status.SKIPPED] - seen[Status.FLAKY]
        self.settle_counts(session, {Status.PASSED: fine})
        summary = self.section(session, "summary", line.number)
        self.end_footer(line, summary, Status.FAILED if failed else Status.PASSED)

    @on(
        ("Total Test time", "The following tests ", "Errors while running CTest"),
        rf"Total Test time \(real\) = +({SECONDS})|The following tests |Errors while running CTest",
    )
    def after_footer(self, line: Line, match: Match) -> None:
        summary = self.trail(line, gap=OUTPUT_LINES if match[1] else 3)  # labels' times come first
        if summary is not None and match[1]:
            self.tree.set_duration(self.tree.parent(summary), float(match[1]))

    @on(" - ", r"\s++(\d{1,9}) - (.{1,999}?) \(([A-Za-z_ ]{1,40})\)")
    def listed(self, line: Line, match: Match) -> None:
        summary = self.trail(line, gap=1)
        if summary is None:
            return
        test = self.tests.get(match[1])
        if test is None:  # the log has lost its result
            status = _RESULTS.get(match[3], Status.CRASHED)
            test = self.tree.add_test(
                self.tree.parent(summary), line.number, match[2], self.run, status
            )
        self.take(line, test)

    # LastTest.log

    @on(" Testing: ", r"(\d{1,9})/\d{1,9} Testing: (.+)")
    def logged_test(self, line: Line, match: Match) -> None:
        if self.session is not None:
            group = self._start(match[1], match[2].rstrip(), line.number)
            self.logged = match[1]
            self.take(line, group)
            self._read_output(group, line)

    @on("Test time = ", rf"Test time = +({SECONDS}) sec")
    def logged_time(self, line: Line, match: Match) -> None:
        if self.logged and self.output:
            self.scope.close_inside(self.output[0], line.number)
            self.tree.set_duration(self.output[0], float(match[1]))

    @on(("Test Passed.", "Test Failed.", " Reason:"), r"Test (Pass|Fail)(?:ed\.| Reason:)\s*$")
    def logged_result(self, line: Line, match: Match) -> None:
        if self.logged and self.output and self.scope.top == self.output[0]:
            passed = match[1] == "Pass"
            self.running[self.logged] = self.output[0]  # the test may have printed the same words
            self._settle(self.logged, Status.PASSED if passed else Status.FAILED, None)
            if not passed:
                self.explain(line, None, "test-failure", weights.HINT)

    @on("End testing: ", r"End testing: ")
    def logged_end(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self._leave_output(line.number)
            failed = any(self.tree.counts(self.session)[status] for status in BAD)
            self.end(line.number + 1, Status.FAILED if failed else Status.PASSED)

    def closed(self, group: int, at: int) -> None:
        if self.output and group == self.output[0]:
            self._uncount(*self.output)
            self.output = None
            self.stop_waiting()
            if self.tree.status(group) is Status.NONE:
                self.tree.set_status(group, Status.CRASHED)
        super().closed(group, at)

    def session_ended(self, session: int, at: int) -> None:
        for number, group in self.running.items():
            self.cut_short(group)
            self.cut_short(self.tests[number])
        self.running, self.hinted = {}, set()
        self.verbose, self.logged = False, None

    def begin(self, at: int) -> int:
        session = super().begin(at)
        self.tests = {}
        return session

    def _start(self, number: str, name: str, at: int) -> int:
        session = self.current_session(at)
        self._leave_output(at)
        test = self.tests.get(number)
        if test is None:
            group = self.tree.add_test(session, at, name, self.run, Status.UNFINISHED)
            self.tests[number] = group
        else:
            group = self.running.get(number) or self.attempts.add_attempt(test, at)
        self.running[number] = group
        return group

    def _settle(self, number: str, status: Status, seconds: float | None) -> None:
        test = self.tests[number]
        del self.running[number]
        self.attempts.settle(test, status)
        if seconds is not None:
            self.attempts.time(test, seconds)

    def _read_output(self, group: int, line: Line) -> None:
        self.output = group, self.tree.size
        self.scope.enter(self, group, line.number + 1)
        if self.logged is None:
            self.await_reason(
                line, None, "test-failure", weights.HINT + 1, _SOUNDS_BAD, OUTPUT_LINES
            )

    def _leave_output(self, at: int) -> None:
        if self.output:
            self.scope.close(self.output[0], at)

    def _uncount(self, test: int, first: int) -> None:
        """The groups from `first` on were made by runners inside the test."""
        tree = self.tree
        for group in range(first, tree.size):
            if tree.kind(group) in _COUNTED and test in tree.path(group):
                tree.kinds.put(group, Kind.SECTION)
        for status, count in enumerate(list(tree.counts(test))):
            if count:
                tree.count(test, status, -count)
