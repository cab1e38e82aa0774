"""Who is different: the lines of some ranks or hosts whose shape no other one printed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from logtui.loading.log import Log
from logtui.model.lines import Block
from logtui.model.speakers import Speakers
from logtui.parsers.text.prefixes import body
from logtui.query.comparing.line_shapes import LineShapes
from logtui.query.filtering.conditions import Condition, Mask, OnHosts
from logtui.query.filtering.line_masks import LineMask

# Whose a line is. A launcher's lines are neither.
NEITHER, OWN, OTHERS = range(3)


@dataclass(frozen=True)
class Unique(Condition):
    """Equal for the same choice of ranks and hosts, so that the viewer keeps its scan."""

    ranks: frozenset[int | str]
    hosts: tuple[OnHosts, ...]
    finds = True

    def describe(self) -> str:
        return "unique"

    def scan(self, log: Log) -> LineMask:
        return _UniqueMarks(log, self._sides)

    def _sides(self, speakers: Speakers) -> NDArray[np.uint8]:
        """By speaker."""
        everyone = range(len(speakers.processes))
        own: Mask = speakers.among(self.ranks) if self.ranks else np.ones(len(everyone), np.bool_)
        for hosts in self.hosts:
            own &= hosts.speakers(speakers)
        others = np.where([speakers.is_known(speaker) for speaker in everyone], OTHERS, NEITHER)
        return np.where(own, OWN, others).astype(np.uint8)


class _UniqueMarks(LineMask):
    """One pass. A line is marked when it is met, and unmarked when another prints its shape."""

    def __init__(self, log: Log, sides: Callable[[Speakers], NDArray[np.uint8]]) -> None:
        super().__init__(log, lambda data: ())
        self._sides_of = sides
        self._sides = np.zeros(0, np.uint8)  # by line
        self._outcome: object = None  # as of which they are known
        self._shapes = LineShapes(lambda raw: body(log.lines.clean(raw)))
        self._of_others: set[int] = set()
        self._marked: defaultdict[int, list[int]] = defaultdict(list)  # lines, by shape

    @property
    def done(self) -> bool:
        """There is nothing to do until folding has told whose the lines are."""
        log = self._log
        if log.outcome is None or log.in_round or not log.folded:
            return True
        if log.outcome is not self._outcome or len(self._sides) != len(log.lines):
            speakers, before = log.tree.speakers, self._sides
            self._outcome = log.outcome
            self._sides = self._sides_of(speakers)[speakers.of_line.array[: len(log.lines)]]
            same = np.array_equal(before[:-1], self._sides[: max(len(before) - 1, 0)])
            if not same or log.lines is not self._lines:  # a process's rank was learnt late
                self._next, self._of_others, self._marked = 0, set(), defaultdict(list)
        return super().done

    def _mark(self, block: Block) -> None:
        shapes = self._shapes.of(self._log.lines.data(block))
        sides, mask = self._sides[block.first : block.stop], self.mask
        mask[block.first : block.stop] = False
        if not block.open:  # half a line has a shape of its own
            theirs = set(compress(shapes, (sides == OTHERS).tobytes()))
            self._of_others |= theirs
            for found in theirs.intersection(self._marked):
                mask[self._marked.pop(found)] = False
        for index in np.flatnonzero(sides[: len(shapes)] == OWN).tolist():
            if shapes[index] not in self._of_others:
                mask[block.first + index] = True
                if not block.open:
                    self._marked[shapes[index]].append(block.first + index)
