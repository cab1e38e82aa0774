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

from functools import partial

from logtui.model import kinds, weights
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.bodies import FailureBody
from logtui.parsers.runners.cpp.googletest import FAILURE_HEADING
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import SECONDS, status_of
from logtui.parsers.text.patterns import lazy

# Each label's time has a line, between the totals and the total time.
MAX_LABELS = 500

_RESULTS = {
    "Passed": Status.PASSED,
    **dict.fromkeys(("Skipped", "Disabled", "Not Run (Disabled)"), Status.SKIPPED),
    "Failed": Status.FAILED,
    "Not Run": Status.ERROR,
}  # anything else is a time-out or a signal
_SOUNDS_BAD = lazy(r"\b(?:[Aa]ssert(?:ion)?\b|ERROR|[Ee]rror:|FAIL|FATAL|Fatal|Exit code \w)")
_SOUNDS_BAD_WEIGHT = weights.HINT + 1  # it says more than the row
_NOT_STARTED = lazy(
    r"(?:Unable to find |Test not available |Failed (?:test dependencies|to )|Insufficient ).*"
)
_PREFIXED = lazy(r"(\d{1,9}):(?: |$)")
_COUNTED = frozenset({Kind.FILE, Kind.TEST, Kind.ATTEMPT})
_in_logged_test = partial(on, when=lambda self: self.logged and self.output)


class CTest(Runner):
    runner, title = "ctest", "ctest"
    rules = (
        table.trailer(("The following tests ", "Errors while running CTest")),
        table.header(
            ("Test project ", "Start testing: "),
            when=lambda self: not (self.logged and self.output),
        ),
        table.totals("End testing: ", when=table.is_open),
    )

    output = 0  # the test or attempt whose output is being read
    first_inside = 0  # the first group that a runner may have made of that output

    def forget(self) -> None:
        super().forget()
        self.running: dict[str, int] = {}  # by CTest's number: the test, or its current attempt
        self.after_heading = 0  # under -V, who has just printed googletest's
        self.hinted: set[int] = set()
        self.logged = ""  # the test being read in LastTest.log

    @table.in_session("Start ", r" *Start +(\d{1,9}): (.+)")
    def test_begins(self, line: Line, match: Match) -> None:
        at, number = line.number, match[1]
        if not self.is_open:
            self.begin(at)
        self.scope.close(self.output, at)
        if number not in self.tests:
            self.running[number] = self._add_test(number, match[2], Status.UNFINISHED, at)
        elif number not in self.running:
            self.running[number] = self.attempts.add_attempt(self.tests[number], at)
        self.take(line, self.running[number])

    @table.in_session(": Test command: ", r"\d{1,9}: Test command: ")
    def verbose_output(self, line: Line, match: Match) -> None:
        self.scope.watch(self, True)
        self.watch(line)

    def watch(self, line: Line) -> None:
        prefix = _PREFIXED.match(line.text)
        if prefix and (group := self.running.get(prefix[1])):
            self.take(line, group)
            text = line.text[prefix.end() : MAX_MATCHED]
            if self.after_heading == group:
                self.explain(line, "assertion", message=text)
            elif group not in self.hinted and _SOUNDS_BAD.search(text):
                self.hinted.add(group)
                self.explain(line, kinds.TEST_FAILURE, _SOUNDS_BAD_WEIGHT, message=text)
            self.after_heading = group if FAILURE_HEADING.match(text) else 0

    @on(
        (" sec", "***"),
        r" *(?:\d{1,9}/\d{1,9} )?(?:Test|MemCheck) +#(\d{1,9}): (.{0,999}?\S) \.*+ *+"
        # A failure can quote a regular expression that pushes the time to a later line.
        rf"(Passed(?= ++\d)|[A-Za-z ]{{0,40}}+\*\*\*[A-Z].{{0,300}}?)(?: *+({SECONDS} sec))?\s*+$",
    )
    def row(self, line: Line, match: Match) -> None:
        number, name, word = match[1], match[2], match[3].replace("***", " ").strip(" :")
        status = next((s for w, s in _RESULTS.items() if word.startswith(w)), Status.CRASHED)
        if number not in self.running or self.output:
            self.test_begins(line, match)
        group = self.running.pop(number)
        self.result(line, self.tests[number], status, match[4])
        if status not in BAD:
            return
        self.explain_result(line, status, word.startswith("Timeout"), f"{name}: {word}")
        if status is Status.ERROR and line.number:  # CTest has just said why
            above = PastLine(line.number - 1, self.scope.text_before(line.number))
            if found := _NOT_STARTED.search(above.text, 0, MAX_MATCHED):
                self.explain(above, kinds.TEST_FAILURE, group=group, message=found[0])
        if self not in self.scope.watchers:
            self._read_output(group, line)
            self.body = FailureBody(line.number, kind=kinds.TEST_FAILURE, weight=_SOUNDS_BAD_WEIGHT)

    def reason(self, body: list[PastLine]) -> PastLine | None:
        return next((line for line in body if _SOUNDS_BAD.search(line.text)), None)

    @on(" tests passed", r"\d{1,3}% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})")
    def run_ends(self, line: Line, match: Match) -> None:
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
            if match[1] not in self.tests:  # the log has lost its row
                status = _RESULTS.get(match[3], Status.CRASHED)
                self._add_test(match[1], match[2], status, line.number)
            self.take(line, self.tests[match[1]])

    # LastTest.log

    @table.in_session(" Testing: ", r"(\d{1,9})/\d{1,9} Testing: (.+)")
    def logged_test(self, line: Line, match: Match) -> None:
        self.test_begins(line, match)
        self.logged = match[1]
        self._read_output(self.running[match[1]], line)

    @_in_logged_test("Test time = ", rf"Test time = +({SECONDS} sec)")
    def logged_time(self, line: Line, match: Match) -> None:
        self.scope.close_inside(self.output, line.number)
        self.time(self.output, match[1])

    @on(("Test Passed.", "Test Failed.", " Reason:"), r"Test (Pass|Fail)(?:ed\.| Reason:)\s*$")
    def logged_result(self, line: Line, match: Match) -> None:
        if self.logged and self.scope.top == self.output:
            self.running.pop(self.logged, None)  # the test may have printed the same words
            self.attempts.settle(self.tests[self.logged], status_of(match[1]))
            if match[1] == "Fail":
                self.explain(line, kinds.TEST_FAILURE, weights.HINT)

    def closed(self, group: int, at: int) -> None:
        if group == self.output:
            self._uncount_inside(group)
            self.output = 0
            self.report_reason(at)
            if self.tree.status(group) is Status.NONE:
                self.tree.set_status(group, Status.CRASHED)
        super().closed(group, at)

    def session_ended(self, at: int) -> None:
        self.scope.watch(self, False)
        for number, group in self.running.items():
            self.cut_short(group, self.tests[number])

    def _add_test(self, number: str, name: str, status: Status, at: int) -> int:
        self.tests[number] = self.tree.add_test(self.session, at, name, self.run, status)
        return self.tests[number]

    def _read_output(self, group: int, line: Line) -> None:
        self.output, self.first_inside = group, self.tree.size
        self.scope.enter(self, group, line.number + 1)

    def _uncount_inside(self, test: int) -> None:
        tree = self.tree
        for group in range(self.first_inside, tree.size):
            if tree.kind(group) in _COUNTED and test in tree.path(group):
                tree.kinds.put(group, Kind.SECTION)
        for status, count in enumerate(list(tree.counts(test))):
            tree.count(test, status, -count)
