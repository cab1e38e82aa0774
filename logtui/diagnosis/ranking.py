"""Puts the failures that count in order, and keeps the list short."""

from collections import Counter, defaultdict

from logtui.diagnosis.places import Places
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced_sort
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.ci.titles import is_housekeeping

# A step lists this many compiler errors or annotations; the rest are a search away.
MAX_OF_A_KIND = 10

_ROLE_ORDER = {Role.CAUSE: 0, Role.SYMPTOM: 1, Role.WRAPPER: 2}
_PLENTIFUL = (kinds.COMPILE_ERROR, kinds.LINK_ERROR, kinds.ANNOTATION)


def rank(
    tree: Tree, places: Places, failures: list[FailureLine], units: list[int]
) -> list[FailureLine]:
    """`units` are the failed steps, or the failed jobs and sources that have none, in order."""
    side = _side_issues(tree, places, failures, units)
    position = {unit: i for i, unit in enumerate(units) if tree.kind(unit) is Kind.STEP}

    def order(failure: FailureLine) -> tuple[int, ...]:
        unit, role, weight = places[failure.group].unit, failure.role, failure.weight
        where = position.get(unit, len(position))
        doubt = 0 if weight >= weights.CERTAIN else 1 if weight >= weights.PLAUSIBLE else 2
        if role is Role.WRAPPER:
            return True, unit in side, where, -weight, failure.line
        return False, unit in side, _ROLE_ORDER[role], doubt, doubt and where, -weight, failure.line

    return _shorten(tree, places, paced_sort(failures, order))


def _side_issues(
    tree: Tree, places: Places, failures: list[FailureLine], units: list[int]
) -> set[int]:
    """The failed steps that probably did not fail the job: clean-up, and those it went on from."""
    steps = [unit for unit in units if tree.kind(unit) is Kind.STEP]
    if len(steps) < 2:
        return set()
    side = {s for s in steps if not any(tree.counts(s)) and is_housekeeping(tree.name(s))}
    certain = {places[f.group].unit for f in failures if f.weight >= weights.CERTAIN}
    last = {tree.parent(step): step for step in steps if step not in side}
    tested: defaultdict[int, int] = defaultdict(int)  # by job, its last step that ran tests
    for step in tree.of_kind(Kind.STEP).tolist():
        if any(tree.counts(step)):
            tested[tree.parent(step)] = step
    for step in steps:
        job = tree.parent(step)
        if step not in certain and step < tested[job] <= last.get(job, 0):
            side.add(step)
    return side


def _shorten(tree: Tree, places: Places, ranked: list[FailureLine]) -> list[FailureLine]:
    """One failure for each test, line and repeated message, and one wrapper for each step."""
    kept: list[FailureLine] = []
    tests: set[int] = set()
    lines: set[int] = set()
    messages: set[tuple[int, str]] = set()
    listed: Counter[tuple[int, str]] = Counter()
    explained: set[int] = set()
    wrappers = sorted((f for f in ranked if f.role is Role.WRAPPER), key=lambda f: f.line)
    outermost = {places[failure.group].unit: failure for failure in wrappers}
    around_steps = {job for unit in outermost for job in tree.path(tree.parent(unit))}
    for failure in ranked:
        group = failure.group or ROOT
        unit, test, _, _ = places[group]
        if test is not None:
            if test in tests:
                continue
            tests.add(test)
        elif failure.line in lines and not failure.table:  # a line can hold several mismatches
            continue
        elif failure.role is Role.WRAPPER:
            adds_nothing = group in explained or failure.kind == kinds.GAVE_UP
            if adds_nothing and (failure is not outermost[unit] or unit in around_steps):
                continue
        elif failure.kind in _PLENTIFUL:
            if (unit, failure.message) in messages or listed[unit, failure.kind] >= MAX_OF_A_KIND:
                continue
            messages.add((unit, failure.message))
            listed[unit, failure.kind] += 1
        lines.add(failure.line)
        for around in tree.path(group):
            if around in explained:
                break
            explained.add(around)
        kept.append(failure)
    return kept
