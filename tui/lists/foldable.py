"""A list of entries that fold, with a cursor. The panels and the overview are made of it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

from textual.strip import Strip

from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece

# Nobody reads further down a list than this; the filters still reach the rest.
MAX_LISTED = 5000

Actions = Mapping[str, Callable[[], str]]  # by key; each gives a message
_Path = tuple[Hashable, ...]  # an entry's key, after those of the entries that it is under


class Entry(NamedTuple):
    """Enter chooses it, or unfolds it if it has no `choose`."""

    left: Sequence[Piece]
    right: Sequence[Piece] = ()
    choose: Callable[[], object] | None = None
    # Made only when unfolded or searched, since one cause can have a million failures.
    inner: Callable[[], Iterable["Entry"]] | None = None
    key: Hashable = None  # among its siblings; by it, the cursor and the folds outlast new input
    starts_open: bool = False
    words: str = ""  # for `/`: names in full, where the row has cut them
    actions: Actions = MappingProxyType({})  # in a panel
    verb: str = "go there"  # what `choose` does, for the overview's hint
    copy: str = ""  # what `y` copies in the overview

    def has(self, words: Sequence[str]) -> bool:
        text = "".join(text for text, _ in (*self.left, *self.right)) + self.words
        return all(word in text.lower() for word in words)


class ListRow(NamedTuple):
    entry: Entry
    path: _Path = (0,)
    is_open: bool = False


def heading(text: str) -> Entry:
    return Entry([(text, styles.BOLD)])


class FoldableList:
    has_cursor = True
    indents_all = False  # otherwise an entry that does nothing is a heading, and stands out left

    def __init__(self) -> None:
        self.rows: list[ListRow] = []
        self.index = 0
        self.wanted = ""  # rows must hold each of these words, or be above one that does
        self.top = 0
        self.height = 1
        self._entries: dict[_Path, list[Entry]] = {(): []}  # by the entry that they are under
        self._folds: dict[_Path, bool] = {}

    @property
    def size(self) -> int:
        return len(self.rows)

    def row(self, index: int) -> ListRow:
        return self.rows[index]

    @property
    def place(self) -> str:
        """Of the cursor, where not all rows are on screen."""
        return f"{self.index + 1:,}/{self.size:,}" if self.size > self.height else ""

    @property
    def entry(self) -> Entry:
        """The one under the cursor."""
        return self.row(self.index).entry if self.size else Entry([])

    def fill(self, entries: Iterable[Entry]) -> None:
        self._entries = {(): list(entries)}
        self._lay_out()

    def commands(self) -> dict[str, Callable[[], object]]:
        """What the document's commands do in a list, by their names in the table of keys."""
        half = self.height // 2 + 1
        moves = {"down": 1, "page_down": self.height, "half_down": half, "end": self.size}
        moves |= {"up": -1, "page_up": -self.height, "half_up": -half, "top": -self.size}
        return {
            **{name: partial(self.move, rows) for name, rows in moves.items()},
            **dict.fromkeys(("unfold", "right"), partial(self.set_open, True)),
            **dict.fromkeys(("fold", "left"), self._fold),
            "toggle": self.activate,
            "unfold_all": partial(self._fold_all, True),
            "fold_all": partial(self._fold_all, False),
        }

    def narrow(self, wanted: str) -> None:
        self.wanted = wanted.strip()
        self._lay_out()
        if words := wanted.lower().split():
            self.index = next((i for i, row in enumerate(self.rows) if row.entry.has(words)), 0)

    def move(self, rows: int) -> None:
        self.index = max(min(self.index + rows, self.size - 1), 0)

    def activate(self) -> None:
        if self.entry.choose:
            self.entry.choose()
        elif self.size:
            self.set_open(not self.row(self.index).is_open)

    def set_open(self, is_open: bool) -> None:
        if self.entry.inner:
            self._folds[self.row(self.index).path] = is_open
            self._lay_out()

    def click(self, x: int, y: int) -> None:
        if not 0 <= y < min(self.height, self.size - self.top):
            return
        self.index = self.top + y
        entry, path, is_open = self.row(self.index)
        if entry.inner and x <= 2 * len(path):  # on the fold's sign
            self.set_open(not is_open)
        else:
            self.activate()

    def paint(self, width: int, height: int) -> list[Strip]:
        self.height = height
        highest = min(self.top, self.index - 1, self.size - height)
        self.top = max(highest, self.index - height + 1, 0)
        return [self._paint(i, width) for i in range(self.top, min(self.top + height, self.size))]

    def _paint(self, index: int, width: int) -> Strip:
        entry, path, is_open = self.row(index)
        lead = " " + "  " * (len(path) - 1)
        if entry.inner:
            lead += "▾ " if is_open else "▸ "
        elif entry.choose or self.indents_all:
            lead += "  "
        right = [("  ", styles.PLAIN), *entry.right, (" ", styles.PLAIN)] if entry.right else []
        line = cells.spread([(lead, styles.DIM), *entry.left], right, width)
        on_cursor = self.has_cursor and index == self.index
        return cells.highlighted(line, styles.CURSOR) if on_cursor else line

    def _fold(self) -> None:
        """Close the row, or go to the one that it is under."""
        if not self.rows:
            return
        row = self.rows[self.index]
        if row.is_open:
            self.set_open(False)
        elif len(row.path) > 1:
            self.index = [each.path for each in self.rows].index(row.path[:-1])

    def _fold_all(self, is_open: bool) -> None:
        self._folds = {row.path: is_open for row in self.rows if len(row.path) == 1}
        self._lay_out()

    def _lay_out(self) -> None:
        """The cursor stays on its row, or on the nearest one that the row was under."""
        path = self.rows[self.index].path if self.index < len(self.rows) else ()
        self.rows = list(self._rows_under((), self.wanted.lower().split()))
        places = {row.path: index for index, row in enumerate(self.rows)}
        around = (path[:length] for length in range(len(path), 0, -1))
        self.index = next((places[each] for each in around if each in places), self.index)
        self.move(0)

    def _rows_under(self, above: _Path, words: list[str]) -> Iterator[ListRow]:
        for number, entry in enumerate(self._entries[above]):
            path = (*above, number if entry.key is None else entry.key)
            if not words or entry.has(words):
                is_open = bool(entry.inner) and self._folds.get(path, entry.starts_open)
                yield ListRow(entry, path, is_open)
                if is_open:
                    yield from self._inner_rows(entry, path, [])
            elif entry.inner and (found := self._inner_rows(entry, path, words)):
                yield from (ListRow(entry, path, True), *found)

    def _inner_rows(self, entry: Entry, path: _Path, words: list[str]) -> list[ListRow]:
        if entry.inner and path not in self._entries:
            self._entries[path] = list(entry.inner())
        return list(islice(self._rows_under(path, words), MAX_LISTED))
