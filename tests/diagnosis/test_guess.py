"""The scoring model, on the output of tools that have no parser. `>>` marks the right line."""

import textwrap

import pytest

from logtui.diagnosis import evidence, guess
from logtui.diagnosis.claims import CLAIMS
from logtui.diagnosis.output import MAX_LINES
from logtui.model import weights
from tests.diagnosis.tool_outputs import TOOLS
from tests.support import SAMPLES, causes, fold, load

NOISE = """\
+ echo "error: the build cannot run without a cache"
checking for error_at_line... no
Downloading error-prone-2.4.jar
npm WARN deprecated left-pad@1.0.0: could not be maintained
Warning: failed to read the cache, retrying
Tests run: 12, Failures: 0, Errors: 0
  ✓ fails with an error if the file is not found
"""

OUTPUTS = {
    **TOOLS,
    "rspec": """
        ..F.
        Failures:

          1) Cart totals its lines
             Failure/Error: expect(cart.total).to eq(3)
        >>       expected: 3
             # ./spec/cart_spec.rb:9:in `block (2 levels)'
        4 examples, 1 failure
        Failed examples:
        rspec ./spec/cart_spec.rb:8 # Cart totals its lines
    """,
    "minitest": """
        ..E
        Error:
        CartTest#test_total:
        >>NoMethodError: undefined method `sum' for nil
            test/cart_test.rb:7:in `test_total'
        3 runs, 2 assertions, 0 failures, 1 errors, 0 skips
        rake aborted!
        Command failed with status (1): [ruby -Ilib test/cart_test.rb]
    """,
    "phpunit": """
        There was 1 failure:

        1) CartTest::testTotal
        >>Failed asserting that 2 matches expected 3.
        /app/tests/CartTest.php:12
        FAILURES!
        Tests: 9, Assertions: 9, Failures: 1.
    """,
    "mocha": """
          Cart
            1) totals its lines
            ✓ is empty at first
            ✓ rejects an invalid price
            ✓ rounds
            ✓ can be saved
          4 passing (9ms)
          1 failing

          1) Cart
               totals its lines:
        >>     AssertionError: expected 2 to equal 3
              at Context.<anonymous> (test/cart.js:8:12)
        npm ERR! Test failed.  See above for more details.
    """,
    "perl": """
        t/empty.t .. ok
        #   Failed test 'total'
        #   at t/cart.t line 9.
        >>#          got: '2'
        #     expected: '3'
        # Looks like you failed 1 test of 4.
        Result: FAIL
        Failed 1/2 test programs. 1/6 subtests failed.
    """,
    "testthat": """
        * checking tests ... ERROR
        Running the tests in 'tests/testthat.R' failed.
        Last 13 lines of output:
          ── 1. Failure: totals add up (@test-cart.R#4) ──────
        >>  total(cart) not equal to 3.
          OK: 8 SKIPPED: 0 FAILED: 1
          Error: testthat unit tests failed
          Execution halted
        Status: 1 ERROR
    """,
    "gradle test": """
        > Task :cart:test
        shop.CartTest > total FAILED
        >>    java.lang.AssertionError at CartTest.java:14
        9 tests completed, 1 failed
        > Task :cart:test FAILED
        FAILURE: Build failed with an exception.
        * What went wrong:
        Execution failed for task ':cart:test'.
        > There were failing tests. See the report at: file:///app/index.html
        BUILD FAILED in 9s
    """,
    "xcodebuild": """
        Test Case '-[CartTests testFailsWithError]' passed (0.001 seconds).
        >>Test Case '-[CartTests testTotal]' failed (0.002 seconds).
        Test Suite 'CartTests' failed at 2026-01-02 03:04:05.678.
             Executed 2 tests, with 1 failure (0 unexpected) in 0.003 seconds
        ** TEST FAILED **
    """,
    "tap": """
        ok 1 reports an error for an unknown option
        >>not ok 2 totals its lines
        # (in test file test/cart.bats, line 9)
        ok 3 cannot be paid twice
    """,
    "karma": """
        Chrome Headless 90.0 (Linux x86_64): Executed 10 of 40 SUCCESS (0 secs / 0.1 secs)
        ERROR: 'Error: Not found'
        Chrome Headless 90.0 (Linux x86_64) Cart totals its lines FAILED
        >>\tExpected 2 to be 3.
        \t    at UserContext.<anonymous> (src/cart.spec.js:9:20)
        Chrome Headless 90.0 (Linux x86_64): Executed 11 of 40 (1 FAILED) (0 secs / 0.2 secs)
        Chrome Headless 90.0 (Linux x86_64): Executed 40 of 40 (1 FAILED) (0.5 secs / 0.4 secs)
        TOTAL: 1 FAILED, 39 SUCCESS
    """,
    "scalatest": """
        [info] CartSpec:
        [info] - should fail on an invalid price
        [info] - should total *** FAILED ***
        >>[info]   2 did not equal 3 (CartSpec.scala:9)
        [info] - should throw an exception: not found
        [info] Tests: succeeded 2, failed 1, canceled 0, ignored 0, pending 0
        [info] *** 1 TEST FAILED ***
        [error] Failed tests:
        [error] \tshop.CartSpec
        [error] (Test / test) sbt.TestsFailedException: Tests unsuccessful
        [error] Total time: 9 s, completed Jan 2, 2026
    """,
    "dotnet": """
          Failed Shop.CartTests.Total [12 ms]
          Error Message:
        >>   Assert.AreEqual failed. Expected:<3>. Actual:<2>.
          Stack Trace:
             at Shop.CartTests.Total() in /app/CartTests.cs:line 9
        Failed!  - Failed:     1, Passed:     8, Skipped:     0, Total:     9, Duration: 1 s
    """,
    "hspec": """
        Cart
          totals FAILED [1]
          rounds
        Failures:

          test/Spec.hs:9:5:
          1) Cart totals
        >>       expected: 3
                but got: 2
          To rerun use: --match "/Cart/totals/"
        2 examples, 1 failure
        Test suite spec: FAIL
    """,
    "dart": """
        00:01 +3: test/cart_test.dart: fails on error
        00:01 +3 -1: test/cart_test.dart: totals [E]
        >>  Expected: <3>
            Actual: <2>
          package:test_api expect
          test/cart_test.dart 9:5  main.<fn>
        00:02 +4 -1: test/tax_test.dart: throws an exception for an invalid rate
        00:02 +9 -1: Some tests failed.
    """,
    "julia": """
        >>Cart: Test Failed at /app/test/runtests.jl:9
          Expression: total(c) == 3
           Evaluated: 2 == 3
        Stacktrace:
         [1] top-level scope at runtests.jl:9
        Test Summary: | Pass  Fail  Total
        ERROR: LoadError: Some tests did not pass: 3 passed, 1 failed, 0 errored, 0 broken.
        ERROR: Package Shop errored during testing
    """,
    "rspec's pending examples": """
        Pending: (these do not fail the suite)
          1) Cart ships abroad
             Failure/Error: ship(:abroad)
             # ./spec/cart_spec.rb:3:in `block (2 levels)'
        Failures:
          1) Cart totals its lines
        >>     Failure/Error: expect(cart.total).to eq(3)
             # ./spec/cart_spec.rb:9:in `block (2 levels)'
        2 examples, 1 failure, 1 pending
    """,
}


