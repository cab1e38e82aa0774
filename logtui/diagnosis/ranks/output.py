"""What one source printed in one attempt, and where in that the job made progress."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from logtui.diagnosis.progress import AFTER_DEATH, shows_progress
from logtui.diagnosis.ranks.events import Event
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
    events: list[Event] = field(default_factory=list)

    @property
    def is_stderr(self) -> bool:
        """Whether the job's progress is printed in another file."""
        sources = self.tree.lines.sources
        return len(sources) > 1 and bool(_STDERR.search(sources[self.source].name))

    def part(self, start: int, stop: int) -> "AttemptOutput":
        return AttemptOutput(self.tree, self.source, start, stop)

    def blocks(self, step: int = 1) -> Iterator[tuple[Block, range]]:
        """Each with its lines. Those of other sources may lie between them."""
        lines = self.tree.lines
        indexes = range(lines.block_index(self.start), lines.block_index(self.stop - 1) + 1)
        for block in (lines.blocks[index] for index in paced(indexes[::step])):
            if block.source == self.source:
                yield block, range(max(block.first, self.start), min(block.stop, self.stop))

    def texts(self) -> Iterator[str]:
        """The lines that could show the job to be alive."""
        return filter(None, (self._text(line) for _, lines in self.blocks() for line in lines))

    def progress(self, step: int = 1) -> Iterator[int]:
        """The lines that show progress; with a `step` of -1, backwards."""
        for block, lines in self.blocks(step):
            likely = lines if self.stop - self.start <= _READ_WHOLE else self._may_progress(block)
            yield from (n for n in likely[::step] if n in lines and shows_progress(self._text(n)))

    def progresses(self, times: int = 1) -> bool:
        return len(list(islice(self.progress(-1), times))) == times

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
        return "" if AFTER_DEATH.match(text) else text


def time_of(tree: Tree, line: int) -> float | None:
    """By the line's own clock, in seconds that keep their order within a year."""
    stamp = stamp_of(tree.lines.raw(line))
    return (stamp.month * 31 + stamp.day) * DAY + stamp.seconds if stamp and stamp.day else None
