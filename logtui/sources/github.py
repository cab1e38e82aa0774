"""GitHub's REST API for Actions: from the address of a job's or run's page to its logs."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from logtui.sources.base import InputError
from logtui.sources.reader_thread import Unreadable
from logtui.sources.web import Refused, Web

API = "https://api.github.com"
# A run has at most 256 jobs in each matrix; a hundred fit on a page.
MAX_PAGES = 50
GH_SECONDS = 10

_PAGE = (
    r"/(?P<repository>[\w-]+/(?!\.\.?/)[\w.-]+)/"
    r"(?:actions/runs/(?P<run>\d+)(?:/attempts/(?P<attempt>\d+))?(?:/jobs?/(?P<job>\d+))?"
    r"|runs/(?P<check>\d+))/?"
)
_HOW_TO_SIGN_IN = "set GH_TOKEN or run `gh auth login`"


class Page(NamedTuple):
    repository: str
    run: str  # "7", "7/attempts/2", or ""
    job: str


def page_at(url: str) -> Page | None:
    """The run or job that `url` shows, if it is one on github.com itself."""
    parts = urlsplit(url)
    match = re.fullmatch(_PAGE, parts.path, re.ASCII)
    if not match or parts.netloc.lower() not in ("github.com", "www.github.com"):
        return None
    attempt = f"/attempts/{match['attempt']}" if match["attempt"] else ""
    run = (match["run"] or "") + attempt
    return Page(match["repository"], run, match["job"] or match["check"] or "")


def find_token() -> str:
    token = os.environ.get("GH_TOKEN", "").strip() or os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        try:
            token = subprocess.run(
                ["gh", "auth", "token", "--hostname", "github.com"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=GH_SECONDS,
                check=True,
            ).stdout.strip()
        except (OSError, subprocess.SubprocessError):
            return ""
    # Otherwise the HTTP library would refuse it, in a message that quotes it.
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("the GitHub token has spaces or other characters that no token has")
    return token


class Actions:
    def __init__(self, web: Web, page: Page) -> None:
        self._web, self._page = web, page
        self._base = f"{API}/repos/{page.repository}/actions"
        self._token = find_token()
        self._headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            **({"Authorization": f"Bearer {self._token}"} if self._token else {}),
        }

    def read(self) -> None:
        try:
            if self._page.job:
                self._read_job(self._get(f"{self._base}/jobs/{self._page.job}")[0])
            else:
                self._read_run(f"{self._base}/runs/{self._page.run}")
        except Refused as refused:
            raise InputError(self._explain(refused)) from refused
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("GitHub's answer is not what its API documents") from error

    def _read_job(self, job: dict[str, Any]) -> None:
        name, finished = str(job["name"]), job["status"] == "completed"
        try:
            self._web.read(f"{self._base}/jobs/{int(job['id'])}/logs", name, self._headers)
        except Refused as refused:
            if refused.response.status_code != httpx.codes.NOT_FOUND:
                raise
            if not finished:
                message = (
                    f"the job {name} is still running; GitHub serves its log once it has ended"
                )
            elif job.get("conclusion") == "skipped":
                message = f"the job {name} was skipped, so it has no log"
            else:
                message = f"GitHub has no log of the job {name}; it may have been deleted"
            raise Unreadable(message) from refused
        if not finished:
            self._web.reader.tell(f"the job {name} is still running; this is its log so far")

    def _read_run(self, url: str) -> None:
        if self._get(url)[0]["status"] == "completed":
            self._web.read(f"{url}/logs", self._web.reader.name, self._headers)
            return
        # The ZIP exists only once the whole run has ended, but each finished job has its log.
        jobs = [job for job in self._jobs(url) if job.get("conclusion") != "skipped"]
        finished = [job for job in jobs if job["status"] == "completed"]
        if not finished:
            raise InputError("the run is still going; GitHub serves a job's log once it has ended")
        self._web.reader.tell(
            f"the run is still going; showing the {len(finished)} of its {len(jobs)} jobs"
            " that have ended"
        )
        for job in finished:
            try:
                self._read_job(job)
            except Unreadable as error:
                self._web.reader.tell(str(error))

    def _jobs(self, run: str) -> Iterator[dict[str, Any]]:
        url = f"{run}/jobs?per_page=100"
        for _ in range(MAX_PAGES):
            answer, url = self._get(url)
            yield from answer["jobs"]
            if not url:
                return
            if not url.startswith(f"{API}/"):
                raise InputError("the next page of jobs is not on GitHub's API")
        self._web.reader.tell(f"only the first {MAX_PAGES * 100:,} jobs of the run are read")

    def _get(self, url: str) -> tuple[dict[str, Any], str]:
        """The answer, and the address of its next page."""
        with self._web.get(url, self._headers) as response:
            response.read()
            return response.json(), response.links.get("next", {}).get("url", "")

    def _explain(self, refused: Refused) -> str:
        status, headers = refused.response.status_code, refused.response.headers
        if not str(refused.response.url).startswith(f"{API}/"):
            return f"GitHub's storage did not serve the log ({refused}); it may have expired"
        if status in (403, 429):
            hint = "" if self._token else f", or {_HOW_TO_SIGN_IN}"
            if re.fullmatch(r"[0-9]{1,9}", seconds := headers.get("retry-after", "")):
                return f"GitHub's rate limit is reached; try again in {seconds} seconds{hint}"
            reset = headers.get("x-ratelimit-reset", "")
            if headers.get("x-ratelimit-remaining") == "0" and re.fullmatch("[0-9]{1,10}", reset):
                at = time.strftime("%H:%M", time.localtime(int(reset) + 59))
                return f"GitHub's rate limit is reached; try again at {at}{hint}"
            if status == 429 or "rate limit" in refused.body.lower():
                return f"GitHub's rate limit is reached; try again in a minute{hint}"
        if status in (401, 403) and not self._token:
            return f"GitHub serves logs only to those who are signed in; {_HOW_TO_SIGN_IN}"
        if status == 401:
            return "GitHub does not accept the token; it may have expired"
        if status == 403:
            return "the token may not read this repository's Actions"
        if status == 404:
            hint = "the token needs access to it" if self._token else _HOW_TO_SIGN_IN
            return f"GitHub has no such run, job or log; if the repository is private, {hint}"
        if status == 410:
            return "the logs have expired or were deleted; GitHub keeps them for 90 days by default"
        return f"GitHub answered {refused}"
