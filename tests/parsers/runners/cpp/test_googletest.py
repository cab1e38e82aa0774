from tests.support import causes, counts, fold, outline, statuses


def test_a_run_with_each_kind_of_result():
    log = fold("""
        [==========] Running 3 tests from 2 test suites.
        [----------] 2 tests from Ring
        [ RUN      ] Ring.Wraps
        wrapping[       OK ] Ring.Wraps (12 ms)
        [ RUN      ] Ring.Huge
        ring.cc:20: Skipped
        needs a big machine
        [  SKIPPED ] Ring.Huge (0 ms)
        [----------] 2 tests from Ring (12 ms total)
        [ RUN      ] Small/Size.Even/1
        ring.cc:31: Failure
        Failed
        3 is odd
        [  FAILED  ] Small/Size.Even/1, where GetParam() = 3 (0 ms)
        [==========] 3 tests from 2 test suites ran. (13 ms total)
        [  PASSED  ] 1 test.
        [  FAILED  ] 1 test, listed below:
        [  FAILED  ] Small/Size.Even/1, where GetParam() = 3

         1 FAILED TEST
        next command
    """)
    assert outline(log, lines=True) == [
        "section googletest [failed] 1",
        "  file Ring 2,9",
        "    test Ring.Wraps [passed] 3-4",
        "    test Ring.Huge [skipped] 5-8",
        "  file Small/Size",
        "    test Small/Size.Even/1 [failed] 10-14",
        "  section summary 15-20",
    ]
    assert causes(log) == [(13, "3 is odd")]
    assert list(log.tree.notes.values()) == ["needs a big machine"]
    assert log.tree.duration(log.tree.owner(2)) == 0.012


def test_a_test_with_no_result():
    begun = "[==========] Running 1 test from 1 test suite.\n[ RUN      ] Ring.Dies\n"
    assert fold(begun).outcome.verdict == "incomplete"
    assert statuses(fold(begun + "Segmentation fault (core dumped)\n")) == {"Ring.Dies": "crashed"}
    assert counts(fold(begun + begun)) == {"crashed": 1, "unfinished": 1}


def test_brief_output_is_counted_from_the_footer():
    log = fold("""
        ring.cc:9: Failure
        Value of: ring.full()
        [  FAILED  ] Ring.Full (0 ms)
        [==========] 6 tests from 2 test suites ran. (0 ms total)
        [  PASSED  ] 4 tests.
        [  SKIPPED ] 1 test.
    """)
    assert counts(log) == {"passed": 4, "failed": 1, "skipped": 1}
    assert causes(log) == [(2, "Value of: ring.full()")]


def test_a_failed_set_up_fails_the_run_but_no_test():
    log = fold(r"""
        [==========] Running 1 test from 1 test suite.
        [----------] 1 test from Store
        C:\src\store.cc(7): error: Value of: db.open()
        [==========] 1 test from 1 test suite ran. (0 ms total)
        [  PASSED  ] 0 tests.
        [  FAILED  ] Store: SetUpTestSuite or TearDownTestSuite
    """)
    assert (counts(log), causes(log)[0][0]) == ({}, 3)
