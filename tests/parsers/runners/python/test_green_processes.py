"""Green unittest processes among odd ones. `fold` holds the fast path to the rules."""

import random

import pytest

from tests.parsers.runners.python.test_run_test import alone, printed, start
from tests.support import counts, fold

RESULTS = (
    *("ok", "ok (0.100s)", "output\nok (1.500s)", "\nok", " ok", "ok ", "okay\nok", "FAIL\nok"),
    *("took (0.5s)\nok", "it is ok (0.5s) \nok", "a ... b\nok", "\x1b[32mok\x1b[0m", "5%\r9%\nok"),
    *("skipped 'no GPU'", "skipped ''", "skipped 'it's ... far'", "skip: why", "skip:  (0.1s)"),
    *("skip: needs {'gloo'} (0.002s)", "out\nskip: f(x) (1.0s) (0.2s)", "skip: why  (0.1s)"),
    *("skipped 'slow' (0.1s)", "Fatal Python error: Aborted\nok", "a.py::test_x\nok"),
)


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_is_read_as_it_is_line_by_line(seed):
    rng = random.Random(seed)
    processes = []
    for n in range(60):
        result = rng.choice(RESULTS)
        verdict = "OK (skipped=1)" if "skip" in result else "OK"
        processes.append(alone(f"test_{n}", result, verdict, "\n" * rng.choice((0, 0, 8, 9))))
    assert sum(counts(fold(start("t") + printed("t", "".join(processes)))).values()) == 60