def step(output):
    return f"##[group]Run ./ci\n./ci\n##[endgroup]\n{output}##[error]Process completed with exit code 1.\n"


@pytest.mark.parametrize("tool", OUTPUTS)
def test_the_line_that_says_why_comes_first(tool):
    marked = step(NOISE + "compiling\n" * 40 + textwrap.dedent(OUTPUTS[tool]))
    (wanted,) = (n for n, text in enumerate(marked.split("\n")) if text.startswith(">>"))
    first = fold(marked.replace(">>", "").encode()).outcome.failures[0]
    assert first.line == wanted, first.message
    assert first.kind != guess.UNSTATED


@pytest.mark.parametrize(
    ("tool", "kind"), [("disk", "disk-full"), ("network", "network"), ("memory", "out-of-memory")]
)
def test_a_guess_has_a_kind_and_says_that_it_is_one(tool, kind):
    first = load(step(textwrap.dedent(OUTPUTS[tool]).replace(">>", ""))).outcome.failures[0]
    assert first.kind == kind
    assert first.evidence.startswith("A guess: this line reports")
    assert weights.WEAKEST_GUESS <= first.weight <= weights.BEST_GUESS


def test_a_heading_takes_its_message_from_the_lines_under_it():
    log = load(step("* What went wrong:\nThe till is shut.\n"))
    assert causes(log)[0] == (4, "The till is shut.")


def test_it_says_so_when_the_log_holds_no_cause():
    first = fold(step("packing\nsrc/cart.js\nmake: *** [check] Error 1\n")).outcome.failures[0]
    assert (first.message, first.kind) == ("src/cart.js", "unstated")
    assert "No reason was found" in first.evidence


def test_red_breaks_a_tie():
    gap = "working\n" * 40
    log = load(step(f"\x1b[31mcannot open a\x1b[0m\n{gap}cannot open b\n{gap}"))
    assert causes(log)[0][1] == "cannot open a"


def test_only_the_end_of_a_long_command_is_read():
    log = load(step("fatal: long ago\n" + "working\n" * MAX_LINES))
    assert log.outcome.failures[0].kind == "unstated"


@pytest.mark.parametrize(
    ("footer", "verdict"),
    [
        ("4 examples, 1 failure", "failed"),
        ("3 runs, 2 assertions, 0 failures, 1 errors, 0 skips", "failed"),
        ("3 runs, 2 assertions, 0 failures, 0 errors, 0 skips", "passed"),
        ("  2 failing", "failed"),
        ("✖ 2 problems (1 error, 1 warning)", "failed"),
        ("✖ 2 problems (0 errors, 2 warnings)", "unknown"),
        ("# fail 1", "failed"),
        ("# fail 0", "unknown"),
        ("FAILURES!", "failed"),
        ("ImportError while loading conftest '/app/conftest.py'.", "failed"),
    ],
)
def test_a_bare_log_that_ends_in_a_red_footer_has_failed(footer, verdict):
    assert fold(f"working\n{footer}\n").outcome.verdict == verdict


def test_a_message_is_listed_once_and_without_what_relayed_it():
    gap = "working\n" * 40
    log = load(step(f"#7 1.5 fatal: no till\n{gap}#8 2.5 fatal: no till\n{gap}"))
    assert [message for _, message in causes(log)[:-1]] == ["fatal: no till"]


def test_the_quick_pass_lets_every_claim_through():
    texts = [*OUTPUTS.values(), *(path.read_text(errors="replace") for path in SAMPLES)]
    lines = {line.strip()[: evidence.MAX_READ] for text in texts for line in text.split("\n")}
    claiming = {line for line in lines if any(claim.pattern.search(line) for claim in CLAIMS)}
    assert len(claiming) > 200
    assert [line for line in claiming if not evidence.may_claim(line)] == []
    assert not evidence.may_claim("Compiling cart v1.2")
