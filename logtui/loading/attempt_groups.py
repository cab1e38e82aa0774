"""Gives each attempt of a restarted job a group. Only the diagnosis knows where they begin."""

from bisect import bisect_right
from collections import defaultdict

import numpy as np

from logtui.model.failure import FailureLine
from logtui.model.outcome import AttemptResult, Outcome
from logtui.model.slicing import paced
from logtui.model.status import Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree

_STATUSES = {Verdict.FAILED: Status.FAILED, Verdict.PASSED: Status.PASSED}


def with_attempt_groups(tree: Tree, outcome: Outcome) -> Outcome:
    """Adds them to the tree. The outcome's failures follow their lines."""
    numbered = [(n, each) for n, each in enumerate(outcome.attempts, 1) if each.parent is not None]
    if not numbered:
        return outcome
    parent = numbered[0][1].parent or ROOT
    starts = [attempt.lines.start for _, attempt in numbered]
    inner = tree.children(parent).tolist()
    groups = [_add(tree, parent, number, attempt) for number, attempt in paced(numbered)]

    def attempt_at(line: int) -> int:
        return groups[max(bisect_right(starts, line) - 1, 0)]

    for group in paced(inner):
        tree.move(group, attempt_at(tree.first(group)))
        if tree.kind(group) is Kind.ALIKE:
            shares = defaultdict(list)
            blocks = tree.children(group).tolist()
            for member in paced(blocks or tree.own_lines(group).tolist()):
                shares[attempt_at(tree.first(member) if blocks else member)].append(member)
            shares.pop(tree.parent(group), None)
            for attempt, members in shares.items():
                _take_over(tree, group, attempt, members, are_blocks=bool(blocks))

    def placed(failure: FailureLine) -> FailureLine:
        moved = tree.kind(failure.group or ROOT) is Kind.ALIKE
        return failure._replace(group=tree.owner(failure.line)) if moved else failure

    return outcome._replace(failures=tuple(map(placed, paced(outcome.failures))))


def _add(tree: Tree, parent: int, number: int, attempt: AttemptResult) -> int:
    start, stop = attempt.lines.start, attempt.lines.stop
    status = _STATUSES.get(attempt.verdict, Status.NONE)
    group = tree.add(Kind.ATTEMPT, parent, start, f"attempt {number}", status)
    tree.give_each(np.flatnonzero(tree.owners.array[start:stop] == parent) + start, group)
    reached = "" if attempt.step is None else f"step {attempt.step:,}"
    ending = attempt.failure.message if attempt.failure else ""
    tree.set_note(group, " · ".join(filter(None, [reached, ending])))
    return group


def _take_over(tree: Tree, alike: int, attempt: int, members: list[int], are_blocks: bool) -> None:
    """A fold of identical blocks or lines leaves to each attempt those that it printed."""
    fold = attempt
    if len(members) > 1:
        first = tree.first(members[0]) if are_blocks else members[0]
        fold = tree.add(Kind.ALIKE, attempt, first, tree.name(alike))
    if are_blocks:
        for block in paced(members):
            tree.move(block, fold)
    else:
        tree.give_each(np.array(members, np.intp), fold)
