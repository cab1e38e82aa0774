"""Questions asked in the bottom bar.

These and the panels are plain objects, not widgets with their own message queues, so that keys
typed ahead of the screen (`/foo`, Enter, `n`) always reach the right one in order.
"""

from collections.abc import Callable, Mapping

from textual.strip import Strip

from logtui.parsers.text.envelope import plain
from logtui.tui.drawing import Piece, cells, styles

OnText = Callable[[str], object]


class Mode:
    """Something that takes all keys until it is `closed`."""

    closed = False

    @property
    def focus(self) -> "Mode":
        """What has the keys and the bottom bar: this, or a prompt of its own."""
        return self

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
        before, after, end = self.text[: self._caret], self.text[self._caret :], len(self.text)
        carets = {"left": max(self._caret - 1, 0), "home": 0, "ctrl+a": 0}
        carets |= {"right": min(self._caret + 1, end), "end": end, "ctrl+e": end}
        edits = {
            "space": (before + " ", after),
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "ctrl+u": ("", after),
            "ctrl+k": (before, ""),
            "ctrl+w": (before[: before.rstrip().rfind(" ") + 1], after),
        }
        if key in ("escape", "ctrl+c") or (key == "backspace" and not self.text):
            self.cancel()
        elif key == "enter":
            try:
                self._submit(self.text)
                self.closed = True
            except ValueError as error:
                self.problem = str(error)
        elif key in edits or len(key) == 1:
            self.edit(*edits.get(key, (before + key, after)))
        else:
            self._caret = carets.get(key, self._caret)

    def paste(self, text: str) -> None:
        first_line = plain(text.strip("\r\n").replace("\r", "\n").partition("\n")[0])
        self.edit(self.text[: self._caret] + first_line, self.text[self._caret :])

    def edit(self, before: str, after: str) -> None:
        self.text, self._caret, self.problem = before + after, len(before), ""
        self._changed(self.text)

    def cancel(self) -> None:
        self.closed = True
        self._changed("")

    def bottom_bar(self, width: int, *remarks: Piece) -> Strip:
        typed = len(self.label) + len(self.text) + 2
        said = cells.joined(remarks or [(self.problem, styles.RED)])
        right = cells.cut([" ", *said, " "], max(width - typed, width // 2))
        room = width - right.cell_length
        before = self.text[: self._caret][-max(room - len(self.label) - 3, 1) :]
        after = self.text[self._caret :]
        left = (f" {self.label}", styles.BOLD), before, (after[:1] or " ", styles.CARET), after[1:]
        return cells.strip([cells.row(left, room), right])
