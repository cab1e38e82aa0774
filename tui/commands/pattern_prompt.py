"""The prompt of `/` and `&`."""

from collections.abc import Callable

from textual.strip import Strip

from logtui.query.filtering.pattern import MAX_PATTERN, Pattern, PatternError
from logtui.tui.drawing import Piece, styles
from logtui.tui.notices import need
from logtui.tui.prompts import Prompt
from logtui.tui.viewer import Viewer

_TURNED = {("&", "!"): "&!", ("&!", "backspace"): "&"}


class PatternPrompt(Prompt):
    """Typed text is a regex. Pasted text, and a regex that is not valid, are literal.

    While it is typed, the pattern is the viewer's search, for its highlights and its count.
    As in less, a `!` typed first turns `&` into `&!`. A pasted one is text.
    """

    def __init__(self, label: str, viewer: Viewer, done: Callable[[Pattern | None], None]) -> None:
        super().__init__(label, self._accept, self._compile)
        self._viewer, self._history, self._done = viewer, viewer.patterns, done
        self._search_before = viewer.search
        self._recalled = len(viewer.patterns)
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
        self.closed, self._viewer.search = True, self._search_before

    def bottom_bar(self, width: int, *remarks: Piece) -> Strip:
        if self.label == "&" and not self.text:
            return super().bottom_bar(width, ("! hides", styles.DIM))
        literal = self._pattern.literal if self._pattern else self._literal
        syntax = "literal" if literal else "regex", styles.STATE
        count = self._viewer.search.describe() if self._pattern and self._viewer.search else ""
        advice = (self.problem, styles.YELLOW) if self.problem else ("Ctrl+r switches", styles.DIM)
        return super().bottom_bar(width, syntax, count, advice)

    def _compile(self, text: str) -> None:
        self._pattern, self.problem = None, ""
        try:
            self._pattern = Pattern(text, self._literal) if text else None
        except PatternError as error:
            self.problem = str(error)
            if len(text) <= MAX_PATTERN:
                self._pattern = Pattern(text, literal=True)
        self._viewer.set_search(self._pattern)

    def _accept(self, text: str) -> None:
        if text:
            self._history.append(need(self._pattern, self.problem))
        if not (text and self.label == "/"):
            self._viewer.search = self._search_before
        self._done(self._pattern)
