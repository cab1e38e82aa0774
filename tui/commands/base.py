"""What all commands work with."""

from textual.app import App

from logtui.tui.lists.panel import Panel
from logtui.tui.notices import need
from logtui.tui.viewer import Viewer

NEEDS_BASELINE = "nothing to compare with: start logtui with --against OLD.log"


class Base:
    def __init__(self, viewer: Viewer, app: App[int]) -> None:
        self._viewer, self._app, self._log = viewer, app, viewer.log
        self._document, self._auto_cursor = viewer.document, viewer.auto_cursor
        self._viewport, self._look = viewer.document.viewport, viewer.document.look
        self._stop = -1  # the last that `e` went to

    def _show(self, panel: Panel, if_empty: str) -> None:
        need(panel.size, if_empty)
        self._viewer.mode = panel

    def _say(self, message: str) -> None:
        self._viewer.message = message
