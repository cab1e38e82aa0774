import json

from tests.support import causes, counts, fold, outline, statuses


def test_parallel_subtests_gather_their_lines():
    log = fold("""
        === RUN   TestTax
        === RUN   TestTax/low
        === PAUSE TestTax/low
        === RUN   TestTax/high
        === CONT  TestTax/low
            tax_test.go:8: rate is 5
        === NAME  TestTax/high
            tax_test.go:9: got 19, want 20
            tax_test.go:12: cleaning up
        --- FAIL: TestTax (0.00s)
            --- PASS: TestTax/low (0.01s)
            --- FAIL: TestTax/high (0.02s)
        === RUN   TestRates
            tax_test.go:20: offline
        --- SKIP: TestRates (0.00s)
        FAIL
        exit status 1
        FAIL\tshop/tax\t0.030s
    """)
    assert outline(log, lines=True) == [
        "section go test",
        "  file shop/tax [failed] 16-18",
        "    test TestTax [failed] 1,10",
        "      test TestTax/low [passed] 2-3,5-6,11",
        "      test TestTax/high [failed] 4,7-9,12",
        "    test TestRates [skipped] 13-15",
    ]
    assert counts(log) == {"passed": 1, "failed": 2, "skipped": 1}
    assert causes(log) == [(8, "tax_test.go:9: got 19, want 20")]
    assert list(log.tree.notes.values()) == ["offline"]


def test_without_v_messages_follow_the_result():
    log = fold("""
        ok  \tshop/cart\t(cached)
        ?   \tshop/cmd\t[no test files]
        --- FAIL: TestTax (0.00s)
            tax_test.go:9: 
                \tError Trace:\ttax_test.go:9
                \tError:      \tShould be true
        --- FAIL: TestNil (0.00s)
            --- FAIL: TestNil/map (0.00s)
        panic: assignment to entry in nil map [recovered]
        FAIL\tshop/tax\t0.030s
    """)
    assert outline(log)[1:3] == ["  file shop/cart [passed]", "  file shop/cmd [skipped]"]
    assert [(f.line + 1, log.tree.name(f.group)) for f in log.outcome.failures] == [
        (6, "TestTax"),
        (9, "TestNil/map"),
    ]


def test_a_time_out_names_the_test_that_hung():
    log = fold("""
        panic: test timed out after 10m0s
        \trunning tests:
        \t\tTestSync (10m0s)
        FAIL\tshop/sync\t600.01s
    """)
    assert statuses(log) == {"TestSync": "crashed"}
    assert [(f.line, f.kind) for f in log.outcome.failures] == [(0, "timeout")]


def test_a_package_that_does_not_build_or_that_exits():
    log = fold("""
        # shop/tax [shop/tax.test]
        tax/tax_test.go:3:28: undefined: rate
        ok  \tshop/cart\t0.01s
        FAIL\tshop/tax [build failed]
        2026/01/02 03:04:05 no database
        FAIL\tshop/db\t0.004s
    """)
    assert "  file shop/tax [error] 1-2,4" in outline(log, lines=True)
    assert [line for line, _ in causes(log)] == [2, 5]


def test_a_passed_test_does_not_excuse_the_panic_after_it():
    log = fold(
        "=== RUN   TestA\n--- PASS: TestA (0.00s)\npanic: closed channel\nFAIL\tshop\t0.1s\n"
    )
    assert causes(log) == [(3, "panic: closed channel")]


def test_count_2_cannot_turn_a_failure_green():
    run = "=== RUN   TestA\n--- {}: TestA (0.00s)\n"
    log = fold(run.format("FAIL") + run.format("PASS") + "FAIL\n")
    assert counts(log) == {"passed": 1, "failed": 1}


def test_verdicts():
    assert fold("ok  \tshop\t0.01s\tcoverage: 80.0% of statements\n").outcome.verdict == "passed"
    assert fold("=== RUN   TestA\n").outcome.verdict == "incomplete"


def test_json_events_of_interleaved_packages():
    events = [
        ("run", "a", "TestOne", {}),
        ("run", "b", "TestOne", {}),
        ("output", "a", "TestOne", {"Output": "=== RUN   TestOne\n"}),
        ("output", "a", "TestOne", {"Output": "    a_test.go:4: got 1 < 2\n"}),
        ("output", "b", "TestOne", {"Output": "no database\n"}),
        ("output", "a", "TestOne", {"Output": "--- FAIL: TestOne (0.50s)\n"}),
        ("fail", "a", "TestOne", {"Elapsed": 0.5}),
        ("output", "a", None, {"Output": "FAIL\ta\t0.6s\n"}),
        ("fail", "a", None, {"Elapsed": 0.6}),
        ("fail", "b", None, {}),
    ]
    lines = [json.dumps({"Action": a, "Package": p, "Test": t, **more}) for a, p, t, more in events]
    log = fold("\n".join(lines) + "\n")
    assert outline(log, lines=True) == [
        "section go test",
        "  file a [failed] 8-9",
        "    test TestOne [failed] 1,3-4,6-7",
        "  file b [failed] 10",
        "    test TestOne [crashed] 2,5",
    ]
    assert causes(log) == [(4, "a_test.go:4: got 1 < 2"), (5, "no database")]


def test_an_example_with_the_wrong_output():
    log = fold("--- FAIL: ExampleTax (0.00s)\ngot:\n19\nwant:\n20\nFAIL\n")
    assert [line for line, _ in causes(log)] == [2]
