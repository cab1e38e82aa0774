"""What each recorded run comes to. The counts are those of the tool's own totals."""

import pytest

from logtui.model.failure import Role
from logtui.model.status import Kind
from tests.support import RECORDED, counts, fold, load, outline, recorded, unfolded_lines

VITEST = {
    "cart.test.js > cart > adds tax": "AssertionError: expected 11 to be 12 // Object.is equality",
    "cart.test.js > cart > pays": "TypeError: no card",
}
PLAYWRIGHT = {
    "[shop] › cart.spec.js:4:3 › cart › adds tax": (
        "Error: expect(received).toBe(expected) // Object.is equality Expected: 12 Received: 11"
    )
}
DOTNET = {
    "Shop.CartTests.Tax": "Assert.Equal() Failure: Values differ Expected: 12 Actual: 11",
    "Shop.CartTests.Pay": "System.InvalidOperationException : no card",
}
RSPEC = {"Cart adds tax": "expected: 12 got: 11", "Cart pays": "ArgumentError: no card"}
MINITEST = {
    "CartTest#test_tax": "Expected: 12 Actual: 11",
    "CartTest#test_pay": "ArgumentError: no card",
}
GO_RERUN = {
    "TestTotal": "cart_test.go:4: got 90, want 85",
    "TestRates/low": "cart_test.go:6: rate is 0",
}
GO = GO_RERUN | {"TestSync": "cart_test.go:7: not yet"}
PYTEST = {
    "jam jars/test_lid.py::TestLid::test_size[very wide]": "AssertionError: assert 9 < 5",
    "test_pan.py::test_boil": "OSError: no gas",
    "test_pan.py::test_stir": "ValueError: too thick",
}
UNEQUAL = "Failed asserting that 11 is identical to 12."
TOTAL = {"test_cart.CartTest.test_total": "AssertionError: 11 != 12"}

# For some runs: their counts, and each failure's reason by its test. Outside tests, that is None.
EXPECTED = [
    ("vitest vitest-github vitest-4", "3 passed 2 failed 1 skipped 1 flaky", VITEST),
    ("vitest-verbose vitest-dot vitest-1", "4 passed 2 failed 1 skipped", VITEST),
    ("vitest-broken", "3 passed", {None: "./missing.js"}),
    (
        "playwright-list playwright-line playwright-dot playwright-github",
        "1 passed 1 failed 1 skipped 1 flaky",
        PLAYWRIGHT,
    ),
    (
        "playwright-more",
        "2 failed 1 xfailed",
        {
            "[shop] › more.spec.js:3:1 › waits": "Test timeout of 50ms exceeded.",
            "[shop] › more.spec.js:4:1 › lists": 'expected Array [], got Array [ Object { "id": "fig"',
        },
    ),
    ("dotnet dotnet-normal", "1 passed 2 failed 1 skipped", DOTNET),
    ("dotnet-crash", "", {None: "Test host process crashed : Process terminated. the till broke"}),
    (
        "gradle",
        "1 passed 2 failed 1 skipped",
        {"CartTest > pay": "IOException at CartTest.java:5", "CartTest > tax": "AssertionError at"},
    ),
    (
        "gradle-full",
        "1 passed 2 failed 1 skipped",
        {"CartTest > pay": "IOException: no card", "CartTest > tax": "expected:<12> but was:<11>"},
    ),
    ("rspec", "1 passed 2 failed 1 skipped", RSPEC),
    (
        "rspec-documentation",
        "1 passed 5 failed 1 skipped",
        RSPEC
        | {
            "Till adds up": "expected: 2 got: 1",
            "Till rounds": "expected KeyError but nothing was raised",
            "Till is fixed": "Expected pending 'a bug' to fail.",
        },
    ),
    ("rspec-load-error", "", {None: "LoadError: cannot load such file -- missing"}),
    (
        "minitest minitest-verbose minitest-spec-reporter rpm-badtest",
        "1 passed 1 failed 1 error 1 skipped",
        MINITEST,
    ),
    (
        "minitest-default-reporter",
        "1 passed 1 failed 1 error 1 skipped",
        {name.replace("CartTest", "Minitest::Result"): why for name, why in MINITEST.items()},
    ),
    (
        "phpunit",
        "2 passed 1 failed 1 error 1 skipped",
        {
            r"Shop\CartTest::testPay": "RuntimeException: no card",
            r'Shop\CartTest::testTax with data set "low"': UNEQUAL,
        },
    ),
    (
        "phpunit-testdox",
        "2 passed 2 failed 1 skipped",
        {"Tax with low": UNEQUAL, "Pay": "RuntimeException: no card"},
    ),
    (
        "ginkgo-1",
        "1 passed 3 failed 1 skipped",
        dict.fromkeys(("Cart adds tax", "TestCart"), "Expected <int>: 11 to equal <int>: 12")
        | {"Cart pays": "no card"},
    ),
    (
        "gotestsum-pkgname gotestsum-testname gotestsum-standard-quiet gotestsum-standard-verbose",
        "3 passed 4 failed 1 skipped",
        GO,
    ),
    ("gotestsum-rerun gotestsum-rerun-pkgname", "2 passed 3 failed 1 skipped 1 flaky", GO_RERUN),
    (
        "gotestsum-broken",
        "1 passed 1 failed",
        {"TestPay": "panic: assignment to entry in nil map", None: "undefined: missing"},
    ),
    ("regrtest-sequential", "2 passed 1 failed 1 skipped", {None: "AssertionError: 11 != 12"}),
    ("regrtest-3.9", "1 passed 1 failed", TOTAL | {None: "AssertionError: 11 != 12"}),
    (
        "regrtest-parallel-rerun",
        "2 passed 1 failed 1 crashed 1 skipped 1 flaky",
        TOTAL | {"test_till.T.test_dies": "worker non-zero exit code (Exit code 3)"},
    ),
    (
        "pre-commit",
        "1 passed 3 failed 1 skipped",
        dict.fromkeys(("ruff", "ruff in full"), "`os` imported but unused")
        | {"trim trailing whitespace": "trim: files were modified by this hook: Fixing a.txt"},
    ),
    ("rpm-badcc", "", {None: "'core' undeclared"}),
    ("rpm-badfile", "", {None: "error: File not found: "}),
    (
        "pytest-spaces pytest-spaces-s pytest-xdist-times "
        "pytest-sugar pytest-sugar-verbose pytest-sugar-xdist",
        "3 passed 2 failed 1 error 1 skipped 1 xfailed 1 flaky",
        PYTEST,
    ),
    ("pytest-sugar-xdist-verbose", "4 passed 2 failed 1 error 1 skipped 1 xfailed", PYTEST),
    ("pytest-sugar-no-tb", "3 passed 3 failed 1 skipped 1 xfailed 1 flaky", PYTEST),
]
FAILED = {name: facts for names, *facts in EXPECTED for name in names.split()}


