"""What must still show at 80x24."""

import pytest

from tests.logs import RANKED, RED_JOB
from tests.support import PROJECT
from tests.tui.driving import in_memory, viewing

HANG = (PROJECT / "sample_logs" / "slurm-hang.log").read_bytes()


@pytest.mark.parametrize(
    ("log", "keys"),
    [("plain\n", "&"), (RED_JOB, "& s"), (RANKED, "& r")],
    ids=["plain", "tests", "ranks"],
)
async def test_only_the_filters_that_a_log_has_a_use_for_are_offered(log, keys):
    async with viewing(log, size=(120, 24)) as ui:
        assert f"  {keys} filter" in ui.rows[-1]


async def test_the_logs_name_outlasts_its_line_count():
    title = "nightly-pretraining-on-the-large-partition-slurm-4411907.out"
    async with viewing(in_memory("plain\n" * 2000, title)) as ui:
        assert title in ui.rows[0]


async def test_a_hang_offers_the_overview_which_begins_with_the_suspects():
    async with viewing(HANG) as ui:
        assert "o overview" in ui.rows[-1]
        await ui.press("o")
        assert "ranks 40-47" in " ".join(ui.body[:2])


async def test_only_the_first_of_many_like_failure_lines_wraps():
    async with viewing(HANG) as ui:
        first = ui.line
        await ui.type("j" * 12)
        assert [int(row.split()[0]) for row in ui.body[-10:]] == list(range(first + 5, first + 15))
