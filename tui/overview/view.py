"""The overview's rows on screen: their folds, the cursor, and `/`, which narrows them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from textual.strip import Strip

from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.overview.items import OverviewRow, Scene, Section

# Rows under one row. Nobody scrolls further, and `/` still finds the rest.
MAX_INNER = 5000
# A gap and the fold's sign before a row, and a gap after it.
MARGINS = 4

Path = tuple[Hashable, ...]


class Placed(NamedTuple):
    path: Path  # its section's number, then the keys from the top level down
    item: OverviewRow
    is_open: bool

    @property
    def depth(self) -> int:
        return len(self.path) - 2


class Overview:
    def __init__(self, sections: Sequence[Section]) -> None:
        self.shown = False
        self.rows: list[Placed] = []
        self.index = 0
        self.wanted = ""  # rows must hold each of these words
        # Called with the width before each frame. The commands set it, since the rows run them.
        self.refresh: Callable[[int], None] = lambda width: None
        self._sections = sections
        self._items: list[list[OverviewRow]] = []
        self._folds: dict[Path, bool] = {}
        self._top = 0
        self._height = 1

    @property
    def item(self) -> OverviewRow | None:
        return self.rows[self.index].item if self.rows else None

    @property
    def to_copy(self) -> str:
        """The cursor's row's text, or else the first that any row offers."""
        rows = [*self.rows[self.index : self.index + 1], *self.rows]
        return next((row.item.copy for row in rows if row.item.copy), "")

    def fill(self, scene: Scene) -> None:
        self._items = [list(section.items(scene)) for section in self._sections]
        self._lay_out()

    def narrow(self, wanted: str) -> None:
        self.wanted = wanted
        self._lay_out()
        if words := wanted.lower().split():
            self.index = next((i for i, r in enumerate(self.rows) if _holds(r.item, words)), 0)

    def move(self, rows: int) -> None:
        self.index = max(min(self.index + rows, len(self.rows) - 1), 0)

    def page(self, pages: float) -> None:
        self.move(round(pages * self._height))

    def activate(self) -> None:
        if self.item and self.item.choose:
            self.item.choose()
        elif self.item:
            self._set_open(not self.rows[self.index].is_open)

    def unfold(self) -> None:
        self._set_open(True)

    def fold(self) -> None:
        """Close the row, or go to the one that it is under."""
        if not self.rows:
            return
        row = self.rows[self.index]
        if row.is_open:
            self._set_open(False)
        elif row.depth:
            self.index = [placed.path for placed in self.rows].index(row.path[:-1])

    def fold_all(self, is_open: bool) -> None:
        self._folds = {row.path: is_open for row in self.rows if not row.depth}
        self._lay_out()

    def click(self, x: int, y: int) -> None:
        if not 0 <= y < min(self._height, len(self.rows) - self._top):
            return
        self.index = self._top + y
        row = self.rows[self.index]
        if row.item.inner and x <= 2 * row.depth + 2:
            self._set_open(not row.is_open)
        else:
            self.activate()

    def paint(self, width: int, height: int) -> list[Strip]:
        self._height = height
        highest = min(self._top, self.index - 1, len(self.rows) - height)
        self._top = max(highest, self.index - height + 1, 0)
        painted = [_paint(row, width) for row in self.rows[self._top : self._top + height]]
        if painted:
            at = self.index - self._top
            painted[at] = cells.highlighted(painted[at], styles.CURSOR)
        return painted

    def state(self) -> list[Piece]:
        place = f"{self.index + 1:,}/{len(self.rows):,}" * (len(self.rows) > self._height)
        narrowed = f"/{self.wanted}" * bool(self.wanted)
        return [("overview", styles.CYAN), (narrowed, styles.YELLOW), (place, styles.DIM)]

    def hints(self) -> list[tuple[str, str]]:
        """Keys and what they do here, most useful first. The last one always stays."""
        hints = []
        if item := self.item:
            folding = "fold" if self.rows[self.index].is_open else "unfold"
            hints += [("Enter", item.verb if item.choose else folding)] * bool(
                item.choose or item.inner
            )
            hints += [("y", f"copy {cells.squeeze(self.to_copy, 28)}")] * bool(self.to_copy)
            hints += [("h" if folding == "fold" else "l", folding)] * bool(
                item.choose and item.inner
            )
        finding = ("Esc", "all rows") if self.wanted else ("/", "find")
        return [*hints, finding, ("?", "help"), ("o", "back")]

    def _set_open(self, is_open: bool) -> None:
        if self.item and self.item.inner:
            self._folds[self.rows[self.index].path] = is_open
            self._lay_out()

    def _lay_out(self) -> None:
        """The cursor stays on its row, or on the nearest one that the row was under."""
        path = self.rows[self.index].path if self.rows else ()
        words = self.wanted.lower().split()
        self.rows = [
            row
            for number, items in enumerate(self._items)
            for row in self._place(items, (number,), words)
        ]
        places = {row.path: index for index, row in enumerate(self.rows)}
        around = (path[:length] for length in range(len(path), 1, -1))
        self.index = next((places[p] for p in around if p in places), self.index)
        self.move(0)

    def _place(
        self, items: Iterable[OverviewRow], above: Path, words: list[str]
    ) -> Iterator[Placed]:
        for item in items:
            path = (*above, item.key)
            if _holds(item, words):
                is_open = bool(item.inner) and self._folds.get(path, item.starts_open)
                yield Placed(path, item, is_open)
                if is_open and item.inner:
                    yield from islice(self._place(item.inner(), path, []), MAX_INNER)
            elif item.inner and (
                found := list(islice(self._place(item.inner(), path, words), MAX_INNER))
            ):
                yield Placed(path, item, True)
                yield from found


def _holds(item: OverviewRow, words: list[str]) -> bool:
    return cells.holds((*item.left, *item.right, (item.words, styles.PLAIN)), words)


def _paint(row: Placed, width: int) -> Strip:
    item = row.item
    sign = ("▾ " if row.is_open else "▸ ") if item.inner else "  "
    right = [("  ", styles.PLAIN), *item.right, (" ", styles.PLAIN)] if item.right else []
    return cells.spread([(" " + "  " * row.depth + sign, styles.DIM), *item.left], right, width)
