"""The mouse in the body: the wheel scrolls, a click toggles or jumps, and a drag selects."""

from logtui.tui.commands import Commands
from logtui.tui.lists.panel import Panel
from logtui.tui.screen import scrollbar
from logtui.tui.screen.body import ScreenBody
from logtui.tui.viewer import Viewer

WHEEL_ROWS = 3


class Mouse:
    """Positions count from the body's top left corner."""

    def __init__(self, viewer: Viewer, body: ScreenBody, commands: Commands) -> None:
        self._viewer, self._body, self._commands = viewer, body, commands
        self._document = viewer.document
        self._held: str | None = None  # "row" or "scrollbar"

    @property
    def dragging(self) -> bool:
        return self._held is not None

    def wheel(self, direction: int) -> None:
        if isinstance(self._viewer.mode, Panel):
            self._viewer.mode.move(direction * WHEEL_ROWS)
        elif self._viewer.overview.shown:
            self._viewer.overview.move(direction * WHEEL_ROWS)
        else:
            if direction < 0:
                self._viewer.auto_cursor.pause()
            self._document.viewport.scroll(direction * WHEEL_ROWS)

    def down(self, x: int, y: int) -> None:
        mode, document = self._viewer.mode, self._document
        if isinstance(mode, Panel) and y >= self._body.panel_top:
            mode.click(x, y - self._body.panel_top - 1)  # the title has the first row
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
                self.drag(y)
            elif self._point(y):
                self._held = "row"

    def drag(self, y: int) -> None:
        document, viewport = self._document, self._document.viewport
        if self._held == "scrollbar":
            y = max(min(y, viewport.height - 1), 0)
            lines = len(document.log.lines)
            start, stop = (scrollbar.line_at(at, viewport.height, lines) for at in (y, y + 1))
            marked = (f.line for f in document.query.failures if start <= f.line < stop)
            document.go(document.outline.nearest(next(marked, start)))
            return
        before = document.cursor
        if not self._point(y):
            viewport.move(backwards=y < 0)
        if document.cursor != before:
            document.anchor = document.anchor or before

    def up(self) -> None:
        cursor = self._document.cursor
        clicked = self._held == "row" and self._document.anchor is None
        self._held = None
        if clicked and cursor and self._document.outline.is_fold(cursor):
            y = self._document.viewport.y
            self._commands.toggle()
            self._document.viewport.y = y  # the header stays under the pointer

    def _point(self, y: int) -> bool:
        spots = self._body.spots
        if not 0 <= y < len(spots) or not self._document.outline.exists(spots[y].row):
            return False
        self._document.outline.reveal(spots[y].row)
        self._document.viewport.spot, self._document.viewport.y = spots[y], y
        return True
