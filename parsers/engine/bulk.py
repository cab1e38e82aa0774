"""Finding, in bulk, the lines that are too common to wake a rule for each."""

import numpy as np

from logtui.model.arrays import starts_of_runs
from logtui.parsers.engine.chunk import Chunk, Numbers
from logtui.parsers.engine.matcher import MULTILINE, Found, Matcher


class Sweep:
    """Regular expressions that are looked for in one pass over raw bytes."""

    def __init__(self, *markers: str) -> None:
        self._matcher = Matcher([marker.encode() for marker in markers], MULTILINE, keep=True)

    def lines(self, chunk: Chunk, start: int, stop: int, most: int) -> Numbers | None:
        """The indexes of the lines that hold any marker, or None after `most` matches."""
        found = self._matcher.find_few(span(chunk, start, stop), most)
        return None if found is None else _lines_of(found, chunk, start)


class Literals:
    """Literals that are looked for in one pass over raw bytes."""

    def __init__(self, literals: tuple[str, ...]) -> None:
        self._matcher = Matcher([literal.encode() for literal in literals], literal=True, keep=True)

    def lines(self, chunk: Chunk, start: int, stop: int) -> Numbers:
        return _lines_of(self._matcher.find(span(chunk, start, stop)), chunk, start)


def _lines_of(found: Found, chunk: Chunk, start: int) -> Numbers:
    lines = chunk.starts.searchsorted(found.ends + chunk.offsets[start]) - 1
    return lines[starts_of_runs(lines)]


def span(chunk: Chunk, start: int, stop: int) -> bytes:
    return chunk.data[chunk.offsets[start] : chunk.offsets[stop]]


def numbers_at(data: bytes, offsets: Numbers, most: int, step: int = 1) -> Numbers:
    """The numbers that start at these offsets, or with `step` -1 end there.

    It is -1 where there is no number, or one above `most`.
    """
    places = np.arange(len(str(most)) + 1)
    # A row for each place, so that numpy works along long rows.
    digits = np.frombuffer(data, np.uint8).take(offsets + places[:, None] * step, mode="clip")
    digits -= ord("0")
    inside = np.logical_and.accumulate(digits < 10)
    digits *= inside
    lengths = inside.sum(axis=0)
    values = (10 ** places[::-step]) @ digits
    if step > 0:
        values //= 10 ** (len(places) - lengths)
    return np.where((lengths == 0) | inside[-1] | (values > most), -1, values)
