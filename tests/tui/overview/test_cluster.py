"""A distributed job in the viewer: its overview, plots, anomalies, hosts and clock."""

import pytest

from logtui.loading.log import Log
from scripts.samples import cluster_hang
from tests.support import PROJECT, STRICT, Memory
from tests.tui.driving import Growing, viewing

SAMPLES = PROJECT / "sample_logs"
HANG = (SAMPLES / "slurm-hang.log").read_bytes()
NAN = (SAMPLES / "torchrun-nan.log").read_bytes()


def rows(ui):
    return [" ".join(row.split()) for row in ui.rows]


def per_rank():
    paths = sorted((SAMPLES / "per-rank").iterdir())
    return Log(Growing("logs", [Memory(path.read_bytes(), path.name) for path in paths]), STRICT)


async def test_4096_ranks_fit_on_a_small_screen():
    async with viewing(cluster_hang.write(hosts=512).encode()) as ui:
        await ui.type("o")
        assert rows(ui)[1] == "4,096 ranks on 512 hosts · nccl 2.27.3"
        assert "▸ Ranks 4,088 timed out step 20 10:10:36 511 hosts ALLREDUCE 9,001" in rows(ui)
        assert "▸ 8 silent step 19 10:00:23 gpu-005 ranks 40-47 suspect" in rows(ui)
        assert "Network IB on 511 hosts · ⚠ Socket on gpu-005" in ui.screen
        assert "⚠ fell 4.4x at step 11" in ui.screen
        await ui.type("y")
        assert ui.app.clipboard == "--exclude=gpu-005"
        await ui.type("/silent\n\n")
        assert "step 19" in ui.cursor


async def test_a_point_of_the_plot_leads_to_its_line():
    async with viewing(HANG) as ui:
        await ui.type("oG\n")
        assert "step 11" in ui.rows[-2]  # it opens on the anomaly
        await ui.type("hhs")
        assert ("step 9" in ui.rows[-2], "log scale" in ui.rows[2]) == (True, True)
        await ui.type("\n")
        assert not ui.viewer.overview.shown
        assert "step 9 |" in ui.cursor


async def test_a_key_that_means_nothing_in_the_plot_leaves_it_as_it_is():
    async with viewing(HANG) as ui:
        await ui.type("oG\n")
        before = ui.screen
        await ui.press("tab", "backspace", "ctrl+o")
        assert ui.screen == before


@pytest.mark.parametrize("size", [(8, 4), (20, 6), (200, 60)])
@pytest.mark.parametrize("values", [["nan", "nan"], ["0"], ["-1e308", "1e308", "inf"], ["2", "2"]])
async def test_any_metric_plots_at_any_size(size, values):
    text = "".join(f"step {n} loss {value}\n" for n, value in enumerate(values))
    async with viewing(text, size=size) as ui:
        await ui.type("oG\nsHLg\n")
        assert not ui.viewer.overview.shown
        assert ui.line == 1 or size == (8, 4)  # whose one column has all the points


async def test_a_log_with_no_failure_opens_on_its_first_anomaly():
    async with viewing(NAN) as ui:
        assert "r3 │" in ui.cursor
        assert "loss nan" in ui.cursor
        assert "⚠ loss is NaN at step 27 on rank 3" in ui.screen


async def test_e_visits_the_anomalies_after_the_reasons():
    async with viewing(HANG) as ui:
        states = []
        for _ in range(3):
            await ui.type("e")
            states.append(rows(ui)[-1])
        assert states[-3].startswith("anomaly 1/2 · transport")
        assert states[-2].startswith("anomaly 2/2 · slowdown")
        assert states[-1].startswith("reason 1/")


async def test_the_overview_follows_a_live_job_and_shows_who_is_behind():
    def step(number, ranks):
        return "".join(f"[rank{r}]: step {number} loss {9 - number}\n" for r in range(ranks))

    async with viewing(step(1, 4), follow=True) as ui:
        await ui.type("o")
        await ui.append(step(2, 3))
        assert "▸ Ranks 3 running step 2 ranks 0-2" in rows(ui)
        assert "▸ 1 behind step 1 rank 3" in rows(ui)
        assert "loss ▇▁ 8 → 7" in rows(ui)


async def test_the_picker_groups_ranks_and_takes_a_host():
    async with viewing(HANG) as ui:
        await ui.type("r")
        assert "▸ [ ] 8 silent gpu-005 ranks 40-47 step 19 suspect" in rows(ui)
        await ui.type("\n")
        assert ui.viewer.document.filter.ranks == set(range(40, 48))
        await ui.type("rcgpu09\n")
        assert "no host cgpu09 in this log" in ui.rows[-1]
        await ui.type("\x1brgpu-003\n")
        assert ui.viewer.document.filter.describe() == "host gpu-003"
        await ui.type("ra")
        assert not ui.viewer.document.filter.active


async def test_a_rank_with_no_lines_is_not_offered_as_the_one_at_fault():
    text = "[rank0]: ready\nmpirun noticed that process rank 1 with PID 7 on node oak exited on signal 11\n"
    async with viewing(text) as ui:
        await ui.type("r")
        assert "[ ] rank 1 0 lines 1 failure" in rows(ui)
        await ui.type("\n")
        assert ui.viewer.document.filter.ranks == {0}


async def test_the_gutter_replaces_nccls_prefix_and_its_channels_fold():
    async with viewing(HANG) as ui:
        await ui.type("g")
        assert ui.body[0] == "1 r0 │ NCCL version 2.27.3+cuda12.9"
        assert "▸ ranks 0-7: NCCL channels, rings and trees 32 alike" in ui.body
        await ui.type("t")
        assert "gpu-000:41000:41090 [0] NCCL INFO" in ui.body[0]


async def test_a_services_label_is_not_said_twice():
    async with viewing("".join(f"web-{n % 2} | line {n}\n" for n in range(40))) as ui:
        assert ui.body[-1] == "40 web-1 │ line 39"


async def test_the_clock_gives_silences_and_a_time_to_go_to():
    async with viewing(HANG) as ui:
        await ui.type("d")
        assert "Job 12m 33s, from 09:58:02 to 10:10:36" in rows(ui)
        await ui.type("\n")
        assert "step 20" in ui.cursor
        await ui.type(":09:58:30\n")
        assert "step 11" in ui.cursor
        await ui.type(":soon\n")
        assert "type a line number, or a time" in ui.rows[-1]


async def test_files_merge_in_clock_order_and_search_follows_it():
    async with viewing(per_rank()) as ui:
        await ui.type("Mg")
        stamps = [row.split()[4] for row in ui.body]
        assert stamps == sorted(stamps)
        assert {row.split()[1] for row in ui.body[:4]} == {"r0", "r1", "r2", "r3"}
        await ui.type("/step [12] \n")
        seen = []
        for _ in range(8):
            seen.append(ui.cursor.split()[7])
            await ui.type("n")
        assert seen == ["1"] * 4 + ["2"] * 4
        await ui.type("M")
        assert "by time" not in ui.rows[0]


async def test_merged_files_are_saved_in_clock_order(tmp_path):
    async with viewing(per_rank()) as ui:
        await ui.type("MS")
        await ui.press("ctrl+u")
        await ui.type(f"{tmp_path / 'merged.log'}\n")
    stamps = [line[:23] for line in (tmp_path / "merged.log").read_text().splitlines()]
    assert (len(stamps), stamps) == (168, sorted(stamps))