@pytest.mark.parametrize("name", FAILED)
def test_counts_and_reasons(name):
    totals, reasons = FAILED[name]
    log = fold(recorded(name))
    tree, found = log.tree, {}
    for failure in log.outcome.failures:
        if failure.role is Role.CAUSE:
            test = tree.enclosing(failure.group, Kind.TEST)
            found.setdefault(test and tree.name(test), failure.message)
    assert log.outcome.verdict == "failed"
    assert " ".join(f"{count} {label}" for label, count in counts(log).items()) == totals
    assert found.keys() == reasons.keys()
    assert [why for test, why in reasons.items() if why not in found[test]] == []
    assert unfolded_lines(log) == list(range(len(log.lines)))


def test_no_recording_is_left_out():
    assert {path.stem for path in RECORDED} == {*FAILED, "rpm-ok"}


@pytest.mark.parametrize("name", FAILED)
def test_a_red_run_is_never_green_wherever_it_is_cut(name):
    lines = recorded(name).splitlines(keepends=True)
    green = [n for n in range(len(lines)) if load(b"".join(lines[:n])).outcome.verdict == "passed"]
    assert green == []


def test_rpms_stages_are_steps():
    log = fold(recorded("rpm-ok"))
    assert log.outcome.verdict == "passed"
    stages = ("prep", "build", "install", "check", "files")
    assert outline(log) == ["job rpmbuild [passed]", *(f"  step %{s} [passed]" for s in stages)]
    assert outline(fold(recorded("rpm-badtest")))[4:6] == [
        "  step %check [failed]",
        "    section minitest [failed]",
    ]


def test_a_retried_playwright_test_has_its_attempts():
    assert outline(fold(recorded("playwright-list")), lines=True)[3:9] == [
        "    test [shop] › cart.spec.js:4:3 › cart › adds tax [failed] 69",
        "      attempt attempt 1 [failed] 5,12-30",
        "      attempt attempt 2 [failed] 6,31-49",
        "    test [shop] › cart.spec.js:5:3 › cart › syncs [flaky] 71",
        "      attempt attempt 1 [failed] 7,50-67",
        "      attempt attempt 2 [passed] 8",
    ]


def test_the_commands_that_run_a_failure_again_are_kept():
    assert "rspec ./spec/cart_spec.rb:3" in fold(recorded("rspec")).tree.reruns.values()
    reruns = fold(recorded("pre-commit")).tree.reruns.values()
    assert "pre-commit run --all-files -- ruff" in reruns
