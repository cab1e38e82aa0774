"""Jest.

    FAIL src/cart.test.js (5.2 s)
      cart
        ✓ is empty (2 ms)
        ✕ adds tax (15 ms)

      ● cart › adds tax

        expect(received).toBe(expected)

    Test Suites: 1 failed, 1 total
    Tests:       1 failed, 1 passed, 2 total

A file is printed when it has ended. Its list of tests comes only with `--verbose`, or if it is the
only file. After many files, all the failures are said again.
"""

from logtui.model import weights
from logtui.model.status import Kind, Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import MAX_SESSION_GAP, Runner
from logtui.parsers.runners.words import SECONDS, status_of
from logtui.parsers.text.patterns import lazy

_ROW = lazy(r"( ++)(?:([✓√✕×]) |([○✎]) (?:skipped |todo )?)?([^●\s].*)")
_TOOK = lazy(rf"(?: \({SECONDS} ?m?s\))?$")
_SKIPPED_TESTS = lazy(r"\d{1,9} tests?$")  # Jest 23 and older only count them
_NO_TEST = lazy(
    r"Console$|Cannot log after tests|process\.exit called|(?:Deprecation|Validation) Warning:?$"
)
# Deeper lines after a file's header are something else.
MAX_DESCRIBES = 20


class Jest(Runner):
    runner, title = "jest", "jest"
    after_reason = lazy(r">? *+\d++\s|at |Number of calls: |Difference:|Jest failed to parse")
    rules = (
        table.summary("Summary of all failing tests", when=table.is_open),
        table.totals("Tests: ", r"Tests: ++(?P<counts>.*\d total)", when=table.in_summary),
        table.trailer("Time:", rf"Time: ++(?P<took>{SECONDS} ?s)"),
        table.trailer(("Snapshots: ", "Ran all test suites")),
    )

    def forget(self) -> None:
        super().forget()
        self.current = 0  # the latest file
        self.file_stop = 0  # the lines from here on are not known to be that file's
        self.describes: list[tuple[int, str]] = []  # around the next row, with their indents
        self.retried: dict[str, int] = {}  # titles, and where they were logged

    @on(
        ("PASS ", "FAIL "),
        r" ?(PASS|FAIL) ++(?:\S.{0,80}? ++)??(\S{1,999}\.(?:[cm]?[jt]sx?|vue|coffee))"
        rf"(?: \(({SECONDS} ?s)?[^()]{{0,40}}\))?\s*$",
        when=lambda self: not table.in_summary(self),
    )
    def file_row(self, line: Line, match: Match) -> None:
        tree, at = self.tree, line.number
        self.carry_on(at)
        name = match[2].removeprefix("./")
        self.current = tree.add(Kind.FILE, self.session, at, name, status_of(match[1]))
        self.time(self.current, match[3])
        self.run, self.file_stop, self.describes = tree.new_run(), at + 1, []
        self.tests.clear()
        self._add_retried(at)
        self.scope.focus(self.current, at)
        self.scope.watch(self, True)

    def watch(self, line: Line) -> None:
        """Reads the list of tests under a file's row."""
        row = _ROW.match(line.text, 0, MAX_MATCHED)
        if not (row and self.is_open and self.current) or len(self.describes) > MAX_DESCRIBES:
            self.scope.watch(self, False)
            return
        indent, mark, title = len(row[1]), row[2] or row[3], row[4].rstrip()
        while self.describes and self.describes[-1][0] >= indent:
            self.describes.pop()
        if not mark:
            self.describes.append((indent, title))
        elif not (row[3] and _SKIPPED_TESTS.match(title)):
            self._listed(line, status_of(mark), title)

    @table.in_session("●", r" *+● ++(.+)")
    def heading(self, line: Line, match: Match) -> None:
        file, name = self.current, match[1].rstrip()
        if not file or self.summary:
            return
        if _NO_TEST.match(name) or self.tree.status(file) is Status.PASSED:
            self.report_reason(line.number)
            self.scope.focus(file, line.number)
        elif name == "Test suite failed to run":
            self.tree.set_status(file, Status.ERROR)
            self.begin_body(line, file, kind="exception")
        else:
            # The list has lost its paths if the log has lost its indentation.
            keys = (file, name), (file, name.rpartition(" › ")[2])
            test = self.tests.get(name) or self.failed_test(name, line.number, file, *keys)
            self.begin_body(line, test, kind="assertion")

    @on("LOGGING RETRY ERRORS", r" *+LOGGING RETRY ERRORS ++(.+)")
    def retry(self, line: Line, match: Match) -> None:
        """With `logErrorsBeforeRetry`, this comes before the file's row."""
        self.carry_on(line.number)
        self.retried.setdefault(match[1].rstrip(), line.number)

    @table.in_session("Jest: ", r"Jest: (?:.{1,500} threshold\b|Coverage data for)")
    def coverage(self, line: Line, match: Match) -> None:
        self.red = True
        self.end_body(line.number)
        self.explain(line, "coverage", weights.STATED)

    @on("Test Suites: ", r"Test Suites: (.+ total)")
    def files_total(self, line: Line, match: Match) -> None:
        if " of " in match[1] and "skipped" not in match[1] and "failed" not in match[1]:
            return  # progress, drawn on a terminal
        if not table.in_summary(self):
            self.begin_summary(line.number)
        self.red |= "failed" in match[1]

    def session_ended(self, at: int) -> None:
        if not self.summary and self.tree.status(self.current) is Status.PASSED:
            # Jest died. The file that passed last must not excuse what it printed then.
            self.adopt(self.file_stop, at, self.session, self.current)

    def _listed(self, line: Line, status: Status, title: str) -> None:
        tree, file, took = self.tree, self.current, _TOOK.findall(title[-30:])[0]
        title = title.removesuffix(took)
        name = " › ".join([*(describe for _, describe in self.describes), title])
        test = self.awaited.peek((file, title))
        if test and tree.status(test) is Status.FLAKY:
            tree.rename(test, name)
        else:
            test = tree.add_test(file, line.number, name, self.run, status)
            if status is Status.FAILED:
                self.awaited.push((file, name), test)
        self.time(test, took)
        self.take(line, test)
        self.file_stop = line.number + 1

    def _add_retried(self, stop: int) -> None:
        """Each is flaky, unless a `●` goes on to say that it failed."""
        for title, start in reversed(self.retried.items()):
            test = self.tree.add_test(self.current, start, title, self.run, Status.FLAKY)
            self.awaited.push((self.current, title), test)
            self.adopt(start, min(stop, start + MAX_SESSION_GAP), test)
            stop = start
        self.retried = {}
