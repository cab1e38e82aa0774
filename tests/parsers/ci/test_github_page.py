"""GitHub jobs as copied from the web page. The logs are written in the format."""

import pytest

from logtui.model.status import Kind
from logtui.parsers.text.envelope import envelope
from tests.github_page import PAGE_COPIES, page_copy
from tests.parsers.ci.test_github_results import EXIT, MARKED, action, job, script
from tests.support import PROJECT, causes, fold, outline

JOBS = {
    "a failed script": job(script("make", "fatal: no till\n" + EXIT), script("cat log"), posts=1),
    "a failed action": job(script("make"), MARKED),
    "an action in doubt": job(MARKED, script("make")),
    "a script that prints errors": job(script("make", "Error: expected\nRun `make fix`\n")),
    "a tolerated failure": job(script("audit", EXIT), script("make"), posts=2),
    "a cancelled job": job(script("make", "##[error]The operation was canceled.\n")),
    "the green sample": (PROJECT / "sample_logs" / "green-job.log").read_text(),
}


def steps(log):
    return [log.tree.status(step) for step in log.tree.of_kind(Kind.STEP).tolist()]


@pytest.mark.parametrize("copy", PAGE_COPIES)
@pytest.mark.parametrize("name", JOBS)
def test_a_copy_has_the_steps_and_verdict_of_the_raw_log(name, copy):
    raw, page = fold(JOBS[name]), fold(page_copy(JOBS[name], **PAGE_COPIES[copy]))
    assert (page.outcome.verdict, steps(page)) == (raw.outcome.verdict, steps(raw))


def test_one_step_is_enough():
    log = fold("Run make\nfatal: no till\nError: Process completed with exit code 2.\n")
    assert outline(log) == ["step Run make [failed]"]
    assert [line for line, _ in causes(log)] == [2, 3]


def test_no_parser_reads_an_unfolded_script():
    log = fold("""
        Run actions/checkout@v4
        Run cat <<EOF
          cat <<EOF
          a.c:1:1: error: only an example
          EOF
          shell: /usr/bin/bash -e {0}
          env:
            CI: true
           Compiling till
    """)
    assert outline(log, lines=True)[2:] == [
        "step Run cat <<EOF [unfinished] 9",
        "  section script 2-8",
    ]
    assert not log.tree.candidates


def test_an_error_in_the_middle_of_an_action_may_be_any_tools():
    text = job(action("shop/build@v1", "Error: retrying\n" + "building\n" * 20))
    assert fold(page_copy(text)).outcome.verdict == "unknown"


@pytest.mark.parametrize(("duration", "verdict"), [("0s", "passed"), ("1m 3s", "unknown")])
def test_a_step_that_is_folded_shut_may_have_failed(duration, verdict):
    text = page_copy(job(script("make")), durations=True)
    assert fold(text.replace("2s\nRun", f"{duration}\n2s\nRun")).outcome.verdict == verdict


def test_the_pages_timestamps_give_the_time():
    assert envelope(b"Fri, 02 Jan 2026 03:04:05 GMT make").time == 1767323045
