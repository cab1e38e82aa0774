"""The scoring model, on the output of tools that have no parser. `>>` marks the right line."""

import textwrap

import pytest

from logtui.parsers.causes import guess
from tests.support import causes, fold, load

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
    "rspec": """
        ..F.
        Failures:

          1) Cart totals its lines
        >>     Failure/Error: expect(cart.total).to eq(3)
               expected: 3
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
    "gradle": """
        FAILURE: Build failed with an exception.
        >>* What went wrong:
        Plugin [id: 'shop.style'] was not found in any of the following sources
        * Try:
        Run with --stacktrace option to get the stack trace.
        BUILD FAILED in 2s
    """,
    "maven": """
        [INFO] cart ....................................... FAILURE [  1.2 s]
        [INFO] BUILD FAILURE
        >>[ERROR] Failed to execute goal on project cart: Could not resolve dependencies
        [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
    """,
    "eslint": """
        /app/src/cart.js
          2:1  warning  Unexpected console statement  no-console
        >>  9:7  error    'tax' is assigned a value but never used  no-unused-vars
        ✖ 2 problems (1 error, 1 warning)
        npm ERR! code ELIFECYCLE
        npm ERR! shop@1.0.0 lint: `eslint src`
        npm ERR! Failed at the shop@1.0.0 lint script.
    """,
    "flake8": """
        >>shop/cart.py:3:1: F401 'os' imported but unused
        shop/cart.py:9:80: E501 line too long (88 > 79 characters)
    """,
    "cmake": """
        -- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)
        -- Looking for pthread_create - not found
        -- Found Threads: TRUE
        -- Found ZLIB: /usr/lib/libz.so
        -- Found PNG: /usr/lib/libpng.so
        -- Found Git: /usr/bin/git
        >>CMake Error at CMakeLists.txt:12 (find_package):
          Could not find a package configuration file provided by "Tax"
        -- Configuring incomplete, errors occurred!
    """,
    "npm": """
        npm error code ERESOLVE
        >>npm error ERESOLVE unable to resolve dependency tree
        npm error Found: cart@2.0.0
        npm error A complete log of this run can be found in: /tmp/debug.log
    """,
    "docker": """
        #7 [3/4] RUN apt-get install -y libtax
        >>#7 0.912 E: Unable to locate package libtax
        #7 ERROR: process "/bin/sh -c apt-get install -y libtax" did not complete successfully: exit code: 100
        ERROR: failed to solve: process "/bin/sh -c apt-get install -y libtax" did not complete successfully: exit code: 100
    """,
    "java": """
        >>Exception in thread "main" java.lang.IllegalStateException: no till is open
        \tat shop.Main.main(Main.java:9)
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
    "shell": """
        + shopctl deploy
        >>deploy.sh: line 4: shopctl: command not found
    """,
    "network": """
        >>curl: (6) Could not resolve host: files.example.org
        gzip: stdin: unexpected end of file
        tar: Error is not recoverable: exiting now
    """,
    "disk": """
        >>cp: error writing 'out/cart.img': No space left on device
        make: *** [Makefile:9: image] Error 1
    """,
    "memory": """
        >>ld: final link failed: memory exhausted
    """,
    "noise after the cause": """
        >>fatal: reference is not a tree: 0a1b2c3
        make: *** [Makefile:4: vendor] Error 128
        + cleanup
        ERROR: the cache server is not running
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


@pytest.mark.parametrize(
    ("tool", "kind"), [("disk", "disk-full"), ("network", "network"), ("memory", "out-of-memory")]
)
def test_a_guess_has_a_kind_and_says_that_it_is_one(tool, kind):
    first = load(step(textwrap.dedent(OUTPUTS[tool]).replace(">>", ""))).outcome.failures[0]
    assert first.kind == kind
    assert first.evidence.startswith("A guess: this line reports")
    assert guess.LIGHTEST <= first.weight <= guess.HEAVIEST


def test_a_heading_takes_its_message_from_the_lines_under_it():
    log = load(step("* What went wrong:\nThe till is shut.\n"))
    assert causes(log)[0] == (4, "* What went wrong: The till is shut.")


def test_it_says_so_when_the_log_holds_no_cause():
    first = fold(step("packing\nsrc/cart.js\nmake: *** [check] Error 1\n")).outcome.failures[0]
    assert (first.message, first.kind) == ("src/cart.js", "unstated")
    assert "states no cause" in first.evidence


def test_red_breaks_a_tie():
    gap = "working\n" * 40
    log = load(step(f"\x1b[31mcannot open a\x1b[0m\n{gap}cannot open b\n{gap}"))
    assert causes(log)[0][1] == "cannot open a"


def test_only_the_end_of_a_long_command_is_read():
    log = load(step("fatal: long ago\n" + "working\n" * guess.MAX_LINES))
    assert log.outcome.failures[0].kind == "unstated"
