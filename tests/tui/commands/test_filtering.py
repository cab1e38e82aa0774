"""Filters that stack, and come off one at a time."""

from textual import events

from tests.logs import ASSERT_LINE, RED_JOB
from tests.tui.driving import viewing

NOISY = "poll 1 took 3ms\nloss 3.1\npoll 22 took 41ms\npoll failed\nloss n/a\n!odd\n"


def numbers(ui):
    return [int(row.split()[0]) for row in ui.body]


async def test_patterns_stack_are_listed_and_come_off_one_at_a_time():
    async with viewing(NOISY) as ui:
        await ui.type("&l\n&!took\n&loss\n")
        assert numbers(ui) == [2, 5]
        assert "/l/ · !/took/ · /loss/: 2 shown" in ui.rows[-1]
        await ui.press("escape")
        assert numbers(ui) == [2, 4, 5]
        await ui.press("X", "enter")
        assert numbers(ui) == [2, 4, 5, 6]
        await ui.type("&\n")
        assert len(ui.body) == 6


async def test_a_pasted_exclamation_mark_is_text():
    async with viewing(NOISY) as ui:
        await ui.type("&")
        await ui.app.on_event(events.Paste("!odd"))
        await ui.press("enter")
        assert numbers(ui) == [6]


async def test_one_key_hides_every_line_of_a_shape_and_those_that_come_later():
    async with viewing(NOISY) as ui:
        await ui.press("H")
        await ui.append("poll 23 took 5ms\ndone\n")
        assert numbers(ui) == [2, 4, 5, 6, 8]
        assert "!like poll # took #ms" in ui.rows[-1]


async def test_hiding_leaves_the_folds_and_the_cursor_alone():
    async with viewing(RED_JOB) as ui:
        before = ui.body
        await ui.type("&!Collecting\n")
        assert (ui.body, ui.line) == (before, ASSERT_LINE)


async def test_context_grows_and_shrinks():
    async with viewing(NOISY) as ui:
        await ui.type("&failed\n}}{")
        assert (numbers(ui), "±1" in ui.rows[-1]) == ([3, 4, 5], True)


async def test_z_narrows_to_the_test_and_back():
    async with viewing(RED_JOB) as ui:
        await ui.press("z")
        assert (ui.line, "in test_total" in ui.rows[-1]) == (ASSERT_LINE, True)
        assert "test_parse" not in ui.screen
        await ui.type("/KeyError\n")
        assert "no match" in ui.rows[-1]
        await ui.press("escape", "z")
        assert (ui.line, "▸ ✓ Complete job" in ui.body) == (ASSERT_LINE, True)


async def test_the_bar_leaves_out_what_it_could_only_begin():
    async with viewing(RED_JOB) as ui:
        await ui.type("z&assert\n&!visa\n")
        assert ui.rows[-1].partition(" hidden")[2].split()[0] != "·"
    async with viewing(RED_JOB, size=(160, 24)) as ui:
        await ui.type("z&assert\n&!visa\n")
        assert "hidden · reason 1/1" in ui.rows[-1]


async def test_z_holds_on_to_a_group_that_is_still_being_written():
    async with viewing("##[group]Run a\none\n##[endgroup]\n##[group]Run b\ntwo\n") as ui:
        await ui.type("Gz")
        await ui.append("three\n")
        assert ("three" in ui.screen, "Run a" in ui.screen) == (True, False)
