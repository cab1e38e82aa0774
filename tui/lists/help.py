"""The help and the command palette, both made from the table of keys."""

from collections.abc import Callable, Sequence
from functools import partial

from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.keys import BY_KEY, FIRST, KEYS, SECTIONS, Key
from logtui.tui.lists.entries import Entry, heading
from logtui.tui.lists.panel import TextPanel, TypedPanel

_MAX_COLUMNS = 4
_MOUSE = (
    ("click", "toggle a fold; on the scrollbar, jump"),
    ("drag", "select rows"),
    ("Shift+drag", "select text, in most terminals"),
)

_Column = list[list[Piece]]


class Help(TextPanel):
    """The keys that matter most, until `?` is pressed again."""

    hint = "? all keys · / find · Ctrl+p find a command · Esc close"

    def __init__(self, notices: Sequence[str], width: int) -> None:
        wrapped = (line for notice in notices for line in cells.wrapped(notice, max(width - 4, 9)))
        self._notices = [Entry([(f"  {line}", styles.YELLOW)]) for line in wrapped]
        if notices:
            self._notices[:0] = heading(""), heading("Notices")
        self._width = width
        first = _section("", _told([BY_KEY[key] for key in FIRST]))[1:-1]
        super().__init__("Keys", [*map(Entry, first), *self._notices], "?")

    def press(self, key: str) -> None:
        if key in ("?", "/") and self.title == "Keys":
            self._show_all()
            if key == "?":
                return
        super().press(key)

    def _show_all(self) -> None:
        sections = [_section(name, _told(keys)) for name, keys in SECTIONS.items()]
        sections.append(_section("Mouse", _MOUSE))
        layouts = (_side_by_side(sections, count) for count in range(_MAX_COLUMNS, 1, -1))
        fitting = (rows for rows in layouts if max(map(cells.width_of, rows)) <= self._width)
        self.title, self.hint = "All keys", TextPanel.hint
        rows = next(fitting, None) or _side_by_side(sections, 1)
        self.fill([*map(Entry, rows), *self._notices])


def _told(keys: Sequence[Key]) -> list[tuple[str, str]]:
    return [(key.shown, key.meaning) for key in keys]


def _section(name: str, keys: Sequence[tuple[str, str]]) -> _Column:
    room = max(len(shown) for shown, _ in keys) + 2
    rows: _Column = [[(f" {shown:<{room}}", styles.CYAN), text] for shown, text in keys]
    return [[(name, styles.BOLD)], *rows, []]


def _side_by_side(sections: list[_Column], count: int) -> list[list[Piece]]:
    """In reading order, down each column."""
    columns: list[_Column] = [[] for _ in range(count)]
    total, above = sum(map(len, sections)), 0
    for section in sections:
        columns[(above + len(section) // 2) * count // total] += section
        above += len(section)
    rows: _Column = [[] for _ in range(max(map(len, columns)) - 1)]
    start = 0
    for column in columns:
        for row, cell in zip(rows, column, strict=False):
            row += [" " * (start - cells.width_of(row)), *cell]
        start += max(map(cells.width_of, column), default=0) + 2
    return rows


class Palette(TypedPanel):
    def __init__(self, run: Callable[[Key], None]) -> None:
        entries = [
            Entry([key.meaning], [(key.shown, styles.CYAN)], partial(run, key), words=key.command)
            for key in KEYS
            if key.command != "palette"
        ]
        super().__init__("Commands", "command: ", entries, "ctrl+p")

    def remark(self) -> str:
        return "" if self.size else "no such command"
