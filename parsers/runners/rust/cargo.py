"""`cargo test`: one run of Rust's test harness for each binary.

         Running unittests src/lib.rs (target/debug/deps/ratio-5b1c)
    running 2 tests
    test tests::even ... ok
    test tests::odd ... FAILED
    failures:
    ---- tests::odd stdout ----
    its output
    test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out

With `--nocapture`, output comes between a test's name and its result. `-q` prints dots.
"""

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.rust.nextest import Nextest
from logtui.parsers.runners.rust.panics import RETURNED, RustRunner
from logtui.parsers.runners.tool import past_lines
from logtui.parsers.runners.words import SECONDS, status_of, totals_in
from logtui.parsers.text.patterns import lazy

_RESULT = lazy(rf"(ok|FAILED)(?: <({SECONDS}s)>| \(.*\))?\s*$|(bench):|ignored(?:, (.*))?\s*$")
_BINARY = lazy(r"\s*+(?:Running (?:unittests )?`?([^\s`]++)|(Doc-tests \S++))")
_MODE = lazy(r" - (?:should panic|compile fail|compile)$")


class Cargo(RustRunner):
    runner, title = "cargo", "cargo test"

    binary = 0  # the group of the one that is running, if any
    nested = 0  # harnesses open inside a test's captured output
    listing = ""  # "failures" or, with --show-output, "successes", once the tests have run
    thread = ""  # the last to panic

    def forget(self) -> None:
        super().forget()
        self.panics: dict[str, FailureLine] = {}  # of tests that have not been named yet

    @on("running ", r"running \d{1,9} tests?\s*$")
    def header(self, line: Line, match: Match) -> None:
        if self._under_nextest():
            return
        start, name = line.number, None
        for above in past_lines(self.scope, max(line.number - 2, self.stop), line.number):
            if binary := _BINARY.match(above.text):
                start, name = above.number, binary[1] or binary[2]
        if name is None and self.current is not None:
            self.nested += 1
            return
        if self.binary:
            self.scope.close(self.binary, start)
        owner = self.scope.owner
        self.adopt(start, line.number, owner, self._open(name or "tests", line.number))

    @on((" ... ", " ...\n"), r"test (.{0,999}?\S) ++\.\.\.(?: |$)(.*)")
    def row(self, line: Line, match: Match) -> None:
        name, result = _MODE.sub("", match[1]), _RESULT.match(match[2])
        # trybuild prints a line of this shape for each file, within a single test.
        if self.nested or self.listing or name.endswith((".rs", "]")) or self._under_nextest():
            return
        if not self.binary:
            if not result or "::" not in name:
                return
            self._open("tests", line.number)
        test = self._enter(name, line)
        if result:
            self._settle(test, result, line)
        elif match[2].startswith("Error: "):
            self.explain(line, kinds.TEST_FAILURE, RETURNED, test)

    @on(("ok\n", "FAILED\n"), r"(ok|FAILED)$()()()")
    def late_result(self, line: Line, match: Match) -> None:
        if self.current and self.tree.status(self.current) is Status.UNFINISHED and not self.nested:
            self._settle(self.current, match, line)

    @on(" --- FAILED", r"(\S++) --- (FAILED)")
    @on(" has been running for over ", r"test (.{1,999}?) has been running for over \d()")
    def remark(self, line: Line, match: Match) -> None:
        if self.binary and not self.nested:
            test = self.test(match[1], Status.UNFINISHED, line.number, self.binary)
            self.take(line, test)
            if match[2]:
                self.tree.set_status(test, Status.FAILED)

    @on(("failures:\n", "successes:\n"), r"(failures|successes):$")
    def list_begins(self, line: Line, match: Match) -> None:
        if self.binary and not self.nested:
            self.report_reason(line.number)
            self.listing, self.current = match[1], None
            self.scope.focus(self.binary, line.number)

    @on(" stdout ----", r"---- (.{1,999}) stdout ----")
    def heading(self, line: Line, match: Match) -> None:
        if self.binary and not self.nested and self.listing != "successes":
            self.tree.set_status(self._enter(match[1], line), Status.FAILED)

    @on("test result: ", rf"test result: (ok|FAILED)\. (.{{1,200}}?)(; finished in {SECONDS}s)?$")
    def totals(self, line: Line, match: Match) -> None:
        if self.nested or self._under_nextest():
            self.nested = max(self.nested - 1, 0)
            return
        tree, totals = self.tree, totals_in(match[2])
        binary = self.binary or self._open("tests", line.number)
        for test in self.tests.values():
            if tree.status(test) is Status.UNFINISHED:  # its result was glued to other output
                missing = totals[Status.FAILED] > tree.counts(binary)[Status.FAILED]
                tree.set_status(test, Status.FAILED if missing else Status.PASSED)
        seen = tree.counts(binary)  # a benchmark's row counts as a pass, and its totals do not
        self.settle_totals({status: max(n, seen[status]) for status, n in totals.items()}, binary)
        self.time(binary, match[3])
        self.scope.focus(binary, line.number)
        self.scope.close(binary, line.number + 1, status_of(match[1]))

    @on("process didn't exit successfully: ", r"\s*+process didn't exit successfully: ")
    def died(self, line: Line, match: Match) -> None:
        # 101 is the harness's own exit code, and CI may print this line ahead of the totals.
        if self.binary and not self.nested and not line.text.endswith(" 101)"):
            self.explain(line, "crash", weights.STATED)
            self.scope.close(self.binary, line.number + 1, Status.CRASHED)

    def test_for(self, thread: str | None, line: Line) -> int | None:
        if not self.binary or self.current is not None:
            return self.current
        if thread and line.text.endswith("overflowed its stack"):
            return self._enter(thread, line)
        self.thread = thread or self.thread
        return self.binary if thread else None

    def report(self, failure: FailureLine) -> None:
        if failure.group == self.binary:
            self.panics[self.thread] = failure  # it counts only if that test turns out to fail
        else:
            super().report(failure)

    def closed(self, group: int, at: int) -> None:
        self.report_reason(at)
        self.cut_short(*self.tests.values())
        for name, test in self.tests.items():
            if name in self.panics:
                self.tree.report(self.panics[name]._replace(group=test))
        self.forget()
        self.binary, self.nested, self.listing, self.current, self.stop = 0, 0, "", None, at

    def _under_nextest(self) -> bool:
        nextest = self.scope.peer(Nextest)
        return nextest is not None and nextest.is_open

    def _open(self, name: str, at: int) -> int:
        self.binary, self.run = self.loose_file(name, at), self.tree.new_run()
        self.scope.enter(self, self.binary, at)
        return self.binary

    def _enter(self, name: str, line: Line) -> int:
        """The output from this line on is a test's."""
        if self.body:
            self.report_reason(line.number)
        self.current = test = self.test(name, Status.UNFINISHED, line.number, self.binary)
        self.scope.focus(test, line.number)
        return test

    def _settle(self, test: int, result: Match, line: Line) -> None:
        status = status_of("ok" if result[3] else result[1] or "ignored")
        self.tree.set_status(test, status)
        self.time(test, result[2])
        if result[4]:
            self.tree.set_note(test, result[4])
        if status is not Status.FAILED:
            self.tests.pop(self.tree.name(test), None)  # there may be millions
        self.current = None
        self.scope.focus(self.binary, line.number + 1)
