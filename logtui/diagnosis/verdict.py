"""Decides one job's verdict, and which candidate failures count and in what order."""

import numpy as np
from numpy.typing import NDArray

from logtui.diagnosis.endings import GUESSED, ending_in_errors, final_build_errors
from logtui.diagnosis.guess import guess, last_output
from logtui.diagnosis.nested.reason import with_reasons
from logtui.diagnosis.own_output import with_own_reasons
from logtui.diagnosis.places import Places
from logtui.diagnosis.ranking import rank
from logtui.diagnosis.ranks.judge import judge
from logtui.diagnosis.ranks.stated_success import states_success
from logtui.diagnosis.recovered.commands import doubt_the_survived
from logtui.model import kinds, weights
from logtui.model.arrays import among
from logtui.model.failure import FailureLine, Role
from logtui.model.outcome import Outcome
from logtui.model.slicing import paced_sort
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.envelope import envelope
from logtui.parsers.text.patterns import lazy

# Each costs a read of thousands of lines, again after every append to a live log.
MAX_GUESSED_UNITS = 8
# A runner's closing words, such as a line on coverage, are no more than this.
MAX_LINES_AFTER_PASS = 20

_NO_REASON_YET = "No reason yet: the run has not reached its report."
_CHILD_FAILED = lazy(
    r"CalledProcessError: |^RuntimeError: \S++(?: \d++/\d++)? failed!|Error: Command failed:$"
)
_ONLY_FAILED = lazy(r"(?i)\W{0,8}(?:\S{1,30} ){1,3}failed[.!]?")
_ABOUT_TESTS = lazy(r"(?i)test|result|outcome|junit|status|fail (?:the |job|build|if)")

# The groups of one job: some of them, or all.
JobGroups = NDArray[np.intp] | slice


def conclude_job(
    tree: Tree,
    places: Places,
    candidates: list[FailureLine],
    groups: JobGroups,
    exit_status: int | None,
) -> Outcome:
    """The candidates are the job's own, and have their `group` filled in."""
    failures = judge(tree, [f for f in candidates if not places[f.group].excused])
    failures = [_as_wrapper(f, places) for f in failures]
    if exit_status:
        last = len(tree.lines) - 1
        message = f"The command exited with {exit_status}."
        source = tree.enclosing(tree.owner(last), Kind.SOURCE)
        failures.append(
            FailureLine(last, message, "exit-status", Role.WRAPPER, weights.EXIT_CODE, True, source)
        )
    all_bad = _with_status(tree, groups, BAD)
    bad = [group for group in all_bad if not places[group].excused]
    proofs = [failure for failure in failures if failure.proof]
    if not bad and not proofs:
        proofs = final_build_errors(tree, places, failures)
    failed = _innermost(tree, [*bad, *(failure.group or ROOT for failure in proofs)])
    guessed = not bad and not proofs
    if guessed:
        quiet = Verdict.PASSED if exit_status == 0 else _quiet_verdict(tree, places, groups)
        if quiet is not Verdict.INCOMPLETE and exit_status is None:
            if any(tree.in_doubt(g) and g in np.arange(tree.size)[groups] for g in tree.doubts):
                return Outcome(Verdict.UNKNOWN)
            failed = ending_in_errors(tree, places, _without_a_verdict(tree, groups), candidates)
        if not failed:
            succeeded = quiet is Verdict.UNKNOWN and states_success(tree, candidates)
            return Outcome(Verdict.PASSED if succeeded else quiet)

    units = _innermost(tree, [places[group].unit for group in failed])
    for unit in units[:MAX_GUESSED_UNITS]:
        failures = doubt_the_survived(tree, places, unit, failures)
    failures += _unexplained(tree, [g for g in bad if tree.kind(g) is Kind.TEST], failures)
    for unit in _without_a_reason(tree, places, units, failures)[:MAX_GUESSED_UNITS]:
        guesses = _guesses(tree, places, unit, failed, failures)
        failures += _deferred_tests(tree, places, unit, all_bad, candidates, guesses) + guesses
    failures = with_own_reasons(tree, places, failures + _unexplained(tree, bad, failures))
    failures = with_reasons(tree, places, rank(tree, places, failures, units))
    if guessed:
        failures[:1] = [f._replace(evidence=_as_a_guess(f.evidence)) for f in failures[:1]]
    return Outcome(Verdict.FAILED, tuple(failures))


