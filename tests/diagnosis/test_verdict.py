import pytest

from logtui.diagnosis.run import conclude
from logtui.loading.log import Log
from logtui.sources.base import Inputs
from tests.diagnosis.examples import REASONS
from tests.support import SAMPLES, STRICT, Memory, causes, fold, load

RED = """\
============ test session starts ============
t.py::test_total FAILED
============ FAILURES ============
____________ test_total ____________
E   assert 2 == 3
============ 1 failed in 0.10s ============
"""
GREEN = "============ test session starts ============\nt.py::test_a PASSED\n============ 1 passed in 0.10s ============\n"


def step(command, output, code=0):
    verdict = f"##[error]Process completed with exit code {code}.\n" if code else ""
    return f"##[group]Run {command}\n{command}\nshell: bash {{0}}\n##[endgroup]\n{output}{verdict}"


def reasons(*steps):
    log = fold("".join(steps) + "Cleaning up orphan processes\n")
    return [failure.message for failure in log.outcome.failures if failure.role != "wrapper"]


@pytest.mark.parametrize(
    "error",
    [
        "cart.c:2:10: error: 'n' undeclared",
        "\x1b[01m\x1b[Kcart.c:1:10:\x1b[m\x1b[K \x1b[01;31m\x1b[Kfatal error: \x1b[m\x1b[Ktax.h: No such file",
        "C:\\shop\\cart.cpp(12,5): error C2065: 'n': undeclared identifier",
        'cart.cu(7): error: identifier "n" is undefined',
        "src/cart.ts:3:7 - error TS2322: Type 'string' is not assignable",
        "shop/cart.py:4: error: Missing return statement  [return]",
        "[ERROR] /shop/Cart.java:[3,8] cannot find symbol",
        "[error] /shop/Cart.scala:3:8: not found: value n",
        "e: file:///shop/Cart.kt:3:8 Unresolved reference: n",
        "error[E0425]: cannot find value `n` in this scope",
        "error: unused import: `Tax`\n --> src/cart.rs:1:5",
        "cart.c:(.text+0x1c): undefined reference to `tax_rate'",
    ],
)
def test_a_compiler_error_fails_a_bare_log(error):
    log = fold(f"building\n{error}\n".encode())
    (failure,) = log.outcome.failures
    assert (failure.line, failure.weight) == (1, 60)


def test_wrappers_come_after_what_they_wrap_and_only_once():
    log = fold("""
        cart.c:1:5: warning: unused variable 'error'
        cart.c:2:10: error: 'n' undeclared
        make[2]: *** [cart.o] Error 1
        make[1]: *** [all] Error 2
        make: *** [all] Error 2
    """)
    assert causes(log) == [
        (2, "cart.c:2:10: error: 'n' undeclared"),
        (5, "make: *** [all] Error 2"),
    ]


def test_a_bare_pip_that_gives_up_has_failed():
    log = fold("""
        ERROR: Could not find a version that satisfies the requirement till==9
        ERROR: No matching distribution found for till==9
    """)
    assert [line for line, _ in causes(log)] == [1]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("make: *** [clean] Error 1 (ignored)\n", "unknown"),
        (
            "ERROR: No matching distribution found for till\nSuccessfully installed till-1\n",
            "unknown",
        ),
        ("probe.c:1:1: error: no AVX\n" + "training\n" * 101, "unknown"),
        ("probe.c:1:1: error: no AVX\n" + GREEN, "passed"),
        (GREEN + "make: *** [lint] Error 1\n", "failed"),
        ("a.c:1:1: error: no\nmake: *** [a.o] Error 1\n" + "cc b.c\n" * 500, "failed"),
    ],
    ids=["ignored", "recovered", "long ago", "then passed", "after passing", "keep going"],
)
def test_a_bare_log_fails_only_by_its_last_words(text, verdict):
    assert fold(text).outcome.verdict == verdict


def test_every_compiler_error_is_listed_once():
    errors = "".join(f"a.h:{n // 2 + 1}:1: error: no\n" for n in range(150))
    assert reasons(step("make", errors, 2)) == [f"a.h:{n + 1}:1: error: no" for n in range(75)]


def test_nothing_in_a_step_that_passed_is_a_failure():
    assert reasons(step("probe", "a.c:1:1: error: no\n"), step("pytest || true", RED)) == []


def test_a_failed_upload_comes_after_the_failed_work():
    upload = "##[group]Run actions/upload-artifact@v4\n##[endgroup]\n##[error]No files were found\n"
    assert reasons(step("pack", "cart.js\n", 1), upload) == ["cart.js", "No files were found"]


def test_a_step_that_the_job_went_on_from_comes_last():
    found = reasons(
        step("spell", "error: teh\n", 1), step("pytest", GREEN), step("pack", "cannot pack\n", 1)
    )
    assert found == ["cannot pack", "error: teh"]


def test_otherwise_the_first_failed_step_comes_first():
    found = reasons(step("fetch", "cannot fetch\n", 1), step("pack", "error: nothing to pack\n", 1))
    assert found == ["cannot fetch", "error: nothing to pack"]


def test_failed_tests_show_when_a_later_step_fails_over_them():
    (reason,) = reasons(step("pytest || touch red", RED), step("exit 1", "", 1))
    assert "assert 2 == 3" in reason


def test_but_not_when_it_has_a_reason_of_its_own():
    found = reasons(step("pytest || true", RED), step("deploy", "fatal: access denied\n", 1))
    assert found == ["fatal: access denied"]


def test_a_scripts_exception_about_its_child_is_a_wrapper():
    output = (
        'E: Unable to locate package till\nTraceback (most recent call last):\n  File "ci.py", line 2, in <module>\n'
        "subprocess.CalledProcessError: Command 'apt-get' returned non-zero exit status 100.\n"
    )
    assert reasons(step("ci.py", output, 1)) == ["E: Unable to locate package till"]


@pytest.mark.parametrize(
    ("status", "verdict", "found"),
    [
        (None, "unknown", []),
        (0, "passed", []),
        (3, "failed", [(1, "cannot open the till"), (2, "The command exited with 3.")]),
    ],
)
def test_a_commands_exit_status_is_a_verdict(status, verdict, found):
    inputs = Inputs("job", [Memory(b"cannot open the till\nbye\n")])
    inputs.exit_status = status
    log = Log(inputs, STRICT).load()
    assert (log.outcome.verdict, causes(log)) == (verdict, found)


def test_a_stock_phrase_gains_the_values_under_it():
    log = fold("""
        FAIL cart.test.js
          ● totals

            expect(received).toBe(expected)

            Expected: 3
            Received: 2

          ● rounds

            expect(received).toBe(expected)
    """)
    assert [message for _, message in causes(log)] == [
        "expect(received).toBe(expected) Expected: 3 Received: 2",
        "expect(received).toBe(expected)",
    ]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_concluding_writes_nothing_into_the_tree(path):
    tree = load(path.read_bytes()).tree
    with tree.journal.layer() as changes:
        conclude(tree)
    assert changes == []


def test_a_childs_exit_only_passes_on_what_the_child_printed():
    (first, *rest) = fold(REASONS["a pool's worker, wrapped"][0].encode()).outcome.failures
    assert first.message == "ValueError: all pans are busy"
    assert [failure.role for failure in rest] == ["wrapper"]
