"""Which lines and groups pass a filter, worked out on whole columns."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import BACKENDS, NO_RANK
from logtui.model.status import BAD, STATUSES, Kind
from logtui.model.tree import ROOT, Tree
from logtui.query.filters import Filter

Mask = NDArray[np.bool_]
# Columns are worked on in slices of this many cells, so that temporary arrays stay small.
SLICE = 1 << 18


class Selection:
    def __init__(
        self, tree: Tree, wanted: Filter, failures: Sequence[FailureLine], marks: Sequence[Mask]
    ) -> None:
        """`marks` are further masks that a line must pass, such as the matches of a pattern."""
        self.lines: Mask = np.zeros(len(tree.lines), np.bool_)
        self.groups: Mask = np.zeros(tree.size, np.bool_)
        speakers = tree.speakers
        by_status = _groups_by_status(tree, wanted, failures) if wanted.statuses else None
        by_speaker = _speakers(tree, wanted.ranks) if wanted.ranks else None
        libraries = backend_mask(wanted.backends)
        by_run = None
        # Runs of another backend. Their headers show above any line of a wanted library.
        self.other_runs: Mask | None = None
        if wanted.backends:
            runs = run_backends(tree)
            by_run = libraries[runs]
            self.other_runs = (runs != 0) & ~by_run
        if wanted.statuses & BAD:
            for failure in failures:
                if tree.enclosing(failure.group or ROOT, Kind.TEST) is None:
                    self.lines[
                        [n for n in (failure.line, *failure.copies) if n < len(self.lines)]
                    ] = True

        for part in slices(len(self.lines)):
            owners = tree.owners.array[part]
            shown = self.lines[part]
            shown |= True if by_status is None else by_status[owners]
            if by_speaker is not None:
                shown &= by_speaker[speakers.of_line.array[part]]
            if by_run is not None:
                shown &= by_run[owners] | libraries[speakers.library_of_line.array[part]]
            for mask in marks:
                shown &= mask[part]
            self.groups[owners[shown]] = True

        if not wanted.picks_lines:  # a test that owns no line is still a test
            whole = [mask for mask in (by_status, by_run) if mask is not None]
            self.groups |= np.logical_and.reduce(whole)
        _mark_ancestors(tree, self.groups)
        self.shown = int(np.count_nonzero(self.lines))

    def has_line(self, line: int) -> bool:
        return line < len(self.lines) and bool(self.lines[line])

    def has_group(self, group: int) -> bool:
        return group < len(self.groups) and bool(self.groups[group])


def slices(size: int) -> Iterator[slice]:
    return (slice(start, min(start + SLICE, size)) for start in range(0, size, SLICE))


def backend_mask(backends: frozenset[str]) -> Mask:
    """By the numbers that stand for backends in columns. RCCL is NCCL for AMD's GPUs."""
    wanted = backends | {"rccl"} if "nccl" in backends else backends
    return np.array([False, *(backend in wanted for backend in BACKENDS)])


def run_backends(tree: Tree) -> NDArray[np.uint8]:
    """By group: 0, or 1 + the index in BACKENDS of the backend that its run has."""
    numbers = np.zeros(tree.size, np.uint8)
    for group, backend in tree.backends.items():
        numbers[group] = BACKENDS.index(backend) + 1 if backend in BACKENDS else 0
    return _inherit(tree, numbers) if tree.backends else numbers


def _groups_by_status(tree: Tree, wanted: Filter, failures: Sequence[FailureLine]) -> Mask:
    """A test's status holds for all below it, as does that of a step or file without tests."""
    kinds = tree.kinds.array[: tree.size]
    statuses = np.where(kinds == int(Kind.TEST), tree.statuses.array[: tree.size], 0)
    for group in np.flatnonzero(among(kinds, (Kind.STEP, Kind.FILE))).tolist():
        if not any(tree.counts(group)):
            statuses[group] = tree.status(group)
    table = np.array([status in wanted.statuses for status in STATUSES])
    inherited = _inherit(tree, statuses)
    chosen: Mask = table[inherited]
    if wanted.statuses & BAD:
        for failure in failures:
            group = failure.group or ROOT
            if failure.role is Role.CAUSE and tree.enclosing(group, Kind.TEST) is None:
                chosen[group] = True  # the reason needs the lines around it
    return chosen


def _speakers(tree: Tree, picked: frozenset[int | str]) -> Mask:
    ranks = tree.speakers.rank_by_speaker()
    chosen = among(ranks, [rank for rank in picked if isinstance(rank, int)])
    if any(isinstance(process, str) for process in picked):
        chosen |= np.array([process in picked for process in tree.speakers.processes])
    chosen[0] = NO_RANK in picked
    return chosen


def _inherit(tree: Tree, values: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Fill each zero, in place, with the nearest value above it."""
    parents = tree.parents.array
    for part in slices(tree.size):
        groups = np.flatnonzero(values[part] == 0) + part.start
        above = parents[groups]
        while len(groups):
            values[groups] = values[above]
            left = (values[groups] == 0) & (above != ROOT)
            groups, above = groups[left], parents[above[left]]
    return values


def _mark_ancestors(tree: Tree, marked: Mask) -> None:
    for part in slices(len(marked)):
        above = tree.parents.array[part][marked[part]]
        while len(above := above[~marked[above]]):
            marked[above] = True
            above = tree.parents.array[above]
