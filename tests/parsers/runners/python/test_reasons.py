import pytest

from tests.support import fold

TRACE = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\n'
CAUSED = "\nThe above exception was the direct cause of the following exception:\n\n"
WRAPPER = "RuntimeError: Process 1 exited with error code 10 and exception:\n"


@pytest.mark.parametrize(
    ("part", "message", "kind"),
    [
        (
            f"E   ValueError: a\n{CAUSED}E   LookupError: b\n",
            "ValueError: a → LookupError: b",
            "exception",
        ),
        (
            f"{TRACE}ValueError: a\n{CAUSED}{TRACE}pkg.Oops: b\nNote: c\n",
            "ValueError: a → pkg.Oops: b",
            "exception",
        ),
        (f"{TRACE}{WRAPPER}{TRACE}KeyError: 3\n", "KeyError: 3", "exception"),
        (
            f"{TRACE}KeyError: 3\n{CAUSED}{TRACE}Exception: Caused by sample input at index 0\n",
            "KeyError: 3",
            "exception",
        ),
        ("E   AssertionError: \nE   Arrays differ\n", "AssertionError: Arrays differ", "assertion"),
        ("E   Failed: Timeout >1.0s\n", "Failed: Timeout >1.0s", "timeout"),
        (
            'Traceback (most recent call last):\nFile "a.py", line 1\nLIMIT\nNameError\n',
            "NameError",
            "exception",
        ),
        ("004 >>> 1\nExpected:\n    2\nGot:\n    1\n\n", "Expected: 2 Got: 1", "assertion"),
        ("[XPASS(strict)] still broken\n", "[XPASS(strict)] still broken", "assertion"),
    ],
)
def test_the_reason_of_a_traceback(part, message, kind):
    log = fold(f"=== FAILURES ===\n___ test_a ___\n{part}=== 1 failed in 0.1s ===\n")
    assert [(f.message, f.kind) for f in log.outcome.failures] == [(message, kind)]
