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
A run that is killed before its totals is counted by its dots, `··F°`.
"""

from collections import Counter
from copy import copy

from logtui.model import weights
from logtui.model.containers import JournalDict
from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import common_start, status_of
from logtui.parsers.text.patterns import lazy

# A loop can put any number of tests in one place. Their failures come in about the same order.
MAX_IN_ONE_PLACE = 100

_TOTALS = {
    **{word: status_of(word) for word in ("failed", "flaky", "skipped", "passed")},
    "interrupted": Status.UNFINISHED,
    "did not run": Status.SKIPPED,
}
# `×` is an attempt that will be retried, and `T` a time-out.
_DOTS = {"·": "passed", "°": "skipped", "±": "flaky", "F": "failed", "T": "failed"}
_SOURCES = tuple(f"{ending}:" for ending in ("ts", "js", "tsx", "jsx"))
_ARROW = r"[^ ->@-~]{1,3}+ ?"  # `›`, or whatever a console has made of it
_TEST = (
    rf"(?P<name>(?P<place>(?:\[[^\]]{{1,100}}+\] {_ARROW})?+"
    rf"(?P<file>[^\s:][^:]{{0,300}}+)(?<=[sx]):\d++:\d++) {_ARROW}.*)"
)
_NOTES = lazy(r"(( \(retry #\d{1,4}\))?(?: \(([\d.]{1,9}(?:ms|[smh]))\))?)$")
_ByPlace = JournalDict[str, tuple[int, ...]]


class Playwright(Runner):
    runner, title = "playwright", "playwright"
    after_reason = lazy(r"Call log:|>? *+\d++ \||at |attachment #|Error Context: |Retry #")
    rules = (
        table.header(" using ", r"Running \d++ tests? using \d++ worker"),
        table.divider(_SOURCES, rf"\[\d++/\d++\] (?:\(retries\) )?{_TEST}"),
        table.trailer(" not a part of", r" *+\d++ errors? \w++ (?P<red>not a part of any test)"),
    )
    interrupted: "Playwright | None" = None  # as it was when another run's header cut in

    def begin(self, at: int) -> None:
        if self.is_open:
            self.interrupted = copy(self)
        super().begin(at)

    def _resume(self, at: int) -> None:
        """If the run that was cut into goes on, it leads: the other may be a test's own output."""
        outer = self.interrupted
        if outer and self.tree.parent(outer.session) == self.scope.top and not self.is_open:
            for index, failure in enumerate(self.tree.candidates):
                if failure.group and self.session in self.tree.path(failure.group):
                    self.tree.candidates[index] = failure._replace(weight=weights.EARLIER_REASON)
            vars(self).update(vars(outer), interrupted=None, body=None)
            self.scope.enter(self, self.session, at)
            for status, dots in self.unnamed.items():  # they were counted when it was cut into
                self.tree.count(self.session, status, -dots)
            self.unnamed.clear()

    def forget(self) -> None:
        super().forget()
        self.without_heading = _ByPlace(self.tree.journal)  # failed tests
        self.not_in_totals = _ByPlace(self.tree.journal)
        self.last_heading = 0  # its test
        self.dots: Counter[Status] = Counter()

    @table.in_session((*"·×°±", "F\n", "T\n"), r"[·×°±FT]++$|[·×°±FT]*[·×°±](?! )")
    def progress(self, line: Line, match: Match) -> None:
        """A test's output may follow on the same line, and begin with a letter that is a mark."""
        self.dots.update(status_of(_DOTS[mark]) for mark in match[0] if mark in _DOTS)

    def session_ended(self, at: int) -> None:
        """Dots stand in for missing totals. A report that has begun names the same tests."""
        if self.tests:
            del self.dots[Status.FLAKY]  # their headings are taken for those of failed tests
        named = list(self.tree.counts(self.session))
        for status, dots in self.dots.items():
            self.unnamed[status] = max(dots - named[status], 0)
            self.tree.count(self.session, status, self.unnamed[status])

    @on(_SOURCES, rf" *+(?P<mark>✓|✘|ok|x|-) ++(?:\d++ )?{_TEST}")
    def row(self, line: Line, match: Match) -> None:
        at, status = line.number, status_of(match["mark"])
        notes, retry, took = _NOTES.findall(match["name"][-40:])[0]
        self.carry_on(at)
        name = match["name"].removesuffix(notes)
        if not retry or name not in self.tests:
            self.add_test(name, status, at, self.file(match["file"], at))
        elif status is Status.SKIPPED:  # in a serial group that has failed again
            self.take(line, self.tests[name])
            return
        else:
            self.attempts.add_attempt(self.tests[name], at)
        self.result(line, self.tests[name], status, took)
        if status is Status.FAILED:
            _remember(self.without_heading, match["place"], self.tests[name])

    @on(_SOURCES, rf" *+\d++\) {_TEST}")
    def heading(self, line: Line, match: Match) -> None:
        self._resume(line.number)
        self.begin_unless_current(line.number)
        self.last_heading = test = self._find(self.without_heading, match, Status.FAILED, line)
        _remember(self.not_in_totals, match["place"], test)
        self.begin_body(line, self.attempts.resolve(test))

    @on("Retry #", r" *+Retry #(\d{1,4}) \S++$")
    def retry(self, line: Line, match: Match) -> None:
        test = self.last_heading
        if test not in self.tree.path(self.scope.owner):
            return
        self.end_body(line.number)
        attempt = self.attempts.numbered(test, int(match[1]) + 1, line.number)
        if self.tree.status(attempt) is Status.UNFINISHED:  # it had no row
            self.attempts.settle(test, Status.FAILED)
        self.begin_body(line, attempt)

    @table.in_session("Timed out waiting ", r"Timed out waiting [\d.]++s for the ")
    def run_timed_out(self, line: Line, match: Match) -> None:
        if not self.red:
            self.fail_run()
            self.explain(line, "timeout", weights.STATED, self.session)

    @on(tuple(_TOTALS), rf"(?:  )?(\d{{1,9}}) ({'|'.join(_TOTALS)})(?: \(([\d.]++[a-z]++)\))?$")
    def total(self, line: Line, match: Match) -> None:
        if not self.trail(line):
            self._resume(line.number)
        if self.is_open:
            self.dots.clear()
            self.conclude(line, {})
            self._excuse_expected_failures()
        elif not self.trail(line):
            return
        self.listing = status = _TOTALS[match[2]]
        self.totals[status] += int(match[1])
        self.red |= status in (Status.FAILED, Status.UNFINISHED)
        seen = self.tree.counts(self.session)
        if status is Status.PASSED:  # these include expected failures, and no flaky tests
            self.settle_totals({status: int(match[1]) - seen[Status.XFAILED] + seen[Status.FLAKY]})
        elif status is Status.SKIPPED:
            self.settle_totals({status: self.totals[status]})
        self.time(self.session, match[3])
        self.tree.set_status(self.session, Status.FAILED if self.red else Status.PASSED)

    @on(_SOURCES, rf" *+{_TEST}")
    def listed(self, line: Line, match: Match) -> None:
        if self.listing is None or not self.trail(line):
            return
        test = self._find(self.not_in_totals, match, self.listing, line)
        self.tree.rename(test, match["name"].rstrip("─ "))
        if self.listing is Status.FLAKY and self.tree.status(test) is Status.FAILED:
            self.attempts.passed_unseen(test)
        self.state(line, test, self.listing)

    def _excuse_expected_failures(self) -> None:
        """`test.fail()` has a cross in its row too, but gets no heading."""
        for tests in self.without_heading.values():
            for test in tests:
                if self.tree.status(test) is Status.FAILED:
                    self.tree.set_status(test, Status.XFAILED)

    def _find(self, waiting: _ByPlace, match: Match, status: Status, line: Line) -> int:
        """Of the tests that wait in a place, the one whose name starts most alike; or a new one."""
        name, at = match["name"].rstrip("─ "), line.number

        def likeness(test: int) -> tuple[int, int]:
            known = self.tree.name(test)
            return common_start(known, name), -len(known)

        tests = waiting.get(match["place"], ())
        closest = max(tests, key=likeness, default=None)
        waiting[match["place"]] = tuple(test for test in tests if test != closest)
        return closest or self.test(name, status, at, self.file(match["file"], at))


def _remember(waiting: _ByPlace, place: str, test: int) -> None:
    tests = waiting.get(place, ())
    if test not in tests and len(tests) < MAX_IN_ONE_PLACE:
        waiting[place] = (*tests, test)
