"""Lines that are the same as the line above, their CI timestamps aside."""

from collections.abc import Iterator

import numpy as np

from logtui.model.containers import JournalNumbers
from logtui.parsers.engine.chunk import Chunk, Numbers
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.layers import FIXED_STAMP

# Fewer copies than this fit on a screen, and are quicker to read than to unfold.
MIN_REPEATS = 20

_STRIDE = MIN_REPEATS - 1
_SHORTEST = 8  # shorter lines, and blank ones, are never repeats


class Repeats(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.lines = JournalNumbers(self.tree.journal)
        self.last = (-1, 0)  # the latest line's number and hash

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        data = chunk.data
        starts, ends = _text_starts(chunk, start, stop), chunk.starts[start + 1 : stop + 1] - 1
        lengths = ends - starts
        first = chunk.first + start
        if lengths[0] >= _SHORTEST and self.last == (first - 1, hash(data[starts[0] : ends[0]])):
            self.lines.extend(np.array([first]))
        self.last = chunk.first + stop - 1, hash(data[starts[-1] : ends[-1]])

        def repeated(indexes: Numbers) -> Numbers:
            indexes = indexes[
                (lengths[indexes] == lengths[indexes - 1]) & (lengths[indexes] >= _SHORTEST)
            ]
            columns = (c.tolist() for c in (starts[indexes], ends[indexes], starts[indexes - 1]))
            equal = [
                data.startswith(data[a:b], above) for a, b, above in zip(*columns, strict=True)
            ]
            return np.compress(equal, indexes)

        # A long run holds one of the probes or goes on past an edge, so only look around those.
        count = stop - start
        near = np.zeros(count, bool)
        for probe in (0, *repeated(np.arange(1, count, _STRIDE)).tolist(), count):
            near[max(probe - _STRIDE, 0) : probe + _STRIDE] = True
        self.lines.extend(repeated(np.flatnonzero(near[1:]) + 1) + first)

    def runs(self) -> Iterator[Numbers]:
        """The lines of each long run."""
        lines = self.lines.array
        starts = np.flatnonzero(np.diff(lines, prepend=-2) != 1)
        sizes = np.diff(starts, append=len(lines)) + 1
        long = sizes >= MIN_REPEATS
        for second, size in zip(lines[starts[long]].tolist(), sizes[long].tolist(), strict=True):
            yield np.arange(second - 1, second - 1 + size)


def _text_starts(chunk: Chunk, start: int, stop: int) -> Numbers:
    data = np.frombuffer(chunk.data, np.uint8)
    starts = chunk.starts[start:stop]
    stamped = chunk.starts[start + 1 : stop + 1] - starts > len(FIXED_STAMP)
    for letter in b"TZ":
        stamped &= data.take(starts + FIXED_STAMP.index(letter), mode="clip") == letter
    texts: Numbers = starts + stamped * len(FIXED_STAMP)
    return texts
