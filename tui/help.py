"""The help and the command palette, both made from the table of keys."""

import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from textual.strip import Strip

from logtui.tui import cells, styles
from logtui.tui.cells import Piece
from logtui.tui.keys import KEYS, SECTIONS
from logtui.tui.panel import Entry, Panel, TextPanel, heading
from logtui.tui.prompts import Prompt

_KEYS_WIDTH = 19
_COLUMN_WIDTH = 58
_MOUSE = (
    ("click", "toggle a fold; on the scrollbar, jump"),
    ("drag", "select rows"),
    ("Shift+drag", "select text, in most terminals"),
)


def help_panel(notices: Sequence[str], width: int) -> Panel:
    sections = {name: [(key.shown, key.meaning) for key in keys] for name, keys in SECTIONS.items()}
    sections["Mouse"] = list(_MOUSE)
    count = max(min((width - 2) // _COLUMN_WIDTH, 3), 1)
    columns: list[list[list[Piece]]] = [[] for _ in range(count)]
    for name, keys in sections.items():
        column = min(columns, key=len)
        column.append([(name.ljust(_COLUMN_WIDTH), styles.BOLD)])
        for shown, meaning in keys:
            padded = meaning.ljust(_COLUMN_WIDTH - _KEYS_WIDTH - 2)
            column.append([(f"  {shown:<{_KEYS_WIDTH}}", styles.CYAN), (padded, styles.PLAIN)])
    blank: list[Piece] = [(" " * _COLUMN_WIDTH, styles.PLAIN)]
    entries = [
        Entry([piece for cell in row for piece in cell])
        for row in zip_longest(*columns, fillvalue=blank)
    ]
    if notices:
        wrapped = (line for notice in notices for line in textwrap.wrap(notice, max(width - 4, 9)))
        entries += [
            heading("Notices"),
            *(Entry([(f"  {line}", styles.YELLOW)]) for line in wrapped),
        ]
    return TextPanel("Keys", entries, "?")


class Palette(Panel):
    def __init__(self, run: Callable[[str], None]) -> None:
        self._run = run
        self._prompt = Prompt("command: ", lambda _: None)
        super().__init__("Commands", self._matching(), "ctrl+p")

    def press(self, key: str) -> None:
        if key in ("up", "down", "pageup", "pagedown", "enter", "escape", "ctrl+c", "ctrl+p"):
            super().press(key)
        else:
            self._prompt.press(key)
            self.entries, self.index = self._matching(), 0

    def bottom_bar(self, width: int) -> Strip:
        self._prompt.problem = "" if self.entries else "no such command"
        return cells.fit(self._prompt.bottom_bar(width), width)

    def _matching(self) -> list[Entry]:
        words = self._prompt.text.lower().split()
        return [
            Entry(
                [(key.meaning, styles.PLAIN)],
                [(key.shown, styles.CYAN)],
                partial(self._run, key.command),
            )
            for key in KEYS
            if key.command != "palette"
            and all(word in f"{key.meaning} {key.command}".lower() for word in words)
        ]
