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

from logtui.model import kinds, weights
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.cpp.googletest import FAILURE_HEADING
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.table import in_session
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import SECONDS, status_of
from logtui.parsers.text.patterns import lazy

# Each label's time has a line, between the totals and the total time.
MAX_LABELS = 500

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
_SOUNDS_BAD_WEIGHT = weights.HINT + 1  # it says more than the row
_NOT_STARTED = lazy(
    r"(?:Unable to find |Test not available |Failed (?:test dependencies|to )|Insufficient ).*"
)
_PREFIXED = lazy(r"(\d{1,9}):(?: |$)")
_COUNTED = frozenset({Kind.FILE, Kind.TEST, Kind.ATTEMPT})


class CTest(Runner):
    runner, title = "ctest", "ctest"
    rules = (
        table.trailer(
            ("The following tests ", "Errors while running CTest"),
            r"The following tests |Errors while running CTest",
        ),
    )

    output: tuple[int, int] | None = None  # whose is being read, and the next group's id

    def forget(self) -> None:
        super().forget()
        self.running: dict[str, int] = {}  # by CTest's number: the test, or its current attempt
        self.after_heading: int | None = None  # under -V, who has just printed googletest's
        self.hinted: set[int] = set()
        self.logged: str | None = None  # the test being read in LastTest.log

    @on(("Test project ", "Start testing: "), r"Test project \S|Start testing: ")
    def header(self, line: Line, match: Match) -> None:
        if self.output is None or self.logged is None:
            self.begin(line.number)

    @in_session("Start ", r" *Start +(\d{1,9}): (.+)")
    def test_begins(self, line: Line, match: Match) -> None:
        self._start_test(match[1], match[2], line)

    @in_session(": Test command: ", r"\d{1,9}: Test command: ")
    def verbose_output(self, line: Line, match: Match) -> None:
        self.scope.watch(self, True)
        self.watch(line)

    def watch(self, line: Line) -> None:
        prefix = _PREFIXED.match(line.text)
        if prefix and (group := self.running.get(prefix[1])) is not None:
            self.take(line, group)
            text = line.text[prefix.end() : MAX_MATCHED]
            if self.after_heading == group:
                self.explain(line, "assertion", message=text)
            elif group not in self.hinted and _SOUNDS_BAD.search(text):
                self.hinted.add(group)
                self.explain(line, kinds.TEST_FAILURE, _SOUNDS_BAD_WEIGHT, message=text)
            self.after_heading = group if FAILURE_HEADING.match(text) else None

    @on(
        (" sec", "***"),
        r" *(?:\d{1,9}/\d{1,9} )?(?:Test|MemCheck) +#(\d{1,9}): (.{0,999}?\S) \.*+ *+"
        # A failure can quote a regular expression that pushes the time to a later line.
        rf"(Passed(?= ++\d)|[A-Za-z ]{{0,40}}+\*\*\*[A-Z].{{0,300}}?)(?: *+({SECONDS}) sec)?\s*+$",
    )
    def row(self, line: Line, match: Match) -> None:
        number, name, word = match[1], match[2], match[3].replace("***", " ").strip(" :")
        status = next((s for w, s in _RESULTS.items() if word.startswith(w)), Status.CRASHED)
        if number not in self.running or self.output:
            self._start_test(number, name, line)
        group = self.running.pop(number)
        self.result(line, self.tests[number], status, float(match[4]) if match[4] else None)
        if status not in BAD:
            return
        self.explain_result(line, status, word.startswith("Timeout"), f"{name}: {word}")
        if status is Status.ERROR and line.number:  # CTest has just said why
            above = PastLine(line.number - 1, self.scope.text_before(line.number))
            if found := _NOT_STARTED.search(above.text, 0, MAX_MATCHED):
                self.explain(above, kinds.TEST_FAILURE, group=group, message=found[0])
        if self not in self.scope.watchers:
            self._read_output(group, line)
            self.await_reason(line, None, kinds.TEST_FAILURE, _SOUNDS_BAD_WEIGHT)

    def reason(self, body: list[PastLine]) -> PastLine | None:
        return next((line for line in body if _SOUNDS_BAD.search(line.text)), None)

    @on(" tests passed", r"\d{1,3}% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})")
    def totals(self, line: Line, match: Match) -> None:
        self._leave_output(line.number)
        self.begin_summary(line.number)
        failed, skipped = int(match[1] or 0), self.tree.counts(self.session)[Status.SKIPPED]
        self.red = failed > 0
        self.conclude(line, {Status.PASSED: int(match[2]) - failed - skipped})

    @on("Total Test time", rf"Total Test time \(real\) = +({SECONDS} sec)")
    def total_time(self, line: Line, match: Match) -> None:
        if self.trail(line, gap=MAX_LABELS):
            self.time(self.session, match[1])

    @on(" - ", r"\s++(\d{1,9}) - (.{1,999}?) \(([A-Za-z_ ]{1,40})\)")
    def listed(self, line: Line, match: Match) -> None:
        if self.trail(line, gap=1):
            status = _RESULTS.get(match[3], Status.CRASHED)  # for where the log has lost its row
            self.take(line, self.tests.get(match[1]) or self._add_test(match[2], status, line))

    # LastTest.log

    @in_session(" Testing: ", r"(\d{1,9})/\d{1,9} Testing: (.+)")
    def logged_test(self, line: Line, match: Match) -> None:
        self._start_test(match[1], match[2], line)
        self.logged = match[1]
        self._read_output(self.running[match[1]], line)

    @on("Test time = ", rf"Test time = +({SECONDS} sec)")
    def logged_time(self, line: Line, match: Match) -> None:
        if self.logged and self.output:
            self.scope.close_inside(self.output[0], line.number)
            self.time(self.output[0], match[1])

    @on(("Test Passed.", "Test Failed.", " Reason:"), r"Test (Pass|Fail)(?:ed\.| Reason:)\s*$")
    def logged_result(self, line: Line, match: Match) -> None:
        if self.logged and self.output and self.scope.top == self.output[0]:
            self.running.pop(self.logged, None)  # the test may have printed the same words
            self.attempts.settle(self.tests[self.logged], status_of(match[1]))
            if match[1] == "Fail":
                self.explain(line, kinds.TEST_FAILURE, weights.HINT)

    @in_session("End testing: ", r"End testing: ")
    def logged_end(self, line: Line, match: Match) -> None:
        self.conclude(line, {})

    def closed(self, group: int, at: int) -> None:
        if self.output and group == self.output[0]:
            self._uncount(*self.output)
            self.output = None
            self.report_reason(at)
            if self.tree.status(group) is Status.NONE:
                self.tree.set_status(group, Status.CRASHED)
        super().closed(group, at)

    def session_ended(self, at: int) -> None:
        self.scope.watch(self, False)
        for number, group in self.running.items():
            self.cut_short(group, self.tests[number])

    def _start_test(self, number: str, name: str, line: Line) -> None:
        self.begin_unless_open(line.number)
        self._leave_output(line.number)
        if number not in self.tests:
            self.tests[number] = self._add_test(name, Status.UNFINISHED, line)
            self.running[number] = self.tests[number]
        elif number not in self.running:
            self.running[number] = self.attempts.add_attempt(self.tests[number], line.number)
        self.take(line, self.running[number])

    def _add_test(self, name: str, status: Status, line: Line) -> int:
        return self.tree.add_test(self.session, line.number, name, self.run, status)

    def _read_output(self, group: int, line: Line) -> None:
        self.output = group, self.tree.size
        self.scope.enter(self, group, line.number + 1)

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
            tree.count(test, status, -count)
