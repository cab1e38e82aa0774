"""The viewer on a log that is loading or growing."""

import gc
import gzip
import os
import time
import weakref
from contextlib import closing

import pytest

from logtui.loading.log import Log
from logtui.query.filtering.conditions import Matching
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.pattern import Pattern
from logtui.sources.opening import open_inputs
from logtui.tui import notices
from logtui.tui.app import LogApp
from logtui.tui.screen import bottom_bar
from logtui.tui.system import gc_tuning
from logtui.tui.viewer import Start, Viewer
from tests.jobs import watchdog
from tests.logs import RED_JOB
from tests.sources.test_lost_input import GREEN, LOG, RED
from tests.support import PROJECT, STRICT
from tests.tui.driving import Driver, in_memory, viewing

SESSION = "===== test session starts =====\ncollected 9 items\n\n"


async def test_it_draws_before_the_log_is_read_and_a_key_cancels_the_jump():
    log = in_memory(RED_JOB)
    log.inputs.busy = "downloading 1.0 MB"
    app = LogApp(Viewer(log, Start()))
    async with app.run_test() as pilot:
        ui = Driver(app, pilot)
        await ui.until(lambda: "✓ Run pip install" in ui.screen)
        assert "downloading 1.0 MB" in ui.rows[0]
        assert "FAILED" not in ui.rows[0]
        await ui.press("j")
        log.inputs.busy = ""
        await ui.until(lambda: "FAILED" in ui.rows[0])
        assert ui.cursor.startswith("▸ ✓ Run pip install")


async def test_appended_lines_appear_without_moving_the_cursor():
    async with viewing("one\n") as ui:
        await ui.append("two\nthr")
        assert (ui.body, ui.line) == (["1 │ one", "2 │ two", "3 │ thr"], 1)
        await ui.append("ee\n")
        assert ui.body[2:] == ["3 │ three"]


async def test_following_keeps_the_running_test_open_and_folds_green_ones():
    async with viewing(SESSION + "a.py::test_a ", follow=True) as ui:
        assert "▾ ● test_a" in ui.screen
        assert "● RUNNING" in ui.rows[0]
        assert "following · test running" in ui.rows[-1]
        await ui.append("PASSED [ 10%]\nb.py::test_b ")
        assert "▸ ✓ a.py 1 passed" in ui.body
        assert ui.cursor == "5 │ b.py::test_b"


async def test_moving_up_pauses_and_counts_new_lines():
    async with viewing("a\nb\n", follow=True) as ui:
        await ui.press("k")
        await ui.append("c\nd\n")
        assert (ui.line, "paused, 2 new lines" in ui.rows[-1]) == (1, True)
        await ui.press("F")
        await ui.append("e\n")
        assert ui.line == 5


@pytest.mark.parametrize(
    ("keys", "state"),
    [
        (["pageup"], "paused"),
        (["g"], "paused"),
        (["j"], "following"),
        (["&", "1", "enter"], "following"),
    ],
)
async def test_following_pauses_only_when_the_user_moves_off_the_end(keys, state):
    async with viewing("".join(f"line {n}\n" for n in range(60)), follow=True) as ui:
        await ui.press(*keys)
        assert ui.rows[-1].startswith(f" {state}")


async def test_a_new_failure_is_announced_and_e_goes_to_it():
    async with viewing(SESSION + "a.py::test_a FAILED [ 10%]\n") as ui:
        await ui.append("a.py::test_b FAILED [ 20%]\na.py::test_c PASSED [ 30%]\n")
        assert (ui.line, "new failure: a.py::test_b" in ui.rows[-1]) == (4, True)
        await ui.press("g", "e")
        assert (ui.line, "new failure" in ui.rows[-1]) == (5, False)


