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
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.rust.panics import RustRunner
from logtui.parsers.runners.words import SECONDS, tally, totals_in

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
    rules = (
        *RustRunner.rules,
        table.header(" across ", r"\s*+Starting \d{1,9} tests? across \d{1,9} binar"),
    )

    @on(
        ("s] ", " ] "),
        r"\s*+(?:TRY (?P<try>\d{1,9}) )?(?P<word>[A-Z][A-Z+ -]{1,16}?)(?: \d{1,9}(?:/\d{1,9})?)? "
        rf"\[>? *+(?P<took>{SECONDS}s)?\] ++"
        r"(?:\([ \d/─-]{1,30}\) ++)?(?P<file>\S++) ++(?P<name>.+)",
    )
    def row(self, line: Line, match: Match) -> None:
        tree, word, at = self.tree, match["word"], line.number
        status = _RESULTS.get(word, Status.CRASHED)
        if word.startswith(_NO_RESULT) or not (self.is_open or word in ("PASS", "FAIL")):
            return
        self.carry_on(at)
        name = f"{match['file']} {match['name']}"
        test = self.tests.get(name)
        if self.summary and (test or status not in BAD):
            self._row_without_result(test or self.summary, line)
            return
        if test is None:
            test = self.add_test(name, status, at, self.file(match["file"], at))
        elif status is not Status.UNFINISHED and tree.status(test) in BAD and match["try"]:
            self.attempts.add_attempt(test, at)
        elif tree.status(test) is not Status.UNFINISHED:
            self._row_without_result(test, line)
            return
        if status is Status.UNFINISHED:
            self._row_without_result(test, line)
            return
        if match["try"]:
            self.attempts.failed_unseen(test, max(int(match["try"]) - 1, 0))
        self._read_output(self.result(line, test, status, match["took"]), line)
        self.reason_weight = weights.EARLIER_REASON if match["try"] == "1" else weights.REASON
        if status in BAD:
            self.explain_result(line, status, timed_out=word in ("TIMEOUT", "TMT"))
        elif tree.status(test) is Status.PASSED:
            del self.tests[name]  # nothing names it again, and there may be millions

    @on(" run: ", rf"\s*+Summary \[ *+({SECONDS}s)\] (\d++/)?\d++ tests? run: (.+)")
    def summary_begins(self, line: Line, match: Match) -> None:
        self.begin_summary(line.number)
        totals = totals_in(match[3])
        del totals[Status.FAILED]  # their rows follow
        self.settle_totals(totals)
        self.time(self.session, match[1])
        self.current = 0
        cancelled = match[2]  # `2/5 tests run`
        if cancelled or tally(match[3]).keys() & {"failed", "timed", "exec"}:
            self.fail_run()
        else:
            self.end(line.number + 1, Status.PASSED)

    @table.in_session("test run failed", r"error: test run failed")
    def run_failed(self, line: Line, match: Match) -> None:
        self.scope.focus(self.summary or self.session, line.number)
        self.end(line.number + 1, Status.FAILED)

    def session_ended(self, at: int) -> None:
        self.cut_short(*self.tests.values())
        self.current = 0

    def _row_without_result(self, group: int, row: Line) -> None:
        self.take(row, group)
        self._read_output(group, row)

    def _read_output(self, group: int, row: Line) -> None:
        """Only a failed test has its output under its row."""
        self.current = group if self.tree.status(group) in BAD else 0
        self.scope.focus(self.current or self.summary or self.scope.top, row.number + 1)
