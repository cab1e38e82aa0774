"""Runs that fail though every test passed. Coverlet's and Tarpaulin's lines are written in their
format, as is SimpleCov's drop; the others are as the tools printed them."""

import pytest

from tests.support import causes, counts, fold

HEADER = "=== test session starts ===\ncollected 2 items\n\ntest_a.py ..  [100%]\n\n"
FOOTER = "=== 2 passed in 0.33s ===\n"


@pytest.mark.parametrize(
    "words",
    [
        "session-timeout: 0.1 sec exceeded",
        "Interrupted: the quota is used up",
        "xdist.dsession.Interrupted: session-timeout: 0.1 sec exceeded",
    ],
)
def test_pytest_is_stopped_by_a_plugin(words):
    log = fold(f"{HEADER}!!!!!! {words} !!!!!!!\n{FOOTER}")
    assert (log.outcome.verdict, causes(log), counts(log)) == (
        "failed",
        [(6, words)],
        {"passed": 2},
    )


def test_pytest_has_too_many_warnings():
    words = "Tests pass, but maximum allowed warnings exceeded: 5 > 0"
    assert causes(fold(f"{HEADER}{words}\n{FOOTER}")) == [(6, words)]


def test_what_a_test_shouts_stops_nothing():
    log = fold(f"=== test session starts ===\ntest_a.py\n!!! hello !!!\n..\n\n{FOOTER}")
    assert log.outcome.verdict == "passed"


@pytest.mark.parametrize(
    "words",
    [
        "Exit: 2 sockets were left open",
        "Coverage failure: total of 94 is less than fail-under=99",
        "ERROR: Coverage for lines (66.66%) does not meet global threshold (99%)",
        "ERROR: Uncovered statements (2) exceed global threshold (1)",
        "Line coverage (75.00%) is below the expected minimum coverage (99.00%).",
        "Line coverage has dropped by 5.00% since the last time (maximum allowed: 1.00%).",
        "/n/coverlet.targets(72,5): error : The total line coverage is below the specified 80",
        "Error: Coverage is below the failure threshold 50.00% < 80.00%",
        "Detected Programmatic Focus - setting exit status to 197",
    ],
)
def test_a_check_fails_after_the_totals(words):
    log = fold(f"{HEADER}{FOOTER}{words}\n")
    assert (log.outcome.verdict, causes(log)[0]) == ("failed", (7, words))


@pytest.mark.parametrize("count", ["Risky: 1", "Warnings: 1"])
def test_phpunit_does_not_say_whether_these_fail_the_run(count):
    log = fold(
        f"PHPUnit 9.6.7 by Sebastian Bergmann.\nWARNINGS!\nTests: 2, Assertions: 1, {count}.\n"
    )
    assert log.outcome.verdict == "unknown"


def test_nextest_is_cancelled_among_green_tests():
    log = fold("""
            Starting 5 tests across 1 binary
                PASS [   0.010s] (1/5) ratio tests::even
             Summary [   0.031s] 1/5 tests run: 1 passed, 0 skipped
        """)
    assert log.outcome.verdict == "failed"
