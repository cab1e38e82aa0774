from tests.support import causes, counts, fold, outline, statuses


def test_cargo_gathers_captured_output():
    log = fold("""
             Running unittests src/lib.rs (target/debug/deps/tax-0a1b)

        running 4 tests
        test rates::big ... ignored, needs a GPU
        test rates::negative - should panic ... ok
        test rates::rounds ... FAILED
        test rates::parses ... FAILED

        failures:

        ---- rates::rounds stdout ----
        thread 'rates::rounds' (7) panicked at src/lib.rs:7:5:
        7 was rounded down
        ---- rates::parses stdout ----
        thread 'rates::parses' panicked at 'bad digit', src/lib.rs:9:5

        failures:
            rates::rounds
            rates::parses

        test result: FAILED. 1 passed; 2 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.10s
    """)
    assert outline(log, lines=True) == [
        "section cargo test",
        "  file src/lib.rs [failed] 1-3,8-10,17-21",
        "    test rates::big [skipped] 4",
        "    test rates::negative [passed] 5",
        "    test rates::rounds [failed] 6,11-13",
        "    test rates::parses [failed] 7,14-16",
    ]
    assert [line for line, _ in causes(log)] == [13, 15]
    assert list(log.tree.notes.values()) == ["needs a GPU"]


def test_nocapture_on_one_thread_and_on_many():
    log = fold("""
        running 4 tests
        test talks ... hello
        ok
        test glued ... no newlineok
        running 0 tests
        test result: ok. 0 passed; 0 failed
        test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out
        running 2 tests
        thread 'expected' panicked at src/a.rs:1:1:
        as planned
        thread 'broken' panicked at src/a.rs:2:1:
        not as planned
        test expected - should panic ... ok
        test broken ... FAILED
        test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out
    """)
    assert statuses(log) == {
        "talks": "passed",
        "glued": "passed",
        "expected": "passed",
        "broken": "failed",
    }
    assert causes(log) == [(12, "not as planned")]


def test_quiet_runs_are_counted_from_the_footer():
    log = fold("""
        running 4 tests
        i.. 3/4
        rates::parses --- FAILED
        failures:
        ---- rates::parses stdout ----
        Error: "bad digit"
        test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out
    """)
    assert counts(log) == {"passed": 2, "failed": 1, "skipped": 1}
    assert causes(log) == [(6, 'Error: "bad digit"')]


def test_a_binary_that_dies():
    log = fold("""
        running 2 tests
        test fine ... ok
        thread 'recurses' has overflowed its stack
        error: test failed, to rerun pass `--lib`
          process didn't exit successfully: `deps/tax` (signal: 6, SIGABRT: process abort signal)
    """)
    assert statuses(log) == {"fine": "passed", "recurses": "crashed"}
    assert causes(log)[0][0] == 3


def test_a_unittest_docstring_is_no_rust_test():
    assert counts(fold("running 3 jobs\ntest the parser ... ok\n")) == {}


def test_nextest_retries_and_says_failures_twice():
    log = fold("""
            Starting 4 tests across 1 binary (2 tests skipped)
                PASS [   0.010s] (1/4) tax rates::exact
          TRY 1 FAIL [   0.009s] (───) tax rates::cached
            thread 'rates::cached' panicked at src/lib.rs:3:1:
            cold
          TRY 2 PASS [   0.009s] (2/4) tax rates::cached
                FAIL [   0.009s] (3/4) tax rates::rounds
        running 1 test
        test rates::rounds ... FAILED
        test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 5 filtered out
        thread 'rates::rounds' panicked at src/lib.rs:7:5:
        7 was rounded down
                SLOW [> 60.000s] tax rates::hangs
             TIMEOUT [ 120.003s] tax rates::hangs
             Summary [ 120.100s] 4 tests run: 2 passed (1 flaky), 1 failed, 1 timed out, 2 skipped
           FLAKY 2/2 [   0.009s] (2/4) tax rates::cached
                FAIL [   0.009s] (3/4) tax rates::rounds
        error: test run failed
    """)
    assert outline(log, lines=True) == [
        "section cargo nextest [failed] 1",
        "  file tax",
        "    test tax rates::exact [passed] 2",
        "    test tax rates::cached [flaky] 16",
        "      attempt attempt 1 [failed] 3-5",
        "      attempt attempt 2 [passed] 6",
        "    test tax rates::rounds [failed] 7-12,17",
        "    test tax rates::hangs [crashed] 13-14",
        "  section summary 15,18",
    ]
    assert counts(log) == {"passed": 1, "flaky": 1, "failed": 1, "crashed": 1, "skipped": 2}
    assert [line for line, _ in causes(log)] == [12, 14]
