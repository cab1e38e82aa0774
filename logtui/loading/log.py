"""The engine: indexes a document's sources, folds them into the tree, and concludes.

All work comes in short steps, so that the viewer can draw between them. Indexing runs ahead. The
rest is done in *rounds*: each takes what has been indexed so far, folds it, ends the sources that
changed, and draws the conclusions. Lines that come meanwhile are shown at once, and wait for the
next round. With nothing waiting, the log is *settled*: the tree is what a report would give.
"""

import os
import pickle
import zlib
from contextlib import closing
from typing import Any, BinaryIO

import numpy as np

from logtui.diagnosis.run import conclude
from logtui.loading.attempt_groups import with_attempt_groups
from logtui.loading.compile_cache import keeping_compiled
from logtui.loading.failure_index import FailureIndex
from logtui.loading.folding import FoldAhead, Folding
from logtui.loading.indexer import Indexer
from logtui.loading.stated_results import apply_stated
from logtui.model.jobs import StatedJob
from logtui.model.journal import Layer
from logtui.model.lines import Lines, Source
from logtui.model.outcome import Outcome
from logtui.model.slicing import Sliced, working_time
from logtui.model.status import Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.engine.scope import CutShort
from logtui.parsers.engine.setup import Setup
from logtui.parsers.registry import BUILT_IN
from logtui.parsers.text.envelope import clean, plain
from logtui.sources.base import InMemory, Inputs
from logtui.sources.disk import Descriptors
from logtui.workers.head_start import HeadStart, head_start

STEP_SECONDS = ROUND_SECONDS = 0.01
# A smaller file folds at once. A larger one is better shown bit by bit, as it is folded.
HEAD_START_SIZES = range(256 << 10, 8 << 20)
# If the file grows, it is folded again here. One that was written this recently probably will.
QUIET_SECONDS = 5


