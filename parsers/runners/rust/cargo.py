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

from functools import partial

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.rust.nextest import Nextest
from logtui.parsers.runners.rust.panics import RETURNED, RustRunner
from logtui.parsers.runners.tool import past_lines
from logtui.parsers.runners.words import SECONDS, status_of, totals_in
from logtui.parsers.text.patterns import lazy

_RESULT = lazy(rf"(ok|FAILED)(?: <({SECONDS}s)>| \(.*\))?\s*$|(bench):|ignored(?:, (.*))?\s*$")
_BINARY = lazy(r"\s*+(?:Running (?:unittests )?`?([^\s`]++)|(Doc-tests \S++))")
_MODE = lazy(r" - (?:should panic|compile fail|compile)$")
_in_binary = partial(on, when=lambda self: self.binary and not self.nested)


class Cargo(RustRunner):
    runner, title = "cargo", "cargo test"

    thread = ""  # the last to panic

    def forget(self) -> None:
        """Also after each binary."""
        super().forget()
        self.binary = self.current = 0  # the group of the one that is running, and of its test
        self.nested = 0  # harnesses open inside a test's captured output
        self.panics: dict[str, FailureLine] = {}  # of tests that have not been named yet

    def is_alone(self) -> bool:
        """Under nextest, the harness's lines are only a test's output."""
        nextest = self.scope.peer(Nextest)
        return not (nextest and nextest.is_open)

    @on("running ", r"running \d{1,9} tests?\s*$", when=is_alone)
    def header(self, line: Line, match: Match) -> None:
        start, name = line.number, None
        for above in past_lines(self.scope, max(line.number - 2, self.stop), line.number):
            if binary := _BINARY.match(above.text):
                start, name = above.number, binary[1] or binary[2]
        if name is None and self.current:
            self.nested += 1
            return
        self.scope.close(self.binary, start)
        owner = self.scope.owner
        self.adopt(start, line.number, self._open(name or "tests", line.number), owner)

    @on((" ... ", " ...\n"), r"test (.{0,999}?\S) ++\.\.\.(?: |$)(.*)", when=is_alone)
    def row(self, line: Line, match: Match) -> None:
        name, result = _MODE.sub("", match[1]), _RESULT.match(match[2])
        # trybuild prints a line of this shape for each file, within a single test.
        if self.nested or self.listing or name.endswith((".rs", "]")):
            return
        if not self.binary:
            if not result or "::" not in name:
                return
            self._open("tests", line.number)
        test = self._enter(name, line)
        if result:
            self._settle(result, line)
        elif match[2].startswith("Error: "):
            self.explain(line, kinds.TEST_FAILURE, RETURNED, test)

    @_in_binary(("ok\n", "FAILED\n"), r"(ok|FAILED)$()()()")
    def late_result(self, line: Line, match: Match) -> None:
        if self.tree.status(self.current) is Status.UNFINISHED:
            self._settle(match, line)

    @_in_binary(" --- FAILED", r"(\S++) --- (FAILED)")
    @_in_binary(" has been running for over ", r"test (.{1,999}?) has been running for over \d()")
    def remark(self, line: Line, match: Match) -> None:
        test = self.test(match[1], Status.UNFINISHED, line.number, self.binary)
        self.state(line, test, Status.FAILED if match[2] else self.tree.status(test))

    @_in_binary(("failures:\n", "successes:\n"), r"(?:(failures)|successes):$")
    def list_begins(self, line: Line, match: Match) -> None:
        """The successes are listed with --show-output."""
        self.end_body(line.number)
        self.listing, self.current = Status.FAILED if match[1] else Status.PASSED, 0

    @_in_binary(" stdout ----", r"---- (.{1,999}) stdout ----")
    def heading(self, line: Line, match: Match) -> None:
        if self.listing is not Status.PASSED:
            self.tree.set_status(self._enter(match[1], line), Status.FAILED)

    @on("test result: ", rf"test result: (ok|FAILED)\. (.{{1,200}}?)(; finished in {SECONDS}s)?$")
    def binary_ends(self, line: Line, match: Match) -> None:
        if self.nested or not self.is_alone():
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
        self.state(line, binary, status_of(match[1]), match[3])
        self.scope.close(binary, line.number + 1)

    @_in_binary("process didn't exit successfully: ", r"\s*+process didn't exit successfully: ")
    def died(self, line: Line, match: Match) -> None:
        # 101 is the harness's own exit code, and CI may print this line ahead of the totals.
        if not line.text.endswith(" 101)"):
            self.explain(line, "crash", weights.STATED)
            self.scope.close(self.binary, line.number + 1, Status.CRASHED)

    def test_of_thread(self, thread: str, line: Line) -> int:
        if not self.binary or self.current:
            return self.current
        if line.text.endswith("overflowed its stack"):
            return self._enter(thread, line)
        self.thread = thread
        return self.binary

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
        self.stop = at

    def _open(self, name: str, at: int) -> int:
        self.binary, self.run = self.loose_file(name, at), self.tree.new_run()
        self.scope.enter(self, self.binary, at)
        return self.binary

    def _enter(self, name: str, line: Line) -> int:
        """The output from this line on is a test's."""
        if self.body:
            self.report_reason(line.number)
        self.current = self.test(name, Status.UNFINISHED, line.number, self.binary)
        self.scope.focus(self.current, line.number)
        return self.current

    def _settle(self, result: Match, line: Line) -> None:
        test, self.current = self.current, 0
        status = status_of("ok" if result[3] else result[1] or "ignored")
        self.tree.set_status(test, status)
        self.time(test, result[2])
        if result[4]:
            self.tree.set_note(test, result[4])
        if status is not Status.FAILED:
            self.tests.pop(self.tree.name(test), None)  # there may be millions
        self.scope.focus(self.binary, line.number + 1)
