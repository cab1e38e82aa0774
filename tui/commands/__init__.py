"""What each key does. `keys` names these methods."""

from collections.abc import Callable
from functools import partial

from logtui.tui.commands.export import ExportCommands
from logtui.tui.commands.filtering import FilteringCommands
from logtui.tui.commands.jumping import JumpingCommands
from logtui.tui.commands.local_loop import LocalLoopCommands
from logtui.tui.commands.moving import MovingCommands
from logtui.tui.keys import BY_COMMAND
from logtui.tui.lists.help import Help, Palette
from logtui.tui.prompts import Prompt

# These need no document on screen. Any other that the overview has no use for goes back to it.
_ANYWHERE = {"overview", "help", "palette", "quit", "interrupt", "run_again"}


class Commands(
    MovingCommands, JumpingCommands, FilteringCommands, LocalLoopCommands, ExportCommands
):
    def run(self, command: str) -> None:
        overview = self._viewer.overview
        if overview.shown and (act := self._in_overview().get(command)):
            act()
            return
        if command not in _ANYWHERE:
            overview.shown = False
        if BY_COMMAND[command].jumps:
            self._viewer.jumps.may_jump()
        getattr(self, command)()

    def help(self) -> None:
        self._viewer.mode = Help(self._viewer.log.notices, self._document.look.width)

    def palette(self) -> None:
        self._viewer.mode = Palette(self.run)

    def overview(self) -> None:
        overview = self._viewer.overview
        overview.shown = not overview.shown
        overview.update(self._viewer.scene)
        if overview.shown and not (overview.size or overview.wanted or self._viewer.busy):
            overview.shown = False
            self._say("no overview: this log has no failure, ranks, metrics or jobs")

    def _in_overview(self) -> dict[str, Callable[[], object]]:
        overview = self._viewer.overview
        return {
            **overview.commands(),
            "search": partial(self._viewer.ask, Prompt("/", overview.narrow, overview.narrow)),
            "clear": partial(overview.narrow, "") if overview.wanted else self.overview,
            "copy": self._copy_from_overview,
        }
