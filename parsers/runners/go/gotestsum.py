"""gotestsum.

    PASS cart.TestEmpty (0.00s)
    FAIL cart.TestTotal (re-run 1) (0.00s)
    === Failed
    === FAIL: cart TestTotal (0.00s)
        cart_test.go:4: got 90, want 85
    DONE 2 runs, 3 tests, 2 failures in 0.560s

The rows are those of `--format testname`, which prints a failed test's output before its row. The
`standard` formats are `go test`'s own, and after them the summary only says things again.
"""

from logtui.model import kinds, weights
from logtui.model.containers import JournalDict
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import SECONDS, WORD_ENDS, seconds_in, tally
from logtui.parsers.runners.go.package import BOILERPLATE, RESULTS, telling_message
from logtui.parsers.runners.go.plain import Go
from logtui.parsers.runners.listing import BodyLine, ListingRunner, totals_of

_ROW_MARKERS = tuple(word + end for word in ("PASS", "FAIL", "SKIP") for end in WORD_ENDS)
_RESULT = rf"(?: \(re-run (?P<rerun>\d{{1,4}})\))? \((?:(?P<took>{SECONDS})s|unknown|panic)\)$"


class Gotestsum(ListingRunner):
    runner, title = "go", "gotestsum"
    signs = (*_ROW_MARKERS, "=== Failed", "=== Skipped", "=== Errors", "DONE ")
    before_reason = after_reason = BOILERPLATE
    body_lines = 2000  # a test's whole log comes before its reason

    def forget(self) -> None:
        super().forget()
        self.packaged = JournalDict[tuple[str, str], int](self.tree.journal)  # by package and name
        self.runs: dict[str, int] = {}  # by package
        self.output: int | None = None  # the first line of the output above the next row
        self.summarising = False
        self.repeating = False  # `go test`'s own lines have said it all

    @on(
        _ROW_MARKERS,
        r"(?P<word>PASS|FAIL|SKIP) (?P<package>\S{0,300}?)\.(?P<name>(?:Test|Example|Fuzz)\S*+)"
        + _RESULT,
    )
    def row(self, line: Line, match: Match) -> None:
        if self.session is None:
            self._take_over(line.number, match["package"])
        test, attempt = self._attempt(match, line.number)
        if self.output is not None:
            self.adopt(self.output, line.number, self.home, attempt)
            self.output = None
        self.result(line, test, RESULTS[match["word"].lower()], seconds_in(f"{match['took']}s"))

    @on(("=== Failed", "=== Skipped", "=== Errors"), r"=== (?:Failed|Skipped|(Errors))$")
    def summary_begins(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        if self.session is None:
            self._take_over(line.number, "")
        self.summarising = True
        self.red |= bool(match[1])

    @on(".go:", r"\S{1,500}\.go:\d++:\d++: ")
    def compile_error(self, line: Line, match: Match) -> None:
        if self.session is not None and self.red and not self.repeating:
            self.explain(line, self.home, kinds.COMPILE_ERROR, weights.STATED)

    @on(
        ("=== FAIL", "=== SKIP"),
        rf"=== (?P<word>FAIL|SKIP): (?P<package>\S++) (?P<name>\S*+){_RESULT}",
    )
    def heading(self, line: Line, match: Match) -> None:
        if self.session is None or self.repeating:
            return
        if not match["name"]:  # the package failed outside its tests
            group = self.file(match["package"], line.number)
            self.tree.set_status(group, Status.FAILED)
            self.red = True
        else:
            test, group = self._attempt(match, line.number)
            if self.tree.status(group) is Status.UNFINISHED:
                status = RESULTS[match["word"].lower()]
                self.result(line, test, status, seconds_in(f"{match['took']}s"))
        self.begin_body(line, group)

    @on(
        ("=== ", "--- PASS: ", "--- FAIL: ", "--- SKIP: ", "FAIL\t", "panic: test timed out"),
        r"=== |\s*+--- (?:PASS|FAIL|SKIP): |FAIL\t|panic: test timed out",
    )
    def quoted(self, line: Line, match: Match) -> bool:
        """Keeps the output that it shows from being read as a run of `go test`."""
        if self.session is not None and self.output is None and line.text.startswith("=== RUN"):
            self.output = None if self.summarising else line.number
        return self.session is not None

    @on("DONE ", rf"DONE ((?:\d++ runs, )?\d++ tests?\b[\w, ]*) in ({SECONDS})s$")
    def done(self, line: Line, match: Match) -> None:
        if self.session is None:
            self._take_over(line.number, "")
        count = {word.rstrip("s"): n for word, n in tally(match[1]).items()}.get
        failures, runs = count("failure", 0), count("run", 1)
        if failures and not self.summarising:  # a re-run follows, or the summary is turned off
            self.tree.set_status(self.home, Status.FAILED)
            return
        self.end_body(line.number)
        self.red |= bool(count("error"))
        for test in self.packaged.values():
            if self.tree.status(test) is Status.FAILED and self.tree.attempts.get(test, 1) < runs:
                self.attempts.passed_unseen(test)
        flaky = self.tree.counts(self.home)[Status.FLAKY]
        totals = totals_of(count("test", 0) - flaky, failures, count("skipped", 0))
        if runs > 1:  # `failures` counts attempts
            del totals[Status.FAILED]
        self.tree.set_duration(self.home, float(match[2]))
        self.conclude(line, totals)

    def reason(self, body: list[BodyLine]) -> BodyLine | None:
        index = telling_message([line.text for line in body])
        return super().reason(body) if index is None else body[index]

    def session_ended(self, session: int, at: int) -> None:
        super().session_ended(session, at)
        if go := self.scope.peer(Go):
            go.files.group = None

    def _take_over(self, at: int, package: str) -> None:
        """Begin a session, or go on with what the lines before this one were taken for."""
        go = self.scope.peer(Go)
        near = go and (go.package or go.files.continues(self.scope, at))
        if not go or not near or go.files.group is None:
            self.begin(at)
            return
        self.forget()
        self.repeating = not package and any(self.tree.counts(go.files.group))
        if not package:  # the summary leaves out the module's name
            for file in self.tree.children(go.files.group).tolist():
                path = self.tree.name(file).split("/")
                for start in range(len(path)):
                    self.files["/".join(path[start:])] = file
        if go.package and package:  # the first test has failed
            self.tree.rename(go.package.group, package)
            self.files[package], self.runs[package] = go.package.group, go.package.run
            for name, test in go.package.tests.items():
                self.packaged[package, name] = test
        if go.package:
            self.scope.close(go.package.group, at)
        self.session = self.home = go.files.group
        self.scope.enter(self, self.home, at)

    def _attempt(self, match: Match, at: int) -> tuple[int, int]:
        """The test that a line names, and the attempt."""
        test = self._test(match["package"], match["name"], at)
        attempt = self.attempts.numbered(test, int(match["rerun"] or 0) + 1)
        return test, attempt or self.attempts.add_attempt(test, at)

    def _test(self, package: str, name: str, at: int) -> int:
        if (package, name) not in self.packaged:
            outer, slash, _ = name.partition("/")
            parent = self._test(package, outer, at) if slash else self.file(package, at)
            self.run = self.runs[package] = self.runs.get(package) or self.tree.new_run()
            self.packaged[package, name] = self.add_test(name, Status.UNFINISHED, at, parent)
        return self.packaged[package, name]
