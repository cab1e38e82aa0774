"""Cuts growing sources into blocks, which gives their lines numbers.

A line's number never changes. An unterminated last line has an *open* block, which is replaced
as the line grows, wherever it lies among the lines that other sources have added since.
"""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from logtui.model.lines import BLOCK_BYTES, Block, Lines, Source

# Only the newest blocks can be on screen, so only they are shown before they are folded.
MAX_RECENT_BLOCKS = 100


@dataclass(slots=True)
class Arrival:
    """What one source has gained."""

    blocks: deque[int] = field(default_factory=deque)  # of whole lines, as indexes
    open_line: Block | None = None
    ended: bool = False


@dataclass(slots=True)
class _Progress:
    size: int = 0  # as of the last poll
    ended: bool = False
    offset: int = 0  # of the first line that is not whole
    lines: int = 0  # before that
    searched: int = 0  # no newline lies between `offset` and here
    open: int | None = None  # the index of its open block
    last_line: int | None = None  # in the document


class Indexer:
    def __init__(self, lines: Lines) -> None:
        self.size = 0  # in bytes, as of the last poll
        self.arrivals: dict[int, Arrival] = {}  # by source, since the last `take`
        # The latest blocks, as indexes, each with the line that comes before it in its source.
        self.recent: deque[tuple[int, int]] = deque(maxlen=MAX_RECENT_BLOCKS)
        self._lines = lines
        self._progress: list[_Progress] = []
        self._sizes: list[int] = []
        self._ended: list[bool] = []
        self._behind: deque[int] = deque()  # sources

    @property
    def done(self) -> bool:
        return not self._behind

    def poll(self, sources: Sequence[Source]) -> bool:
        """Say whether any source has changed."""
        sizes, ended = [each.size for each in sources], [each.ended for each in sources]
        if sizes == self._sizes and ended == self._ended:
            return False
        self._sizes, self._ended, self.size = sizes, ended, sum(sizes)
        for source in sources[len(self._progress) :]:
            self._lines.sources.append(source)
            self._progress.append(_Progress())
        for index, progress in enumerate(self._progress):
            if progress.size != sizes[index] or progress.ended != ended[index]:
                progress.size, progress.ended = sizes[index], ended[index]
                self._behind.append(index)
        return True

    def step(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self._behind and time.perf_counter() < deadline:
            if not self._read_on(self._behind[0]):
                self._close(self._behind.popleft())

    def take(self) -> dict[int, Arrival]:
        arrivals, self.arrivals = self.arrivals, {}
        return arrivals

    def _read_on(self, source: int) -> bool:
        """Index the next block's worth of bytes; False if there are none."""
        progress = self._progress[source]
        start = progress.searched
        if start >= progress.size:
            return False
        data = self._lines.sources[source].read(start, min(BLOCK_BYTES, progress.size - start))
        if not data:
            self._lines.gone.setdefault(source)
            return False
        if progress.open not in (None, len(self._lines.blocks) - 1):
            end, count = data.find(b"\n") + 1, 1  # there is room for just that line
        else:
            end = data.rfind(b"\n") + 1
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        progress.searched = start + (end or len(data))
        if end:
            self._add_whole(source, count)
        return True

    def _close(self, source: int) -> None:
        """Deal with what follows the source's last newline."""
        progress = self._progress[source]
        if progress.searched > progress.offset and progress.ended:
            self._add_whole(source, 1)
        elif progress.searched > progress.offset:
            progress.open = self._place(source, 1, is_open=True)
        if progress.last_line is not None:
            arrival = self._arrival(source)
            arrival.open_line = None if progress.open is None else self._lines.blocks[progress.open]
            arrival.ended = progress.ended

    def _add_whole(self, source: int, count: int) -> None:
        progress = self._progress[source]
        self._arrival(source).blocks.append(self._place(source, count, is_open=False))
        progress.offset, progress.open = progress.searched, None
        progress.lines += count

    def _place(self, source: int, count: int, is_open: bool) -> int:
        """Make a block of the bytes searched, in place of any open one, and give its index."""
        lines, progress = self._lines, self._progress[source]
        index = len(lines.blocks) if progress.open is None else progress.open
        first = len(lines) if progress.open is None else lines.blocks[index].first
        length = progress.searched - progress.offset
        block = Block(first, count, source, progress.lines, progress.offset, length, is_open)
        if progress.open is not None:
            lines.revise(index, block)
        else:
            lines.blocks.append(block)
            if progress.last_line is not None:
                self.recent.append((index, progress.last_line))
        progress.last_line = block.stop - 1
        return index

    def _arrival(self, source: int) -> Arrival:
        return self.arrivals.get(source) or self.arrivals.setdefault(source, Arrival())
