"""Failed steps that did not fail their job: clean-up, and those that it went on from."""

from collections import defaultdict

from logtui.diagnosis.places import Places
from logtui.diagnosis.vagueness import says_why
from logtui.model import weights
from logtui.model.failure import FailureLine, Role
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.ci.titles import is_housekeeping, is_real_work


def side_issues(
    tree: Tree, places: Places, failures: list[FailureLine], units: list[int]
) -> set[int]:
    """`units` are the failed steps, jobs and sources, in order."""
    steps = [unit for unit in units if tree.kind(unit) is Kind.STEP]
    if len(steps) < 2:
        return set()
    side = {s for s in steps if not any(tree.counts(s)) and is_housekeeping(tree.name(s))}
    last = {tree.parent(step): step for step in steps if step not in side}
    certain = {places[f.group].unit for f in failures if f.weight >= weights.CERTAIN}
    explained = {places[f.group].unit for f in failures if _explains(f)}
    # Travis runs on after any failed command, and fails the job for each.
    counted = {places[f.group].unit for f in failures if f.message.startswith('The command "')}
    # By job, up to its last failure: the last step that ran tests, and that did other real work.
    tested: defaultdict[int, int] = defaultdict(int)
    worked: defaultdict[int, int] = defaultdict(int)
    for step in tree.of_kind(Kind.STEP).tolist():
        job = tree.parent(step)
        if step <= last.get(job, 0) and any(tree.counts(step)):
            tested[job] = step
        if step < last.get(job, 0) and _passed_real_work(tree, step):
            worked[job] = step
    for step in steps:
        job = tree.parent(step)
        has_tests = any(tree.counts(step)[status] for status in BAD)
        went_on = max(worked[job], 0 if has_tests else tested[job])
        # A last step with no reason of its own may only be failing the job over an earlier one.
        if last.get(job) not in explained:
            went_on = 0 if step in certain else tested[job]
        if step < went_on and step not in counted:
            side.add(step)
    return side


def _explains(failure: FailureLine) -> bool:
    plausible = failure.weight >= weights.PLAUSIBLE and says_why(failure.message)
    return failure.role is Role.CAUSE and (plausible or failure.weight >= weights.EXPLAINS)


def _passed_real_work(tree: Tree, step: int) -> bool:
    return tree.status(step) is Status.PASSED and is_real_work(tree.name(step))
