"""A test is fixed only if it is seen to pass. The logs are pytest's own, of a file made here."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from logtui import read
from tests.logs import pytest_run, stamped

START = b"Current runner version: '2.325.0'\n"
TESTS = """import os, pytest
def on(name): return name in os.environ["CASE"].split()
if on("extra"):
    def test_extra(): pass
def test_a(): assert not on("a")
def test_b(): assert not on("b")
@pytest.mark.skipif(on("skip"), reason="off")
def test_c(): assert not on("c")
"""


def run_pytest(folder, case, *options):
    (folder / "test_x.py").write_text(TESTS)
    environment = {**os.environ, "CASE": case, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True).stdout


def outcome(logtui, new, old):
    changes = json.loads(logtui(new, "--against", old, "--json"))["changes"]
    return [key for key, tests in changes.items() for test in tests if "test_c" in test["id"]]


@pytest.mark.parametrize(
    ("case", "options", "expected"),
    [
        ("", [], "fixed"),
        ("", ["-q"], "fixed"),
        ("extra", [], "fixed"),
        ("a", [], "fixed"),
        ("", ["-k", "test_a"], "not_run"),
        ("", ["-v", "-k", "test_a"], "not_run"),
        ("skip", [], "not_run"),
        ("skip", ["-v"], "not_run"),
        ("b", ["-x"], "not_run"),
        ("b extra", ["-x"], "not_run"),
    ],
)
def test_fixed_needs_a_pass_that_is_seen_or_counted(logtui, tmp_path, case, options, expected):
    old = run_pytest(tmp_path, "c")
    assert outcome(logtui, run_pytest(tmp_path, case, *options), old) == [expected]


def test_a_pass_in_another_job_fixes_nothing(logtui):
    def run(**jobs):
        lines = (
            f"{name}\tRun tests\t".encode() + line
            for name, results in jobs.items()
            for line in stamped(START + pytest_run(results)).splitlines(keepends=True)
        )
        return b"".join(lines)

    old = run(linux={"test_a": "PASSED"}, macos={"test_c": "FAILED"})
    new = run(linux={"test_c": "PASSED"}, macos={"test_a": "PASSED"})
    assert outcome(logtui, new, old) == ["not_run"]


def test_a_test_that_was_never_reached_was_not_removed(logtui, tmp_path):
    old, new = run_pytest(tmp_path, "", "-v"), run_pytest(tmp_path, "a", "-v", "-x")
    assert outcome(logtui, new, old) == []


def test_read_gives_the_changes(tmp_path):
    (tmp_path / "old.log").write_bytes(pytest_run({"test_a": "PASSED", "test_c": "FAILED"}))
    (tmp_path / "new.log").write_bytes(pytest_run({"test_a": "PASSED"}))
    changes = read(tmp_path / "new.log", against=tmp_path / "old.log").changes
    assert ([test.id for test in changes.not_run], changes.fixed) == (
        ["tests/test_a.py::test_c"],
        [],
    )
    assert read(tmp_path / "new.log").changes.not_run == []


def test_a_report_says_that_the_earlier_run_is_cut_off(logtui, tmp_path):
    log = pytest_run({f"test_{n}": "PASSED" for n in range(300)})
    (tmp_path / "old.gz").write_bytes(gzip.compress(log)[:-40])
    assert "note: in the earlier run: " in logtui(log, "--against", "old.gz")
