"""Folds the hundreds of lines in which NCCL lists its channels, rings and trees.

oak2:4414:4460 [3] NCCL INFO Channel 00/16 : 0 1 2 3
oak2:4414:4460 [3] NCCL INFO Ring 00 : 3[3] -> 0[0] via P2P/IPC
oak2:4414:4460 [3] NCCL INFO Trees [0] -1/-1/-1->3->2
"""

import numpy as np

from logtui.model.containers import JournalNumbers
from logtui.model.status import Kind
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope

NAME = "NCCL channels, rings and trees"
_LISTED = ("NCCL INFO Channel ", "NCCL INFO Ring ", "NCCL INFO Tree")
_MIN_LINES = 4
# Other ranks' lines come in between. A run goes on over this many.
_MAX_GAP = 8
# The folds are made anew whenever a live log grows, so later runs stay as plain lines.
_MAX_FOLDS = 4096
MAX_LINES = 64 * _MAX_FOLDS


class Topology(Parser):
    surveyed = (_LISTED,)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.lines = JournalNumbers(self.tree.journal)

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        if len(found := chunk.found(_LISTED, start, stop)[0]):
            self.lines.extend(found)
        if len(self.lines.array) >= MAX_LINES:
            self.scope.retire(self)

    def finish(self, at: int) -> None:
        tree, lines = self.tree, self.lines.array[:MAX_LINES]
        if len(lines) < _MIN_LINES:
            return
        self.scope.flush(at)
        owners = tree.owners.array[lines]
        free = (tree.kinds.array[owners] < Kind.BLOCK) & (tree.firsts.array[owners] != lines)
        free |= owners == self.scope.root
        lines, owners = lines[free].astype(np.intp), owners[free]
        breaks = np.flatnonzero((np.diff(lines) > _MAX_GAP + 1) | (np.diff(owners) != 0)) + 1
        edges = np.concatenate(([0], breaks, [len(lines)]))
        for run in np.flatnonzero(np.diff(edges) >= _MIN_LINES)[:_MAX_FOLDS].tolist():
            listed = lines[edges[run] : edges[run + 1]]
            fold = tree.add(Kind.ALIKE, int(owners[edges[run]]), int(listed[0]), NAME)
            tree.give_each(listed, fold)
