"""Green runs, and the forms that were written from a tool's source for want of the tool."""

import pytest

from tests.support import causes, counts, fold, statuses

GREEN = {
    "vitest": " RUN  v3.2.7 /src\n ✓ a.test.js (2 tests) 3ms\n"
    " Test Files  1 passed (1)\n      Tests  2 passed (2)\n",
    "playwright": "Running 2 tests using 1 worker\n··\n  2 passed (1.1s)\n",
    "dotnet": "Test run for /src/A.dll (.NETCoreApp,Version=v10.0)\n"
    "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 2 ms\n",
    "gradle": "> Task :test\nA > a() PASSED\nA > b() PASSED\nBUILD SUCCESSFUL in 2s\n",
    "rspec": "..\nFinished in 0.01 seconds (files took 0.1 seconds to load)\n2 examples, 0 failures\n",
    "minitest": "Run options: --seed 1\n..\n2 runs, 2 assertions, 0 failures, 0 errors, 0 skips\n",
    "phpunit": "PHPUnit 9.6.7 by Sebastian Bergmann.\n..\nOK (2 tests, 2 assertions)\n",
    "ginkgo": "Running Suite: A\n••\nSUCCESS! -- 2 Passed | 0 Failed | 0 Pending | 0 Skipped\n",
    "gotestsum": "✓  tax (2ms)\n\nDONE 2 tests in 0.1s\n",
    "regrtest": "0:00:00 load avg: 1.00 [1/1] test_a passed\nTotal tests: run=2\nResult: SUCCESS\n",
    "pytest-sugar": "Test session starts (platform: linux, pytest-sugar 1.1.1)\n"
    "\r a.py ✓  50% █████     \r a.py ✓✓  100% ██████████\n\nResults (0.01s):\n       2 passed\n",
}


@pytest.mark.parametrize("runner", GREEN)
def test_a_green_run_passes_and_does_not_excuse_what_follows(runner):
    log = fold(GREEN[runner])
    assert (log.outcome.verdict, counts(log)) == ("passed", {"passed": 2})
    crash = (
        'Traceback (most recent call last):\n  File "up.py", line 1, in <module>\nOSError: full\n'
    )
    assert causes(fold(GREEN[runner] + crash))[0][1] == "OSError: full"


def test_ginkgo_2_gives_its_reason_after_the_timeline():
    log = fold("""
        === RUN   TestCart
        Running Suite: Cart Suite - /src/cart
        ------------------------------
        • [FAILED] [0.250 seconds]
        Cart [BeforeEach] adds tax
          [BeforeEach] /src/cart/cart_test.go:4
          [It] /src/cart/cart_test.go:6

          Timeline >>
          STEP: filling the cart @ 01/02/26 03:04:05.678
          [FAILED] in [BeforeEach] - /src/cart/cart_test.go:5 @ 01/02/26 03:04:05.679
          << Timeline

          [FAILED] Expected
              <int>: 11
          to equal
              <int>: 12
          In [BeforeEach] at: /src/cart/cart_test.go:5 @ 01/02/26 03:04:05.679
        ------------------------------
        • [PANICKED] [0.001 seconds]
        Cart [It] pays
        /src/cart/cart_test.go:9

          [PANICKED] Test Panicked
          In [It] at: /src/cart/cart_test.go:10 @ 01/02/26 03:04:05.680

          assignment to entry in nil map

          Full Stack Trace
        ------------------------------
        Ran 3 of 3 Specs in 0.252 seconds
        FAIL! -- 1 Passed | 2 Failed | 0 Pending | 0 Skipped
        --- FAIL: TestCart (0.25s)
        FAIL
        FAIL\tshop/cart\t0.260s
        """)
    assert statuses(log) == dict.fromkeys(("TestCart", "Cart adds tax", "Cart pays"), "failed")
    assert causes(log)[:2] == [
        (14, "Expected <int>: 11 to equal <int>: 12"),
        (27, "assignment to entry in nil map"),
    ]


def test_a_ginkgo_spec_that_flaked_fails_nothing():
    failure = "• Failure [0.100 seconds]\nCart\n  syncs [It]\n\n  not yet\n" + "-" * 30 + "\n"
    totals = "SUCCESS! -- 2 Passed | 0 Failed | 1 Flaked | 0 Pending | 0 Skipped\n"
    log = fold(f"Running Suite: Cart\n{failure}{failure}{totals}")
    assert (log.outcome.verdict, counts(log)) == ("passed", {"passed": 1, "flaky": 1})
    assert list(log.tree.attempts.values()) == [3]


