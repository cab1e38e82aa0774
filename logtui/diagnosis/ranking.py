"""Puts the failures that count in order, and keeps the list short."""

from collections import Counter

from logtui.diagnosis.places import Places
from logtui.diagnosis.recovered.steps import side_issues
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced_sort
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree

# A step lists this many compiler errors or annotations; the rest are a search away.
MAX_OF_A_KIND = 10

_ROLE_ORDER = {Role.CAUSE: 0, Role.SYMPTOM: 1, Role.WRAPPER: 2}
_PLENTIFUL = (kinds.COMPILE_ERROR, kinds.LINK_ERROR, kinds.ANNOTATION)


def rank(
    tree: Tree, places: Places, failures: list[FailureLine], units: list[int]
) -> list[FailureLine]:
    """`units` are the failed steps, or the failed jobs and sources that have none, in order."""
    side = side_issues(tree, places, failures, units)
    steps = {unit for unit in units if tree.kind(unit) is Kind.STEP}
    failures = _with_cancels_after(places, failures, steps - side)
    position = {unit: i for i, unit in enumerate(units) if unit in steps}

    def order(failure: FailureLine) -> tuple[int, ...]:
        unit, role, weight = places[failure.group].unit, failure.role, failure.weight
        where = position.get(unit, len(position))
        doubt = 0 if weight >= weights.CERTAIN else 1 if weight >= weights.PLAUSIBLE else 2
        if role is Role.WRAPPER:
            return True, unit in side, where, -weight, failure.line
        return False, unit in side, _ROLE_ORDER[role], doubt, doubt and where, -weight, failure.line

    return _shorten(tree, places, paced_sort(failures, order))


def _with_cancels_after(
    places: Places, failures: list[FailureLine], units: set[int]
) -> list[FailureLine]:
    """Beside a step that failed by itself, being cancelled is only what followed."""
    cancelled = {places[f.group].unit for f in failures if f.kind == kinds.CANCELLED}
    if not cancelled or not units - cancelled:
        return failures
    return [f._replace(role=Role.SYMPTOM) if f.kind == kinds.CANCELLED else f for f in failures]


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
