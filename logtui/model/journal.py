"""Undo for provisional facts, and the columns that record into it. See also `containers`.

A live log has no end, so its unterminated last line and every end-of-log conclusion are written
inside a `Journal.layer`, which can be rolled back. Outside a layer nothing is recorded. Layers that
write to different places, as those of two sources do, may be rolled back in any order.
"""

import mmap
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from logtui.model.slicing import pause

FIRST_CAPACITY = 1024
MIN_MAPPED_CELLS = 1 << 16

Layer = list[Callable[[], object]]  # what undoes each change, oldest first


class Shared:
    """What copies of the parsers share. It may change only through the journal."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Journal:
    def __init__(self) -> None:
        self.recording = False
        self._undo: Layer = []

    @contextmanager
    def layer(self, recording: bool = True) -> Iterator[Layer]:
        outer = self.recording, self._undo
        self.recording, self._undo = recording, []
        try:
            yield self._undo
        finally:
            self.recording, self._undo = outer

    def on_rollback(self, undo: Callable[..., object], *arguments: object) -> None:
        if self.recording:
            self._undo.append(partial(undo, *arguments))

    def rollback(self, layer: Layer) -> None:
        """Undo the layer's changes, and empty it."""
        if layer:
            with self.layer(recording=False):
                while layer:
                    pause()
                    layer.pop()()


class Column:
    """A growable array of numbers that start as zero. Pages never written take no memory.

    `array` serves whole ranges; `cells` is the same memory, and is faster for single values.
    Neither may be kept across a `reserve` or a `widen`.
    """

    def __init__(self, journal: Journal, dtype: DTypeLike) -> None:
        self._journal = journal
        self.array: NDArray[Any] = np.zeros(FIRST_CAPACITY, dtype)
        self.cells: memoryview[Any] = self.array.data

    def reserve(self, size: int) -> None:
        if size > len(self.array):
            grown = _zeros(max(size, 2 * len(self.array)), self.array.dtype)
            if self.array.any():
                grown[: len(self.array)] = self.array
            self.array, self.cells = grown, grown.data

    def widen(self, dtype: DTypeLike) -> None:
        self.array = self.array.astype(dtype, copy=False)
        self.cells = self.array.data

    def put(self, index: int, value: float) -> None:
        if self._journal.recording:
            self._journal.on_rollback(self.put, index, self.cells[index])
        self.cells[index] = value

    def fill(self, where: slice | NDArray[Any], values: int | NDArray[Any]) -> None:
        if self._journal.recording:
            self._journal.on_rollback(self.fill, where, self.array[where].copy())
        self.array[where] = values


def _zeros(size: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Big ones get pages of their own, which go back to the system when a column outgrows them."""
    if size < MIN_MAPPED_CELLS or sys.platform == "win32":
        return np.zeros(size, dtype)
    return np.frombuffer(mmap.mmap(-1, size * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)
