"""Which lines explain a failure, and which part of a long one is kept."""

import pytest

from logtui.query.failures.explaining import explaining_lines
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from tests.logs import RANKED, pytest_run
from tests.support import load


def explained(log, most):
    query = Query(load(log))
    return [query.log.lines.text(n) for n in explaining_lines(query, query.failures[0], most)]


def test_a_diff_gives_its_changes_and_not_what_is_the_same(logtui):
    same = [f"E             'key{n}': {n}," for n in range(300)]
    changed = ["E         -   'size': 31,", "E         +   'size': -7,"]
    diff = ["assert got == want", "E         Full diff:", *same, *changed, *same]
    log = pytest_run({"test_a": "FAILED"}, "@").replace(
        b"E       @", "\n".join(["E       " + diff[0], *diff[1:]]).encode()
    )
    assert set(changed) <= set(explained(log, 5))
    assert len(explained(log, 100)) < 12
    assert "… 299 lines, the same on both sides" in logtui(log, "--markdown")


def test_the_users_frame_comes_before_a_librarys():
    library = '  File "/venv/site-packages/deep/net{0}.py", line 3, in f\n    return g{0}()\n'
    frames = "".join(map(library.format, range(40)))
    log = f'Traceback (most recent call last):\n  File "fit.py", line 9, in main\n    fit()\n{frames}KeyError: 1\n'
    lines = explained(log.encode(), 6)
    assert '  File "fit.py", line 9, in main' in lines
    assert sum("site-packages" in line for line in lines) == 1


def test_only_the_failed_ranks_lines_are_taken():
    assert all(line.startswith("[rank1]") for line in explained(RANKED, 20))


@pytest.mark.parametrize(
    ("text", "width", "short"),
    [
        ("KeyError: 'price'", 20, "KeyError: 'price'"),
        ("cannot open /home/runner/work/shop/data/prices.csv", 32, "cannot open …/data/prices.csv"),
        ("cannot open /home/runner/work/shop/data/prices.csv", 25, "cannot open …/prices.csv"),
        ("##[error]Error: shop.net.errors.DialError: refused", 20, "DialError: refused"),
        ("2026-04-12 09:15:02,118 - shop - ERROR - no tiles", 20, "no tiles"),
        ("no commit 3f786850e387550fdab836ed7e6dc881de23001b here", 30, "no commit 3f786850… here"),
        (
            "the shapes of the two given tensors must match, but got 3 and 4",
            39,
            "the shapes of the two give… got 3 and 4",
        ),
        (
            "Out of memory. Tried 2 GiB. See the documentation for advice",
            30,
            "Out of memory. Tried 2 GiB. S…",
        ),
    ],
)
def test_shortening_keeps_the_meaning(text, width, short):
    assert shorten_message(text, width) == short


@pytest.mark.parametrize("width", [1, 2, 10, 80])
def test_any_text_fits(width):
    for text in ("x" * 100_000, "a/" * 500, "[" * 300, "word " * 90):
        assert len(shorten_message(text, width)) <= width


def test_a_date_is_no_path():
    assert shorten_message("due 2026/04/07 at /a/b/c/d/e.txt", 28) == "due 2026/04/07 at …/d/e.txt"
