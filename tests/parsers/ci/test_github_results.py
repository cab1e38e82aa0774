"""Whether a GitHub job failed, where no exit code says so. The logs are written in the format."""

import pytest

from tests.support import causes, fold, outline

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
        ([action("shop/lint@v1", CRASH), action("actions/upload-artifact@v4")], None, "failed"),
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


def test_text_copied_from_the_web_page_has_no_markers():
    log = fold("Run make\nfatal: no till\nError: Process completed with exit code 2.\n")
    assert [line for line, _ in causes(log)] == [2, 3]
