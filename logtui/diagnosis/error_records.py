"""Error records, in JSON Lines, after which their rank kept logging."""

from collections import Counter

import numpy as np

from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree

# Programs log errors and carry on. One proves a failure only if its rank says no more than this
# many lines afterwards, which leaves room for "shutting down".
MAX_LINES_AFTER_FATAL = 3
# Enough for each of 4,096 ranks to be heard from many times.
MAX_LINES_AFTER = 200_000


def without_survived_records(tree: Tree) -> list[FailureLine]:
    """The tree's candidates, where the last record of a rank that then fell silent is a proof."""
    to_come = Counter(_source(tree, failure) for failure in tree.candidates if _is_open(failure))
    kept = []
    for failure in tree.candidates:
        if not _is_open(failure):
            kept.append(failure)
            continue
        source = _source(tree, failure)
        to_come[source] -= 1
        said = _lines_after(tree, failure.line, tree.stops.get(source, len(tree.lines)))
        final = said - to_come[source] <= MAX_LINES_AFTER_FATAL
        if final or tree.speakers.rank_of_line(failure.line) == NO_RANK:
            kept.append(failure._replace(proof=final and not to_come[source]))
    return kept


def _is_open(failure: FailureLine) -> bool:
    return failure.kind == kinds.ERROR_RECORD and not failure.proof


def _source(tree: Tree, failure: FailureLine) -> int:
    return tree.enclosing(tree.owner(failure.line), Kind.SOURCE) or ROOT


def _lines_after(tree: Tree, line: int, stop: int) -> int:
    """How many more the same rank printed."""
    speakers = tree.speakers
    later = speakers.of_line.array[line + 1 : min(stop, line + MAX_LINES_AFTER)]
    return int(np.count_nonzero(speakers.rank_by_speaker()[later] == speakers.rank_of_line(line)))
