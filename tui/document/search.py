"""A search through the whole log, which runs in slices and jumps as soon as it knows where to."""

import numpy as np
from numpy.typing import NDArray

from logtui.query import wording
from logtui.query.filtering.line_masks import LineMask, next_true
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.outline import Row, What
from logtui.query.rows.time_outline import TimeOutline
from logtui.tui.document.document import Document


class Search:
    def __init__(self, document: Document, pattern: Pattern) -> None:
        self.pattern = pattern
        self.marks = LineMask(document.log, pattern.lines)
        self._document = document
        self._pending: tuple[int, bool] | None = None  # from this line; backwards?

    @property
    def done(self) -> bool:
        return self.marks.done and self._document.log.indexed

    def hits(self, lines: slice = slice(None)) -> NDArray[np.bool_]:
        """The matching lines that the filter shows."""
        selection, mask = self._document.query.selection, self.marks.mask[lines]
        return mask & selection.lines[lines] if selection else mask

    def seek(self, backwards: bool = False, from_here: bool = False) -> None:
        document = self._document
        past_cursor = document.cursor_line >= 0 and not from_here and not backwards
        self._pending = document.line + 1 if past_cursor else document.line, backwards

    def cancel_jump(self) -> None:
        self._pending = None

    def advance(self) -> str:
        """Make the jump that was asked for, if its target is known by now; say what happened."""
        if self._pending is None:
            return ""
        start, backwards = self._pending
        if isinstance(outline := self._document.outline, TimeOutline):
            return self._advance_by_time(outline, start, backwards)
        size = len(self._document.log.lines)
        if backwards and self.marks.reached < start:
            return ""
        before, after = (0, start), (start, size)
        near, far = (before, after) if backwards else (after, before)
        line, message = next_true(self.hits, *near, backwards), ""
        if line is None:
            if not self.done:
                return ""
            line = next_true(self.hits, *far, backwards)
            message = f"continued from the {'end' if backwards else 'top'}"
        self._pending = None
        if line is None:
            return ""
        self._show(line)
        return message

    def describe(self) -> str:
        hits, document = self.hits(), self._document
        count = int(np.count_nonzero(hits))
        if not self.done:
            return f"{count:,} so far, {self.marks.progress:.0%}"
        hidden = int(np.count_nonzero(self.marks.mask)) - count if document.query.selection else 0
        note = f" ({hidden:,} filtered out)" if hidden else ""
        if document.cursor_line >= 0 and hits[document.line]:
            return f"{np.count_nonzero(hits[: document.line + 1]):,}/{count:,}{note}"
        return (wording.plural(count, "line") if count else "no match") + note

    def _advance_by_time(self, outline: TimeOutline, start: int, backwards: bool) -> str:
        """The next match may be in any file, so all must have been searched."""
        if self.done:
            self._pending, here = None, self._document.line
            place = outline.place_of(Row(What.LINE, here)) + start - here
            if row := outline.next_hit(self.hits(), place, backwards):
                self._show(row.id)
        return ""

    def _show(self, line: int) -> None:
        document, row = self._document, Row(What.LINE, line)
        text, width = document.painter.text(line), document.painter.text_width(line)
        document.look.match = line, text.first_match()
        document.go(row)
        if document.look.wrap:
            document.viewport.place(row, part=text.row_of(text.first_match(), width))
