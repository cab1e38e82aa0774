"""Fetches the logs of a page's jobs: red ones first, a few at a time, and the rest as they end.

A run's ZIP takes one request for all its jobs, but it exists only once the run has ended, and after
a re-run it holds only the jobs that ran again. So the list of jobs says what there is to read.
"""

import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress

from logtui.model.jobs import JobStatus, StatedJob, as_file_name
from logtui.sources.errors import InputError, Stopped, cause_of
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.remote.github.addresses import Page, page_at
from logtui.sources.remote.github.api import (
    Api,
    NotFound,
    RateLimited,
    SignInNeeded,
    documented_answers,
)
from logtui.sources.remote.github.listing import RED, JobListing, ListedJob, Lister
from logtui.sources.remote.web import Web, downloaded, read_download
from logtui.sources.spool import Spool, Spooled
from logtui.sources.stream import Stream
from logtui.sources.unpacking.archives import copy_of, zip_members
from logtui.sources.unpacking.runs import find_jobs

# GitHub's secondary rate limit punishes many requests at once.
AT_ONCE = 4
# The log of a job that has just ended may take a moment to be served. This many looks are made.
LOOKS_FOR_A_NEW_LOG = 3
_NAP_SECONDS = 0.05


def download(reader: ReaderThread, url: str) -> None:
    """A GitHub page through the API, and any other URL as it is, without a token."""
    with closing(Web()) as web:
        if page := page_at(url):
            Actions(reader, Api(web, page.repository), page).read()
        else:
            read_download(reader, web.get(url))


class JobLog(Spooled):
    """Until its log is whole, it is an unfinished job with no lines."""

    def __init__(self, spool: Spool, listed: ListedJob, streamed: bool) -> None:
        super().__init__(spool, listed.name)
        self.job = self.stated = StatedJob(JobStatus.UNFINISHED)
        self.listed = listed
        self.problem: Exception | None = None  # with the last try
        self.looks = 0  # for a log that had yet to come
        self._streamed = streamed

    def publish(self) -> None:
        if self.complete or self._streamed:
            super().publish()
            self.job = self.stated


