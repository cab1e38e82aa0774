"""What each key does. `keys` names these methods."""

from logtui.tui.commands.filtering import FilteringCommands
from logtui.tui.commands.jumping import JumpingCommands
from logtui.tui.commands.local_loop import LocalLoopCommands
from logtui.tui.commands.moving import MovingCommands
from logtui.tui.keys import Key
from logtui.tui.lists.help import Help, Palette
from logtui.tui.prompts import Prompt

# These need no document on screen. Any other that the overview has no use for goes back to it.
_ANYWHERE = {"overview", "help", "palette", "quit", "interrupt", "run_again"}


class Commands(MovingCommands, JumpingCommands, FilteringCommands, LocalLoopCommands):
    def run(self, key: Key) -> None:
        overview = self._viewer.overview
        in_overview = overview.commands(key) | {
            "search": lambda: self._viewer.ask(Prompt("/", overview.narrow, overview.narrow)),
            "clear": lambda: overview.narrow("") if overview.wanted else self.overview(),
            "copy": self._copy_from_overview,
        }
        if overview.shown and key.command in in_overview:
            in_overview[key.command]()
            return
        if key.command not in _ANYWHERE:
            overview.shown = False
        if key.jumps:
            self._viewer.jumps.may_jump()
        getattr(self, key.command)(*([key.by] if key.by else []))

    def help(self) -> None:
        self._viewer.mode = Help(self._viewer.log.notices, self._look.width)

    def palette(self) -> None:
        self._viewer.mode = Palette(self.run)

    def overview(self) -> None:
        overview = self._viewer.overview
        overview.shown = not overview.shown
        overview.update(self._viewer.scene)
        if overview.shown and not (overview.size or overview.wanted or self._viewer.busy):
            overview.shown = False
            self._say("no overview: this log has no failure, ranks, metrics or jobs")
