"""Finding tests, files, steps and jobs by parts of their names, a batch at a time.

A batch's names are first looked at as one run of bytes, so among a million tests Python reads only
the names of the batches that hold every word.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.log import Log
from logtui.model.arrays import among
from logtui.model.status import TROUBLE, Kind
from logtui.query.bookmarks import Bookmark
from logtui.query.outline import Row, What

# Whoever does not see theirs among so many types another letter.
MAX_KEPT = 200
_BATCH = 1024
_NAMED_KINDS = (Kind.JOB, Kind.STEP, Kind.SECTION, Kind.FILE, Kind.TEST)


class NamedGroup(NamedTuple):
    """They sort best first."""

    inexact: int  # 0: its whole name was typed. 1: a part of it. 2: of its class's or file's.
    untroubled: bool
    place: Bookmark


class NameSearch:
    def __init__(self, log: Log, typed: str) -> None:
        """A name must hold each word, in any case. `Cart.test_a` finds `Cart::test_a` too."""
        self.best: list[NamedGroup] = []
        self.count = 0
        self.progress = 0.0
        self.done = False
        self._tree = log.tree
        self._typed = typed.strip().lower()
        self.words = [word for word in re.split(r"\s+|::|\.", self._typed) if word]
        self._batches = self._each_batch()

    def step(self) -> None:
        batch = next(self._batches, None)
        if batch is None:
            self.done = True
        elif self._may_match(batch):
            self._take(batch.tolist())

    def _each_batch(self) -> Iterator[NDArray[np.intp]]:
        tree, start = self._tree, 1
        kinds = (*_NAMED_KINDS, *[Kind.SOURCE] * (len(tree.lines.sources) > 1))
        if not self.words:  # a table of contents
            kinds = tuple(kind for kind in kinds if kind not in (Kind.SECTION, Kind.TEST))
        while start < tree.size:
            stop = min(start + _BATCH, tree.size)
            self.progress = start / tree.size
            yield np.flatnonzero(among(tree.kinds.array[start:stop], kinds)) + start
            start = stop

    def _may_match(self, batch: NDArray[np.intp]) -> bool:
        data = self._tree.bytes_holding_names(batch).lower()
        return all(word.encode() in data for word in self.words if word.isascii())

    def _take(self, batch: list[int]) -> None:
        tree, words, best = self._tree, self.words, self.best
        troubled = tree.troubled()
        for group in batch:
            name = tree.name(group).lower()
            if not all(word in name for word in words):
                continue
            self.count += 1
            well = group not in troubled and tree.status(group) not in TROUBLE
            rank = self._inexactness(name), well and bool(words)
            if len(best) < MAX_KEPT or rank < best[MAX_KEPT - 1][:2]:
                best.append(NamedGroup(*rank, Bookmark.of(tree, Row(What.GROUP, group))))
        best.sort()
        del best[MAX_KEPT:]

    def _inexactness(self, name: str) -> int:
        if not self.words:
            return 1
        whole = name.partition("[")[0]
        own = whole.rpartition("::")[2].rpartition("/")[2]
        spellings = (name, whole, own, own + name[len(whole) :], *own.rsplit(".", 1))
        if self._typed in spellings:
            return 0
        return 1 if self.words[-1] in name.partition("::")[2] or "::" not in name else 2
