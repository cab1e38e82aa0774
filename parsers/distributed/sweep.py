"""Finding, in bulk, the lines that are too common to wake a rule for each."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import hyperscan
import numpy as np
from numpy.typing import NDArray

from logtui.model.journal import Column, Journal
from logtui.parsers.chunk import Chunk

Numbers = NDArray[np.int64]

_ID_BITS = 8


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
    """Regular expressions that Hyperscan looks for in one pass over raw bytes."""

    def __init__(self, *markers: str) -> None:
        self._markers = markers

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile(
            expressions=[marker.encode() for marker in self._markers],
            ids=list(range(len(self._markers))),
            flags=hyperscan.HS_FLAG_MULTILINE,
        )
        return database

    def lines(self, chunk: Chunk, start: int, stop: int, most: int) -> Numbers | None:
        """The indexes of the lines that hold any marker, or None after `most` matches."""
        ends: list[int] = []

        def note(id: int, _: int, end: int, __: int, ___: object) -> bool:
            ends.append(end)
            return len(ends) > most

        with suppress(hyperscan.ScanTerminated):
            self._database.scan(span(chunk, start, stop), note)
        if len(ends) > most:
            return None
        offsets = np.array(ends, np.int64) + chunk.offsets[start]
        return np.unique(np.searchsorted(chunk.starts, offsets) - 1)


class Literals:
    """Sets of literals that Hyperscan looks for in one pass over raw bytes."""

    def __init__(self, *sets: tuple[str, ...]) -> None:
        self._sets = sets

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile(
            expressions=[literal.encode() for literals in self._sets for literal in literals],
            ids=[id for id, literals in enumerate(self._sets) for _ in literals],
            literal=True,
        )
        return database

    def matches(
        self, chunk: Chunk, start: int, stop: int
    ) -> Iterator[tuple[tuple[str, ...], Numbers, Numbers]]:
        """For each set found: its lines' indexes, and the offset just past the literal on each."""
        found: list[int] = []
        note = found.append
        data = span(chunk, start, stop)
        self._database.scan(data, lambda id, _, end, __, ___: note(end << _ID_BITS | id))
        if not found:
            return
        packed = np.sort(np.array(found, np.int64))
        ids, ends = packed & ((1 << _ID_BITS) - 1), (packed >> _ID_BITS) + chunk.offsets[start]
        for id in np.unique(ids).tolist():
            own = ends[ids == id]
            lines = np.searchsorted(chunk.starts, own) - 1
            firsts = np.flatnonzero(np.diff(lines, prepend=-1))
            yield self._sets[id], lines[firsts], own[firsts]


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
