"""Requests to GitHub's REST API: the token, pages, the rate limit, and what a refusal means."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

from httpx import Headers, Response, codes

from logtui.sources.errors import InputError
from logtui.sources.remote.web import Web, body_of, status_of

API = "https://api.github.com"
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


_NO_SUCH = "GitHub has no such run, job or log; if the repository is private"
_SIGNED_OUT = f"GitHub serves logs only to those who are signed in; {_HOW_TO_SIGN_IN}"
_EXPIRED = "the logs have expired or were deleted; GitHub keeps them for 90 days by default"
# What each status means with a token, and without one.
_REFUSALS = {
    401: (SignInNeeded, "GitHub does not accept the token; it may have expired", _SIGNED_OUT),
    403: (SignInNeeded, "the token may not read this repository's Actions", _SIGNED_OUT),
    404: (NotFound, f"{_NO_SUCH}, the token needs access to it", f"{_NO_SUCH}, {_HOW_TO_SIGN_IN}"),
    410: (InputError, _EXPIRED, _EXPIRED),
}


class _Answer(NamedTuple):
    content: Json
    next_page: str
    etag: str


@contextmanager
def documented_answers() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError("GitHub's answer is not what its API documents") from error


def find_token() -> str:
    token = os.environ.get("GH_TOKEN", "").strip() or os.environ.get("GITHUB_TOKEN", "").strip()
    command, nowhere = ["gh", "auth", "token", "--hostname", "github.com"], subprocess.DEVNULL
    with suppress(OSError, subprocess.SubprocessError):
        token = token or subprocess.check_output(
            command, stdin=nowhere, stderr=nowhere, text=True, timeout=GH_SECONDS
        )
    # Otherwise the HTTP library would refuse it, in a message that quotes it.
    if not re.fullmatch(r"[!-~]*", token.strip()):
        raise InputError("the GitHub token has spaces or other characters that no token has")
    return token.strip()


class Api:
    """Paths are those within one repository."""

    def __init__(self, web: Web, repository: str) -> None:
        self._web, self._base, self._token = web, f"{API}/repos/{repository}", find_token()
        self._answers: dict[str, _Answer] = {}  # being told that nothing has changed is free
        self._limits = Headers()  # of the last answer
        self._requests = 0  # since the last pause
        self._barred_until = 0.0

    def get(self, path: str) -> Json:
        return self._answer(f"{self._base}/{path}".removesuffix("/")).content

    def every(self, path: str, key: str, **parameters: str) -> list[Json]:
        """The entries of a list, from all its pages."""
        url, entries = f"{self._base}/{path}?{urlencode(parameters | {'per_page': '100'})}", []
        while url:
            if not url.startswith(f"{API}/"):
                raise InputError("the next page of jobs is not on GitHub's API")
            content, url, _ = self._answer(url)
            entries += content[key]
        return entries

    def logs(self, path: str) -> Response:
        return self._request(f"{self._base}/{path}/logs")

    def pause(self) -> float:
        """How many seconds to wait before as many requests again."""
        left, reset = (_number(self._limits, f"x-ratelimit-{n}") for n in ("remaining", "reset"))
        pauses = [POLL_SECONDS, _number(self._limits, "x-poll-interval") or 0]
        if left is not None and reset is not None:
            rounds = max(left * POLLING_SHARE / max(self._requests, 1), 1)
            pauses.append((reset - time.time()) / rounds)
        self._requests = 0
        return max(*pauses, self._barred_until - time.time())

    def _answer(self, url: str) -> _Answer:
        self._requests += 1
        response = self._request(url, self._answers[url].etag if url in self._answers else "")
        self._limits, body = response.headers, b"".join(body_of(response))
        if response.is_success:
            next_page = response.links.get("next", {}).get("url", "")
            self._answers[url] = _Answer(json.loads(body), next_page, self._limits.get("etag", ""))
        return self._answers[url]

    def _request(self, url: str, etag: str = "") -> Response:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        response = self._web.get(url, headers | {"If-None-Match": etag} if etag else headers)
        if response.is_success or (etag and response.status_code == codes.NOT_MODIFIED):
            return response
        with closing(response):
            raise self._refusal(response)

    def _refusal(self, response: Response) -> InputError:
        status, said = response.status_code, status_of(response)
        if not str(response.url).startswith(f"{API}/"):
            kind = NotFound if status == 404 else InputError
            return kind(f"GitHub's storage did not serve the log ({said}); it may have expired")
        if status in (403, 429) and (bar := _rate_limit(response)):
            self._barred_until, when = bar
            hint = "" if self._token else f", or {_HOW_TO_SIGN_IN}"
            return RateLimited(f"GitHub's rate limit is reached; try again {when}{hint}")
        if status not in _REFUSALS:
            return InputError(f"GitHub answered {said}")
        kind, signed_in, signed_out = _REFUSALS[status]
        return kind(signed_in if self._token else signed_out)


def _rate_limit(response: Response) -> tuple[float, str] | None:
    """Until when it holds, and that in words."""
    reset = _number(response.headers, "x-ratelimit-reset")
    if (seconds := _number(response.headers, "retry-after")) is not None:
        return time.time() + seconds, f"in {seconds} seconds"
    if _number(response.headers, "x-ratelimit-remaining") == 0 and reset:
        return reset, time.strftime("at %H:%M", time.localtime(reset + 59))
    if response.status_code == 429 or b"rate limit" in next(body_of(response), b"").lower():
        return time.time() + BACK_OFF_SECONDS, "in a minute"
    return None


def _number(headers: Headers, name: str) -> int | None:
    value = headers.get(name, "")
    return int(value) if re.fullmatch(r"[0-9]{1,10}", value) else None
