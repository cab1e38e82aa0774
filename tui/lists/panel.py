"""A list that rises over the bottom of the document. Only the entries on screen are painted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from textual.strip import Strip

from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.prompts import Mode, NarrowPrompt, Prompt


class Entry(NamedTuple):
    left: Sequence[Piece]
    right: Sequence[Piece] = ()
    choose: Callable[[], object] | None = None  # on Enter, after the panel has closed
    # Made only when unfolded, since one cause can have a million failures.
    inner: Callable[[], list["Entry"]] | None = None
    depth: int = 0
    keys: Mapping[str, Callable[[], str]] = {}  # what else can be done here; each gives a message
    words: str = ""  # for `/`: names in full, where the row has cut them


def heading(text: str) -> Entry:
    return Entry([(text, styles.BOLD)])


def has_words(entry: Entry, words: list[str]) -> bool:
    return cells.holds((*entry.left, *entry.right, (entry.words, styles.PLAIN)), words)


def _having(entries: list[Entry], words: list[str], depth: int) -> Iterator[Entry]:
    for entry in entries:
        if has_words(entry, words):
            yield entry._replace(depth=depth)
        elif entry.inner and (found := list(_having(entry.inner(), words, depth + 1))):
            yield entry._replace(depth=depth)
            yield from found


class Panel(Mode):
    hint = "Enter go there · l h unfold, fold · / find · Esc close"

    def __init__(self, title: str, entries: list[Entry], key: str = "") -> None:
        """`key` opened the panel, and closes it again."""
        self.title = title
        self.entries = entries
        self.index = next((i for i, e in enumerate(entries) if e.choose or e.inner), 0)
        self._closing_keys = ("escape", "q", "ctrl+c", key)
        self._top = 0
        self._rows = 1
        self._message = ""  # until the next key
        self._wanted = ""
        self._finding: NarrowPrompt | None = None
        self._whole: list[Entry] = []  # the entries, while they are narrowed

    @property
    def focus(self) -> Mode:
        return self._finding if self._finding and not self._finding.closed else self

    @property
    def size(self) -> int:
        return len(self.entries)

    def entry(self, index: int) -> Entry:
        return self.entries[index]

    def press(self, key: str) -> None:
        page = self._rows
        moves = {
            **dict.fromkeys(("j", "down"), 1),
            **dict.fromkeys(("k", "up"), -1),
            **dict.fromkeys(("space", "pagedown", "ctrl+f"), page),
            **dict.fromkeys(("pageup", "ctrl+b"), -page),
            "ctrl+d": page // 2 + 1,
            "ctrl+u": -page // 2,
            **dict.fromkeys(("G", "end"), self.size),
            **dict.fromkeys(("g", "home"), -self.size),
        }
        self._message = ""
        if key == "/":
            self._finding = NarrowPrompt(self._find)
        elif key == "escape" and self._wanted:
            self._find("")
        elif key in self._closing_keys:
            self.closed = True
        elif key in moves:
            self.move(moves[key])
        elif self.size and key == "enter":
            self.activate()
        elif self.entries and key in ("l", "right", "h", "left"):
            self._set_open(key in ("l", "right"))
        elif self.size and (act := self.entry(self.index).keys.get(key)):
            self._message = act()

    def narrow(self, words: list[str]) -> None:
        """Show the entries that have these words, and those that they are under."""
        self._whole = self._whole or self.entries
        tops = [entry for entry in self._whole if not entry.depth]
        self.entries = list(_having(tops, words, 0)) if words else self._whole
        self._whole = self._whole if words else []

    def move(self, rows: int) -> None:
        self.index = max(min(self.index + rows, self.size - 1), 0)

    def click(self, y: int) -> None:
        """`y` counts from the title's row."""
        if 0 < y <= self._rows and self._top + y - 1 < self.size:
            self.index = self._top + y - 1
            self.activate()

    def activate(self) -> None:
        entry = self.entry(self.index)
        if entry.inner:
            self._set_open(not self._is_open(self.index))
        elif entry.choose:
            self.closed = True
            entry.choose()

    def paint(self, width: int, height: int) -> list[Strip]:
        self._rows = rows = max(min(self.size, height - 1), 1)
        self._top = max(min(self._top, self.index - 1, self.size - rows), self.index - rows + 1, 0)
        place = f" {self.index + 1:,}/{self.size:,} ─" * (self.size > rows)
        wanted = f" /{self._wanted}{': no match' * (not self.size)}" * bool(self._wanted)
        named = [(self.title, styles.BOLD), (wanted, styles.YELLOW)]
        title = cells.strip([("─ ", styles.DIM), *named, (" ", styles.DIM)])
        rule = cells.strip([(place.rjust(width - title.cell_length, "─"), styles.DIM)])
        painted = [cells.fit(Strip.join([title, rule]), width)]
        for index in range(self._top, min(self._top + rows, self.size)):
            entry = self.entry(index)
            fold = ("▾ " if self._is_open(index) else "▸ ") if entry.inner else "  "
            lead = " " + "  " * entry.depth + fold * bool(entry.choose or entry.inner)
            right = [("  ", styles.PLAIN), *entry.right, (" ", styles.PLAIN)] if entry.right else []
            line = cells.spread([(lead, styles.DIM), *entry.left], right, width)
            painted.append(
                cells.highlighted(line, styles.CURSOR) if self.shows_cursor(index) else line
            )
        return painted[:height]

    def shows_cursor(self, index: int) -> bool:
        return index == self.index

    def bottom_bar(self, width: int) -> Strip:
        text, style = (self._message, styles.BOLD) if self._message else (self.hint, styles.DIM)
        return cells.fit(cells.strip([(f" {text}", style)]), width)

    def _find(self, wanted: str) -> None:
        self._wanted, words = wanted.strip(), wanted.lower().split()
        self.narrow(words)
        self.index = next((i for i in range(self.size) if has_words(self.entry(i), words)), 0)

    def _is_open(self, index: int) -> bool:
        return (
            index + 1 < len(self.entries)
            and self.entries[index + 1].depth > self.entries[index].depth
        )

    def _set_open(self, wanted: bool) -> None:
        entries, index = self.entries, self.index
        entry = entries[index]
        if wanted:
            if entry.inner and not self._is_open(index):
                inner = [e._replace(depth=entry.depth + 1) for e in entry.inner()]
                entries[index + 1 : index + 1] = inner
        elif self._is_open(index):
            deeper = (i for i in range(index + 1, self.size) if entries[i].depth <= entry.depth)
            del entries[index + 1 : next(deeper, self.size)]
        elif entry.depth:
            self.index = next(i for i in range(index, -1, -1) if entries[i].depth < entry.depth)


