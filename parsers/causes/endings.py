"""Whether a log that has no verdict of its own, such as a bare `make`, ends in failure."""

from collections import defaultdict

from logtui.model.failure import Failure
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.causes.builds import COMPILE_ERROR, GAVE_UP, LINK_ERROR
from logtui.parsers.causes.evidence import recovers
from logtui.parsers.causes.places import Places

# What tools print after giving up: advice, statistics, the rest of a parallel build.
LAST_LINES = 100

_BUILD_KINDS = (COMPILE_ERROR, LINK_ERROR, GAVE_UP)


def last_words(tree: Tree, places: Places, failures: list[Failure]) -> list[Failure]:
    """For each source that ends in a failed build, the last line that says so."""
    by_source: defaultdict[int, list[Failure]] = defaultdict(list)
    for failure in failures:
        if failure.kind in _BUILD_KINDS and places[failure.group].test is None:
            by_source[tree.lines.locate(failure.line)[0]].append(failure)
    return [found[-1] for found in by_source.values() if _is_final(tree, found)]


def _is_final(tree: Tree, found: list[Failure]) -> bool:
    last = found[-1]
    source = tree.enclosing(tree.owner(last.line), Kind.SOURCE) or 0
    stop = tree.stops.get(source, len(tree.lines))
    passed = tree.statuses.array[: tree.size] == Status.PASSED
    starts = tree.firsts.array[: tree.size][passed]
    if ((starts > last.line) & (starts < stop)).any():
        return False
    if any(map(recovers, tree.lines.texts(max(last.line, stop - LAST_LINES), stop))):
        return False
    kinds = {failure.kind for failure in found}
    confirmed = GAVE_UP in kinds and len(kinds) > 1
    after = tree.lines.locate(stop - 1)[1] - tree.lines.locate(last.line)[1]
    return confirmed or after <= LAST_LINES
