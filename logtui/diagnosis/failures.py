"""The list of a failed job's failures: its cause, the next different reasons, and then the rest."""

from collections.abc import Iterator

from logtui.diagnosis import cause
from logtui.diagnosis.hints import with_hint
from logtui.diagnosis.known_failures import deferred_tests, known_failures
from logtui.diagnosis.places import Places, innermost, with_outer
from logtui.diagnosis.sameness import Sameness
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced, paced_sort
from logtui.model.speakers import NO_RANK
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.blocks.block import read_block
from logtui.parsers.errors.blocks.messages import led_to
from logtui.parsers.errors.blocks.wordings import passes_on
from logtui.parsers.text.patterns import lazy

# All of this runs again after each append to a live log. So only the first failures are read with
# the lines under them, and only the very first have their own output searched.
MAX_READ, MAX_SEARCHED = 500, 30
# A test's own output is searched this far back, and a rank's for what its child process printed.
OWN_LINES, CHILDS_LINES = 2000, 150

_ONLY_A_RESULT = lazy(r": (?:[Ff]ailed|error|crashed)$")
_LISTED_ONCE = (kinds.COMPILE_ERROR, kinds.LINK_ERROR, kinds.DIAGNOSTIC, kinds.ANNOTATION)


def list_failures(
    places: Places,
    failed: list[int],
    bad: list[int],
    standing: list[FailureLine],
    reported: list[FailureLine],
) -> list[FailureLine]:
    """`failed` are the parts that fail the job, and `bad` all that have a bad status.

    `reported` is all that parsers found, and `standing` what the job did not survive of that.
    """
    tree = places.tree
    units = innermost(tree, [places[group].unit for group in failed])
    failures = known_failures(places, units, bad, standing)
    deferred = deferred_tests(places, units, bad, reported)
    chosen, of_other_steps, findings = cause.choose(places, units, failures + deferred[:1])
    failures += findings
    if chosen and places[chosen[0].group].excused:
        failures = deferred + failures
    else:
        chosen = [failure for failure in chosen if not places[failure.group].excused]
    read = [_with_its_block(tree, failure) for failure in failures[:MAX_READ]]
    rest = read + failures[MAX_READ:] + of_other_steps
    if chosen:
        chosen[1:] = (_as_follower(places, rival) for rival in chosen[1:])
        rest = [_as_follower(places, failure) for failure in paced(rest)]
    rest = paced_sort(chosen[1:] + rest, lambda failure: failure.role.order)
    listed = list(_each_once(places, chosen[:1] + rest))
    listed[:MAX_SEARCHED] = [_with_own_reason(places, f) for f in listed[:MAX_SEARCHED]]
    listed[:MAX_READ] = map(with_hint, _different_first(tree, listed[:MAX_READ]))
    return listed


def _with_its_block(tree: Tree, failure: FailureLine) -> FailureLine:
    if failure.table or failure.role is Role.WRAPPER or failure.weight >= weights.CONFIGURED:
        return failure
    block = read_block(tree, failure)
    return failure._replace(line=block.line, message=block.message)


def _as_follower(places: Places, failure: FailureLine) -> FailureLine:
    """Beside a cause, being stopped only follows, and a child's exit status only passes it on."""
    if failure.role is not Role.CAUSE or places[failure.group].test is not None:
        return failure
    if failure.kind == kinds.CANCELLED:
        return failure._replace(role=Role.SYMPTOM)
    general = failure.kind in (kinds.EXCEPTION, kinds.ANNOTATION) and not failure.ranks
    if general and passes_on(failure.message):
        return failure._replace(role=Role.WRAPPER)
    return failure


def _each_once(places: Places, failures: list[FailureLine]) -> Iterator[FailureLine]:
    """One failure for each test, line and repeated message, and one wrapper for each step."""
    tree = places.tree
    wrappers = sorted((f for f in failures if f.role is Role.WRAPPER), key=lambda f: f.line)
    outermost = {places[failure.group].unit: failure for failure in wrappers}
    around_steps = with_outer(tree, map(tree.parent, outermost))
    explained: set[int] = set()
    seen: set[object] = set()
    for failure in paced(failures):
        group = failure.group or ROOT
        unit, test, _, _ = places[group]
        keys: set[object] = {failure.line} if test is None else {("test", test)}
        if failure.table:  # one line can hold several mismatches
            keys = {(failure.line, failure.table)}
        elif failure.kind in _LISTED_ONCE and test is None:
            # Rust and Ruff give the place on the next line.
            below = "".join(tree.lines.texts(failure.line + 1, failure.line + 2))
            keys.add((unit, failure.message, below.partition("--> ")[2]))
        elif failure.role is Role.WRAPPER and test is None and group in explained:
            repeats = failure is not outermost[unit] or unit in around_steps
            if repeats or failure.kind == kinds.FAILED:
                continue
            keys = set()
        if seen.isdisjoint(keys):
            seen |= keys | {failure.line}
            explained |= with_outer(tree, [group])
            yield failure


def _with_own_reason(places: Places, failure: FailureLine) -> FailureLine:
    """A test, a test file or a rank may only say that something failed, which has printed why."""
    tree, (unit, test, _, _) = places.tree, places[failure.group]
    group = failure.group if failure.weight == weights.FAILED_FILE else test
    only_a_result = failure.weight == weights.FAILED_FILE or _ONLY_A_RESULT.search(failure.message)
    if not only_a_result and not passes_on(failure.message):
        return failure
    if group is not None:
        lines = range(*tree.span(group))[-OWN_LINES:]
    elif failure.role is Role.CAUSE and failure.kind == kinds.EXCEPTION:
        group, lines = unit, range(failure.line - CHILDS_LINES, failure.line)
    else:
        return failure

    def may_be_its(line: int) -> bool:
        """Not the source that its traceback quotes, nor what other ranks said."""
        quoted = line < failure.line and tree.lines.text(line).startswith(("    ", ">   "))
        rank = tree.speakers.rank_of_line(line)
        theirs = bool(failure.ranks) and rank not in (NO_RANK, *failure.ranks)
        return not theirs and (bool(only_a_result) or not quoted)

    found = cause.reason_within(places, group, lines, may_be_its)
    if found is None or found.line == failure.line or found.message in failure.message:
        return failure
    if not only_a_result:
        found = found._replace(message=led_to(found.message, failure.message), kind=failure.kind)
    return failure._replace(
        line=found.line, message=found.message, kind=found.kind, evidence=found.evidence, guess=True
    )


def _different_first(tree: Tree, failures: list[FailureLine]) -> list[FailureLine]:
    """Copies of a reason wait until the first few places are filled with different ones."""
    firsts: dict[object, int] = {}
    for index, key in enumerate(Sameness().keys(tree, failures)):
        if len(firsts) <= cause.RIVALS and (not index or failures[index].role is Role.CAUSE):
            firsts.setdefault(key, index)
    leading = list(firsts.values())
    return [failures[i] for i in leading] + [f for i, f in enumerate(failures) if i not in leading]
