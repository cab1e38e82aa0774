"""Runs each source's parsers, and keeps each source's ending apart from the others'.

A source that may still grow is given a provisional *ending*: copies of its parsers read its open
line and finish, into a layer of the journal. More input withdraws that one layer, and the original
parsers go on. So an append costs the same however many other sources there are.
"""

import copy
import pickle
import zlib
from collections import deque
from contextlib import ExitStack
from contextvars import Context
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from logtui.loading.indexer import Arrival
from logtui.model.failure import FailureLine
from logtui.model.grafting import graft_source
from logtui.model.journal import Layer
from logtui.model.lines import Block
from logtui.model.outcome import Outcome
from logtui.model.slicing import pause, working_time
from logtui.model.tree import Tree
from logtui.parsers.engine.dispatcher import Dispatcher
from logtui.parsers.engine.setup import Setup
from logtui.parsers.text.envelope import plain
from logtui.workers.head_start import HeadStart
from logtui.workers.sharing import share_out

if TYPE_CHECKING:
    from logtui.workers.pickling import Folded
    from logtui.workers.pool import Pool, WorkerFold

# Each chunk has a fixed cost, so chunks are sized to take this long. Adding a group or reading a
# line gives way to the viewer, so keys seldom wait for a whole chunk.
FOLD_SECONDS = 0.045
WAIT_SECONDS = 0.01  # for workers, between two chances for a key
# Blocks folded at once: enough to make the cost per chunk small, and still within the CPU's cache.
MAX_BLOCKS_PER_CHUNK = 16
# A withdrawn group's number can be used again only if no later group exists. So when one source
# grows, the endings of the last few that grew are all withdrawn with its own.
MAX_WITHDRAWN_TOGETHER = 8

# It gives the size and checksum of the bytes that it has folded, and a pickled `Folded`.
FoldAhead = HeadStart[tuple[int, int, bytes]]


class _Ending(NamedTuple):
    layer: Layer
    candidates: list[FailureLine]
    open_line: Block | None
    added_groups: bool


