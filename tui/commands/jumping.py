"""Commands that go to a name or a mark, and back again."""

from functools import partial

from logtui.query import groups
from logtui.query.rows.bookmarks import Bookmark
from logtui.query.rows.outline import What
from logtui.tui.commands.finding import FindingCommands
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.panel import Panel


class JumpingCommands(FindingCommands):
    def go_to_name(self) -> None:
        from logtui.tui.lists.go_to import GoTo

        self._viewer.mode = GoTo(self._document, self._visit)

    def mark(self) -> None:
        if cursor := self._document.cursor:
            marks, place = self._viewer.jumps.marks, Bookmark.of(self._viewer.log.tree, cursor)
            marks.symmetric_difference_update({place})
            self._say("marked; ' lists the marks" if place in marks else "mark taken off")

    def list_marks(self) -> None:
        entries = [self._entry(place) for place in sorted(self._viewer.jumps.marks)]
        panel = Panel("Marks", entries, "'", "Enter go there · Esc close")
        self._show(panel, "nothing is marked: m marks a line")

    def jump_back(self) -> None:
        self._retrace(forwards=False)

    def jump_forward(self) -> None:
        self._retrace(forwards=True)

    def _retrace(self, forwards: bool) -> None:
        if self._viewer.jumps.retrace(forwards):
            self._auto_cursor.pause()
        else:
            self._say("no later jump" if forwards else "no earlier jump")

    def _entry(self, place: Bookmark) -> Entry:
        tree = self._viewer.log.tree
        row = place.row(tree)
        is_line = row.what is What.LINE
        text = tree.lines.text(row.id).strip() if is_line else groups.title(tree, row.id)
        left = [styles.MARK, (f" {text}", styles.PLAIN if is_line else styles.BOLD)]
        right = [(self._document.query.where(place.line), styles.DIM)]
        return Entry(left, right, partial(self._visit, row))
