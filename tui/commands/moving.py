"""Commands that move the cursor, fold, and change how lines are drawn."""

from itertools import islice

from logtui.parsers.jsonl import pretty
from logtui.query.filtering.typed_time import NO_CLOCK
from logtui.query.rows.outline import Row, What
from logtui.query.times.clock import clock_of
from logtui.tui.commands.base import Base
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import MAX_LISTED, Entry
from logtui.tui.lists.panel import TextPanel


class MovingCommands(Base):
    def down(self) -> None:
        self._viewport.move(backwards=False)

    def up(self) -> None:
        self._auto_cursor.pause()
        self._viewport.move(backwards=True)

    def page_down(self) -> None:
        self._viewport.page(max(self._viewport.height - 1, 1))

    def page_up(self) -> None:
        self._auto_cursor.pause()
        self._viewport.page(-max(self._viewport.height - 1, 1))

    def half_down(self) -> None:
        self._viewport.page((self._viewport.height + 1) // 2)

    def half_up(self) -> None:
        self._auto_cursor.pause()
        self._viewport.page(-self._viewport.height // 2)

    def top(self) -> None:
        self._auto_cursor.pause()
        self._viewport.place(self._document.outline.first(), 0)

    def end(self) -> None:
        self._auto_cursor.go_to_end()

    def left(self) -> None:
        look = self._document.look
        look.shift = max(look.shift - look.width // 3, 0)

    def right(self) -> None:
        look, painter = self._document.look, self._document.painter
        lines = [row.id for row, _ in self._viewport.lay_out() if row.what is What.LINE]
        cut = (painter.text(n).cells > look.shift + painter.text_width(n) for n in lines)
        if not look.wrap and any(cut):
            look.shift += look.width // 3

    def follow(self) -> None:
        if self._auto_cursor.following:
            self._auto_cursor.pause()
        else:
            self._auto_cursor.follow()

    def toggle(self) -> None:
        row, outline = self._document.cursor, self._document.outline
        if row is None:
            return
        if row.what is not What.LINE:
            self._set_open(row, not outline.is_open(row))
        elif head := outline.fold_of(row):
            self._toggle_line_fold(head)
        elif record := pretty(self._viewer.log.lines.unprefixed(row.id)):
            self._show_record(record, self._document.query.where(row.id))
        elif parent := outline.parent(row):
            self._go_up(parent)
            self._set_open(parent, False)

    def unfold(self) -> None:
        row = self._document.cursor
        if row and self._document.outline.is_open(row):
            self.down()
        elif row and self._document.outline.is_fold(row):
            self._set_open(row, True)

    def fold(self) -> None:
        row, outline = self._document.cursor, self._document.outline
        if row and outline.is_open(row):
            self._set_open(row, False)
        elif row and (head := outline.fold_of(row)) and not outline.closed_fold(row):
            self._toggle_line_fold(head)
        elif row and (parent := outline.parent(row)):
            self._go_up(parent)

    def unfold_all(self) -> None:
        self._document.fold_all(is_open=True)

    def fold_all(self) -> None:
        self._auto_cursor.pause()
        self._document.fold_all(is_open=False)

    def wrap(self) -> None:
        look = self._document.look
        look.wrap, look.shift = not look.wrap, 0
        self._say(f"wrap {'on' if look.wrap else 'off'}")

    def timestamps(self) -> None:
        look = self._document.look
        look.timestamps = not look.timestamps
        self._say(f"timestamps and prefixes {'on' if look.timestamps else 'off'}")

    def flat(self) -> None:
        self._document.flat = self._document.by_time or not self._document.flat
        self._document.by_time = self._viewport.may_end_early = False
        self._document.rebuild()

    def by_time(self) -> None:
        document, lines = self._document, self._viewer.log.lines
        if not document.by_time and len(lines.sources) < 2:
            self._say("there is only one file, so there is nothing to merge")
        elif not document.by_time and not clock_of(lines).exists:
            self._say(NO_CLOCK)
        else:
            document.by_time = not document.by_time
            document.rebuild()

    def select(self) -> None:
        self._auto_cursor.pause()
        self._document.anchor = None if self._document.anchor else self._document.cursor

    def select_down(self) -> None:
        self._document.anchor = self._document.anchor or self._document.cursor
        self.down()

    def select_up(self) -> None:
        self._document.anchor = self._document.anchor or self._document.cursor
        self.up()

    def _set_open(self, row: Row, is_open: bool) -> None:
        self._auto_cursor.pause()
        self._document.anchor = None
        self._document.folds.choose(row, is_open)
        if is_open:  # make room for what has just been opened
            self._viewport.y = min(self._viewport.y, self._viewport.height * 2 // 3)

    def _toggle_line_fold(self, head: Row) -> None:
        closed = self._document.outline.closed_fold(head) is not None
        self._go_up(head)
        self._set_open(head, closed)

    def _go_up(self, parent: Row) -> None:
        self._auto_cursor.pause()
        self._viewport.jump(parent, 2)

    def _show_record(self, record: str, title: str) -> None:
        width = max(self._document.look.width - 2, 8)
        lines = record.split("\n")
        pieces = (line[at : at + width] for line in lines for at in range(0, len(line), width))
        entries = [Entry([(piece, styles.PLAIN)]) for piece in islice(pieces, MAX_LISTED)]
        self._viewer.mode = TextPanel(title, entries)
