"""Commands that copy and save."""

import os
from functools import partial

from logtui.model.status import Kind
from logtui.tui.commands.base import Base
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
        test = self._viewer.log.tree.enclosing(self._document.group, Kind.TEST)
        self._say(self._copy_rerun(test) if test else "the cursor is not in a test")

    def save(self) -> None:
        viewer, document = self._viewer, self._document

        def start(path: str, replace: bool) -> None:
            viewer.saving = export.saving(lambda: document.query, path, replace, document.order)

        def check(typed: str) -> None:
            path = os.path.expanduser(typed.strip())
            logs = [document.log, *(document.baseline.logs if document.baseline else [])]
            if not path or "\0" in path:
                raise ValueError("type a file name")
            names = (source.name for log in logs for source in log.inputs.sources)
            if export.is_among(path, [*viewer.start.files, *names]):
                raise ValueError("that is the log itself")
            if os.path.lexists(path):
                viewer.mode = confirm(f"{path} exists. Replace it?", partial(start, path, True))
            else:
                start(path, False)

        viewer.mode = Prompt("save to ", check)

    def _copy_from_overview(self) -> None:
        overview = self._viewer.overview
        if overview.size:
            shown = " ".join("".join(text for text, _ in side) for side in overview.entry[:2])
            text = overview.to_copy or " ".join(shown.split())
            cause = next((each.line for each in self._document.query.all_failures), None)
            self._say(self._copy(lambda secrets: secrets.mask(text, cause)))
