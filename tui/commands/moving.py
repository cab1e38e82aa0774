"""Commands that move the cursor, fold, and change how lines are drawn."""

from itertools import islice

from logtui.parsers.jsonl import pretty
from logtui.query.filtering.typed_time import NO_CLOCK
from logtui.query.rows.row import Row, What
from logtui.query.times.clock import clock_of
from logtui.tui.commands.base import Base
from logtui.tui.lists.entries import MAX_LISTED, Entry
from logtui.tui.lists.panel import TextPanel
from logtui.tui.notices import need

_ROWS_ABOVE_HEADER = 2


class MovingCommands(Base):
    def move(self, by: int) -> None:
        if self._auto_cursor.may_move(by):
            self._viewport.move(backwards=by < 0)

    def page(self, by: int) -> None:
        if self._auto_cursor.may_move(by):
            self._viewport.page(by * max(self._viewport.height - 1, 1))

    def half_page(self, by: int) -> None:
        if self._auto_cursor.may_move(by):
            self._viewport.page(by * ((self._viewport.height + 1) // 2))

    def top(self) -> None:
        self._auto_cursor.pause()
        self._viewport.place(self._document.outline.first(), 0)

    def end(self) -> None:
        self._auto_cursor.go_to_end()

    def shift(self, by: int) -> None:
        look, painter = self._look, self._document.painter
        lines = [row.id for row, _ in self._viewport.lay_out() if row.what is What.LINE]
        cut = (each.text.cells > look.shift + each.width for each in map(painter.layout, lines))
        if by < 0 or (not look.wrap and any(cut)):
            look.shift = max(look.shift + by * (look.width // 3), 0)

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
            self._set_open(head, outline.closed_fold(head) is not None)
        elif record := pretty(self._log.lines.unprefixed(row.id)):
            self._show_record(record, self._document.query.where(row.id))
        elif around := outline.ancestors(row):
            self._set_open(around[0], False)

    def unfold(self) -> None:
        row = self._document.cursor
        if row and self._document.outline.is_open(row):
            self.move(1)
        elif row and self._document.outline.is_fold(row):
            self._set_open(row, True)

    def fold(self) -> None:
        row, outline = self._document.cursor, self._document.outline
        if row and outline.is_open(row):
            self._set_open(row, False)
        elif row and (head := outline.fold_of(row)) and not outline.closed_fold(row):
            self._set_open(head, False)
        elif row and (around := outline.ancestors(row)):
            self._viewport.jump(around[0], _ROWS_ABOVE_HEADER)

    def unfold_all(self) -> None:
        self._document.fold_all(is_open=True)

    def fold_all(self) -> None:
        self._auto_cursor.pause()
        self._document.fold_all(is_open=False)

    def wrap(self) -> None:
        self._look.wrap, self._look.shift = not self._look.wrap, 0
        self._say(f"wrap {'on' if self._look.wrap else 'off'}")

    def timestamps(self) -> None:
        self._look.timestamps = not self._look.timestamps
        self._say(f"timestamps and prefixes {'on' if self._look.timestamps else 'off'}")

    def flat(self) -> None:
        self._document.flat = self._document.by_time or not self._document.flat
        self._document.by_time = self._viewport.may_end_early = False
        self._document.rebuild()

    def by_time(self) -> None:
        document, lines = self._document, self._log.lines
        if not document.by_time:
            need(len(lines.sources) > 1, "there is only one file, so there is nothing to merge")
            need(clock_of(lines).exists, NO_CLOCK)
        document.by_time = not document.by_time
        document.rebuild()

    def select(self) -> None:
        self._auto_cursor.pause()
        self._document.anchor = None if self._document.anchor else self._document.cursor

    def extend_selection(self, by: int) -> None:
        self._document.anchor = self._document.anchor or self._document.cursor
        self.move(by)

    def _set_open(self, row: Row, is_open: bool) -> None:
        self._auto_cursor.pause()
        if row != self._document.cursor:
            self._viewport.jump(row, _ROWS_ABOVE_HEADER)
        self._document.anchor = None
        self._document.folds.choose(row, is_open)
        if is_open:  # make room for what has just been opened
            self._viewport.y = min(self._viewport.y, self._viewport.height * 2 // 3)

    def _show_record(self, record: str, title: str) -> None:
        width = max(self._look.width - 2, 8)
        lines = record.split("\n")
        pieces = (line[at : at + width] for line in lines for at in range(0, len(line), width))
        entries = [Entry([piece]) for piece in islice(pieces, MAX_LISTED)]
        self._viewer.mode = TextPanel(title, entries)
