import json
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest
from junitparser import JUnitXml

from tests.logs import RANKED, RED_JOB, pytest_run
from tests.support import CORPUS, SAMPLES, needs_corpus

RESULTS = {
    "failed": "Failure",
    "error": "Error",
    "crashed": "Error",
    "unfinished": "Error",
    "skipped": "Skipped",
    "xfailed": "Skipped",
}
SUITE = """
import pytest

@pytest.fixture
def broken():
    raise OSError("no database")

def test_passes(): pass
def test_fails(): assert 1 == 2
def test_errors(broken): pass
def test_skips(): pytest.skip("later")

@pytest.mark.xfail
def test_known(): assert False

class TestGroup:
    @pytest.mark.parametrize("text", ["a.b", "x::y", "<&>"])
    def test_text(self, text): assert text != "<&>"
"""


def cases(xml, suite_filter=lambda name: True):
    suites = (suite for suite in JUnitXml.fromstring(xml.encode()) if suite_filter(suite.name))
    return [
        (c.classname, c.name, *(type(r).__name__ for r in c.result))
        for suite in suites
        for c in suite
    ]


def assert_agrees_with_json(logtui, path):
    xml, report = logtui(path, "--junit"), json.loads(logtui(path, "--json"))
    tests = cases(xml, lambda name: name not in ("outside any test", "the log"))
    assert Counter(case[2] if case[2:] else None for case in tests) == Counter(
        RESULTS.get(t["status"]) for t in report["tests"]
    )
    if report["verdict"] in ("failed", "incomplete"):
        assert any(case[2:] in (("Failure",), ("Error",)) for case in cases(xml))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_cases_agree_with_the_json(logtui, sample):
    assert_agrees_with_json(logtui, sample)


@needs_corpus
@pytest.mark.corpus
@pytest.mark.parametrize(
    "answers", sorted(CORPUS.glob("*/expected.jsonl")), ids=lambda path: path.parent.name
)
def test_cases_agree_with_the_json_on_real_logs(logtui, answers):
    for line in answers.read_text().splitlines():
        assert_agrees_with_json(logtui, answers.parent / json.loads(line)["file"])


def test_cases_agree_with_pytests_own_xml(logtui, tmp_path):
    (tmp_path / "test_shop.py").write_text(SUITE)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v", "--junitxml=own.xml"],
        cwd=tmp_path,
        capture_output=True,
    )
    assert sorted(cases(logtui(done.stdout, "--junit"))) == sorted(
        cases((tmp_path / "own.xml").read_text())
    )


def test_reruns_take_surefires_form(logtui):
    flaky = ElementTree.fromstring(logtui(RED_JOB, "--junit")).find(
        ".//testcase[@name='test_fetch']"
    )
    assert [child.tag for child in flaky] == ["flakyFailure"]
    sample = next(path for path in SAMPLES if path.name == "pytorch-failing.log")
    failed = ElementTree.fromstring(logtui(sample, "--junit")).find(".//testcase[failure]")
    assert [child.tag for child in failed] == ["failure", *["rerunFailure"] * 8]
    assert "Traceback" in failed.find("rerunFailure/stackTrace").text


def test_a_failure_outside_any_test_is_a_case(logtui):
    assert cases(logtui(RANKED, "--junit")) == [("job.log", "exception at line 10", "Failure")]


def test_log_text_stays_text(logtui):
    name, reason = "test_a[<b>]]>&\"'|`$(id)]", "ValueError: </failure> ]]> \x07\ufffe &amp;"
    case = ElementTree.fromstring(logtui(pytest_run({name: "FAILED"}, reason), "--junit")).find(
        ".//testcase"
    )
    assert case.get("name") == name
    assert case.find("failure").get("message") == "ValueError: </failure> ]]> \ufffd &amp;"


def test_a_log_that_is_cut_off_between_tests_is_not_all_green(logtui):
    log = pytest_run({"a": "PASSED", "b": "PASSED"})
    xml = logtui(log[: log.index(b"tests/test_a.py::b")], "--junit")
    assert 'tests="2" failures="0" errors="1"' in xml
    assert "verdict is incomplete" in xml


def test_a_failed_tests_lines_are_found_without_climbing_from_every_line(logtui, monkeypatch):
    """With thousands of failures, that took most of the report's time."""
    monkeypatch.delattr("logtui.query.failures.explaining._are_in")
    assert "E   " in logtui(pytest_run({"test_a": "FAILED"}), "--junit")
