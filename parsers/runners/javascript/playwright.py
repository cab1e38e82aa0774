"""Playwright Test, with its list, line, dot and github reporters.

    Running 2 tests using 1 worker
      ✓  1 [firefox] › e2e/cart.spec.js:3:3 › cart › is empty (5ms)
      ✘  2 [firefox] › e2e/cart.spec.js:4:3 › cart › adds tax (14ms)
      ✘  3 [firefox] › e2e/cart.spec.js:4:3 › cart › adds tax (retry #1) (14ms)
      1) [firefox] › e2e/cart.spec.js:4:3 › cart › adds tax › a step ──────
        Error: expect(received).toBe(expected)
        Retry #1 ──────
      1 failed
        [firefox] › e2e/cart.spec.js:4:3 › cart › adds tax ──────
      1 passed (5.2s)

Only the totals tell failed from flaky for sure, and any of their rows may be the last. A heading
adds the failed step to the name, so names are matched by their place in the source.
"""

from itertools import takewhile

from logtui.model import weights
from logtui.model.containers import JournalDict
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import seconds_in
from logtui.parsers.runners.listing import ListingRunner
from logtui.parsers.text.patterns import lazy

# A loop can put any number of tests in one place. Their failures come in about the same order.
MAX_IN_ONE_PLACE = 100

_MARKS = {
    **dict.fromkeys(("✓", "ok"), Status.PASSED),
    **dict.fromkeys(("✘", "x"), Status.FAILED),
    "-": Status.SKIPPED,
}
_TOTALS = {
    "failed": Status.FAILED,
    "interrupted": Status.UNFINISHED,
    "flaky": Status.FLAKY,
    "skipped": Status.SKIPPED,
    "did not run": Status.SKIPPED,
    "passed": Status.PASSED,
}
_SOURCES = tuple(f"{ending}:" for ending in ("ts", "js", "tsx", "jsx"))
_ARROW = r"[^ ->@-~]{1,3}+ ?"  # `›`, or whatever a console has made of it
_TEST = (
    rf"(?P<name>(?P<place>(?:\[[^\]]{{1,100}}+\] {_ARROW})?+"
    rf"(?P<file>[^\s:][^:]{{0,300}}+)(?<=[sx]):\d++:\d++) {_ARROW}.*)"
)
_NOTES = lazy(r"(?P<retry> \(retry #\d{1,4}\))?(?: \((?P<took>[\d.]{1,9}(?:ms|[smh]))\))?$")
_AFTER_REASON = lazy(r"Call log:|>? *+\d++ \||at |attachment #|Error Context: |Retry #")


