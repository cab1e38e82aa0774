"""What the address of a page on github.com, or of something in its API, stands for."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from logtui.sources.errors import InputError

_REPOSITORY = r"/(?P<repository>[\w-]+/(?!\.\.?/)[\w.-]+)/"
_RUN = r"actions/runs/(?P<run>\d+(?:/attempts/\d+)?)"
_COMMIT = r"(?P<commit>[0-9a-f]{7,40})"
# A job's id is also that of its check run. The number after `/jobs/` is neither, and the API
# does not know it, so that address stands for its run.
_ON_THE_SITE = (
    rf"{_RUN}(?:/workflow|/usage|/job/(?P<job>\d+)|/jobs/\d+)?",
    r"runs/(?P<job>\d+)",
    rf"commit/{_COMMIT}(?:/checks)?",
    r"commit/[0-9a-f]{7,40}/checks/(?P<job>\d+)(?:/logs)?",
    r"pull/(?P<pull>\d+)(?:/checks|/files|/changes|/commits)?",
    rf"pull/\d+/commits/{_COMMIT}",
)
_IN_THE_API = (
    rf"{_RUN}(?:/logs|/jobs)?",
    r"(?:actions/jobs|check-runs)/(?P<job>\d+)(?:/logs)?",
    r"pulls/(?P<pull>\d+)",
    rf"commits/{_COMMIT}(?:/check-runs)?",
)
_HOSTS = {
    "github.com": (_REPOSITORY, _ON_THE_SITE),
    "www.github.com": (_REPOSITORY, _ON_THE_SITE),
    "api.github.com": (f"/repos{_REPOSITORY}", _IN_THE_API),
}
_PARAMETERS = {"check_run_id": r"(?P<job>\d+)", "sha": _COMMIT}


class Page(NamedTuple):
    """The first of these that it has is what it shows."""

    repository: str
    job: str = ""
    run: str = ""  # "7" or "7/attempts/2"
    commit: str = ""
    pull: str = ""


def page_at(url: str) -> Page | None:
    """None for any other address, which is then fetched as it is and without a token."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"is not a valid URL ({error})") from error
    start, paths = _HOSTS.get(parts.netloc.lower(), ("", ()))
    matches = (re.fullmatch(f"{start}{path}/?", parts.path, re.ASCII) for path in paths)
    if not (match := next(filter(None, matches), None)):
        return None
    found = match.groupdict("")
    for name, values in parse_qs(parts.query).items():
        if name in _PARAMETERS and (value := re.fullmatch(_PARAMETERS[name], values[0], re.ASCII)):
            found |= value.groupdict()
    return Page(**found)
