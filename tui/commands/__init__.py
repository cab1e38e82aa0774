"""What each key does. `keys` names these methods."""

from logtui.tui.commands.export import ExportCommands
from logtui.tui.commands.filtering import FilteringCommands
from logtui.tui.commands.jumping import JumpingCommands
from logtui.tui.commands.local_loop import LocalLoopCommands
from logtui.tui.commands.moving import MovingCommands
from logtui.tui.commands.overview import OverviewCommands
from logtui.tui.commands.timeline import TimelineCommands
from logtui.tui.lists.help import Help, Palette
from logtui.tui.prompts import Confirm


class Commands(
    MovingCommands,
    TimelineCommands,
    OverviewCommands,
    JumpingCommands,
    FilteringCommands,
    LocalLoopCommands,
    ExportCommands,
):
    def help(self) -> None:
        self._viewer.mode = Help(self._viewer.log.notices, self._document.look.width)

    def palette(self) -> None:
        self._viewer.mode = Palette(self.run)

    def quit(self) -> None:
        if self._viewer.start.command and self._viewer.log.inputs.running:
            self._viewer.mode = Confirm(
                "The command is still running. Stop it and quit?", self._leave, "ctrl+c"
            )
        elif self._viewer.saving:
            self._viewer.mode = Confirm("Still saving. Quit anyway?", self._leave, "ctrl+c")
        else:
            self._leave()
