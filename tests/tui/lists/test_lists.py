"""The failure list, and what every list can do."""

import pytest

from tests.tui.driving import viewing

SKIPS = "".join(f"t.py::test_{n} SKIPPED (needs {'x' * n}) [ 50%]\n" for n in range(1, 31))
LOG = f"""\
=== test session starts ===
{SKIPS}t.py::test_total FAILED [100%]
=== FAILURES ===
___ test_total ___
>       assert total == 17
E       assert 14 == 17
=== 1 failed, 30 skipped in 0.10s ===
""".encode()


def listed(ui):
    rows = [" ".join(row.split()) for row in ui.rows[:-1]]
    return rows[max(n for n, row in enumerate(rows) if row.startswith("─")) + 1 :]


async def test_skips_are_one_row_until_unfolded_or_searched():
    async with viewing(LOG) as ui:
        await ui.type("f")
        assert listed(ui)[1:] == ["▸ Skipped: 30 tests, 30 reasons"]
        await ui.type("/test_17\n")
        assert listed(ui)[1:] == [f"▾ 1 test: needs {'x' * 17}", "- test_17 18"]
        await ui.type("\x1b")
        assert len(listed(ui)) == 2
        await ui.type("jl")
        assert "1 test: needs xx" in ui.screen


async def test_y_copies_a_failure_as_markdown_and_capital_y_its_rerun():
    async with viewing(LOG) as ui:
        await ui.type("fy")
        assert ui.app.clipboard.startswith("### Cause: `assertion`\n")
        assert "E       assert 14 == 17\n```" in ui.app.clipboard
        await ui.type("Y")
        assert ui.app.clipboard == "python -m pytest t.py::test_total"


@pytest.mark.parametrize("key", ["f", "s", "r", "??"])
async def test_any_list_bears_a_search_that_finds_nothing(key):
    async with viewing(LOG + b"[rank0]: up\n[rank1]: up\n") as ui:
        await ui.type(key)
        whole = listed(ui)
        await ui.type("/a qq\njl y\n" if key != "??" else "/a qq\nj")
        assert "/a qq: no match" in ui.screen
        await ui.type("\x1b")
        assert listed(ui) == whole


async def test_a_picker_picks_what_was_found():
    async with viewing(LOG) as ui:
        await ui.type("s/skip\n\n")
        assert ui.viewer.document.filter.describe() == "skipped"
