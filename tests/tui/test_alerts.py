"""The viewer on a job that nobody is looking at."""

import os
import time
from contextlib import closing

import pytest

from logtui.loading.log import Log
from logtui.sources.opening import open_inputs
from logtui.tui import alerts
from tests.sources.helpers import append, write
from tests.support import PROJECT, STRICT, load
from tests.tui.driving import in_memory, viewing
from tests.watching.test_watch import GAVE_UP, TRACEBACK, steps


@pytest.fixture(autouse=True)
def sent(monkeypatch, tmp_path):
    """What goes to the terminal, apart from the screen."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("TMUX", "VTE_VERSION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(alerts, "LOOK_SECONDS", 0)
    monkeypatch.setattr(alerts, "RING_AFTER_SECONDS", 0)
    monkeypatch.setattr(alerts, "MAX_RING_AFTER_SECONDS", 0)
    outputs, update = [], alerts.Alerts.update
    monkeypatch.setattr(
        alerts.Alerts, "update", lambda self: outputs.append(update(self)) or outputs[-1]
    )
    return lambda: "".join(outputs)


def following(*paths):
    return closing(open_inputs(paths, live=True))


async def test_a_stall_is_in_the_header_and_rings_once_until_the_job_goes_on(sent):
    ranks = "".join(f"[rank{r}]: step {s} loss 2.{s}\n" for s in range(9) for r in range(4))
    ahead = "".join(f"[rank{r}]: step 9 loss 1.9\n" for r in (0, 1, 3))
    write("job.log", (ranks + ahead + "[rank2]: WARNING ReadError: shard 7\n").encode())
    os.utime("job.log", (time.time() - 2410,) * 2)
    with following("job.log") as inputs:
        async with viewing(Log(inputs, STRICT), follow=True) as ui:
            await ui.until(lambda: "behind" in ui.rows[1])
            assert "STALLED 40m" in ui.rows[0]
            assert ui.rows[1].strip() == (
                "no progress for 40m · rank 2 behind · last error: WARNING ReadError: shard 7"
            )
            append("job.log", b"[rank2]: step 9 loss 1.9\n")
            await ui.until(lambda: "RUNNING" in ui.rows[0])
    assert sent().count("\a") == 1
    assert "\x1b]9;STALLED job.log: no progress for 40m" in sent()
    assert sent().endswith("\x1b]2;RUNNING job.log - logtui\x1b\\")


async def test_a_failure_rings_once_through_tmux_with_clean_text(sent, monkeypatch):
    monkeypatch.setenv("TMUX", "yes")
    error = TRACEBACK.replace("no tiles", "no\a\x1b]0;x\x9c tiles at https://me:hunter22@host/")
    async with viewing(in_memory(steps(1, 5), "job\x1b\a.log"), follow=True) as ui:
        await ui.until(lambda: "RUNNING" in sent())
        await ui.append(error)
        await ui.until(lambda: "\a" in sent())
        await ui.append(GAVE_UP)
    before, notification = sent().split("\a")
    assert before.endswith("\x1b]2;FAILED job.log - logtui\x1b\\")
    text = notification.removeprefix("\x1bPtmux;\x1b\x1b]9;").removesuffix("\x1b\x1b\\\x1b\\")
    assert text.startswith("FAILED job.log: ValueError: no")
    assert text.isprintable()
    assert "hunter22" not in text


async def test_a_job_that_had_ended_before_does_not_ring(sent):
    async with viewing(TRACEBACK + GAVE_UP, follow=True) as ui:
        await ui.until(lambda: "FAILED" in sent())
    assert "\a" not in sent()


async def test_a_log_that_is_not_followed_leaves_the_terminal_alone(sent):
    async with viewing(TRACEBACK + GAVE_UP) as ui:
        await ui.press("j")
    assert sent() == ""


async def test_new_lines_of_both_files_are_seen():
    paths = write("job.out", steps(1, 90).encode()), write("job.err", b"a warning\n" * 90)
    with following(*paths) as inputs:
        async with viewing(Log(inputs, STRICT), follow=True) as ui:
            for path, text in [("job.out", "one"), ("job.err", "two"), ("job.out", "three")]:
                append(path, f"{text}\n".encode())
                await ui.until(lambda text=text: ui.body[-1].endswith(text))
            assert ui.body[-3:] == ["91 job.out │ one", "91 job.err │ two", "92 job.out │ three"]


async def test_the_announced_failure_moves_with_the_blame():
    first = TRACEBACK.replace("ValueError: no tiles", "RuntimeError: Connection closed by peer")
    async with viewing(steps(1, 5), follow=True) as ui:
        for text in (first, TRACEBACK, first.replace("closed", "reset") + GAVE_UP):
            await ui.append(text)
            assert ui.viewer.auto_cursor.announced == ui.viewer.log.outcome.failures[0]


@pytest.mark.parametrize("sample", ["slurm-hang.log", "torchrun-hang.log"])
async def test_a_followed_hang_ends_on_the_cause_of_the_finished_log(sample):
    data = (PROJECT / "sample_logs" / sample).read_bytes()
    lines = data.splitlines(keepends=True)
    size = len(lines) // 12 + 1
    async with viewing(lines[0], follow=True) as ui:
        for start in range(1, len(lines), size):
            await ui.append(b"".join(lines[start : start + size]))
        cause = load(data).outcome.failures[0]
        assert ui.viewer.auto_cursor.announced == cause
        await ui.press("e")
        assert ui.line == cause.line + 1