class Actions:
    def __init__(self, reader: ReaderThread, api: Api, page: Page) -> None:
        self._reader, self._api, self._page = reader, api, page
        self._lister, self._live = Lister(api, page), reader.inputs.live
        self._logs: dict[int, JobLog] = {}
        self._refusal: InputError | None = None  # a rate limit or bad token: stop asking
        self._any_read = False

    @documented_answers()
    def read(self) -> None:
        listing = self._lister.listing()
        self._announce(listing)
        self._take(listing, just_ended=False)
        while self._live and (self._waiting() or not listing.ended):
            self._reader.running = True
            listing = self._list_again()
            self._take(listing, just_ended=True)

    def _announce(self, listing: JobListing) -> None:
        reader, jobs = self._reader, [job for job in listing.jobs if job.began]
        ended = sum(job.stated.status is not JobStatus.UNFINISHED for job in jobs)
        if listing.tolerated:
            reader.tell("GitHub counts this run as passed: its failed jobs are allowed to fail")
        if listing.ended and not listing.jobs:
            raise InputError("GitHub Actions ran no job for it")
        if listing.ended:
            return
        if self._live:
            reader.tell("GitHub serves a job's log once it has ended; each will join then")
        elif not ended and not self._page.job:
            raise InputError("the run is still going; GitHub serves a job's log once it has ended")
        elif not self._page.job:
            # With no unfinished job in the list, nothing else would keep it from passing.
            shown = f"the {ended} of its {len(jobs)} jobs that have ended"
            reader.tell(f"the run is still going; showing {shown}", lost=ended == len(jobs))

    def _take(self, listing: JobListing, just_ended: bool) -> None:
        """Read what can be read of the jobs that have not been."""
        self._note(listing.jobs)
        ended = [log for log in self._waiting() if self._is_due(log.listed)]
        wanted = sorted(filter(self._is_wanted, ended), key=lambda log: _red_first(log.listed))
        zipped = self._page.run and listing.ended and not just_ended
        red = [log for log in wanted if log.listed.stated.status in RED]
        first = red if zipped and len(wanted) - len(red) > AT_ONCE else wanted
        self._fetch(first)
        if zipped and not self._refusal and not all(log.complete for log in wanted):
            with suppress(InputError, OSError):  # the jobs can still be fetched one by one
                self._read_zip()
        self._fetch([log for log in wanted[len(first) :] if not log.complete])
        self._account_for([log for log in ended if not log.complete], just_ended)

    def _note(self, jobs: list[ListedJob]) -> None:
        listed = {job.id: job for job in sorted(jobs, key=_red_first)}
        for log in self._waiting():  # one that has left the list gave way to a later run
            replaced = log.listed._replace(stated=StatedJob(JobStatus.SKIPPED), began=False)
            log.listed = listed.get(log.listed.id, replaced)
        for job in listed.values():
            if job.id not in self._logs:
                self._logs[job.id] = JobLog(self._reader.inputs.spool, job, bool(self._page.job))
                self._reader.add_source(self._logs[job.id])

    def _waiting(self) -> list[JobLog]:
        return [log for log in self._logs.values() if not log.complete]

    def _is_due(self, job: ListedJob) -> bool:
        """A report on one running job takes whatever there is of its log."""
        unfinished = job.stated.status is JobStatus.UNFINISHED
        return not unfinished or (bool(self._page.job) and not self._live)

    def _is_wanted(self, log: JobLog) -> bool:
        """A commit may have thousands of green jobs. They are counted, but not read."""
        green = log.listed.stated.status is JobStatus.PASSED
        return log.listed.began and (not green or bool(self._page.job or self._page.run))

    def _fetch(self, logs: list[JobLog]) -> None:
        queue = iter(logs)

        def work() -> None:
            with suppress(Stopped):
                for log in queue:
                    self._fetch_one(log)

        # Daemons, unlike a pool's threads, do not keep a stalled download from being quit.
        threads = [threading.Thread(target=work, daemon=True) for _ in logs[:AT_ONCE]]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                self._check()
                thread.join(_NAP_SECONDS)
        self._check()

    def _fetch_one(self, log: JobLog) -> None:
        self._check()
        if not self._page.job:
            done = len(self._logs) - len(self._waiting())
            self._reader.activity = f"downloading job {done + 1} of {len(self._logs)}"
        try:
            if self._refusal:
                raise self._refusal
            response = self._api.logs(f"actions/jobs/{log.listed.id}")
            self._fill(log, downloaded(self._reader, response, bool(self._page.job)))
        except (RateLimited, SignInNeeded) as error:
            log.problem = self._refusal = error
        except Exception as error:
            log.problem = error

    def _read_zip(self) -> None:
        reader = self._reader
        stream = Stream(downloaded(reader, self._api.logs(f"actions/runs/{self._page.run}")))
        with copy_of(reader, stream) as copy:
            jobs, _ = find_jobs(zip_members(reader, reader.name, copy, salvaging=False))
            jobs = [job for job in jobs if job.has_log and job.size]
            # Long names are cut in the ZIP, so two jobs may have one.
            logs = {as_file_name(log.name): log for log in self._waiting() if log.listed.began}
            listed = Counter(as_file_name(log.name) for log in self._logs.values())
            zipped = Counter(as_file_name(job.name) for job in jobs)
            for job in jobs:
                name = as_file_name(job.name)
                if name in logs and listed[name] == zipped[name] == 1:
                    with suppress(InputError):
                        self._fill(logs[name], job._replace(name=logs[name].name).text())

    def _fill(self, log: JobLog, pieces: Iterable[bytes]) -> None:
        reader = self._reader
        try:
            for piece in pieces:
                self._check()
                log.stated = log.listed.stated
                reader.write(log, piece)
        except InputError as error:
            if not log.written:
                raise
            reader.lose(f"{log.name}: {error}; only the start of its log is shown")
        if not log.written:
            raise NotFound("its log is empty")
        if log.stated.status is JobStatus.UNFINISHED:
            reader.tell(f"the job {log.name} is still running; this is its log so far")
        log.complete = self._any_read = True
        # From the first red job on there is something to see, so the viewer is not kept waiting.
        reader.running |= self._live and log.stated.status in RED and not self._page.job
        reader.inputs.waker.wake()

    def _account_for(self, logs: list[JobLog], just_ended: bool) -> None:
        """These jobs have ended, but no log came. Give up on each, unless it may yet come."""
        given_up = [log for log in logs if not self._may_come(log, just_ended)]
        reasons = {log: self._why_missing(log) for log in given_up}
        lost = [log for log in given_up if reasons[log]]
        alone = not self._any_read and len(given_up) == len(self._waiting())
        if lost and alone and not self._reader.running:
            raise InputError(reasons[lost[0]])
        for log in given_up:
            log.stated = log.listed.stated._replace(missing=reasons[log])
            if reasons[log]:  # a line, for its row and its failure to lead to
                self._reader.write(log, f"[logtui: {reasons[log]}]\n".encode(errors="replace"))
            log.complete = True
        if lost:
            more = f" and {len(lost) - 1:,} more" if len(lost) > 1 else ""
            self._reader.lose(f"no log of {lost[0].name}{more}: {reasons[lost[0]]}")
        self._reader.inputs.waker.wake()

    def _may_come(self, log: JobLog, just_ended: bool) -> bool:
        if isinstance(log.problem, RateLimited):
            return self._live
        log.looks += 1
        return just_ended and log.problem is not None and log.looks < LOOKS_FOR_A_NEW_LOG

    def _why_missing(self, log: JobLog) -> str:
        status = log.listed.stated.status
        if status is JobStatus.SKIPPED and self._page.job:
            return f"the job {log.name} was skipped, so it has no log"
        if not isinstance(log.problem, NotFound):
            return cause_of(log.problem) if log.problem else log.listed.stated.missing
        if status is JobStatus.UNFINISHED:
            return f"the job {log.name} is still running; GitHub serves its log once it has ended"
        return f"GitHub has no log of the job {log.name}; it may have been deleted"

    def _list_again(self) -> JobListing:
        """A run goes on for hours, so a lost connection or a rate limit is waited out."""
        told = ""
        while True:
            if self._refusal and str(self._refusal) != told:
                told = str(self._refusal)
                self._reader.tell(f"{told}; logtui will try by itself")
            self._refusal = None
            self._check(within=self._api.pause())
            try:
                return self._lister.listing()
            except (NotFound, SignInNeeded):
                raise
            except InputError as error:
                self._refusal = error

    def _check(self, within: float = 0) -> None:
        """Raises as soon as the reader is stopped, within so many seconds."""
        if self._reader.stopped.wait(within):
            raise Stopped


def _red_first(job: ListedJob) -> int:
    return list(JobStatus).index(job.stated.status) if job.stated.status in RED else len(RED)