async def test_a_followed_hang_ends_on_the_rank_that_the_finished_log_suspects():
    ready = "".join(f"[rank{rank}]: step 1 loss 0.5\n" for rank in range(4))
    async with viewing(ready, follow=True) as ui:
        await ui.append("[rank3]: [c10d] recvValue failed on SocketImpl(fd=9)\n")
        for rank in (0, 3, 1):
            await ui.append(watchdog(rank))
        await ui.append("srun: error: oak1: task 0: Exited with exit code 1\n")
        assert "suspect rank 2" in ui.rows[-1]
        assert not any("rank 0 exited" in row for row in ui.rows)


async def test_filters_and_search_stay_live():
    async with viewing(
        "loss 1\nother\n", wanted=Filter(stack=(Matching(Pattern("loss")),)), follow=True
    ) as ui:
        await ui.type("/2\nF")
        await ui.append("noise 2\nloss 2\n")
        assert ui.body == ["1 │ loss 1", "4 │ loss 2"]
        assert "/2 1/1 (1 filtered out)" in ui.rows[-1]


async def test_the_bar_tells_of_silence(monkeypatch):
    monkeypatch.setattr(bottom_bar, "SILENCE_SECONDS", 0)
    async with viewing("a\n", follow=True) as ui:
        await ui.until(lambda: "silent 1s" in ui.rows[-1])


async def test_a_rotation_is_told_and_the_old_lines_stay(tmp_path):
    path = tmp_path / "job.log"
    path.write_text("before\n")
    with closing(open_inputs([str(path)], live=True)) as inputs:
        async with viewing(Log(inputs, STRICT), follow=True) as ui:
            path.rename(tmp_path / "job.log.1")
            path.write_text("after\n")
            await ui.until(lambda: "1 │ after" in ui.body)
            assert inputs.notices[-1][-20:] in " ".join(ui.screen.split())
            assert ui.body[:2] == ["▸ job.log", "▾ job.log (part 2)"]
            await ui.press("v")
            assert ui.body == ["1 │ before", "1 │ after"]


async def test_a_log_that_must_be_reread_keeps_its_filter():
    log = in_memory("keep 1\ndrop\nkeep 2\n" * 50)
    async with viewing(log, wanted=Filter(stack=(Matching(Pattern("keep")),))) as ui:
        await ui.type("G/1\n")
        log.inputs.sources[0].data = b""
        log.inputs.generation += 1
        await ui.append("drop\nkeep 3\n")
        assert ui.body == ["2 │ keep 3"]


async def test_quitting_asks_first_while_a_command_runs():
    log = in_memory("working\n")
    log.inputs.running = True
    async with viewing(log, command=["job"]) as ui:
        await ui.press("q")
        assert "still running" in ui.rows[-1]
        await ui.press("n")
        log.inputs.running, log.inputs.exit_status = False, 3
        await ui.until(lambda: "exit 3" in ui.rows[0])
        await ui.press("q")
    assert ui.app.return_code == 0


async def test_an_open_traceback_stays_open_when_later_groups_are_added():
    def traceback(rank, reason):
        lines = ("Traceback (most recent call last):", '  File "a.py", line 1, in f', reason)
        return "".join(f"[rank{rank}]: {line}\n" for line in lines)

    async with viewing(traceback(0, "KeyError: 1") + traceback(1, "OSError: 2")) as ui:
        await ui.type("-gj\n")
        before = ui.body
        assert (ui.cursor[:1], "OSError: 2" in ui.cursor, len(before) > 3) == ("▾", True, True)
        await ui.append(SESSION + "a.py::test_a PASSED [ 10%]\n")
        assert [row[:1] for row in ui.body[: len(before)]] == [row[:1] for row in before]
        assert "OSError: 2" in ui.cursor


async def test_an_unfinished_log_says_when_it_was_last_written(tmp_path):
    path = tmp_path / "job.log"
    path.write_text(SESSION)
    os.utime(path, (time.time() - 3.2 * 3600,) * 2)
    with closing(open_inputs([str(path)], live=True)) as inputs:
        async with viewing(Log(inputs, STRICT)) as ui:
            assert "last written 3h ago" in ui.rows[0]


