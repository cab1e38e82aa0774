"""The mouse in the body: the wheel scrolls, a click toggles or jumps, and a drag selects."""

from collections.abc import Callable
from functools import partial

from textual import events

from logtui.tui.commands import Commands
from logtui.tui.lists.panel import Panel
from logtui.tui.screen.screen import Screen
from logtui.tui.viewer import Viewer

WHEEL_ROWS = 3


class Mouse:
    """Positions count from the body's top left corner."""

    def __init__(self, viewer: Viewer, screen: Screen, commands: Commands) -> None:
        self._viewer, self._screen, self._commands = viewer, screen, commands
        self._document, self._viewport = viewer.document, viewer.document.viewport
        self._held: str | None = None  # "row" or "scrollbar"

    def action_for(self, event: events.MouseEvent) -> Callable[[], None] | None:
        y = event.screen_y - self._screen.body_top
        return {
            events.MouseScrollDown: partial(self._wheel, WHEEL_ROWS),
            events.MouseScrollUp: partial(self._wheel, -WHEEL_ROWS),
            events.MouseScrollLeft: partial(self._commands.shift, -1),
            events.MouseScrollRight: partial(self._commands.shift, 1),
            events.MouseDown: partial(self._down, event.screen_x, y) if event.button == 1 else None,
            events.MouseMove: partial(self._drag, y) if self._held else None,
            events.MouseUp: self._up if self._held else None,
        }.get(type(event))

    def _wheel(self, rows: int) -> None:
        if isinstance(self._viewer.mode, Panel):
            self._viewer.mode.move(rows)
        elif self._viewer.overview.shown:
            self._viewer.overview.move(rows)
        elif self._viewer.auto_cursor.may_move(rows):
            self._viewport.scroll(rows)

    def _down(self, x: int, y: int) -> None:
        mode, document = self._viewer.mode, self._document
        if isinstance(mode, Panel) and y >= self._screen.panel_top:
            mode.click(x, y - self._screen.panel_top - 1)  # the title has the first row
        elif mode:
            mode.press("escape")
        elif self._viewer.overview.shown:
            self._viewer.overview.click(x, y)
        elif 0 <= y < document.viewport.height:
            self._viewer.auto_cursor.pause()
            document.anchor = None
            if x > document.look.width:
                self._held = "scrollbar"
                self._viewer.jumps.may_jump()
                self._drag(y)
            elif self._point(y):
                self._held = "row"

    def _drag(self, y: int) -> None:
        document, viewport = self._document, self._viewport
        if self._held == "scrollbar":
            y = max(min(y, viewport.height - 1), 0)
            start, stop = self._screen.scrollbar_edges()[y : y + 2]
            marked = (f.line for f in document.query.failures if start <= f.line < stop)
            document.go(document.outline.nearest(next(marked, start)))
            return
        before = document.cursor
        if not self._point(y):
            viewport.move(backwards=y < 0)
        if document.cursor != before:
            document.anchor = document.anchor or before

    def _up(self) -> None:
        cursor = self._document.cursor
        clicked = self._held == "row" and self._document.anchor is None
        self._held = None
        if clicked and cursor and self._document.outline.is_fold(cursor):
            y = self._viewport.y
            self._commands.toggle()
            self._viewport.y = y  # the header stays under the pointer

    def _point(self, y: int) -> bool:
        spots = self._screen.spots
        if not 0 <= y < len(spots) or not self._document.outline.exists(spots[y].row):
            return False
        self._document.outline.reveal(spots[y].row)
        self._viewport.spot, self._viewport.y = spots[y], y
        return True
