"""Commands that go to a failure, a name, a line, a time or a mark, and back again."""

from functools import partial

from logtui.model.failure import FailureLine
from logtui.query import groups
from logtui.query.filtering.typed_time import NO_CLOCK, TypedTime, line_at
from logtui.query.rows.row import Bookmark, Row, What
from logtui.query.times.clock import clock_of
from logtui.tui.commands.base import NEEDS_BASELINE
from logtui.tui.commands.export import ExportCommands
from logtui.tui.document.stops import stops_of
from logtui.tui.drawing import styles
from logtui.tui.lists.entries import Entry
from logtui.tui.lists.failure_list import FailureList
from logtui.tui.lists.go_to import GoTo
from logtui.tui.lists.panel import Panel
from logtui.tui.lists.timings_and_changes import changes, durations
from logtui.tui.notices import need
from logtui.tui.prompts import Prompt


class JumpingCommands(ExportCommands):  # the list of failures copies too
    def to_failure(self, by: int) -> None:
        auto_cursor, line = self._auto_cursor, self._document.cursor_line
        if auto_cursor.announcement() and auto_cursor.announced:
            auto_cursor.go(auto_cursor.announced)
            return
        stops = stops_of(self._document.query)
        need(stops.all, self._no_failures())
        self._stop = max(stops.at_line.get(line, self._stop) + by, -1) % len(stops.all)
        target = stops.all[self._stop].target
        auto_cursor.go(target if isinstance(target, FailureLine) else Row(What.LINE, target.line))
        if target.line == line:
            self._say("there is no other reason; f lists every failure")

    def list_failures(self) -> None:
        self._show(FailureList(self._viewer.scene, self._copies_of), self._no_failures())

    def list_durations(self) -> None:
        hint = "Enter go there · / find · Esc close"
        panel = Panel("Where the time went", durations(self._viewer.scene), "d", hint)
        self._show(panel, "this log has no timestamps or durations")

    def list_changes(self) -> None:
        need(self._document.baseline, NEEDS_BASELINE)
        need(self._document.query.baseline, "still reading the other log")
        self._show(Panel("Changes", changes(self._viewer.scene), "C"), "no test or step changed")

    def go_to_name(self) -> None:
        self._viewer.mode = GoTo(self._document, self._viewer.visit)

    def mark(self) -> None:
        if cursor := self._document.cursor:
            marks, place = self._viewer.jumps.marks, Bookmark.of(self._log.tree, cursor)
            marks.symmetric_difference_update({place})
            self._say("marked; ' lists the marks" if place in marks else "mark taken off")

    def list_marks(self) -> None:
        entries = [self._mark_entry(place) for place in sorted(self._viewer.jumps.marks)]
        panel = Panel("Marks", entries, "'", "Enter go there · Esc close")
        self._show(panel, "nothing is marked: m marks a line")

    def retrace(self, by: int) -> None:
        went = self._viewer.jumps.retrace(forwards=by > 0)
        need(went, "no later jump" if by > 0 else "no earlier jump")
        self._auto_cursor.pause()

    def go_to_line(self) -> None:
        self._viewer.mode = Prompt("line or time ", self._go_to_typed)

    def _go_to_typed(self, text: str) -> None:
        lines, digits = self._log.lines, text.strip().replace(",", "")
        source = lines.locate(self._document.line)[0] if lines else 0
        if digits.isdecimal() and len(digits) <= 18:
            self._auto_cursor.pause()
            self._auto_cursor.go_to_line(source, int(digits))
            return
        try:
            moment = TypedTime(text)
        except ValueError:
            raise ValueError("type a line number, or a time such as 10:05 or +10m") from None
        time, outline = moment.on(clock_of(lines)), self._document.outline
        if time is None:
            raise ValueError(NO_CLOCK)
        if outline.order:
            self._document.go(outline.from_place(outline.order.at(time - 1e-6)))
        else:
            self._auto_cursor.go(Row(What.LINE, line_at(lines, source, time)))

    def _no_failures(self) -> str:
        if not self._auto_cursor.loaded:
            return "still reading the log"
        hidden = self._document.query.all_failures
        return "the filter hides every failure" if hidden else "no failures"

    def _mark_entry(self, place: Bookmark) -> Entry:
        tree = self._log.tree
        row = place.row(tree)
        is_line = row.what is What.LINE
        text = tree.lines.text(row.id).strip() if is_line else groups.title(tree, row.id)
        left = [styles.MARK, (f" {text}", styles.PLAIN if is_line else styles.BOLD)]
        right = [(self._document.query.where(place.line), styles.DIM)]
        return Entry(left, right, partial(self._viewer.visit, row))
