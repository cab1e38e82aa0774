"""Commands that go to a failure, a name, a line, a time or a mark, and back again."""

from functools import partial

from logtui.model.failure import FailureLine
from logtui.query import groups
from logtui.query.cluster.facts import FoundAnomaly
from logtui.query.filtering.typed_time import NO_CLOCK, TypedTime, line_at
from logtui.query.rows.bookmarks import Bookmark
from logtui.query.rows.outline import Row, What
from logtui.query.times.clock import clock_of
from logtui.tui.commands.base import NEEDS_BASELINE, Base
from logtui.tui.document.stops import stops_of
from logtui.tui.drawing import styles
from logtui.tui.lists import timings_and_changes as lists
from logtui.tui.lists.failure_list import FailureList
from logtui.tui.lists.foldable import Actions, Entry
from logtui.tui.lists.panel import Panel
from logtui.tui.prompts import Prompt


class JumpingCommands(Base):
    def next_failure(self) -> None:
        self._step_failure(1)

    def previous_failure(self) -> None:
        self._step_failure(-1)

    def list_failures(self) -> None:
        def actions(failure: FailureLine) -> Actions:
            rerun = partial(self._copy_rerun, self._document.query.test_of(failure))
            return {"y": partial(self._copy_failure, failure), "Y": rerun}

        self._show(FailureList(self._viewer.scene, actions).panel(), self._no_failures())

    def list_durations(self) -> None:
        self._show(lists.durations(self._viewer.scene), "this log has no timestamps or durations")

    def list_changes(self) -> None:
        if self._document.query.baseline:
            self._show(lists.changes(self._viewer.scene), "no test or step changed")
        else:
            self._say("still reading the other log" if self._document.baseline else NEEDS_BASELINE)

    def go_to_name(self) -> None:
        from logtui.tui.lists.go_to import GoTo

        self._viewer.mode = GoTo(self._document, self._viewer.visit)

    def mark(self) -> None:
        if cursor := self._document.cursor:
            marks, place = self._viewer.jumps.marks, Bookmark.of(self._viewer.log.tree, cursor)
            marks.symmetric_difference_update({place})
            self._say("marked; ' lists the marks" if place in marks else "mark taken off")

    def list_marks(self) -> None:
        entries = [self._mark_entry(place) for place in sorted(self._viewer.jumps.marks)]
        panel = Panel("Marks", entries, "'", "Enter go there · Esc close")
        self._show(panel, "nothing is marked: m marks a line")

    def jump_back(self) -> None:
        self._retrace(forwards=False)

    def jump_forward(self) -> None:
        self._retrace(forwards=True)

    def go_to_line(self) -> None:
        self._viewer.mode = Prompt("line or time ", self._go_to_typed)

    def _go_to_typed(self, text: str) -> None:
        lines, digits = self._viewer.log.lines, text.strip().replace(",", "")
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
        self._auto_cursor.pause()
        if outline.order:
            self._document.go(outline.from_place(outline.order.at(time - 1e-6)))
        else:
            self._document.go_through_filter(Row(What.LINE, line_at(lines, source, time)))

    def _no_failures(self) -> str:
        if not self._auto_cursor.loaded:
            return "still reading the log"
        hidden = self._document.query.all_failures
        return "the filter hides every failure" if hidden else "no failures"

    def _step_failure(self, step: int) -> None:
        auto_cursor, line = self._auto_cursor, self._document.cursor_line
        stops = stops_of(self._document.query)
        if auto_cursor.announcement() and auto_cursor.announced:
            auto_cursor.go_to_failure(auto_cursor.announced)
        elif not stops.all:
            self._say(self._no_failures())
        else:
            self._stop = max(stops.at_line.get(line, self._stop) + step, -1) % len(stops.all)
            target = stops.all[self._stop].target
            if isinstance(target, FoundAnomaly):
                auto_cursor.go(Row(What.LINE, target.line))
            else:
                auto_cursor.go_to_failure(target)
            if target.line == line:
                self._say("there is no other reason; f lists every failure")

    def _retrace(self, forwards: bool) -> None:
        if self._viewer.jumps.retrace(forwards):
            self._auto_cursor.pause()
        else:
            self._say("no later jump" if forwards else "no earlier jump")

    def _mark_entry(self, place: Bookmark) -> Entry:
        tree = self._viewer.log.tree
        row = place.row(tree)
        is_line = row.what is What.LINE
        text = tree.lines.text(row.id).strip() if is_line else groups.title(tree, row.id)
        left = [styles.MARK, (f" {text}", styles.PLAIN if is_line else styles.BOLD)]
        right = [(self._document.query.where(place.line), styles.DIM)]
        return Entry(left, right, partial(self._viewer.visit, row))
