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

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import SECONDS, LooseSession, tally
from logtui.parsers.runners.rust.nextest import Nextest
from logtui.parsers.runners.rust.panics import RETURNED, RustRunner
from logtui.parsers.text.patterns import lazy

_RESULTS = {"ok": Status.PASSED, "bench": Status.PASSED, "FAILED": Status.FAILED}
_RESULT = lazy(rf"(ok|FAILED)(?: <({SECONDS})s>| \(.*\))?\s*$|(bench):|ignored(?:, (.*))?\s*$")
_BINARY = lazy(r"\s*+(?:Running (?:unittests )?`?([^\s`]++)|(Doc-tests \S++))")
_MODE = lazy(r" - (?:should panic|compile fail|compile)$")


class Cargo(RustRunner):
    runner, title = "cargo", "cargo test"
    signs = (*(f"running {digit}" for digit in range(10)), "test result: ", " ... FAILED")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.files = LooseSession()
        self.file: int | None = None
        self.tests: dict[str, int] = {}  # those that are running or have failed
        self.current: int | None = None  # whose output is being read
        self.reporting = False  # past `failures:`
        self.showing = "failures"  # or, with --show-output, "successes"
        self.nested = 0  # harnesses open inside a test's captured output
        self.threads: dict[str, FailureLine] = {}  # panics of tests that have not been named yet
        self.thread = ""

    @on("running ", r"running \d{1,9} tests?\s*$")
    def header(self, line: Line, match: Match) -> None:
        if self._under_nextest():
            return
        start, name = line.number, None
        for above in range(max(line.number - 2, self.files.stop), line.number):
            if binary := _BINARY.match(self.tree.lines.text(above)):
                start, name = above, binary[1] or binary[2]
        if name is None and self.current is not None:
            self.nested += 1
            return
        self._close(start)
        owner = self.scope.owner
        self.adopt(start, line.number, owner, self._open(name or "tests", line.number))

    @on((" ... ", " ...\n"), r"test (.{0,999}?\S) ++\.\.\.(?: |$)(.*)")
    def result(self, line: Line, match: Match) -> None:
        name, result = _MODE.sub("", match[1]), _RESULT.match(match[2])
        # trybuild prints a line of this shape for each file, within a single test.
        if self.nested or self.reporting or name.endswith((".rs", "]")) or self._under_nextest():
            return
        if self.file is None:
            if not result or "::" not in name:
                return
            self._open("tests", line.number)
        test = self._test(name, line.number)
        self.scope.focus(test, line.number)
        self.current = test
        if result:
            self._settle(test, result, line)
        elif match[2].startswith("Error: "):
            self.explain(line, test, "test-failure", RETURNED)

    @on(("ok\n", "FAILED\n"), r"(ok|FAILED)$")
    def late_result(self, line: Line, match: Match) -> None:
        test, result = self.current, _RESULT.match(match[1])
        running = test is not None and self.tree.status(test) is Status.UNFINISHED
        if test is not None and result and running and not self.nested:
            self._settle(test, result, line)

    @on(" --- FAILED", r"(\S++) --- FAILED")
    def quiet_failure(self, line: Line, match: Match) -> None:
        if self.file is not None and not self.nested:
            test = self._test(match[1], line.number)
            self.tree.set_status(test, Status.FAILED)
            self.take(line, test)

    @on(" has been running for over ", r"test (.{1,999}?) has been running for over \d")
    def slow(self, line: Line, match: Match) -> None:
        if self.file is not None and not self.nested:
            self.take(line, self._test(match[1], line.number))

    @on(("failures:\n", "successes:\n"), r"(failures|successes):$")
    def report_begins(self, line: Line, match: Match) -> None:
        if self.file is not None and not self.nested:
            self.reporting, self.current = True, None
            self.showing = match[1]
            self.scope.focus(self.file, line.number)

    @on(" stdout ----", r"---- (.{1,999}) stdout ----")
    def captured(self, line: Line, match: Match) -> None:
        if self.file is not None and not self.nested and self.showing == "failures":
            self.current = self._test(match[1], line.number)
            self.tree.set_status(self.current, Status.FAILED)
            self.scope.focus(self.current, line.number)

    @on(
        "test result: ",
        rf"test result: (ok|FAILED)\. (.{{1,200}}?)(?:; finished in ({SECONDS})s)?$",
    )
    def footer(self, line: Line, match: Match) -> None:
        if self._under_nextest():
            return
        if self.nested:
            self.nested -= 1
            return
        tree, totals = self.tree, tally(match[2])
        file = self._open("tests", line.number) if self.file is None else self.file
        for test in self.tests.values():
            if tree.status(test) is Status.UNFINISHED:  # its result was glued to other output
                missing = totals.get("failed", 0) > tree.counts(file)[Status.FAILED]
                tree.set_status(test, Status.FAILED if missing else Status.PASSED)
        words = {Status.PASSED: "passed", Status.FAILED: "failed", Status.SKIPPED: "ignored"}
        self.settle_counts(file, {status: totals.get(word, 0) for status, word in words.items()})
        if match[3]:
            tree.set_duration(file, float(match[3]))
        self.scope.focus(file, line.number)
        self.scope.close(file, line.number + 1, _RESULTS[match[1]])

    @on("process didn't exit successfully: ", r"\s*+process didn't exit successfully: ")
    def died(self, line: Line, match: Match) -> None:
        # 101 is the harness's own exit code, and CI may print this line ahead of the footer.
        if self.file is not None and not self.nested and not line.text.endswith(" 101)"):
            self.explain(line, None, "crash", weights.STATED)
            self.scope.close(self.file, line.number + 1, Status.CRASHED)

    def test_for(self, thread: str | None, line: Line) -> int | None:
        if self.file is None or self.current is not None:
            return self.current
        if thread and line.text.endswith("overflowed its stack"):
            self.current = self._test(thread, line.number)
            self.scope.focus(self.current, line.number)
            return self.current
        self.thread = thread or ""
        return self.file if thread else None

    def found_reason(self, failure: FailureLine) -> None:
        if self.file is not None and failure.group == self.file:
            self.threads[self.thread] = failure  # it counts only if that test turns out to fail
        else:
            self.tree.report(failure)

    def closed(self, group: int, at: int) -> None:
        if group == self.file:
            for name, test in self.tests.items():
                self.cut_short(test)
                if name in self.threads:
                    self.tree.report(self.threads[name]._replace(group=test))
            self.stop_waiting()
            self.file = self.current = None
            self.tests, self.threads, self.reporting, self.nested = {}, {}, False, 0
            self.files.stop = at

    def _under_nextest(self) -> bool:
        nextest = self.scope.peer(Nextest)
        return nextest is not None and nextest.session is not None

    def _open(self, name: str, at: int) -> int:
        self.file = file = self.files.add_file(self, name, at)
        self.run, self.showing = self.tree.new_run(), "failures"
        self.scope.enter(self, file, at)
        return file

    def _close(self, at: int) -> None:
        if self.file is not None:
            self.scope.close(self.file, at)

    def _test(self, name: str, at: int) -> int:
        if name not in self.tests:
            file = self.file or self.scope.top
            self.tests[name] = self.tree.add_test(file, at, name, self.run, Status.UNFINISHED)
        return self.tests[name]

    def _settle(self, test: int, result: Match, line: Line) -> None:
        status = _RESULTS.get(result[1] or result[3], Status.SKIPPED)
        self.tree.set_status(test, status)
        if result[2]:
            self.tree.set_duration(test, float(result[2]))
        if result[4]:
            self.tree.set_note(test, result[4])
        if status is not Status.FAILED:
            self.tests.pop(self.tree.name(test), None)
        self.current = None
        self.scope.focus(self.tree.parent(test), line.number + 1)
