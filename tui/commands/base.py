"""What all commands work with."""

from collections.abc import Callable

from logtui.query.pattern import Pattern
from logtui.tui.viewer import Viewer


class Base:
    def __init__(
        self, viewer: Viewer, copy: Callable[[str], None], leave: Callable[[], None]
    ) -> None:
        self._viewer = viewer
        self._document = viewer.document
        self._viewport = viewer.document.viewport
        self._tracker = viewer.tracker
        self._copy, self._leave = copy, leave
        self._patterns: list[Pattern] = []
        self._failure = -1  # the index of the last one visited

    def run(self, command: str) -> None:
        getattr(self, command)()

    def _say(self, message: str) -> None:
        self._viewer.message = message
