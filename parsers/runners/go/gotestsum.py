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
from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.go.package import BOILERPLATE, telling_message, whole_message
from logtui.parsers.runners.go.plain import Go
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import SECONDS, WORD_ENDS, status_of, totals_in

_COUNTS = r"(\d++ tests?(?:, \d++ (?:skipped|failures?))*+)"
_RESULT = rf"(?: \(re-run (?P<rerun>\d{{1,4}})\))? \((?P<took>{SECONDS}s|unknown|panic)\)$"


class Gotestsum(Runner):
    runner, title = "go", "gotestsum"
    before_reason = after_reason = BOILERPLATE

    def forget(self) -> None:
        super().forget()
        self.runs: dict[str, int] = {}  # by package
        self.output: int | None = None  # the first line of the output above the next row
        self.summarising = False
        self.repeating = False  # `go test`'s own lines have said it all

    @on(
        tuple(word + end for word in ("PASS", "FAIL", "SKIP") for end in WORD_ENDS),
        r"(?P<word>PASS|FAIL|SKIP) (?P<package>\S{0,300}?)\.(?P<name>(?:Test|Example|Fuzz)\S*+)"
        + _RESULT,
    )
    def row(self, line: Line, match: Match) -> None:
        self._take_over(line.number, match["package"])
        test, attempt = self._attempt(match, line.number)
        if self.output is not None:
            self.adopt(self.output, line.number, attempt, self.session)
            self.output = None
        self.result(line, test, status_of(match["word"]), match["took"])

    @on(("=== Failed", "=== Skipped", "=== Errors"), r"=== (?:Failed|Skipped|(Errors))$")
    def summary_begins(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self._take_over(line.number)
        self.summarising = True
        self.red |= bool(match[1])

    @table.in_session(".go:", r"\S{1,500}\.go:\d++:\d++: ")
    def compile_error(self, line: Line, match: Match) -> None:
        if self.red and not self.repeating:
            self.explain(line, kinds.COMPILE_ERROR, weights.STATED, self.session)

    @on(
        ("=== FAIL", "=== SKIP"),
        rf"=== (?P<word>FAIL|SKIP): (?P<package>\S++) (?P<name>\S*+){_RESULT}",
        when=lambda self: self.is_open and not self.repeating,
    )
    def heading(self, line: Line, match: Match) -> None:
        if not match["name"]:  # the package failed outside its tests
            group, self.red = self.file(match["package"], line.number), True
            self.tree.set_status(group, Status.FAILED)
        else:
            test, group = self._attempt(match, line.number)
            if self.tree.status(group) is Status.UNFINISHED:
                self.result(line, test, status_of(match["word"]), match["took"])
        self.begin_body(line, group)

    @table.in_session(
        ("=== ", "--- PASS: ", "--- FAIL: ", "--- SKIP: ", "FAIL\t", "panic: test timed out"),
        r"=== |\s*+--- (?:PASS|FAIL|SKIP): |FAIL\t|panic: test timed out",
    )
    def quoted(self, line: Line, match: Match) -> bool:
        """Keeps the output that it shows from being read as a run of `go test`."""
        if self.output is None and not self.summarising and line.text.startswith("=== RUN"):
            self.output = line.number
        return True

    @on("DONE ", rf"DONE (?:(\d{{1,9}}) runs, )?{_COUNTS}(, \d++ errors?)? in ({SECONDS}s)$")
    def done(self, line: Line, match: Match) -> None:
        self._take_over(line.number)
        totals = totals_in(match[2])
        if totals[Status.FAILED] and not self.summarising:  # a re-run follows, or no summary does
            self.tree.set_status(self.session, Status.FAILED)
            return
        self.end_body(line.number)
        self.red |= bool(match[3])
        for test in self.tests.values():
            if self.tree.status(test) is Status.UNFINISHED:  # the summary names only its subtest
                self.tree.set_status(test, Status.PASSED)
        if match[1]:
            self.passed_unseen(int(match[1]))
            del totals[Status.FAILED]  # it counts attempts
        self.time(self.session, match[4])
        self.conclude(line, totals)

    def reason(self, body: list[PastLine]) -> PastLine | None:
        if line := telling_message(body):
            return line._replace(text=whole_message(self.scope, line.number, body[-1].number + 1))
        return super().reason(body)

    def session_ended(self, at: int) -> None:
        if go := self.scope.peer(Go):
            go.session = self.scope.root

    def _take_over(self, at: int, package: str = "") -> None:
        """Begin a session, or go on with the one that the lines before this one were taken for."""
        if self.is_open:
            return
        go = self.scope.peer(Go)
        if not go or not (go.package or go.is_near(at)):
            self.begin(at)
            return
        self.forget()
        if not package:  # the summary leaves out the module's name
            self.repeating = any(self.tree.counts(go.session))
            for file in self.tree.children(go.session).tolist():
                path = self.tree.name(file).split("/")
                for start in range(len(path)):
                    self.files["/".join(path[start:])] = file
        elif go.package:  # the first test has failed
            self.tree.rename(go.package.group, package)
            self.files[package], self.runs[package] = go.package.group, go.package.run
            for name, test in go.package.tests.items():
                self.tests[f"{package} {name}"] = test
        if go.package:
            self.scope.close(go.package.group, at)
        self.session, self.is_open = go.session, True
        self.scope.enter(self, self.session, at)

    def _attempt(self, match: Match, at: int) -> tuple[int, int]:
        """The test that a line names, and the attempt."""
        test = self._test(match["package"], match["name"], at)
        return test, self.attempts.numbered(test, int(match["rerun"] or 0) + 1, at)

    def _test(self, package: str, name: str, at: int) -> int:
        key = f"{package} {name}"
        if key not in self.tests:
            outer, slash, _ = name.partition("/")
            parent = self._test(package, outer, at) if slash else self.file(package, at)
            run = self.runs[package] = self.runs.get(package) or self.tree.new_run()
            self.tests[key] = self.tree.add_test(parent, at, name, run, Status.UNFINISHED)
        return self.tests[key]