def _as_a_guess(evidence: str) -> str:
    return f"{evidence.removesuffix('.')}. {GUESSED}" if evidence else GUESSED


def _without_a_verdict(tree: Tree, groups: JobGroups) -> list[int]:
    bare = (tree.kinds.array[groups] == Kind.SOURCE) & (tree.statuses.array[groups] == Status.NONE)
    # A source that holds CI jobs leaves the verdict to them.
    hosting = {tree.parent(job) for job in tree.of_kind(Kind.JOB).tolist()}
    return [
        source for source in _ids(groups, bare) if source not in hosting and tree.exists(source)
    ]


def _as_wrapper(failure: FailureLine, places: Places) -> FailureLine:
    """An exception that only says that a child failed, or `Build failed`, is no reason."""
    is_a_scripts = not failure.ranks and places[failure.group].test is None
    if is_a_scripts and _CHILD_FAILED.search(failure.message):
        return failure._replace(role=Role.WRAPPER)
    if failure.kind == kinds.ANNOTATION and _ONLY_FAILED.fullmatch(failure.message):
        return failure._replace(weight=weights.PLAUSIBLE)
    return failure


def _with_status(tree: Tree, groups: JobGroups, statuses: frozenset[Status]) -> list[int]:
    return _ids(groups, among(tree.statuses.array[groups], statuses))


def _ids(groups: JobGroups, found: NDArray[np.bool_]) -> list[int]:
    ids = np.flatnonzero(found) if isinstance(groups, slice) else groups[found]
    return list(ids.tolist())


def _quiet_verdict(tree: Tree, places: Places, groups: JobGroups) -> Verdict:
    unfinished = _with_status(tree, groups, frozenset({Status.UNFINISHED}))
    if any(not places[group].excused for group in unfinished):
        return Verdict.INCOMPLETE
    passed = tree.statuses.array[groups] == Status.PASSED
    parts = _ids(groups, passed & (tree.kinds.array[groups] < Kind.TEST))
    ended = any(_ends_the_job(tree, part) for part in reversed(parts))
    return Verdict.PASSED if ended else Verdict.UNKNOWN


def _ends_the_job(tree: Tree, part: int) -> bool:
    """A test run or a build that passed says nothing of what an unknown service ran after it."""
    source = tree.enclosing(part, Kind.SOURCE) or ROOT
    after = tree.stops.get(source, len(tree.lines)) - tree.stops.get(part, tree.span(part)[1])
    # A CI system stamps its jobs' lines, unlike a tool such as rpmbuild.
    hosted = tree.kind(part) is Kind.JOB and envelope(tree.lines.raw(tree.first(part))).time
    return bool(hosted) or after <= MAX_LINES_AFTER_PASS


def _cover(tree: Tree, covered: set[int], group: int) -> None:
    """Add a group, and those around it, to a set."""
    while group not in covered:
        covered.add(group)
        group = tree.parent(group)


def _innermost(tree: Tree, groups: list[int]) -> list[int]:
    """Those of the groups that hold none of the others, in the log's order."""
    around = {ROOT}
    for group in groups:
        _cover(tree, around, tree.parent(group))
    inner = {group: None for group in groups if group not in around}
    return paced_sort(list(inner), lambda group: (tree.first(group), group))


def _unexplained(tree: Tree, bad: list[int], failures: list[FailureLine]) -> list[FailureLine]:
    """A failure for each failed test or container in which no parser found a reason."""
    explained: set[int] = set()
    for failure in failures:
        _cover(tree, explained, failure.group or ROOT)
    added = []
    for group in reversed(bad):
        if group not in explained and tree.kind(group) is not Kind.ATTEMPT:
            _cover(tree, explained, group)
            message = f"{tree.name(group)}: {tree.status(group).label}"
            role = Role.CAUSE if tree.kind(group) is Kind.TEST else Role.WRAPPER
            why = _NO_REASON_YET if _awaits_report(tree, group) else "No reason was found."
            added.append(
                FailureLine(
                    tree.first(group),
                    message,
                    "failed",
                    role,
                    weights.NO_REASON,
                    True,
                    group,
                    (),
                    why,
                )
            )
    return added


