"""`--summary` and `--markdown`."""

import re

import pytest
from markdown_it import MarkdownIt

from logtui.query.query import Query
from logtui.reports import markdown, summary
from tests.logs import ASSERT_LINE, RED_JOB, pytest_run
from tests.support import PROJECT, SAMPLES, load

HOSTILE = pytest_run(
    {
        "test_a[<img src=x>|`[a](b)``]]>$(id)]": "FAILED",
        "test_b[*x*]": "FAILED",
        "test_c": "SKIPPED (# <b>)",
    },
    "ValueError: ``` <script> \x1b]0;title\x07\x1b[2J\x9b31m [red]x[/]",
)


def test_the_summary_names_the_cause_and_the_rest(logtui):
    assert logtui(RED_JOB, "--summary").splitlines() == [
        "✗ FAILED  job.log",
        "2 failed · 1 flaky · 5 passed · 1 skipped · 44 lines · 1m 43s",
        "",
        f"Cause  assertion · line {ASSERT_LINE}",
        "  Run pytest -v › pytest › tests/test_cart.py › test_total",
        "  29 │ >       assert total() == 17",
        "  30 │ E       assert 14 == 17",
        "  32 │ tests/test_cart.py:12: AssertionError",
        "  rerun: python -m pytest tests/test_cart.py::test_total",
        "",
        "Failures  test_total: assert 14 == 17",
        "          test_parse: KeyError: 'price'",
        "Flaky     2 attempts: tests/test_net.py::test_fetch",
        "Skipped   1 × no sandbox",
        "Slowest   1m 05s step Run pip install .",
    ]


def test_the_summary_shows_a_mismatch_side_by_side(logtui):
    assert "← differs" in logtui(PROJECT / "sample_logs" / "torchrun-mismatch.log")


def test_the_summary_explains_an_empty_filter(logtui):
    assert "filter: no gloo run in this log; it has no backend" in logtui(
        RED_JOB, "--backend", "gloo"
    )


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_the_summary_fits_one_screen(sample):
    assert len(list(summary.render(Query(load(sample.read_bytes())), 80, colour=False))) <= 23


def test_only_our_own_colours_reach_the_terminal():
    query = Query(load(HOSTILE))
    plain, coloured = ("".join(summary.render(query, 200, colour)) for colour in (False, True))
    assert coloured != plain == re.sub(r"\x1b\[[\d;]+m", "", coloured)
    assert plain.replace("\n", "").isprintable()
    assert "[red]x[/]" in plain


def test_markdown_has_the_verdict_the_excerpt_and_the_tests(logtui):
    text = logtui(RED_JOB, "--markdown")
    assert text.startswith("## ❌ Failed: `job.log`\n")
    assert ">       assert total() == 17\nE       assert 14 == 17\n" in text
    assert "- `tests/test_net.py::test_parse`" in text
    assert "### Flaky\n\n- 2 attempts: `tests/test_net.py::test_fetch`" in text


def test_log_text_is_never_markup(logtui):
    html = MarkdownIt().render(logtui(HOSTILE, "--markdown"))
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "h3", "p", "code", "pre", "ul", "li"}
    outside_code = re.sub(r"<code.*?</code>", "", html, flags=re.S)
    assert "test_a" not in outside_code
    assert "script" not in outside_code


def test_markdown_keeps_within_its_size_limit():
    names = {f"test_{n}[{'😀' * 400}]": "FAILED" for n in range(300)}
    text = "".join(markdown.render(Query(load(pytest_run(names, "KeyError: " + "😀" * 900)))))
    assert len(text.encode()) < 65_536
    assert "### Cause" in text


def test_a_filter_that_hides_the_cause_says_where_it_is(logtui):
    text = logtui(PROJECT / "sample_logs" / "pytorch-failing.log", "--rank", "0")
    assert "it hides the cause, out of memory on rank 1 at line 462" in text


def test_failures_whose_values_differ_are_only_like_the_first(logtui):
    def runs(*values):
        return b"".join(pytest_run({f"test_a[{v}]": "FAILED"}, f"assert {v} == 1") for v in values)

    assert "2 tests, like: assert 1.1 == 1" in logtui(runs(1.1, 1.2), "--summary")
    assert "2 tests: assert 1.1 == 1" in logtui(runs(1.1, 1.1), "--summary")
