"""Runs of lines that share one row: library frames, a diff's unchanged part, and gaps.

A gap lies between two lines that explain a failure.
All this is worked out only around the lines on screen.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from logtui.model.status import Kind
from logtui.parsers.text import diffs
from logtui.parsers.text.diffs import DiffLine
from logtui.parsers.text.envelope import clean
from logtui.query import wording
from logtui.query.query import Query
from logtui.query.rows import library_frames
from logtui.query.rows.library_frames import LibraryFrame
from logtui.query.rows.logger_prefix import message_of

# Fewer lines are as quick to read past as to unfold.
MIN_FOLDED_LINES = 4
# A longer line is read only so far, and gets no changed words.
MAX_LINE_BYTES = 2000
# A group's lines are looked at in windows of this many, and a quarter more beyond each end.
# Outside tests and blocks they are smaller, since there a live log's last one is redone each frame.
_WINDOW, _WINDOW_IN_THE_OPEN = 1024, 128
# A shorter gap leaves both its ends on screen, and a longer one would take a while to look at.
_MIN_GAP_ROWS, _MAX_GAP = 8, 5000


class LineFold(NamedTuple):
    lines: tuple[int, ...]
    title: str


class LineFolds:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._seen: set[tuple[int, int]] = set()  # each group's windows
        self._library: set[int] = set()
        self._diffs: dict[int, DiffLine] = {}
        self._folds: dict[int, LineFold] = {}
        self._between: dict[tuple[int, ...], dict[int, LineFold]] = {}

    def is_library(self, line: int) -> bool:
        self._look_at(line)
        return line in self._library

    def diff_at(self, line: int) -> DiffLine | None:
        self._look_at(line)
        return self._diffs.get(line)

    def fold_at(self, line: int, together: tuple[int, ...] = ()) -> LineFold | None:
        """The gaps between the lines of `together` are folds too."""
        if together and together not in self._between:
            runs = (run for above, below in pairwise(together) for run in self._gaps(above, below))
            folds = (LineFold(run, f"{len(run):,} more lines") for run in runs)
            self._between = {together: {line: fold for fold in folds for line in fold.lines}}
        self._look_at(line)
        return self._between.get(together, {}).get(line) or self._folds.get(line)

    def _gaps(self, above: int, below: int) -> Iterator[tuple[int, ...]]:
        """Those that take several rows. No header or other fold may be cut by one."""
        tree, group = self._query.tree, self._query.tree.owner(above)
        if group != tree.owner(below) or below - above > _MAX_GAP:
            return
        lines: Sequence[int] = range(above + 1, below)
        if not tree.has_children(group):
            lines = [line for line in lines if tree.owner(line) == group]
        folds = {line: self.fold_at(line) for line in lines if tree.owner(line) == group}
        inside = [n for n, f in folds.items() if not f or above < f.lines[0] < f.lines[-1] < below]
        for run in self._runs(lines, inside):
            rows = {fold.lines[0] if (fold := folds[line]) else line for line in run}
            if len(rows) >= _MIN_GAP_ROWS:
                yield run

    def _look_at(self, line: int) -> None:
        tree = self._query.tree
        group = tree.owner(line)
        size = _WINDOW if tree.kind(group) >= Kind.TEST else _WINDOW_IN_THE_OPEN
        start = line - (line - tree.first(group)) % size
        if (group, start) in self._seen:
            return
        self._seen.add((group, start))
        low, high = max(start - size // 4, 0), min(start + size + size // 4, len(tree.lines))
        own = (np.flatnonzero(tree.owners.array[low:high] == group) + low).tolist()
        if len(own) < 2:  # as for each passed test
            return
        raws = list(tree.lines.all_unprefixed(own[0], own[-1] + 1))
        data = b"\n".join([raws[n - own[0]][:MAX_LINE_BYTES] for n in own])
        inside = {index: n for index, n in enumerate(own) if start <= n < start + size}
        if any(marker in data for marker in library_frames.MARKERS):
            self._take_frames(inside, _frames(data))
        if any(marker in data for marker in diffs.MARKERS):
            self._take_diffs(inside, data)

    def _take_frames(self, inside: dict[int, int], frames: list[LibraryFrame]) -> None:
        foldable: dict[int, LibraryFrame] = {}
        for frame in frames:
            lines = [inside[index] for index in frame.indexes if index in inside]
            self._library.update(lines)
            if not frame.innermost:
                foldable |= dict.fromkeys(lines, frame)
        for run in self._runs(inside.values(), foldable):
            within = dict.fromkeys(foldable[line] for line in run)
            packages = ", ".join(dict.fromkeys(frame.package for frame in within))
            self._add(run, f"{wording.plural(len(within), 'library frame')} in {packages}")

    def _take_diffs(self, inside: dict[int, int], data: bytes) -> None:
        diff, unchanged = _diffs(data)
        self._diffs |= {inside[index]: each for index, each in diff.items() if index in inside}
        same = {inside[index] for index in unchanged if index in inside}
        for run in self._runs(inside.values(), same - self._folds.keys()):
            self._add(run, f"{len(run):,} lines, the same on both sides")

    def _runs(self, lines: Iterable[int], foldable: Iterable[int]) -> list[tuple[int, ...]]:
        hidden = {line for line in foldable if line not in self._query.failure_at}
        runs = (tuple(run) for folds, run in groupby(lines, hidden.__contains__) if folds)
        return [run for run in runs if len(run) >= MIN_FOLDED_LINES]

    def _add(self, lines: tuple[int, ...], title: str) -> None:
        self._folds |= dict.fromkeys(lines, LineFold(lines, title))


def _texts(data: bytes) -> list[str]:
    return [message_of(clean(raw)) for raw in data.split(b"\n")]


@lru_cache(32)
def _frames(data: bytes) -> list[LibraryFrame]:
    return library_frames.find(_texts(data))


@lru_cache(32)
def _diffs(data: bytes) -> tuple[dict[int, DiffLine], set[int]]:
    texts = _texts(data)
    diff = diffs.diff_lines(texts)
    return diff, {index for run in diffs.unchanged_stretches(texts, diff) for index in run}