def _awaits_report(tree: Tree, group: int) -> bool:
    """Whether it is a test whose run has not ended: runners print their failures last."""
    runs = (around for around in tree.path(group) if around in tree.runners)
    return tree.kind(group) is Kind.TEST and tree.status(next(runs, ROOT)) is Status.UNFINISHED


def _without_a_reason(
    tree: Tree, places: Places, units: list[int], failures: list[FailureLine]
) -> list[int]:
    explained: set[int] = set()
    for failure in failures:
        place = places[failure.group]
        known = failure.weight >= weights.EXPLAINS or failure.role is Role.SYMPTOM
        if place.test is not None or (known and failure.role is not Role.WRAPPER):
            _cover(tree, explained, place.unit)
    # Sources without steps, such as the logs of a job's ranks, explain each other.
    return [
        unit
        for unit in units
        if unit not in explained and (tree.kind(unit) is not Kind.SOURCE or not explained)
    ]


def _guesses(
    tree: Tree, places: Places, unit: int, failed: list[int], failures: list[FailureLine]
) -> list[FailureLine]:
    """Look in the first part of the unit that failed, and only then in all of it."""
    own = [failure for failure in failures if places[failure.group].unit == unit]
    verdicts = [f.line for f in own if f.kind == kinds.EXIT_CODE and f.group == unit]
    stop = min([tree.stops.get(unit, len(tree.lines)), *verdicts])
    part = next((group for group in failed if places[group].unit == unit), unit)
    guesses = []
    if part != unit and tree.status(part) in BAD:
        guesses = guess(tree, places, part, min(tree.span(part)[1], stop))
    guesses = guesses or guess(tree, places, unit, stop)
    if guesses or any(failure.role is Role.CAUSE for failure in own):
        return guesses
    return _in_the_step_before(tree, places, unit) or last_output(tree, places, unit, stop)


def _in_the_step_before(tree: Tree, places: Places, unit: int) -> list[FailureLine]:
    """Buildkite and Jenkins do not say which step failed: the last may be a script's clean-up."""
    if tree.kind(unit) is not Kind.STEP:
        return []
    steps = tree.of_kind(Kind.STEP)
    for step in steps[steps < unit][-1:].tolist():
        if tree.parent(step) == tree.parent(unit) and tree.status(step) is Status.NONE:
            found = guess(tree, places, step, tree.first(unit))
            return [failure for failure in found if failure.weight >= weights.PLAUSIBLE]
    return []


def _deferred_tests(
    tree: Tree,
    places: Places,
    unit: int,
    bad: list[int],
    candidates: list[FailureLine],
    guesses: list[FailureLine],
) -> list[FailureLine]:
    """The failed tests of earlier steps that exited 0, if this step seems to fail over them."""
    if tree.kind(unit) is not Kind.STEP:
        return []
    said = " ".join([tree.name(unit), *(failure.message for failure in guesses[:1])])
    if guesses and guesses[0].weight > weights.PLAUSIBLE and not _ABOUT_TESTS.search(said):
        return []

    def deferred(group: int | None) -> bool:
        step, test, excused, excused_within_step = places[group]
        earlier = tree.parent(step) == tree.parent(unit) and tree.first(step) < tree.first(unit)
        return excused and earlier and test is not None and not excused_within_step

    tests = [group for group in bad if tree.kind(group) is Kind.TEST and deferred(group)]
    found = [failure for failure in candidates if deferred(failure.group)]
    why = f"Its own step went on, but “{tree.name(unit)[:80]}” then failed the job."
    return [
        failure._replace(evidence=why, weight=max(failure.weight, weights.CERTAIN))
        for failure in found + _unexplained(tree, tests, found)
    ]
