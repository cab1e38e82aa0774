"""Moves the cursor unasked: to the cause once the log is read, or along with its end."""

import time
from collections.abc import Set

from logtui.model.failure import FailureLine, Role
from logtui.model.status import BAD, Kind
from logtui.query import wording
from logtui.query.cluster.facts import keeper_of
from logtui.query.ending import result_line
from logtui.query.failures import describing
from logtui.query.failures.explaining import explaining_lines
from logtui.query.rows.row import Row, What
from logtui.query.times.activity import Activity
from logtui.tui.document.document import Document
from logtui.tui.document.viewport import Spot
from logtui.tui.drawing import cells

# A file that has not been written for this long is not called running, though it is still followed.
STALE_SECONDS = 10 * 60
_NEWS = "new failure: "


class AutoCursor:
    def __init__(self, document: Document, follow: bool, line: tuple[int, int] | None) -> None:
        """`line` is a source's index and a line number in it."""
        self.following = follow or (document.log.inputs.running and line is None)
        self.paused_at: int | None = None  # how many lines there were
        self.loaded = False  # the log has been read to its end at least once
        self.announced: FailureLine | None = None  # a new failure that the user has not been to
        self.activity = Activity(time.monotonic())
        self._document = document
        self.opening = not follow and line is None  # where it opens has yet to be chosen
        self._line = line
        self._to_end = self._interleaved = False
        self._known_tests: Set[int] = set()  # those that failed at the start are not announced
        self._known_lines: Set[int] = set()  # of the failures outside tests
        self._announced_key = 0  # its test, or else ~line, which is negative
        self._cause_line: int | None = None
        self._observed: object = None
        self._tree = document.log.tree
        self._earlier_runs = 0
        self._provisional: FailureLine | None = None  # the last that was shown

    @property
    def live(self) -> bool:
        inputs = self._document.log.inputs
        growing = self.following or self.paused_at is not None or self.activity.grew
        return inputs.running or (growing and not all(source.ended for source in inputs.sources))

    @property
    def last_written(self) -> str:
        """How long ago, if that is too long for a running job: "3h ago"."""
        inputs = self._document.log.inputs
        if inputs.running or inputs.last_written is None:
            return ""
        seconds = time.time() - inputs.last_written
        return wording.ago(seconds) if seconds >= STALE_SECONDS else ""

    def key_pressed(self) -> None:
        self.opening = self._to_end = False
        self._line = None

    def open_at_end(self) -> None:
        """Follow the input, and open on the cause when it ends, unless a key is pressed."""
        self.follow()
        self.opening = True

    def follow(self) -> None:
        self.following, self.paused_at = True, None
        self._document.go_to_end()

    def pause(self) -> None:
        if self.following:
            self.following, self.paused_at = False, len(self._document.log.lines)

    def may_move(self, by: int) -> bool:
        """Moving up pauses following. Until then the cursor keeps to the newest line."""
        if by < 0:
            self.pause()
        return not self.following

    def go_to_end(self) -> None:
        """The end of the file, which may not have been reached yet."""
        if self.paused_at is not None:
            self.follow()
        self._to_end = not self.loaded
        self._document.go_to_end()

    def go_to_line(self, source: int, number: int) -> None:
        self._line = source, number
        self._try_line()

    def go(self, target: Row | FailureLine, y: int | None = None) -> None:
        document = self._document
        self.pause()
        if isinstance(target, Row):
            document.go_through_filter(target, y)
            return
        self.announced = None
        # While the log is still opening, this is called for every frame.
        most = 0 if self.opening else document.viewport.height // 2
        explaining = explaining_lines(document.query, target, most) if most else []
        document.show_failure(target.line, explaining)

    def update(self) -> None:
        """Call it before each frame."""
        document, log = self._document, self._document.log
        if log.tree is not self._tree:  # all is read anew, under other numbers
            self._tree, self.activity = log.tree, Activity(time.monotonic())
            self.loaded, self.announced = False, None
        if len(log.tree.superseded) > self._earlier_runs and not self.opening:
            self._go_to_new_run()
        self._earlier_runs = len(log.tree.superseded)
        whole = log.outcome is not None and not log.inputs.busy
        if whole and log.indexed:
            self.activity.observe(log, time.monotonic())
        if whole and self._observed is not log.outcome:
            self._observed = log.outcome
            self._notice_failures()
            self._correct_provisional()
            self.loaded = True
        if document.provisional:
            self._provisional = document.provisional.failures[0]
        self._try_line()
        filtering = document.awaits_baseline or document.unfinished_scan
        arriving = log.inputs.running or (self.following and not log.settled)
        surveying = not document.query.all_failures and keeper_of(log).outcome is None
        if self.opening and whole and not (surveying or arriving or filtering):
            self.opening, self.following, self.announced = False, False, None
            self._go_to_cause()
        elif self.following or self._to_end:
            self._interleave_sources()
            self._keep_failed_open()
            document.go_to_end()
            self._to_end = self._to_end and not whole
        elif self.opening:
            self._go_to_cause()

    def _interleave_sources(self) -> None:
        """Once, go to the flat view, in which new lines of every file are seen as they come."""
        document = self._document
        if self.following and self.activity.grew and not self._interleaved:
            growing = {source.name for source in document.log.inputs.sources if not source.ended}
            if len(growing) > 1 and not document.query.is_run:
                self._interleaved = document.flat = True
                document.rebuild()

    def _go_to_new_run(self) -> None:
        """The file was rewritten. If the cursor is in its old text, follow the new text."""
        document = self._document
        if self.following or not self._tree.superseded.isdisjoint(self._tree.path(document.group)):
            for source in self._tree.superseded:
                document.folds.chosen.pop(Row(What.GROUP, source), None)
            self.follow()

    def _correct_provisional(self) -> None:
        """A user who has pressed a key is not moved, but is told if the cause is another."""
        query, shown = self._document.query, self._provisional
        self._provisional = None
        if shown and query.all_failures and (cause := query.all_failures[0]).line != shown.line:
            self._announce(cause)

    def _go_to_cause(self) -> None:
        """Or to the top while there is none yet, and to the result if there is none at all."""
        document = self._document
        document.go_to_top()
        failures, exists = document.query.failures, document.outline.exists
        if failure := next((f for f in failures if exists(Row(What.LINE, f.line))), None):
            self.go(failure)
        elif not document.query.all_failures and (odd := document.query.anomalies):
            self.go(Row(What.LINE, odd[0].line))
        elif not self.opening and not document.filter.active and len(document.log.lines):
            row = Row(What.LINE, result_line(document.query))
            if Spot(row) not in document.viewport.lay_out():
                document.go(row, document.viewport.height * 2 // 3)

    def _try_line(self) -> None:
        if self._line is None:
            return
        log = self._document.log
        line = log.lines.find(*self._line)
        reached = line is not None and log.lines.locate(line)[1] >= self._line[1]
        if line is not None and (reached or (self.loaded and log.indexed)):
            self._line = None
            self._document.go_through_filter(Row(What.LINE, line))

    def _notice_failures(self) -> None:
        index, cause_before = self._document.query.index, self._cause_line
        self._cause_line = index.failures[0].line if index.failures else None
        if not self.loaded:
            self._known_tests = index.of_test.keys()
            self._known_lines = index.outside_tests_at.keys()
            return
        # A test's failure moves from line to line as its report is printed, but is one failure.
        tests = index.of_test.keys() - self._known_tests
        lines = index.outside_tests_at.keys() - self._known_lines
        self._known_tests |= tests
        self._known_lines |= lines
        if self.announced:
            key = self._announced_key
            self.announced = index.of_test.get(key) or index.outside_tests_at.get(~key)
        fresh = [index.of_test[t] for t in tests] + [index.outside_tests_at[n] for n in lines]
        best = min(fresh, key=lambda failure: index.number[failure.line], default=None)
        # In a hang, later lines shift the blame, also to a line that has been announced before.
        shifted = self.announced or self._cause_line != cause_before
        if index.failures and not index.of_test and shifted:
            self._announce(index.failures[0])
        elif best and (self.announced is None or best.role is Role.CAUSE):
            self._announce(best)

    def _announce(self, failure: FailureLine) -> None:
        self.announced = failure
        self._announced_key = self._document.query.test_of(failure) or ~failure.line

    def announcement(self) -> str:
        failure = self.announced
        if failure is None or failure.line not in self._document.query.failure_at:
            return ""
        # The log's last lines are the launcher's, and may name another rank than the one at fault.
        whose = describing.headline(failure).removesuffix(" (symptom)")
        what = whose if failure.ranks else failure.message
        subject = describing.subject(self._document.query, failure) or what
        room = max(self._document.look.width * 2 // 5, 12)
        file, colons, name = subject.partition("::")
        if colons and " " not in file and len(_NEWS + subject) > room:
            subject = name  # a test's file gives way before its name does
        return cells.squeeze(_NEWS + subject, room)

    def _keep_failed_open(self) -> None:
        query, folds = self._document.query, self._document.folds
        tree = query.tree
        for row in folds.peeked:
            container = row.what is What.GROUP and row.id < tree.size
            current = container and tree.kind(row.id) < Kind.TEST and row.id not in tree.superseded
            if current and query.status(row.id) in BAD:
                folds.chosen.setdefault(row, True)
