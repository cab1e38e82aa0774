"""Whether a GitHub job failed, where no exit code says so. The logs are written in the format."""

import json

import pytest

from logtui import read
from logtui.cli import main
from tests.parsers.ci.test_github import gh
from tests.support import causes, fold, outline
from tests.tui.driving import viewing

POST = "Post job cleanup.\n"
EXIT = "##[error]Process completed with exit code 1.\n"
CRASH = "linting\nError: cannot read the rules\n"


def action(name, output=""):
    return f"##[group]Run {name}\nwith:\n##[endgroup]\n{output}"


def script(command, output=""):
    return f"##[group]Run {command}\n{command}\nshell: bash {{0}}\n##[endgroup]\n{output}"


def job(*steps, posts=None, downloads=("actions/checkout@v4",)):
    """With `posts`, it has one post step for any job and one for a green job."""
    text = "Current runner version: '2.330.0'\n"
    if posts is not None:
        text += "".join(f"Download action repository '{name}' (SHA:0a)\n" for name in downloads)
        text += action("actions/checkout@v4") + action("actions/setup-node@v4")
    return text + "".join(steps) + POST * (posts or 0) + "Cleaning up orphan processes\n"


@pytest.mark.parametrize(
    "error",
    [
        "Unable to process file command 'env' successfully.",
        "An error occurred trying to start process '/usr/bin/bash' with working directory '/w/app'.",
        "The template is not valid. ci.yml (Line: 9, Col: 7): Error reading JToken",
    ],
)
def test_the_runners_own_error_fails_a_script(error):
    assert causes(fold(job(script("make", f"##[error]{error}\n")))) == [(6, error)]


@pytest.mark.parametrize("masked", ["]", "[", "[]"])
def test_markers_are_read_through_masked_brackets(masked):
    text = job(script("echo fatal: quoted"), script("make", "fatal: no till\n" + EXIT))
    for bracket in masked:
        text = text.replace(bracket, "***")
    log = fold(text)
    assert "step Run make [failed]" in outline(log)
    assert causes(log) == [(10, "fatal: no till"), (11, "Process completed with exit code 1.")]


def test_a_notice_that_an_action_marks_as_an_error_is_none():
    log = fold(job(action("shop/set-up@v1", "##[error][notice] A new pip\n"), script("make")))
    assert log.outcome.verdict == "passed"


@pytest.mark.parametrize(
    ("steps", "posts", "verdict"),
    [
        ([action("docker://shop/lint", CRASH)], None, "failed"),
        ([action("shop/lint@v1", CRASH), action("actions/upload-artifact@v4")], None, "unknown"),
        ([action("shop/lint@v1", CRASH + "Node.js v20.19.1\n")], None, "failed"),
        ([action("shop/lint@v1", "proxy | 404 no such file\n")], None, "passed"),
        ([action("shop/lint@v1", CRASH), script("make")], None, "passed"),
        ([action("shop/lint@v1", "all is well\n")], None, "passed"),
        ([action("shop/lint@v1", "bye\n")], 1, "failed"),
        ([action("shop/lint@v1", "bye\n")], 2, "passed"),
        ([action("shop/lint@v1", CRASH)], 3, "passed"),
    ],
)
def test_an_action_can_die_without_a_marker(steps, posts, verdict):
    assert fold(job(*steps, posts=posts)).outcome.verdict == verdict


@pytest.mark.parametrize(
    ("posts", "other", "verdict"),
    [(2, "", "passed"), (1, "", "failed"), (2, action("shop/login@v1"), "failed")],
)
def test_post_steps_can_show_that_a_failure_was_tolerated(posts, other, verdict):
    log = fold(job(other, script("lint", EXIT), script("make"), posts=posts))
    assert log.outcome.verdict == verdict


def test_a_post_step_may_be_that_of_an_action_whose_own_step_is_missing():
    downloads = ("actions/checkout@v4", "shop/login@v1")
    log = fold(job(script("lint", EXIT), script("make"), posts=2, downloads=downloads))
    assert log.outcome.verdict == "failed"


MARKED = action("shop/lint@v1", "##[error]a.js:1 x is unused\n")


