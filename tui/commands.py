"""What each key does. `keys` names these methods."""

import os
from collections.abc import Callable
from functools import partial
from itertools import islice

from logtui.model.status import Kind
from logtui.parsers.jsonl import pretty
from logtui.query.filters import Filter
from logtui.query.outline import Row, What
from logtui.query.pattern import Pattern
from logtui.query.rerun import rerun_command
from logtui.tui import export, lists, pickers, styles
from logtui.tui.help import Palette, help_panel
from logtui.tui.panel import Entry, Panel, TextPanel
from logtui.tui.prompts import Confirm, PatternPrompt, Prompt
from logtui.tui.viewer import Viewer

_NEEDS_BASELINE = "nothing to compare with: start logtui with --against OLD.log"


class Commands:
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

    # Moving

    def down(self) -> None:
        self._viewport.move(backwards=False)

    def up(self) -> None:
        self._tracker.pause()
        self._viewport.move(backwards=True)

    def page_down(self) -> None:
        self._viewport.page(max(self._viewport.height - 1, 1))

    def page_up(self) -> None:
        self._tracker.pause()
        self._viewport.page(-max(self._viewport.height - 1, 1))

    def half_down(self) -> None:
        self._viewport.page((self._viewport.height + 1) // 2)

    def half_up(self) -> None:
        self._tracker.pause()
        self._viewport.page(-self._viewport.height // 2)

    def top(self) -> None:
        self._tracker.pause()
        self._viewport.place(self._document.outline.first(), 0)

    def end(self) -> None:
        self._tracker.go_to_end()

    def go_to_line(self) -> None:
        def go(text: str) -> None:
            digits = text.strip().replace(",", "")
            if not digits.isdecimal() or len(digits) > 18:
                raise ValueError("type a line number")
            lines = self._viewer.log.lines
            self._tracker.pause()
            self._tracker.go_to_line(
                lines.locate(self._document.line)[0] if lines else 0, int(digits)
            )

        self._viewer.mode = Prompt("line ", go)

    def left(self) -> None:
        look = self._document.look
        look.shift = max(look.shift - look.width // 3, 0)

    def right(self) -> None:
        look, painter = self._document.look, self._document.painter
        lines = [row.id for row, _ in self._viewport.lay_out() if row.what is What.LINE]
        if not look.wrap and any(
            painter.text(n).cells > look.shift + painter.text_width(n) for n in lines
        ):
            look.shift += look.width // 3

    def follow(self) -> None:
        self._tracker.pause() if self._tracker.following else self._tracker.follow()

    # Folding

    def toggle(self) -> None:
        row = self._document.cursor
        if row is None:
            return
        if row.what is not What.LINE:
            self._set_open(row, not self._document.outline.is_open(row))
        elif record := pretty(self._viewer.log.lines.raw(row.id)):
            self._show_record(record, self._document.query.where(row.id))
        elif parent := self._document.outline.parent(row):
            self._go_up(parent)
            self._set_open(parent, False)

    def unfold(self) -> None:
        row = self._document.cursor
        if row and row.what is not What.LINE:
            self.down() if self._document.outline.is_open(row) else self._set_open(row, True)

    def fold(self) -> None:
        row, outline = self._document.cursor, self._document.outline
        if row and outline.is_open(row):
            self._set_open(row, False)
        elif row and (parent := outline.parent(row)):
            self._go_up(parent)

    def unfold_all(self) -> None:
        self._document.fold_all(is_open=True)

    def fold_all(self) -> None:
        self._tracker.pause()
        self._document.fold_all(is_open=False)

    # Failures

    def next_failure(self) -> None:
        self._step_failure(1)

    def previous_failure(self) -> None:
        self._step_failure(-1)

    def list_failures(self) -> None:
        panel = lists.failures(self._document.query, self._visit, self._tracker.go_to_failure)
        self._show(panel, self._no_failures())

    def list_durations(self) -> None:
        panel = lists.durations(self._document.query, self._visit)
        self._show(panel, "this log has no timestamps or durations")

    def list_changes(self) -> None:
        if self._document.query.baseline:
            self._show(lists.changes(self._document.query, self._visit), "no test or step changed")
        else:
            self._say("still reading the other log" if self._document.baseline else _NEEDS_BASELINE)

    # Searching and filtering

    def search(self) -> None:
        def done(pattern: Pattern | None, accepted: bool) -> None:
            if accepted:
                self._seek(backwards=False, from_here=pattern is not None)

        self._ask_pattern("/", done)

    def next_match(self) -> None:
        self._seek(backwards=False)

    def previous_match(self) -> None:
        self._seek(backwards=True)

    def grep(self) -> None:
        def done(pattern: Pattern | None, accepted: bool) -> None:
            if accepted:
                self._filter(grep=pattern)

        self._ask_pattern("&", done, keep=False)

    def pick_statuses(self) -> None:
        query, picked = self._document.query, self._document.filter.statuses
        self._viewer.mode = pickers.status_picker(query, picked, lambda s: self._filter(statuses=s))

    def pick_ranks(self) -> None:
        query, picked = self._document.query, self._document.filter.ranks
        panel = pickers.rank_picker(query, picked, lambda ranks: self._filter(ranks=ranks))
        self._show(panel, "no line of this log names its rank or process")

    def pick_backends(self) -> None:
        query, picked = self._document.query, self._document.filter.backends
        panel = pickers.backend_picker(
            query, picked, lambda backends: self._filter(backends=backends)
        )
        self._show(panel, "this log names no backend")

    def only_new(self) -> None:
        if self._document.baseline:
            self._filter(only_new=not self._document.applied.only_new)
        else:
            self._say(_NEEDS_BASELINE)

    def toggle_filters(self) -> None:
        document = self._document
        if document.filter.active:
            document.set_filter(document.filter, not document.filtering)
        else:
            self._say("no filter is set: s, r, b and & set one")

    def clear(self) -> None:
        document = self._document
        if document.anchor:
            document.anchor = None
        elif self._viewer.search:
            self._viewer.set_search(None)
        elif document.filter.active:
            document.set_filter(Filter())

    # The view

    def wrap(self) -> None:
        look = self._document.look
        look.wrap, look.shift = not look.wrap, 0
        self._say(f"wrap {'on' if look.wrap else 'off'}")

    def timestamps(self) -> None:
        look = self._document.look
        look.timestamps = not look.timestamps
        self._say(f"timestamps {'on' if look.timestamps else 'off'}")

    def flat(self) -> None:
        self._document.flat = not self._document.flat
        self._document.rebuild()

    # Handing it on

    def select(self) -> None:
        self._tracker.pause()
        self._document.anchor = None if self._document.anchor else self._document.cursor

    def select_down(self) -> None:
        self._document.anchor = self._document.anchor or self._document.cursor
        self.down()

    def select_up(self) -> None:
        self._document.anchor = self._document.anchor or self._document.cursor
        self.up()

    def copy(self) -> None:
        document = self._document
        if document.cursor:
            rows = export.in_order(
                document.outline, document.anchor or document.cursor, document.cursor
            )
            text, amount = export.text_of(document.outline, *rows)
            document.anchor = None
            self._copy(text)
            self._say(f"copied {amount}")

    def copy_rerun(self) -> None:
        document, tree = self._document, self._viewer.log.tree
        test = document.cursor and tree.enclosing(
            document.outline.group_of(document.cursor), Kind.TEST
        )
        if not test:
            self._say("the cursor is not in a test")
        elif command := rerun_command(tree, test):
            self._copy(command)
            self._say(f"copied: {command}")
        else:
            self._say("no command is known that reruns this test")

    def save(self) -> None:
        document = self._document

        def start(path: str, replace: bool) -> None:
            self._viewer.job = export.saving(lambda: document.query, path, replace)

        def check(typed: str) -> None:
            path = os.path.expanduser(typed.strip())
            logs = [document.log, *([document.baseline.log] if document.baseline else [])]
            if not path or "\0" in path:
                raise ValueError("type a file name")
            names = (source.name for log in logs for source in log.inputs.sources)
            if export.is_among(path, [*self._viewer.start.files, *names]):
                raise ValueError("that is the log itself")
            if os.path.lexists(path):
                self._viewer.mode = Confirm(
                    f"{path} exists. Replace it?", partial(start, path, True)
                )
            else:
                start(path, False)

        self._viewer.mode = Prompt("save to ", check)

    def help(self) -> None:
        self._viewer.mode = help_panel(self._viewer.log.notices, self._document.look.width)

    def palette(self) -> None:
        self._viewer.mode = Palette(self.run)

    def quit(self) -> None:
        if self._viewer.start.command and self._viewer.log.inputs.running:
            self._viewer.mode = Confirm(
                "The command is still running. Stop it and quit?", self._leave, "ctrl+c"
            )
        elif self._viewer.job:
            self._viewer.mode = Confirm("Still saving. Quit anyway?", self._leave, "ctrl+c")
        else:
            self._leave()

    def _say(self, message: str) -> None:
        self._viewer.message = message

    def _show(self, panel: Panel | None, otherwise: str) -> None:
        self._viewer.mode = panel
        self._say("" if panel else otherwise)

    def _show_record(self, record: str, title: str) -> None:
        width = max(self._document.look.width - 2, 8)
        pieces = (
            line[at : at + width]
            for line in record.split("\n")
            for at in range(0, len(line), width)
        )
        entries = [Entry([(piece, styles.PLAIN)]) for piece in islice(pieces, lists.MAX_LISTED)]
        self._viewer.mode = TextPanel(title, entries)

    def _filter(self, **parts: object) -> None:
        self._document.set_filter(self._document.filter._replace(**parts))  # type: ignore[arg-type]

    def _set_open(self, row: Row, is_open: bool) -> None:
        self._tracker.pause()
        self._document.anchor = None
        self._document.folds.choose(row, is_open)
        if is_open:  # make room for what has just been opened
            self._viewport.y = min(self._viewport.y, self._viewport.height * 2 // 3)

    def _go_up(self, parent: Row) -> None:
        self._tracker.pause()
        self._viewport.jump(parent, 2)

    def _visit(self, row: Row) -> None:
        document = self._document
        self._tracker.pause()
        if row.id >= (len(document.log.lines) if row.what is What.LINE else document.log.tree.size):
            return  # the list was made before the file was replaced
        document.go_through_filter(row, self._viewport.height // 3)
        if row.what is What.GROUP:
            document.folds.peeked.add(row)

    def _no_failures(self) -> str:
        if not self._tracker.loaded:
            return "still reading the log"
        return (
            "the filter hides every failure" if self._document.query.all_failures else "no failures"
        )

    def _step_failure(self, step: int) -> None:
        query, cursor = self._document.query, self._document.cursor
        failures = query.failures
        if self._tracker.announcement() and self._tracker.announced:
            self._tracker.go_to_failure(self._tracker.announced)
        elif not failures:
            self._say(self._no_failures())
        else:
            line = cursor.id if cursor and cursor.what is What.LINE else -1
            index = query.failure_number.get(line, self._failure)
            index = max(index + step, -1) % len(failures)
            for _ in failures:  # several can share a line
                if failures[index].line != line:
                    break
                index = (index + step) % len(failures)
            self._failure = index
            self._tracker.go_to_failure(failures[index])

    def _ask_pattern(
        self, label: str, done: Callable[[Pattern | None, bool], None], keep: bool = True
    ) -> None:
        """While it is typed, the pattern is the search, for its highlights and its count."""
        viewer, before = self._viewer, self._viewer.search

        def finished(pattern: Pattern | None, accepted: bool) -> None:
            if not (keep and pattern):
                viewer.search = before
            done(pattern, accepted)

        def count() -> str:
            return viewer.search.describe() if viewer.search else ""

        viewer.mode = PatternPrompt(label, self._patterns, viewer.set_search, count, finished)

    def _seek(self, backwards: bool, from_here: bool = False) -> None:
        viewer = self._viewer
        if viewer.search is None and self._patterns:
            viewer.set_search(self._patterns[-1])
        if viewer.search is None:
            self._say("nothing to search for yet: / starts a search")
            return
        self._tracker.pause()
        viewer.search.seek(backwards, from_here)
