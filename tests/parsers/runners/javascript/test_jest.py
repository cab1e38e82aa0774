import re

from tests.support import as_bytes, causes, counts, fold, outline, statuses

VERBOSE = """
    FAIL src/tax.test.ts (5.2 s)
      tax
        ✕ is zero (1 ms)
        ○ skipped abroad
        on books
          ✓ is zero

      ● tax › is zero

        TypeError: no rate

    Test Suites: 1 failed, 1 total
    Tests:       1 failed, 1 skipped, 1 passed, 3 total
    Snapshots:   0 total
    Time:        5.5 s
"""


def test_the_list_gives_each_test_its_path():
    log = fold(VERBOSE)
    assert outline(log, lines=True) == [
        "section jest [failed]",
        "  file src/tax.test.ts [failed] 1-2,5,7",
        "    test tax › is zero [failed] 3,8-11",
        "    test tax › abroad [skipped] 4",
        "    test tax › on books › is zero [passed] 6",
        "  section summary 12-15",
    ]
    assert causes(log) == [(10, "TypeError: no rate")]


def test_with_the_indentation_lost():
    log = fold(re.sub(rb" +", b" ", as_bytes(VERBOSE)))
    assert counts(log) == {"passed": 1, "failed": 1, "skipped": 1}
    assert statuses(log)["tax › is zero"] == "failed"


def test_failures_said_again_and_console_blocks_do_not_count():
    log = fold("""
         LOGGING RETRY ERRORS  warms up
         RETRY 1
        PASS web src/cache.test.js
        FAIL web src/tax.test.js
          ● Console

            console.error

          ● rounds

            expect(received).toBe(expected)

        FAIL web src/gone.test.js
          ● Test suite failed to run

            Cannot find module './gone'

        Summary of all failing tests
        FAIL src/tax.test.js
          ● rounds

        Test Suites: 2 failed, 1 passed, 3 total
        Tests:       1 failed, 1 todo, 8 passed, 10 total
    """)
    assert statuses(log) == {"warms up": "flaky", "rounds": "failed"}
    assert counts(log) == {"passed": 7, "failed": 1, "skipped": 1, "flaky": 1}
    assert [line for line, _ in causes(log)] == [11, 16]


def test_a_missed_coverage_threshold_fails_a_green_run():
    footer = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n"
    missed = 'Jest: "global" coverage threshold for lines (90%) not met: 80%'
    assert fold(f"PASS a.test.js\n{footer}").outcome.verdict == "passed"
    assert causes(fold(f"PASS a.test.js\n{missed}\n{footer}")) == [(2, missed)]
    since_30 = 'Jest: Coverage for lines (80%) does not meet "global" threshold (90%)'
    assert causes(fold(f"PASS a.test.js\n{since_30}\n{footer}")) == [(2, since_30)]


def test_a_passed_file_does_not_excuse_the_death_of_jest():
    log = fold("""
        ##[group]Run npm test
        ##[endgroup]
        PASS a.test.js
        FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory
        ##[error]Process completed with exit code 134.
    """)
    assert causes(log)[0][0] == 4


def test_a_title_may_begin_like_a_console_block():
    assert statuses(fold("FAIL a.test.js\n  ● Console logger › is quiet\n")) == {
        "Console logger › is quiet": "failed"
    }


def test_retried_tests_take_their_whole_names_from_the_list():
    log = fold("""
         LOGGING RETRY ERRORS  syncs
         LOGGING RETRY ERRORS  pays
        FAIL src/cart.test.js
          cart
            ✓ syncs (2 ms)
            ✕ pays (1 ms)

          ● cart › pays

            no card

        Test Suites: 1 failed, 1 total
        Tests:       1 failed, 1 passed, 2 total
        """)
    assert statuses(log) == {"cart › syncs": "flaky", "cart › pays": "failed"}
    assert counts(log) == {"failed": 1, "flaky": 1}
