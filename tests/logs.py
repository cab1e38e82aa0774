"""Small invented logs that tests of the queries, reports and viewer share."""

from datetime import UTC, datetime, timedelta

from tests.support import as_bytes


def stamped(log, step=1.0):
    """Give each line a GitHub timestamp, `step` seconds after the last. `+N` alone skips N seconds."""
    now, lines = datetime(2026, 1, 2, 3, tzinfo=UTC), []
    for line in as_bytes(log).decode().splitlines():
        if line.startswith("+") and line[1:].isdigit():
            now += timedelta(seconds=int(line[1:]))
            continue
        lines.append(f"{now:%Y-%m-%dT%H:%M:%S.%f}0Z {line}\n")
        now += timedelta(seconds=step)
    return "".join(lines).encode()


def pytest_run(results, reason="AssertionError: boom"):
    """A `pytest -v` log from {test name: PASSED, FAILED or the like}."""
    failed = [name for name, result in results.items() if result == "FAILED"]
    lines = ["=" * 20 + " test session starts " + "=" * 20, f"collected {len(results)} items", ""]
    lines += [f"tests/test_a.py::{name} {result} [ 50%]" for name, result in results.items()]
    lines += ["", "=" * 20 + " FAILURES " + "=" * 20] if failed else [""]
    for name in failed:
        lines += [f"________ {name} ________", "", ">       check()", f"E       {reason}", ""]
    lines += ["=" * 10 + " short test summary info " + "=" * 10] if failed else []
    lines += [f"FAILED tests/test_a.py::{name} - {reason}" for name in failed]
    words = [result.split()[0].lower() for result in results.values()]
    footer = ", ".join(f"{words.count(word)} {word}" for word in dict.fromkeys(words))
    return "\n".join([*lines, f"===== {footer} in 1.00s =====", ""]).encode()


RED_JOB = stamped("""
    Current runner version: '2.325.0'
    ##[group]Run pip install .
    pip install .
    shell: /usr/bin/bash -e {0}
    ##[endgroup]
    Collecting shop
    +60
    \x1b[32mSuccessfully\x1b[0m installed shop
    ##[group]Run pytest -v
    pytest -v
    shell: /usr/bin/bash -e {0}
    ##[endgroup]
    ============================= test session starts ==============================
    collected 9 items

    tests/test_cart.py::test_one PASSED                                      [ 10%]
    tests/test_cart.py::test_two PASSED                                      [ 20%]
    tests/test_cart.py::test_three PASSED                                    [ 30%]
    tests/test_cart.py::test_four PASSED                                     [ 40%]
    tests/test_cart.py::test_card[visa-1] SKIPPED (no sandbox)               [ 50%]
    tests/test_cart.py::test_total FAILED                                    [ 60%]
    tests/test_net.py::test_fetch RERUN                                      [ 70%]
    tests/test_net.py::test_fetch PASSED                                     [ 70%]
    tests/test_net.py::test_parse FAILED                                     [ 80%]
    tests/test_net.py::test_close PASSED                                     [100%]

    =================================== FAILURES ===================================
    __________________________________ test_total __________________________________

    >       assert total() == 17
    E       assert 14 == 17

    tests/test_cart.py:12: AssertionError
    __________________________________ test_parse __________________________________

    >       parse({})
    E       KeyError: 'price'

    tests/test_net.py:8: KeyError
    =========================== short test summary info ============================
    FAILED tests/test_cart.py::test_total - assert 14 == 17
    FAILED tests/test_net.py::test_parse - KeyError: 'price'
    =============== 2 failed, 6 passed, 1 skipped, 1 rerun in 3.00s ================
    ##[error]Process completed with exit code 1.
    Cleaning up orphan processes
""")
ASSERT_LINE, KEY_ERROR_LINE = 30, 36

RANKED = as_bytes("""
    launching 3 workers
    [rank0]: step 1
    [rank1]: step 1
    [rank2]: step 1
    oak:41:41 [0] NCCL INFO Bootstrap : Using eth0
    [rank0]: step 2
    [rank1]: Traceback (most recent call last):
    [rank1]:   File "fit.py", line 9, in <module>
    [rank1]:     step()
    [rank1]: ValueError: loss is NaN
""")
