"""`--against last-green`, against a stand-in that answers as GitHub's API does."""

import pytest

from scripts.samples.matrix_run import Ending, MatrixJob, log_of
from tests.sources.remote.test_github import REPOSITORY, RUN, SHA, SITE, Hub, report  # noqa: F401

OURS, FORK = {"id": 1}, {"id": 2}


@pytest.fixture
def hub(api, storage):
    """Run 7 has failed on the branch `fix/it`. Runs 5 and 6 are green."""
    hub = Hub(api, storage)
    facts = {"workflow_id": 3, "head_branch": "fix/it", "head_repository": OURS}
    red = hub.run([hub.job("unit", "failure", run_id=7)], **facts)
    log = storage.answer("/red", log_of(MatrixJob("unit", Ending.LOST_ATTRIBUTE)).encode())
    api.redirect(f"{REPOSITORY}/actions/jobs/101/logs", log)  # the hub keeps logs by the job's name
    for path in "56":
        hub.run([hub.job("lint"), hub.job("unit")], "success", path=path)
    api.answer(REPOSITORY, OURS | {"default_branch": "main"})
    api.answer(f"{REPOSITORY}/actions/runs?head_sha={SHA}&per_page=100", {"workflow_runs": [red]})
    return hub


def green_runs(hub, on_the_branch, on_main):
    for branch, runs in (("fix%2Fit", on_the_branch), ("main", on_main)):
        path = f"{REPOSITORY}/actions/workflows/3/runs?branch={branch}&status=success&per_page=100"
        listed = [{"id": number, "head_repository": where} for number, where in runs]
        hub.api.answer(path, {"workflow_runs": listed})


@pytest.mark.parametrize(
    ("address", "on_the_branch", "on_main", "chosen"),
    [
        (RUN, [(6, OURS), (5, OURS)], [(5, OURS)], "6"),
        (RUN, [(7, OURS), (6, FORK)], [(6, FORK), (5, OURS)], "5"),
        (f"{RUN}/job/101", [(6, OURS)], [], "6/job/105"),
        (f"{SITE}/commit/{SHA}".removeprefix("https://"), [(6, OURS)], [], "6"),
    ],
)
def test_the_latest_green_run_is_compared(hub, report, address, on_the_branch, on_main, chosen):  # noqa: F811
    green_runs(hub, on_the_branch, on_main)
    found = report(address, "--against", "last-green")
    assert f"the latest green run is {SITE}/actions/runs/{chosen}" in found["notices"]
    assert found["changes"]["newly_failing"]
    assert found["reasons"][0]["seen_before"] == {"runs": 0, "of": 1}


def test_no_green_run_gets_one_line(hub, report):  # noqa: F811
    green_runs(hub, [], [])
    said = "logtui: the workflow CI has no other green run on fix/it or main\n"
    assert report(RUN, "--against", "last-green") == {"exit": 2, "errors": said}


def test_it_needs_an_address(logtui):
    assert "needs one address" in logtui(b"ok\n", "--against", "last-green", status=2)
