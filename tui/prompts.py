"""Questions asked in the bottom bar.

These and the panels are plain objects, not widgets with their own message queues, so that keys
typed ahead of the screen (`/foo`, Enter, `n`) always reach the right one in order.
"""

from collections.abc import Callable, Mapping

from textual.strip import Strip

from logtui.parsers.text.envelope import plain
from logtui.query.filtering.pattern import MAX_PATTERN, Pattern, PatternError
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece

OnText = Callable[[str], object]
_TURNED = {("&", "!"): "&!", ("&!", "backspace"): "&"}


class Mode:
    """Something that takes all keys until it is `closed`."""

    closed = False

    @property
    def focus(self) -> "Mode":
        """What has the keys and the bottom bar: this, or a prompt of its own."""
        return self

    @property
    def has_work(self) -> bool:
        return False

    def step(self) -> None:
        """Do a little of that work, between frames."""

    def press(self, key: str) -> None:
        """`key` is a printable character, or Textual's name for any other key."""

    def paste(self, text: str) -> None:
        return

    def bottom_bar(self, width: int) -> Strip:
        raise NotImplementedError


class KeyChoice(Mode):
    """One key answers it. Any other cancels."""

    def __init__(self, question: str, answers: Mapping[str, Callable[[], None]]) -> None:
        self._question, self._answers = question, answers

    def press(self, key: str) -> None:
        self.closed = True
        if key in self._answers:
            self._answers[key]()

    def bottom_bar(self, width: int) -> Strip:
        question = cells.squeeze(self._question, width - 3)
        return cells.row([(f" {question} ", styles.BADGE_YELLOW)], width)


def confirm(question: str, agreed: Callable[[], None], also: str = "") -> KeyChoice:
    return KeyChoice(f"{question} y/n", dict.fromkeys(("y", "Y", also), agreed))


class Prompt(Mode):
    def __init__(self, label: str, submit: OnText, changed: OnText = lambda text: None) -> None:
        """`submit` raises ValueError to keep the prompt open and say why."""
        self.label, self.text, self.problem = label, "", ""
        self._submit, self._changed = submit, changed
        self._caret = 0

    def press(self, key: str) -> None:
        before, after = self.text[: self._caret], self.text[self._caret :]
        match key:
            case "escape" | "ctrl+c":
                self.cancel()
            case "backspace" if not self.text:
                self.cancel()
            case "enter":
                try:
                    self._submit(self.text)
                    self.closed = True
                except ValueError as error:
                    self.problem = str(error)
            case "left":
                self._caret = max(self._caret - 1, 0)
            case "right":
                self._caret = min(self._caret + 1, len(self.text))
            case "home" | "ctrl+a":
                self._caret = 0
            case "end" | "ctrl+e":
                self._caret = len(self.text)
            case "backspace":
                self.edit(before[:-1], after)
            case "delete":
                self.edit(before, after[1:])
            case "ctrl+u":
                self.edit("", after)
            case "ctrl+k":
                self.edit(before, "")
            case "ctrl+w":
                self.edit(before[: before.rstrip().rfind(" ") + 1], after)
            case _ if len(key) == 1 or key == "space":
                self.edit(before + (" " if key == "space" else key), after)

    def paste(self, text: str) -> None:
        first_line = plain(text.strip("\r\n").replace("\r", "\n").partition("\n")[0])
        self.edit(self.text[: self._caret] + first_line, self.text[self._caret :])

    def edit(self, before: str, after: str) -> None:
        self.text, self._caret, self.problem = before + after, len(before), ""
        self._changed(self.text)

    def cancel(self) -> None:
        self.closed = True
        self._changed("")

    def remarks(self) -> list[Piece]:
        return [(self.problem, styles.RED)]

    def bottom_bar(self, width: int, remarks: list[Piece] | None = None) -> Strip:
        remarks = remarks or self.remarks()
        right = cells.strip([(" ", styles.PLAIN), *cells.joined(remarks), (" ", styles.PLAIN)])
        typed = len(self.label) + len(self.text) + 2
        right = cells.fit(right, min(right.cell_length, max(width - typed, width // 2)))
        room = width - right.cell_length
        before = self.text[: self._caret][-max(room - len(self.label) - 3, 1) :]
        left = [
            (f" {self.label}", styles.BOLD),
            (before, styles.PLAIN),
            (self.text[self._caret : self._caret + 1] or " ", styles.CARET),
            (self.text[self._caret + 1 :], styles.PLAIN),
        ]
        return Strip.join([cells.row(left, room), right])


class PatternPrompt(Prompt):
    """Typed text is a regex. Pasted text, and a regex that is not valid, are literal.

    As in less, a `!` typed first turns `&` into `&!`. A pasted one is text.
    """

    def __init__(
        self,
        label: str,
        history: list[Pattern],
        preview: Callable[[Pattern | None], None],
        count: Callable[[], str],
        done: Callable[[Pattern | None, bool], None],
    ) -> None:
        """`done` is given the pattern, and whether it was accepted."""
        super().__init__(label, self._accept, self._compile)
        self._history, self._preview, self._count, self._done = history, preview, count, done
        self._recalled = len(history)
        self._literal = False
        self._pattern: Pattern | None = None

    def press(self, key: str) -> None:
        if not self.text and (self.label, key) in _TURNED:
            self.label = _TURNED[self.label, key]
        elif key == "ctrl+r":
            self._literal = not self._literal
            self._compile(self.text)
        elif key in ("up", "down") and self._history:
            self._recalled = (self._recalled + (-1 if key == "up" else 1)) % len(self._history)
            self._literal = self._history[self._recalled].literal
            self.edit(self._history[self._recalled].text, "")
        else:
            super().press(key)

    def paste(self, text: str) -> None:
        self._literal = True
        super().paste(text)

    def cancel(self) -> None:
        self.closed = True
        self._done(None, False)

    def remarks(self) -> list[Piece]:
        if self.label == "&" and not self.text:
            return [("! hides", styles.DIM)]
        literal = self._pattern.literal if self._pattern else self._literal
        return [
            ("literal" if literal else "regex", styles.CYAN + styles.BOLD),
            (self._count() if self._pattern else "", styles.PLAIN),
            (self.problem, styles.YELLOW) if self.problem else ("Ctrl+r switches", styles.DIM),
        ]

    def _compile(self, text: str) -> None:
        self._pattern, self.problem = None, ""
        try:
            self._pattern = Pattern(text, self._literal) if text else None
        except PatternError as error:
            self.problem = str(error)
            if len(text) <= MAX_PATTERN:
                self._pattern = Pattern(text, literal=True)
        self._preview(self._pattern)

    def _accept(self, text: str) -> None:
        if text and self._pattern is None:
            raise ValueError(self.problem)
        if self._pattern:
            self._history.append(self._pattern)
        self._done(self._pattern, True)
