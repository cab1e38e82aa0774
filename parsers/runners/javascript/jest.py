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
from logtui.model.failure import FailureLine
from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import MAX_SESSION_GAP, SECONDS, Runner, tally
from logtui.parsers.text.patterns import lazy

_MARKS = {
    **dict.fromkeys("✓√", Status.PASSED),
    **dict.fromkeys("✕×", Status.FAILED),
    **dict.fromkeys("○✎", Status.SKIPPED),
}
_ROW = lazy(r"( ++)(?:([✓√✕×]) |([○✎]) (?:skipped |todo )?)?([^●\s].*)")
_TOOK = lazy(rf" \(({SECONDS}) ?(m?s)\)\s*$")
_SKIPPED_TESTS = lazy(r"\d{1,9} tests?$")  # Jest 23 and older only count them
_NO_TEST = lazy(
    r"Console$|Cannot log after tests|process\.exit called|(?:Deprecation|Validation) Warning:?$"
)
# Deeper lines after a file's header are something else.
MAX_DESCRIBES = 20


class Jest(Runner):
    runner, title = "jest", "jest"
    signs = ("PASS ", "FAIL ", "Test Suites: ", "LOGGING RETRY ERRORS")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.file: int | None = None
        self.file_stop = 0  # the lines from here on are not known to be the file's
        self.describes: list[tuple[int, str]] | None = None  # while its list is being read
        self.unexplained: dict[str, list[int]] = {}  # tests that may have a `●`, by their title
        self.failed: dict[str, int] = {}  # by their `●`
        self.retried: dict[str, int] = {}  # titles, and where they were logged
        self.summary: int | None = None
        self.red = False

    @on(
        ("PASS ", "FAIL "),
        r" ?(PASS|FAIL) ++(?:\S.{0,80}? ++)??(\S{1,999}\.(?:[cm]?[jt]sx?|vue|coffee))"
        rf"(?: \((?:({SECONDS}) ?s)?[^()]{{0,40}}\))?\s*$",
    )
    def header(self, line: Line, match: Match) -> None:
        if self.summary is not None:
            return
        tree, at = self.tree, line.number
        session = self.current_session(at)
        status = Status.PASSED if match[1] == "PASS" else Status.FAILED
        self.file = tree.add(Kind.FILE, session, at, match[2].removeprefix("./"), status)
        if match[3]:
            tree.set_duration(self.file, float(match[3]))
        self.stop_waiting()
        self.run, self.file_stop = tree.new_run(), at + 1
        self.unexplained, self.failed, self.describes = {}, {}, []
        self._add_retried(self.file, at)
        self.scope.focus(self.file, at)
        self.scope.watch(self, True)

    def watch(self, line: Line) -> bool | None:
        if self.describes is None or self.file is None:
            return super().watch(line)
        row = _ROW.match(line.text, 0, MAX_MATCHED)
        if row is None or len(self.describes) > MAX_DESCRIBES:
            self.describes = None
            return super().watch(line)
        indent, mark, title = len(row[1]), row[2] or row[3], row[4].rstrip()
        while self.describes and self.describes[-1][0] >= indent:
            self.describes.pop()
        if not mark:
            self.describes.append((indent, title))
        elif not (row[3] and _SKIPPED_TESTS.match(title)):
            self._listed(self.file, line, _MARKS[mark], title, [t for _, t in self.describes])
        return None

    @on("●", r" *+● ++(.+)")
    def failure(self, line: Line, match: Match) -> None:
        file, title, tree = self.file, match[1].rstrip(), self.tree
        if file is None or self.summary is not None:
            return
        if _NO_TEST.match(title) or tree.status(file) is Status.PASSED:
            self.scope.focus(file, line.number)
        elif title == "Test suite failed to run":
            tree.set_status(file, Status.ERROR)
            self.scope.focus(file, line.number)
            self.await_reason(line, file, "exception")
        else:
            test = self._failed_test(file, title, line.number)
            self.scope.focus(test, line.number)
            self.await_reason(line, test, "assertion")

    @on("LOGGING RETRY ERRORS", r" *+LOGGING RETRY ERRORS ++(.+)")
    def retry(self, line: Line, match: Match) -> None:
        """With `logErrorsBeforeRetry`, this comes before the file's header."""
        self.scope.focus(self.current_session(line.number), line.number)
        self.retried.setdefault(match[1].rstrip(), line.number)

    @on("Summary of all failing tests", r"Summary of all failing tests")
    def said_again(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.summary = self.section(self.session, "summary", line.number)

    @on("Jest: ", r"Jest: (?:.{1,500} threshold\b|Coverage data for)")
    def coverage(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.red = True
            self.scope.focus(self.session, line.number)
            self.tree.report(FailureLine(line.number, line.text, "coverage", weight=weights.STATED))

    @on("Test Suites: ", r"Test Suites: (.+ total)")
    def suites_total(self, line: Line, match: Match) -> None:
        if " of " in match[1] and "skipped" not in match[1] and "failed" not in match[1]:
            return  # progress, drawn on a terminal
        session = self.current_session(line.number)
        self.red |= "failed" in tally(match[1])
        self.summary = self.summary or self.section(session, "summary", line.number)

    @on("Tests: ", r"Tests: ++(.*\d total)")
    def tests_total(self, line: Line, match: Match) -> None:
        if self.session is None or self.summary is None:
            return
        totals, flaky = tally(match[1]), self.tree.counts(self.session)[Status.FLAKY]
        self.settle_counts(
            self.session,
            {
                Status.PASSED: totals.get("passed", 0) - flaky,
                Status.FAILED: totals.get("failed", 0),
                Status.SKIPPED: totals.get("skipped", 0) + totals.get("todo", 0),
            },
        )
        self.end_footer(line, self.summary, Status.FAILED if self.red else Status.PASSED)

    @on(
        ("Snapshots: ", "Time:", "Ran all test suites"),
        rf"Snapshots: |Time: ++({SECONDS}) ?s|Ran all test suites",
    )
    def after_footer(self, line: Line, match: Match) -> None:
        summary = self.trail(line)
        if summary is not None and match[1]:
            self.tree.set_duration(self.tree.parent(summary), float(match[1]))

    def session_ended(self, session: int, at: int) -> None:
        file = self.file
        if file is not None and self.summary is None and self.tree.status(file) is Status.PASSED:
            self.adopt(self.file_stop, at, file, session)  # Jest died: do not excuse its last words
        self.file = self.summary = self.describes = None
        self.red, self.retried = False, {}

    def _listed(self, file: int, line: Line, status: Status, title: str, path: list[str]) -> None:
        tree, took = self.tree, _TOOK.search(title[-30:])
        title = title.removesuffix(took[0]) if took else title
        name = " › ".join([*path, title])
        retried = [t for t in self.unexplained.get(title, [])[:1] if tree.status(t) is Status.FLAKY]
        if retried:
            test = retried[0]
            tree.rename(test, name)
        else:
            test = tree.add_test(file, line.number, name, self.run, status)
            if status is Status.FAILED:
                self.unexplained.setdefault(title, []).append(test)
        if took:
            tree.set_duration(test, float(took[1]) / (1000 if took[2] == "ms" else 1))
        self.take(line, test)
        self.file_stop = line.number + 1

    def _failed_test(self, file: int, name: str, at: int) -> int:
        tree = self.tree
        if name not in self.failed:
            # The list has lost its paths if the log has lost its indentation.
            alike = self.unexplained.get(name.rpartition(" › ")[2], [])
            test = next((t for t in alike[:MAX_DESCRIBES] if tree.name(t) == name), None)
            test = test or next(iter(alike), None)
            if test is None:
                test = tree.add_test(file, at, name, self.run, Status.FAILED)
            else:
                alike.remove(test)
                tree.rename(test, name)
                tree.set_status(test, Status.FAILED)
            self.failed[name] = test
        return self.failed[name]

    def _add_retried(self, file: int, at: int) -> None:
        """Each is flaky, unless a `●` goes on to say that it failed."""
        stop, owner = at, self.scope.owner
        for title, start in reversed(self.retried.items()):
            test = self.tree.add_test(file, start, title, self.run, Status.FLAKY)
            self.unexplained[title] = [test]
            self.adopt(start, min(stop, start + MAX_SESSION_GAP), owner, test)
            stop = start
        self.retried = {}
