"""Downloads, against servers on the loopback interface that answer as GitHub's REST docs say."""

import gzip
import os
import socket
import socketserver
import threading

import pytest

from logtui.sources.errors import InputError
from logtui.sources.remote.github import api as github
from tests.sources.helpers import named, numbered, texts, until, write
from tests.sources.test_lost_input import LOG, checked

RUN = "https://github.com/acme/app/actions/runs/7"
JOB = f"{RUN}/job/8"
ACTIONS = "/repos/acme/app/actions"
LINE = b"2026-01-02T03:04:05.0000000Z hello\n"

pytestmark = pytest.mark.usefixtures("api")


def job(number, status="completed", conclusion="failure"):
    return {"id": number, "name": f"unit {number}", "status": status, "conclusion": conclusion}


def serve_job(api, storage, number=8):
    api.answer(f"{ACTIONS}/jobs/{number}", job(number))
    api.redirect(f"{ACTIONS}/jobs/{number}/logs", storage.answer(f"/{number}?signed", LINE))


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
    assert named(inputs) == [("unit 1", LINE), ("unit 3", LINE), ("unit 2", b""), ("unit 4", b"")]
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
        monkeypatch.setattr("logtui.sources.remote.web.TIMEOUT_SECONDS", 1)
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


def test_a_download_and_what_it_expands_to_may_each_reach_the_limit(read, storage):
    inputs = read(storage.answer("/log", gzip.compress(LINE * 9)), max_bytes=len(LINE * 9))
    assert (texts(inputs), inputs.partial) == ([LINE * 9], False)


class Socks(socketserver.StreamRequestHandler):
    """A SOCKS5 proxy that connects nowhere, and answers the request itself."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        self.rfile.read(10)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nproxied\n")


def test_a_socks_proxy_is_used(read, storage, monkeypatch):
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.delenv("NO_PROXY")
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert texts(read(storage.answer("/log", LINE))) == [b"proxied\n"]


@pytest.fixture
def deaf_port():
    """One of our own, which refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("proxy", "message"),
    [
        ("socks5://127.0.0.1:{}", "cannot reach 127.0.0.1 through the proxy"),
        ("127.0.0.1:{}", "cannot reach 127.0.0.1 through the proxy"),
        (
            "socks4://me:secret@127.0.0.1:{}",
            "HTTP_PROXY or ALL_PROXY is not a valid [a-z5, ]+ URL$",
        ),
    ],
)
def test_a_proxy_that_fails_is_named(read, storage, monkeypatch, deaf_port, proxy, message):
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.setenv("ALL_PROXY", proxy.format(deaf_port))
    with pytest.raises(InputError, match=message):
        read(storage.answer("/log", LINE))


def test_no_proxy_may_hold_anything(read, storage, monkeypatch, deaf_port):
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{deaf_port}")
    monkeypatch.setenv("NO_PROXY", "[::1], fe80::/10,*.example,127.0.0.1")
    assert texts(read(storage.answer("/log", LINE))) == [LINE]


@pytest.mark.parametrize(("content", "why"), [(None, "No such file"), (b"x", "no certificate")])
def test_a_bad_certificate_file_matters_only_to_https(read, storage, monkeypatch, content, why):
    monkeypatch.setenv("SSL_CERT_FILE", write("ca.pem", content) if content else "ca.pem")
    url = storage.answer("/log", LINE)
    assert texts(read(url)) == [LINE]
    with pytest.raises(InputError, match=f"SSL_CERT_FILE names ca.pem, which cannot .*{why}"):
        read(url.replace("http:", "https:"))
