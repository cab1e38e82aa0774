"""Keys that come while a round is at work, when the last outcome may name withdrawn groups."""

import random

import pytest
from textual import events

from logtui.loading.log import Log
from logtui.tui.keys import BY_KEY
from logtui.tui.lists.help import Palette
from tests.logs import RED_JOB
from tests.support import SAMPLES, STRICT, Memory, cut, facts, load
from tests.tui.driving import Growing, viewing

KEYS = [key for key in BY_KEY if key not in ("q", "ctrl+c", "S", "O", "y", "Y")]
KEYS += [*"01ffsoe", "enter", "enter", "escape", "space"] * 2


@pytest.mark.parametrize("seed", range(14))
async def test_random_keys_between_the_slices_of_a_round(seed, monkeypatch):
    chance = random.Random(seed)
    samples = chance.sample(SAMPLES, 1 + seed % 2)
    pieces = [cut(sample.read_bytes(), 6, seed) for sample in samples]
    sources = [Memory(each.pop(0), f"job{n or ''}.log") for n, each in enumerate(pieces)]
    log = Log(Growing("logs", sources), STRICT)
    async with viewing(log, against=RED_JOB if seed % 3 else None, follow=seed % 4 < 2) as ui:
        ui.app.workers.cancel_all()  # the test does the work instead
        monkeypatch.setattr("logtui.loading.log.ROUND_SECONDS", 0)
        for turn in zip(*pieces, strict=True):
            for source, piece in zip(sources, turn, strict=True):
                source.append(piece)
            ui.viewer.poll()
            while not log.indexed:
                log.index()
            slices = 0
            while not log.settled:
                ui.viewer.document.advance()
                slices += 1
                if chance.random() < 8 / (8 + slices):
                    key = chance.choice(KEYS)
                    key = "escape" if isinstance(ui.viewer.mode, Palette) else key
                    await ui.app.on_event(events.Key(key, key if len(key) == 1 else None))
                    assert [row.cell_length for row in ui.app.canvas.rows] == [80] * 24
        if len(sources) == 1:
            assert facts(log) == facts(load(sources[0].data))
