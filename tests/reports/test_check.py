"""`--check`, and the naming of the configuration that a gate's answer rests on."""

import sys

import pytest

from logtui import cli
from tests.logs import RED_JOB, pytest_run, stamped


def checked(tmp_path, capfd, text):
    (path := tmp_path / "job.log").write_text(text)
    return cli.main([str(path), "--check"]), capfd.readouterr().err


def training(*losses):
    return "".join(f"step {step} loss {loss}\n" for step, loss in enumerate(losses, 1))


def test_a_job_killed_without_a_word_is_unknown(tmp_path, capfd):
    why = "logtui: nothing says whether the job passed or failed\n"
    assert checked(tmp_path, capfd, training(3.0, 2.5, 2.2)) == (3, why)


def test_a_loss_that_stays_nan_fails(tmp_path, capfd):
    log = training(3.0, "nan", 2.2, "nan", "nan")
    assert checked(tmp_path, capfd, log) == (
        1,
        "logtui: the loss is NaN from step 4 (line 4) to the end\n",
    )


@pytest.mark.parametrize(("last", "exits", "status"), [("nan", 0, 1), (2.0, 0, 0), ("nan", 7, 7)])
def test_a_commands_own_status_comes_first(logtui, last, exits, status):
    program = f"print({training(3.0, 'nan', last)!r}); exit({exits})"
    assert logtui("--check", "--", sys.executable, "-c", program, status=status)


@pytest.mark.parametrize("report", ["--summary", "--markdown", "--junit", "--json", "--excerpt"])
def test_a_report_names_its_configuration(logtui, tmp_path, report):
    assert ".logtui.toml" not in logtui(RED_JOB, report)
    (tmp_path / ".logtui.toml").write_text("version = 1\n[[ignore]]\npattern = 'noise'\n")
    assert ".logtui.toml" in logtui(RED_JOB, report)


def test_a_nan_counts_among_many_tests_and_in_any_job_of_a_run(logtui, tmp_path):
    tests = pytest_run({f"test_{n}": "PASSED" for n in range(150)})
    start, end = b"Current runner version: '2.325.0'\n", b"Cleaning up orphan processes\n"
    for name, last in (("a.log", "nan"), ("b.log", 2.0)):
        (tmp_path / name).write_bytes(
            stamped(start + training(3, 2.5, last).encode() + tests + end)
        )
    assert logtui("b.log", "--check", status=0)
    assert logtui("a.log", "--check", status=1)
    assert "2 of 2 jobs passed" in logtui("a.log", "b.log", "--check", status=1)
