"""Invented output of build tools, test runners, linters and scripts. `>>` marks the line that says why."""

NOISE = """\
+ echo "error: the build cannot run without a cache"
checking for error_at_line... no
Downloading error-prone-2.4.jar
npm WARN deprecated left-pad@1.0.0: could not be maintained
Warning: failed to read the cache, retrying
Tests run: 12, Failures: 0, Errors: 0
  ✓ fails with an error if the file is not found
"""

TOOLS = {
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
    "nuget": """
          Determining projects to restore...
        >>/app/Shop.csproj : error NU1101: Unable to find package Tax. No packages exist with this id in source(s): feed
          Failed to restore /app/Shop.csproj (in 1 sec).
        Build FAILED.
        /app/Shop.csproj : error NU1101: Unable to find package Tax. No packages exist with this id in source(s): feed
            0 Warning(s)
            1 Error(s)
    """,
    "markdown-link-check": """
        FILE: README.md
          [✓] https://a.example.org/error
        >>  [✖] https://b.example.org/gone
          [✓] https://c.example.org
          3 links checked.
          ERROR: 1 dead links found!
          [✖] https://b.example.org/gone → Status: 404
    """,
    "html-proofer": """
        Ran on 9 files!
        - _site/index.html
        >>  *  External link https://b.example.org/gone failed: 404 No error
        htmlproofer 3.9 | Error:  HTML-Proofer found 1 failure!
    """,
    "phpcs": """
        FILE: /app/src/Cart.php
        ----------------------------------------------------------------------
        FOUND 1 ERROR AFFECTING 1 LINE
        ----------------------------------------------------------------------
        >> 9 | ERROR | [x] Opening brace should be on a new line
        ----------------------------------------------------------------------
        PHPCBF CAN FIX THE 1 MARKED SNIFF VIOLATIONS AUTOMATICALLY
    """,
    "rake": """
        rake aborted!
        >>LoadError: cannot load such file -- tax
        /app/Rakefile:3:in `require'
        (See full trace by running task with --trace)
    """,
    "ruby": """
        >>/app/lib/cart.rb:3:in `<class:Cart>': uninitialized constant Cart::Tax (NameError)
        \tfrom /app/lib/cart.rb:1:in `<top (required)>'
        rake aborted!
        Command failed with status (1): [ruby -w]
    """,
    "pnpm": """
        >> ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile" because pnpm-lock.yaml is not up to date with package.json
        Note that in CI environments this setting is true by default.
    """,
    "ansible": """
        TASK [probe] ***
        fatal: [web]: FAILED! => {"msg": "no such file"}
        ...ignoring
        TASK [install] ***
        >>fatal: [web]: FAILED! => {"changed": false, "msg": "No package matching 'tax'"}
        PLAY RECAP ***
        web : ok=3 changed=1 unreachable=0 failed=1 skipped=0
    """,
    "pre-commit": """
        trim trailing whitespace.................................................Passed
        check for merge conflicts................................................Passed
        black....................................................................Failed
        - hook id: black
        >>- files were modified by this hook
        reformatted cart.py
        check for case conflicts.................................................Passed
    """,
    "go mod": """
        go: downloading example.org/errors v0.9.1
        >>go: example.org/tax@v1.0.0: unknown revision v1.0.0
    """,
    "lua": """
        >>lua: cart.lua:9: attempt to index a nil value (global 'tax')
        stack traceback:
        \tcart.lua:9: in main chunk
        \t[C]: in ?
    """,
    "perl's die": """
        >>Can't locate Tax.pm in @INC (you may need to install the Tax module) at lib/Cart.pm line 3.
        BEGIN failed--compilation aborted at lib/Cart.pm line 3.
        Compilation failed in require at t/cart.t line 2.
        t/cart.t .. Dubious, test returned 2 (wstat 512, 0x200)
        No subtests run
        Result: FAIL
    """,
    "powershell": """
        >>shopctl : The term 'shopctl' is not recognized as the name of a cmdlet, function, script file, or operable program.
        At line:1 char:1
            + CategoryInfo          : ObjectNotFound: (shopctl:String) [], CommandNotFoundException
            + FullyQualifiedErrorId : CommandNotFoundException
    """,
    "git status": """
        HEAD detached at 0a1b2c3
        >>Changes not staged for commit:
        \tmodified:   docs/api.md
        no changes added to commit
    """,
    "a stale file": """
        Running the generator
        >>docs/api.md is out of date, please run make docs
        make: *** [verify] Error 1
    """,
    "noise in tests that passed": """
        2026-01-02 03:04:05 ERROR shop.db: connection refused
        java.net.ConnectException: Connection refused
        \tat shop.Db.open(Db.java:9)
        Tests run: 12, Failures: 0, Errors: 0, Skipped: 0
        [INFO] --- license:check ---
        [WARNING] Missing header in: /app/src/Cart.java
        [INFO] BUILD FAILURE
        >>[ERROR] Failed to execute goal license:check on project shop: Some files do not have the expected license header -> [Help 1]
    """,
    "a linter after green tests": """
          Cart
        Error: boom
            at Context.<anonymous> (test/cart.js:8:12)
            ✓ logs the error
          12 passing (9ms)

        > shop@1.0.0 lint /app
        > standard
        standard: Use JavaScript Standard Style
        >>  /app/src/cart.js:9:1: Unexpected var, use let or const instead.
        npm ERR! Test failed.  See above for more details.
    """,
    "an earlier command": """
        $ apt-get update || true
        E: Failed to fetch http://mirror.example.org/a  404  Not Found
        $ ./check-docs
        >>docs/api.md: heading is missing
    """,
    "an optional extension": """
          fast.c:1:10: fatal error: tax.h: No such file or directory
          Traceback (most recent call last):
            File "setup.py", line 3, in <module>
          RuntimeError: no compiler
        Successfully installed shop-1.0
        >>./check: line 3: shoplint: command not found
    """,
    "ruff": """
        >>F401 [*] `os` imported but unused
         --> cart.py:1:8
          |
        1 | import os
          |        ^^
        Found 1 error.
    """,
    "shellcheck": """
        >>In ship.sh line 2:
        echo $1
             ^-- SC2086 (info): Quote this.
    """,
    "cmake's optional package": """
        -- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)
        >>CMake Error at cmake/FindTax.cmake:9 (message):
          Could NOT find Tax
        -- Configuring incomplete, errors occurred!
    """,
    "vader": """
          Starting Vader: test/cart.vader
            (1/3) [EXECUTE] shows an error
            (2/3) [EXECUTE] totals
        >>    (2/3) [EXECUTE] (X) 2 should be equal to 3
          Success/Total: 2/3
    """,
    "tex": """
        LaTeX Warning: Reference `a' on page 1 undefined on input line 3.
        >>! Missing $ inserted.
        l.9 a_b
        No pages of output.
    """,
    "spock": """
        shop.CartSpec > totals FAILED
        >>    Condition not satisfied:
            total == 3
            |     |
            2     false
                at shop.CartSpec.totals(CartSpec.groovy:9)
        3 tests completed, 1 failed
    """,
    "ant": """
            [junit] Running shop.CartTest
            [junit] Testcase: total(shop.CartTest):\tFAILED
        >>    [junit] expected:<3> but was:<2>
            [junit] \tat shop.CartTest.total(CartTest.java:9)
        BUILD FAILED
        /app/build.xml:9: Tests failed
    """,
    "concurrently": """
        [0] ✓ throws an error if it cannot be found
        >>[1] fatal: no till
        [0] ✓ rejects an invalid price
    """,
    "jekyll": """
        Configuration file: _config.yml
        >>  Liquid Exception: Unknown tag 'tax' in index.md
        jekyll 3.8 | Error:  Unknown tag 'tax'
    """,
    "a usage message": """
        ERROR: usage: shop [options]
        >>shop: error: unrecognized arguments: --fast
    """,
    "an abort": """
        >>./ci: line 3: 4242 Aborted    ./shop
        error: no report to upload
    """,
    "a test named like a wrapper": """
        not ok 1 ships abroad # TODO
        >>not ok 2 warns of 2 errors with exit code 1
        cannot upload the report
    """,
    "an option of the JVM": """
        Picked up JAVA_TOOL_OPTIONS: -XX:+HeapDumpOnOutOfMemoryError
        >>PASSWORD is missing
    """,
    "an HTTP status": """
        >>HTTPError: 403 Client Error: the token has expired
    """,
    "a diagnostic's severity mark": """
        a.ts:3:1 lint/style/useConst
          ! Unexpected let.
          > 3 │ let a = 1
              │ ^^^
        b.ts format
        >>  × File content differs from formatting output
          × Some errors were emitted while running checks.
    """,
    "npm's own sentence": """
        npm error code EOTP
        >>npm error This operation requires a one-time password.
        npm error A complete log of this run can be found in: /tmp/npm.log
    """,
    "a severity mark in ASCII": """
          ! eslint(no-empty): Unexpected empty block
           ,-[a.ts:3:1]
        >>  x eslint(no-debugger): Remove this statement
           ,-[b.ts:3:1]
    """,
    "a condition in a progress message": """
        Creating the volume if it does not exist
        Checking that invalid names are refused
        >>service web: undefined network "back"
    """,
    "an image that is then pulled": """
        Unable to find image 'shop:1' locally
        >>exec /run.sh: exec format error
    """,
    "a custom step of MSBuild, inside CMake": """
        >>CUSTOMBUILD : error : the archive has no pears [fetch.vcxproj]
        C:/VS/Common.targets(9,5): error MSB8066: Custom build for 'a.rule' exited with code 1.
        CMake Error at FetchContent.cmake:9 (message):
          Build step for pears failed: 1
        Call Stack (most recent call first):
          CMakeLists.txt:4 (FetchContent_MakeAvailable)
    """,
    "the end of a wrapped frame": """
        >>Error: the colour is defined twice
        shop.Merge.run(Merge.kt:4
        2)
    """,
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
