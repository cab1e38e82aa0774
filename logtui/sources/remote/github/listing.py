"""The jobs that a page shows, and what the API says of each."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from logtui.model.jobs import JobStatus, StatedJob, StatedStep
from logtui.sources.remote.github.addresses import Page
from logtui.sources.remote.github.api import Api, Json

_FULL_COMMIT = 40
_CONCLUSIONS = {
    "success": JobStatus.PASSED,
    "neutral": JobStatus.PASSED,
    "skipped": JobStatus.SKIPPED,
    "cancelled": JobStatus.CANCELLED,
    "stale": JobStatus.CANCELLED,
    "failure": JobStatus.FAILED,
    "timed_out": JobStatus.FAILED,
    "startup_failure": JobStatus.FAILED,
    "action_required": JobStatus.FAILED,
}
RED = (JobStatus.FAILED, JobStatus.CANCELLED)


class ListedJob(NamedTuple):
    id: int
    name: str
    stated: StatedJob
    began: bool = True  # one that was cancelled in the queue never had a log
    workflow: str = ""


class JobListing(NamedTuple):
    jobs: list[ListedJob]
    ended: bool  # no job is still going, or still to be listed
    tolerated: bool = False  # the run counts as passed, though a job failed


class Lister:
    def __init__(self, api: Api, page: Page) -> None:
        self._api, self._page = api, page
        self._commit = page.commit if len(page.commit) == _FULL_COMMIT else ""
        self._of_ended_runs: dict[tuple[str, object], JobListing] = {}

    def listing(self) -> JobListing:
        """As it is now. Ask again to see what has ended since."""
        api, page = self._api, self._page
        if page.job:
            job = _job(api.get(f"actions/jobs/{page.job}"))
            return JobListing([job], job.stated.status is not JobStatus.UNFINISHED)
        if page.run:
            return self._of_run(page.run, api.get(f"actions/runs/{page.run}"))
        runs = [self._of_run(str(int(run["id"])), run) for run in self.runs_of_commit()]
        jobs = [job for run in runs for job in run.jobs]
        names = Counter(job.name for job in jobs)
        jobs = [
            job._replace(name=f"{job.workflow} / {job.name}") if names[job.name] > 1 else job
            for job in jobs
        ]
        return JobListing(jobs, all(run.ended for run in runs))

    def runs_of_commit(self) -> list[Json]:
        """A workflow may run again on one commit, and then only its latest run counts."""
        api, page = self._api, self._page
        if not self._commit:
            path = f"commits/{page.commit}" if page.commit else f"pulls/{page.pull}"
            answer = api.get(path)
            self._commit = str(answer["sha"] if page.commit else answer["head"]["sha"])
        runs = api.every("actions/runs", "workflow_runs", head_sha=self._commit)
        runs.sort(key=lambda run: int(run["id"]))
        return list({(r.get("workflow_id", r["id"]), r.get("event")): r for r in runs}.values())

    def _of_run(self, path: str, run: Json) -> JobListing:
        ended, key = run["status"] == "completed", (path, run.get("run_attempt"))
        if key in self._of_ended_runs:
            return self._of_ended_runs[key]
        workflow = _one_line(run.get("name") or "run")
        listed = self._api.every(f"actions/runs/{path}/jobs", "jobs")
        jobs = [_job(job)._replace(workflow=workflow) for job in listed]
        statuses = {job.stated.status for job in jobs}
        if _status(run) in RED and statuses.isdisjoint(RED):
            jobs.append(_in_place_of_jobs(run, workflow))
        tolerated = _status(run) is JobStatus.PASSED and JobStatus.FAILED in statuses
        listing = JobListing(jobs, ended and JobStatus.UNFINISHED not in statuses, tolerated)
        if listing.ended:
            self._of_ended_runs[key] = listing
        return listing


def _in_place_of_jobs(run: Json, workflow: str) -> ListedJob:
    """A run can fail with no job to show for it, as when its workflow file is not valid."""
    conclusion = str(run["conclusion"]).replace("_", " ")
    why = f"GitHub gives the run's conclusion as {conclusion}, but lists no such job; see its page"
    stated = StatedJob(_status(run), missing=why if _status(run) is JobStatus.FAILED else "")
    return ListedJob(-int(run.get("id", 1)), workflow, stated, began=False, workflow=workflow)


def _job(job: Json) -> ListedJob:
    steps = (
        StatedStep(str(step["name"]), _status(step), *times)
        for step in job.get("steps") or ()
        if (times := _times(step)) and _status(step) is not JobStatus.SKIPPED
    )
    times, status = _times(job), _status(job)
    seconds = times[1] - times[0] if times else None
    stated = StatedJob(status, tuple(steps), job.get("conclusion") == "timed_out", seconds)
    queued = status is JobStatus.CANCELLED and job.get("steps") == [] and not job.get("runner_id")
    began = not queued and status is not JobStatus.SKIPPED
    return ListedJob(int(job["id"]), _one_line(job["name"]), stated, began)


def _status(of: Json) -> JobStatus:
    """Of a run, a job or a step."""
    if of.get("status", "completed") != "completed":
        return JobStatus.UNFINISHED
    return _CONCLUSIONS.get(of.get("conclusion") or "", JobStatus.UNKNOWN)


def _times(of: Json) -> tuple[float, float] | None:
    if not (of.get("started_at") and of.get("completed_at")):
        return None
    began, ended = (
        datetime.fromisoformat(of[key]).timestamp() for key in ("started_at", "completed_at")
    )
    return began, max(began, ended)


def _one_line(name: object) -> str:
    return " ".join(str(name).split())
