"""The whole screen: the bars, and between them the rows and the scrollbar, under any panel."""

from itertools import pairwise

import numpy as np
from textual.strip import Strip

from logtui.query.rows.row import Bookmark
from logtui.tui.document.viewport import Spot
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.lists.panel import Panel
from logtui.tui.screen.bottom_bar import bottom_bar
from logtui.tui.screen.top_bars import breadcrumb, verdict_bar
from logtui.tui.viewer import Viewer

MAX_NOTICE_ROWS = 3
# On a lower screen, the breadcrumb gives its row to the document.
MIN_HEIGHT_FOR_BREADCRUMB = 8


class Screen:
    def __init__(self, viewer: Viewer) -> None:
        # For the mouse: the row of the body's top, a panel's within that, and what is on each.
        self.body_top = self.panel_top = 0
        self.spots: list[Spot] = []
        self._viewer, self._document = viewer, viewer.document
        self._viewport = viewer.document.viewport
        self._marked: tuple[object, dict[int, Piece]] = (None, {})

    def paint(self, width: int, height: int) -> tuple[Strip, ...]:
        viewer = self._viewer
        self.body_top = 2 if height >= MIN_HEIGHT_FOR_BREADCRUMB else 1
        body = self._body(max(width, 1), max(height - self.body_top - 1, 1))
        top = [verdict_bar(viewer, width), breadcrumb(viewer, width)]
        return *top[: self.body_top], *body, bottom_bar(viewer, width)

    def scrollbar_edges(self) -> list[int]:
        """The scrollbar is a map of the file. These are the lines between its cells."""
        height, lines = self._viewport.height, len(self._viewer.log.lines)
        return [-(-y * lines // height) for y in range(height + 1)]

    def _body(self, width: int, height: int) -> list[Strip]:
        viewer, viewport, overview = self._viewer, self._viewport, self._viewer.overview
        notices = self._notices(width, height)
        self._document.look.width = max(width - 2, 1)  # a gap and the scrollbar
        viewport.height = max(height - len(notices), 1)
        viewer.sync()
        overview.update(viewer.scene)
        self.spots = viewport.lay_out()
        rows = overview.paint(width, viewport.height) if overview.shown else self._rows()
        if not rows:
            lines = ["", *cells.wrapped(self._why_empty(), width - 4)]
            rows = [cells.row([f"  {line}"], width) for line in lines]
        rows = (rows + [cells.row([], width)] * viewport.height)[: viewport.height] + notices
        if isinstance(viewer.mode, Panel):
            panel = viewer.mode.paint(width, height)
            self.panel_top = len(rows) - len(panel)
            rows[self.panel_top :] = panel
        return rows

    def _rows(self) -> list[Strip]:
        document, marks = self._document, self._viewer.jumps.marks
        outline, cursor = document.outline, document.cursor
        if cursor is None:
            return []
        ends = document.anchor and [outline.position(r) for r in (document.anchor, cursor)]
        on_failure = document.cursor_line in document.query.failure_at
        cursor_style = styles.CURSOR_ON_FAILURE if on_failure else styles.CURSOR
        rows = []
        for row, part in self.spots:
            line = document.painter.paint(row, part)
            if marks and not part and Bookmark.of(outline.tree, row) in marks:
                line = cells.strip([styles.MARK, line.crop(1)])
            is_note = part and part >= document.painter.layout(row.id).rows
            if row == cursor and not is_note:
                line = cells.highlighted(line, cursor_style)
            elif ends and min(ends) <= outline.position(row) <= max(ends):
                line = cells.highlighted(line, styles.SELECTED)
            rows.append(line)
        rows += [cells.row([], document.look.width)] * (self._viewport.height - len(rows))
        bar = self._scrollbar()
        return [cells.strip([line, " ", bar[y]]) for y, line in enumerate(rows)]

    def _scrollbar(self) -> list[Piece]:
        outline, height = self._document.outline, self._viewport.height
        size, after = len(self._viewer.log.lines), outline.step(self.spots[-1].row)
        ends = outline.place_of(self.spots[0].row), outline.place_of(after) if after else size
        first, last = sorted(line * height // max(size, 1) for line in ends)
        marks = {} if outline.order else self._scrollbar_marks()  # they are placed in file order
        track = "│", styles.DIM
        return [marks.get(y, "┃" if first <= y <= last else track) for y in range(height)]

    def _scrollbar_marks(self) -> dict[int, Piece]:
        query, search = self._document.query, self._viewer.search
        state = query, search, search and search.marks.version, self._viewport.height
        if self._marked[0] != state:
            edges, marks = self.scrollbar_edges(), dict[int, Piece]()
            if search:
                hits, parts = search.hits(), enumerate(pairwise(edges))
                marks = {y: ("•", styles.YELLOW) for y, (a, b) in parts if hits[a:b].any()}
            failing = np.flatnonzero(np.diff(query.shown_index.marked_lines.searchsorted(edges)))
            self._marked = state, marks | dict.fromkeys(failing.tolist(), ("■", styles.RED))
        return self._marked[1]

    def _why_empty(self) -> str:
        viewer, log = self._viewer, self._viewer.log
        if viewer.busy or log.inputs.busy:
            return ""
        if viewer.overview.shown and viewer.overview.wanted:
            return "no row has those words"
        if viewer.overview.shown:
            return "this log has no failure, ranks, metrics or jobs yet. o goes back."
        if len(log.lines):
            return f"{viewer.document.query.why_empty()}. Esc takes a filter off."
        waiting = viewer.auto_cursor.live or not log.inputs.sources
        return "waiting for output" if waiting else "this log is empty"

    def _notices(self, width: int, height: int) -> list[Strip]:
        self._viewer.notices.update()
        unseen, room = self._viewer.notices.shown[-MAX_NOTICE_ROWS:], max(width - 2, 1)
        # A long path gives way, and not the words after it.
        squeezed = (cells.squeeze(notice, 2 * room) for notice in unseen)
        lines = [line for notice in squeezed for line in cells.wrapped(notice, room)]
        shown = lines[max(len(lines) - min(MAX_NOTICE_ROWS, height // 3), 0) :]
        return [cells.highlighted(cells.row([f" {line}"], width), styles.NOTICE) for line in shown]
