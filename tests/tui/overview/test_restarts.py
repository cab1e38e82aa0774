"""A restarted job in the overview and on a plot."""

from tests.support import PROJECT
from tests.tui.driving import viewing

RESTARTS = (PROJECT / "sample_logs" / "torchrun-restarts.log").read_text()


async def test_the_overview_counts_the_restarts_and_marks_them():
    async with viewing(RESTARTS) as ui:
        await ui.press("o")
        assert any("2 restarts" in row for row in ui.rows)
        assert next(row for row in ui.rows if " loss " in row).count("↻") == 2


async def test_a_plot_marks_each_restart():
    async with viewing(RESTARTS) as ui:
        await ui.press("o", "G", "enter")
        assert "".join(ui.rows).count("↻") == 2
        assert any("╎" in row for row in ui.rows)


async def test_the_restarts_unfold_into_attempts_that_lead_to_their_errors():
    async with viewing(RESTARTS) as ui:
        await ui.press("o", "g", "j", "j", "l")
        assert any("attempt 1  failed at step 4 on rank 1" in row for row in ui.rows)
        await ui.press("j", "enter")
        assert "Input/output error" in ui.cursor
