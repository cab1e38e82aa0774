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
    kept = []
    later: Counter[int] = Counter()  # such records, by source
    for failure in reversed(tree.candidates):
        if failure.kind == kinds.ERROR_RECORD and not failure.proof:
            source = tree.enclosing(tree.owner(failure.line), Kind.SOURCE) or ROOT
            said = _lines_after(tree, failure.line, tree.stops.get(source, len(tree.lines)))
            final = said - later[source] <= MAX_LINES_AFTER_FATAL
            failure = failure._replace(proof=final and not later[source])
            later[source] += 1
            if not final and tree.speakers.rank_of_line(failure.line) != NO_RANK:
                continue
        kept.append(failure)
    return kept[::-1]


def _lines_after(tree: Tree, line: int, stop: int) -> int:
    """How many more the same rank printed."""
    speakers = tree.speakers
    later = speakers.of_line.array[line + 1 : min(stop, line + MAX_LINES_AFTER)]
    return int(np.count_nonzero(speakers.rank_by_speaker()[later] == speakers.rank_of_line(line)))