async def test_a_file_written_long_ago_is_not_running_until_it_grows(tmp_path):
    path = tmp_path / "job.log"
    path.write_text(SESSION)
    os.utime(path, (time.time() - 3.2 * 3600,) * 2)
    with closing(open_inputs([str(path)], live=True)) as inputs:
        async with viewing(Log(inputs, STRICT), follow=True) as ui:
            await ui.until(lambda: "STALLED 3h 12m" in ui.rows[0])
            assert "last written" not in ui.rows[0]  # it would say the same again
            with path.open("a") as file:
                file.write("t.py::test_a PASSED\n")
            await ui.until(lambda: "RUNNING" in ui.rows[0])
            assert "last written" not in ui.rows[0]


async def test_a_job_run_again_takes_over_the_screen_and_its_notice_passes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(notices, "PASSING_SECONDS", 1)
    (tmp_path / "job.log").write_bytes(RED)
    with closing(open_inputs(["job.log"], live=True)) as inputs:
        async with viewing(Log(inputs, STRICT)) as ui:
            assert "FAILED" in ui.rows[0]
            (tmp_path / "job.log").write_bytes(GREEN)
            await ui.until(lambda: "job.log was truncated" in ui.screen)
            await ui.until(lambda: "PASSED" in ui.rows[0] and "truncated" not in ui.screen)
            assert "failed" not in ui.rows[0]
            assert ui.body[0].startswith("▸ ✗ job.log (earlier run)")
            assert "1 passed in 0.1s" in ui.cursor


async def test_a_loss_stays_until_a_key_and_in_the_top_bar_for_good(tmp_path, monkeypatch):
    monkeypatch.setattr(notices, "PASSING_SECONDS", 0)
    packed = gzip.compress(LOG)
    (tmp_path / "job.gz").write_bytes(packed[: len(packed) // 2])
    with closing(open_inputs([str(tmp_path / "job.gz")], live=True)) as inputs:
        async with viewing(Log(inputs, STRICT)) as ui:
            await ui.until(lambda: "INCOMPLETE" in ui.rows[0])
            assert "are shown" in " ".join(ui.screen.split())
            await ui.press("j")
            assert ("are shown" in ui.screen, "input lost" in ui.rows[0]) == (False, True)


async def test_a_failed_test_has_no_reason_yet_until_its_run_ends():
    async with viewing(SESSION + "t.py::test_a FAILED [ 10%]\n") as ui:
        assert "No reason yet" in ui.screen
        await ui.append("\n===== 1 failed in 0.1s =====\n")
        assert ui.viewer.document.query.failures[0].evidence == "No reason was found."


async def test_a_bar_is_looked_at_less_often_until_a_line_comes():
    async with viewing("training\n", follow=True) as ui:
        for step in range(8):
            await ui.append(f"\rstep {step} of 100")
        assert (ui.viewer.only_redraws, ui.body[-1]) == (True, "2 │ step 7 of 100")
        await ui.append(b"\ndone\n")
        assert not ui.viewer.only_redraws


def test_old_cycles_are_collected_only_once_the_user_is_idle():
    class Cycle:
        pass

    with gc_tuning.short_searches():
        cycle = Cycle()
        cycle.itself, alive = cycle, weakref.ref(cycle)
        gc.collect()
        del cycle
        for _ in range(100):
            gc.collect(1)
        gc_tuning.collect_if_due(idle_seconds=1)
        assert alive()
        gc_tuning.collect_if_due(gc_tuning.IDLE_SECONDS)
        assert alive() is None


@pytest.mark.parametrize("key", ["j", "ctrl+d", "pagedown"])
async def test_moving_down_keeps_following_though_rows_lie_below_the_newest_line(key):
    lines = (PROJECT / "sample_logs" / "pytest.log").read_bytes().splitlines(keepends=True)
    async with viewing(b"".join(lines[:60]), follow=True) as ui:
        await ui.press(key)
        assert ui.rows[-1].startswith(" following")
