"""What differs between the tests, or the steps, of two runs."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among, distinct
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.query import groups, wording
from logtui.query.comparing.line_shapes import lasting_name
from logtui.query.comparing.name_hashes import name_hashes
from logtui.query.query import Query

# Run times wobble, so "slower" takes both a factor and a margin.
SLOWER_FACTOR = 1.5
SLOWER_SECONDS = 1.0
_ROUNDING = 0.01  # durations are stored less exactly than they are compared

_ByKey = dict[tuple[str, str, str | None], list[int]]  # name, file or job, backend


class Changes(NamedTuple):
    """Groups of the new log; those in `removed` and `gone_quiet` are of the old one."""

    newly_failing: list[int]
    fixed: list[int]
    still_failing: list[int]
    added: list[int]
    removed: list[int]
    slower: list[int]
    # Failed before, and now lie among the passing tests that the log counts without naming.
    gone_quiet: list[int]
    earlier: dict[int, float]  # how long each slower one took before

    def titled(self) -> list[tuple[str, list[int], list[int]]]:
        """Each list's title, its groups in the new log, and those in the old."""
        return [
            ("Newly failing", self.newly_failing, []),
            ("Still failing", self.still_failing, []),
            ("Fixed", self.fixed, self.gone_quiet),
            ("Added", self.added, []),
            ("Removed", [], self.removed),
            ("Slower", self.slower, []),
        ]

    def slowdown(self, query: Query, group: int) -> str:
        now = groups.duration(query.tree, group) or 0
        return f"{wording.span(self.earlier[group])} → {wording.span(now)}"


def compare(new: Query, old: Query, kind: Kind) -> Changes:
    """`new` may be filtered. So may `old`, which then limits the removed ones."""
    changes = Changes([], [], [], [], [], [], [], {})
    same_tests = kind is not Kind.TEST or not new.baseline or new.baseline.same_tests
    ours, theirs = _to_compare(new.tree, old.tree, kind)
    old_names_all = kind is not Kind.TEST or not _unnamed_passes(old)
    for key, twins in ours.items():
        before = theirs.get(key, [])
        for index, group in enumerate(twins):
            if new.selection and not new.selection.has_group(group):
                continue
            bad = new.status(group) in BAD
            if not before:
                changes.newly_failing.extend([group] * bad)
                changes.added.extend([group] * (old_names_all and same_tests))
                continue
            twin = _twin(new, old, group, before, index)
            if bad:
                was_bad = old.status(twin) in BAD
                (changes.still_failing if was_bad else changes.newly_failing).append(group)
            elif old.status(twin) in BAD and new.status(group) in _WENT_WELL:
                changes.fixed.append(group)
            now, then = groups.duration(new.tree, group), groups.duration(old.tree, twin)
            if now and then is not None and now >= max(then * SLOWER_FACTOR, then + SLOWER_SECONDS):
                changes.slower.append(group)
                changes.earlier[group] = then

    new_names_all = kind is not Kind.TEST or not _unnamed_passes(new)
    ran_all = new_names_all or _ran_as_many(new, old) or not same_tests
    for key, twins in theirs.items():
        for twin in twins if key not in ours else ():
            if old.selection and not old.selection.has_group(twin):
                continue
            if new_names_all:
                changes.removed.extend([twin] * same_tests)
            elif old.status(twin) in BAD and ran_all:
                changes.gone_quiet.append(twin)
    return changes


_WENT_WELL = (Status.NONE, Status.PASSED, Status.FLAKY, Status.XPASSED)


def _twin(new: Query, old: Query, group: int, before: list[int], index: int) -> int:
    """The one in the job of the same name, or else in the same place among its namesakes."""
    job = new.job_of(group) if new.is_run and len(before) > 1 else None
    same = (g for g in before if job and (other := old.job_of(g)) and other.name == job.name)
    return next(same, before[min(index, len(before) - 1)])


def _ran_as_many(new: Query, old: Query) -> bool:
    """After `-x` or Ctrl+C, a test that is not named as failing may never have been reached."""
    return new.verdict is Verdict.PASSED or sum(new.tree.counts(ROOT)) >= sum(old.tree.counts(ROOT))


def _to_compare(new: Tree, old: Tree, kind: Kind) -> tuple[_ByKey, _ByKey]:
    """Without the many tests that both logs have, and that neither failed nor slowed down."""
    ours, theirs = new.of_kind(kind), old.of_kind(kind)
    if kind is Kind.TEST:
        now, before = _hashes(new, ours), _hashes(old, theirs)
        took = new.durations.array[ours]
        slow = took >= SLOWER_SECONDS - _ROUNDING
        least = _least_of_each(now[slow], before, old.durations.array[theirs])
        enough = np.maximum(least * SLOWER_FACTOR, least + SLOWER_SECONDS)
        slow[slow] = took[slow] >= enough - _ROUNDING
        notable = np.concatenate(
            (
                now[among(new.statuses.array[ours], BAD) | slow],
                before[among(old.statuses.array[theirs], BAD)],
                _on_one_side(now, before),
            )
        )
        ours, theirs = ours[np.isin(now, notable)], theirs[np.isin(before, notable)]
    return _by_key(new, ours), _by_key(old, theirs)


def _least_of_each(
    wanted: NDArray[np.int64], keys: NDArray[np.int64], seconds: NDArray[np.float32]
) -> NDArray[np.float32]:
    """For a key that is not there, any value: it is notable anyway."""
    if not (len(wanted) and len(keys)):
        return np.zeros(len(wanted), np.float32)
    order = np.lexsort((seconds, keys))
    least: NDArray[np.float32] = seconds[order].take(keys[order].searchsorted(wanted), mode="clip")
    return least


def _on_one_side(one: NDArray[np.int64], other: NDArray[np.int64]) -> NDArray[np.int64]:
    sides = [np.sort(one), np.sort(other)]
    one, other = (side[np.diff(side, prepend=side[:1] - 1) != 0] for side in sides)  # each once
    return np.setxor1d(one, other, assume_unique=True)


def _hashes(tree: Tree, tests: NDArray[np.intp]) -> NDArray[np.int64]:
    parents = tree.parents.array[tests]
    contexts = np.zeros(tree.size, np.int64)
    for parent in distinct(parents):
        contexts[parent] = hash(_context(tree, parent, Kind.FILE))
    hashes = name_hashes(tree, tests)
    hashes ^= contexts[parents]
    return hashes


def _context(tree: Tree, parent: int, around: Kind) -> tuple[str, str | None]:
    outer = tree.enclosing(parent, around)
    name = "" if outer is None else lasting_name(tree.name(outer))
    return name, tree.inherited(tree.backends, parent)


def _by_key(tree: Tree, members: NDArray[np.intp]) -> _ByKey:
    context = cache(partial(_context, tree))
    found: _ByKey = {}
    for group in members.tolist():
        around = Kind.FILE if tree.kind(group) is Kind.TEST else Kind.JOB
        key = lasting_name(tree.name(group)), *context(tree.parent(group), around)
        found.setdefault(key, []).append(group)
    return found


def _unnamed_passes(query: Query) -> bool:
    return query.tree.counts(ROOT)[Status.PASSED] > Query(query.log).shown_counts()[Status.PASSED]


def against(query: Query, kind: Kind) -> tuple[Changes, Query]:
    """The changes since the query's baseline, and the query that its old groups belong to."""
    assert query.baseline
    old = Query(query.baseline.log, query.filter._replace(only_new=False))
    return compare(query, old, kind), old
