"""Passing tests that print. `session` holds the bulk reader to the plain one."""

import random

import pytest

from tests.parsers.runners.python.test_pytest import named, session
from tests.support import statuses
from tests.wrapping import STAMPS


@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize("glued", ["", " ", " loading the shop"])
@pytest.mark.parametrize("result", ["PASSED", "PASSED [0.2500s] [ 10%]", "\x1b[32mPASSED\x1b[0m"])
def test_they_are_taken_in_bulk_with_their_output(stamp, glued, result):
    names = [f"{file}.py::test_{n}" for file in "ab" for n in range(30)]
    lines = [line for name in names for line in (name + glued, "till opens", result, "till shuts")]
    log = session("".join(f"{stamp}{line}\n" for line in (*lines, "=== 60 passed in 1.0s ===")))
    assert statuses(log) == dict.fromkeys(names, "passed")
    assert log.tree.own_lines(named(log, names[10])).tolist() == [44, 45, 46, 47]
    assert log.tree.duration(named(log, names[10])) == (0.25 if "s]" in result else None)
    assert sum(name.encode() in log.tree._name_bytes for name in names) < 10


@pytest.mark.parametrize("seed", range(25))
def test_whatever_interrupts_them_is_read_as_it_is_line_by_line(seed):
    rng = random.Random(seed)

    def mostly(usual, *odd):
        return usual if rng.random() < 0.88 else rng.choice(odd)

    lines = []
    for n in range(80):
        name = mostly(f"a.py::test_{n}", f"a.py::test_{n - 1}", f"b.py::test_{n}", "a.py::t[1]")
        lines += (
            name + mostly(" ", " to] it", " 5%\r9%", " FAILED", " Fatal Python error: Aborted"),
            mostly("till opens", "Traceback (most recent call last):", "RERUN", "see a.py::x"),
            mostly("PASSED", "FAILED", "SKIPPED (dull)", "PASSED [1.5s]", "it PASSED", "", "RERUN"),
        )
    assert len(statuses(session("\n".join([*lines, ""])))) > 60


@pytest.mark.parametrize("seed", range(15))
def test_any_mix_of_files_and_results_is_read_as_it_is_line_by_line(seed):
    rng = random.Random(seed)
    results = (
        *(" PASSED", " PASSED  [ 10%]", " PASSED [0.0000s] [ 10%]", " SKIPPED", " SKIPPED (why)"),
        *(" SKIPPED [0.1000s] (why) [ 10%]", " \nSKIPPED (why)", "\nPASSED [ 10%]", " ERROR", ""),
        *(" said PASSED", " xfail\nPASSED", " \x1b[33mSKIPPED\x1b[0m (why)", " SKIPPED ( )"),
    )
    lines = []
    for n in range(120):
        file = rng.choice(("a.py", "a.py", "a.py", "b.py", "lib/a.py", "a.rst"))
        test = rng.choice((f"test_{n}", f"test_{n}", f"test_{n - 1}", f"test_{n - 1}[1%]", "t"))
        lines.append(f"{file}::{test}{rng.choice(results) if rng.random() < 0.5 else ' PASSED'}\n")
    assert len(statuses(session("".join(lines) + "=== 99 passed in 1.0s ===\n"))) > 60
