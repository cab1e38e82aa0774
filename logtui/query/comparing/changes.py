"""What differs between the tests, or the steps, of two runs."""

from collections import defaultdict, deque
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among, distinct
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.likeness import lasting_name
from logtui.parsers.text.patterns import lazy
from logtui.query import groups, wording
from logtui.query.comparing.baseline import Baseline
from logtui.query.comparing.counted_passes import CountedPasses, shared_job
from logtui.query.query import Query

# Run times wobble, so "slower" takes both a factor and a margin.
SLOWER_FACTOR = 1.5
SLOWER_SECONDS = 1.0
_ROUNDING = 0.01  # durations are stored less exactly than they are compared
_WENT_WELL = (Status.NONE, Status.PASSED, Status.FLAKY, Status.XPASSED)
# For each line, the id that it starts with, after any stamp; or nothing.
_ID = lazy(rb"(?m)^(?:\d[\d:.TZ-]{19,40}+ )?+(?:([\w./-]++::[!-~]++) )?+.*+\n")

_Hashes = NDArray[np.int64]
_ByKey = dict[tuple[str, str, str | None], list[int]]  # name, file or job, backend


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
    changes: ChangesByKind = {what: [] for what in Change}
    for what, each in _changes(new, old, new.baseline, kind):
        if each.side.selection is None or each.side.selection.has_group(each.group):
            changes[what].append(each)
    return changes


def _changes(
    new: Query, old: Query, baseline: Baseline, kind: Kind
) -> Iterator[tuple[Change, Changed]]:
    counts = CountedPasses(new, old)
    ours, theirs = _to_compare(new.tree, old.tree, kind)
    # What one log lacks was added or removed only if that log names all that there are.
    same_tests = baseline.same_tests
    old_is_whole = kind is not Kind.TEST or (same_tests and not _has_unnamed_passes(old))
    new_is_whole = _names_all(new, kind, counts) and (same_tests or kind is not Kind.TEST)
    for key in ours | theirs:
        now, before = ours.get(key, []), theirs.get(key, [])
        twins = _pair_up(new, now, old, before)
        for group in now:
            twin = twins.get(group, before[-1] if before else None)
            if new.status(group) in BAD:
                was_bad = twin is not None and old.status(twin) in BAD
                yield Change.STILL_FAILING if was_bad else Change.NEWLY_FAILING, Changed(new, group)
            elif group in twins and old.status(twins[group]) in BAD:
                went_well = new.status(group) in _WENT_WELL
                yield Change.FIXED if went_well else Change.NOT_RUN, Changed(new, group)
            if twin is None and old_is_whole:
                yield Change.ADDED, Changed(new, group)
            elif twin is not None and (times := _slowdown(new, group, old, twin)):
                yield Change.SLOWER, Changed(new, group, times)
        for gone in sorted(set(before) - set(twins.values())):
            if old.status(gone) in BAD:
                passed = kind is Kind.TEST and counts.prove_a_pass(gone)
                yield Change.FIXED if passed else Change.NOT_RUN, Changed(old, gone)
            elif new_is_whole and not now:
                yield Change.REMOVED, Changed(old, gone)


def _names_all(query: Query, kind: Kind, counts: CountedPasses) -> bool:
    """A job that failed or was cut off may never have reached its later steps and tests."""
    if kind is not Kind.TEST:
        return query.verdict is Verdict.PASSED
    is_cut_off = query.verdict is Verdict.INCOMPLETE or counts.new.stopped_early()
    return not is_cut_off and not _has_unnamed_passes(query)


def _pair_up(new: Query, now: list[int], old: Query, before: list[int]) -> dict[int, int]:
    """Pairs namesakes in order. In a job that both runs have, they pair only with each other."""
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for group in before:
        waiting[shared_job(old, group, new)].append(group)
    queues = ((group, waiting[shared_job(new, group, old)]) for group in now)
    return {group: queue.popleft() for group, queue in queues if queue}


def _slowdown(new: Query, group: int, old: Query, twin: int) -> str:
    now, then = groups.duration(new.tree, group), groups.duration(old.tree, twin)
    if now and then is not None and now >= max(then * SLOWER_FACTOR, then + SLOWER_SECONDS):
        return f"{wording.span(then)} → {wording.span(now)}"
    return ""


def _to_compare(new: Tree, old: Tree, kind: Kind) -> tuple[_ByKey, _ByKey]:
    """Without the many tests that both logs have, and that neither failed nor slowed down."""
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
    return _by_key(new, ours), _by_key(old, theirs)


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


def _by_key(tree: Tree, members: NDArray[np.intp]) -> _ByKey:
    context = cache(partial(_context, tree))
    found: _ByKey = {}
    for group in members.tolist():
        around = Kind.FILE if tree.kind(group) is Kind.TEST else Kind.JOB
        key = lasting_name(tree.name(group)), *context(tree.parent(group), around)
        found.setdefault(key, []).append(group)
    return found


def _has_unnamed_passes(query: Query) -> bool:
    return query.tree.counts(ROOT)[Status.PASSED] > Query(query.log).shown_counts()[Status.PASSED]
