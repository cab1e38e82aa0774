"""Concludes a document. In a run, each job is weighed alone, and the commonest reason leads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from logtui.diagnosis.error_records import without_survived_records
from logtui.diagnosis.jobs import find_jobs
from logtui.diagnosis.places import Places
from logtui.diagnosis.ranks.attempts import attempts_of
from logtui.diagnosis.ranks.hosts import on_their_hosts
from logtui.diagnosis.sameness import ReasonKey, Sameness
from logtui.diagnosis.verdict import Groups, conclude_job, deciding_groups, failed_in_silence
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
    jobs, silent = find_jobs(tree), failed_in_silence(tree)
    places = Places(tree, silent)
    *earlier, (groups, reported) = _by_job(tree, jobs)
    # A command's failure lies at the end of what it printed, and its success is not each job's.
    outcomes = [conclude_job(places, *each, None) for each in earlier]
    status = None if earlier and exit_status == 0 else exit_status
    outcomes.append(conclude_job(places, groups, reported, status))
    if earlier:
        jobs = [as_one_of_a_run(tree, job, n, outcomes[n]) for n, job in enumerate(jobs)]
        failures = commonest_first(tree, jobs, [f for job in jobs for f in job.failures])
        return Outcome(_verdict(jobs), on_their_hosts(tree, failures), tuple(jobs), (), silent)
    outcome = outcomes[0]._replace(failures=on_their_hosts(tree, outcomes[0].failures))
    jobs = [_concluded(tree, job, outcome) for job in jobs]
    if jobs and jobs[0].stated:
        outcome = outcome._replace(verdict=_verdict(jobs))
    attempts = attempts_of(tree, reported, outcome)
    return outcome._replace(jobs=tuple(jobs), attempts=attempts, failed_in_silence=silent)


def _by_job(tree: Tree, jobs: list[JobResult]) -> Iterator[tuple[Groups, list[FailureLine]]]:
    """Each job's groups, and what parsers found in them. With no job, the document is one."""
    groups = deciding_groups(tree)
    reported = [_placed(tree, failure) for failure in paced(without_survived_records(tree))]
    if len(jobs) <= 1 and not tree.superseded:
        yield groups, reported
        return
    # When a job is run again into the same file, the old text is history, and no job's.
    numbers = dict.fromkeys(tree.superseded, -1)
    for number, job in enumerate(jobs):
        for group in job.groups:
            numbers[group] = number
            # The rest of a source of several jobs goes with its first.
            numbers.setdefault(tree.enclosing(group, Kind.SOURCE) or ROOT, number)

    def number_of(group: int) -> int:
        return next((numbers[g] for g in tree.path(group) if g in numbers), 0)

    own_groups, own_reported = defaultdict(list), defaultdict(list)
    for group in paced(groups.tolist()):
        own_groups[number_of(group)].append(group)
    for failure in paced(reported):
        own_reported[number_of(failure.group or ROOT)].append(failure)
    for number in range(len(jobs) or 1):
        yield np.array(own_groups[number], np.intp), own_reported[number]


def _placed(tree: Tree, failure: FailureLine) -> FailureLine:
    """With its group, and with a message that gives the reason alone."""
    group = tree.owner(failure.line) if failure.group is None else failure.group
    return failure._replace(group=group, message=without_note(failure.message))


def as_one_of_a_run(tree: Tree, job: JobResult, number: int, outcome: Outcome) -> JobResult:
    """`outcome` is what the job comes to by itself."""
    job = _concluded(tree, job, outcome)
    failures = [failure._replace(job=number) for failure in job.failures]
    # Among other jobs, being cancelled follows from whatever went wrong in them.
    if job.status is JobStatus.CANCELLED:
        failures = [
            f._replace(role=Role.SYMPTOM) if f.kind == kinds.CANCELLED else f
            for f in failures
            if f.kind == kinds.CANCELLED or f.proof or f.weight >= weights.EXPLAINS
        ]
    return job._replace(failures=tuple(failures))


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


def commonest_first(
    tree: Tree, jobs: Sequence[JobResult], failures: Sequence[FailureLine]
) -> list[FailureLine]:
    """Causes first; among them, those of the reason for which most jobs failed."""
    alike: defaultdict[ReasonKey, list[FailureLine]] = defaultdict(list)
    for key, failure in paced(zip(Sameness().keys(tree, failures), failures, strict=True)):
        alike[key].append(failure)

    def order(same: list[FailureLine]) -> tuple[int, int, int]:
        failed = {f.job for f in paced(same) if fails_its_job(tree, jobs[f.job], f)}
        return same[0].role.order, -len(failed), 0 if failed else -len({f.job for f in same})

    return [failure for same in sorted(alike.values(), key=order) for failure in same]
