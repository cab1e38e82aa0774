"""A list that rises over the bottom of the document, and takes the keys."""

from collections.abc import Iterable

from textual.strip import Strip

from logtui.tui.drawing import cells, styles
from logtui.tui.keys import BY_KEY
from logtui.tui.lists.foldable import Entry, FoldableList
from logtui.tui.prompts import Mode, Prompt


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
        usable = (i for i, row in enumerate(self.rows) if row.entry.choose or row.entry.inner)
        self.index = next(usable, 0)

    @property
    def focus(self) -> Mode:
        return self._finding if self._finding and not self._finding.closed else self

    def press(self, key: str) -> None:
        self._message = ""
        if key == "/":
            self._finding = Prompt("/", self.narrow, self.narrow)
        elif key == "escape" and self.wanted:
            self.narrow("")
        elif key in self._closing_keys:
            self.closed = True
        elif key in BY_KEY and (command := self.commands().get(BY_KEY[key].command)):
            command()
        elif action := self.entry.actions.get(key):
            self._message = action()

    def activate(self) -> None:
        self.closed = self.entry.choose is not None
        super().activate()

    def paint(self, width: int, height: int) -> list[Strip]:
        rows = super().paint(width, max(min(self.size, height - 1), 1))
        place = self.place and f" {self.place} ─"
        named = [("─ ", styles.DIM), (self.title, styles.BOLD)]
        if self.wanted:
            named.append((f" /{self.wanted}{'' if self.size else ': no match'}", styles.YELLOW))
        rule = " " + place.rjust(width - cells.width_of(named) - 1, "─")
        return [cells.row([*named, (rule, styles.DIM)], width), *rows][:height]

    def bottom_bar(self, width: int) -> Strip:
        text, style = (self._message, styles.BOLD) if self._message else (self.hint, styles.DIM)
        return cells.row([(f" {text}", style)], width)


class TypedPanel(Panel):
    """A list that is made anew as words are typed under it."""

    def __init__(self, title: str, label: str, key: str = "") -> None:
        self.prompt = Prompt(label, self._typed, self._typed)
        super().__init__(title, [], key)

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
        return self.prompt.bottom_bar(width, [(self.remark(), style)])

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
