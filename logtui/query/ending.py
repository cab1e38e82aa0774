"""How a log with no failure came out: the line that tells, or why none can."""

from collections.abc import Set

from logtui.model.failure import FailureLine
from logtui.model.status import Kind, Verdict
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy
from logtui.query.query import Query

# The steps that CI systems add after a job's own.
_CLEAN_UP = lazy(
    r"(?i)post[ -]|complete job|stop containers|finalize job|clean(?:ing |)-?up|uploading artifacts"
    r"|run (?:actions/(?:upload-|cache)|codecov/)|saving cache"
    r"|store build cache|cache\.\d|after_|declarative: post"
)
_LINES_LOOKED_AT = 200


def doubts(tree: Tree) -> dict[int, str]:
    """The groups of which the log cannot tell whether they failed, and why not."""
    return {group: why for group, why in tree.doubts.items() if tree.in_doubt(group)}


def why_unknown(tree: Tree) -> list[str]:
    return list(doubts(tree).values()) or ["nothing says whether the job passed or failed"]


def last_error(tree: Tree, groups: Set[int]) -> FailureLine | None:
    """The last one that may or may not have failed one of these groups."""
    errors = (each for each in reversed(tree.candidates) if groups and each.proof)
    return next((e for e in errors if not groups.isdisjoint(tree.path(tree.owner(e.line)))), None)


def result_line(query: Query) -> int:
    """The last line; in a job that passed, that of the last step with tests, or else with work."""
    tree = query.tree
    if query.verdict is Verdict.UNKNOWN and (error := last_error(tree, doubts(tree).keys())):
        return error.line
    start, stop = 0, len(tree.lines)
    if query.verdict is Verdict.PASSED:
        steps = [s for s in tree.of_kind(Kind.STEP).tolist() if not _CLEAN_UP.match(tree.name(s))]
        if steps := [step for step in steps if any(tree.counts(step))] or steps:
            start, stop = tree.span(max(steps, key=tree.first))
    near = reversed(range(max(start, stop - _LINES_LOOKED_AT), stop))
    return next((line for line in near if tree.lines.text(line).strip()), max(stop - 1, 0))
