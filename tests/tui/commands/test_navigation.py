"""Opening, moving, folding, and the ways of viewing a line."""

import pytest
from textual import events

from tests.logs import ASSERT_LINE, KEY_ERROR_LINE, RANKED, RED_JOB, pytest_run
from tests.tui.driving import viewing

NUMBERS = "".join(f"line {n}\n" for n in range(1, 1001))


async def test_a_failed_log_opens_on_its_cause_with_all_else_folded():
    async with viewing(RED_JOB, size=(80, 30)) as ui:
        assert ui.line == ASSERT_LINE
        assert "✗ FAILED  2 failed · 2 reasons · 1 flaky · 5 passed" in ui.rows[0]
        assert ui.rows[1].strip() == "Run pytest -v › pytest › tests/test_cart.py › test_total"
        assert ui.rows[-1].startswith(" reason 1/2 · assertion")
        assert "▸ ✓ Run pip install . 1m 05s" in ui.body
        assert "▸ ✓ 5 tests 4 passed · 1 skipped" in ui.body
        assert "KeyError" not in ui.screen


async def test_a_passing_log_opens_folded():
    async with viewing(pytest_run({"test_a": "PASSED"})) as ui:
        assert "✓ PASSED" in ui.rows[0]
        assert "▸ ✓ tests/test_a.py 1 passed" in ui.body
        assert "test_a.py::" not in ui.screen


async def test_an_empty_log_opens_and_takes_keys():
    async with viewing(b"") as ui:
        await ui.type("jkGglh\n+-eEfdnyYVvwt:1\n/x\n\x1b")
        assert ui.body == ["this log is empty"]


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        (["j", "down", "k"], 2),
        (["up"], 1),
        (["space"], 21),
        (["pagedown", "ctrl+f", "pageup"], 21),
        (["ctrl+f", "ctrl+b"], 1),
        (["ctrl+d", "ctrl+d", "ctrl+u"], 12),
        (["G"], 1000),
        (["G", "g"], 1),
        ([":", "5", "0", "0", "enter"], 500),
        ([":", *"99999", "enter"], 1000),
    ],
)
async def test_a_log_without_structure_is_a_pager(keys, line):
    async with viewing(NUMBERS) as ui:
        await ui.press("g", *keys)
        assert ui.cursor == f"{line} │ line {line}"
        assert len(ui.body) == 21


async def test_it_opens_on_a_given_line():
    async with viewing(RED_JOB, line=(0, 6)) as ui:
        assert ui.cursor == "6 │ Collecting shop"


async def test_folds_open_and_close():
    async with viewing(RED_JOB) as ui:
        await ui.press("-", "g", "j")
        assert [row[:3] for row in ui.body] == ["▸ ✓", "▸ ✓", "▸ ✗", "▸ ✓"]
        await ui.press("enter")
        assert "6 │ Collecting shop" in ui.body
        await ui.press("l", "l", "j")
        assert ui.line == 2
        await ui.press("h", "h", "h", "h")
        assert ui.cursor.startswith("▸ ✓ Run pip install")
        await ui.press("+")
        assert "3 │ pip install ." in ui.body


async def test_e_walks_the_failures_and_folds_the_last_behind_it():
    async with viewing(RED_JOB, size=(80, 40)) as ui:
        await ui.press("e")
        assert ui.line == KEY_ERROR_LINE
        assert "assert total()" not in ui.screen
        await ui.press("E")
        assert ui.line == ASSERT_LINE


async def test_a_test_gathers_its_lines_and_flat_view_restores_the_files_order():
    async with viewing(RED_JOB, size=(100, 50)) as ui:
        numbers = [int(row.split()[0]) for row in ui.body if "│" in row]
        assert numbers[numbers.index(20) :][:8] == [20, 27, 28, 29, 30, 31, 32, 40]
        await ui.press("v")
        assert [int(row.split()[0]) for row in ui.body] == list(range(1, 45))
        assert ui.line == ASSERT_LINE


async def test_timestamps_are_hidden_until_asked_for():
    async with viewing(RED_JOB) as ui:
        assert "2026" not in ui.screen
        await ui.press("t")
        assert "2026-01-02T03:01:29.0000000Z E" in ui.cursor


async def test_long_lines_scroll_sideways_or_wrap():
    async with viewing("start " + "x" * 100 + " finish\n") as ui:
        assert ui.cursor.endswith("…")
        await ui.press("right", "right", "right", "right")
        assert ui.cursor.endswith("finish")
        await ui.press("left", "left")
        assert "start" in ui.cursor
        await ui.press("w")
        assert "".join(ui.body).count("x") == 100
        assert ui.body[-1].endswith("finish")


async def test_a_line_of_megabytes_scrolls_and_is_searched():
    async with viewing("x" * 3_000_000 + " needle\nnext\n") as ui:
        await ui.type("/needle\n")
        assert "needle" in " ".join(ui.body)
        await ui.type("wn ")
        assert ui.body[-1] == "2 │ next"


async def test_colour_is_drawn_progress_is_overwritten_and_columns_line_up():
    async with viewing("\x1b[32mgreen\x1b[0m\nx\n10%\r99%\r\n漢字\tend\ne\u0301\tend\n") as ui:
        await ui.press("j")
        assert next(s.style.color.number for s in ui.app.canvas.rows[2] if s.text == "green") == 2
        assert ui.body[2] == "3 │ 99%"
        assert {row.crop(15, 18).text for row in ui.app.canvas.rows[5:7]} == {"end"}
        assert {row.cell_length for row in ui.app.canvas.rows} == {80}


async def test_ranks_have_a_gutter():
    async with viewing(RANKED) as ui:
        assert ui.cursor == "10 r1 │ ValueError: loss is NaN"
        await ui.press("t")
        assert ui.cursor == "10 r1 │ [rank1]: ValueError: loss is NaN"


async def test_enter_shows_a_whole_json_record():
    async with viewing('{"level": "info", "message": "step", "loss": NaN}\n') as ui:
        await ui.press("enter")
        assert '"loss": NaN' in ui.screen


async def test_the_mouse_toggles_scrolls_selects_and_jumps():
    async with viewing(RED_JOB) as ui:
        await ui.press("-")
        await ui.pilot.click(offset=(10, 3))
        assert "6 │ Collecting shop" in ui.body
    async with viewing(NUMBERS) as ui:

        async def mouse(event, x, y):
            await ui.app.on_event(event(None, x, y, 0, 0, 1, False, False, False))

        await ui.press("g")
        await mouse(events.MouseScrollDown, 5, 5)
        assert ui.body[0] == "4 │ line 4"
        await mouse(events.MouseDown, 9, 3)
        await mouse(events.MouseMove, 9, 4)
        await mouse(events.MouseUp, 9, 4)
        await ui.press("y")
        assert ui.app.clipboard == "line 5\nline 6\n"
        await mouse(events.MouseDown, 79, 12)
        assert ui.line == 478
