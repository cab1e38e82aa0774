from tests.support import causes, counts, fold, outline, statuses


def test_retries_time_outs_and_signals():
    log = fold("""
        Test project /build
            Start 1: ring
            Start 2: net
        1/4 Test #2: net ..............***Failed    0.10 sec
        ERROR: port in use
            Start 2: net
            Test #2: net ..............   Passed    0.20 sec
        2/4 Test #1: ring .............***Timeout  30.00 sec
            Start 3: big one
        3/4 Test #3: big one ..........***Exception: SegFault  0.01 sec
            Start 4: old
        4/4 Test #4: old ..............***Not Run (Disabled)   0.00 sec

        33% tests passed, 2 tests failed out of 3

        Total Test time (real) =  30.31 sec

        The following tests FAILED:
        \t  1 - ring (Timeout)
        \t  3 - big one (SEGFAULT)
    """)
    assert outline(log, lines=True) == [
        "section ctest [failed] 1,13",
        "  test ring [crashed] 2,8,19",
        "  test net [flaky]",
        "    attempt attempt 1 [failed] 3-5",
        "    attempt attempt 2 [passed] 6-7",
        "  test big one [crashed] 9-10,20",
        "  test old [skipped] 11-12",
        "  section summary 14-18",
    ]
    assert causes(log) == [(8, "ring: Timeout"), (10, "big one: Exception: SegFault")]


def test_a_runner_inside_gives_the_reason_and_is_not_counted():
    log = fold("""
        Test project /build
            Start 1: unit
        1/1 Test #1: unit .............***Failed    0.01 sec
        [==========] Running 2 tests from 1 test suite.
        [ RUN      ] Ring.Full
        ring.cc:9: Failure
        Value of: ring.full()
        [  FAILED  ] Ring.Full (0 ms)
        [==========] 9 tests from 1 test suite ran. (0 ms total)
        [  PASSED  ] 8 tests.
        0% tests passed, 1 tests failed out of 1
    """)
    assert (statuses(log), counts(log)) == ({"unit": "failed"}, {"failed": 1})
    assert causes(log) == [(7, "Value of: ring.full()")]


def test_verbose_output_is_gathered_by_its_number():
    log = fold("""
        Test project /build
            Start 1: a
        1: Test command: /build/a
            Start 2: b
        2: [ RUN      ] B.One
        1: check failed, ERROR 7
        2: ERROR: expected here
        1/2 Test #1: a ................***Failed    0.01 sec
        2/2 Test #2: b ................   Passed    0.01 sec
    """)
    assert outline(log, lines=True)[1:] == [
        "  test a [failed] 2-3,6,8",
        "  test b [passed] 4-5,7,9",
    ]
    assert causes(log) == [(6, "check failed, ERROR 7")]


def test_repeating_a_passing_test_does_not_make_it_flaky():
    again = "    Start 1: a\n    Test #1: a ....   Passed    0.01 sec\n"
    log = fold(f"Test project /b\n{again * 3}100% tests passed, 0 tests failed out of 1\n")
    assert (counts(log), log.outcome.verdict) == ({"passed": 1}, "passed")


def test_the_last_test_file():
    log = fold("""
        Start testing: Jan 02 03:04 UTC
        1/2 Testing: a
        Test time =   0.50 sec
        Test Passed.
        2/2 Testing: b
        [ RUN      ] Ring.Dies
        Test time =   1.00 sec
        Test Failed.
        End testing: Jan 02 03:04 UTC
    """)
    assert statuses(log) == {"a": "passed", "b": "failed"}
    assert counts(log) == {"passed": 1, "failed": 1}


def test_results_in_other_shapes():
    log = fold("""
        Test project /build
        1/3 Test #1: a ......Subprocess aborted***Exception:   0.01 sec
        2/3 Test #2: b ......***Failed  Required regular expression not found. Regex=[Passed
        ]  0.01 sec
        3/3 Test #3: c Passed d ...   Passed    0.01 sec
    """)
    assert statuses(log) == {"a": "crashed", "b": "failed", "c Passed d": "passed"}


def test_a_test_that_was_not_run_says_why_and_another_has_its_output():
    log = fold("""
        Test project /build
            Start 1: needs
        Unable to find required file: /srv/jam.txt
        1/3 Test #1: needs ............................***Not Run   0.00 sec
            Start 2: setup
        2/3 Test #2: setup ............................***Failed    0.00 sec
        starting
        cannot open the jar: no such file

            Start 3: uses
        Failed test dependencies: setup
        3/3 Test #3: uses .............................***Not Run   0.00 sec

        0% tests passed, 3 tests failed out of 3
        """)
    assert {message for _, message in causes(log)} == {
        "Unable to find required file: /srv/jam.txt",
        "cannot open the jar: no such file",
        "Failed test dependencies: setup",
    }
