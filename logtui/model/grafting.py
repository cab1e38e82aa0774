"""Copies a tree that was folded apart, a stream's or a worker's, into the document's."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from logtui.model.containers import JournalDict
from logtui.model.failure import FailureLine
from logtui.model.slicing import paced
from logtui.model.speakers import NOBODY, Speakers
from logtui.model.tree import ROOT, Tree

Numbers = NDArray[np.intp]

# A tree's other dicts are by group too, but what they hold needs no translating.
_HOLDING_STOPS = ("stops", "unjudged")


def graft(tree: Tree, branch: Tree, onto: int, lines: Numbers, merged: int = 1) -> Numbers:
    """Add the branch's groups, and return the number that each one gets.

    Line `i` of the branch is `lines[i]`, and these ascend. Its first `merged` groups, counting its
    ROOT, are not copied: they become `onto`. Speakers are left as they are.
    """
    first, count = tree.size, branch.size - merged
    groups = np.concatenate((np.full(merged, onto), np.arange(first, first + count)))
    if count:
        tree._allocate(onto, count)
        _copy_columns(tree, branch, groups, np.append(lines, lines[-1] + 1), merged)
    _copy_owners(tree, branch, groups, lines, onto)
    _copy_counts(tree, branch, groups)
    _copy_facts(tree, branch, groups, lines, merged)
    # A stream's candidates were already checked against `ignore`; a worker's are checked here.
    add = tree.candidates.append if branch.lines is tree.lines else tree.report
    for failure in paced(branch.candidates):
        group = None if failure.group is None else int(groups[failure.group])
        add(moved(failure, lambda line: int(lines.take(line, mode="clip")), group))
    return groups


def graft_source(tree: Tree, branch: Tree, start: int, stop: int) -> None:
    """Add a whole source, whose lines are `start` to `stop`, with its speakers."""
    branch.lines = tree.lines
    tree.ignores = branch.ignores
    _copy_speakers(tree.speakers, branch.speakers, start, stop)
    if (cuts := branch.cuts.array[: stop - start]).any():
        tree.cut_prefixes(start, cuts)
    graft(tree, branch, ROOT, np.arange(start, stop))


def moved(failure: FailureLine, place: Callable[[int], int], group: int | None) -> FailureLine:
    """The same failure in another tree, where `place` gives each line's number."""
    return failure._replace(
        line=place(failure.line),
        group=group,
        copies=tuple(map(place, failure.copies)),
        chain=tuple(inner._replace(line=place(inner.line)) for inner in failure.chain),
    )


def _copy_speakers(mine: Speakers, theirs: Speakers, start: int, stop: int) -> None:
    others = paced(range(NOBODY + 1, len(theirs.processes)))
    added = (mine.add(theirs.rank(speaker), theirs.processes[speaker]) for speaker in others)
    numbers = np.array([NOBODY, *added], np.int32)
    mine.hosts.update({int(numbers[speaker]): host for speaker, host in theirs.hosts.items()})
    mine.rank_hosts.update(theirs.rank_hosts)
    # Pages that are never written take no memory.
    if (of_line := theirs.of_line.array[: stop - start]).any():
        mine.of_line.fill(slice(start, stop), numbers[of_line])
    if (libraries := theirs.library_of_line.array[: stop - start]).any():
        mine.library_of_line.fill(slice(start, stop), libraries)


def _copy_columns(tree: Tree, branch: Tree, groups: Numbers, lines: Numbers, merged: int) -> None:
    old, new = slice(merged, branch.size), slice(int(groups[merged]), tree.size)
    for mine, theirs in zip(tree._group_columns(), branch._group_columns(), strict=True):
        mine.array[new] = theirs.array[old]
    tree.parents.array[new] = groups[branch.parents.array[old]]
    firsts = branch.firsts.array[old]
    tree.firsts.array[new] = lines.take(firsts, mode="clip")
    lasts = lines.take(firsts + branch._extents.array[old], mode="clip")
    tree._extents.array[new] = lasts - tree.firsts.array[new]

    names, named = branch._names.array[old], tree._named
    tree._names.array[new] = np.where(names, names + named, 0)
    tree._named += branch._named
    tree._name_ends.reserve(tree._named + 1)
    ends = branch._name_ends.array[1 : branch._named + 1] + len(tree._name_bytes)
    tree._name_ends.array[named + 1 : tree._named + 1] = ends
    tree._name_bytes += branch._name_bytes
    if branch.lines is not tree.lines:  # here, a line's first word may be a prefix
        for group in (np.flatnonzero(names == 0) + merged).tolist():
            tree.rename(int(groups[group]), branch.name(group))

    for parent, (low, high) in branch._child_ids.items():
        if parent >= merged:
            tree._child_ids[int(groups[parent])] = int(groups[low]), int(groups[high - 1]) + 1
    for group, run in branch._runs:
        list.append(tree._runs, (int(groups[group]), tree._run_count + run))  # see `_enter_run`
    tree._run_count += branch._run_count


def _copy_owners(tree: Tree, branch: Tree, groups: Numbers, lines: Numbers, onto: int) -> None:
    tree.give_each(lines, onto)
    tree.owners.fill(lines, groups[branch.owners.array[: len(lines)]])


def _copy_counts(tree: Tree, branch: Tree, groups: Numbers) -> None:
    """Tests with no name are in the counts alone, so each container's own share is worked out."""
    branch._roll_up()
    own: Counter[tuple[int, int]] = Counter()
    for group, counts in branch._counts.items():
        for status, tests in enumerate(counts):
            if tests and group != ROOT:
                own[group, status] += tests
                own[branch.parent(group), status] -= tests
    for (group, status), tests in own.items():
        if tests and group != ROOT:
            tree.count(int(groups[group]), status, tests)


def _copy_facts(tree: Tree, branch: Tree, groups: Numbers, lines: Numbers, merged: int) -> None:
    for name, facts in vars(branch).items():
        if isinstance(facts, JournalDict) and not name.startswith("_"):
            for group, value in facts.items():
                if name in _HOLDING_STOPS:
                    value = int(lines.take(value - 1, mode="clip")) + 1
                if group >= merged:
                    getattr(tree, name)[int(groups[group])] = value