class Folding:
    def __init__(self, tree: Tree, setup: Setup, fold_in_worker: "WorkerFold") -> None:
        self.broken: dict[str, str] = {}  # parsers that raised
        self.notices: dict[str, None] = {}  # on limits that were reached
        self.unfolded: dict[int, deque[int]] = {}  # by source, the indexes of blocks
        self.folded_bytes = 0
        self.has_begun = False  # the first lines have their folds, or workers are at them
        # With this set, workers take these sources first, and tell what each source comes to.
        self.urgent: set[int] | None = None
        self.landed: dict[int, Outcome] = {}  # by source, each in that source's own line numbers
        self.dispatchers: dict[int, Dispatcher] = {}  # of the sources that may go on
        self.head_start: FoldAhead | None = None
        # Its tree and number of lines. That is the source's ending; the blocks wait until it grows.
        self._ahead: tuple[Folded, int, deque[int]] | None = None
        self._tree, self._lines, self._setup = tree, tree.lines, setup
        self._fold_in_worker = fold_in_worker
        self._unended: dict[int, Arrival] = {}
        self._endings: dict[int, _Ending] = {}
        self._with_candidates: set[int] = set()
        self._changing: deque[int] = deque(maxlen=MAX_WITHDRAWN_TOGETHER)
        self._blocks_per_chunk = 4

    def queue(self, arrivals: dict[int, Arrival]) -> None:
        self.unfolded |= {source: arrival.blocks for source, arrival in arrivals.items()}
        self._unended |= arrivals

    def withdraw(self) -> None:
        """Take back the endings of the sources that are queued."""
        if self._ahead and self.unfolded:
            Context().run(self._catch_up)  # with no pause: the screen must not see the tree go
        for source in (*self._changing, *self.unfolded):
            self._withdraw(source)

    def _withdraw(self, source: int) -> None:
        if ending := self._endings.pop(source, None):
            self._tree.journal.rollback(ending.layer)
            self._with_candidates.discard(source)
            self._unended.setdefault(source, Arrival(open_line=ending.open_line))
            if ending.added_groups and source not in self._changing:
                self._changing.append(source)

    def fold(self, seconds: float = FOLD_SECONDS) -> None:
        """Fold all that is queued, in chunks that each take about so long."""
        self._take_head_start()
        with ExitStack() as cleanup:
            if pool := self._start_workers():
                cleanup.callback(pool.close)
            for source in list(self.unfolded):  # in order, whoever is done first
                if not (pool and self._join(source, pool)):
                    self._fold_here(source, seconds, pool)
                del self.unfolded[source]

    def end(self, for_good: bool = False) -> None:
        """End each source that has changed, and has not said that it ends."""
        going_on = {}
        for source, arrival in sorted(self._unended.items()):
            if for_good:
                self._finish(self.dispatchers.pop(source), arrival.open_line)
            else:
                going_on[source] = arrival.open_line
        for source, open_line in going_on.items():
            self._end_provisionally(source, open_line)
        self._unended = {}

    def provisional_candidates(self) -> list[FailureLine]:
        endings = map(self._endings.__getitem__, sorted(self._with_candidates))
        return [failure for ending in endings for failure in ending.candidates]

    def _take_head_start(self) -> None:
        started, self.head_start = self.head_start, None
        sources = self._lines.sources
        if not started or len(sources) != 1 or not self.unfolded or self._unended[0].ended:
            return
        self.has_begun = True
        last = self._lines.blocks[-1]
        size = last.offset + last.length
        while not started.is_done(WAIT_SECONDS):
            pause()
        its_size, checksum, folded = started.take() or (None, 0, b"")
        alike = (sources[0].name, size, sources[0].job) == (started.path, its_size, None)
        if alike and zlib.crc32(sources[0].read(0, size)) == checksum:
            self._ahead = pickle.loads(folded), last.stop, self.unfolded.pop(0)
            self.folded_bytes = size

    def _catch_up(self) -> None:
        """Fold here what the head start had folded, so that there are parsers to go on with."""
        assert self._ahead
        (*_, blocks), self._ahead = self._ahead, None
        self._withdraw(0)
        self.folded_bytes = 0
        if blocks:
            self._begin(0, blocks)
        while blocks:
            self._fold_chunk(blocks, FOLD_SECONDS, ended=False)

    def _start_workers(self) -> "Pool | None":
        order = sorted(self.unfolded, key=lambda source: source not in (self.urgent or ()))
        whole = filter(self._is_whole, order)
        shared, count = share_out({source: self._lines.sources[source] for source in whole})
        if not count:
            return None
        from logtui.workers.pool import Pool

        self.has_begun = True
        fold = partial(self._fold_in_worker, concluding=self.urgent is not None)
        return Pool(shared, count, self._setup, fold, self._note_result)

    def _is_whole(self, source: int) -> bool:
        """Whether it has ended, none of it is folded yet, and its lines are all together."""
        blocks = self.unfolded[source]
        together = bool(blocks) and blocks[-1] - blocks[0] + 1 == len(blocks)
        untouched = source not in self.dispatchers and not self._lines.sources[source].superseded
        return together and untouched and self._unended[source].ended

    def _note_result(self, source: int, outcome: Outcome | None) -> None:
        self.folded_bytes += self._lines.sources[source].size
        if outcome:
            self.landed[source] = outcome

    def _join(self, source: int, pool: "Pool") -> bool:
        """Wait for a worker's tree, and take it in. False if none comes."""
        while pool.expects(source):
            pause()
            pool.serve(WAIT_SECONDS)
        folded = pool.results.pop(source, None)
        if folded is None:
            return False
        pause()
        first, last = (self._lines.blocks[self.unfolded[source][end]] for end in (0, -1))
        self._graft(folded, first.first, last.stop)
        del self._unended[source]
        return True

    def _graft(self, folded: "Folded", start: int, stop: int) -> None:
        graft_source(self._tree, folded.tree, start, stop)
        self.broken |= folded.broken
        self.notices |= folded.notices

    def _fold_here(self, source: int, seconds: float, pool: "Pool | None") -> None:
        blocks = self.unfolded[source]
        if source not in self.dispatchers:
            self._begin(source, blocks)
        while blocks:
            pause()
            self._fold_chunk(blocks, seconds, self._unended[source].ended)
            self.has_begun = True
            if pool:
                pool.serve(0)
        if self._unended[source].ended:  # at once, as a worker would: the trees are then the same
            dispatcher = self.dispatchers.pop(source)
            self._finish(dispatcher, self._unended.pop(source).open_line)
            if self._lines.sources[source].superseded:
                self._tree.supersede(dispatcher.scope.root)

    def _begin(self, source: int, blocks: deque[int]) -> None:
        first = self._lines.blocks[blocks[0]] if blocks else self._unended[source].open_line
        assert first
        pause()
        name = plain(self._lines.sources[source].name)
        self.dispatchers[source] = Dispatcher(self._tree, source, name, first.first, self._setup)

    def _fold_chunk(self, blocks: deque[int], seconds: float, ended: bool) -> None:
        started, start = working_time(), blocks[0]
        chunk, stop = self._lines.joined(start, min(start + self._blocks_per_chunk, blocks[-1] + 1))
        self._feed(self.dispatchers[chunk.source], chunk, is_last=ended and stop > blocks[-1])
        for _ in range(start, stop):
            blocks.popleft()
        self.folded_bytes += chunk.length
        fitting = int(self._blocks_per_chunk * seconds / (working_time() - started + 1e-9))
        most = min(2 * self._blocks_per_chunk, MAX_BLOCKS_PER_CHUNK)
        self._blocks_per_chunk = max(min(fitting, most), self._blocks_per_chunk // 2, 1)

    def _end_provisionally(self, source: int, open_line: Block | None) -> None:
        tree, size = self._tree, self._tree.size
        with tree.provisional() as layer, tree.candidates.set_aside() as candidates:
            if self._ahead:
                self._graft(self._ahead[0], 0, self._ahead[1])
            else:
                self._finish(copy.deepcopy(self.dispatchers[source]), open_line)
        self._endings[source] = _Ending(layer, candidates, open_line, tree.size > size)
        if candidates:
            self._with_candidates.add(source)

    def _finish(self, dispatcher: Dispatcher, open_line: Block | None) -> None:
        pause()
        if open_line:
            self._feed(dispatcher, open_line, is_last=True)
        dispatcher.finish()
        self.broken |= dispatcher.broken
        self.notices |= dict.fromkeys(sorted(dispatcher.scope.notices))

    def _feed(self, dispatcher: Dispatcher, block: Block, is_last: bool) -> None:
        dispatcher.feed(self._lines.data(block), block.first, block.size, is_last)