class Log:
    def __init__(self, inputs: Inputs, setup: Setup | None = None) -> None:
        self.inputs = inputs
        self.setup = setup or BUILT_IN
        self.version = 0  # goes up with every change
        self.settling_seconds = 0.0  # what the last round took, apart from its folding
        self.scan_ahead: HeadStart[Any] | None = None  # for the first look
        self._round: Sliced | None = None
        # Once glibc has freed a block this big, it keeps the smaller ones that each chunk needs.
        # Otherwise it may hand them back every time, and page faults add a third to the fold.
        np.empty(8 << 20, np.uint8)
        self._restart()

    def _restart(self) -> None:
        if self._round:
            self._round.cancel()
        self._round = None
        self.lines = Lines(clean)
        self.tree = Tree(self.lines)
        self.folding = Folding(self.tree, self.setup, _fold_in_worker)
        self.outcome: Outcome | None = None  # the latest; there is none until the first round ends
        self.failures = FailureIndex(self.tree)  # of that outcome
        self.concluded_lines = 0  # how many lines it is about
        self._indexer = Indexer(self.lines)
        self._generation = self.inputs.generation
        self._ending: object = None, False, None  # what counts towards the verdict, besides text
        self._stale = True  # something has changed since the last round began
        self._conclusions: Layer = []
        self._preview: Layer = []

    @property
    def notices(self) -> list[str]:
        notices = [*self.inputs.notices, *self.folding.notices]
        for name, error in self.broken.items():
            notices.append(f"the {name} parser failed, so part of this log is not folded: {error}")
        if (status := self.inputs.exit_status) and self.settled and not self.lines:
            notices.append(f"the command printed nothing, and exited with {status}")
        if gone := self.lines.gone:
            name, more = self.lines.sources[next(iter(gone))].name, len(gone) - 1
            others = f" and {more:,} more" if more else ""
            notices.append(f"text of {name}{others} is gone: deleted or rewritten while in use")
        return [plain(notice) for notice in notices]

    @property
    def broken(self) -> dict[str, str]:
        """The parsers that raised."""
        return self.folding.broken

    @property
    def partial(self) -> bool:
        """Whether some input was lost."""
        return self.inputs.partial or bool(self.lines.gone)

    @property
    def indexed(self) -> bool:
        """Whether every line found by the last `poll` has its number."""
        return self._indexer.done

    @property
    def folded(self) -> bool:
        return self.indexed and not self._indexer.arrivals and not self.folding.unfolded

    @property
    def in_round(self) -> bool:
        return self._round is not None

    @property
    def settled(self) -> bool:
        return not self._stale and not self.in_round

    @property
    def size(self) -> int:
        """In bytes, as of the last `poll`."""
        return self._indexer.size

    @property
    def progress(self) -> float:
        """The share of the known bytes that has been folded."""
        return self.folding.folded_bytes / self.size if self.size else 1.0

    def load(self) -> "Log":
        """Read all the input now, for a report. Nothing can be added afterwards."""
        self.fold_whole()
        self.outcome = self._conclude(self.inputs.exit_status)
        self.failures = FailureIndex(self.tree, self.outcome.failures)
        self._stale = False
        self.version += 1
        return self

    def fold_whole(self) -> None:
        """All of `load` but its conclusions."""
        self.inputs.block()
        self.poll()
        while not self.indexed:
            self.index()
        self.folding.queue(self._indexer.take())
        self.folding.fold(seconds=1)
        self.folding.end(for_good=True)

    def poll(self) -> bool:
        """Look for new input, and say whether there is any."""
        failed = self.outcome is not None and self.outcome.verdict is Verdict.FAILED
        self.inputs.may_have_failed = failed or not self.settled
        self.inputs.poll()
        changed = self.inputs.generation != self._generation
        if changed:
            self._restart()
        changed |= self._indexer.poll(self.inputs.sources)
        ending = self.inputs.exit_status, self.partial, self.inputs.stated_verdict
        changed |= ending != self._ending
        self._ending = ending
        self._stale |= changed
        if changed:
            self.version += 1
        return changed

    def step(self) -> None:
        """Do the next short piece of work. Call it until `settled`."""
        if not self.indexed:
            self.index()
        elif not self.settled:
            self.advance()

    def index(self) -> None:
        self._indexer.step(STEP_SECONDS)
        self.tree.reserve_lines(len(self.lines))
        self._show_waiting_lines()
        self.version += 1

    def advance(self) -> None:
        """Begin a round, or go on with it."""
        self.tree.journal.rollback(self._preview)
        self._round = self._round or Sliced(self._go_round)
        if self._round.resume(ROUND_SECONDS):
            self._round = None
        if self.settled:
            self._indexer.recent.clear()
        self._show_waiting_lines()
        self.version += 1

    def _go_round(self) -> None:
        tree, folding, began = self.tree, self.folding, working_time()
        exit_status, self._stale = self.inputs.exit_status, False
        arrivals, lines = self._indexer.take(), len(self.lines)
        folding.queue(arrivals)
        tree.journal.rollback(self._conclusions)
        folding.withdraw()
        withdrawing = working_time() - began
        folding.fold()
        if arrivals and self.inputs.busy:  # more is sure to come
            self._stale = True
            return
        began = working_time()
        folding.end()
        with tree.provisional() as self._conclusions:
            tree.candidates.extend(folding.provisional_candidates())
            outcome = self._conclude(exit_status)
        self.outcome, self.failures = outcome, FailureIndex(tree, outcome.failures).completed()
        self.concluded_lines = lines
        self.settling_seconds = withdrawing + working_time() - began

    def _conclude(self, exit_status: int | None) -> Outcome:
        try:
            apply_stated(self.tree)
            outcome = with_attempt_groups(self.tree, conclude(self.tree, exit_status))
            for group in outcome.failed_in_silence:
                self.tree.set_status(group, Status.FAILED)
        except Exception as error:
            if not self.setup.safety_net:
                raise
            self.broken["causes"] = repr(error)[:200]
            outcome = Outcome(Verdict.UNKNOWN)
        return outcome._replace(verdict=self._overall(outcome.verdict))

    def _overall(self, verdict: Verdict) -> Verdict:
        """The text's verdict, with what is known apart from the text."""
        stated = self.inputs.stated_verdict
        if Verdict.FAILED in (verdict, stated):
            return Verdict.FAILED
        if self.partial or Verdict.INCOMPLETE in (verdict, stated):
            return Verdict.INCOMPLETE
        cut_short = any(isinstance(notice, CutShort) for notice in self.folding.notices)
        if self.broken or cut_short:  # a parser may have missed a failure
            return Verdict.UNKNOWN
        return stated or verdict

    def _show_waiting_lines(self) -> None:
        """Show unfolded lines in the group of the line before, until a round folds them."""
        tree = self.tree
        tree.journal.rollback(self._preview)
        if self.outcome is None:
            return
        with tree.journal.layer() as self._preview:
            for index, before in self._indexer.recent:
                block = self.lines.blocks[index]
                if tree.owner(block.stop - 1) == ROOT and tree.owner(before) != ROOT:
                    tree.give(block.first, block.stop, _still_open(tree, tree.owner(before)))


def begin_folding(path: str, setup: Setup) -> FoldAhead | None:
    """For `Folding.head_start`. Call it before any thread is started."""

    def fold(file: BinaryIO) -> tuple[int, int, bytes]:
        data = file.read(HEAD_START_SIZES.stop)
        with keeping_compiled():
            return len(data), zlib.crc32(data), _fold_apart(InMemory(path, None, data), setup)[0]

    return head_start(path, fold, HEAD_START_SIZES, QUIET_SECONDS)


def _fold_in_worker(
    setup: bytes, name: str, job: StatedJob | None, path: str, concluding: bool
) -> tuple[bytes, Outcome | None]:
    """Runs in a worker process: see `workers.pool`."""
    with closing(Descriptors(1)) as descriptors:
        source = descriptors.open(path)
        source.name, source.job = name, job
        os.remove(path)
        folded, log = _fold_apart(source, pickle.loads(setup))
        return folded, log.load().outcome if concluding else None


def _fold_apart(source: Source, setup: Setup) -> tuple[bytes, Log]:
    """A pickled `Folded`, and the log, which has not yet concluded: that writes to the tree."""
    from logtui.workers.pickling import Folded, pack

    log = Log(Inputs(source.name, [source]), setup)
    log.fold_whole()
    return pack(Folded(log.tree, log.broken, log.folding.notices)), log


def _still_open(tree: Tree, group: int) -> int:
    """The group, unless it is a test or a block that has ended; then one around it."""
    while tree.kind(group) >= Kind.TEST and tree.status(group) is not Status.UNFINISHED:
        group = tree.parent(group)
    return group
