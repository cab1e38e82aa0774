"""A run at a glance, for the overview and the reports: its reasons, its tests, and what changed."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from logtui.model.jobs import JobResult, JobStatus
from logtui.model.tree import ROOT
from logtui.query import groups, wording
from logtui.query.cluster.facts import known_facts
from logtui.query.failures.reasons import DistinctReason, distinct_reasons
from logtui.query.query import Query
from logtui.query.runs import jobs
from logtui.query.runs.setups import JobSetup, setup_of, times_of

# Jobs that did not fail, but did not simply pass either. A job is under the first that fits it.
_APART = (
    ("Cancelled", lambda job: job.status is JobStatus.CANCELLED),
    ("To come", lambda job: job.status is JobStatus.UNFINISHED and not job.groups),
    ("Cut off", lambda job: job.status is JobStatus.UNFINISHED),
    ("No log", lambda job: job.log_missing),
    ("No verdict", lambda job: job.status is JobStatus.UNKNOWN),
    ("Passed", lambda job: job.status is JobStatus.PASSED),
    ("Skipped", lambda job: job.status is JobStatus.SKIPPED),
)
MAX_REASONS_AT_A_GLANCE = 8
UNREMARKABLE = ("Passed", "Skipped")


class SetupChange(NamedTuple):
    fact: str
    before: str
    now: str
    jobs: list[JobResult]

    def in_words(self) -> str:
        """ "20260215.2 → 20260301.1": without the name that an image's two versions share."""
        shared = os.path.commonprefix([self.before, self.now])  # noqa: RUF071
        start = max(map(shared.rfind, " :/")) + 1
        return f"{self.before[start:]} → {self.now[start:]}"


def leading_reasons(query: Query) -> tuple[list[DistinctReason], list[DistinctReason]]:
    """Of many reasons, those that account for the failed jobs, and the rest.

    One job with dozens of failed tests would otherwise crowd out the other jobs.
    """
    found = _failing_reasons(query)
    first, rest, accounted = list[DistinctReason](), list[DistinctReason](), set[int]()
    for reason in found:
        repeats = len(found) > MAX_REASONS_AT_A_GLANCE and accounted.issuperset(reason.jobs)
        (rest if repeats else first).append(reason)
        accounted.update(reason.jobs)
    return first, rest


def _failing_reasons(query: Query) -> list[DistinctReason]:
    return [reason for reason in distinct_reasons(query) if reason.fails_jobs]


def headline(query: Query) -> list[tuple[JobStatus, str]]:
    """ "25 of 40 jobs failed", "3 cancelled", "4 reasons", whatever the filter."""
    whole = Query(query.log, provisional=query.provisional) if query.selection else query
    tally, count = jobs.tally(query.jobs), len(_failing_reasons(whole))
    return [*tally, (JobStatus.FAILED, wording.plural(count, "reason"))] if count else tally


@lru_cache(1)
def short_names(query: Query) -> jobs.ShortNames:
    return jobs.ShortNames(query.jobs)


def setup_before(query: Query, job: JobResult) -> JobSetup | None:
    baseline = query.baseline
    return baseline.history.setup_before(job, alone=not query.is_run) if baseline else None


def apart(query: Query) -> dict[str, list[JobResult]]:
    """By heading, the jobs that did not fail."""
    found: dict[str, list[JobResult]] = {heading: [] for heading, _ in _APART}
    for job in query.shown_jobs:
        if job.status is not JobStatus.FAILED:
            found[next(heading for heading, fits in _APART if fits(job))].append(job)
    return {heading: members for heading, members in found.items() if members}


def by_name(query: Query, tests: Iterable[int]) -> list[list[int]]:
    """In a run, one test's results in all its jobs go together; those of most come first."""
    found: defaultdict[object, list[int]] = defaultdict(list)
    for test in tests:
        found[query.tree.name(test) if query.is_run else test].append(test)
    return sorted(found.values(), key=len, reverse=True)


def jobs_of(query: Query, members: Iterable[int]) -> list[str]:
    return list(dict.fromkeys(job.name for job in map(query.job_of, members) if job))


def test_seen(query: Query, test: int) -> str:
    seen = query.baseline.history.of_test(query.tree, test) if query.baseline else None
    return seen.in_words() if seen else ""


def setup_changes(query: Query) -> list[SetupChange]:
    """One for each fact that differs from the earlier run's, with a failed job's values."""
    changes: dict[str, SetupChange] = {}
    shown = query.shown_jobs if query.baseline else []
    for job in sorted(shown, key=lambda job: job.status is not JobStatus.FAILED):
        now, before = setup_of(query.tree, job), setup_before(query, job) or JobSetup()
        for fact in now.changes_since(before):
            change = SetupChange(fact, before.shown()[fact], now.shown()[fact], [])
            changes.setdefault(fact, change).jobs.append(job)
    # What changed in only some jobs says more than a new commit does.
    return sorted(changes.values(), key=lambda change: len(change.jobs))


def extent(query: Query, change: SetupChange) -> str:
    """ "in 4 jobs, all failed"; nothing if that is every job."""
    if len(change.jobs) == len(query.jobs):
        return ""
    failed = [job.status for job in change.jobs].count(JobStatus.FAILED)
    if len(change.jobs) == 1:
        return "in 1 job, which failed" if failed else "in 1 job"
    how_many = "all" if failed == len(change.jobs) else f"{failed:,}" if failed else "none"
    return f"in {len(change.jobs):,} jobs, {how_many} failed"


def duration(query: Query) -> float | None:
    """Of the whole document. A run's jobs go side by side, in whatever order their logs are."""
    if not query.is_run:
        took = groups.duration(query.tree, ROOT)
        return known_facts(query.log).duration if took is None else took
    spans = [times for job in query.jobs if (times := times_of(query.tree, job))]
    return round(max(map(max, spans)) - min(map(min, spans)), 3) if spans else None
