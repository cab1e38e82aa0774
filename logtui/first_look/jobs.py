"""A run's jobs before it is folded: as a glimpse shows them, or as a worker has found them."""

from collections import Counter
from collections.abc import Callable

from logtui.diagnosis.run import as_one_of_a_run, commonest_first
from logtui.first_look.look import Glimpse, labelled
from logtui.loading.log import Log
from logtui.model.grafting import moved
from logtui.model.jobs import JobStatus
from logtui.model.outcome import Outcome
from logtui.model.status import Kind, Verdict

# They are ranked anew each time that a job lands.
MAX_FAILURES_PER_JOB = 20


def red_sources(glimpse: Glimpse) -> set[int]:
    return {job.source for job in glimpse.jobs if job.status is JobStatus.FAILED}


def jobs_so_far(log: Log, glimpse: Glimpse) -> Outcome:
    tree, jobs = log.tree, []
    sharing = Counter(job.source for job in glimpse.jobs)
    for number, job in enumerate(glimpse.jobs):
        if not job.groups:  # it has no log
            jobs.append(job)
            continue
        first = glimpse.first_line(job.source)
        alone = len(job.groups) == sharing[job.source] == 1
        place: Callable[[int], int] = glimpse.original
        if own := log.folding.landed.get(job.source) if alone else None:
            place = first.__add__
            loose = tuple(f._replace(group=None) for f in own.failures[:MAX_FAILURES_PER_JOB])
            job = as_one_of_a_run(tree, job, number, own._replace(failures=loose))
        elif job.status is not JobStatus.FAILED:  # a few windows cannot show that it passed
            job = job._replace(status=JobStatus.UNFINISHED, failures=())
        failures = job.failures[:MAX_FAILURES_PER_JOB]
        failures = tuple(
            labelled(moved(f, place, tree.owner(place(f.line)) or None)) for f in failures
        )
        root = tree.enclosing(tree.owner(first), Kind.SOURCE) if own else None
        jobs.append(job._replace(groups=(root,) if root else (), failures=failures))
    ranked = commonest_first(tree, jobs, [failure for job in jobs for failure in job.failures])
    return Outcome(Verdict.UNKNOWN, tuple(ranked), tuple(jobs))
