"""Commands that copy and save."""

import os
from collections.abc import Callable
from functools import partial

from logtui.model.failure import FailureLine
from logtui.model.status import Kind
from logtui.query.failures.account import Account
from logtui.query.failures.rerun import rerun_command
from logtui.query.secrets.masking import Secrets
from logtui.tui.commands.base import Base
from logtui.tui.lists.entries import Actions
from logtui.tui.notices import need
from logtui.tui.prompts import Prompt, confirm
from logtui.tui.system import export


class ExportCommands(Base):
    def copy(self) -> None:
        document = self._document
        failure = document.query.failure_at.get(document.cursor_line)
        if failure and not document.anchor:
            self._say(self._copy_failure(failure))
        elif document.cursor:
            ends = document.anchor or document.cursor, document.cursor
            lines, amount = export.lines_of(document.outline, *ends)
            document.anchor = None
            self._say(self._copy(partial(export.text_of, lines), amount))

    def copy_rerun(self) -> None:
        test = self._log.tree.enclosing(self._document.group, Kind.TEST)
        self._say(self._copy_rerun(need(test, "the cursor is not in a test")))

    def save(self) -> None:
        viewer, document = self._viewer, self._document

        def start(path: str, replace: bool) -> None:
            viewer.saving = export.saving(lambda: document.query, path, replace, document.order)

        def check(typed: str) -> None:
            path = os.path.expanduser(typed.strip())
            need(path and "\0" not in path, "type a file name")
            logs = [document.log, *(document.baseline.logs if document.baseline else [])]
            names = (source.name for log in logs for source in log.inputs.sources)
            need(not export.is_among(path, [*viewer.start.files, *names]), "that is the log itself")
            if os.path.lexists(path):
                viewer.mode = confirm(f"{path} exists. Replace it?", partial(start, path, True))
            else:
                start(path, False)

        viewer.mode = Prompt("save to ", check)

    def _copy(self, write: Callable[[Secrets], str], what: str = "") -> str:
        """Copy the text that `write` has masked. Gives words for the bar; by default, that text."""
        secrets = Secrets(self._document.query, self._viewer.start.show_secrets)
        self._app.copy_to_clipboard(text := write(secrets))
        export.to_system_clipboard(text)
        note = f", {secrets.note}" if secrets.count else ""
        return f"copied {what}{note}" if what else f"copied{note}: {text}"

    def _copy_failure(self, failure: FailureLine) -> str:
        def write(secrets: Secrets) -> str:
            return "\n\n".join(Account(self._document.query, secrets, failure).as_markdown()) + "\n"

        return self._copy(write, "the failure as Markdown")

    def _copy_rerun(self, test: int | None) -> str:
        if test and (command := rerun_command(self._log.tree, test)):
            return self._copy(lambda secrets: secrets.mask(command))
        return "no command is known that reruns this"

    def _copies_of(self, failure: FailureLine) -> Actions:
        rerun = partial(self._copy_rerun, self._document.query.test_of(failure))
        return {"y": partial(self._copy_failure, failure), "Y": rerun}

    def _copy_from_overview(self) -> None:
        overview = self._viewer.overview
        if overview.size:
            text = overview.to_copy or " ".join(overview.entry.text.split())
            cause = next((each.line for each in self._document.query.all_failures), None)
            self._say(self._copy(lambda secrets: secrets.mask(text, cause)))
