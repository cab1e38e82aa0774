"""`--against last-green`: the latest green run of the same workflow."""

from collections.abc import Sequence
from contextlib import closing, suppress
from urllib.parse import urlencode

from logtui.sources.errors import InputError
from logtui.sources.remote.github.addresses import Page, page_at
from logtui.sources.remote.github.api import Api, Json, documented_answers
from logtui.sources.remote.github.listing import Lister
from logtui.sources.remote.web import Web


def last_green(targets: Sequence[str]) -> str:
    """The address of that run, or of its job of the same name. Raises InputError."""
    page = None
    with suppress(InputError):
        page = page_at(f"https://{targets[0].split('://')[-1]}") if len(targets) == 1 else None
    if page is None:
        raise InputError("--against last-green needs one address of a run, job or commit on GitHub")
    with closing(Web()) as web, documented_answers():
        path = _green_path(Api(web, page.repository), page)
    return f"https://github.com/{page.repository}/actions/runs/{path}"


def _green_path(api: Api, page: Page) -> str:
    job = api.get(f"actions/jobs/{page.job}") if page.job else None
    if number := int(job["run_id"]) if job else page.run:
        run = api.get(f"actions/runs/{number}")
    else:
        run = _failed_run(Lister(api, page).runs_of_commit())
    green = int(_green_run(api, run)["id"])
    if job is None:
        return str(green)
    for other in api.every(f"actions/runs/{green}/jobs", "jobs"):
        if other["name"] == job["name"] and other["conclusion"] == "success":
            return f"{green}/job/{int(other['id'])}"
    raise InputError(f"the latest green run, {green}, did not run the job {job['name']}")


def _failed_run(runs: list[Json]) -> Json:
    failed = [run for run in runs if run["conclusion"] in ("failure", "timed_out")]
    if len(failed or runs) != 1:
        raise InputError("--against last-green compares one workflow; give the address of its run")
    return (failed or runs)[0]


def _green_run(api: Api, run: Json) -> Json:
    """On the run's own branch, else on the default one."""
    branch = run["head_branch"]
    if green := _latest(api, run, branch, run["head_repository"]):
        return green
    repository = api.get("")
    if green := _latest(api, run, repository["default_branch"], repository):
        return green
    branches = " or ".join(dict.fromkeys([branch, repository["default_branch"]]))
    raise InputError(f"the workflow {run['name']} has no other green run on {branches}")


def _latest(api: Api, run: Json, branch: str, repository: Json | None) -> Json | None:
    """The API lists the newest first, and takes in the branches of that name in every fork."""
    query = urlencode({"branch": branch, "status": "success", "per_page": 100})
    path = f"actions/workflows/{int(run['workflow_id'])}/runs?{query}"
    runs: list[Json] = api.get(path)["workflow_runs"]
    for other in runs:
        same_repository = (
            repository and (other["head_repository"] or {}).get("id") == repository["id"]
        )
        if same_repository and other["id"] != run["id"]:
            return other
    return None
