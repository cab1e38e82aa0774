"""What differs between the tests, or the steps, of two runs."""

from collections import defaultdict, deque
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among, distinct
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import Tree
from logtui.parsers.text.likeness import lasting_name
from logtui.parsers.text.patterns import lazy
from logtui.query import groups, wording
from logtui.query.comparing.sides import Side
from logtui.query.query import Query

# Run times wobble, so "slower" takes both a factor and a margin.
SLOWER_FACTOR = 1.5
SLOWER_SECONDS = 1.0
_ROUNDING = 0.01  # durations are stored less exactly than they are compared
_WENT_WELL = (Status.NONE, Status.PASSED, Status.FLAKY, Status.XPASSED)
# For each line, the id that it starts with, after any stamp; or nothing.
_ID = lazy(rb"(?m)^(?:\d[\d:.TZ-]{19,40}+ )?+(?:([\w./-]++::[!-~]++) )?+.*+\n")

_Hashes = NDArray[np.int64]


class Change(StrEnum):
    """The weightiest first."""

    NEWLY_FAILING = "Newly failing"
    STILL_FAILING = "Still failing"
    FIXED = "Fixed"
    NOT_RUN = "Not run"  # it failed before, and no result is seen now
    ADDED = "Added"
    REMOVED = "Removed"
    SLOWER = "Slower"


class Changed(NamedTuple):
    side: Query  # the old log's, where the new one does not name it
    group: int
    times: str = ""  # "1.0s → 9.5s", if it is slower


ChangesByKind = dict[Change, list[Changed]]


def against(new: Query, kind: Kind) -> ChangesByKind:
    """The changes since the query's baseline, as far as they pass its filter."""
    assert new.baseline
    old = Query(new.baseline.log, new.filter._replace(only_new=False))
    ours, theirs = Side(new, old), Side(old, new)
    changes: ChangesByKind = {what: [] for what in Change}

    def add(what: Change, side: Query, group: int, times: str = "") -> None:
        if side.selection is None or side.selection.has_group(group):
            changes[what].append(Changed(side, group, times))

    # What one log lacks was added or removed only if that log names all that there are. A job
    # that failed or was cut off may never have reached its later steps and tests.
    old_is_whole, new_is_whole = True, new.verdict is Verdict.PASSED
    if kind is Kind.TEST:
        is_cut_off = new.verdict is Verdict.INCOMPLETE or ours.stopped_early()
        old_is_whole = new.baseline.same_tests and not theirs.has_unnamed_passes()
        new_is_whole = new.baseline.same_tests and not (is_cut_off or ours.has_unnamed_passes())
    for now, before in _namesakes(new.tree, old.tree, kind):
        twins = _pair_up(ours, now, theirs, before)
        for group in now:
            twin = twins.get(group, before[-1] if before else None)
            if new.status(group) in BAD:
                was_bad = twin is not None and old.status(twin) in BAD
                add(Change.STILL_FAILING if was_bad else Change.NEWLY_FAILING, new, group)
            elif group in twins and old.status(twins[group]) in BAD:
                add(Change.FIXED if new.status(group) in _WENT_WELL else Change.NOT_RUN, new, group)
            if twin is None and old_is_whole:
                add(Change.ADDED, new, group)
            elif twin is not None and (times := _slowdown(new, group, old, twin)):
                add(Change.SLOWER, new, group, times)
        for gone in sorted(set(before) - set(twins.values())):
            if old.status(gone) in BAD:
                passed = kind is Kind.TEST and ours.counts_as_passed(theirs, gone)
                add(Change.FIXED if passed else Change.NOT_RUN, old, gone)
            elif new_is_whole and not now:
                add(Change.REMOVED, old, gone)
    return changes


def _pair_up(new: Side, now: list[int], old: Side, before: list[int]) -> dict[int, int]:
    """Pairs namesakes in order. In a job that both runs have, they pair only with each other."""
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for group in before:
        waiting[old.job(group)].append(group)
    return {group: queue.popleft() for group in now if (queue := waiting[new.job(group)])}


