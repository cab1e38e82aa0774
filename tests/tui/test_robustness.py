"""The table of keys, hostile text, tiny screens and random keys."""

import random

import pytest
from textual import events

from logtui.tui.commands import Commands
from logtui.tui.keys import BY_KEY, KEYS
from logtui.tui.lists.help import Palette
from tests.logs import RED_JOB, pytest_run
from tests.support import PROJECT, SAMPLES, cut
from tests.tui.driving import in_memory, viewing


def test_every_command_has_a_key_and_no_key_has_two():
    public = {name for name in dir(Commands) if not name.startswith("_")} - {"run"}
    assert {key.command for key in KEYS} == public
    assert len(BY_KEY) == sum(len(key.keys) for key in KEYS)


async def test_the_help_and_the_manual_have_every_key():
    manual = (PROJECT / "docs" / "keys.md").read_text().replace("`", "")
    async with viewing(RED_JOB, size=(200, 50)) as ui:
        await ui.press("?", "?")
        for key in KEYS:
            assert f"{key.shown} {key.meaning}" in " ".join(ui.screen.split())
            assert f"| {key.shown} | {key.meaning} |" in manual


async def test_the_palette_runs_a_command():
    async with viewing(RED_JOB) as ui:
        await ui.press("ctrl+p", *"timest", "enter")
        assert "2026-01-02T" in ui.cursor


async def test_markup_and_escapes_stay_text_everywhere():
    markup = "[red]a[/][link=x]"
    data = pytest_run(
        {f"test[{markup}]": "FAILED"}, f"OSError: {markup}\x1b]52;c;eA==\x07\x1b[2J\x1bc\x9b1m"
    )
    log = in_memory(data, title=f"{markup}\x1b]0;t\x07")
    log.inputs.notices.append(f"{markup}\x1b[H")
    async with viewing(log, size=(160, 30)) as ui:
        assert all(markup in ui.rows[y] for y in (0, 1, -2))
        assert markup in ui.cursor
        for keys in ("f", "\x1bY", "/" + markup, "\x1b?G"):
            await ui.type(keys)
            assert markup in ui.rows[-1] + ui.rows[-2]
            assert "".join(ui.rows).isprintable()
            assert not [s for row in ui.app.canvas.rows for s in row if s.style and s.style.link]


@pytest.mark.parametrize("seed", range(12))
async def test_random_keys_on_a_growing_log(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    pieces = cut(SAMPLES[seed % len(SAMPLES)].read_bytes(), 12, seed)
    keys = [key for key in BY_KEY if key not in ("q", "ctrl+c", "S")] + [
        *"01,a[",
        "backspace",
        "ctrl+r",
        "enter",
        "escape",
    ] * 2
    async with viewing(pieces[0], against=RED_JOB, follow=seed % 2) as ui:
        for piece in filter(None, pieces[1:]):
            await ui.append(piece)
            width, height = rng.choice([(80, 24), (20, 5), (160, 45), (41, 9), (3, 3)])
            await ui.pilot.resize_terminal(width, height)
            for key in rng.choices(keys, k=25):
                if isinstance(ui.viewer.mode, Palette) and key == "enter":
                    key = "escape"  # it might choose to quit or save
                await ui.app.on_event(events.Key(key, key if len(key) == 1 else None))
                if rng.random() < 0.1:
                    event = rng.choice(
                        [events.MouseDown, events.MouseMove, events.MouseUp, events.MouseScrollUp]
                    )
                    await ui.app.on_event(
                        event(
                            None,
                            rng.randrange(width),
                            rng.randrange(height),
                            0,
                            0,
                            1,
                            False,
                            False,
                            False,
                        )
                    )
                assert [row.cell_length for row in ui.app.canvas.rows] == [width] * height
