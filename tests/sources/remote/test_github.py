"""Runs, pull requests and their addresses, against a stand-in that answers as GitHub's API does."""

import json
import threading
import time
from urllib.parse import quote, unquote

import pytest

from logtui import cli
from logtui.arguments import parse
from logtui.loading.log import Log
from logtui.query.query import Query
from logtui.sources.errors import InputError
from logtui.sources.remote.github import fetching
from logtui.sources.remote.github.addresses import Page, page_at
from scripts.samples.matrix_run import Ending, MatrixJob, log_of
from tests.sources.helpers import PATIENCE_SECONDS, until, zipped
from tests.support import STRICT, catch_up
from tests.tui.driving import viewing

SITE = "https://github.com/acme/app"
RUN = f"{SITE}/actions/runs/7"
REPOSITORY = "/repos/acme/app"
API = f"https://api.github.com{REPOSITORY}"
SHA = "c41f9a3" + "0" * 33
ENDINGS = {"failure": Ending.LOST_ATTRIBUTE, "cancelled": Ending.CANCELLED}
LOST = "AttributeError: module 'tiler._C' has no attribute 'priority_stream'"


class Hub:
    def __init__(self, api, storage):
        self.api, self.storage, self.count = api, storage, 100

    def job(self, name, conclusion="success", ending=None, served=True, **more):
        """Without a conclusion, it is still going."""
        self.count += 1
        log = log_of(MatrixJob(name, ending or ENDINGS.get(conclusion, Ending.PASSES))).encode()
        job = {"id": self.count, "name": name, "status": "in_progress", "conclusion": None}
        return self.end(job, conclusion, log * served) | more if conclusion else job | more

    def end(self, job, conclusion, log):
        path = f"{REPOSITORY}/actions/jobs/{job['id']}"
        if log:
            self.api.redirect(f"{path}/logs", self.storage.answer(quote(f"/{job['name']}"), log))
        return job | {"status": "completed", "conclusion": conclusion}

    def run(self, jobs, conclusion="failure", archive=None, path="7", headers=(), **more):
        status = "completed" if conclusion else "in_progress"
        run = {"id": int(path[0]), "name": "CI", "status": status, "conclusion": conclusion} | more
        base = f"{REPOSITORY}/actions/runs/{path}"
        etag = {"ETag": f'"{hash(str(jobs))}"', **dict(headers)}
        self.api.answer(f"{base}/jobs?per_page=100", {"jobs": jobs}, headers=etag)
        self.api.answer(base, run)
        for job in jobs:
            self.api.answer(f"{REPOSITORY}/actions/jobs/{job['id']}", job)
        if archive:
            self.api.redirect(f"{base}/logs", self.storage.answer("/zip", zipped(archive)))
        return run


@pytest.fixture
def hub(api, storage):
    return Hub(api, storage)


@pytest.fixture
def report(capsys):
    def report_(*words):
        code = cli.main([*words, "--json", "--check"])
        out, errors = capsys.readouterr()
        return {"exit": code, "errors": errors} | json.loads(out or "{}")

    return report_


def statuses(found):
    return {job["name"]: job["status"] for job in found["jobs"]}


def green(name):
    return log_of(MatrixJob(name))


@pytest.mark.parametrize(
    ("url", "page"),
    [
        (f"{RUN}/", {"run": "7"}),
        (f"{RUN}/attempts/2", {"run": "7/attempts/2"}),
        (f"{RUN}/workflow", {"run": "7"}),
        (f"{RUN}/jobs/8", {"run": "7"}),
        (f"{RUN}/job/8?pr=5#step:3:14", {"run": "7", "job": "8"}),
        (f"{SITE}/runs/8?check_suite_focus=true", {"job": "8"}),
        (f"{SITE}/pull/5", {"pull": "5"}),
        (f"{SITE}/pull/5/files#diff-1", {"pull": "5"}),
        (f"{SITE}/pull/5/checks?check_run_id=8", {"pull": "5", "job": "8"}),
        (f"{SITE}/pull/5/checks?check_run_id=../8", {"pull": "5"}),
        (f"{SITE}/pull/5/checks?sha={SHA}", {"pull": "5", "commit": SHA}),
        (f"{SITE}/commit/{SHA}/checks/8", {"job": "8"}),
        (f"{SITE}/commit/{SHA}/checks/8/logs", {"job": "8"}),
        (f"{SITE}/commit/c41f9a3", {"commit": "c41f9a3"}),
        (f"{API}/actions/runs/7/logs", {"run": "7"}),
        (f"{API}/actions/runs/7/attempts/2/jobs", {"run": "7/attempts/2"}),
        (f"{API}/actions/jobs/8/logs", {"job": "8"}),
        (f"{API}/check-runs/8", {"job": "8"}),
        (f"{API}/pulls/5", {"pull": "5"}),
        (f"{SITE}/issues/8", None),
        (RUN.replace("github.com", "github.com.example"), None),
        (RUN.replace("github.com", "github.com@host.example"), None),
        (RUN.replace("github.com", "host.example/github.com"), None),
    ],
)
def test_what_an_address_stands_for(url, page):
    assert page_at(url) == (page and Page("acme/app", **page))


