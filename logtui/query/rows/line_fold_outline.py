"""The folding document, with each fold of lines on one row: that of its first line."""

from logtui.query.rows.line_folds import LineFold
from logtui.query.rows.outline import FoldingOutline, Row, What


class LineFoldOutline(FoldingOutline):
    def fold_of(self, row: Row) -> Row | None:
        run = self._fold_at(row)
        return run and next(filter(self.exists, (Row(What.LINE, n) for n in run.lines)), None)

    def closed_fold(self, row: Row) -> LineFold | None:
        head = self.fold_of(row)
        return self._fold_at(row) if head and not self._is_unfolded(head) else None

    def step(self, row: Row, backwards: bool = False) -> Row | None:
        if backwards:
            found = super().step(row, backwards)
            return self.fold_of(found) if found and self.closed_fold(found) else found
        found, left = super().step(row), self.closed_fold(row)
        while found and left and self._fold_at(found) is left:
            found = super().step(found)
        return found

    def reveal(self, row: Row, itself: bool = False) -> None:
        super().reveal(row)
        head = self.fold_of(row)
        if head and (itself or head != row) and not self._is_unfolded(head):
            self.folds.peeked.add(head)

    def _is_unfolded(self, head: Row) -> bool:
        folds = self.folds
        return head in folds.peeked or folds.chosen.get(head, folds.line_folds_open)

    def _fold_at(self, row: Row) -> LineFold | None:
        if row.what is not What.LINE or row.id >= self._size:
            return None
        between = self.line_folds.between(self.folds.explaining)
        return between.get(row.id) or self.line_folds.fold_at(row.id)
