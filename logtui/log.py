"""The engine: indexes a document's sources, folds them into the tree, and concludes.

All work comes in short steps, so that the viewer can draw between them. Indexing runs ahead of
folding. Once both have caught up, the log is *settled*: unterminated last lines are read, and the
conclusions drawn, on copies of the parsers and under the tree's journal. More input withdraws that.
"""

import copy
import time

import numpy as np

from logtui.diagnosis.run import conclude
from logtui.model.lines import BLOCK_BYTES, Block, Lines
from logtui.model.outcome import Outcome
from logtui.model.status import Verdict
from logtui.model.tree import Tree
from logtui.parsers.engine.dispatcher import Dispatcher, Setup
from logtui.parsers.registry import BUILT_IN
from logtui.parsers.text.envelope import clean, plain
from logtui.sources.base import Inputs

STEP_SECONDS = 0.01
# Each chunk has a fixed cost, so folding takes longer steps; a key can still wait for one.
FOLD_SECONDS = 0.025
# Blocks folded at once: enough to make the cost per chunk small, and still within the CPU's cache.
MAX_BLOCKS_PER_CHUNK = 16


class Log:
    def __init__(self, inputs: Inputs, setup: Setup | None = None) -> None:
        self.inputs = inputs
        self.version = 0  # goes up with every change
        self.settling_seconds = 0.0  # what the last `settle` took
        self._ending: tuple[int | None, bool] = None, False
        self._setup = setup or BUILT_IN
        self._restart()

    def _restart(self) -> None:
        self.lines = Lines(clean)
        self.tree = Tree(self.lines)
        self.outcome: Outcome | None = None  # the latest; there is none until first settled
        self.settled = False
        self.broken: dict[str, str] = {}  # parsers that raised
        self._limits_reached: dict[str, None] = {}
        self.firm_blocks = 0  # the blocks after these are provisional
        self._generation = self.inputs.generation
        self._indexed: list[_Progress] = []
        self._dispatchers: dict[int, Dispatcher] = {}
        self._folded = 0
        self._blocks_per_chunk = 4
        self._next_source = 0

    @property
    def notices(self) -> list[str]:
        notices = [*self.inputs.notices, *self._limits_reached]
        for name, error in self.broken.items():
            notices.append(f"the {name} parser failed, so part of this log is not folded: {error}")
        if (status := self.inputs.exit_status) and self.settled and not self.lines:
            notices.append(f"the command printed nothing, and exited with {status}")
        return [plain(notice) for notice in notices]

    @property
    def partial(self) -> bool:
        """Whether some input was lost."""
        return self.inputs.partial

    @property
    def indexed(self) -> bool:
        """Whether every whole line found by the last `poll` has its number."""
        return self._next_source == len(self._indexed)

    @property
    def folded(self) -> bool:
        return self.indexed and self._folded == self.firm_blocks

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(source.size for source in self.inputs.sources)

    @property
    def progress(self) -> float:
        """The share of the known bytes that has been folded."""
        total = self.size
        return min(self._folded * BLOCK_BYTES / total, 1.0) if total else 1.0

    def load(self) -> "Log":
        """Read all the input now, for a report. Nothing can be added afterwards."""
        self.inputs.block()
        self.poll()
        while not self.indexed:
            self.index()
        self._blocks_per_chunk = MAX_BLOCKS_PER_CHUNK
        while not self.folded:
            self.fold(seconds=1)
        self._conclude(self._dispatchers)
        return self

    def poll(self) -> bool:
        """Look for new input, and say whether there is any."""
        self.inputs.poll()
        changed = self.inputs.generation != self._generation
        if changed:
            self._restart()
        for source in self.inputs.sources[len(self._indexed) :]:
            self.lines.sources.append(source)
            self._indexed.append(_Progress())
        for index, source in enumerate(self.inputs.sources):
            progress = self._indexed[index]
            if (source.size, source.ended) != (progress.size, progress.ended):
                progress.size, progress.ended = source.size, source.ended
                self._next_source = min(self._next_source, index)
                changed = True
        ending = self.inputs.exit_status, self.partial  # they are part of the verdict
        changed |= ending != self._ending
        self._ending = ending
        if changed:
            self._withdraw()
        return changed

    def step(self) -> None:
        """Do the next short piece of work. Call it until `settled`."""
        if not self.indexed:
            self.index()
        elif not self.folded:
            self.fold()
        elif not self.settled:
            self.settle()

    def index(self) -> None:
        deadline = time.perf_counter() + STEP_SECONDS
        while not self.indexed and time.perf_counter() < deadline:
            if not self._index_block(self._next_source):
                self._next_source += 1
        self.firm_blocks = len(self.lines.blocks)
        self.tree.reserve_lines(len(self.lines))
        self.version += 1

    def fold(self, seconds: float = FOLD_SECONDS) -> None:
        started = time.perf_counter()
        stop = min(self._folded + self._blocks_per_chunk, self.firm_blocks)
        chunk, self._folded = self.lines.joined(self._folded, stop)
        self._feed(self._dispatchers, chunk)
        fitting = int(self._blocks_per_chunk * seconds / (time.perf_counter() - started + 1e-9))
        most = min(2 * self._blocks_per_chunk, MAX_BLOCKS_PER_CHUNK)
        self._blocks_per_chunk = max(min(fitting, most), self._blocks_per_chunk // 2, 1)
        self.version += 1

    def settle(self) -> None:
        started = time.perf_counter()
        self.tree.begin_provisional()
        self._conclude(copy.deepcopy(self._dispatchers))
        self.settling_seconds = time.perf_counter() - started

    def _conclude(self, dispatchers: dict[int, Dispatcher]) -> None:
        for index, progress in enumerate(self._indexed):
            if progress.size > progress.offset:
                tail = progress.block(len(self.lines), 1, index, progress.size - progress.offset)
                self.lines.blocks.append(tail)
                self.tree.reserve_lines(len(self.lines))
                self._feed(dispatchers, tail)
        for dispatcher in dispatchers.values():
            dispatcher.finish()
            self.broken |= dispatcher.broken
            self._limits_reached |= dict.fromkeys(sorted(dispatcher.scope.notices))
        try:
            self.outcome = conclude(self.tree, self.inputs.exit_status)
        except Exception as error:
            if not self._setup.safety_net:
                raise
            self.broken["causes"] = repr(error)[:200]
            self.outcome = Outcome(Verdict.UNKNOWN)
        if self.partial and self.outcome.verdict is not Verdict.FAILED:
            self.outcome = self.outcome._replace(verdict=Verdict.INCOMPLETE)
        self.settled = True
        self.version += 1

    def _withdraw(self) -> None:
        self.tree.journal.rollback()
        del self.lines.blocks[self.firm_blocks :]
        self.settled = False
        self.version += 1

    def _index_block(self, index: int) -> bool:
        """Index the source's next block; False if no whole line is left."""
        progress, source = self._indexed[index], self.inputs.sources[index]
        start = max(progress.offset, progress.searched)
        data = source.read(start, min(BLOCK_BYTES, progress.size - start))
        if end := data.rfind(b"\n") + 1:
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        elif data:
            progress.searched = start + len(data)
            return True
        elif progress.ended and start > progress.offset:
            count = 1
        else:
            return False
        length = start + end - progress.offset
        self.lines.blocks.append(progress.block(len(self.lines), count, index, length))
        progress.offset += length
        progress.lines += count
        return True

    def _feed(self, dispatchers: dict[int, Dispatcher], block: Block) -> None:
        if block.source not in dispatchers:
            name = plain(self.inputs.sources[block.source].name)
            dispatchers[block.source] = Dispatcher(
                self.tree, block.source, name, block.first, self._setup
            )
        dispatchers[block.source].feed(self.lines.data(block), block.first, block.size)


class _Progress:
    """How far one source has been indexed."""

    def __init__(self) -> None:
        self.size = 0  # as of the last poll
        self.ended = False
        self.offset = 0  # of the first line not in a block
        self.lines = 0
        self.searched = 0  # no newline lies between `offset` and here

    def block(self, first: int, size: int, source: int, length: int) -> Block:
        return Block(first, size, source, self.lines, self.offset, length)
