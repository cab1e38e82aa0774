"""The overview's key, and what the other keys do while it is on screen."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from logtui.query.cluster.facts import watch_of
from logtui.query.query import Query
from logtui.tui.commands.base import AppServices
from logtui.tui.commands.finding import FindingCommands
from logtui.tui.lists.panel import Panel
from logtui.tui.overview.scene import Scene
from logtui.tui.overview.view import MARGINS
from logtui.tui.prompts import NarrowPrompt
from logtui.tui.viewer import Viewer

# These need no document on screen. Any other that the overview has no use for goes back to it.
_ANYWHERE = {"overview", "help", "palette", "quit", "interrupt", "run_again"}

T = TypeVar("T")


class OverviewCommands(FindingCommands):
    def __init__(self, viewer: Viewer, app: AppServices) -> None:
        super().__init__(viewer, app)
        self._filled_from: object = None
        self._filled_outcome: object = None
        viewer.overview.refresh = self._fill_overview

    def overview(self) -> None:
        overview = self._viewer.overview
        overview.shown = not overview.shown
        self._fill_overview(self._document.look.width + 2)
        if overview.shown and not (overview.size or overview.wanted or self._viewer.busy):
            overview.shown = False
            self._say("no overview: this log has no failure, ranks, metrics or jobs")

    def _fill_overview(self, width: int) -> None:
        viewer, query = self._viewer, self._document.query
        state = query, watch_of(viewer.log).version, width, viewer.auto_cursor.live
        # Between new input and its conclusions, the last rows stay, so that they do not flicker.
        concluded = viewer.log.settled or viewer.log.outcome is not self._filled_outcome
        waiting = viewer.overview.rows and not (concluded or query.provisional)
        if not viewer.overview.shown or state == self._filled_from or waiting:
            return
        self._filled_from, self._filled_outcome = state, viewer.log.outcome
        whole = Query(query.log, baseline=query.baseline) if query.filter.active else query
        scene = Scene(
            whole,
            width - MARGINS,
            viewer.auto_cursor.live,
            self._leaving(self._visit),
            self._leaving(self._auto_cursor.go_to_failure),
            self._leaving(self._document.set_filter),
            self._show_over,
        )
        viewer.overview.describe(scene)

    def run(self, command: str) -> None:
        overview = self._viewer.overview
        if overview.shown and (act := self._in_overview().get(command)):
            act()
            return
        if command not in _ANYWHERE:
            overview.shown = False
        super().run(command)

    def _in_overview(self) -> dict[str, Callable[[], object]]:
        overview = self._viewer.overview
        return {
            **overview.commands(),
            "search": self._narrow_overview,
            "clear": partial(overview.narrow, "") if overview.wanted else self.overview,
            "copy": self._copy_from_overview,
        }

    def _leaving(self, act: Callable[[T], object]) -> Callable[[T], None]:
        def leave_and_act(target: T) -> None:
            self._viewer.overview.shown = False
            self._viewer.jumps.may_jump()
            act(target)

        return leave_and_act

    def _show_over(self, panel: Panel) -> None:
        self._viewer.mode = panel

    def _narrow_overview(self) -> None:
        self._viewer.mode = NarrowPrompt(self._viewer.overview.narrow)

    def _copy_from_overview(self) -> None:
        overview = self._viewer.overview
        if overview.size:
            shown = " ".join("".join(text for text, _ in side) for side in overview.entry[:2])
            text = overview.to_copy or " ".join(shown.split())
            cause = next((each.line for each in self._document.query.all_failures), None)
            self._say(self._copy(lambda secrets: secrets.mask(text, cause)))
