"""What all commands work with."""

from collections.abc import Callable
from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.query.failures import markdown
from logtui.query.failures.rerun import rerun_command
from logtui.query.filtering.pattern import Pattern
from logtui.query.secrets.masking import Secrets
from logtui.tui.lists.panel import Panel
from logtui.tui.viewer import Viewer

NEEDS_BASELINE = "nothing to compare with: start logtui with --against OLD.log"


class AppServices(NamedTuple):
    """What commands may ask of the app."""

    copy: Callable[[str], None]
    leave: Callable[[], None]
    lend_terminal: Callable[[list[str]], str]  # to a program; it says what went wrong
    show: Callable[[Viewer], None]  # in place of this one


class Base:
    def __init__(self, viewer: Viewer, app: AppServices) -> None:
        self._viewer = viewer
        self._document = viewer.document
        self._viewport = viewer.document.viewport
        self._auto_cursor = viewer.auto_cursor
        self._app = app
        self._patterns: list[Pattern] = []  # those typed so far
        self._stop = -1  # the last that `e` went to

    def _show(self, panel: Panel, if_empty: str) -> None:
        self._viewer.mode = panel if panel.size else None
        self._say("" if panel.size else if_empty)

    def _copy(self, write: Callable[[Secrets], str], what: str = "") -> str:
        """Copy the text that `write` has masked. Gives words for the bar; by default, that text."""
        secrets = Secrets(self._document.query, self._viewer.start.show_secrets)
        self._app.copy(text := write(secrets))
        note = f", {secrets.note}" if secrets.count else ""
        return f"copied {what}{note}" if what else f"copied{note}: {text}"

    def _copy_failure(self, failure: FailureLine) -> str:
        def write(secrets: Secrets) -> str:
            return "\n\n".join(markdown.blocks(self._document.query, secrets, failure)) + "\n"

        return self._copy(write, "the failure as Markdown")

    def _copy_rerun(self, test: int | None) -> str:
        if test and (command := rerun_command(self._viewer.log.tree, test)):
            return self._copy(lambda secrets: secrets.mask(command))
        return "no command is known that reruns this"

    def _say(self, message: str) -> None:
        self._viewer.message = message