@pytest.mark.parametrize(
    "address",
    [
        "github.com/acme/app/actions/runs/7/job/101#step:3:14",
        "www.github.com/acme/app/pull/5/checks?check_run_id=101",
        "api.github.com/repos/acme/app/actions/jobs/101/logs",
    ],
)
def test_an_address_needs_no_scheme(hub, report, address):
    hub.run([hub.job("unit", "failure")])
    assert parse([address]).line is None
    found = report(address)
    assert (statuses(found), found["failures"][0]["message"]) == ({"unit": "failed"}, LOST)


@pytest.mark.parametrize("path", ["7", "7/attempts/2"])
def test_jobs_that_a_rerun_left_out_of_the_zip_are_fetched(hub, report, path):
    names = [f"linux / test ({n})" for n in range(6)]
    jobs = [*map(hub.job, names), hub.job("unit", "failure")]
    archive = {f"{n}_{name.replace('/', '')}.txt": green(name) for n, name in enumerate(names[:4])}
    archive["linux  test (4)/system.txt"] = "2026-03-04T09:00:00.0000000Z Waiting for a runner\n"
    hub.run(jobs, archive=archive, path=path)
    found = report(f"{SITE}/actions/runs/{path}")
    assert statuses(found) == {"unit": "failed"} | dict.fromkeys(names, "passed")
    assert (found["exit"], found["partial"], found["counts"]["passed"]) == (1, False, 54)
    fetched = list(map(unquote, hub.storage.asked))
    assert fetched[:2] == ["/unit", "/zip"]
    assert sorted(fetched[2:]) == [f"/{name}" for name in names[4:]]


def test_a_log_that_only_the_zip_has_is_read_from_it(hub, report):
    red = log_of(MatrixJob("unit", Ending.LOST_ATTRIBUTE))
    hub.run([hub.job("unit", "failure", served=False)], archive={"0_unit.txt": red})
    assert report(RUN)["failures"][0]["message"] == LOST


def test_jobs_whose_names_the_zip_cuts_alike_are_fetched_by_id(hub, report):
    names = [f"{'x' * 90} ({n})" for n in range(5)]
    hub.run(list(map(hub.job, names)), "success", {f"0_{'x' * 90}.txt": green(names[0])})
    assert statuses(report(RUN)) == dict.fromkeys(names, "passed")
    assert len(hub.storage.asked) == 6


@pytest.mark.parametrize(
    ("conclusion", "status", "verdict"),
    [("failure", "failed", "failed"), ("success", "passed", "incomplete")],
)
def test_a_job_whose_log_cannot_be_had_is_shown_as_such(hub, report, conclusion, status, verdict):
    hub.run([hub.job("docs"), hub.job("unit", conclusion, served=False)], conclusion)
    found = report(RUN)
    assert (found["verdict"], found["partial"], found["exit"]) == (verdict, True, 1)
    assert [(j["name"], j["status"]) for j in found["jobs"] if j["log_missing"]] == [
        ("unit", status)
    ]
    assert [(f["job"], f["kind"]) for f in found["failures"]] == [("unit", "missing-log")] * (
        verdict == "failed"
    )
    assert "no log of unit" in found["notices"][0]


def test_skipped_and_never_started_jobs_lose_nothing(hub, report):
    queued = hub.job("queued", "cancelled", served=False, steps=[])
    hub.run([hub.job("unit", "failure"), hub.job("ship", "skipped", served=False), queued])
    found = report(RUN)
    assert statuses(found) == {"unit": "failed", "ship": "skipped", "queued": "cancelled"}
    assert (found["partial"], found["notices"]) == (False, [])


def step(name, conclusion, began, ended):
    times = {"started_at": f"2026-03-04T{began}Z", "completed_at": f"2026-03-04T{ended}Z"}
    return {"name": name, "status": "completed", "conclusion": conclusion, **times}


