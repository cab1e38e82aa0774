"""cargo-nextest.

        Starting 2 tests across 1 binary
            PASS [   0.010s] (1/2) ratio tests::even
      TRY 1 FAIL [   0.009s] (───) ratio tests::odd
      the test's output, with a whole run of Rust's own harness in it
      TRY 2 FAIL [   0.009s] (2/2) ratio tests::odd
         Summary [   0.031s] 2 tests run: 1 passed, 1 failed, 0 skipped
      TRY 2 FAIL [   0.009s] (2/2) ratio tests::odd
    error: test run failed

Failures are said again after the summary. A test's id is its binary and its name.
"""

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import SECONDS, tally
from logtui.parsers.runners.rust.panics import RustRunner

_RESULTS = {
    **dict.fromkeys(("PASS", "LEAK", "FLAKY", "TMPASS", "TIMEOUT-PASS"), Status.PASSED),
    **dict.fromkeys(("FAIL", "FAIL + LEAK", "FL+LK", "LKFAIL", "LEAK-FAIL"), Status.FAILED),
    **dict.fromkeys(("START", "SLOW", "TRMNTG", "TERMINATING"), Status.UNFINISHED),
    "XFAIL": Status.ERROR,  # it could not be executed
    "SKIP": Status.SKIPPED,
}  # anything else is a time-out or a signal
_NO_RESULT = ("RETRY", "DELAY", "SETUP")


class Nextest(RustRunner):
    runner, title = "nextest", "cargo nextest"
    signs = ("Nextest run", "tests across ", "test across ", "PASS [ ", "FAIL [ ", "PASS\x1b[0m [ ")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.files: dict[str, int] = {}
        self.tests: dict[str, int] = {}  # all but those that passed at once
        self.current: int | None = None  # the test or attempt whose output is being read
        self.first_try = False
        self.summary: int | None = None

    @on(" across ", r"\s*+Starting \d{1,9} tests? across \d{1,9} binar")
    def header(self, line: Line, match: Match) -> None:
        self.begin(line.number)

    @on(
        ("s] ", " ] "),
        r"\s*+(?:TRY (?P<try>\d{1,9}) )?(?P<word>[A-Z][A-Z+ -]{1,16}?)(?: \d{1,9}(?:/\d{1,9})?)? "
        rf"\[>? *+(?:(?P<took>{SECONDS})s)?\] ++"
        r"(?:\([ \d/─-]{1,30}\) ++)?(?P<file>\S++) ++(?P<name>.+)",
    )
    def result(self, line: Line, match: Match) -> None:
        word, at = match["word"], line.number
        status = _RESULTS.get(word, Status.CRASHED)
        if word.startswith(_NO_RESULT) or (self.session is None and word not in ("PASS", "FAIL")):
            return
        tree, session = self.tree, self.current_session(at)
        name = f"{match['file']} {match['name'].rstrip()}"
        test = self.tests.get(name)
        if self.summary is not None and (test is not None or status not in BAD):
            self._read_output(test or self.summary, line)
            return
        if test is None:
            if match["file"] not in self.files:
                self.files[match["file"]] = tree.add(Kind.FILE, session, at, match["file"])
            test = tree.add_test(self.files[match["file"]], at, name, self.run, Status.UNFINISHED)
        elif status is not Status.UNFINISHED and tree.status(test) in BAD and match["try"]:
            self.attempts.add_attempt(test, at)
        elif tree.status(test) is not Status.UNFINISHED:
            self.take(line, test)
            return
        if status is not Status.UNFINISHED:
            self.attempts.failed_unseen(test, max(int(match["try"] or 1) - 1, 0))
        self._settle(test, status, match, line)
        if tree.status(test) is Status.PASSED:
            self.tests.pop(name, None)
        else:
            self.tests[name] = test

    @on(" run: ", rf"\s*+Summary \[ *+({SECONDS})s\] (\d++/)?\d++ tests? run: (.+)")
    def footer(self, line: Line, match: Match) -> None:
        session, totals = self.current_session(line.number), tally(match[3])
        flaky = totals.get("flaky", 0)
        self.settle_counts(
            session,
            {
                Status.PASSED: totals.get("passed", 0) - flaky,
                Status.FLAKY: flaky,
                Status.SKIPPED: totals.get("skipped", 0),
            },
        )
        self.tree.set_duration(session, float(match[1]))
        self.summary, self.current = self.section(session, "summary", line.number), None
        cancelled = match[2]  # `2/5 tests run`
        if cancelled or totals.keys() & {"failed", "timed", "exec"}:
            self.tree.set_status(session, Status.FAILED)
        else:
            self.end(line.number + 1, Status.PASSED)

    @on("test run failed", r"error: test run failed")
    def run_failed(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.scope.focus(self.summary or self.session, line.number)
            self.end(line.number + 1, Status.FAILED)

    def test_for(self, thread: str | None, line: Line) -> int | None:
        return self.current

    def reason_weight(self, group: int) -> int:
        return weights.EARLIER_REASON if self.first_try else weights.REASON

    def session_ended(self, session: int, at: int) -> None:
        for test in self.tests.values():
            self.cut_short(test)
        self.files, self.tests, self.current, self.summary = {}, {}, None, None

    def _settle(self, test: int, status: Status, match: Match, line: Line) -> None:
        self.attempts.settle(test, status)
        group = self.attempts.latest(test)
        self.first_try = match["try"] == "1"
        self._read_output(group, line)
        if match["took"] and status is not Status.UNFINISHED:
            self.attempts.time(test, float(match["took"]))
        if status in BAD:
            timeout = match["word"] in ("TIMEOUT", "TMT")
            kind = "timeout" if timeout else "crash" if status is Status.CRASHED else "test-failure"
            self.tree.report(
                FailureLine(
                    line.number, line.text, kind, weight=weights.STATED if timeout else weights.HINT
                )
            )

    def _read_output(self, group: int, line: Line) -> None:
        self.stop_waiting()
        self.take(line, group)
        self.current = group if self.tree.status(group) in BAD else None
        self.scope.focus(self.current or self.summary or self.scope.top, line.number + 1)
