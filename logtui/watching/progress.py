"""Tells the lines that show progress from those that a stuck job goes on printing.

step 410 | loss 2.31                       progress, if the step is new
wrote shard 17                             progress, if the text is new
[10:04:05] still waiting for rank 3 (90s)  none
"""

from collections.abc import Iterator

from logtui.loading.log import Log
from logtui.model.tree import ROOT
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.progress import read_progress

# More lines than this between two looks count as progress unread, which keeps a look cheap.
MAX_READ_LINES = 500
MAX_READ_CHARACTERS = 1000
# A stuck job repeats a few lines. A longer cycle may be work, so it counts as progress,
# unless the user has said how long a step may take.
MAX_REPEATED, MAX_REMEMBERED = 16, 4096

_WAITING = lazy(
    r"(?i)(?<![\w/-])(?:a?wait(?:ing|ed|s)?|still|retry(?:ing)?|heart ?beat|keep-?alive|alive|idle"
    r"|pending|poll(?:ing)?|sleeping|timed out|stuck|stalled|reconnecting)(?![\w/-])"
)
_CLOCK_OR_DURATION = lazy(
    r"\d{4}[-/]\d\d[-/]\d\d|\d{1,9}+(?::\d\d){1,3}+(?:[.,]\d{1,9}+)?"
    r"|(?<![\w.])\d{1,12}+(?:\.\d{1,9}+)? ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hours?)\b"
)
_NUMBER = lazy(r"\d[\d.,]*+")
_COUNTER = lazy(r"\b\d{1,12}+ ?(?:/|of) ?\d{1,12}+(?![\w/])")
_NOT_FINITE = lazy(r"(?i)\b(?:nan|inf|infinity)\b")


class ProgressReader:
    def __init__(self, only_steps: bool) -> None:
        """With `only_steps`, once there are steps or tests, other changing numbers do not count."""
        self.last_step_line = 0  # of the steps that came after the first look
        self.has_steps = False  # or tests
        self.saw_nan = False  # in the lines of the last look
        self._only_steps = only_steps
        self._lines = self._revision = self._tests = 0
        self._last_step: dict[object, object] = {}  # by who printed the line, and its shape
        self._said: set[str] = set()  # since the last step

    def look(self, log: Log) -> bool:
        """Read what has come since the last look, and say whether it shows progress."""
        count, known = len(log.lines), self._lines
        found = count - known > MAX_READ_LINES
        self.saw_nan = False
        for line in self._new_lines(log):
            text = log.lines.text(line)[-MAX_READ_CHARACTERS:]
            self.saw_nan |= bool(_NOT_FINITE.search(text))
            printer = log.lines.locate(line)[0], log.tree.speakers.of_line.cells[line]
            is_new_step = self._is_new_step(text, printer)
            if is_new_step and known:
                self.last_step_line = max(self.last_step_line, line)
            found |= self._is_new_text(text) if is_new_step is None else is_new_step
        tests = self._tests if log.in_round else sum(log.tree.counts(ROOT))
        if tests != self._tests:
            self._tests, self.has_steps, found = tests, True, True
        return found

    def _new_lines(self, log: Log) -> Iterator[int]:
        """With the unterminated lines that have grown, such as a progress bar's."""
        lines, known = log.lines, self._lines
        grown = [lines.blocks[index].first for index in lines.revised_since(self._revision)]
        self._lines, self._revision = len(lines), lines.revision
        yield from (line for line in grown[:MAX_READ_LINES] if line < known)
        yield from range(max(known, len(lines) - MAX_READ_LINES), len(lines))

    def _is_new_step(self, text: str, printer: object) -> bool | None:
        """None if the line names no step."""
        progress = read_progress(text)
        if progress is None or (not progress.values and _WAITING.search(text)):
            return None
        self.has_steps = True
        shape = printer, _NUMBER.sub("0", " ".join(text.split()))
        place: object = _CLOCK_OR_DURATION.sub("", text)
        if self._only_steps and progress.step is not None:
            place = progress.epoch, progress.step, _COUNTER.findall(text)
        if self._last_step.get(shape) == place:
            return False
        if len(self._last_step) >= MAX_REMEMBERED:
            self._last_step.clear()
        self._last_step[shape] = place
        self._said.clear()
        return True

    def _is_new_text(self, text: str) -> bool:
        if _WAITING.search(text):
            return False
        said = _CLOCK_OR_DURATION.sub("", text).strip()
        if self._only_steps and self.has_steps:
            said = " ".join([_NUMBER.sub("0", said), *_COUNTER.findall(said)])
        if not said or said in self._said:
            return False
        if len(self._said) >= (MAX_REMEMBERED if self._only_steps else MAX_REPEATED):
            self._said.clear()
        self._said.add(said)
        return True