@pytest.mark.parametrize("address", [RUN, f"{RUN}/job/101"])
@pytest.mark.parametrize("steps", [[], [step("Try it", "success", "09:00:04", "10:00:00")]])
def test_a_green_job_with_a_tolerated_step_passes(hub, report, address, steps):
    hub.run([hub.job("unit", ending=Ending.NO_WHEEL, steps=steps), hub.job("docs")], "success")
    found = report(address)
    assert (found["verdict"], found["exit"], found["failures"]) == ("passed", 0, [])


def test_a_steps_conclusion_says_which_failure_counts(hub, report):
    log = "".join(
        f"2026-03-04T09:00:{second}.5000000Z {text}\n"
        for second, name in ((10, "flake"), (20, "build"))
        for text in (
            f"##[group]Run make {name}",
            f"make {name}",
            "shell: /usr/bin/bash -e {0}",
            "##[endgroup]",
            f"{name}.c:3:1: error: expected ';' before 'return'",
            "##[error]Process completed with exit code 2.",
        )
    )
    steps = [
        step("Lint", "success", "09:00:10", "09:00:11"),
        step("Build", "failure", "09:00:20", "09:00:21"),
    ]
    hub.run([hub.end(hub.job("unit", None, steps=steps), "failure", log.encode())])
    found = report(RUN)
    assert [(s["name"], s["status"]) for s in found["steps"]] == [
        ("Lint", "passed"),
        ("Build", "failed"),
    ]
    assert found["failures"][0]["message"].startswith("build.c")


@pytest.mark.parametrize("conclusion", ["failure", "timed_out", "cancelled"])
@pytest.mark.parametrize("address", [RUN, f"{RUN}/job/101"])
def test_a_red_job_whose_log_looks_green_fails(hub, report, conclusion, address):
    hub.run([hub.job("unit", conclusion, Ending.PASSES), hub.job("docs")], conclusion)
    found = report(address)
    assert (found["verdict"], found["failures"][0]["job"]) == ("failed", "unit")


def test_a_failed_run_with_no_failed_job_does_not_pass(hub, report):
    hub.run([hub.job("docs")])
    assert statuses(report(RUN)) == {"CI": "failed", "docs": "passed"}
    hub.run([], "startup_failure")
    assert "conclusion as startup failure" in report(RUN)["errors"]


@pytest.mark.parametrize("listed", [True, False])
def test_a_run_that_is_still_going_has_not_passed(hub, report, listed):
    hub.run([hub.job("docs"), *[hub.job("unit", None)] * listed], None)
    found = report(RUN)
    assert (found["verdict"], found["exit"]) == ("incomplete", 1)
    assert statuses(found) == {"docs": "passed"} | ({"unit": "unfinished"} if listed else {})


def jobs_now(log):
    log.poll()
    catch_up(log)
    return {job.name: job.status.value for job in Query(log).jobs}


async def test_in_the_viewer_logs_join_as_their_jobs_end(hub, opened):
    docs, unit = hub.job("docs"), hub.job("unit", None)
    hub.run([docs, unit], None)
    async with viewing(Log(opened(RUN, live=True), STRICT)) as ui:
        await ui.until(lambda: "1 of 2 jobs passed · 1 unfinished" in ui.rows[0])
        assert "RUNNING" in ui.rows[0]
        assert "To come: 1 job  unit" in ui.screen
        await ui.until(lambda: hub.api.unchanged)
        red = log_of(MatrixJob("unit", Ending.LOST_ATTRIBUTE)).encode()
        hub.run([docs, hub.end(unit, "failure", red), hub.job("late")])
        await ui.until(lambda: not ui.viewer.log.inputs.running and "1 of 3 jobs" in ui.rows[0])
        await ui.until(lambda: "To come" not in ui.screen)
        assert f"1 job  {LOST[:50]}" in ui.screen
    assert sorted(hub.storage.asked) == ["/docs", "/late", "/unit"]


def test_the_viewer_waits_for_one_job_and_for_its_log(hub, opened):
    unit = hub.job("unit", None)
    hub.run([unit], None)
    log = Log(opened(f"{RUN}/job/101", live=True), STRICT)
    until(lambda: jobs_now(log) == {"unit": "unfinished"})
    logs = f"{REPOSITORY}/actions/jobs/101/logs"
    hub.api.on_request = lambda _: (
        hub.api.asked.count(logs) == 2 and hub.end(unit, "success", green("unit").encode())
    )
    hub.run([hub.end(unit, "success", b"")], "success")
    until(lambda: jobs_now(log) == {"unit": "passed"})
    assert (log.outcome.verdict.value, log.partial) == ("passed", False)


