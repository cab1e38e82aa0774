from logtui.model.failure import Role
from logtui.query.failures import describing
from logtui.query.query import Query
from tests.logs import pytest_run
from tests.support import causes, counts, fold


def header(log):
    return [text for _, text in describing.totals(Query(log))]


def test_a_test_with_no_report_takes_its_reason_from_what_it_printed():
    log = fold("""
        ===== test session starts =====
        a.py::test_a error: cannot open till.db: permission denied
        PASSED
        a.py::test_b
        connecting
        fatal: could not read cart.json: No such file or directory
        FAILED
        ===== 1 failed, 1 passed in 0.10s =====
        """)
    assert causes(log) == [(6, "fatal: could not read cart.json: No such file or directory")]
    assert log.outcome.failures[0].guess


def test_a_result_is_not_its_own_reason():
    log = fold("test_b (m.T.test_b) ... ok\ntest_a (m.T.test_a)\nA cart is empty. ... FAIL\n")
    assert causes(log) == [(2, "m.T.test_a: failed")]


def test_a_failed_file_is_a_failure_of_its_own_and_is_counted_in_the_header():
    red = pytest_run({"test_a": "PASSED", "test_b": "FAILED"})
    log = fold(red + b"test_ops 1/2 failed!\ntest_nn 1/1 failed!\n")
    assert [f.role for f in log.outcome.failures] == [Role.CAUSE] * 3
    assert [text for _, text in causes(log)[1:]] == ["test_ops 1/2 failed!", "test_nn 1/1 failed!"]
    assert counts(log) == {"passed": 1, "failed": 1}
    assert header(log) == ["1 failed", "2 more files failed", "1 passed"]


def test_a_file_with_a_reason_is_counted_and_listed_once():
    log = fold("""
        Running test_ops 1/1 ... [2026-01-02 03:04:05.600000]
        Traceback (most recent call last):
          File "test_ops.py", line 1, in <module>
        ImportError: no fig
        test_ops 1/1 failed!
        """)
    assert [f.message for f in log.outcome.failures if f.role is Role.CAUSE] == [
        "ImportError: no fig"
    ]
    assert header(log) == ["1 file failed"]
