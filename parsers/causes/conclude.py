"""Decides the verdict, and which candidate failures count and in what order."""

import numpy as np

from logtui.model.failure import Failure, Role
from logtui.model.outcome import Outcome
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.blame.judge import judge

_ROLE_ORDER = {Role.CAUSE: 0, Role.SYMPTOM: 1, Role.WRAPPER: 2}
_NOT_EXCUSED = BAD | {Status.NONE, Status.UNFINISHED}


def conclude(tree: Tree) -> Outcome:
    failures = [
        failure._replace(group=group)
        for failure in tree.candidates
        if not excused(tree, group := group_of(tree, failure))
    ]
    failures = judge(tree, failures)
    bad = [group for group in _with_status(tree, BAD) if not excused(tree, group)]
    if not bad and not any(failure.proof for failure in failures):
        return Outcome(_quiet_verdict(tree))
    failures += _unexplained(tree, bad, failures)
    failures.sort(key=lambda failure: (_ROLE_ORDER[failure.role], -failure.weight, failure.line))
    return Outcome(Verdict.FAILED, tuple(_one_for_each_test(tree, failures)))


def group_of(tree: Tree, failure: Failure) -> int:
    return tree.owner(failure.line) if failure.group is None else failure.group


def excused(tree: Tree, group: int) -> bool:
    """Whether the log says that this group, or one around it, came out well."""
    return any(tree.status(g) not in _NOT_EXCUSED for g in tree.path(group))


def _with_status(tree: Tree, statuses: frozenset[Status]) -> list[int]:
    found = np.isin(tree.statuses.array[: tree.size], list(statuses), kind="table")
    return np.flatnonzero(found).tolist()


def _quiet_verdict(tree: Tree) -> Verdict:
    unfinished = _with_status(tree, frozenset({Status.UNFINISHED}))
    if any(not excused(tree, group) for group in unfinished):
        return Verdict.INCOMPLETE
    passed = tree.statuses.array[: tree.size] == Status.PASSED
    ended = (passed & (tree.kinds.array[: tree.size] < Kind.TEST)).any()
    return Verdict.PASSED if ended else Verdict.UNKNOWN


def _unexplained(tree: Tree, bad: list[int], failures: list[Failure]) -> list[Failure]:
    """A failure for each failed test or container in which no parser found a reason."""
    explained = {g for failure in failures for g in tree.path(failure.group or ROOT)}
    added = []
    for group in reversed(bad):
        if group not in explained and tree.kind(group) is not Kind.ATTEMPT:
            explained.update(tree.path(group))
            message = f"{tree.name(group)}: {tree.status(group).label}"
            role = Role.CAUSE if tree.kind(group) is Kind.TEST else Role.WRAPPER
            added.append(Failure(tree.first(group), message, "failed", role, 40, True, group))
    return added


def _one_for_each_test(tree: Tree, ranked: list[Failure]) -> list[Failure]:
    seen = set()
    kept = []
    for failure in ranked:
        test = tree.enclosing(failure.group or ROOT, Kind.TEST)
        if test is None or test not in seen:
            seen.add(test)
            kept.append(failure)
    return kept
