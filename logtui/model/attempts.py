"""One start of a job that was restarted or requeued, and its group in the tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logtui.model.failure import FailureLine
from logtui.model.slicing import paced
from logtui.model.status import Kind, Status, Verdict
from logtui.model.tree import Tree

_STATUSES = {Verdict.FAILED: Status.FAILED, Verdict.PASSED: Status.PASSED}


class AttemptResult(NamedTuple):
    verdict: Verdict
    lines: range  # in the source that shows its restart, or else in the first of its own sources
    step: int | None = None  # the last that it reached
    step_line: int | None = None
    failure: FailureLine | None = None  # what ended it
    parent: int | None = None  # the group that holds its lines, if it shares that with the others


def add_groups(tree: Tree, attempts: Sequence[AttemptResult]) -> None:
    """Give each attempt a group, inside which its tracebacks and other folds then lie."""
    for number, attempt in enumerate(paced(attempts), 1):
        parent, start, stop = attempt.parent, attempt.lines.start, attempt.lines.stop
        if parent is None:
            continue
        inner = tree.children(parent)
        inner = inner[(tree.firsts.array[inner] >= start) & (tree.firsts.array[inner] < stop)]
        status = _STATUSES.get(attempt.verdict, Status.NONE)
        group = tree.add(Kind.ATTEMPT, parent, start, f"attempt {number}", status)
        tree.give_each(np.flatnonzero(tree.owners.array[start:stop] == parent) + start, group)
        for each in paced(inner.tolist()):
            tree.move(each, group)
        reached = "" if attempt.step is None else f"step {attempt.step:,}"
        ending = attempt.failure.message if attempt.failure else ""
        tree.set_note(group, " · ".join(filter(None, [reached, ending])))