def _slowdown(new: Query, group: int, old: Query, twin: int) -> str:
    now, then = groups.duration(new.tree, group), groups.duration(old.tree, twin)
    if now and then is not None and now >= max(then * SLOWER_FACTOR, then + SLOWER_SECONDS):
        return f"{wording.span(then)} → {wording.span(now)}"
    return ""


def _namesakes(new: Tree, old: Tree, kind: Kind) -> Iterable[tuple[list[int], list[int]]]:
    """Each run's, without the many tests that both have and that neither failed nor slowed."""
    ours, theirs = new.of_kind(kind), old.of_kind(kind)
    if kind is Kind.TEST:
        now, before = _hashes(new, ours), _hashes(old, theirs)
        slower = _may_be_slower(now, new.durations.array[ours], before, old.durations.array[theirs])
        notable = np.concatenate(
            (
                now[among(new.statuses.array[ours], BAD) | slower | ~np.isin(now, before)],
                before[among(old.statuses.array[theirs], BAD) | ~np.isin(before, now)],
            )
        )
        ours, theirs = ours[np.isin(now, notable)], theirs[np.isin(before, notable)]
    context, around = cache(_context), Kind.FILE if kind is Kind.TEST else Kind.JOB
    found: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (tree, members) in enumerate(((new, ours), (old, theirs))):
        for group in members.tolist():
            key = lasting_name(tree.name(group)), context(tree, tree.parent(group), around)
            found[key][side].append(group)
    return found.values()


def _may_be_slower(
    now: _Hashes, took: NDArray[np.float32], before: _Hashes, then: NDArray[np.float32]
) -> NDArray[np.bool_]:
    """Than the quickest of its namesakes. Of a test that has none, the answer means nothing."""
    slow: NDArray[np.bool_] = took >= SLOWER_SECONDS - _ROUNDING
    if slow.any() and len(before):
        order = np.lexsort((then, before))
        least = then[order].take(before[order].searchsorted(now[slow]), mode="clip")
        enough = np.maximum(least * SLOWER_FACTOR, least + SLOWER_SECONDS)
        slow[slow] = took[slow] >= enough - _ROUNDING
    return slow


def _hashes(tree: Tree, tests: NDArray[np.intp]) -> _Hashes:
    parents = tree.parents.array[tests]
    contexts = np.zeros(tree.size, np.int64)
    for parent in distinct(parents):
        contexts[parent] = hash(_context(tree, parent, Kind.FILE))
    hashes = name_hashes(tree, tests)
    hashes ^= contexts[parents]
    return hashes


def name_hashes(tree: Tree, tests: NDArray[np.intp]) -> _Hashes:
    """Equal for equal names, within one process. In bulk, since a log can name millions."""
    hashes, lines = np.zeros(len(tests), np.int64), tree.lines  # 0 is the hash of no name
    places = np.flatnonzero(tree.named_by_line(tests))
    places = places[np.argsort(tree.firsts.array[tests[places]], kind="stable")]
    firsts = tree.firsts.array[tests[places]]
    done = 0
    while done < len(firsts):
        block = lines.blocks[lines.block_index(int(firsts[done]))]
        inside = slice(done, done := int(firsts.searchsorted(np.int32(block.stop))))
        raws = lines.data(block).split(b"\n")
        if len(raws) == block.size + 1:  # or its text is gone
            named = map(raws.__getitem__, (firsts[inside] - block.first).tolist())
            hashes[places[inside]] = list(map(hash, _ID.findall(b"\n".join([*named, b""]))))
    rest = np.flatnonzero(hashes == 0)
    hashes[rest] = [hash(tree.name(test).encode()) for test in tests[rest].tolist()]
    return hashes


def _context(tree: Tree, parent: int, around: Kind) -> tuple[str, str | None]:
    outer = tree.enclosing(parent, around)
    name = "" if outer is None else lasting_name(tree.name(outer))
    return name, tree.inherited(tree.backends, parent)
