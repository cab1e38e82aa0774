"""The line that tells how a log with no failure came out."""

from logtui.model.status import Kind, Verdict
from logtui.parsers.text.patterns import lazy
from logtui.query.query import Query

# The steps that CI systems add after a job's own.
_CLEAN_UP = lazy(
    r"(?i)post[ -]|complete job|stop containers|finalize job|clean(?:ing |)-?up|uploading artifacts"
    r"|run (?:actions/(?:upload-|cache)|codecov/)|saving cache"
    r"|store build cache|cache\.\d|after_|declarative: post"
)
_LINES_LOOKED_AT = 200


def result_line(query: Query) -> int:
    """The last line; in a job that passed, that of the last step with tests, or else with work."""
    tree = query.tree
    if query.verdict is Verdict.UNKNOWN:  # an error that may or may not have failed the job
        for failure in reversed(tree.candidates if tree.doubts else ()):
            if failure.proof and any(map(tree.in_doubt, tree.path(tree.owner(failure.line)))):
                return failure.line
    start, stop = 0, len(tree.lines)
    if query.verdict is Verdict.PASSED:
        steps = [s for s in tree.of_kind(Kind.STEP).tolist() if not _CLEAN_UP.match(tree.name(s))]
        if steps := [step for step in steps if any(tree.counts(step))] or steps:
            start, stop = tree.span(max(steps, key=tree.first))
    near = reversed(range(max(start, stop - _LINES_LOOKED_AT), stop))
    return next((line for line in near if tree.lines.text(line).strip()), max(stop - 1, 0))
