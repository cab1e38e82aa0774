"""What a test runner prints: a header, a row for each test, a body for each failure, then totals.

All of that is one *session*. A format says which line is which, and this class keeps the tests,
their attempts, their reasons and the counts. A run's stdout and stderr may overtake each other, so
tests can still be named after the totals have ended their session.
"""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import ClassVar

from logtui.model import kinds
from logtui.model.containers import JournalDict, JournalQueues
from logtui.model.failure import MAX_MESSAGE
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.rules import Line
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.attempts import Attempts
from logtui.parsers.runners.bodies import FailureBody, body_lines, reason_in
from logtui.parsers.runners.differences import with_difference
from logtui.parsers.runners.tool import PastLine, ToolParser
from logtui.parsers.runners.words import seconds_in
from logtui.parsers.text.patterns import lazy

# go and cargo print nothing around a run. Files this close together are taken for one run.
MAX_SESSION_GAP = 200

_ASSERTION = lazy(r"(?i)assert|expect")


class Runner(ToolParser):
    runner: ClassVar[str]  # for `tree.runners`
    title: ClassVar[str]  # of its session
    # In a body: the lines that come before the reason, and the first that is no longer part of it.
    before_reason: ClassVar[re.Pattern[str]] = lazy("$")
    after_reason: ClassVar[re.Pattern[str]] = lazy("$")
    reason_follows_row: ClassVar[bool] = False  # a failed test has no heading but its row
    margin: ClassVar[str] = ""  # characters that are drawn to the left of a body
    file_name = ""  # of the rows that do not name their file
    title_line = 0  # of the latest list

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.session = scope.root  # the latest, whether it is open or not
        self.is_open = False
        self.run = 0
        self.attempts = Attempts(scope)
        self.body: FailureBody | None = None  # the one that is going by
        self.stop = 0  # the line after the latest that is known to be a closed session's
        self.forget()

    def forget(self) -> None:
        """Set the state with which a session starts."""
        self.files = JournalDict[str, int](self.tree.journal)
        self.tests = JournalDict[str, int](self.tree.journal)
        self.awaited = JournalQueues(self.tree.journal)  # tests that a later line will name again
        self.listing: Status | None = None  # of the tests under the latest list's title
        self.totals: Counter[Status] = Counter()  # where several lines each state a part
        self.unnamed: Counter[Status] = Counter()  # known only from the totals
        self.summary = 0  # a fold for the end of the session
        self.red = False  # it fails, whatever its tests did

    # Sessions

    def begin(self, at: int) -> None:
        """Open a session. One that is still open never printed its totals."""
        self.end_body(at)
        self.end(at)
        self._start(self.scope.open(self, Kind.SECTION, self.title, at))
        self.is_open, self.run = True, self.tree.new_run()

    def carry_on(self, at: int) -> None:
        """This line is the runner's own, so it ends a body. It may also be the first one seen."""
        self.end_body(at)
        if not self.is_open:
            self.begin(at)

    def begin_unless_current(self, at: int) -> None:
        if not self.is_current():
            self.begin(at)

    def begin_unless_near(self, at: int) -> None:
        """For a run with no end. Its session is never open, so it cannot swallow what follows."""
        if not self.is_near(at):
            self._start(self.tree.add(Kind.SECTION, self.scope.top, at, self.title))
        self.stop = at

    def is_current(self) -> bool:
        """Whether a session is open, or has ended within the step that is still going."""
        return self.is_open or self.tree.parent(self.session) == self.scope.top

    def is_near(self, at: int) -> bool:
        return at - self.stop <= MAX_SESSION_GAP and self.is_current()

    def begin_summary(self, at: int, name: str = "summary") -> None:
        self.carry_on(at)
        self.scope.close_inside(self.session, at)
        self.summary = self.tree.add(Kind.SECTION, self.session, at, name)
        self.scope.focus(self.summary, at)

    def end(self, at: int, status: Status | None = None) -> None:
        if self.is_open:
            self.scope.close(self.session, at, status)

    def closed(self, group: int, at: int) -> None:
        if group == self.session:
            self.is_open = False
            self.report_reason(at)
            self.session_ended(at)

    def session_ended(self, at: int) -> None:
        """Settle whatever was still running."""

    def finish(self, at: int) -> None:
        self.report_reason(at)

    def _start(self, session: int) -> None:
        self.session, self.stop = session, 0
        self.tree.runners[session] = self.runner
        self.forget()

    # Tests

    def file(self, name: str, at: int) -> int:
        """The group of this name, which is added if it is new. With no name, the session."""
        if name and name not in self.files:
            self.files[name] = self.tree.add(Kind.FILE, self.session, at, name)
        return self.files.get(name, self.session)

    def loose_file(self, name: str, at: int) -> int:
        """A new file that is still running, in a run with no end."""
        self.begin_unless_near(at)
        return self.tree.add(Kind.FILE, self.session, at, name, Status.UNFINISHED)

    def add_test(self, name: str, status: Status, at: int, parent: int = 0) -> int:
        if self.unnamed.get(status):
            self.unnamed[status] -= 1
            self.tree.count(self.session, status, -1)
        test = self.tree.add_test(parent or self.session, at, name, self.run, status)
        self.tests[name] = test
        return test

    def test(self, name: str, status: Status, at: int, parent: int = 0) -> int:
        """The test of this name, which is added if it is new."""
        return self.tests.get(name) or self.add_test(name, status, at, parent)

    def test_again(
        self, name: str, status: Status, at: int, parent: int = 0, *, retry: bool = True
    ) -> int:
        """A name that comes again is a failed test's retry, or else a test of another run."""
        if test := self.tests.get(name):
            if retry and self.tree.status(test) in BAD and parent in (0, self.tree.parent(test)):
                self.attempts.add_attempt(test, at)
                return test
            self.run = self.tree.new_run()
        return self.add_test(name, status, at, parent)

    def failed_test(self, name: str, at: int, file: int, *keys: Hashable) -> int:
        """The test of a heading. Its row had less of the name, so it awaits this under a key."""
        test = next(filter(None, map(self.awaited.pop, keys)), None)
        self.tests[name] = test = test or self.test(name, Status.FAILED, at, file)
        self.tree.rename(test, name)
        self.tree.set_status(test, Status.FAILED)
        return test

    def result(self, line: Line, test: int, status: Status, took: str | None = None) -> int:
        """A line gives the result of a test's latest attempt. Returns that attempt."""
        self.end_body(line.number)
        self.attempts.settle(test, status)
        if (seconds := seconds_in(took)) is not None:
            self.attempts.time(test, seconds)
        attempt = self.attempts.latest(test)
        self.take(line, attempt)
        if self.reason_follows_row and status in BAD:
            self.begin_body(line, attempt)
        return attempt

    def passed_unseen(self, rounds: int) -> None:
        """Failed tests ran in this many rounds, so one that failed in fewer passed in the end."""
        for test in self.tests.values():
            if self.tree.status(test) is Status.FAILED and self.tree.attempts.get(test, 1) < rounds:
                self.attempts.passed_unseen(test)

    # Bodies

    def begin_body(self, line: Line, *groups: int, kind: str = "", says: str = "") -> None:
        """The lines from this heading on are the last group's, and say why they all failed."""
        self.end_body(line.number)
        self.scope.focus(groups[-1], line.number)
        self.body = FailureBody(line.number, groups, kind, says)

    def await_reason(self, body: FailureBody) -> None:
        """The same, where the lines have their owner already."""
        self.report_reason(body.heading)
        self.body = body

    def stray_error(self, line: Line, name: str, status: Status, says: str = "") -> None:
        """The heading of an error outside the tests."""
        self.fail_run()
        group = self.tree.add(Kind.SECTION, self.session, line.number, name, status)
        self.begin_body(line, group, says=says)

    def end_body(self, at: int) -> None:
        if self.body:
            self.report_reason(at)
        owner, top = self.scope.owner, self.scope.top
        if owner not in (top, self.summary) and self.session in self.tree.path(owner):
            self.scope.focus(top, at)

    def report_reason(self, stop: int) -> None:
        body, self.body = self.body, None
        if body is None:
            return
        lines = [PastLine(body.heading, body.says)] if body.says else []
        lines += body_lines(self.scope, body.heading + 1, stop)
        blank = f"{self.margin} \t"
        reason = self.reason([PastLine(number, text.lstrip(blank)) for number, text in lines])
        if reason is None:
            return
        compares = _ASSERTION.search(reason.text, 0, MAX_MESSAGE)
        kind = body.kind or ("assertion" if compares else kinds.TEST_FAILURE)
        if compares or kind == "assertion":
            texts = [text.lstrip(self.margin) for number, text in lines if number >= reason.number]
            reason = reason._replace(text=with_difference(reason.text, texts))
        for group in body.groups or (None,):
            if group and self.tree.status(group) is Status.SKIPPED:
                self.tree.set_note(group, reason.text)
            else:
                self.explain(reason, kind, body.weight, group)

    def reason(self, body: list[PastLine]) -> PastLine | None:
        return reason_in(body, self.before_reason, self.after_reason)

    # Totals

    def settle_totals(self, totals: Mapping[Status, int], group: int = 0) -> None:
        """They cover the tests that were never named. Their passes include the flaky tests."""
        group = group or self.session
        seen = list(self.tree.counts(group))
        flaky = max(totals.get(Status.FLAKY, 0), seen[Status.FLAKY])
        # A list may call an error a failure, so only their sum is trusted.
        bad_left = sum(totals.get(status, 0) - seen[status] for status in BAD)
        for status, total in sorted({**totals, Status.FLAKY: flaky}.items()):
            missing = max(total - flaky if status is Status.PASSED else total, 0) - seen[status]
            if status in BAD:
                missing = max(min(missing, bad_left), 0)
                bad_left -= missing
            self.tree.count(group, status, missing)
            if group == self.session:
                self.unnamed[status] = max(self.unnamed[status] + missing, 0)

    def outcome(self) -> Status:
        return Status.FAILED if self.red or self.has_failed_tests(self.session) else Status.PASSED

    def fail_run(self) -> None:
        self.red = True
        self.tree.set_status(self.session, Status.FAILED)

    def conclude(self, line: Line, totals: Mapping[Status, int]) -> None:
        """The totals are on this line, which ends the session."""
        self.carry_on(line.number)
        self.scope.close_inside(self.session, line.number)
        self.settle_totals(totals)
        self.end(line.number + 1, self.outcome())
        self.stop = line.number + 1

    def trail(self, line: Line, gap: int = 3) -> bool:
        """Add a line to the totals, if they came at most `gap` lines before it."""
        if not self.stop or line.number - self.stop >= gap:
            return False
        self.adopt(self.stop, line.number + 1, self.summary or self.session)
        self.stop = line.number + 1
        return True
