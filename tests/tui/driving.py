"""Driving the viewer through Textual's Pilot."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from logtui.loading.log import Log
from logtui.query.comparing.baseline import Baseline
from logtui.query.rows.row import What
from logtui.sources.base import Inputs
from logtui.tui.app import LogApp
from logtui.tui.viewer import Start, Viewer
from tests.support import STRICT, Memory, as_bytes

PATIENCE_SECONDS = 30


class Growing(Inputs):
    async def changed(self):
        await asyncio.sleep(0.005)


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def viewer(self):
        return self.app.viewer

    @property
    def rows(self):
        return [row.text for row in self.app.canvas.rows]

    @property
    def screen(self):
        return "\n".join(self.rows)

    @property
    def body(self):
        """The document's rows, without the scrollbar and with spaces collapsed."""
        return [text for row in self.rows[2:-1] if (text := " ".join(row[:-1].split()))]

    @property
    def cursor(self):
        return " ".join(self.rows[2 + self.viewer.document.viewport.y][:-1].split())

    @property
    def line(self):
        row = self.viewer.document.cursor
        return self.viewer.log.lines.locate(row.id)[1] if row.what is What.LINE else None

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not condition():
                await asyncio.sleep(0.002)

    async def settle(self):
        await self.until(lambda: not self.viewer.busy or self.app.return_code is not None)

    async def press(self, *keys):
        """Not through Pilot, which waits for the process to be idle after each key."""
        for key in keys:
            await self.app.on_event(events.Key(key, key if len(key) == 1 else None))
        await self.settle()

    async def type(self, text):
        """A newline is Enter."""
        names = {"\n": "enter", " ": "space", "\x1b": "escape"}
        await self.press(*(names.get(character, character) for character in text))

    async def append(self, data):
        source = self.viewer.log.inputs.sources[-1]
        version = self.viewer.log.version
        source.append(as_bytes(data))
        await self.until(lambda: self.viewer.log.version != version and not self.viewer.busy)


def in_memory(data, title="job.log"):
    return Log(Growing(title, [Memory(as_bytes(data), title)]), STRICT)


@asynccontextmanager
async def viewing(log, size=(80, 24), against=None, **start):
    log = log if isinstance(log, Log) else in_memory(log)
    against = in_memory(against) if against and not isinstance(against, Log) else against
    baseline = Baseline(against) if against else None
    app = LogApp(Viewer(log, Start(baseline=baseline, **start)))
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
