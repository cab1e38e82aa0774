import pytest

from tests.support import causes, counts, fold, outline

TESTS = """\
== 2026-01-02 03:00:00,000 easyblock.py:10 INFO Starting build step
== 2026-01-02 03:20:00,000 build_log.py:20 INFO testing...
== 2026-01-02 03:20:00,001 easyblock.py:10 INFO Starting test step
Running test_nn 1/1 ... [2026-01-02 03:20:01.000000]
Executing ['python', 'test_nn.py'] ... [2026-01-02 03:20:01.000000]
=== test session starts ===
test_nn.py::T::test_a FAILED [0.1000s] [100%]
=== FAILURES ===
___ T.test_a ___
E   assert 1 == 2
=== 1 failed in 0.10s ===
test_nn 1/1 failed!
== 2026-01-02 04:00:00,000 build_log.py:20 WARNING 1 test failure, 0 test errors (out of 1):
\ttest_nn (1 failed, 0 passed, 0 skipped, 0 errors)
"""
SAID = "== 2026-01-02 04:00:00,000 build_log.py:20"


def test_the_console_shows_phases_and_the_report():
    log = fold("""
        == building and installing PyTorch/2.6.0...
        == building...
        == ... (took 1 hour 2 mins 3 secs)
        == testing...
        WARNING: 2 test failures, 0 test errors (out of 90):
        Failed tests (suites/files):
            test_nn (2 failed, 88 passed, 0 skipped, 0 errors)
        == ... (took 5 secs)
        == FAILED: Installation ended unsuccessfully: Too many failed tests (2), maximum allowed is 1 (took 2 hours)
        """)
    assert outline(log, lines=True) == [
        "job PyTorch/2.6.0 [failed] 1",
        "  step building [passed] 2-3",
        "  step testing [failed] 4,9",
        "    section test report 5-8",
    ]
    assert [log.tree.duration(log.tree.owner(line)) for line in (0, 1)] == [7200, 3723]
    assert causes(log) == [
        (7, "test_nn (2 failed, 88 passed, 0 skipped, 0 errors)"),
        (9, "Too many failed tests (2), maximum allowed is 1"),
    ]


def test_a_failed_test_in_the_log_file_comes_before_easybuilds_error():
    error = (
        f"{SAID} ERROR EasyBuild encountered an error (at a/b.py:1 in f): Too many failed tests\n"
    )
    log = fold(TESTS + error)
    assert outline(log)[:4] == [
        "job EasyBuild [failed]",
        "  step build [passed]",
        "  step testing [failed]",
        "    file test_nn [failed]",
    ]
    assert log.tree.duration(log.tree.owner(0)) == 1200
    assert causes(log)[0] == (10, "assert 1 == 2")


def test_failed_tests_that_are_allowed_leave_a_good_build():
    rest = f"{SAID} INFO installing...\n{SAID} INFO COMPLETED: Installation ended successfully\n"
    log = fold(TESTS + rest)
    assert (log.outcome.verdict, counts(log), causes(log)) == ("passed", {"failed": 1}, [])


def test_a_build_that_is_still_going_is_incomplete():
    log = fold("== building and installing zlib/1.3...\n== patching [skipped]\n== configuring...\n")
    assert outline(log)[1:] == ["  step patching [skipped]", "  step configuring [unfinished]"]
    assert log.outcome.verdict == "incomplete"


def logged(*messages):
    return "".join(f"== 2026-01-02 03:04:05,678 easyblock.py:1 {text}\n" for text in messages)


BUILDING = logged("INFO building and installing pear/1.0...", "INFO building...")
CLOSING = logged("INFO Closing log for application name pear version 1.0")


def test_a_log_file_has_passed_once_it_is_closed_after_its_statistics():
    statistics = logged("INFO Collecting build stats...")
    assert fold(BUILDING + statistics + CLOSING).outcome.verdict == "passed"
    assert fold(BUILDING + statistics).outcome.verdict == "incomplete"
    assert fold(BUILDING + CLOSING).outcome.verdict == "incomplete"


FAILING = "== building and installing pear/1.0...\n== building...\n"
FAILING += "== FAILED: Installation ended unsuccessfully: "
QUOTING = 'cmd "make" exited with exit code 2 and output:\nmixing\nsh: 1: ripen: not found\n'


@pytest.mark.parametrize(
    ("log", "line", "says"),
    [
        (f"{FAILING}No module for \nfig/2 (took 1 sec)\n== Summary:\n", 3, "No module for fig/2"),
        (f"{FAILING}shell command 'cc ...' failed (took 1 sec)\n", 3, "shell command 'cc ...'"),
        (f"{FAILING}{QUOTING} (took 1 sec)\n== Summary:\n", 5, "ripen: not found"),
        (BUILDING + logged(f"ERROR EasyBuild crashed with an error: {QUOTING}"), 5, "ripen: not"),
    ],
)
def test_a_failures_message_may_go_on_below_it(log, line, says):
    found, message = causes(fold(log))[0]
    assert (found, says in message) == (line, True)
