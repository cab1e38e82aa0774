"""A yes or no for every line, worked out a chunk at a time and kept up as the log grows."""

import time
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from logtui.loading.folding import MAX_BLOCKS_PER_CHUNK
from logtui.loading.log import STEP_SECONDS, Log
from logtui.model.journal import Column, Journal
from logtui.model.lines import Block


class LineMask:
    def __init__(self, log: Log, pick: Callable[[bytes], Iterable[int]]) -> None:
        """`pick` is given whole raw lines, and gives the indexes of those to mark."""
        self._log = log
        self._pick = pick
        self._marks = Column(Journal(), np.bool_)
        self._next = 0
        self._lines = log.lines
        self._revision = log.lines.revision
        self._revised: list[int] = []  # blocks to look at again
        self._stride = 1  # blocks in a chunk
        self.version = 0

    @property
    def done(self) -> bool:
        log = self._log
        if log.lines is not self._lines:  # the file was replaced, and is read anew
            self._lines, self._next, self._revision, self._revised = log.lines, 0, 0, []
            self._marks = Column(Journal(), np.bool_)
        caught_up = (self._next, self._revision) == (len(log.lines.blocks), log.lines.revision)
        return caught_up and not self._revised

    @property
    def progress(self) -> float:
        return self._next / max(len(self._log.lines.blocks), 1)

    @property
    def mask(self) -> NDArray[np.bool_]:
        self._marks.reserve(len(self._log.lines))
        return self._marks.array[: len(self._log.lines)]

    @property
    def reached(self) -> int:
        """Lines before this one have been looked at."""
        lines = self._log.lines
        return lines.blocks[self._next].first if self._next < len(lines.blocks) else len(lines)

    def step(self) -> None:
        lines = self._log.lines
        deadline = time.perf_counter() + STEP_SECONDS
        self._revised += (i for i in lines.revised_since(self._revision) if i < self._next)
        self._revision = lines.revision
        while self._revised and time.perf_counter() < deadline:
            self._mark(lines.blocks[self._revised.pop()])
        while self._next < len(lines.blocks) and (started := time.perf_counter()) < deadline:
            stop = min(self._next + self._stride, len(lines.blocks))
            chunk, self._next = lines.joined(self._next, stop)
            self._mark(chunk)
            quick = time.perf_counter() - started < STEP_SECONDS / 4
            self._stride = min(self._stride * 2, MAX_BLOCKS_PER_CHUNK) if quick else 1
        self.version += 1

    def finish(self) -> "LineMask":
        while not self.done:
            self.step()
        return self

    def _mark(self, block: Block) -> None:
        marks = self.mask[block.first : block.stop]
        if marks.any():
            marks[:] = False
        picked = self._pick(self._log.lines.data(block))
        marks[[index for index in picked if index < block.size]] = True


def next_true(
    test: Callable[[slice], NDArray[np.bool_]], start: int, stop: int, backwards: bool = False
) -> int | None:
    """The first (or last) line of a range that passes, at a cost that grows with its distance."""
    window = 64
    while start < stop:
        low = max(stop - window, start) if backwards else start
        high = min(low + window, stop)
        if len(passed := np.flatnonzero(test(slice(low, high)))):
            return low + int(passed[-1 if backwards else 0])
        start, stop = (start, low) if backwards else (high, stop)
        window = min(window * 8, 1 << 18)
    return None
