"""The overview as a view of rows, whatever its sections say."""

import pytest

from logtui.tui.drawing import styles
from logtui.tui.lists.entries import Entry
from tests.tui.driving import viewing

LOG = "".join(f"{fruit} {n}\n" for fruit in ("apple", "pear") for n in range(3))


def by_fruit(scene):
    lines = scene.query.log.lines
    texts = list(lines.texts(0, len(lines)))

    def members(fruit):
        return [
            Entry([(text, styles.PLAIN)], choose=scene.going_to(n), key=n)
            for n, text in enumerate(texts)
            if text.startswith(fruit)
        ]

    for fruit in sorted({text.split()[0] for text in texts}):
        yield Entry([(f"all {fruit}s", styles.BOLD)], inner=members(fruit), key=fruit)


@pytest.fixture(autouse=True)
def fruit_section(monkeypatch):
    monkeypatch.setattr("logtui.tui.overview.view.SECTIONS", [by_fruit])


async def test_rows_unfold_and_lead_to_lines():
    async with viewing(LOG) as ui:
        await ui.type("o")
        assert ui.body == ["▸ all apples", "▸ all pears"]
        assert "Enter unfold" in ui.rows[-1]
        await ui.type("j\njj")
        assert ui.body[1:] == ["▾ all pears", "pear 0", "pear 1", "pear 2"]
        assert "Enter go there" in ui.rows[-1]
        await ui.type("\n")
        assert (ui.viewer.overview.shown, ui.line) == (False, 5)
        await ui.type("ohh")
        assert ui.body == ["▸ all apples", "▸ all pears"]


async def test_typing_narrows_the_rows_and_looks_into_folds():
    async with viewing(LOG) as ui:
        await ui.type("o/PEAR 2\n")
        assert ui.body == ["▾ all pears", "pear 2"]
        assert ui.viewer.overview.entry.key == 5
        await ui.type("\x1b")
        assert ui.body == ["▸ all apples", "▸ all pears"]
        await ui.type("/plum")
        assert ui.body == ["no row has those words"]


async def test_new_input_keeps_the_cursor_and_the_folds():
    async with viewing(LOG) as ui:
        await ui.type("oj\nj")
        await ui.append("fig 0\npear 3\n")
        await ui.until(lambda: "pear 3" in ui.body)
        assert ui.body[1:3] == ["▸ all figs", "▾ all pears"]
        assert ui.viewer.overview.entry.key == 3


async def test_a_key_for_the_document_goes_back_to_it():
    async with viewing(LOG) as ui:
        await ui.type("o?\x1b")
        assert ui.viewer.overview.shown
        await ui.type(":4\n")
        assert (ui.viewer.overview.shown, ui.line) == (False, 4)
