"""A reason in the output of a tool that has no parser, and how sure logtui is of it."""

import textwrap

import pytest

from logtui.diagnosis.scoring.output import MAX_LINES
from tests.diagnosis.tool_outputs import TOOLS
from tests.support import causes, fold, load


def step(output):
    return f"##[group]Run ./ci\n./ci\n##[endgroup]\n{output}##[error]Process completed with exit code 1.\n"


@pytest.mark.parametrize(
    ("tool", "kind"), [("disk", "disk-full"), ("network", "network"), ("memory", "out-of-memory")]
)
def test_a_reason_has_a_kind_and_its_strongest_signs_as_evidence(tool, kind):
    first = load(step(textwrap.dedent(TOOLS[tool]).replace(">>", ""))).outcome.failures[0]
    assert first.kind == kind
    assert first.evidence.startswith("It reports")


def test_one_plain_error_is_no_guess_and_has_no_rivals():
    failures = load(step("packing\nfatal: access denied\n")).outcome.failures
    assert [(f.message, f.guess) for f in failures[:-1]] == [("fatal: access denied", False)]


def test_a_guess_comes_with_two_rivals_from_other_blocks():
    gap = "working\n" * 40
    errors = ["cannot stir a pot", "the lid is invalid", "the jar is missing"]
    output = "".join(f"{error}\n  {error}\n{gap}" for error in errors)
    failures = load(step(output)).outcome.failures[:3]
    assert all(failure.guess for failure in failures)
    assert {failure.message[:11] for failure in failures} == {error[:11] for error in errors}


def test_a_heading_takes_its_message_from_the_lines_under_it():
    log = load(step("* What went wrong:\nThe till is shut.\n"))
    assert causes(log)[0] == (4, "The till is shut.")


def test_it_says_so_when_the_log_holds_no_cause():
    first = fold(step("packing\nsrc/cart.js\nmake: *** [check] Error 1\n")).outcome.failures[0]
    assert (first.message, first.kind) == ("src/cart.js", "unstated")
    assert "No reason was found" in first.evidence


def test_only_the_end_of_a_long_command_is_read():
    log = load(step("fatal: long ago\n" + "working\n" * MAX_LINES))
    assert log.outcome.failures[0].kind == "unstated"
    assert "in the last 5,000 lines" in log.outcome.failures[0].evidence


def test_a_bare_log_that_ends_in_a_green_footer_has_passed():
    footer = "3 runs, 2 assertions, 0 failures, 0 errors, 0 skips"
    assert fold(f"working\n{footer}\n").outcome.verdict == "passed"


def test_a_message_is_listed_once_and_without_what_relayed_it():
    gap = "working\n" * 40
    log = load(step(f"#7 1.5 fatal: no till\n{gap}#8 2.5 fatal: no till\n{gap}"))
    assert [message for _, message in causes(log)[:-1]] == ["fatal: no till"]


def test_all_of_a_linters_findings_are_listed_from_the_first():
    findings = [f"shop/m{n % 3}.py:{n}:1: F401 'lid{n}' imported but unused" for n in range(1, 71)]
    failures = load(step("\n".join(findings) + "\n")).outcome.failures[:-1]
    assert (failures[0].message, failures[0].guess) == (findings[0], False)
    assert sorted(failure.message for failure in failures) == sorted(findings)


def test_equal_findings_at_different_places_are_each_listed():
    output = "".join(f"F401 `os` imported but unused\n --> m{n}.py:1:8\n\n" for n in range(12))
    assert len(load(step(output + output)).outcome.failures[:-1]) == 12


@pytest.mark.parametrize(
    ("output", "transient"),
    [
        ("curl: (22) The requested URL returned error: 503", True),
        ("Error: read ECONNRESET", True),
        ("toomanyrequests: You have reached your pull rate limit", True),
        ("##[error]The runner has received a shutdown signal.", True),
        ("a.c:1:1: error: no such type", False),
        ("cp: cannot stat 'jam': No such file or directory", False),
        ("AssertionError: expected 'Service Unavailable' to equal 'OK'", None),
        ("error: the jar is not valid", None),
    ],
)
def test_whether_a_rerun_may_pass(output, transient):
    assert load(step(f"{output}\n")).outcome.failures[0].transient is transient


def test_a_note_under_a_finding_is_not_another():
    output = "./a.go:5:6: f redeclared in this block\n\t./a.go:3:6: other declaration of f\n"
    assert [line for line, _ in causes(load(step(output)))[:-1]] == [4]