class Playwright(ListingRunner):
    runner, title = "playwright", "playwright"
    signs = (" tests using ", " test using ", "] › ")
    after_reason = _AFTER_REASON

    def forget(self) -> None:
        super().forget()
        # By place: the failed tests that have had no heading yet, and those not yet in the totals.
        self.headless = JournalDict[str, tuple[int, ...]](self.tree.journal)
        self.unlisted = JournalDict[str, tuple[int, ...]](self.tree.journal)
        self.headed: int | None = None  # the test of the last heading
        self.listing: Status | None = None  # of the names under the last total
        self.totals: dict[str, int] = {}

    @on(" using ", r"Running \d++ tests? using \d++ worker")
    def header(self, line: Line, match: Match) -> None:
        self.begin(line.number)

    @on(_SOURCES, rf" *+(?P<mark>✓|✘|ok|x|-) ++(?:\d++ )?{_TEST}")
    def row(self, line: Line, match: Match) -> None:
        at, status, notes = line.number, _MARKS[match["mark"]], _NOTES.search(match["name"][-40:])
        if notes is None:
            return
        self.current_session(at)
        name = match["name"].removesuffix(notes[0])
        test = self.tests.get(name) if notes["retry"] else None
        if test is None:
            test = self.add_test(name, status, at, self.file(match["file"], at))
        elif status is Status.SKIPPED:  # in a serial group that has failed again
            self.take(line, test)
            return
        else:
            self.attempts.add_attempt(test, at)
        self.result(line, test, status, seconds_in(notes["took"]))
        if status is Status.FAILED:
            _remember(self.headless, match["place"], test)

    @on(_SOURCES, rf" *+\d++\) {_TEST}")
    def heading(self, line: Line, match: Match) -> None:
        at, name = line.number, _without_rule(match["name"])
        if not self.is_current():
            self.begin(at)
        test = self._take_closest(self.headless, match["place"], name)
        if test is None:
            test = self.test(name, Status.FAILED, at, self.file(match["file"], at))
        _remember(self.unlisted, match["place"], test)
        self.headed = test
        self.begin_body(line, self.attempts.resolve(test))

    @on("Retry #", r" *+Retry #(\d{1,4}) \S++$")
    def retry(self, line: Line, match: Match) -> None:
        test = self.headed
        if test is None or test not in self.tree.path(self.scope.owner):
            return
        self.end_body(line.number)
        attempt = self.attempts.numbered(test, int(match[1]) + 1)
        if attempt is None:
            attempt = self.attempts.add_attempt(test, line.number)
            self.attempts.settle(test, Status.FAILED)
        self.begin_body(line, attempt)

    @on(_SOURCES, rf"\[\d++/\d++\] (?:\(retries\) )?{_TEST}")
    def progress(self, line: Line, match: Match) -> None:
        self.end_body(line.number)

    @on("Timed out waiting ", r"Timed out waiting [\d.]++s for the ")
    def run_timed_out(self, line: Line, match: Match) -> None:
        if self.session is not None and not self.red:
            self.fail_run()
            self.tree.report(
                FailureLine(
                    line.number, line.text, "timeout", weight=weights.STATED, group=self.home
                )
            )

    @on(tuple(_TOTALS), rf"(?:  )?(\d{{1,9}}) ({'|'.join(_TOTALS)})(?: \(([\d.]++[a-z]++)\))?$")
    def total(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.conclude(line, {})
            self._excuse_expected_failures()
        elif self.trail(line) is None:
            return
        self.totals[match[2]] = int(match[1])
        self.listing = status = _TOTALS[match[2]]
        self.red |= status in (Status.FAILED, Status.UNFINISHED)
        total = sum(count for word, count in self.totals.items() if _TOTALS[word] is status)
        if status is Status.PASSED:
            total -= self.tree.counts(self.home)[Status.XFAILED]
        if status in (Status.PASSED, Status.SKIPPED):
            self.settle_totals({status: total})
        if took := seconds_in(match[3]):
            self.tree.set_duration(self.home, took)
        self.tree.set_status(self.home, Status.FAILED if self.red else Status.PASSED)

    @on(_SOURCES, rf" *+{_TEST}")
    def listed(self, line: Line, match: Match) -> None:
        if self.listing is None or self.trail(line) is None:
            return
        at, name = line.number, _without_rule(match["name"])
        test = self._take_closest(self.unlisted, match["place"], name)
        test = test or self.test(name, self.listing, at, self.file(match["file"], at))
        self.tree.rename(test, name)
        if self.listing is Status.FLAKY and self.tree.status(test) is Status.FAILED:
            self.attempts.passed_unseen(test)
        self.tree.set_status(test, self.listing)
        self.take(line, test)

    @on(" not a part of any test", r" *+\d++ errors? (?:was|were) not a part of any test")
    def stray_errors(self, line: Line, match: Match) -> None:
        if self.trail(line) is not None:
            self.fail_run()

    def _excuse_expected_failures(self) -> None:
        """`test.fail()` has a cross in its row too, but gets no heading."""
        for tests in self.headless.values():
            for test in tests:
                if self.tree.status(test) is Status.FAILED:
                    self.tree.set_status(test, Status.XFAILED)

    def _take_closest(
        self, waiting: JournalDict[str, tuple[int, ...]], place: str, name: str
    ) -> int | None:
        def likeness(test: int) -> tuple[int, int]:
            known = self.tree.name(test)
            same = takewhile(lambda pair: pair[0] == pair[1], zip(known, name, strict=False))
            return len(list(same)), -len(known)

        tests = waiting.get(place, ())
        closest = max(tests, key=likeness, default=None)
        waiting[place] = tuple(test for test in tests if test != closest)
        return closest


def _remember(waiting: JournalDict[str, tuple[int, ...]], place: str, test: int) -> None:
    tests = waiting.get(place, ())
    if test not in tests and len(tests) < MAX_IN_ONE_PLACE:
        waiting[place] = (*tests, test)


def _without_rule(name: str) -> str:
    return name.rstrip("─ ")
