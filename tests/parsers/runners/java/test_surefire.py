import pytest

from tests.support import causes, counts, fold, outline, statuses


@pytest.mark.parametrize(
    ("level", "of_class", "heading", "row"),
    [
        ("", "sec <<< FAILURE!", "high(shop.TaxTest)  Time elapsed: 0.1 sec ", "Failed tests:   high(shop.TaxTest): 19"),
        ("[ERROR] ", "s <<< FAILURE! - in shop.TaxTest", "high  Time elapsed: 0.1 s ", "Failures: TaxTest.high:9 19"),
        ("[ERROR] ", "s <<< FAILURE! -- in shop.TaxTest", "shop.TaxTest.high -- Time elapsed: 0.1 s", "Failures: TaxTest.high:9 19"),
    ],
    ids=["2.12", "2.22", "3"],
)  # fmt: skip
def test_each_version(level, of_class, heading, row):
    log = fold(f"""
        {level} T E S T S
        {level}Running shop.TaxTest
        {level}Tests run: 4, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 1,000.5 {of_class}
        {level}{heading} <<< FAILURE!
        java.lang.AssertionError: 19
        {level}Results:
        {level}{row}
        {level}Tests run: 4, Failures: 1, Errors: 0, Skipped: 1
    """)
    assert outline(log, lines=True) == [
        "section Surefire [failed] 1",
        "  file shop.TaxTest 2-3",
        "    test shop.TaxTest.high [failed] 4-5,7",
        "  section results 6,8",
    ]
    assert counts(log) == {"passed": 2, "failed": 1, "skipped": 1}
    assert causes(log) == [(5, "java.lang.AssertionError: 19")]


def test_reruns_count_once():
    log = fold("""
        [INFO]  T E S T S
        [INFO] Running shop.TaxTest
        [ERROR] Tests run: 5, Failures: 1, Errors: 2, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! - in shop.TaxTest
        [ERROR] closed(shop.TaxTest)  Time elapsed: 0 s  <<< ERROR!
        java.lang.IllegalStateException: closed
        [ERROR] warm(shop.TaxTest)  Time elapsed: 0 s  <<< FAILURE!
        java.lang.AssertionError: cold
        [ERROR] closed(shop.TaxTest)  Time elapsed: 0 s  <<< ERROR!
        java.lang.IllegalStateException: closed
        [INFO] Results:
        [WARNING] Flakes: 
        [WARNING] shop.TaxTest.warm(shop.TaxTest)
        [ERROR]   Run 1: TaxTest.warm:4 cold
        [INFO]   Run 2: PASS
        [ERROR] Tests run: 3, Failures: 0, Errors: 1, Skipped: 0, Flakes: 1
    """)
    assert statuses(log) == {"shop.TaxTest.closed": "error", "shop.TaxTest.warm": "flaky"}
    assert counts(log) == {"passed": 1, "error": 1, "flaky": 1}
    assert [line for line, _ in causes(log)] == [5]


def test_a_fork_that_dies_leaves_a_green_total():
    log = fold("""
        [INFO]  T E S T S
        [INFO] Running shop.NativeTest
        [INFO] Running shop.TaxTest
        [INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s - in shop.TaxTest
        [INFO] Results:
        [INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0
        [ERROR] The forked VM terminated without properly saying goodbye.
        [ERROR] ForkException: The forked VM terminated without properly saying goodbye.
    """)
    assert outline(log)[1:3] == ["  file shop.NativeTest [crashed]", "  file shop.TaxTest [passed]"]
    assert [line for line, _ in causes(log)] == [7]


def test_modules_built_in_parallel_count_once():
    log = fold("""
        [INFO]  T E S T S
        [INFO] Running shop.SlowTest
        [INFO]  T E S T S
        [INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0,25 s - in tax.RateTest
        [INFO] Results:
        [INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0
        [INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 9 s - in shop.SlowTest
        [INFO] Results:
        [INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0
    """)
    assert (counts(log), log.outcome.verdict) == ({"passed": 5}, "passed")
    assert log.tree.duration(log.tree.owner(3)) == 0.25