def test_a_solutions_projects_add_up():
    begins = "Test run for /src/{}.dll (.NETCoreApp,Version=v10.0)\n"
    ends = "Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 2 ms\n"
    one_done = begins.format("A") + begins.format("B") + ends
    assert fold(one_done).outcome.verdict == "incomplete"
    log = fold(one_done + ends)
    assert (log.outcome.verdict, counts(log)) == ("passed", {"passed": 4, "skipped": 2})


def test_microsofts_testing_platform():
    log = fold("""
        Running tests from /src/Shop.Tests.dll (net10.0|x64)
        failed Pay (21ms)
          Assert.AreEqual failed. Expected:<12>. Actual:<11>.
          from /src/Shop.Tests.dll (net10.0|x64)
            at Shop.CartTests.Pay() in /src/CartTests.cs:9

        Test run summary: Failed!
          total: 3
          failed: 1
          succeeded: 2
          skipped: 0
          duration: 412ms
        """)
    assert counts(log) == {"passed": 2, "failed": 1}
    assert causes(log)[0] == (3, "Assert.AreEqual failed. Expected:<12>. Actual:<11>.")


def test_a_gradle_test_that_passes_on_retry_counts_once():
    log = fold("""
        > Task :test
        CartTest > sync() FAILED
            java.lang.AssertionError at CartTest.java:4

        CartTest > sync() PASSED
        4 tests completed, 1 failed
        BUILD SUCCESSFUL in 2s
        """)
    assert (log.outcome.verdict, counts(log)) == ("passed", {"passed": 2, "flaky": 1})


def test_rails_prints_each_failure_at_once_with_its_command():
    log = fold("""
        Run options: --seed 7
        .F

        Failure:
        CartTest#test_adds_tax [test/cart_test.rb:5]:
        Expected false to be truthy.

        bin/rails test test/cart_test.rb:4

        .
        Finished in 0.100000s, 30.0000 runs/s, 30.0000 assertions/s.
        3 runs, 3 assertions, 1 failures, 0 errors, 0 skips
        """)
    assert counts(log) == {"passed": 2, "failed": 1}
    assert causes(log)[0] == (6, "Expected false to be truthy.")
    assert list(log.tree.reruns.values()) == ["bin/rails test test/cart_test.rb:4"]


def test_phpunits_warnings_fail_no_test():
    log = fold("""
        PHPUnit 11.5.0 by Sebastian Bergmann and contributors.
        There was 1 risky test:

        1) Shop\\CartTest::testEmpty
        This test did not perform any assertions

        OK, but there were issues!
        Tests: 2, Assertions: 1, Risky: 1.
        """)
    # With `--fail-on-risky` it prints the same, and exits 1.
    assert (log.outcome.verdict, counts(log)) == ("unknown", {"passed": 2})


INNER_PLAYWRIGHT = (
    """\
Running 3 tests using 1 worker
··
Running 1 test using 1 worker
  ✘  1 [firefox] › inner.spec.js:4:3 › spills (14ms)
  1) [firefox] › inner.spec.js:4:3 › spills
    Error: on purpose
  1 failed
    [firefox] › inner.spec.js:4:3 › spills
"""
    + "other output\n" * 4
)


def test_a_playwright_run_that_a_test_started_does_not_lead():
    report = "  1) [node] › jam.spec.js:9:3 › sets\n    Error: runny\n  1 failed\n  2 passed (1s)\n"
    messages = [message for _, message in causes(fold(INNER_PLAYWRIGHT + report))]
    assert messages == ["Error: runny", "Error: on purpose"]
    # The two may only have run side by side, so the one that passed does not excuse the other.
    assert fold(INNER_PLAYWRIGHT + "  3 passed (1s)\n").outcome.verdict == "failed"


def test_a_playwright_run_that_timed_out_says_so():
    log = fold("""
        Running 3 tests using 1 worker
        Timed out waiting 60s for the test suite to run
          2 did not run
          1 passed (1.0m)
        """)
    assert counts(log) == {"passed": 1, "skipped": 2}
    assert causes(log)[0] == (2, "Timed out waiting 60s for the test suite to run")