@pytest.mark.parametrize(
    ("later", "posts", "verdict"),
    [
        ([], None, "failed"),
        ([action("actions/upload-artifact@v4")], None, "failed"),
        ([script("npm ci"), script("make")], None, "unknown"),
        ([script("make")], 1, "failed"),
        ([script("make")], 3, "passed"),
        ([script("make", EXIT), script("npm ci"), script("make")], None, "failed"),
    ],
)
def test_an_action_that_marks_an_error_may_not_have_failed(later, posts, verdict):
    assert fold(job(MARKED, *later, posts=posts)).outcome.verdict == verdict


def test_a_job_in_doubt_shows_its_error_and_says_why(tmp_path, capsys):
    (tmp_path / "job.log").write_text(job(MARKED, script("make")))
    main([str(tmp_path / "job.log"), "--summary"])
    summary = capsys.readouterr().out
    assert "“Run shop/lint@v1” marked an error, but later steps ran" in summary
    assert "a.js:1 x is unused" in summary


def test_programs_are_told_of_the_doubt_and_its_error(tmp_path, capsys):
    (path := tmp_path / "job.log").write_text(text := job(MARKED, script("make")))
    line = text.partition("x is unused")[0].count("\n") + 1
    main([str(path), "--json"])
    [notice] = json.loads(capsys.readouterr().out)["notices"]
    assert "“Run shop/lint@v1” marked an error, but later steps ran" in notice
    assert notice.endswith(f"line {line}: a.js:1 x is unused")
    assert read(path).notices == [notice]


async def test_the_viewer_opens_on_that_error():
    async with viewing(job(MARKED, script("make", "building\n" * 50))) as driver:
        assert "a.js:1 x is unused" in driver.cursor


@pytest.mark.parametrize(
    ("message", "verdict"), [("Warning budget exceeded", "failed"), ("Warning: slow", "unknown")]
)
def test_the_last_actions_error_may_sound_like_a_warning(message, verdict):
    assert fold(job(action("shop/budget@v1", f"##[error]{message}\n"))).outcome.verdict == verdict


def test_the_last_step_may_be_the_tolerated_one():
    text = job(script("audit", EXIT), posts=2)
    immutable = "##[group]Download immutable action package"
    for log in (text, text.replace("Download action repository", immutable)):
        assert fold(log).outcome.verdict == "passed"


def test_the_post_steps_of_a_red_job_never_pass():
    assert fold(job(script("make"), posts=1)).outcome.verdict == "unknown"


@pytest.mark.parametrize("start", ["", "removing a file\n" + script("make")])
def test_the_end_of_a_log_does_not_show_that_the_job_passed(start):
    assert fold(start + POST + "Cleaning up orphan processes\n").outcome.verdict == "unknown"


def test_an_error_after_the_last_step_fails_the_job():
    lost = "##[error]The runner has received a shutdown signal.\n"
    assert fold(job(script("make")) + lost).outcome.verdict == "failed"


GREEN = job(script("make"), script("make test"), posts=2)


@pytest.mark.parametrize(
    ("first", "verdict"),
    [
        (GREEN, "passed"),
        (job(script("make", EXIT)), "failed"),
        (GREEN.partition(POST)[0], "incomplete"),
        (job(MARKED, script("make")), "unknown"),
    ],
    ids=["green", "red", "cut", "in doubt"],
)
@pytest.mark.parametrize("second_name", [None, "a", "b"])
def test_a_green_job_does_not_excuse_the_one_before_it(first, second_name, verdict):
    text = first + GREEN
    if second_name:
        jobs = ("a", first), (second_name, GREEN)
        text = gh(*((name, "UNKNOWN STEP", log[:-1].replace("\n", "|")) for name, log in jobs))
    assert fold(text).outcome.verdict == verdict


@pytest.mark.parametrize(
    ("test", "verdict"),
    [("", "passed"), (EXIT, "failed"), ("##[error]The operation was canceled.\n", "failed")],
)
def test_a_background_step_that_the_workflow_cancels_has_not_failed(test, verdict):
    server = script("serve", "Error: read ECONNRESET\n##[error]The operation was canceled.\n")
    cancel = "Cancelling background step(s): API\nFinished cancelling background step(s).\n"
    log = fold(job(server, script("test", test), cancel + "  API: Canceled\n"))
    assert log.outcome.verdict == verdict
    assert "step Run serve [passed]" in outline(log)
