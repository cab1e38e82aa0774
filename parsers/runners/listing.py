"""What most runners print: result lines, then each failure as a heading and a body, then totals.

A format says which line is which. The tests, their reasons and the counts are kept here. A run's
stdout and stderr may overtake each other, so tests can still be named after its totals.
"""

import re
from collections import Counter
from itertools import dropwhile, filterfalse, islice, takewhile
from typing import ClassVar, NamedTuple

from logtui.model import kinds, weights
from logtui.model.containers import JournalDict
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import Runner
from logtui.parsers.text.patterns import lazy

# A reason such as `Expected: 12` needs the lines under it.
MESSAGE_LINES = 6

_BLANK = lazy(r"$")
# Blank lines, and a diff's heading and brackets.
_SAYS_NOTHING = lazy(
    r"[-+]{1,3} (?:Expected|Received|Actual)\b|@@ |(?:[-+] ++)?(?:Array |Object )?[\[\]{}(),]{0,2}$"
    r"(?<!\[\])"
)
_ASSERTION = lazy(r"(?i)assert|expect")


class BodyLine(NamedTuple):
    number: int
    text: str  # without its indentation


class ListingRunner(Runner):
    # In a body: the lines that come before the reason, and the first that is no longer part of it.
    before_reason: ClassVar[re.Pattern[str]] = _BLANK
    after_reason: ClassVar[re.Pattern[str]] = _BLANK
    body_lines: ClassVar[int] = 40  # how far down the reason is looked for

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.home = scope.root  # the latest session, open or not
        self.explaining: list[int] = []  # those whose body is being read
        self.body: list[BodyLine] = []
        self.forget()

    def forget(self) -> None:
        """Set the state with which a session starts."""
        self.files = JournalDict[str, int](self.tree.journal)
        self.tests = JournalDict[str, int](self.tree.journal)
        self.unnamed: Counter[Status] = Counter()  # known only from the totals
        self.red = False  # it fails, whatever its tests did

    def begin(self, at: int) -> int:
        self.end_body(at)
        self.home = super().begin(at)
        self.forget()
        return self.home

    def is_current(self) -> bool:
        """Whether a session is open, or has ended within the step that is still going."""
        if self.session is not None:
            return True
        return self.home != self.scope.root and self.tree.parent(self.home) == self.scope.top

    # Tests

    def file(self, name: str, at: int) -> int:
        if name and name not in self.files:
            self.files[name] = self.tree.add(Kind.FILE, self.home, at, name)
        return self.files.get(name, self.home)

    def add_test(self, name: str, status: Status, at: int, parent: int | None = None) -> int:
        if self.unnamed[status]:
            self.unnamed[status] -= 1
            self.tree.count(self.home, status, -1)
        test = self.tests[name] = self.tree.add_test(
            parent or self.home, at, name, self.run, status
        )
        return test

    def test(self, name: str, status: Status, at: int, parent: int | None = None) -> int:
        """The test of this name, which is added if it is new."""
        return self.tests.get(name) or self.add_test(name, status, at, parent)

    def result(self, line: Line, test: int, status: Status, seconds: float | None = None) -> None:
        """A line that gives the result of a test's latest attempt."""
        self.end_body(line.number)
        self.attempts.settle(test, status)
        if seconds is not None:
            self.attempts.time(test, seconds)
        self.take(line, self.attempts.latest(test))

    # Bodies

    def begin_body(self, line: Line, *groups: int) -> None:
        """The lines from this heading on are the last group's, and say why they all failed."""
        self.end_body(line.number)
        self.scope.focus(groups[-1], line.number)
        self.explaining = list(groups)
        self.scope.watch(self, True)

    def watch(self, line: Line) -> None:
        self.body.append(BodyLine(line.number, line.text[:MAX_MESSAGE].strip()))
        if len(self.body) >= self.body_lines:
            self._report_reason(line.number + 1)

    def end_body(self, at: int) -> None:
        self._report_reason(at)
        if self.scope.owner != self.scope.top and self.home in self.tree.path(self.scope.owner):
            self.scope.focus(self.scope.top, at)

    def reason(self, body: list[BodyLine]) -> BodyLine | None:
        rest = dropwhile(lambda line: not line.text or self.before_reason.match(line.text), body)
        first = next(rest, None)
        if first is None:
            return None
        more = takewhile(lambda text: not self.after_reason.match(text), (t for _, t in rest))
        telling = islice(filterfalse(_SAYS_NOTHING.match, more), MESSAGE_LINES - 1)
        return first._replace(text=" ".join(" ".join([first.text, *telling]).split()))

    def _report_reason(self, stop: int) -> None:
        if not self.explaining:
            return
        reason = self.reason([line for line in self.body if line.number < stop])
        groups, self.explaining, self.body = self.explaining, [], []
        self.scope.watch(self, False)
        if reason is None:
            return
        kind = "assertion" if _ASSERTION.search(reason.text) else kinds.TEST_FAILURE
        for group in groups:
            if self.tree.status(group) is Status.SKIPPED:
                self.tree.set_note(group, reason.text)
            else:
                self.found_reason(FailureLine(*reason, kind, weight=weights.REASON, group=group))

    # Totals

    def settle_totals(self, totals: dict[Status, int], group: int | None = None) -> None:
        """They cover the tests that were never named. A list may call an error a failure."""
        group = group or self.home
        seen = list(self.tree.counts(group))
        bad_left = sum(totals.get(status, 0) - seen[status] for status in BAD)
        for status, total in totals.items():
            missing = max(total, 0) - seen[status]
            if status in BAD:
                missing = max(min(missing, bad_left), 0)
                bad_left -= missing
            self.tree.count(group, status, missing)
            if group == self.home:
                self.unnamed[status] = max(self.unnamed[status] + missing, 0)

    def outcome(self) -> Status:
        counts = self.tree.counts(self.home)
        return Status.FAILED if self.red or any(counts[s] for s in BAD) else Status.PASSED

    def conclude(self, line: Line, totals: dict[Status, int]) -> None:
        """The totals are on this line, which ends the session. `trail` adds what follows."""
        self.end_body(line.number)
        session = self.current_session(line.number)
        self.scope.close_inside(session, line.number)
        self.settle_totals(totals)
        self.end_footer(line, session, self.outcome())

    def fail_run(self) -> None:
        self.red = True
        self.tree.set_status(self.home, Status.FAILED)

    def session_ended(self, session: int, at: int) -> None:
        self._report_reason(at)

    def finish(self, at: int) -> None:
        self._report_reason(at)


def totals_of(run: int, failed: int, skipped: int, errors: int = 0) -> dict[Status, int]:
    """For a footer that counts all the tests, and those that did not pass."""
    return {
        Status.PASSED: run - failed - errors - skipped,
        Status.FAILED: failed,
        Status.ERROR: errors,
        Status.SKIPPED: skipped,
    }