@pytest.mark.parametrize(
    ("dots", "expected"),
    [
        ("··×F·°\n×T×±", {"passed": 3, "failed": 2, "skipped": 1, "flaky": 1}),
        ("F", {"failed": 1}),
        ("\x1b[32m·\x1b[39m\x1b[31mF\x1b[39m", {"passed": 1, "failed": 1}),
        ("·F·Fetching the prices\nFT232 found\n· a bullet\n·", {"passed": 3, "failed": 1}),
        ("·FF\n\n  1) cart.spec.js:4:3 › adds tax\n    Error: no", {"passed": 1, "failed": 2}),
    ],
)
def test_playwrights_dots_count_when_the_run_is_cancelled(dots, expected):
    step = "##[group]Run npx playwright test\nnpx playwright test\n##[endgroup]\n"
    run = f"\nRunning 9 tests using 2 workers\n{dots}\n"
    assert counts(fold(f"{step}{run}##[error]The operation was canceled.\n")) == expected
    assert counts(fold(run)) == expected


def test_playwrights_dots_fail_nothing_while_a_retry_is_to_come():
    log = fold("Running 9 tests using 2 workers\n··×Timeline saved\n")
    assert (log.outcome.verdict, counts(log)) == ("incomplete", {"passed": 2})


def test_the_dots_of_a_playwright_run_that_goes_on_count_once():
    report = (
        "  1) jam.spec.js:9:3 › sets\n    Error: runny\n  1 flaky\n    jam.spec.js:9:3 › sets\n"
    )
    log = fold(INNER_PLAYWRIGHT.replace("··", "··×±") + report + "  2 passed (1s)\n")
    assert counts(log) == {"passed": 2, "failed": 1, "flaky": 1}


def test_a_test_whose_subtest_gotestsum_lists_as_skipped_has_passed():
    log = fold("""
        ✓  cart (2ms)

        === Skipped
        === SKIP: cart TestRates/low (0.00s)
            cart_test.go:4: later

        DONE 3 tests, 1 skipped in 0.1s
        """)
    assert statuses(log) == {"TestRates": "passed", "TestRates/low": "skipped"}
    assert counts(log) == {"passed": 2, "skipped": 1}


def test_another_tools_list_of_failures_is_not_rspecs():
    assert statuses(fold("Failures:\n" + "text\n" * 50 + "  1) a step\n")) == {}


@pytest.mark.parametrize(
    ("again", "summary", "expected"),
    [
        ("", "Passed!\n  failed: 0\n  succeeded: 3", {"passed": 2, "flaky": 1}),
        (
            "failed (try 2) Pay (3ms)\n  No card.\n",
            "Failed!\n  failed: 1\n  succeeded: 2",
            {"passed": 2, "failed": 1},
        ),
    ],
)
def test_microsofts_testing_platform_retries(again, summary, expected):
    running = "Running tests from /src/Shop.Tests.dll (net10.0|x64)"
    log = fold(
        f"(try 1) {running}\nfailed (try 1) Pay (2ms)\n  No card.\n(try 2) {running}\n{again}\n"
        f"Test run summary: {summary}\n"
    )
    assert counts(log) == expected
    assert list(statuses(log)) == ["Pay"]
    assert log.outcome.verdict == ("failed" if again else "passed")


def test_a_very_verbose_ginkgo_gives_the_reason_before_the_heading():
    log = fold("""
        Running Suite: Cart Suite - /src/cart
        ------------------------------
          > Enter [It] pays - /src/cart/cart_test.go:6 @ 01/02/26 03:04:05.6
          [FAILED] Expected
              <int>: 11
          to equal
              <int>: 12
          In [It] at: /src/cart/cart_test.go:7 @ 01/02/26 03:04:05.7
        • [FAILED] [0.001 seconds]
        Cart
        /src/cart/cart_test.go:4
          [It] pays
          /src/cart/cart_test.go:6
        ------------------------------
        FAIL! -- 0 Passed | 1 Failed | 0 Pending | 0 Skipped
        """)
    assert statuses(log) == {"Cart pays": "failed"}
    assert causes(log) == [(4, "Expected <int>: 11 to equal <int>: 12")]


@pytest.mark.parametrize(
    ("data_set", "values"),
    [(' with data set "a "b" c"', " (3)"), ("#2", " with data (3)"), ("@a b", " with data (3)")],
)
def test_a_phpunit_data_set_is_part_of_the_name(data_set, values):
    log = fold(f"""
        PHPUnit 12.4.1 by Sebastian Bergmann and contributors.
        There was 1 failure:
        1) CartTest::testTax{data_set}{values}
        No card.
        """)
    assert list(statuses(log)) == [f"CartTest::testTax{data_set}"]


def test_regrtest_may_begin_within_a_session_that_never_ends():
    log = fold("""
        === test session starts ===
        0:00:00 load avg: 1.79 [1/1] test_cart
        test test_cart failed -- no card
        """)
    assert log.outcome.verdict == "failed"
