"""Several sources as one, in clock order.

Each source keeps its own order: a line counts as printed at the latest time that its source has
shown so far. So a line with no clock stays with the one before, and a source with none comes last.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from logtui.loading.folding import MAX_BLOCKS_PER_CHUNK
from logtui.model.lines import Block, Lines
from logtui.model.slicing import paced, pause
from logtui.query.scanning import chunks
from logtui.query.times.clock import Clock, clock_of

# With more sources than this, the first screen is made from the heads of all before any is read.
_FEW_SOURCES = 8
_HEAD_BYTES = 8192
# Lines sorted at once, which is as long as a key may have to wait.
_WINDOW = 200_000
_BATCH = 2000
_NO_LINES, _NO_TIMES = np.zeros(0, np.int32), np.zeros(0)


class TimeOrder:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.order: NDArray[np.int32] = _NO_LINES  # it may lack the latest lines
        self.version = 0
        self._places = _NO_LINES  # by line: 1 + its index in the order, or 0
        self._clock: Clock | None = None
        self._read = 0, 0  # blocks, and the revision of the open ones
        self._numbers: dict[int, NDArray[np.int32]] = {}  # by source, its lines
        self._times: dict[int, NDArray[np.float64]] = {}  # and when each counts as printed

    @property
    def done(self) -> bool:
        return self._read == (len(self.lines.blocks), self.lines.revision)

    def place(self, line: int) -> int:
        """Its index in the order. A line that has yet to be placed comes after those that are."""
        place = int(self._places[line]) if line < len(self._places) else 0
        return place - 1 if place else len(self.order)

    def at(self, time: float) -> int:
        """The index in the order of the first line from then on."""
        return sum(int(times.searchsorted(time)) for times in self._times.values())

    def update(self) -> "TimeOrder":
        lines, clock = self.lines, clock_of(self.lines)
        start, revision = self._read if clock is self._clock else (0, 0)
        read = len(lines.blocks), lines.revision
        fresh = defaultdict(list)
        for index in sorted({*lines.revised_since(revision), *range(start, read[0])}):
            fresh[lines.blocks[index].source].append(index)
        if not len(self.order) and len(fresh) > _FEW_SOURCES:
            self._order_the_heads(clock, [lines.blocks[indexes[0]] for indexes in fresh.values()])
        since = min((self._take(clock, indexes) for indexes in fresh.values()), default=np.inf)
        self._merge(since if start else -np.inf)
        self._clock, self._read = clock, read
        return self

    def read(
        self, shown: NDArray[np.bool_] | None, split: Callable[[Block], Iterable[bytes]]
    ) -> Iterator[list[tuple[int, int, bytes]]]:
        """In batches, for each line that is shown: its source, its number there, and its bytes."""
        order, sources = self.order, np.zeros(len(self._places), np.int32)
        for block in self.lines.blocks:
            sources[block.first : block.stop] = block.source
        # One reader for each source: a thousand of them would thrash the cache of blocks.
        readers = {
            source: enumerate(chain.from_iterable(map(split, blocks)), 1)
            for source, blocks in self.lines.blocks_by_source().items()
        }
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            read = [(source, *next(readers[source])) for source in sources[batch].tolist()]
            yield read if shown is None else list(compress(read, shown[batch].tolist()))

    def _order_the_heads(self, clock: Clock, blocks: list[Block]) -> None:
        heads = [self._head(block) for block in paced(blocks)]
        times = [_running(clock.times(head)) for head in heads]
        sources, pairs = self.lines.sources, zip(heads, times, strict=True)
        cut_short = [its[-1] for head, its in pairs if head.length < sources[head.source].size]
        all_times = np.concatenate(times)
        numbers = np.concatenate([np.arange(h.first, h.stop, dtype=np.int32) for h in heads])
        sure = np.count_nonzero(all_times <= min(cut_short, default=np.inf))
        self._publish(numbers[np.argsort(all_times, kind="stable")[:sure]])

    def _head(self, block: Block) -> Block:
        data = self.lines.sources[block.source].read(block.offset, min(block.length, _HEAD_BYTES))
        length = data.rfind(b"\n") + 1
        return block._replace(size=data.count(b"\n"), length=length) if length else block

    def _take(self, clock: Clock, indexes: list[int]) -> float:
        """Read one source's new blocks; give the earliest time from which its order has changed."""
        first = self.lines.blocks[indexes[0]]
        known = self._times.get(first.source, _NO_TIMES)[: first.local]
        numbers = [self._numbers.get(first.source, _NO_LINES)[: first.local]]
        times = [np.where(np.isinf(known), np.nan, known)]
        for chunk in chunks(self.lines, indexes, MAX_BLOCKS_PER_CHUNK // 2):
            numbers.append(np.arange(chunk.first, chunk.stop, dtype=np.int32))
            times.append(clock.times(chunk))
        self._numbers[first.source] = np.concatenate(numbers)
        self._times[first.source] = running = _running(np.concatenate(times))
        return float(running[max(first.local - 1, 0)])

    def _merge(self, since: float) -> None:
        sources = sorted(self._times)
        starts = [int(self._times[source].searchsorted(since)) for source in sources]
        step = max(_WINDOW // 100, 1)
        sample = [self._times[s][start::step] for s, start in zip(sources, starts, strict=True)]
        cuts = np.sort(np.concatenate([_NO_TIMES, *sample]))[100::100]
        edges = {
            source: [start, *self._times[source].searchsorted(cuts).tolist(), None]
            for source, start in paced(zip(sources, starts, strict=True))
        }
        parts = [self.order[: sum(starts)]]
        for window in range(len(cuts) + 1 if sources else 0):
            pause()
            spans = [(source, slice(*its[window : window + 2])) for source, its in edges.items()]
            times = np.concatenate([self._times[source][span] for source, span in spans])
            numbers = np.concatenate([self._numbers[source][span] for source, span in spans])
            parts.append(numbers[np.argsort(times, kind="stable")])
        self._publish(np.concatenate(parts))

    def _publish(self, order: NDArray[np.int32]) -> None:
        places = np.zeros(len(self.lines), np.int32)
        for start in range(0, len(order), _WINDOW):
            pause()
            part = order[start : start + _WINDOW]
            places[part] = np.arange(start + 1, start + len(part) + 1)
        self.order, self._places = order, places
        self.version += 1


def _running(times: NDArray[np.float64]) -> NDArray[np.float64]:
    running: NDArray[np.float64] = np.fmax.accumulate(times)
    unknown = np.count_nonzero(np.isnan(running))  # they are all before the first stamp
    running[:unknown] = running[unknown] if unknown < len(running) else np.inf
    return running
