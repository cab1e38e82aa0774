"""The two shapes in which parsers see a log: a chunk of whole lines, and one woken line."""

import numpy as np

from logtui.parsers.envelope import clean


class Line:
    __slots__ = ("number", "raw", "text")

    def __init__(self, number: int, raw: bytes) -> None:
        self.number = number  # in the document, from 0
        self.raw = raw
        self.text = clean(raw)


class Chunk:
    """Whole lines. Line `i` of the chunk is `data[starts[i]:starts[i + 1] - 1]`."""

    def __init__(self, data: bytes, first: int) -> None:
        self.data = data
        self.first = first
        newlines = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self.starts = np.concatenate(([0], newlines + 1))
        self.offsets = self.starts.data  # the same, and faster for single values
        self.size = len(newlines)

    def line(self, index: int) -> Line:
        offsets = self.offsets
        return Line(self.first + index, self.data[offsets[index] : offsets[index + 1] - 1])
