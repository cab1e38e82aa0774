"""The failures that parsers and statuses establish, before anything is scored."""

from logtui.diagnosis.places import Places, innermost, with_outer
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Origin, Role
from logtui.model.slicing import paced, paced_sort
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT, Tree

# After a crash, the other workers may finish a test or two before all falls silent.
LINES_BEFORE_SILENCE = 10
_NO_REASON_YET = "No reason yet: the run has not reached its report."


def known_failures(
    places: Places, units: list[int], bad: list[int], standing: list[FailureLine]
) -> list[FailureLine]:
    """The foremost first. Each failed group has at least one."""
    unexcused = [group for group in bad if not places[group].excused]
    failures = _with_failed_files(places.tree, _with_unexplained(places.tree, unexcused, standing))
    return _in_order(places, units, _with_late_stops(places, failures))


def deferred_tests(
    places: Places, units: list[int], bad: list[int], reported: list[FailureLine]
) -> list[FailureLine]:
    """The failed tests of earlier steps that exited 0: a later step may fail the job over them."""
    if not units or not places.is_step(last := units[-1]):
        return []
    tree = places.tree

    def is_deferred(group: int | None) -> bool:
        step, test, excused, excused_within_step = places[group]
        earlier = tree.parent(step) == tree.parent(last) and tree.first(step) < tree.first(last)
        return excused and earlier and test is not None and not excused_within_step

    tests = [group for group in bad if tree.kind(group) is Kind.TEST and is_deferred(group)]
    found = [f for f in reported if tests and is_deferred(f.group) and f.kind != kinds.SPOTTED]
    why = f"Its own step went on, but “{tree.name(last)[:80]}” then failed the job."
    found = _in_order(places, [], _with_unexplained(tree, tests, found))
    return [failure._replace(evidence=why) for failure in found]


def _with_late_stops(places: Places, failures: list[FailureLine]) -> list[FailureLine]:
    """A cancel or a time limit is not the cause if a failure was the last thing before it."""
    stops = [f.line for f in failures if f.kind in kinds.STOPS and not places[f.group].test]

    def has_failed(failure: FailureLine) -> bool:
        if places[failure.group].test is not None:  # but not the one that the stop cut short
            return failure.kind not in (kinds.FAILED, kinds.INTERRUPTED)
        return failure.kind == kinds.EXCEPTION and failure.origin is Origin.INTERPRETER

    lines = {f.line for f in failures if has_failed(f)} if stops else set()
    late = {at for at in stops if not lines.isdisjoint(range(at - LINES_BEFORE_SILENCE, at))}
    return [f._replace(role=Role.SYMPTOM) if f.line in late else f for f in failures]


def _in_order(places: Places, units: list[int], failures: list[FailureLine]) -> list[FailureLine]:
    """Causes, symptoms, wrappers; then by step, by how their parsers weigh them, and by line."""
    position = {unit: index for index, unit in enumerate(units)}

    def order(failure: FailureLine) -> tuple[int, ...]:
        place = places[failure.group]
        step = position.get(place.unit, len(units)) if places.is_step(place.unit) else 0
        return failure.role.order, step, -failure.weight, failure.line

    return paced_sort(failures, order)


def _with_unexplained(tree: Tree, bad: list[int], failures: list[FailureLine]) -> list[FailureLine]:
    """With one more for each failed test or container in which no parser found one."""
    explained = with_outer(tree, (failure.group or ROOT for failure in failures))
    inner = innermost(tree, [group for group in bad if tree.kind(group) is not Kind.ATTEMPT])
    return failures + [_unexplained(tree, group) for group in inner if group not in explained]


def _unexplained(tree: Tree, group: int) -> FailureLine:
    status = tree.status(group) if tree.status(group) in BAD else Status.FAILED
    message = f"{tree.name(group)}: {status.label}"
    role = Role.CAUSE if tree.kind(group) is Kind.TEST else Role.WRAPPER
    failure = FailureLine(tree.first(group), message, kinds.FAILED, role, weights.NO_REASON)
    run = next((around for around in tree.path(group) if around in tree.runners), ROOT)
    pending = role is Role.CAUSE and tree.status(run) is Status.UNFINISHED
    why = _NO_REASON_YET if pending else "No reason was found."
    return failure._replace(proof=True, group=group, evidence=why)


def _with_failed_files(tree: Tree, failures: list[FailureLine]) -> list[FailureLine]:
    """A test file that failed with nothing failed inside it is a cause of its own."""
    explained = with_outer(tree, (f.group or ROOT for f in failures if f.role is not Role.WRAPPER))
    result = []
    for failure in paced(failures):
        group = failure.group or ROOT
        if tree.kind(group) is Kind.FILE and group not in explained and tree.status(group) in BAD:
            explained.add(group)
            failure = failure._replace(role=Role.CAUSE, weight=weights.FAILED_FILE)
        result.append(failure)
    return result
