"""T, marks, and going back."""

from contextlib import closing

import pytest
from textual import events

from logtui.loading.log import Log
from logtui.query.rows.name_search import MAX_KEPT
from logtui.sources.opening import open_inputs
from tests.logs import ASSERT_LINE, KEY_ERROR_LINE, RED_JOB, pytest_run
from tests.support import PROJECT
from tests.tui.driving import in_memory, viewing

NUMBERS = "".join(f"line {n}\n" for n in range(1, 1001))


@pytest.mark.parametrize(
    ("typed", "header"),
    [
        ("FETCH", "test_fetch"),
        ("net close", "test_close"),
        ("visa", "test_card[visa-1]"),
        ("test_net", "tests/test_net.py"),
        ("pip", "Run pip install ."),
        ("tests/test_cart.py::test_two", "test_two"),
        ("test_t", "test_total"),  # the one that failed
    ],
)
async def test_a_name_is_found_by_its_parts(typed, header):
    async with viewing(RED_JOB) as ui:
        await ui.press("T")
        await ui.type(f"{typed}\n")
        assert ui.cursor.startswith("▾")
        assert header in ui.cursor


async def test_a_name_is_sought_among_groups_and_not_in_the_text():
    async with viewing(b"listing: test_b\n" + pytest_run({"test_b": "PASSED"})) as ui:
        await ui.press("T")
        await ui.app.on_event(events.Paste("test_b\n"))
        await ui.settle()
        assert ui.rows[-1].endswith(" 1 name ")
        await ui.type("q\n")
        assert "no name has those words" in ui.rows[-1]
        await ui.press("backspace", "enter")
        assert "✓ test_b" in ui.cursor


async def test_the_whole_name_comes_before_thousands_that_begin_with_it():
    names = [f"test_7{n}" for n in range(5000)] + ["test_7"]
    async with viewing(pytest_run(dict.fromkeys(names, "PASSED"))) as ui:
        await ui.type("Ttest_7")
        assert f"the best {MAX_KEPT} of 5,001 names" in ui.rows[-1]
        await ui.type("\x1bTtest_7\n")
        assert ui.cursor == "▾ ✓ test_7"


async def test_on_a_narrow_screen_a_class_gives_way_before_the_tests_name():
    name = "test_every_rank_gathers_the_objects_of_its_subgroup"
    async with viewing(pytest_run({f"TestDistributedBackendsWhenSpawned::{name}": "PASSED"})) as ui:
        await ui.type("Tgathers")
        assert f"….{name} " in ui.rows[-2]
        await ui.press("enter")
        assert ui.cursor.endswith(f"….{name}")


@pytest.mark.parametrize(
    ("typed", "trail"),
    [
        ("rocm7.0-py3.12 / test", "linux-rocm7.0-py3.12 / test"),
        ("rocm7 py3.12 overlap float16", "linux-rocm7.0-py3.12 / test › … › test_overlap[float16]"),
        ("cuda13 full_frame", "linux-cuda13.0-py3.12 / test (large) › … › test_full_frame"),
    ],
)
async def test_in_a_run_words_may_name_the_job_too(typed, trail):
    with closing(open_inputs([str(PROJECT / "sample_logs" / "run")])) as inputs:
        async with viewing(Log(inputs)) as ui:
            await ui.type(f"T{typed}\n")
            await ui.until(lambda: ui.viewer.mode is None and trail[-9:] in ui.rows[1])
            assert ui.rows[1].strip() == trail


async def test_enter_waits_for_a_log_that_is_still_being_read():
    log = in_memory(pytest_run({"test_a": "PASSED"}))
    log.inputs.busy = "downloading"
    async with viewing(log) as ui:
        await ui.type("Ttest_late\n")
        assert "still reading the log" in ui.rows[-1]
        log.inputs.sources[0].append(pytest_run({"test_late": "PASSED"}))
        await ui.until(lambda: log.size == log.inputs.sources[0].size)
        log.inputs.busy = ""
        await ui.until(lambda: ui.viewer.mode is None and "▾ ✓ test_late" in ui.screen)


async def test_enter_waits_for_input_that_came_after_the_last_conclusions():
    log = in_memory(pytest_run({"test_a": "PASSED"}))
    async with viewing(log) as ui:
        await ui.press("T")
        log.inputs.sources[0].append(pytest_run({"test_late": "PASSED"}))
        log.inputs.sources[0].ended = True
        log.poll()  # as when the last files of a folder arrive
        for key in (*"late", "enter"):
            ui.viewer.mode.press(key)
        await ui.until(lambda: ui.viewer.mode is None and "▾ ✓ test_late" in ui.screen)


async def test_with_nothing_typed_it_lists_the_steps_and_files():
    async with viewing(RED_JOB) as ui:
        await ui.press("T", "down", "enter")
        assert "Run pip install" in ui.cursor


async def test_marks_are_shown_listed_and_taken_off():
    async with viewing(RED_JOB) as ui:
        await ui.press("m", "e", "h", "m", "g", "'")
        assert [row.split()[:2] for row in ui.rows[-3:-1]] == [["◆", "test_parse"], ["◆", "E"]]
        await ui.press("down", "enter")
        assert (ui.line, ui.cursor[0]) == (ASSERT_LINE, "◆")
        await ui.press("m", "'", "enter")
        assert ui.cursor.startswith("◆ ▾ ✗ test_parse")
        await ui.press("m", "'")
        assert ("◆" in ui.screen, "nothing is marked" in ui.rows[-1]) == (False, True)


async def test_ctrl_o_retraces_jumps_and_not_steps():
    async with viewing(NUMBERS) as ui:
        await ui.type("gj:500\njj/line 77\nG/\x1bk")
        seen = []
        for key in ("ctrl+o",) * 5 + ("tab",) * 5:
            await ui.press(key)
            seen.append(ui.line)
        assert seen == [770, 502, 2, 1000, 1000, 2, 502, 770, 999, 999]


async def test_going_back_reopens_the_fold_and_restores_the_filter():
    async with viewing(RED_JOB) as ui:
        await ui.type("ezTpip\n")
        assert "filters off" in ui.rows[-1]
        await ui.press("ctrl+o")
        assert (ui.line, "in test_parse" in ui.rows[-1]) == (KEY_ERROR_LINE, True)
        await ui.press("ctrl+o")
        assert ui.line == ASSERT_LINE


async def test_a_mark_stays_on_a_group_that_is_still_being_written():
    async with viewing("##[group]Run a\none\n##[endgroup]\n##[group]Run b\ntwo") as ui:
        await ui.type("TRun b\nm")
        await ui.append("\n##[endgroup]\n##[group]Run c\n")
        await ui.press("g", "'", "enter")
        assert (ui.cursor[0], "Run b" in ui.cursor) == ("◆", True)
