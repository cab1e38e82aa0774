from tests.support import causes, counts, fold, outline, statuses

EQUALS, DASHES = "=" * 70, "-" * 70


def failure(heading, error):
    trace = 'Traceback (most recent call last):\n  File "t.py", line 1, in f\n    g()'
    return f"{EQUALS}\n{heading}\n{DASHES}\n{trace}\n{error}\n\n"


def footer(ran, verdict):
    return f"{DASHES}\nRan {ran} tests in 0.500s\n\n{verdict}\n"


def test_verbose_results_with_docstrings_and_output():
    log = fold(
        "test_a (m.Box.test_a) ... FAIL\n"
        "test_b (m.Box.test_b)\n"
        "Opens ... slowly ... skipped 'no lid'\n"
        "test_c (m.Box) ... looks ok\n"
        "expected failure\n"
        "test_d (m.Box) ... no newlineok\n"
        + failure("FAIL: test_a (m.Box.test_a)", "AssertionError: 1 != 2")
        + footer(4, "FAILED (failures=1, skipped=1, expected failures=1)")
    )
    assert outline(log, lines=True) == [
        "section unittest [failed] 18",
        "  file m",
        "    test m.Box.test_a [failed] 1,7-13",
        "    test m.Box.test_b [skipped] 2-3",
        "    test m.Box.test_c [xfailed] 4-5",
        "    test m.Box.test_d [passed] 6",
        "  section summary 14-17",
    ]
    assert causes(log) == [(13, "AssertionError: 1 != 2")]
    assert list(log.tree.notes.values()) == ["no lid"]


def test_dots_with_subtests_and_a_class_that_cannot_be_set_up():
    log = fold(
        ".FFsE\n"
        + failure("ERROR: setUpClass (m.Lid)", "OSError: stuck")
        + failure("FAIL: test_a (m.Box.test_a) (size=1)", "AssertionError: 1")
        + failure("FAIL: test_a (m.Box.test_a) (size=2)", "AssertionError: 2")
        + footer(3, "FAILED (failures=2, errors=1, skipped=1)")
    )
    assert statuses(log) == {"m.Lid.setUpClass": "error", "m.Box.test_a": "failed"}
    assert counts(log) == {"passed": 1, "failed": 1, "error": 1, "skipped": 1}


def test_before_python_3_11_a_failed_subtest_leaves_no_result():
    log = fold(
        "test_a (__main__.Box) ... test_b (__main__.Box) ... ok\n"
        + failure("FAIL: test_a (__main__.Box) (size=1)", "AssertionError: 1")
        + footer(2, "FAILED (failures=1)")
    )
    assert statuses(log) == {"Box.test_a": "failed", "Box.test_b": "passed"}
    assert counts(log) == {"passed": 1, "failed": 1}


def test_xmlrunner_times_each_test():
    log = fold(
        "  test_a (m.Box) ... ok (1.250s)\n  test_b (m.Box) ... skip: no lid (0.500s)\n"
        + footer(2, "OK (skipped=1)")
    )
    tree = log.tree
    assert [tree.duration(tree.owner(line)) for line in (0, 1)] == [1.25, 0.5]
    assert (list(tree.notes.values()), log.outcome.verdict) == (["no lid"], "passed")


def test_nose_names_functions_and_docstrings():
    log = fold(
        "pkg.tests.test_a ... ok\nLids close. ... FAIL\npkg.tests.test_c(1, 2) ... SKIP: slow\n"
        + failure("FAIL: Lids close.", "AssertionError")
        + footer(3, "FAILED (SKIP=1, failures=1)")
    )
    assert list(statuses(log).values()) == ["passed", "failed", "skipped"]
    assert counts(log) == {"passed": 1, "failed": 1, "skipped": 1}


def test_a_crash_and_a_running_test():
    assert statuses(fold("test_a (m.Box) ... ")) == {"m.Box.test_a": "unfinished"}
    log = fold("test_a (m.Box) ... Fatal Python error: Aborted\n")
    assert statuses(log) == {"m.Box.test_a": "crashed"}


def test_pytorchs_own_retries_are_attempts():
    log = fold(
        "  test_a (__main__.Box) ...     test_a failed - num_retries_left: 3\n"
        "  test_a (__main__.Box) ... ok (0.100s)\n" + footer(2, "OK")
    )
    assert counts(log) == {"flaky": 1}


def test_other_tools_ellipses_are_not_tests():
    log = fold(
        "checking for gcc ... ok\nBuilding wheel (setup.py) ... done\nlibfoo (amd64) ... ok\n"
    )
    assert outline(log) == []


def test_a_run_printed_by_a_pytest_test_is_not_counted():
    log = fold(
        "=== test session starts ===\na.py::test_a \ntest_x (m.Box) ... FAIL\n"
        + footer(1, "FAILED (failures=1)")
        + "PASSED\n=== 1 passed in 0.1s ===\n"
    )
    assert (counts(log), log.outcome.verdict) == ({"passed": 1}, "passed")


def test_output_between_a_rule_and_its_heading_loses_no_reason():
    log = fold(f"""
        test_a (m.T.test_a) ... FAIL

        {"=" * 70}
        what stdout had kept back
        FAIL: test_a (m.T.test_a)
        {"-" * 70}
        Traceback (most recent call last):
          File "m.py", line 3, in test_a
        AssertionError: 1 != 2

        {"-" * 70}
        Ran 1 test in 0.001s

        FAILED (failures=1)
        """)
    assert causes(log) == [(9, "AssertionError: 1 != 2")]
