"""Where the screen is in the outline: the cursor's row, and how far down the screen it is."""

from typing import NamedTuple

from logtui.query.rows.row import Row
from logtui.tui.document.painter import Painter

# Rows kept between the cursor and the edge, so that what comes next can be seen.
MARGIN = 2


class Spot(NamedTuple):
    """One screen line. A row has several when it wraps or carries a note."""

    row: Row
    part: int = 0


class Viewport:
    def __init__(self, painter: Painter) -> None:
        self.painter = painter
        self.height = 1
        self.spot: Spot | None = None  # None only while there are no rows
        self.y = 0
        self.may_end_early = False  # so that a failure near the end stays high on the screen

    @property
    def cursor(self) -> Row | None:
        return self.spot and self.spot.row

    def lay_out(self) -> list[Spot]:
        """The screen's lines. Rows from above fill it, unless it may end early."""
        if self.spot is None:
            return []
        row, part = self.spot
        self.spot = Spot(row, min(part, self.painter.height(row) - 1))
        self.y = max(min(self.y, self.height - 1), 0)
        above = self._walk(self.spot, -self.y)
        below = self._walk(self.spot, self.height - 1 - len(above))
        spare = self.height - 1 - len(above) - len(below)
        if not spare:
            self.may_end_early = False
        elif not self.may_end_early:
            above += self._walk(above[-1] if above else self.spot, -spare)
        self.y = len(above)
        return [*reversed(above), self.spot, *below]

    def place(self, row: Row | None, y: int | None = None, part: int = 0) -> None:
        """Put the cursor on a row, with all of it on screen if it fits."""
        self.spot = row and Spot(row, part)
        if row:
            lowest = self.height - min(self.painter.height(row) - part, self.height)
            self.y = min(self.y if y is None else y, lowest)

    def jump(self, row: Row, y: int) -> None:
        """Like `place`, but the screen stays still if the row is on it already."""
        spots = self.lay_out()
        on_screen = Spot(row) in spots[: self.height - MARGIN]
        self.place(row, spots.index(Spot(row)) if on_screen else y)

    def move(self, backwards: bool) -> None:
        if not (self.spot and (row := self.painter.outline.step(self.spot.row, backwards))):
            return
        margin = min(MARGIN, (self.height - 1) // 2)
        if backwards:
            y = self.y - self.spot.part - self.painter.height(row)
            self.place(row, max(y, min(margin, self.y)))
        else:
            y = self.y + self.painter.height(self.spot.row) - self.spot.part
            self.place(row, min(y, max(self.height - 1 - margin, self.y)))

    def page(self, lines: int) -> None:
        """Move the screen and the cursor together."""
        if self.spot and (passed := self._walk(self.spot, lines)):
            self.spot = passed[-1]

    def scroll(self, lines: int) -> None:
        """Move the screen; the cursor moves only to stay on it."""
        spots = self.lay_out()
        if not spots:
            return
        room = len(self._walk(spots[-1 if lines > 0 else 0], lines))
        y = self.y - (room if lines > 0 else -room)
        self.y = max(min(y, self.height - 1), 0)
        self.page(self.y - y)

    def _walk(self, spot: Spot, lines: int) -> list[Spot]:
        passed = []
        row, part = spot
        for _ in range(abs(lines)):
            part += 1 if lines > 0 else -1
            if not 0 <= part < self.painter.height(row):
                beside = self.painter.outline.step(row, backwards=lines < 0)
                if beside is None:
                    break
                row, part = beside, 0 if lines > 0 else self.painter.height(beside) - 1
            passed.append(Spot(row, part))
        return passed
