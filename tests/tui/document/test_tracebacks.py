"""Reading a traceback at 80 columns: short paths, and library frames dimmed and folded."""

import pytest

from logtui.query.filtering.filters import Filter
from logtui.query.query import Query
from logtui.query.rows.outline import ALL_OPEN, FoldState, Outline
from logtui.query.rows.source_places import path_cuts
from logtui.tui.drawing import styles
from tests.support import load, rows
from tests.tui.driving import viewing

SITE = "/opt/conda/envs/shop-3.12/lib/python3.12/site-packages"
OWN = "/home/runner/work/shop/shop/services/checkout/src/shop/pricing/cart.py"


def frame(path, function):
    return f'  File "{path}", line 12, in {function}\n    {function}_body()\n'


TRACEBACK = (
    "Traceback (most recent call last):\n"
    + frame(OWN, "total")
    + "".join(frame(f"{SITE}/tiles/nn/wrap.py", f"wrapper{n}") for n in range(30))
    + frame(OWN, "price")
    + frame(f"{SITE}/tiles/nn/lookup.py", "find")
    + "KeyError: 'price'\n"
)
FOLDED = "4 │ ▸ 30 library frames in tiles"
LONG_STYLE = f"""\
>       total()
tests/test_cart.py:4:
_ _ _ _ _ _ _ _
{SITE}/tiles/a.py:3: in outer
    inner()
_ _ _ _ _ _ _ _

    def inner():
        '''Its manual.'''
>       raise KeyError
E       KeyError

{SITE}/tiles/b.py:9: KeyError
"""
NODE = (
    "TypeError: no price\n    at total (/app/cart.js:3:9)\n"
    + ("    at run (/app/node_modules/@shop/router/index.js:7:1)\n" * 3)
    + "    at Module._compile (node:internal/modules/cjs/loader:1364:14)\n"
)
JAVA = "java.lang.IllegalStateException\n\tat shop.Cart.total(Cart.java:3)\n" + (
    "\tat org.junit.Runner.run(Runner.java:7)\n" * 5
)


async def test_the_users_frames_and_the_reason_share_the_screen():
    async with viewing(TRACEBACK) as ui:
        assert ui.body[1:] == [
            '2 │ File "/home/…/checkout/src/shop/pricing/cart.py", line 12, in total',
            "3 │ total_body()",
            FOLDED,
            '64 │ File "/home/…/checkout/src/shop/pricing/cart.py", line 12, in price',
            "65 │ price_body()",
            '66 │ File "/opt/…/site-packages/tiles/nn/lookup.py", line 12, in find',
            "67 │ find_body()",
            "68 │ KeyError: 'price'",
        ]
        styles = {s.text.strip(): s.style for row in ui.app.canvas.rows for s in row}
        assert (styles["find_body()"].dim, styles["price_body()"].dim) == (True, None)


@pytest.mark.parametrize(("opens", "closes"), [("enter", "enter"), ("l", "h"), ("+", "enter")])
async def test_folded_line_folds_open_and_close(opens, closes):
    async with viewing(TRACEBACK) as ui:
        await ui.type("gjjj")
        assert ui.cursor == FOLDED
        await ui.press(opens, "j")
        assert ui.cursor == "5 │ wrapper0_body()"
        await ui.press(closes)
        assert ui.cursor == FOLDED


async def test_frames_stay_folded_for_one_rank_and_open_for_a_pattern():
    ranked = "".join(f"[rank1]: {line}\n" for line in TRACEBACK.splitlines())
    async with viewing("[rank0]: step 1\n" + ranked, wanted=Filter(ranks=frozenset({1}))) as ui:
        assert "30 library frames" in ui.screen
        await ui.type("&e\n")
        assert ("library frames" in ui.screen, "line 12, in wrapper29" in ui.screen) == (
            False,
            True,
        )


async def test_search_and_copy_see_the_real_text():
    lines = TRACEBACK.splitlines(keepends=True)
    async with viewing(TRACEBACK) as ui:
        await ui.type("gjy")
        assert ui.app.clipboard == lines[1].rstrip()
        await ui.type("jjy")
        assert ui.app.clipboard == "".join(lines[3:63])
        await ui.type("/wrapper7_\n")
        assert ui.cursor == "19 │ wrapper7_body()"
        await ui.type("g/conda\n")
        assert (ui.line, "/opt/conda/envs" in ui.cursor) == (4, True)
        await ui.type("e")
        marked = [s.text for row in ui.app.canvas.rows for s in row if s.style == styles.MATCH]
        assert (FOLDED in ui.body, marked) == (True, ["…"])


@pytest.mark.parametrize("prefix", ["", "[rank3]: ", "2026-01-02T03:04:05.1234567Z "])
@pytest.mark.parametrize(
    ("text", "folded", "packages"),
    [
        (TRACEBACK, range(3, 63), ("tiles",)),
        (LONG_STYLE, range(3, 9), ("tiles",)),
        (NODE, range(2, 6), ("@shop/router", "node")),
        (JAVA, range(2, 7), ("org.junit",)),
    ],
    ids=["python", "pytest", "node", "java"],
)
def test_runs_are_found_in_each_style_and_stepped_over_both_ways(prefix, text, folded, packages):
    lines = text.splitlines(keepends=True)
    query = Query(load("".join(prefix + line for line in lines)))
    outline = Outline(query, FoldState(ALL_OPEN - 1))
    shown = list(rows(outline))
    (run,) = filter(None, map(outline.closed_fold, shown))
    assert (run.lines, run.title.partition(" in ")[2]) == (tuple(folded), ", ".join(packages))
    assert [outline.step(row, backwards=True) for row in shown] == [None, *shown[:-1]]


@pytest.mark.parametrize(
    ("text", "width", "short"),
    [
        (f"{SITE}/tiles/nn/ops/conv.py:9: in f", 34, "…/tiles/nn/ops/conv.py:9: in f"),
        (f"{SITE}/tiles/nn/ops/conv.py:9: in f", 26, "…/tiles/…/conv.py:9: in f"),
        (f"{SITE}/tiles/nn/ops/conv.py:9: in f", 5, "…/conv.py:9: in f"),
        (r"at f (C:\work\shop\src\cart.js:3:9)", 28, r"at f (C:\…\src\cart.js:3:9)"),
        ("cart.py:9: a long message", 9, "cart.py:9: a long message"),
        ("copying /a/long/path/that/names/no/line", 9, "copying /a/long/path/that/names/no/line"),
    ],
)
def test_a_path_loses_whole_folders_and_keeps_its_package(text, width, short):
    for start, stop in reversed(path_cuts(text, len(text) - width)):
        text = f"{text[:start]}…{text[stop:]}"
    assert text == short
