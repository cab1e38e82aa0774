"""`--excerpt`, `--budget` and `--range`."""

import re
import shlex

import pytest

from logtui.query.query import Query
from logtui.reports import excerpt
from tests.logs import RED_JOB, pytest_run, stamped
from tests.support import PROJECT, SAMPLES, load

RUN = PROJECT / "sample_logs" / "run"
COLOURS = ["red", "green", "blue", "pink", "grey", "teal", "plum", "gold"]


def failing(*reasons):
    return b"".join(pytest_run({f"test_{n}": "FAILED"}, why) for n, why in enumerate(reasons))


def step(*lines):
    ending = "##[error]Process completed with exit code 1."
    return stamped("\n".join(["##[group]Run make lint", "##[endgroup]", *lines, ending]))


def test_each_reason_has_its_place_its_lines_and_its_rerun(logtui):
    assert logtui(RED_JOB, "--excerpt").splitlines() == [
        "FAILED job.log · 2 failed · 1 flaky · 5 passed · 1 skipped · 44 lines · 1m 43s",
        "",
        "Reason 1 of 2: assertion",
        "in: Run pytest -v › pytest › tests/test_cart.py › test_total",
        "29:>       assert total() == 17",
        "30:E       assert 14 == 17",
        "32:tests/test_cart.py:12: AssertionError",
        "rerun: python -m pytest tests/test_cart.py::test_total",
        "",
        "Reason 2 of 2: exception",
        "in: Run pytest -v › pytest › tests/test_net.py › test_parse",
        "35:>       parse({})",
        "36:E       KeyError: 'price'",
        "38:tests/test_net.py:8: KeyError",
        "rerun: python -m pytest tests/test_net.py::test_parse",
        "",
        "Left out: 38 lines.",
        "More: logtui job.log --lines -n --range 1-44",
    ]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_it_keeps_within_the_budget_and_holds_the_cause(sample):
    query = Query(load(sample.read_bytes()))
    for budget in (300, 1000, 4000):
        text = "".join(excerpt.render(query, budget, [sample.name]))
        assert len(text) <= budget
        assert text.splitlines()[-1].startswith(f"More: logtui {sample.name} --lines")
        if query.failures and budget > 300:
            assert f"\n{query.failures[0].line + 1}:" in text


def test_more_reasons_come_before_more_context(logtui):
    text = logtui(failing(*(f"KeyError: '{c}'" for c in COLOURS)), "--excerpt", "--budget", 700)
    told = text.count("\nReason ")
    assert 3 < told < 8
    assert text.count("check()") <= 1  # in room that is too small for another reason
    assert f"Left out: {8 - told} reasons, " in text


def test_copies_of_a_reason_are_counted_and_named(logtui):
    text = logtui(failing(*(f"OSError: port {n} is taken" for n in range(3))), "--excerpt")
    assert "Reason 1 of 1: exception · 3 tests alike" in text
    assert "also in: test_1, test_2" in text


def test_what_is_new_comes_first(logtui):
    new, old = failing("KeyError: 'a'", "OSError: full"), failing("KeyError: 'a'")
    text = logtui(new, "--against", old, "--excerpt")
    assert text.index("· new") < text.index("OSError") < text.index("in the earlier run")


def test_filters_choose_the_reasons_and_the_lines(logtui):
    assert "assert 14" not in logtui(RED_JOB, "--excerpt", "--grep", "price")
    assert "total()" not in logtui(RED_JOB, "--excerpt", "--hide", "^>")


def test_a_log_with_no_failure_gives_its_last_lines(logtui):
    text = logtui("".join(f"tile {n}\n" for n in range(1, 101)).encode(), "--excerpt")
    assert text.startswith("UNKNOWN job.log")
    assert ("\n100:tile 100\n" in text, "\n50:" in text) == (True, False)
    assert logtui(b"", "--excerpt").startswith("UNKNOWN")


def test_a_guess_shows_its_rivals():
    log = load(step("error: no tiles", *["..."] * 400, "error: no grout", "fatal: no glue"))
    first = log.failures.failures[0]
    rivals = [first._replace(line=n, message=log.lines.text(n)) for n in (2, 403, 404)]
    log.failures.failures[:] = [rivals[2]._replace(guess=True), *rivals[:2]]
    text = "".join(excerpt.render(Query(log), 1000))
    assert "Reason 1 of 1" in text
    assert "\nOr else\n3:error: no tiles\n" in text


def test_the_command_is_told_where_the_step_does_not_name_it(logtui):
    log = step("+ cc -c cart.c", "cart.c:1:2: error: unknown type name 'money'")
    assert "\ncommand: cc -c cart.c\n" in logtui(log, "--excerpt")


def test_compiler_errors_are_counted_by_rule_and_by_file(logtui):
    log = step(
        *(f"cart.ts({n},1): error TS2304: Cannot find name '{COLOURS[n]}'." for n in range(3)),
        "till.ts(9,1): error TS2304: Cannot find name 'sum'.",
        "till.ts(12,1): error TS2554: Expected 2 arguments, but got 1.",
    )
    text = logtui(log, "--excerpt")
    assert "by rule: 4 TS2304, 1 TS2554\nby file: 3 cart.ts, 2 till.ts\n" in text
    assert "Reason 1 of 2: compile error · 4 errors in 2 files" in text
    assert re.search(r"By rule +4 × TS2304", logtui(log, "--summary"))


def test_the_last_line_is_a_command_that_shows_more(logtui):
    text = logtui(RUN, "--excerpt")
    cause = next(line for line in text.splitlines() if ":E  " in line)
    shown = logtui(*shlex.split(text.splitlines()[-1])[2:]).splitlines()
    assert cause in shown
    assert len({line.partition(":")[0] for line in shown}) == 1


@pytest.mark.parametrize(("span", "lines"), [("2-3", "bc"), ("3-", "cd"), ("2", "b"), ("7-9", "")])
def test_a_range_keeps_those_lines(logtui, span, lines):
    assert logtui(b"a\nb\nc\nd\n", "--lines", "--range", span).split() == list(lines)


@pytest.mark.parametrize(
    "flags", ["--range 5-2", "--range x", "--budget 900", "--excerpt --budget 0"]
)
def test_wrong_usage_gets_one_line(logtui, flags):
    assert logtui(RED_JOB, *flags.split(), status=2).count("\n") == 1


def test_a_scripts_first_line_is_not_taken_for_the_command(logtui):
    script = "##[group]Run mkdir out\nmkdir out\nmake\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n"
    log = stamped(script + "error: no tiles\n##[error]Process completed with exit code 1.")
    assert "command:" not in logtui(log, "--excerpt")