def test_the_viewer_does_not_wait_for_a_job_that_was_replaced(hub, opened):
    hub.run([hub.job("old", None)], None)
    log = Log(opened(RUN, live=True), STRICT)
    until(lambda: jobs_now(log))
    hub.run([hub.job("new")], "success")
    until(lambda: jobs_now(log) == {"old": "skipped", "new": "passed"} and not log.inputs.running)


def test_waiting_keeps_within_the_rate_limit(hub, opened, monkeypatch):
    pauses, pause = [], fetching.Api.pause
    monkeypatch.setattr(fetching.Api, "pause", lambda api: pauses.append(pause(api)) or 60)
    limits = {"x-ratelimit-remaining": 40, "x-ratelimit-reset": int(time.time()) + 3000}
    hub.run([hub.job("unit", None)], None, headers=limits)
    opened(RUN, live=True)
    until(lambda: pauses)
    assert 290 < pauses[0] <= 300  # ten looks of two requests each use half of the 40


def test_a_rate_limit_stops_a_report_and_is_waited_out_by_the_viewer(hub, report, opened):
    jobs = [hub.job("unit", "failure"), *(hub.job(f"gpu{n}", "failure") for n in range(20))]
    hub.run(jobs)
    served = dict(hub.api.answers)
    for job in jobs[1:]:
        path = f"{REPOSITORY}/actions/jobs/{job['id']}/logs"
        hub.api.answer(path, status=429, headers={"retry-after": 0})
    hub.api.on_request = lambda path: "/10" in path and "/101/" not in path and time.sleep(0.2)
    found = report(RUN)
    assert (sum(job["log_missing"] for job in found["jobs"]), found["partial"]) == (20, True)
    assert sum(path.endswith("/logs") for path in hub.api.asked) <= 1 + 2 * fetching.AT_ONCE

    log = Log(opened(RUN, live=True), STRICT)
    until(lambda: jobs_now(log) and any("rate limit" in notice for notice in log.notices))
    hub.api.answers = served
    until(lambda: set(jobs_now(log).values()) == {"failed"})
    assert not log.partial


def test_red_jobs_are_fetched_first_and_a_few_at_a_time(hub, report):
    jobs = [hub.job(f"green{n}") for n in range(5)]
    hub.run([*jobs, *(hub.job(f"red{n}", "failure") for n in range(8))])
    together, lock, busy = threading.Barrier(fetching.AT_ONCE), threading.Lock(), [0, 0]

    def hold(path):
        with lock:
            busy[:] = busy[0] + 1, max(busy[1], busy[0] + 1)
        if path.startswith("/red"):
            together.wait(PATIENCE_SECONDS)
        with lock:
            busy[0] -= 1

    hub.storage.on_request = hold
    assert not report(RUN)["partial"]
    assert [path[:4] for path in hub.storage.asked] == ["/red"] * 8 + ["/gre"] * 5
    assert busy[1] == fetching.AT_ONCE


@pytest.mark.parametrize("page", ["pull/5", "commit/c41f9a3"])
def test_a_pull_request_opens_the_failed_jobs_of_its_head_commit(hub, report, page):
    runs = [
        hub.run([hub.job("test")], "success", path="2", workflow_id=2, name="Nightly"),
        hub.run([hub.job("test", "failure"), hub.job("docs")], path="3", workflow_id=1),
        hub.run([hub.job("outdated", "failure")], path="1", workflow_id=2),
    ]
    hub.api.answer(f"{REPOSITORY}/pulls/5", {"head": {"sha": SHA}})
    hub.api.answer(f"{REPOSITORY}/commits/c41f9a3", {"sha": SHA})
    hub.api.answer(
        f"{REPOSITORY}/actions/runs?head_sha={SHA}&per_page=100", {"workflow_runs": runs}
    )
    found = report(f"{SITE}/{page}")
    assert statuses(found) == {"CI / test": "failed", "docs": "passed", "Nightly / test": "passed"}
    assert (found["reasons"][0]["message"], found["partial"]) == (LOST, False)
    assert hub.storage.asked == ["/test"]


def test_a_green_pull_request_passes_and_one_without_runs_says_so(hub, report, read):
    runs = f"{REPOSITORY}/actions/runs?head_sha={SHA}&per_page=100"
    hub.api.answer(f"{REPOSITORY}/pulls/5", {"head": {"sha": SHA}})
    for names in (["test"], ["test", "docs"]):
        hub.api.answer(runs, {"workflow_runs": [hub.run(list(map(hub.job, names)), "success")]})
        assert report(f"{SITE}/pull/5")["verdict"] == "passed"
    hub.api.answer(runs, {"workflow_runs": []})
    with pytest.raises(InputError, match="ran no job"):
        read(f"{SITE}/pull/5")