class TypedPanel(Panel):
    """A list that narrows as words are typed under it."""

    def __init__(self, title: str, label: str, key: str = "") -> None:
        super().__init__(title, [], key)
        self.prompt = Prompt(label, lambda _: None)

    def remark(self) -> str:
        raise NotImplementedError

    def press(self, key: str) -> None:
        closing = key != "q" and key in self._closing_keys
        if closing or key in ("up", "down", "pageup", "pagedown", "enter"):
            super().press(key)
        else:
            self._edit(partial(self.prompt.press, key))

    def paste(self, text: str) -> None:
        self._edit(partial(self.prompt.paste, text))

    def bottom_bar(self, width: int) -> Strip:
        return self.prompt.bar([(self.remark(), styles.DIM if self.size else styles.YELLOW)], width)

    def _edit(self, change: Callable[[], None]) -> None:
        before = self.prompt.text
        change()
        self.closed = self.prompt.closed
        if self.prompt.text != before:
            self.index = 0
            self.narrow(self.prompt.text.lower().split())


class TextPanel(Panel):
    """Only to be read, so the keys scroll it."""

    hint = "j k scroll · / find · Esc close"

    def move(self, rows: int) -> None:
        self._top = max(min(self._top + rows, self.size - self._rows), 0)
        self.index = min(self._top + self._rows, self.size) - 1

    def activate(self) -> None:
        self.closed = True

    def shows_cursor(self, index: int) -> bool:
        return False
