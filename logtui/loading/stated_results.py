"""What a CI system's API says of a job and its steps overrides what the log suggests."""

from collections import Counter

from logtui.diagnosis.jobs import find_jobs, line_range
from logtui.model import weights
from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobStatus, StatedJob, StatedStep
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.ci.system import stated as stated_by_ci
from logtui.parsers.text.envelope import envelope_at, plain

MISSING_LOG = "missing-log"

_STATUSES = {
    JobStatus.PASSED: Status.PASSED,
    JobStatus.SKIPPED: Status.SKIPPED,
    JobStatus.FAILED: Status.FAILED,
    JobStatus.CANCELLED: Status.FAILED,
    JobStatus.UNFINISHED: Status.UNFINISHED,
}
_TIMED_OUT = "The job has timed out."
_WAS_CANCELLED = "The operation was cancelled."


def apply_stated(tree: Tree) -> None:
    """Write these results into the tree, as a parser does with those that a log states."""
    if any(source.job for source in tree.lines.sources):
        for job in find_jobs(tree):
            if job.stated and job.groups:
                _conclude_job(tree, job.groups[0], job.stated)


def _conclude_job(tree: Tree, group: int, stated: StatedJob) -> None:
    steps = [g for g in tree.children(group).tolist() if tree.kind(g) is Kind.STEP]
    _conclude_steps(tree, steps, stated.steps)
    if status := _STATUSES.get(stated.status):
        tree.set_status(group, status)
    elif stated.missing:
        tree.set_status(group, Status.UNFINISHED)
    if ending := _ending(tree, group, stated):
        tree.report(ending._replace(group=group, proof=True))


def _ending(tree: Tree, group: int, stated: StatedJob) -> FailureLine | None:
    """How the job ended, where its log may not say."""
    last = line_range(tree, group)[1] - 1
    if stated.timed_out:
        return stated_by_ci(last, _TIMED_OUT)
    if stated.missing and stated.status is JobStatus.FAILED:
        message = "The job failed, and its log cannot be had."
        return FailureLine(
            last, message, MISSING_LOG, Role.SYMPTOM, weights.STATED, evidence=stated.missing
        )
    if stated.missing and stated.status is JobStatus.CANCELLED:
        return stated_by_ci(last, _WAS_CANCELLED)
    return None


def _conclude_steps(tree: Tree, steps: list[int], stated: tuple[StatedStep, ...]) -> None:
    if not stated:
        return
    pairs = [(step, _candidates(tree, step, stated)) for step in steps]
    certain = {step: found[0] for step, found in pairs if len(found) == 1}
    # Without markers, the parts of a composite action look like steps of their own.
    parts = Counter(certain.values())
    failed = {said for step, said in certain.items() if tree.status(step) in BAD}
    for step, found in reversed(pairs):
        if found and all(said.status is JobStatus.PASSED for said in found):
            tree.set_status(step, Status.PASSED)
        if (said := certain.get(step)) is None:
            continue
        if said.status is JobStatus.FAILED and said not in failed:
            tree.set_status(step, Status.FAILED)
            failed.add(said)
        if parts[said] == 1 and said.name != tree.name(step):
            tree.rename(step, plain(said.name))


def _candidates(tree: Tree, step: int, stated: tuple[StatedStep, ...]) -> list[StatedStep]:
    """The stated steps that this one may be: by its name, else by when its lines were printed."""
    name = tree.name(step)
    named = [said for said in stated if said.name == name]
    if len(named) == 1:
        return named
    start, stop = line_range(tree, step)
    began, ended = (envelope_at(tree.lines, line).time for line in (start, max(stop - 1, start)))
    if began is None:
        return named
    ended = ended or began
    return [said for said in named or stated if said.began <= began and ended < said.ended + 1]
