"""What one source printed in one attempt, and where in that the job made progress."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from logtui.diagnosis.progress import shows_progress
from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.harmless import AFTER_DEATH
from logtui.model.arrays import distinct
from logtui.model.failure import MAX_MESSAGE
from logtui.model.lines import Block, Lines
from logtui.model.slicing import paced, pause
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.engine.matcher import CASELESS, Matcher
from logtui.parsers.text.clocks import DAY, stamp_of
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# Up to this many lines are simply read. Of more, only those that `_MAY_PROGRESS` finds are.
_READ_WHOLE = 2000
_COLOUR = rb"(?:\x1b\[[0-9;]*m)*"
_MAY_PROGRESS = Matcher(
    [
        rb"(?:step|epoch|iter|iteration|batch|loss)(?:[ :=#\['\"]|\x1b\[[0-9;]*m)+\d",
        rb"\dm? ?(?:it/s|s/it)|http/\d\.\d[^\n]{1,20}2\d\d|throughput: [^0]",
        rb"\.\.\. " + _COLOUR + b"ok| " + _COLOUR + b"passed",
    ],
    CASELESS,
)
# A live log is judged again after each append, and need not search these blocks again.
_WITHOUT_PROGRESS: WeakKeyDictionary[Lines, set[Block]] = WeakKeyDictionary()
_STDERR = lazy(r"(?:std|[._-])err(?:or)?(?:\.\w{1,4})?$|\.e\d{1,12}$")


@dataclass
class AttemptOutput:
    tree: Tree
    source: int
    start: int
    stop: int
    events: list[Event]

    @property
    def is_stderr(self) -> bool:
        """Whether the job's progress is printed in another file."""
        sources = self.tree.lines.sources
        return len(sources) > 1 and bool(_STDERR.search(sources[self.source].name))

    def texts(self, start: int, stop: int) -> Iterator[str]:
        """In lower case, the lines that could show the job to be alive."""
        for block in self._blocks(start, stop):
            yield from filter(None, map(self._text, _within(block, start, stop)))

    def progress(self, start: int, stop: int, backwards: bool = False) -> Iterator[int]:
        """The lines that show progress."""
        step = -1 if backwards else 1
        for block in self._blocks(start, stop, step):
            few = stop - start <= _READ_WHOLE
            lines = _within(block, start, stop) if few else self._may_progress(block)
            for line in lines[::step]:
                if start <= line < stop and shows_progress(self._text(line)):
                    yield line

    def progresses(self, start: int, stop: int, times: int = 1) -> bool:
        return len(list(islice(self.progress(start, stop, backwards=True), times))) == times

    def _blocks(self, start: int, stop: int, step: int = 1) -> Iterator[Block]:
        lines = self.tree.lines
        indexes = range(lines.block_index(start), lines.block_index(stop - 1) + 1)
        blocks = (lines.blocks[index] for index in paced(indexes[::step]))
        return (block for block in blocks if block.source == self.source)

    def _may_progress(self, block: Block) -> list[int]:
        lines = self.tree.lines
        searched = _WITHOUT_PROGRESS.setdefault(lines, set())
        if block in searched:
            return []
        pause()
        data = lines.data(block)
        found = []
        if len(ends := _MAY_PROGRESS.find(data).ends):
            newlines = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            found = distinct(newlines.searchsorted(ends).clip(max=block.size - 1) + block.first)
        if not block.open and not any(shows_progress(self._text(line)) for line in found):
            searched.add(block)
        return found

    def _text(self, line: int) -> str:
        if self.tree.kind(self.tree.owner(line)) is Kind.BLOCK:
            return ""
        text = body(self.tree.lines.text(line)[:MAX_MESSAGE]).strip()
        return "" if AFTER_DEATH.match(text) else text.lower()


def time_of(tree: Tree, line: int) -> float | None:
    """By the line's own clock, in seconds that keep their order within a year."""
    stamp = stamp_of(tree.lines.raw(line))
    return (stamp.month * 31 + stamp.day) * DAY + stamp.seconds if stamp and stamp.day else None


def _within(block: Block, start: int, stop: int) -> range:
    return range(max(block.first, start), min(block.stop, stop))
