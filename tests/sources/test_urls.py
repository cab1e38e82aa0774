"""Downloads, against servers on the loopback interface that answer as GitHub's REST docs say."""

import gzip
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from logtui.sources import github
from logtui.sources.base import InputError
from logtui.sources.github import Page, page_at
from tests.sources.helpers import PATIENCE_SECONDS, named, numbered, texts, until, write, zipped
from tests.sources.test_lost_input import LOG, checked

RUN = "https://github.com/acme/app/actions/runs/7"
JOB = f"{RUN}/job/8"
ACTIONS = "/repos/acme/app/actions"
LINE = b"2026-01-02T03:04:05.0000000Z hello\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.tokens.append(self.headers["Authorization"])
        status, headers, body = self.server.answers.get(self.path, (404, {}, b""))
        self.send_response(status)
        for header in {"Content-Length": len(body), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)
        self.server.may_hang_up.wait(PATIENCE_SECONDS)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.tokens = {}, []
        self.may_hang_up = threading.Event()
        self.may_hang_up.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, path, body=b"", status=200, headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.answers[path] = status, dict(headers), body
        return self.url + path

    def redirect(self, path, url, status=302):
        return self.answer(path, status=status, headers={"Location": url})


@pytest.fixture
def storage():
    with Server() as server:
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def api(monkeypatch, tmp_path):
    """No test can reach GitHub, a proxy, or a real token."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "GITHUB_TOKEN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("GH_TOKEN", "made-up")
    monkeypatch.setenv("PATH", str(tmp_path))
    with Server() as server:
        monkeypatch.setattr(github, "API", server.url)
        yield server
        server.shutdown()


def job(number, status="completed", conclusion="failure"):
    return {"id": number, "name": f"unit {number}", "status": status, "conclusion": conclusion}


def serve_job(api, storage, number=8):
    api.answer(f"{ACTIONS}/jobs/{number}", job(number))
    api.redirect(f"{ACTIONS}/jobs/{number}/logs", storage.answer(f"/{number}?signed", LINE))


@pytest.mark.parametrize(
    ("url", "page"),
    [
        (RUN + "/", Page("acme/app", "7", "")),
        (RUN + "/attempts/2", Page("acme/app", "7/attempts/2", "")),
        (JOB + "?pr=5#step:3:14", Page("acme/app", "7", "8")),
        ("https://github.com/acme/app/runs/8", Page("acme/app", "", "8")),
        ("https://github.com/acme/app/pull/8", None),
        (JOB.replace("github.com", "github.com.example"), None),
        (JOB.replace("github.com", "github.com@host.example"), None),
        (JOB.replace("github.com", "host.example/github.com"), None),
    ],
)
def test_which_addresses_are_githubs(url, page):
    assert page_at(url) == page


def test_a_job_is_read_and_the_token_goes_only_to_the_api(read, api, storage):
    serve_job(api, storage)
    assert named(read(JOB)) == [("unit 8", LINE)]
    assert (api.tokens, storage.tokens) == (["Bearer made-up"] * 2, [None])


def test_the_token_follows_a_renamed_repository(read, api, storage):
    serve_job(api, storage)
    api.redirect(f"{ACTIONS}/jobs/8", api.answer("/repositories/1/actions/jobs/8", job(8)), 301)
    assert (texts(read(JOB)), api.tokens) == ([LINE], ["Bearer made-up"] * 3)


def test_where_the_token_comes_from(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "second")
    assert github.find_token() == "made-up"
    monkeypatch.delenv("GH_TOKEN")
    assert github.find_token() == "second"
    monkeypatch.delenv("GITHUB_TOKEN")
    assert github.find_token() == ""
    os.chmod(write("gh", b'#!/bin/sh\n[ "$1 $2" = "auth token" ] && echo third\n'), 0o755)
    assert github.find_token() == "third"


def test_a_malformed_token_is_not_repeated(read, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "made\nup")
    with pytest.raises(
        InputError, match=r"token has spaces or other characters that no token has$"
    ):
        read(JOB)


def test_a_finished_run_comes_as_its_zip(read, api, storage):
    api.answer(f"{ACTIONS}/runs/7/attempts/2", {"status": "completed"})
    archive = storage.answer("/zip", zipped({"0_unit.txt": LINE, "1_docs.txt": LINE}))
    api.redirect(f"{ACTIONS}/runs/7/attempts/2/logs", archive)
    assert named(read(f"{RUN}/attempts/2")) == [("unit", LINE), ("docs", LINE)]


def test_a_running_run_shows_its_finished_jobs_from_every_page(read, api, storage):
    api.answer(f"{ACTIONS}/runs/7", {"status": "in_progress"})
    second = api.answer("/page2", {"jobs": [job(3), job(4, conclusion="skipped")]})
    first = {"jobs": [job(1), job(2, "in_progress", None)]}
    api.answer(
        f"{ACTIONS}/runs/7/jobs?per_page=100", first, headers={"Link": f'<{second}>; rel="next"'}
    )
    serve_job(api, storage, 1)
    serve_job(api, storage, 3)
    inputs = read(RUN)
    assert named(inputs) == [("unit 1", LINE), ("unit 3", LINE)]
    assert inputs.notices == ["the run is still going; showing the 2 of its 3 jobs that have ended"]


def test_a_next_page_elsewhere_is_not_fetched(read, api, storage):
    api.answer(f"{ACTIONS}/runs/7", {"status": "queued"})
    link = {"Link": f'<{storage.url}/page2>; rel="next"'}
    api.answer(f"{ACTIONS}/runs/7/jobs?per_page=100", {"jobs": []}, headers=link)
    with pytest.raises(InputError, match="not on GitHub's API"):
        read(RUN)
    assert storage.tokens == []


def test_a_running_job_says_so(read, api):
    api.answer(f"{ACTIONS}/jobs/8", job(8, "in_progress", None))
    with pytest.raises(InputError, match="the job unit 8 is still running"):
        read(JOB)


@pytest.mark.parametrize(
    ("status", "headers", "message"),
    [
        (401, {}, "does not accept the token"),
        (403, {}, "the token may not read this repository's Actions"),
        (
            403,
            {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1800000000},
            r"again at \d\d:\d\d$",
        ),
        (429, {"retry-after": 42}, "rate limit is reached; try again in 42 seconds$"),
        (429, {}, "try again in a minute$"),
        (404, {}, "has no log of the job unit 8"),
        (410, {}, "the logs have expired"),
        (502, {}, "GitHub answered HTTP 502 Bad Gateway"),
    ],
)
def test_each_refusal_is_explained(read, api, status, headers, message):
    api.answer(f"{ACTIONS}/jobs/8", job(8))
    api.answer(f"{ACTIONS}/jobs/8/logs", {"message": "no"}, status, headers)
    with pytest.raises(InputError, match=message):
        read(JOB)


@pytest.mark.parametrize("status", [403, 404])
def test_without_a_token_the_way_to_sign_in_is_told(read, api, monkeypatch, status):
    monkeypatch.delenv("GH_TOKEN")
    api.answer(f"{ACTIONS}/jobs/8", status=status)
    with pytest.raises(InputError, match="set GH_TOKEN or run `gh auth login`"):
        read(JOB)
    assert api.tokens == [None]


@pytest.mark.parametrize("body", [b"<html>", b"[]", b"{}"])
def test_a_strange_answer_is_one_line(read, api, body):
    api.answer(f"{ACTIONS}/jobs/8", body)
    with pytest.raises(InputError, match="not what its API documents"):
        read(JOB)


def test_any_other_url_is_fetched_without_the_token(read, storage):
    inputs = read(storage.answer("/acme/app/actions/runs/7?signature=x", gzip.compress(LINE)))
    assert (texts(inputs), storage.tokens) == ([LINE], [None])
    assert "signature" not in inputs.title + inputs.sources[0].name


def test_progress_is_shown_and_a_broken_download_keeps_what_came(opened, storage):
    storage.may_hang_up.clear()
    part = numbered(20_000)[: 100 * 1024]
    inputs = opened(storage.answer("/log", part, headers={"Content-Length": 1024**2}), live=True)
    until(lambda: texts(inputs) == [part])
    assert inputs.busy == "downloading 100 KB of 1 MB"
    storage.may_hang_up.set()
    inputs.block()
    assert inputs.notices[0].endswith("the download was cut off; only the first 100 KB are shown")


@pytest.mark.parametrize("stalled", [False, True])
def test_a_green_download_that_breaks_off_is_incomplete(capsys, storage, monkeypatch, stalled):
    if stalled:
        monkeypatch.setattr("logtui.sources.web.TIMEOUT_SECONDS", 1)
        storage.may_hang_up.clear()
    url = storage.answer("/log", LOG[: len(LOG) // 2], headers={"Content-Length": len(LOG)})
    assert checked(capsys, url) == (1, "incomplete", True)
    storage.may_hang_up.set()


def test_large_downloads_web_pages_and_endless_redirects_are_refused(read, storage):
    with pytest.raises(InputError, match="more than 10 bytes; raise the limit with --max-size"):
        read(storage.answer("/log", LINE), max_bytes=10)
    with pytest.raises(InputError, match="is a web page"):
        read(storage.answer("/page", b"<!doctype html>", headers={"Content-Type": "text/html"}))
    with pytest.raises(InputError, match="redirects more than 10 times"):
        read(storage.redirect("/loop", "/loop"))
