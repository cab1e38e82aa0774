"""Folds each process's traceback into a BLOCK, and blocks that say the same into an ALIKE.

This happens when the log ends, inside whichever group owns the lines by then, so a fold never takes
a line from its test. An ALIKE of single lines owns them itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from logtui.model.arrays import among
from logtui.model.containers import JournalNumbers, Memo
from logtui.model.failure import MAX_MESSAGE
from logtui.model.status import Kind, Status
from logtui.model.tree import ROOT
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.errors.backtraces import Backtraces
from logtui.parsers.errors.repeats import MIN_REPEATS, Repeats
from logtui.parsers.errors.tracebacks import Tracebacks
from logtui.parsers.errors.traces import TraceBlock
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.ranks.launchers import Launchers
from logtui.parsers.ranks.learning import Evidence, enclosing_try
from logtui.parsers.text.likeness import MAX_COMPARED, gist
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# Folds are made anew whenever a live log grows. Beyond this many tracebacks, warnings or runs of
# a repeated line in one source, the later ones stay as plain lines. It is 4 each for 4,096 ranks.
MAX_FOLDED = 16_384
# Two copies of a warning are folded only if two processes are seen to print them.
MIN_UNSIGNED_COPIES = 3
# Far more than are ever folded. Looking for the rest of a huge log's warnings would be wasted.
MAX_WARNINGS_NOTED = 100_000

_WARNING = (
    *("Warning: ", "WARN ", "WARNING", "_WARN|", "UCX  ERROR", "UCX ERROR", "FATAL: "),
    *("]:[W", "]:[E", "]:W", "[W ", "[E ", " closing signal "),
)
_PYTHON_WARNING = lazy(r":\d{1,9}+: (\w{0,80}?Warning: )")
_GROUP_PREFIX = lazy(r"^\[[^\]]{0,100}?Rank \d++\] *+")
_WORDS = lazy(r"[A-Za-z]{3}")


class Folds(Parser):
    surveyed = (_WARNING,)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        # By line; only those whose text can no longer change.
        self.warnings = Memo[int, TraceBlock]()
        self.noted = JournalNumbers(self.tree.journal)  # lines that may be warnings

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        self.noted.extend(chunk.found(_WARNING, start, stop)[0])
        if len(self.noted.array) >= MAX_WARNINGS_NOTED:
            self.scope.retire(self)

    def finish(self, at: int) -> None:
        self.scope.flush(at)
        ranks = self.scope.peer(Ranks)
        several = ranks is not None and self._has_several_processes(ranks)
        self._fold_traces(several)
        self._fold_repeats()
        if ranks and several:
            self._fold_warnings(ranks)

    def _has_several_processes(self, ranks: Ranks) -> bool:
        launchers = self.scope.peer(Launchers)
        if launchers and launchers.evidence - {Evidence.NUMBERING}:
            return True
        speakers = self.tree.speakers
        known = filter(speakers.is_known, ranks.roster.tags)
        who = (speakers.rank(s) if speakers.rank(s) >= 0 else speakers.processes[s] for s in known)
        first = next(who, None)
        return any(other != first for other in who)

    # Tracebacks and backtraces

    def _fold_traces(self, several: bool) -> None:
        peers = self.scope.peer(Tracebacks), self.scope.peer(Backtraces)
        blocks = sorted(block for peer in peers if peer for block in peer.blocks[:MAX_FOLDED])
        tree = self.tree
        for (parent, _), alike in self._gather(self._without_overlaps(blocks)).items():
            in_test = enclosing_try(tree, parent) != ROOT
            signed = tree.speakers.is_known(tree.speakers.of_line.cells[alike[0].lines[0]])
            if len(alike) > 1 and (several or not in_test):
                self._add_alike(parent, alike)
            elif several and (signed or not in_test):
                self._add(Kind.BLOCK, parent, alike[0].name, alike[0].lines)

    def _without_overlaps(self, blocks: list[TraceBlock]) -> Iterator[TraceBlock]:
        """A C++ backtrace that is part of a Python exception's message stays there."""
        taken: set[int] = set()
        for block in blocks:
            if len(block.lines) > 1 and block.name and taken.isdisjoint(block.lines):
                taken.update(block.lines)
                yield block

    def _gather(self, blocks: Iterator[TraceBlock]) -> dict[tuple[int, int], list[TraceBlock]]:
        """By parent and likeness. Blocks lose the lines that their parent cannot spare."""
        tree, owners = self.tree, self.tree.owners.cells
        gathered = defaultdict(list)
        for block in blocks:
            parent = owners[block.lines[len(block.lines) // 2]]
            heading = tree.first(parent) if tree.kind(parent) is Kind.TEST else None
            lines = tuple(n for n in block.lines if owners[n] == parent and n != heading)
            if lines and tree.kind(parent) < Kind.BLOCK:
                gathered[parent, block.likeness].append(block._replace(lines=lines))
        return gathered

    # Repeated lines

    def _fold_repeats(self) -> None:
        tree, repeats = self.tree, self.scope.peer(Repeats)
        gathered = defaultdict(list)
        for run in islice(repeats.runs() if repeats else (), MAX_FOLDED):
            owners = tree.owners.array[run]
            parents, counts = np.unique(owners, return_counts=True)
            for parent in parents[counts >= MIN_REPEATS].tolist():
                name = body(tree.lines.text(int(run[0]))).strip()[:MAX_COMPARED]
                if name and tree.kind(parent) < Kind.BLOCK:
                    gathered[parent, name].append(run[owners == parent])
        for (parent, name), runs in gathered.items():
            self._add(Kind.ALIKE, parent, name, np.concatenate(runs))

    # Warnings

    def _fold_warnings(self, ranks: Ranks) -> None:
        speakers = self.tree.speakers
        blocks = (self._warning(line, ranks.stop) for line in self._warning_lines(ranks))
        for (parent, _), alike in self._gather(b for b in blocks if b.name).items():
            printers = {speakers.of_line.cells[block.lines[0]] for block in alike}
            if len(alike) >= MIN_UNSIGNED_COPIES or sum(map(speakers.is_known, printers)) > 1:
                self._add_alike(parent, alike)

    def _warning_lines(self, ranks: Ranks) -> list[int]:
        """All but the unsigned ones in tests that passed: PyTorch's CI has thousands of those."""
        tree = self.tree
        lines = self.noted.array[:MAX_WARNINGS_NOTED]
        owners = tree.owners.array[lines]
        signed = ~among(tree.speakers.of_line.array[lines], ranks.roster.anonymous())
        quiet = among(tree.statuses.array[owners], (Status.PASSED, Status.SKIPPED))
        kinds = tree.kinds.array[owners]
        wanted = (kinds < Kind.BLOCK) & (signed | ~(quiet & (kinds >= Kind.SECTION)))
        return lines[wanted][:MAX_FOLDED].tolist()  # type: ignore[no-any-return]

    def _warning(self, line: int, stop: int) -> TraceBlock:
        if block := self.warnings.get(line):
            return block
        text = body(self.tree.lines.text(line))[:MAX_COMPARED].strip()
        lines: tuple[int, ...] = (line,)
        name = _GROUP_PREFIX.sub("", text) if _WORDS.search(text) else ""
        if python := _PYTHON_WARNING.search(text):
            name = text[python.start(1) :]
            below = body(self.tree.lines.text(line + 1)) if line + 1 < stop else ""
            if below.startswith((" ", "warnings.warn")) and "Warning: " not in below:
                lines = line, line + 1
        block = TraceBlock(lines, name, hash(gist(text)))
        if line + 2 < stop:
            self.warnings[line] = block
        return block

    # Making groups

    def _add_alike(self, parent: int, blocks: list[TraceBlock]) -> None:
        name = blocks[0].name
        if all(len(block.lines) == 1 for block in blocks):
            self._add(Kind.ALIKE, parent, name, [block.lines[0] for block in blocks])
            return
        alike = self.tree.add(Kind.ALIKE, parent, blocks[0].lines[0], name[:MAX_MESSAGE])
        for block in blocks:
            self._add(Kind.BLOCK, alike, block.name, block.lines)

    def _add(self, kind: Kind, parent: int, name: str, lines: ArrayLike) -> None:
        numbers = np.asarray(lines, np.intp)
        group = self.tree.add(kind, parent, int(numbers[0]), name[:MAX_MESSAGE])
        self.tree.give_each(numbers, group)
