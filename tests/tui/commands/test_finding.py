"""Search, the filters and the lists."""

from textual import events

from tests.logs import ASSERT_LINE, KEY_ERROR_LINE, RANKED, RED_JOB, pytest_run
from tests.support import PROJECT
from tests.tui.driving import viewing


async def test_search_opens_folds_counts_and_wraps_around():
    async with viewing(RED_JOB) as ui:
        await ui.type("g/sho.\\b\n")
        assert (ui.line, ui.rows[-1].split("  ")[0]) == (6, " /sho.\\b 1/2")
        await ui.press("n")
        assert ui.line == 7
        await ui.press("n")
        assert (ui.line, "continued from the top" in ui.rows[-1]) == (6, True)
        await ui.press("N")
        assert ui.line == 7
        await ui.type("/Shop\n")
        assert "no match" in ui.rows[-1]


async def test_the_prompt_says_whether_it_is_literal():
    async with viewing(RED_JOB) as ui:
        await ui.type("/card.visa")
        assert "regex · 1 line" in ui.rows[-1]
        await ui.press("ctrl+r")
        assert "literal · no match" in ui.rows[-1]
        await ui.type("\x1b/card[visa")
        assert "literal · 1 line · missing ]" in ui.rows[-1]
        await ui.type("\x1b/")
        await ui.app.on_event(events.Paste("test_card[visa-1]\n"))
        assert "literal" in ui.rows[-1]
        await ui.press("enter")
        assert ui.line == 19


async def test_only_matching_lines_under_their_headers():
    async with viewing(RED_JOB) as ui:
        await ui.type("&Collecting\n")
        assert ui.body == ["▾ ✓ Run pip install . 1m 05s", "6 │ Collecting shop"]
        assert "1 shown, 43 hidden" in ui.rows[-1]
        await ui.press("x")
        assert (ui.line, "filters off" in ui.rows[-1]) == (ASSERT_LINE, True)
        await ui.press("x", "escape")
        assert (ui.line, "hidden" in ui.rows[-1]) == (ASSERT_LINE, False)


async def test_the_status_picker_keeps_the_cursors_place():
    async with viewing(RED_JOB) as ui:
        await ui.press("s")
        assert "[ ] ~ flaky 1 test" in ui.body
        await ui.press("enter")
        assert ui.line == ASSERT_LINE
        assert "test_parse" in ui.screen
        assert "test_fetch" not in ui.screen
        await ui.type("sj \n")
        assert "test_fetch" in ui.screen
        assert "failed,flaky" in ui.rows[-1]


async def test_the_rank_picker_takes_typed_ranges_among_4096_ranks():
    async with viewing("".join(f"[rank{n}]: ready\n" for n in range(4096))) as ui:
        await ui.type("r4000-4001,7")
        assert "[x] rank 7 1 line" in ui.body
        await ui.press("enter")
        assert [row.split()[1] for row in ui.body] == ["r7", "r4000", "r4001"]
        await ui.type("r9999\n")
        assert "no rank 9999 in this log; it has ranks 0-4095" in ui.screen


async def test_the_backend_picker():
    async with viewing(RANKED) as ui:
        await ui.press("b", "enter")
        assert ui.body == ["5 41 │ Bootstrap : Using eth0"]


async def test_the_failure_list_jumps_and_has_flaky_attempts_a_key_away():
    async with viewing(RED_JOB) as ui:
        await ui.press("f", "j", "enter")
        assert ui.line == KEY_ERROR_LINE
        await ui.type("fjjjjlj\n")
        assert ui.cursor.startswith("▾ ✗ attempt 1")
        assert "test_fetch RERUN" in ui.screen


async def test_failures_with_one_cause_are_one_entry_that_unfolds():
    async with viewing(
        pytest_run({f"test_{n}": "FAILED" for n in range(45)}, "DeprecationWarning: old")
    ) as ui:
        await ui.press("f")
        assert ui.body[-1] == "▸ ✗ 45 tests: DeprecationWarning: old"
        await ui.press("enter", "G", "enter")
        assert ui.rows[1].strip().endswith("test_44")


async def test_durations_have_bars_and_silences_and_jump():
    async with viewing(RED_JOB) as ui:
        await ui.press("d")
        assert "1m 05s ████████████ Run pip install ." in ui.body
        await ui.press("enter")
        assert ui.cursor.startswith("▾ ✓ Run pip install")
        await ui.press("d", "G", "k", "k", "k", "k", "enter")
        assert ui.line == 6


async def test_new_lines_are_marked_and_one_key_shows_only_those():
    old = "fetch took 3.1s from /tmp/a1\nbuild 9f3c2ab1 ok\n"
    async with viewing(
        "fetch took 12.75s from /var/b\nmirror is down\nbuild 00d1e2f3 ok\n", against=old
    ) as ui:
        assert [row.split()[1] for row in ui.body] == ["│", "+", "│"]
        await ui.press("c")
        assert ui.body == ["2 + mirror is down"]


async def test_the_list_of_changes():
    async with viewing(
        pytest_run({"test_a": "FAILED"}), against=pytest_run({"test_a": "PASSED"})
    ) as ui:
        await ui.press("C")
        assert ui.body[-2:] == ["▾ Newly failing: 1 test", "✗ test_a 4"]


async def test_a_match_beyond_the_edge_wraps_its_line_and_leaves_the_others_still():
    async with viewing("first\n" + "word " * 200 + "needle\nlast\n") as ui:
        await ui.type("/needle\n")
        assert (ui.body[0], ui.body[-1]) == ("1 │ first", "3 │ last")
        assert ui.body[1].startswith("2 │…word")
        assert ui.body[-2].endswith("needle")


async def test_a_hidden_rank_prefix_shows_where_it_matches():
    async with viewing(RANKED) as ui:
        await ui.type("/rank2\n")
        assert ui.cursor == "4 r2 │ [rank2]: step 1"


async def test_a_silent_rank_is_only_a_suspect():
    async with viewing((PROJECT / "sample_logs" / "torchrun-hang.log").read_bytes()) as ui:
        await ui.press("r")
        assert next(row for row in ui.body if "[ ] rank 2" in row).endswith("lines suspect")


async def test_the_hints_shrink_but_help_stays():
    for width in range(60, 100, 7):
        async with viewing(RED_JOB, size=(width, 24)) as ui:
            for keys in ("", "-", "&test\n/e\n"):
                await ui.type(keys)
                assert ui.rows[-1].endswith("? help ")
