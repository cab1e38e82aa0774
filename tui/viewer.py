"""The viewer's state, and its background work in slices short enough to keep the keys alive."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from logtui.loading.log import STEP_SECONDS, Log
from logtui.model.failure import FailureLine
from logtui.parsers.engine.setup import Setup
from logtui.query.comparing.baseline import Baseline
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.pattern import Pattern
from logtui.query.query import Query
from logtui.query.rows.row import Row, What
from logtui.sources.errors import InputError
from logtui.tui.alerts import Alerts
from logtui.tui.document.auto_cursor import AutoCursor
from logtui.tui.document.background_work import BackgroundWork
from logtui.tui.document.document import Document
from logtui.tui.document.jumps import Jumps
from logtui.tui.document.provisional import Provisional
from logtui.tui.document.search import Search
from logtui.tui.lists.entries import Scene
from logtui.tui.lists.go_to import GoTo
from logtui.tui.notices import Notices, Refusal
from logtui.tui.overview.view import Overview
from logtui.tui.prompts import Mode

# A key may start this much work before its frame, so that on a small log the frame has the result.
BRIEF_SECONDS = 0.02
SMALL_LOG_BYTES = 16 << 20
# So that the first screen has its folds, it waits for up to this many more slices of work.
FIRST_SLICES = 6
REDRAWS_IN_A_ROW = 5
# After drawing conclusions, the viewer waits this many times as long before it draws them again.
REST_PER_ROUND, MAX_REST_SECONDS = 3, 10.0


class Start(NamedTuple):
    """What the command line asked for."""

    wanted: Filter = Filter()
    baseline: Baseline | None = None
    follow: bool = False
    line: tuple[int, int] | None = None  # a source's index, and a line number in it
    command: Sequence[str] = ()  # the user's own, if the input is its output
    files: tuple[str | os.stat_result, ...] = ()  # named as input, so never to be written
    setup: Setup | None = None  # the parsers, for the command's next run
    only_failed: bool = False  # this run leaves out the tests that passed in the last
    by_time: bool = False
    show_secrets: bool = False  # in what is copied
    stall: float | None = None  # in seconds


class Viewer:
    def __init__(self, log: Log, start: Start) -> None:
        log.poll()
        self.log = log
        self.start = start
        self.document = Document(log, start.wanted, start.baseline)
        self.document.by_time = start.by_time
        self._background = BackgroundWork(self.document)
        self._tree = log.tree
        self.auto_cursor = AutoCursor(self.document, start.follow, start.line)
        self.alerts = Alerts(self.document, self.auto_cursor, start.stall)
        self.provisional = Provisional(self.document)
        self.jumps = Jumps(self.document)
        self.overview = Overview()
        self.search: Search | None = None
        self.patterns: list[Pattern] = []  # those typed so far
        self.mode: Mode | None = None  # a prompt or panel that has the keys
        self.message = ""  # until the next key
        self.notices = Notices(log)
        self.saving: Iterator[str] | None = None  # each step gives a message
        self.on_end: Callable[[Query], str] | None = None  # gives the message for the input's end
        self.successor: Viewer | None = None  # of the command's next run
        self._rest_until = 0.0
        self._line_counts: deque[int] = deque(maxlen=REDRAWS_IN_A_ROW)  # before each input
        self._first_slices = FIRST_SLICES

    @property
    def scene(self) -> Scene:
        width = self.document.look.width - 2  # a fold's sign comes before a row
        return Scene(self.document.query, width, self.auto_cursor.live, self.visit, self.ask)

    def ask(self, mode: Mode) -> None:
        self.mode = mode

    def visit(self, target: Row | FailureLine) -> None:
        """From a list, which may have been made before the file was replaced."""
        self.overview.shown = False
        self.jumps.may_jump()
        if isinstance(target, FailureLine):
            self.auto_cursor.go(target)
        elif target.id < (len(self.log.lines) if target.what is What.LINE else self.log.tree.size):
            self.auto_cursor.go(target, self.document.viewport.height // 3)
            if target.what is What.GROUP:
                self.document.folds.peeked.add(target)

    def set_search(self, pattern: Pattern | None) -> None:
        self.search = Search(self.document, pattern) if pattern else None
        self.document.look.match = -1, 0

    def respond(self, act: Callable[[], object]) -> None:
        """The user has acted, so nothing that was pending may move the cursor any more."""
        document, auto_cursor = self.document, self.auto_cursor
        self.sync()
        self.message = ""
        self.notices.dismiss()
        auto_cursor.key_pressed()
        if self.mode is None:
            self.jumps.note_jump()
        if self.search:
            self.search.pending = None
        following, outline, spot = auto_cursor.following, document.outline, document.viewport.spot
        try:
            act()
        except (Refusal, InputError) as reason:
            self.message = str(reason)
        # To move off the end is to pause, unless the rows themselves changed, as with a filter.
        if following and outline is document.outline and spot != document.viewport.spot:
            auto_cursor.pause()
        if self.mode and self.mode.closed:
            self.mode = None
        if self.log.settled and self.log.size <= SMALL_LOG_BYTES:
            self.work(BRIEF_SECONDS)

    def input_state(self) -> object:
        """What the screen shows of the input, apart from its lines."""
        inputs = self.log.inputs
        notices = len(inputs.notices), self.notices.shown
        written = self.auto_cursor.last_written
        return inputs.busy, inputs.running, inputs.exit_status, notices, written

    def poll(self) -> bool:
        """Take in new input, unless the last is still being folded; say whether there was any."""
        if baseline := self.document.baseline:
            baseline.poll()
        if not (self.can_poll and self.log.poll()):
            return False
        self._line_counts.append(len(self.log.lines))
        return True

    @property
    def only_redraws(self) -> bool:
        """The latest inputs have added no line, as when a progress bar redraws itself."""
        return self._line_counts.count(len(self.log.lines)) == REDRAWS_IN_A_ROW

    @property
    def can_poll(self) -> bool:
        return self.log.indexed and not self.log.folding.unfolded

    @property
    def rest_seconds(self) -> float | None:
        """How long the next round has still to wait, if it is waiting."""
        left = 0 if self.log.settled else self._rest_until - time.monotonic()
        return min((wait for wait in (left, *self._background.waits) if wait > 0), default=None)

    @property
    def has_step(self) -> bool:
        return self._next_step() is not None

    @property
    def only_folding(self) -> bool:
        """Whether the first fold is under way, and the user is waiting for nothing else."""
        log = self.log
        return log.in_round and log.outcome is None and self._next_step() == self._advance_log

    @property
    def busy(self) -> bool:
        return self.rest_seconds is not None or self.has_step

    def work(self, seconds: float = STEP_SECONDS / 2) -> None:
        deadline = time.perf_counter() + seconds
        while (step := self._next_step()) and time.perf_counter() < deadline:
            step()

    def sync(self) -> None:
        """Bring the document, the cursor and any pending jump up to date with the work done."""
        self._forget_replaced()
        self.provisional.update()
        self.document.refresh()
        opening = self.auto_cursor.opening
        self.auto_cursor.update()
        if opening and not self.document.filter.active:
            self.overview.shown = self.document.query.is_run
        if self.search:
            self.message = self.search.advance() or self.message
        comparing = self.document.awaits_baseline
        if self.on_end and self.log.settled and not (self.log.inputs.running or comparing):
            self.message, self.on_end = self.on_end(self.document.query), None
        self.document.look.live = self.auto_cursor.live
        self.document.look.pattern = self.search.pattern if self.search else self.document.pattern

    def _forget_replaced(self) -> None:
        if self._tree is not self.log.tree:  # the file was replaced, and is read anew
            self._tree = self.log.tree
            self.provisional, self.jumps = Provisional(self.document), Jumps(self.document)
            self._background.cancel()

    def _next_step(self) -> Callable[[], object] | None:
        """What the user is waiting for comes before folding."""
        self._forget_replaced()
        log, baseline = self.log, self.document.baseline
        if not log.indexed:
            return log.index
        if isinstance(self.mode, GoTo) and self.mode.has_work:
            return self._advance_go_to
        if self.search and not self.search.marks.done:
            return self.search.marks.step
        if baseline and baseline.has_work and log.folded:
            return baseline.step
        scan = self.document.unfinished_scan
        if scan and not (self.document.applied.only_new and self.document.awaits_baseline):
            return scan.step
        if 0 in self._background.waits:
            return self._background.step
        if self.provisional.has_work:
            return self.provisional.step
        if log.in_round:
            return self._advance_log
        if self.saving and (log.outcome or log.folded):
            return self._advance_saving
        caught_up = log.folded if log.inputs.busy else log.settled
        waiting = caught_up or self.provisional.awaits_input or time.monotonic() < self._rest_until
        return None if waiting else self._advance_log

    def _advance_log(self) -> None:
        log, outcome = self.log, self.log.outcome
        self.document.advance()
        while self._first_slices and log.folding.unfolded and not log.folding.has_begun:
            self._first_slices -= 1
            self.document.advance()
        if log.outcome is not outcome:
            rest = min(log.settling_seconds * REST_PER_ROUND, MAX_REST_SECONDS)
            self._rest_until = time.monotonic() + rest

    def _advance_go_to(self) -> None:
        assert isinstance(self.mode, GoTo)
        self.document.refresh()
        self.mode.step()
        if self.mode.closed:
            self.mode = None

    def _advance_saving(self) -> None:
        assert self.saving
        self.document.refresh()
        try:
            self.message = next(self.saving)
        except StopIteration:
            self.saving = None
