"""Concludes a document. In a run, each job is weighed alone, and the commonest reason leads."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logtui.diagnosis.error_records import without_survived_records
from logtui.diagnosis.jobs import find_jobs, job_numbers
from logtui.diagnosis.places import Places
from logtui.diagnosis.ranks.hosts import with_hosts
from logtui.diagnosis.sameness import ReasonKey, Sameness
from logtui.diagnosis.superseded import current_groups
from logtui.diagnosis.verdict import JobGroups, conclude_job, failed_in_silence
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobResult, JobStatus
from logtui.model.outcome import Outcome
from logtui.model.slicing import paced
from logtui.model.status import Kind, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.repro import without_note

_STATUS_OF_VERDICT = {
    Verdict.FAILED: JobStatus.FAILED,
    Verdict.PASSED: JobStatus.PASSED,
    Verdict.INCOMPLETE: JobStatus.UNFINISHED,
    Verdict.UNKNOWN: JobStatus.UNKNOWN,
}


def conclude(tree: Tree, exit_status: int | None = None) -> Outcome:
    """It only reads the tree. `exit_status` is that of the command that printed the log."""
    if exit_status and not len(tree.lines):
        return Outcome(Verdict.FAILED)  # with no line to point at
    jobs = find_jobs(tree)
    silent = failed_in_silence(tree)
    places = Places(tree, silent)
    candidates = [_placed(tree, failure) for failure in paced(without_survived_records(tree))]
    groups: JobGroups = slice(tree.size)
    if tree.superseded:
        current = current_groups(tree)
        groups = np.flatnonzero(current)
        candidates = [failure for failure in paced(candidates) if current[failure.group]]
    if len(jobs) > 1:
        outcome = with_hosts(tree, _conclude_run(tree, places, candidates, jobs, exit_status))
        return outcome._replace(failed_in_silence=silent)
    outcome = with_hosts(tree, conclude_job(tree, places, candidates, groups, exit_status))
    jobs = [_concluded(tree, job, outcome) for job in jobs]
    verdict = _verdict(jobs) if jobs and jobs[0].stated else outcome.verdict
    return outcome._replace(verdict=verdict, jobs=tuple(jobs), failed_in_silence=silent)


def _placed(tree: Tree, failure: FailureLine) -> FailureLine:
    """With its group, and with a message that gives the reason alone."""
    message = without_note(failure.message)
    if failure.group is not None and message is failure.message:
        return failure
    group = tree.owner(failure.line) if failure.group is None else failure.group
    return failure._replace(group=group, message=message)


def _conclude_run(
    tree: Tree,
    places: Places,
    candidates: list[FailureLine],
    jobs: list[JobResult],
    exit_status: int | None,
) -> Outcome:
    numbers = job_numbers(tree, jobs)
    own: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in paced(candidates):
        own[int(numbers[failure.group or ROOT])].append(failure)
    by_job = np.argsort(numbers, kind="stable")
    by_job = by_job[current_groups(tree)[by_job]]
    groups = np.split(by_job, numbers[by_job].searchsorted(range(1, len(jobs))))
    concluded = []
    for number, job in enumerate(jobs):
        # A command's failure lies at the end of what it printed.
        status = (exit_status or None) if job is jobs[-1] else None
        outcome = conclude_job(tree, places, own[number], groups[number], status)
        concluded.append(as_one_of_a_run(tree, job, number, outcome))
    failures = [failure for job in concluded for failure in job.failures]
    ranked = commonest_first(tree, concluded, failures)
    return Outcome(_verdict(concluded), tuple(ranked), tuple(concluded))


def as_one_of_a_run(tree: Tree, job: JobResult, number: int, outcome: Outcome) -> JobResult:
    """`outcome` is what the job comes to by itself."""
    job = _concluded(tree, job, outcome)
    return job._replace(failures=tuple(_in_a_run(job, number)))


def _concluded(tree: Tree, job: JobResult, outcome: Outcome) -> JobResult:
    status = _STATUS_OF_VERDICT[outcome.verdict]
    if job.stated and (job.stated.status is not JobStatus.UNKNOWN or job.log_missing):
        status = job.stated.status
    elif _only_cancelled(tree, outcome.failures):
        status = JobStatus.CANCELLED
    return job._replace(status=status, failures=outcome.failures)


def _only_cancelled(tree: Tree, failures: Sequence[FailureLine]) -> bool:
    if not any(failure.kind == kinds.CANCELLED for failure in failures):
        return False
    others = (f for f in failures if f.role is Role.CAUSE and f.kind != kinds.CANCELLED)
    return not any(f.weight >= weights.EXPLAINS or _in_a_test(tree, f) for f in others)


def _in_a_run(job: JobResult, number: int) -> list[FailureLine]:
    """Among other jobs, being cancelled follows from whatever went wrong in them."""
    failures = [failure._replace(job=number) for failure in job.failures]
    if job.status is not JobStatus.CANCELLED:
        return failures
    return [
        f._replace(role=Role.SYMPTOM) if f.kind == kinds.CANCELLED else f
        for f in failures
        if f.kind == kinds.CANCELLED or f.proof or f.weight >= weights.EXPLAINS
    ]


def _verdict(jobs: list[JobResult]) -> Verdict:
    statuses = {job.status for job in jobs}
    if statuses & {JobStatus.FAILED, JobStatus.CANCELLED}:
        return Verdict.FAILED
    if JobStatus.UNFINISHED in statuses or any(job.log_missing for job in jobs):
        return Verdict.INCOMPLETE
    passed = JobStatus.PASSED in statuses and JobStatus.UNKNOWN not in statuses
    return Verdict.PASSED if passed else Verdict.UNKNOWN


def _in_a_test(tree: Tree, failure: FailureLine) -> bool:
    return tree.enclosing(failure.group or ROOT, Kind.TEST) is not None


def fails_its_job(tree: Tree, job: JobResult, failure: FailureLine) -> bool:
    """A job fails for its first failure and for those of its tests. The rest may be noise."""
    leads = failure == job.failures[0] or _in_a_test(tree, failure)
    return leads and job.status is JobStatus.FAILED


class _Standing(NamedTuple):
    failed: set[int]  # the jobs that failed for a reason
    seen: set[int]  # and all that show it


def commonest_first(
    tree: Tree, jobs: Sequence[JobResult], failures: Sequence[FailureLine]
) -> list[FailureLine]:
    """Causes first; among them, those of the reason for which most jobs failed."""
    keys = Sameness().keys(tree, failures)
    standings: dict[ReasonKey, _Standing] = {}
    for key, failure in paced(zip(keys, failures, strict=True)):
        standing = standings.setdefault(key, _Standing(set(), set()))
        standing.seen.add(failure.job)
        if fails_its_job(tree, jobs[failure.job], failure):
            standing.failed.add(failure.job)

    def order(key: ReasonKey) -> tuple[int, int, int]:
        failed, seen = standings[key]
        return key.role.order, -len(failed), 0 if failed else -len(seen)

    place = {key: index for index, key in enumerate(sorted(standings, key=order))}
    ranked = sorted(zip(keys, failures, strict=True), key=lambda pair: place[pair[0]])
    return [failure for _, failure in ranked]
