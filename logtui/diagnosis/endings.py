"""Whether a log that has no verdict of its own, such as a bare `make`, ends in failure."""

from collections import defaultdict

from logtui.diagnosis.evidence import MAX_READ, read
from logtui.diagnosis.places import Places
from logtui.diagnosis.recovered.commands import is_final
from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.model.tree import Tree

# A log that stops has failed if one of its last lines has this much evidence of an error.
CUT_OFF_LINES, ERROR_POINTS = 30, 4.5

_BUILD_KINDS = (kinds.COMPILE_ERROR, kinds.LINK_ERROR, kinds.GAVE_UP)


def fail_cut_off_groups(tree: Tree) -> None:
    for group, stop in tree.unjudged.items():
        start = max(tree.first(group), stop - CUT_OFF_LINES)
        readings = (read(text[:MAX_READ]) for text in tree.lines.texts(start, stop))
        if any(reading and reading.points >= ERROR_POINTS for reading in readings):
            for around in tree.path(group):
                if around == group or tree.status(around) is Status.PASSED:
                    tree.set_status(around, Status.FAILED)


def final_build_errors(
    tree: Tree, places: Places, failures: list[FailureLine]
) -> list[FailureLine]:
    """For each source that ends in a failed build, the last line that says so."""
    by_source: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in failures:
        if failure.kind in _BUILD_KINDS and places[failure.group].test is None:
            by_source[tree.lines.locate(failure.line)[0]].append(failure)
    return [found[-1] for found in by_source.values() if is_final(tree, found)]
