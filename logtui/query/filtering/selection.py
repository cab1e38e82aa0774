"""Which lines and groups pass a filter, worked out on whole columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from logtui.loading.log import Log
from logtui.model.arrays import among, slices
from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobResult
from logtui.model.lines import Lines
from logtui.model.speakers import BACKENDS
from logtui.model.status import BAD, STATUSES, Kind
from logtui.model.tree import ROOT, Tree
from logtui.query.filtering.conditions import Condition, Mask, OfJobs
from logtui.query.filtering.filters import Filter, with_rccl
from logtui.query.scanning import chunks

# So that temporary arrays stay small.
_BLOCKS_AT_ONCE = 256


class Selection:
    def __init__(
        self,
        log: Log,
        wanted: Filter,
        failures: Sequence[FailureLine],
        scanned: Mapping[Condition, Mask],
    ) -> None:
        """`failures` are those outside tests. `scanned` has the marks of each condition."""
        tree, self._wanted = log.tree, wanted
        self.lines: Mask = np.ones(len(tree.lines), np.bool_)
        self.groups: Mask = np.zeros(tree.size, np.bool_)
        # Runs of another backend. Their headers show above any line of a wanted library.
        self.other_runs: Mask | None = None
        self._by_group: list[Mask] = []  # what each part of the filter says of whole groups

        if wanted.statuses:
            self._keep_groups(tree, _groups_by_status(tree, wanted, failures))
        for failure in failures if wanted.statuses & BAD else ():
            self.lines[[n for n in (failure.line, *failure.copies) if n < len(self.lines)]] = True
        if wanted.ranks:
            self._keep(tree.speakers.among(wanted.ranks), tree.speakers.of_line.array)
        if wanted.backends:
            runs, chosen = run_backends(tree), backend_mask(wanted.backends)
            self._by_group.append(chosen[runs])
            self.other_runs = (runs != 0) & ~chosen[runs]
            self.lines &= backend_lines(tree, chosen, runs)
        self._meet_conditions(log, wanted, scanned)

        for part in slices(len(self.lines)):
            self.groups[tree.owners.array[part][self.lines[part]]] = True
        if self._by_group and not wanted.picks_lines:  # a test that owns no line is still a test
            self.groups |= np.logical_and.reduce(self._by_group)
        _mark_ancestors(tree, self.groups)
        self.shown = int(np.count_nonzero(self.lines))

    def has_line(self, line: int) -> bool:
        return line < len(self.lines) and bool(self.lines[line])

    def has_group(self, group: int) -> bool:
        return group < len(self.groups) and bool(self.groups[group])

    def jobs(self, jobs: Iterable[JobResult]) -> list[JobResult]:
        """Those that pass. `--job` alone also keeps one that has no lines."""
        wanted = self._wanted.narrowing
        names = [each for each in wanted.stack if isinstance(each, OfJobs)]
        named = [job for job in jobs if all(each.matches(job) for each in names)]
        if not wanted.without(*names).active:
            return named
        return [job for job in named if any(map(self.has_group, job.groups))]

    def _keep(self, table: Mask, column: NDArray[np.integer]) -> None:
        """Keep the lines for whose value in a column the table says yes."""
        for part in slices(len(self.lines)):
            self.lines[part] &= table[column[part]]

    def _keep_groups(self, tree: Tree, chosen: Mask) -> None:
        self._by_group.append(chosen)
        self._keep(chosen, tree.owners.array)

    def _meet_conditions(self, log: Log, wanted: Filter, scanned: Mapping[Condition, Mask]) -> None:
        found = []
        for condition in wanted.conditions:
            if (chosen := condition.groups(log.tree)) is not None:
                self._keep_groups(log.tree, _with_contents(log.tree, chosen))
            mask = scanned[condition] if condition in scanned else condition.lines(log)
            if mask is None:
                continue
            if condition.finds and wanted.context:
                found.append(mask)
            else:
                self.lines &= ~mask if condition.hides else mask
        if found:
            every = np.logical_and.reduce(found)
            self.lines = with_context(log.lines, every, self.lines, wanted.context)


def backend_mask(backends: frozenset[str]) -> Mask:
    """By the numbers that stand for backends in columns."""
    return np.array([False, *(backend in with_rccl(backends) for backend in BACKENDS)])


def backend_lines(tree: Tree, chosen: Mask, runs: NDArray[np.uint8]) -> Mask:
    """By line: whether it is in a run of a chosen backend, or was printed by such a library."""
    lines, by_run = np.zeros(len(tree.lines), np.bool_), chosen[runs]
    libraries = tree.speakers.library_of_line.array
    for part in slices(len(lines)):
        lines[part] = by_run[tree.owners.array[part]] | chosen[libraries[part]]
    return lines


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
            if failure.role is Role.CAUSE and (group == ROOT or tree.exists(group)):
                chosen[group] = True  # the reason needs the lines around it
    return chosen


def _with_contents(tree: Tree, groups: Iterable[int]) -> Mask:
    chosen = np.zeros(tree.size, np.uint8)
    chosen[list(groups)] = 1
    return _inherit(tree, chosen).astype(np.bool_)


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


def with_context(lines: Lines, found: Mask, eligible: Mask, reach: int) -> Mask:
    """`-C`: the found lines, and `reach` eligible ones on each side, within each one's source."""
    shown = np.zeros(len(found), np.bool_)
    by_source = defaultdict(list)
    for chunk in chunks(lines, range(len(lines.blocks)), _BLOCKS_AT_ONCE):
        part = slice(chunk.first, chunk.stop)
        by_source[chunk.source].append((found[part], eligible[part], shown[part]))
    for views in by_source.values():
        _spread(views, reach)
        _spread([(f[::-1], e[::-1], s[::-1]) for f, e, s in reversed(views)], reach)
    return shown


def _spread(views: list[tuple[Mask, Mask, Mask]], reach: int) -> None:
    """Show each found line and those that follow it."""
    last = -reach - 1  # the place of the last found line, counted from this chunk's start
    for found, eligible, shown in views:
        if last < -reach and not found.any():
            continue
        indexes = np.flatnonzero(eligible)
        if len(indexes):
            places = np.arange(len(indexes))
            latest = np.maximum.accumulate(np.where(found[indexes], places, last))
            shown[indexes[places - latest <= reach]] = True
            last = int(latest[-1]) - len(indexes)
