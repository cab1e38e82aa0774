"""The Textual app: it hands input to the viewer, runs its work between frames, and shows them."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from logtui.tui.alerts import SAVE_TITLE
from logtui.tui.commands import Commands
from logtui.tui.keys import BY_KEY
from logtui.tui.screen.bottom_bar import bottom_bar
from logtui.tui.screen.mouse import Mouse
from logtui.tui.screen.screen import Screen
from logtui.tui.system import gc_tuning, terminal
from logtui.tui.viewer import Viewer

# While work goes on, the screen is redrawn this often, or less if that takes long.
PROGRESS_SECONDS = 0.1
# While the first fold is all that goes on, only the counts change.
FOLDING_SECONDS = 0.8
# New lines wait this long for their folds, and are then drawn without.
NEWS_SECONDS = 0.01
# While work goes on, it gets at least this many times as long as drawing takes.
OVERHEAD_SHARE = 4
# After a key the work waits this long, so that the frame is not queued behind it.
KEY_SECONDS = 0.02
# Input is looked for at most this often, and less so while it only redraws a progress bar.
INPUT_SECONDS, REDRAW_SECONDS = 0.005, 0.2
CLOCK_SECONDS = 1.0


class Canvas(Widget):
    """Shows rows that are painted already, and redraws only those that change."""

    ALLOW_SELECT = False
    rows: tuple[Strip, ...] = ()

    def show(self, rows: tuple[Strip, ...]) -> None:
        old, self.rows = self.rows, rows
        if changed := [y for y, row in enumerate(rows) if y >= len(old) or row != old[y]]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return self.rows[y] if y < len(self.rows) else Strip.blank(self.size.width)


class LogApp(App[int]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours is a panel, made from the table of keys

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(ansi_color=True)
        self.canvas = Canvas()
        self.has_set_title = False
        self._use_viewer(viewer)
        self._woken = asyncio.Event()
        self._last_input = time.monotonic() - KEY_SECONDS
        self._drawn = self._next_progress = self._next_news = 0.0
        self._input_due = True

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self.viewer.work()
        self._draw(*self.size)
        self.call_after_refresh(self._start_pump)

    def on_resize(self, event: events.Resize) -> None:
        self._draw(*event.size)

    async def on_event(self, event: events.Event) -> None:
        """Input is handled here, at once and in order, and not passed on to any widget."""
        match event:
            case events.Key(key="ctrl+z"):
                terminal.stop_job(self, self.viewer.log.inputs)
            case events.Key():
                typed = event.character if event.is_printable and event.key != "space" else None
                self._respond(lambda: self._press(typed or event.key))
            case events.Paste(text=text) if mode := self.viewer.mode:
                self._respond(lambda: mode.focus.paste(text))
            case events.MouseEvent():
                if act := self._mouse.action_for(event):
                    self._respond(act)
            case _:
                await super().on_event(event)

    def _use_viewer(self, viewer: Viewer) -> None:
        self.viewer, self._commands = viewer, Commands(viewer, self)
        screen = Screen(viewer)
        self._paint, self._mouse = screen.paint, Mouse(viewer, screen, self._commands)

    def _start_pump(self) -> None:
        self.run_worker(self._pump(), exclusive=True)  # which ends those of the last viewer
        self.run_worker(self._watch_input())

    def _press(self, key: str) -> None:
        if self.viewer.mode:
            self.viewer.mode.focus.press(key)
        elif key in BY_KEY:
            self._commands.run(BY_KEY[key])

    def _respond(self, act: Callable[[], object]) -> None:
        self.viewer.respond(act)
        if self.viewer.successor:
            self._use_viewer(self.viewer.successor)
            self._start_pump()
        self._draw(*self.size)
        self._last_input = time.monotonic()
        self._woken.set()

    def _draw(self, width: int, height: int) -> None:
        started = time.monotonic()
        self.canvas.show(self._paint(width, height))
        self._drawn = now = time.monotonic()
        self._next_news = now + (now - started) * OVERHEAD_SHARE
        interval = FOLDING_SECONDS if self.viewer.only_folding else PROGRESS_SECONDS
        self._next_progress = now + max(interval, (now - started) * OVERHEAD_SHARE * 2)

    async def _pump(self) -> None:
        viewer = self.viewer
        while True:
            await self._work_until_idle()
            shown = viewer.input_state()
            self._draw(*self.size)
            while not (self._poll() or viewer.has_step or viewer.input_state() != shown):
                gc_tuning.collect_if_due(time.monotonic() - self._last_input)
                await self._wait()

    def _poll(self) -> bool:
        if not (self._input_due and self.viewer.can_poll):
            return False
        self._input_due = False
        return self.viewer.poll()

    async def _wait(self) -> None:
        """Until there may be input, a key has been pressed, or the viewer has rested."""
        viewer = self.viewer
        self._alert()
        if viewer.auto_cursor.live and time.monotonic() - self._drawn >= CLOCK_SECONDS:
            self._drawn = time.monotonic()  # only the bottom bar tells the time
            self.canvas.show((*self.canvas.rows[:-1], bottom_bar(viewer, self.size.width)))
        with suppress(TimeoutError):
            async with asyncio.timeout(viewer.rest_seconds):
                await self._woken.wait()
        self._woken.clear()

    def _alert(self) -> None:
        alerts = self.viewer.alerts
        stall, output = alerts.stall, alerts.update()
        if output and self._driver:
            self._driver.write(output if self.has_set_title else SAVE_TITLE + output)
            self.has_set_title = True
        if output or alerts.stall != stall:
            self._draw(*self.size)

    async def _work_until_idle(self) -> None:
        viewer = self.viewer
        await asyncio.sleep(self._last_input + KEY_SECONDS - time.monotonic())
        self._next_progress = time.monotonic() + NEWS_SECONDS
        while True:
            viewer.work()
            if not viewer.has_step:
                return
            if time.monotonic() >= self._next_progress:
                self._alert()
                self._draw(*self.size)
            # A real sleep, however short, lets all the messages that a frame takes go through.
            await asyncio.sleep(max(self._last_input + KEY_SECONDS - time.monotonic(), 0.0002))
            if self._poll():
                self._next_progress = min(self._next_progress, self._next_news)

    async def _watch_input(self) -> None:
        while True:
            await self.viewer.log.inputs.changed()
            self._input_due = True
            self._woken.set()
            await asyncio.sleep(REDRAW_SECONDS if self.viewer.only_redraws else INPUT_SECONDS)
