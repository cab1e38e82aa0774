"""The two shapes in which parsers see a log: a chunk of whole lines, and one woken line."""

import numpy as np
from numpy.typing import NDArray

from logtui.parsers.text.envelope import clean

Numbers = NDArray[np.int64]
_NOTHING = np.zeros(0, np.int64), np.zeros(0, np.int64)


class Line:
    __slots__ = ("in_stream", "number", "raw", "text")

    def __init__(self, number: int, raw: bytes) -> None:
        self.number = number  # in the document, from 0
        self.raw = raw
        self.text = clean(raw).rstrip(" ")  # a copy from a terminal pads its lines
        self.in_stream = False  # only its stream's own runners may read it


class Chunk:
    """Whole lines. Line `i` of the chunk is `data[starts[i]:starts[i + 1] - 1]`."""

    def __init__(self, data: bytes, first: int, starts: Numbers | None = None) -> None:
        self.data = data
        self.first = first
        if starts is None:
            newlines = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            starts = np.concatenate(([0], newlines + 1))
        self.starts = starts
        self.offsets = starts.data  # the same, and faster for single values
        self.size = len(starts) - 1
        self.stop = first + self.size
        self.cuts: Numbers | None = None  # the bytes of learned prefix that each line has lost
        self.with_labels: Chunk | None = None  # the same lines, if a label was among those
        # Filled in by the scanner: for each set of `Parser.surveyed`, lines' indexes and offsets.
        self.surveyed: dict[tuple[str, ...], tuple[Numbers, Numbers]] = {}

    def found(self, literals: tuple[str, ...], start: int, stop: int) -> tuple[Numbers, Numbers]:
        """The numbers of the lines that hold any of these, and where the first on each ends."""
        indexes, ends = self.surveyed.get(literals, _NOTHING)
        part = slice(*indexes.searchsorted((start, stop)))
        return indexes[part] + self.first, ends[part]

    def part(self, indexes: slice, first: int) -> "Chunk":
        """Some of its lines, numbered from `first`."""
        starts = self.starts[indexes.start : indexes.stop + 1]
        return Chunk(self.data[starts[0] : starts[-1]], first, starts - starts[0])

    def picked(self, indexes: Numbers) -> "Chunk":
        """Those lines side by side, numbered from 0."""
        lows, highs = self.starts[indexes], self.starts[indexes + 1]
        data = b"".join(map(self.data.__getitem__, map(slice, lows.tolist(), highs.tolist())))
        return Chunk(data, 0, np.concatenate(([0], np.cumsum(highs - lows))))

    def raw(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1] - 1]
