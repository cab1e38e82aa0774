"""A run in the viewer: its overview, its jobs' rows, and its failure list."""

import random

import pytest
from textual import events

from logtui.loading.log import Log
from logtui.model.jobs import StatedJob
from logtui.sources.base import Inputs
from scripts.samples.matrix_run import RED_RUN, RUN_BEFORE, Ending, MatrixJob, log_of
from tests.support import STRICT, Memory, cut
from tests.tui.driving import viewing

LOST = "AttributeError: module 'tiler._C' has no attribute 'priority_stream'"


def run(jobs=RED_RUN, earlier=False):
    sources = [Memory(log_of(job, n, earlier).encode(), job.name) for n, job in enumerate(jobs)]
    for source in sources:
        source.job, source.ended = StatedJob(), True
    return Log(Inputs("run.zip", sources), STRICT)


def texts(ui):
    return [text for row in ui.rows[2:-1] if (text := " ".join(row.split()))]


async def test_a_run_opens_on_its_reasons_and_enter_goes_to_the_first():
    async with viewing(run(), size=(100, 24)) as ui:
        assert "7 of 12 jobs failed · 1 cancelled · 3 reasons" in ui.rows[0]
        assert texts(ui)[0] == f"▾ 4 jobs all rocm {LOST}"
        assert texts(ui)[1].startswith("▸ ✗ linux-rocm6.4-py3.11 / test test_overlap[float16] +1")
        assert "▸ Cancelled: 1 job windows-cpu-py3.12 / test" in texts(ui)
        await ui.type("\n")
        assert LOST in ui.cursor


async def test_it_says_what_is_new_and_what_changed():
    async with viewing(run(), against=run(RUN_BEFORE, earlier=True)) as ui:
        reasons = [text for text in texts(ui) if " job" in text[:8]]
        assert [text.split("… ")[1] for text in reasons] == ["new", "in the earlier run", "new"]
        assert LOST in texts(ui)  # in full, under the row that cuts it
        assert "▸ Changed image in 4 jobs, all failed: 20260215.2 → 20260301.1" in texts(ui)
        await ui.type("jjl")
        assert "commit c41f9a3 was 5d02be7" in texts(ui)


async def test_three_hundred_jobs_fit_on_a_small_screen():
    endings = list(Ending)
    jobs = [
        MatrixJob(
            f"linux-jammy-cuda12.8-py3.10-gcc11-sm86 / test (default, {n}, 300, linux.g5.4xlarge)",
            endings[n % len(endings)],
        )
        for n in range(300)
    ]
    async with viewing(run(jobs)) as ui:
        assert "150 of 300 jobs failed · 50 cancelled · 3 reasons" in ui.rows[0]
        assert [text.split()[1:3] for text in texts(ui)] == [
            *[["50", "jobs"]] * 3,
            *(["Cancelled:", "50"], ["Passed:", "100"], ["Failed", "tests:"], ["Flaky", "tests:"]),
        ]
        await ui.type("l")
        shown = [text.rpartition(" test_")[0] for text in texts(ui) if "✗" in text]
        assert len(set(shown)) == len(shown) >= 19  # cut, but still told apart
        await ui.type("/sm86 296,\n\n")
        assert "296" in ui.rows[1]
        assert "AttributeError" in ui.cursor


async def test_one_jobs_many_reasons_do_not_crowd_out_the_other_jobs():
    def failing(job, errors):
        summary = "".join(f"FAILED t.py::test_{error} - {error}Error: no\n" for error in errors)
        footer = f"=== {len(errors)} failed in 0.10s ===\n"
        start = "=== test session starts ===\n=== short test summary info ===\n"
        return Memory(f"{start}{summary}{footer}".encode(), job)

    many = [f"Kind{letter}" for letter in "GHIJKLMNOPQRSTUVWXYZ"]
    log = Log(Inputs("run", [failing("many.log", many), failing("one.log", ["Lone"])]), STRICT)
    async with viewing(log) as ui:
        assert texts(ui)[2:4] == ["▸ 1 job LoneError: no", "▸ 19 more reasons in those jobs"]


async def test_a_folded_job_gives_its_reason_and_the_breadcrumb_keeps_the_job():
    async with viewing(run()) as ui:
        await ui.type("o")
        assert ui.rows[1].strip() == "linux-rocm6.4-py3.11 / test › … › test_overlap[float16]"
        await ui.type("G")
        assert any("macos-arm64-py3.14 / test ERROR: Could not find" in row for row in ui.body)
        assert any("windows-cpu-py3.12 / test cancelled" in row for row in ui.body)


async def test_the_failure_list_names_jobs_and_finds_them():
    async with viewing(run()) as ui:
        await ui.type("f")
        assert any(
            text.startswith("▸ ✗ 2 jobs, 1 test, all large, like: torch") for text in texts(ui)
        )
        await ui.type("/cuda13 memory\n")
        assert texts(ui)[-1].startswith("▸ linux-cuda13.0-py3.12 / test (large) › test_full_frame")
        await ui.type("\n")
        assert "linux-cuda13.0" in ui.rows[1]
        assert "OutOfMemoryError" in ui.cursor


@pytest.mark.parametrize("seed", range(2))
async def test_a_run_that_is_still_arriving_bears_any_key_at_any_moment(seed, monkeypatch):
    """Even in the middle of a round, when the last conclusions name groups that are withdrawn."""
    monkeypatch.setattr("logtui.loading.log.ROUND_SECONDS", 0)
    rng = random.Random(seed)
    printed = "".join(
        f"{job.name}\tUNKNOWN STEP\t{line}\n"
        for job in RED_RUN[3:]
        for line in log_of(job).splitlines()
    )
    first, *pieces = cut(printed.encode(), 12, seed)
    keys = [*"jjjjkllhoof/etyY", "enter", "enter", "escape", "escape"]
    async with viewing(first, against=run(RUN_BEFORE[:2], earlier=True)) as ui:
        for piece in pieces:
            ui.viewer.log.inputs.sources[0].append(piece)
            ui.viewer.log.poll()
            ui.viewer.log.index()
            while not ui.viewer.log.settled:
                ui.viewer.document.advance()
                if rng.random() < 0.03:
                    key = rng.choice(keys)
                    await ui.app.on_event(events.Key(key, key if len(key) == 1 else None))
        await ui.type("\x1b")
        assert "7 of 9 jobs failed" in ui.rows[0]


async def test_durations_say_which_job_a_step_is_in():
    async with viewing(run()) as ui:
        await ui.press("o", "d")
        slowest = next(row for row in ui.rows if "17m 04s ██" in row)
        assert "linux-cpu-py3.12 / test › Run python" in slowest
