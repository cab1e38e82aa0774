"""A search through the whole log, which runs in slices and jumps as soon as it knows where to."""

import numpy as np
from numpy.typing import NDArray

from logtui.query import wording
from logtui.query.filtering.line_masks import LineMask
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.outline import LineNumbers
from logtui.query.rows.row import Row
from logtui.tui.document.document import Document


class Search:
    def __init__(self, document: Document, pattern: Pattern) -> None:
        self.pattern = pattern
        self.marks = LineMask(document.log, pattern.lines)
        self._document = document
        # A jump that was asked for: 1, -1, or 0 for forwards with the cursor's own line counting.
        self.pending: int | None = None

    @property
    def done(self) -> bool:
        return self.marks.done and self._document.log.indexed

    def hits(self, lines: LineNumbers = slice(None)) -> NDArray[np.bool_]:
        """The matching lines that the filter shows."""
        selection, mask = self._document.query.selection, self.marks.mask[lines]
        return mask & selection.lines[lines] if selection else mask

    def advance(self) -> str:
        """Make the jump that was asked for, if its target is known by now; say what happened."""
        document, outline = self._document, self._document.outline
        if self.pending is None:
            return ""
        backwards = self.pending < 0
        place = outline.place_of(document.cursor) if document.cursor else 0
        # In clock order the next match may be in any file, so all must have been searched.
        if (outline.order and not self.done) or (backwards and self.marks.reached < place):
            return ""
        if not backwards and (self.pending == 0 or document.cursor_line < 0):
            place -= 1
        row, message = outline.find(self.hits, place, backwards), ""
        if row is None and self.done:
            self.pending = None
            row = outline.find(self.hits, len(document.log.lines) if backwards else -1, backwards)
            message = f"continued from the {'end' if backwards else 'top'}"
        if row is None:
            return ""
        self.pending = None
        self._show(row)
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

    def _show(self, row: Row) -> None:
        document, layout = self._document, self._document.painter.layout(row.id)
        document.look.match = row.id, (cell := layout.text.first_match())
        document.go(row)
        if document.look.wrap:
            document.viewport.place(row, part=layout.text.row_of(cell, layout.width))
