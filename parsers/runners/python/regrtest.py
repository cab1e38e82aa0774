"""CPython's `python -m test`, which runs files of unittest tests.

    0:00:00 load avg: 1.79 [1/2/1] test_cart failed (1 failure)
    unittest's output, with -W or -v
    0:00:00 load avg: 1.79 [2/2/1] test_tax passed
    0:00:00 load avg: 1.79 Re-running 1 failed tests in verbose mode
    Re-running test_cart in verbose mode (matching: test_total)
    1 test failed:
        test_cart
    Total tests: run=6 failures=2
    Result: FAILURE then FAILURE

In parallel, a file's line gives its result, and comes before its output. In sequence it only marks
the start, and the result may be added to the next file's line.
"""

from logtui.model import kinds, weights
from logtui.model.containers import JournalDict
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.session import Host, stop_runners
from logtui.parsers.runners.words import totals_in

_RESULTS = {
    "passed": Status.PASSED,
    "failed (env changed)": Status.NONE,  # it fails the run only with an option
    "failed": Status.FAILED,
    **dict.fromkeys(("skipped", "ran no tests", "run no tests"), Status.SKIPPED),
    **dict.fromkeys(("crashed", "timed out", "worker "), Status.CRASHED),
}
_CLOCK = r"\d++:\d\d:\d\d (?:load avg: [\d.]++ )?"
_FILE = r"[\w.]++"
_TEST_FILE = rf"(?:test\.)?test_{_FILE}"


class Regrtest(Host):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.session: int | None = None
        self.files = JournalDict[str, int](self.tree.journal)
        self.kept: dict[str, Run] = {}  # the runs of files with failed tests, for their re-run
        self.name = ""  # of the open file
        self.death: FailureLine | None = None  # of its process, which is told before its output
        self.rerunning = False

    @on(
        "] ",
        rf"(?:{_CLOCK})?\[ *+\d++/\d++(?:/\d++)?\] (?P<name>{_TEST_FILE})"
        rf"(?: -- (?P<last>{_FILE}))?(?: (?P<result>.*))?$",
    )
    def progress(self, line: Line, match: Match) -> None:
        group = self._visit(match["name"], line.number)
        said = match["result"] or ""
        status = next((s for words, s in _RESULTS.items() if said.startswith(words)), None)
        about = self.files.get(match["last"]) if match["last"] else group
        if status is None or about is None:
            return
        self.tree.set_status(about, status)
        if status is Status.CRASHED and about == group:
            message = f"{match['name']} {said}"
            self.death = FailureLine(line.number, message, "crash", weight=weights.HINT)

    @on("Re-running ", rf"(?:{_CLOCK})?Re-running (?:test ')?({_TEST_FILE})'? in verbose")
    def rerun(self, line: Line, match: Match) -> None:
        if self.session is not None and match[1] != self.name:
            self.rerunning = True
            self.tree.set_status(self._visit(match[1], line.number), Status.NONE)

    @on((" failed", " crashed"), rf"test ({_FILE}) (?:failed|crashed)\b(?: -- (?!Traceback)(.+))?")
    def file_failed(self, line: Line, match: Match) -> None:
        if self.run and match[1] == self.name:
            file = self.run.home  # a runner that stops may end it
            stop_runners(self.scope, line.number)
            self.tree.set_status(file, Status.FAILED)
            self.take(line, file)
            if match[2]:
                self.explain(line, kinds.TEST_FAILURE, weights.HINT)

    @on(("== Tests result: ", " failed again:"), r"== Tests result: |\d++ tests? failed again:")
    def summary(self, line: Line, match: Match) -> None:
        self._leave(line.number)

    @on("Total tests: ", r"Total tests: (run=.+)")
    def totals(self, line: Line, match: Match) -> None:
        """They count each attempt."""
        if self.session is None:
            return
        self._leave(line.number)
        totals, seen = totals_in(match[1].replace(",", "")), list(self.tree.counts(self.session))
        totals[Status.PASSED] -= seen[Status.FLAKY] + seen[Status.ERROR] + seen[Status.XFAILED]
        if self.rerunning:
            del totals[Status.FAILED]
        for status, total in totals.items():
            self.tree.count(self.session, status, max(total - seen[status], 0))

    @on("esult: ", r"(?:Tests r|R)esult: ([A-Z][A-Za-z ,]++)$")
    def result(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self._leave(line.number)
            status = Status.PASSED if match[1].endswith("SUCCESS") else Status.FAILED
            self.scope.close(self.session, line.number + 1, status)

    def closed(self, group: int, at: int) -> None:
        if self.run and group == self.run.home:
            stop_runners(self.scope, at)
            self.scope.focus(self.scope.top, at)
            if self.death:
                last_failed = self.run.last_failed
                self.tree.report(
                    self.death._replace(group=last_failed and self.run.latest(last_failed))
                )
            if self.tree.status(group) in BAD:
                self.kept[self.name] = self.run
            elif self.rerunning and self.run.green:
                self.tree.set_status(group, Status.PASSED)
            self.run, self.name, self.death = None, "", None
        elif group == self.session:
            self.session, self.kept, self.rerunning = None, {}, False
            self.files = JournalDict[str, int](self.tree.journal)

    def _visit(self, name: str, at: int) -> int:
        if self.run and name == self.name:
            return self.run.home
        self._leave(at)
        if self.session is None:
            self.session = self.scope.open(self, Kind.SECTION, "regrtest", at)
        if name not in self.files:
            self.files[name] = self.tree.add(Kind.FILE, self.session, at, name, Status.UNFINISHED)
        group = self.files[name]
        self.rerunning |= name in self.kept
        self.run, self.name = self.kept.get(name) or Run(self.scope, group, hosted=True), name
        self.run.repeating = name in self.kept
        self.scope.enter(self, group, at)
        return group

    def _leave(self, at: int) -> None:
        if self.run:
            self.scope.close(self.run.home, at)
