"""The folding document, with each run of library frames on one row: that of its first line."""

from logtui.query.rows.library_frames import FrameRun
from logtui.query.rows.outline import FoldingOutline, Row, What


class FrameFoldingOutline(FoldingOutline):
    def fold_of(self, row: Row) -> Row | None:
        run = self._run_at(row)
        return run and next(filter(self.exists, (Row(What.LINE, n) for n in run.lines)), None)

    def folded_frames(self, row: Row) -> FrameRun | None:
        head = self.fold_of(row)
        return self._run_at(row) if head and not self._shows_frames(head) else None

    def step(self, row: Row, backwards: bool = False) -> Row | None:
        if backwards:
            found = super().step(row, backwards)
            return self.fold_of(found) if found and self.folded_frames(found) else found
        found, left = super().step(row), self.folded_frames(row)
        while found and left and self._run_at(found) is left:
            found = super().step(found)
        return found

    def reveal(self, row: Row, itself: bool = False) -> None:
        super().reveal(row)
        head = self.fold_of(row)
        if head and (itself or head != row) and not self._shows_frames(head):
            self.folds.peeked.add(head)

    def _shows_frames(self, head: Row) -> bool:
        folds = self.folds
        return head in folds.peeked or folds.chosen.get(head, folds.frames_open)

    def _run_at(self, row: Row) -> FrameRun | None:
        is_line = row.what is What.LINE and row.id < self._size
        return self.frames.run_at(row.id) if is_line else None
