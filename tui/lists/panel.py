"""A list of entries with a cursor, and the panels: lists that rise over the document."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from textual.strip import Strip

from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.keys import BY_KEY, Key
from logtui.tui.lists.entries import MAX_LISTED, Entry, Path
from logtui.tui.prompts import Mode, Prompt


class FoldableList:
    has_cursor = True
    indents_all = False  # otherwise an entry that does nothing is a heading, and stands out left

    def __init__(self) -> None:
        self.rows: list[Entry] = []  # those that are not folded away
        self.index = self.top = 0
        self.height = 1
        self.wanted = ""  # rows must hold each of these words, or be above one that does
        self._entries: dict[Path, list[Entry]] = {(): []}  # by the entry that they are under
        self._folds: dict[Path, bool] = {}

    @property
    def size(self) -> int:
        return len(self.rows)

    def row(self, index: int) -> Entry:
        return self.rows[index]

    @property
    def place(self) -> str:
        """Of the cursor, where not all rows are on screen."""
        return f"{self.index + 1:,}/{self.size:,}" if self.size > self.height else ""

    @property
    def entry(self) -> Entry:
        """The one under the cursor."""
        return self.row(self.index) if self.size else Entry([])

    def fill(self, entries: Iterable[Entry]) -> None:
        self._entries = {(): list(entries)}
        self._lay_out()

    def commands(self, key: Key) -> dict[str, Callable[[], object]]:
        """What the document's commands do in a list, by their names in the table of keys."""
        moves = {"move": key.by, "page": key.by * self.height, "top": -self.size, "end": self.size}
        moves["half_page"] = key.by * (self.height // 2 + 1)
        return {
            **{name: partial(self.move, rows) for name, rows in moves.items()},
            "toggle": self.activate,
            "unfold": partial(self.set_open, True),
            "fold": self._fold,
            "shift": partial(self.set_open, True) if key.by > 0 else self._fold,
            "unfold_all": partial(self._fold_all, True),
            "fold_all": partial(self._fold_all, False),
        }

    def narrow(self, wanted: str) -> None:
        self.wanted = wanted.strip()
        self._lay_out()
        if words := wanted.lower().split():
            self.index = next((i for i, row in enumerate(self.rows) if row.has(words)), 0)

    def move(self, rows: int) -> None:
        self.index = max(min(self.index + rows, self.size - 1), 0)

    def activate(self) -> None:
        if self.entry.choose:
            self.entry.choose()
        else:
            self.set_open(not self.entry.is_open)

    def set_open(self, is_open: bool) -> None:
        if self.entry.inner:
            self._folds[self.entry.path] = is_open
            self._lay_out()

    def click(self, x: int, y: int) -> None:
        if 0 <= y < min(self.height, self.size - self.top):
            self.index = self.top + y
            if self.entry.inner and x <= 2 * len(self.entry.path):  # on the fold's sign
                self.set_open(not self.entry.is_open)
            else:
                self.activate()

    def paint(self, width: int, height: int) -> list[Strip]:
        self.height = height
        highest = min(self.top, self.index - 1, self.size - height)
        self.top = max(highest, self.index - height + 1, 0)
        return [self._paint(i, width) for i in range(self.top, min(self.top + height, self.size))]

    def _paint(self, index: int, width: int) -> Strip:
        entry = self.row(index)
        lead = " " + "  " * (len(entry.path) - 1)
        if entry.inner:
            lead += "▾ " if entry.is_open else "▸ "
        elif entry.choose or self.indents_all:
            lead += "  "
        remarks = cells.joined(entry.right)
        right: list[Piece] = remarks and ["  ", *remarks, " "]
        line = cells.spread([(lead, styles.DIM), *entry.left], right, width)
        on_cursor = self.has_cursor and index == self.index
        return cells.highlighted(line, styles.CURSOR) if on_cursor else line

    def _fold(self) -> None:
        """Close the row, or go to the one that it is under."""
        if self.entry.is_open:
            self.set_open(False)
        elif above := self.entry.path[:-1]:
            self.index = [row.path for row in self.rows].index(above)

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

    def _rows_under(self, above: Path, words: list[str]) -> Iterator[Entry]:
        for number, entry in enumerate(self._entries[above]):
            path = (*above, number if entry.key is None else entry.key)
            if not words or entry.has(words):
                is_open = bool(entry.inner) and self._folds.get(path, entry.is_open)
                yield entry._replace(path=path, is_open=is_open)
                if is_open:
                    yield from self._inner_rows(entry, path, [])
            elif entry.inner and (found := self._inner_rows(entry, path, words)):
                yield from (entry._replace(path=path, is_open=True), *found)

    def _inner_rows(self, entry: Entry, path: Path, words: list[str]) -> list[Entry]:
        if path not in self._entries:
            self._entries[path] = list(entry.inner or ())
        return list(islice(self._rows_under(path, words), MAX_LISTED))


def title_row(title: str, remark: Piece, place: str, width: int) -> Strip:
    named = [("─ ", styles.DIM), (title, styles.BOLD), remark]
    rule = (place and f" {place} ─").rjust(width - cells.width_of(named) - 1, "─")
    return cells.row([*named, (f" {rule}", styles.DIM)], width)


class Panel(FoldableList, Mode):
    hint = "Enter go there · l h unfold, fold · / find · Esc close"

    def __init__(self, title: str, entries: Iterable[Entry], key: str = "", hint: str = "") -> None:
        """`key` opened the panel, and closes it again."""
        super().__init__()
        self.title, self.hint = title, hint or self.hint
        self._closing_keys = ("escape", "q", "ctrl+c", key)
        self._message = ""  # until the next key
        self._finding: Prompt | None = None
        self.fill(entries)
        self.index = next((i for i, row in enumerate(self.rows) if row.choose or row.inner), 0)

    @property
    def focus(self) -> Mode:
        return self._finding if self._finding and not self._finding.closed else self

    def press(self, key: str) -> None:
        self._message = ""
        if key == "/":
            self._finding = Prompt("/", self.narrow, self.narrow)
        elif key == "escape" and self._finding and self.wanted:
            self.narrow("")
        elif key in self._closing_keys:
            self.closed = True
        elif key in BY_KEY and (command := self.commands(BY_KEY[key]).get(BY_KEY[key].command)):
            command()
        elif action := self.entry.actions.get(key):
            self._message = action()

    def activate(self) -> None:
        self.closed = self.entry.choose is not None
        super().activate()

    def paint(self, width: int, height: int) -> list[Strip]:
        rows = super().paint(width, max(min(self.size, height - 1), 1))
        narrowed = f" /{self.wanted}{'' if self.size else ': no match'}"
        remark = narrowed if self._finding and self.wanted else "", styles.YELLOW
        return [title_row(self.title, remark, self.place, width), *rows][:height]

    def bottom_bar(self, width: int) -> Strip:
        text, style = (self._message, styles.BOLD) if self._message else (self.hint, styles.DIM)
        return cells.row([(f" {text}", style)], width)


class TypedPanel(Panel):
    """A list that narrows as words are typed under it."""

    def __init__(self, title: str, label: str, entries: Iterable[Entry], key: str = "") -> None:
        self.prompt = Prompt(label, self._typed, self._typed)
        super().__init__(title, entries, key)

    def remark(self) -> str:
        raise NotImplementedError

    def press(self, key: str) -> None:
        closing = key != "q" and key in self._closing_keys
        if closing or key in ("up", "down", "pageup", "pagedown", "enter"):
            super().press(key)
        else:
            self.prompt.press(key)
            self.closed = self.prompt.closed

    def paste(self, text: str) -> None:
        self.prompt.paste(text)

    def bottom_bar(self, width: int) -> Strip:
        style = styles.DIM if self.size else styles.YELLOW
        return self.prompt.bottom_bar(width, (self.remark(), style))

    def _typed(self, text: str) -> None:
        self.narrow(text)
        self.index = 0


class TextPanel(Panel):
    """Only to be read, so the keys scroll it."""

    hint = "j k scroll · / find · Esc close"
    has_cursor = False

    def move(self, rows: int) -> None:
        self.top = max(min(self.top + rows, self.size - self.height), 0)
        self.index = max(min(self.top + self.height, self.size) - 1, 0)

    def activate(self) -> None:
        self.closed = True
