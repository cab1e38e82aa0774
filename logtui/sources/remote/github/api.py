"""Requests to GitHub's REST API: the token, pages, the rate limit, and what a refusal means."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import httpx

from logtui.sources.errors import InputError
from logtui.sources.remote.web import Refused, Web

API = "https://api.github.com"
# A run has at most 256 jobs in each matrix; a hundred fit on a page.
MAX_PAGES = 50
GH_SECONDS = 10
# Between two looks at a run that is still going, unless the rate limit calls for more.
POLL_SECONDS = 15.0
# Of the requests left this hour, waiting uses at most this share: the token has other work too.
POLLING_SHARE = 0.5
# What GitHub asks for when it names no time.
BACK_OFF_SECONDS = 60

_HOW_TO_SIGN_IN = "set GH_TOKEN or run `gh auth login`"

Json = dict[str, Any]


class NotFound(InputError):
    pass


class RateLimited(InputError):
    pass


class SignInNeeded(InputError):
    """There is no token, or it will not do."""


@contextmanager
def documented_answers() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError("GitHub's answer is not what its API documents") from error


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


class Api:
    """Paths are those within one repository."""

    def __init__(self, web: Web, repository: str) -> None:
        self._web = web
        self._base = f"{API}/repos/{repository}"
        self._token = find_token()
        self._headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            **({"Authorization": f"Bearer {self._token}"} if self._token else {}),
        }
        # By URL, its ETag and its answer. Being told that nothing has changed costs no request.
        self._answers: dict[str, tuple[str, tuple[Json, str]]] = {}
        self._limits = httpx.Headers()  # of the last answer that told of them
        self._requests = 0  # since the last pause
        self._barred_until = 0.0

    def get(self, path: str) -> Json:
        return self._page(f"{self._base}/{path}".removesuffix("/"))[0]

    def every(self, path: str, key: str, **parameters: str) -> list[Json]:
        """The entries of a list, from all its pages."""
        url, entries = f"{self._base}/{path}?{urlencode(parameters | {'per_page': '100'})}", []
        for _ in range(MAX_PAGES):
            answer, url = self._page(url)
            entries += answer[key]
            if not url:
                return entries
            if not url.startswith(f"{API}/"):
                raise InputError("the next page of jobs is not on GitHub's API")
        self._web.reader.lose(f"only the first {len(entries):,} jobs of the run are read")
        return entries

    def download(self, path: str, shows_progress: bool = True) -> Iterator[bytes]:
        with self._explained(), self._web.get(f"{self._base}/{path}", self._headers) as response:
            yield from self._web.pieces(response, shows_progress)

    def pause(self) -> float:
        """How many seconds to wait before as many requests again."""
        left, reset = (_number(self._limits, f"x-ratelimit-{n}") for n in ("remaining", "reset"))
        pauses = [POLL_SECONDS, _number(self._limits, "x-poll-interval") or 0]
        if left is not None and reset is not None:
            rounds = max(left * POLLING_SHARE / max(self._requests, 1), 1)
            pauses.append((reset - time.time()) / rounds)
        self._requests = 0
        return max(*pauses, self._barred_until - time.time())

    def _page(self, url: str) -> tuple[Json, str]:
        """The answer, and the address of its next page."""
        etag, known = self._answers.get(url, ("", None))
        headers = self._headers | ({"If-None-Match": etag} if etag else {})
        self._requests += 1
        with self._explained():
            try:
                with self._web.get(url, headers) as response:
                    response.read()
            except Refused as refused:
                if known is None or refused.response.status_code != httpx.codes.NOT_MODIFIED:
                    raise
                self._limits = refused.response.headers
                return known
        self._limits = response.headers
        page = response.json(), response.links.get("next", {}).get("url", "")
        self._answers[url] = response.headers.get("etag", ""), page
        return page

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Refused as refused:
            raise self._rate_limit(refused) or self._explain(refused) from refused

    def _rate_limit(self, refused: Refused) -> RateLimited | None:
        status, headers = refused.response.status_code, refused.response.headers
        if status not in (403, 429) or not _from_the_api(refused):
            return None
        reset = _number(headers, "x-ratelimit-reset")
        if (seconds := _number(headers, "retry-after")) is not None:
            until, when = time.time() + seconds, f"in {seconds} seconds"
        elif _number(headers, "x-ratelimit-remaining") == 0 and reset:
            until, when = reset, time.strftime("at %H:%M", time.localtime(reset + 59))
        elif status == 429 or "rate limit" in refused.body.lower():
            until, when = time.time() + BACK_OFF_SECONDS, "in a minute"
        else:
            return None
        self._barred_until = until
        hint = "" if self._token else f", or {_HOW_TO_SIGN_IN}"
        return RateLimited(f"GitHub's rate limit is reached; try again {when}{hint}")

    def _explain(self, refused: Refused) -> InputError:
        status = refused.response.status_code
        if not _from_the_api(refused):
            kind = NotFound if status == 404 else InputError
            return kind(f"GitHub's storage did not serve the log ({refused}); it may have expired")
        if status in (401, 403) and not self._token:
            return SignInNeeded(
                f"GitHub serves logs only to those who are signed in; {_HOW_TO_SIGN_IN}"
            )
        if status == 401:
            return SignInNeeded("GitHub does not accept the token; it may have expired")
        if status == 403:
            return SignInNeeded("the token may not read this repository's Actions")
        if status == 404:
            hint = "the token needs access to it" if self._token else _HOW_TO_SIGN_IN
            return NotFound(
                f"GitHub has no such run, job or log; if the repository is private, {hint}"
            )
        if status == 410:
            return InputError(
                "the logs have expired or were deleted; GitHub keeps them for 90 days by default"
            )
        return InputError(f"GitHub answered {refused}")


def _from_the_api(refused: Refused) -> bool:
    return str(refused.response.url).startswith(f"{API}/")


def _number(headers: httpx.Headers, name: str) -> int | None:
    value = headers.get(name, "")
    return int(value) if re.fullmatch(r"[0-9]{1,10}", value) else None
