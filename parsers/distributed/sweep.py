"""Finding, in bulk, the lines that are too common to wake a rule for each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import distinct, starts_of_runs
from logtui.model.journal import Column, Journal
from logtui.parsers.chunk import Chunk
from logtui.parsers.matcher import MULTILINE, Matcher

Numbers = NDArray[np.int64]


class Shared:
    """State that copies of a parser share. It must only change through the tree's journal."""

    def __deepcopy__(self, memo: object) -> Any:
        return self


class Rows(Shared):
    """A growing list of numbers, such as those of lines."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._column = Column(journal, np.int32)
        self._size = 0

    def extend(self, numbers: Numbers) -> None:
        start, stop = self._size, self._size + len(numbers)
        self._column.reserve(stop)
        self._column.array[start:stop] = numbers
        self._journal.on_rollback(setattr, self, "_size", start)
        self._size = stop

    @property
    def array(self) -> NDArray[np.int32]:
        return self._column.array[: self._size]


class Sweep:
    """Regular expressions that are looked for in one pass over raw bytes."""

    def __init__(self, *markers: str) -> None:
        self._matcher = Matcher([marker.encode() for marker in markers], MULTILINE)

    def lines(self, chunk: Chunk, start: int, stop: int, most: int) -> Numbers | None:
        """The indexes of the lines that hold any marker, or None after `most` matches."""
        found = self._matcher.find_few(span(chunk, start, stop), most)
        if found is None:
            return None
        lines = chunk.starts.searchsorted(found.ends + chunk.offsets[start]) - 1
        return lines[starts_of_runs(lines)]


class Literals:
    """Sets of literals that are looked for in one pass over raw bytes."""

    def __init__(self, *sets: tuple[str, ...]) -> None:
        self._sets = sets
        self._set_of = np.array([index for index, literals in enumerate(sets) for _ in literals])
        self._matcher = Matcher([text.encode() for texts in sets for text in texts], literal=True)

    def matches(
        self, chunk: Chunk, start: int, stop: int
    ) -> Iterator[tuple[tuple[str, ...], Numbers, Numbers]]:
        """For each set found: its lines' indexes, and the offset just past the literal on each."""
        ends, ids = self._matcher.find(span(chunk, start, stop))
        sets = self._set_of[ids]
        for index in distinct(sets):
            own = ends[sets == index] + chunk.offsets[start]
            lines = chunk.starts.searchsorted(own) - 1
            firsts = starts_of_runs(lines)
            yield self._sets[index], lines[firsts], own[firsts]


def span(chunk: Chunk, start: int, stop: int) -> bytes:
    return chunk.data[chunk.offsets[start] : chunk.offsets[stop]]


def numbers_at(chunk: Chunk, offsets: Numbers, most: int, step: int = 1) -> Numbers:
    """The numbers that start at these offsets, or with `step` -1 end there.

    It is -1 where there is no number, or one above `most`.
    """
    data = np.frombuffer(chunk.data, np.uint8)
    values = np.full(len(offsets), -1, np.int64)
    going = np.ones(len(offsets), bool)
    for place in range(len(str(most)) + 1):
        digits = data.take(offsets + place * step, mode="clip").astype(np.int64) - ord("0")
        going &= (digits >= 0) & (digits <= 9)
        if not going.any():
            break
        known = np.maximum(values, 0)
        grown = known * 10 + digits if step > 0 else known + digits * 10**place
        values = np.where(going, grown, values)
    return np.where(going | (values > most), -1, values)
