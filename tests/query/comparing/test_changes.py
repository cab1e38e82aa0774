"""A test is fixed only if it is seen to pass. The logs are pytest's own, of a file made here."""

import json
import os
import subprocess
import sys

import pytest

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
