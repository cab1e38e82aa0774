"""The middle of the screen: the rows, the cursor and the scrollbar, under any panel or notice."""

import textwrap

from textual.strip import Strip

from logtui.query.rows.bookmarks import Bookmark
from logtui.tui.document.viewport import Spot
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.panel import Panel
from logtui.tui.screen import scrollbar
from logtui.tui.viewer import Viewer

MAX_NOTICE_ROWS = 3


class ScreenBody:
    def __init__(self, viewer: Viewer) -> None:
        self.spots: list[Spot] = []  # what is on each screen line, for the mouse
        self.panel_top = 0
        self._viewer = viewer
        self._marked: tuple[object, dict[int, Piece]] = (None, {})

    def resize(self, width: int, height: int) -> None:
        document = self._viewer.document
        document.look.width = max(width - 2, 1)  # a gap and the scrollbar
        document.viewport.height = max(height - len(self._notices(width, height)), 1)

    def paint(self, width: int, height: int) -> list[Strip]:
        viewer, viewport = self._viewer, self._viewer.document.viewport
        self.spots = viewport.lay_out()
        if viewer.overview.shown:
            rows = viewer.overview.paint(width, viewport.height) or self._nothing(width)
        else:
            rows = self._rows() if self.spots else self._nothing(width)
        rows += [cells.fit(Strip([]), width)] * (viewport.height - len(rows))
        rows = rows[: viewport.height] + self._notices(width, height)
        if isinstance(viewer.mode, Panel):
            panel = viewer.mode.paint(width, height)
            self.panel_top = len(rows) - len(panel)
            rows[self.panel_top :] = panel
        return rows

    def _rows(self) -> list[Strip]:
        document = self._viewer.document
        outline, cursor = document.outline, document.cursor
        assert cursor
        ends = document.anchor and [outline.position(r) for r in (document.anchor, cursor)]
        on_failure = document.cursor_line in document.query.failure_at
        cursor_style = styles.CURSOR_ON_FAILURE if on_failure else styles.CURSOR
        bar, marks = self._scrollbar(), self._viewer.jumps.marks
        rows = []
        for y, (row, part) in enumerate(self.spots):
            line = document.painter.paint(row, part)
            if marks and not part and Bookmark.of(outline.tree, row) in marks:
                line = Strip.join([cells.strip([styles.MARK]), line.crop(1)])
            if row == cursor and not document.painter.is_note(row, part):
                line = cells.highlighted(line, cursor_style)
            elif ends and min(ends) <= outline.position(row) <= max(ends):
                line = cells.highlighted(line, styles.SELECTED)
            rows.append(Strip.join([line, cells.strip([(" ", styles.PLAIN), bar[y]])]))
        blank = (" " * (document.look.width + 1), styles.PLAIN)
        return rows + [cells.strip([blank, piece]) for piece in bar[len(rows) :]]

    def _scrollbar(self) -> list[Piece]:
        document, search = self._viewer.document, self._viewer.search
        height, outline = document.viewport.height, document.outline
        state = document.query, search, search and search.marks.version, height
        if self._marked[0] != state:
            hits = search.hits() if search else None
            self._marked = state, scrollbar.marks(document.query, hits, height)
        size = len(document.log.lines)
        after = outline.step(self.spots[-1].row)
        top = outline.place_of(self.spots[0].row)
        bottom = outline.place_of(after) if after else size
        marks = {} if document.order else self._marked[1]  # they are placed in file order
        return scrollbar.column(marks, top, bottom, size, height)

    def _nothing(self, width: int) -> list[Strip]:
        viewer, log = self._viewer, self._viewer.log
        if viewer.busy or log.inputs.busy:
            text = ""
        elif viewer.overview.shown and viewer.overview.wanted:
            text = "no row has those words"
        elif viewer.overview.shown:
            text = "this log has no failure, ranks, metrics or jobs yet. o goes back."
        elif len(log.lines):
            text = f"{viewer.document.query.why_empty()}. Esc takes a filter off."
        else:
            waiting = viewer.auto_cursor.live or not log.inputs.sources
            text = "waiting for output" if waiting else "this log is empty"
        lines = ["", *textwrap.wrap(text, max(width - 4, 1))]
        return [cells.row([(f"  {line}", styles.PLAIN)], width) for line in lines]

    def _notices(self, width: int, height: int) -> list[Strip]:
        unseen = self._viewer.notices.shown[-MAX_NOTICE_ROWS:]
        room = max(width - 2, 1)
        # A long path gives way, and not the words after it.
        squeezed = (cells.squeeze(notice, 2 * room) for notice in unseen)
        lines = [line for notice in squeezed for line in textwrap.wrap(notice, room)]
        shown = lines[max(len(lines) - min(MAX_NOTICE_ROWS, height // 3), 0) :]
        rows = (cells.row([(f" {line}", styles.PLAIN)], width) for line in shown)
        return [cells.highlighted(row, styles.NOTICE) for row in rows]
