"""Redraws docs/screenshot.svg, the README's picture, from the viewer itself."""

import asyncio
import io
import re
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme

from logtui.log import Log
from logtui.sources.opening import open_inputs
from logtui.tui.app import LogApp
from logtui.tui.viewer import Start, Viewer

PROJECT = Path(__file__).parent.parent
SIZE = (110, 36)
THEME = TerminalTheme(
    background=(24, 24, 27),
    foreground=(215, 215, 215),
    normal=[
        *((0, 0, 0), (240, 90, 90), (90, 195, 110), (220, 190, 80)),
        *((95, 145, 240), (200, 115, 210), (80, 190, 205), (220, 220, 220)),
    ],
)


async def draw(log: Log) -> str:
    app = LogApp(Viewer(log, Start()))
    async with app.run_test(size=SIZE) as pilot:
        while not app.viewer.tracker.loaded:
            await pilot.pause(0.05)
        app.viewer.document.viewport.scroll(-7)  # to take in the top of the tree
        await pilot.press("escape")
    console = Console(record=True, width=SIZE[0], file=io.StringIO(), force_terminal=True)
    console.print(Segments(s for row in app.canvas.rows for s in (*row, Segment.line())))
    svg = console.export_svg(title="logtui pytorch-failing.log", theme=THEME, unique_id="logtui")
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # it would be downloaded
    svg = svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
    return svg.replace("<text ", '<text xml:space="preserve" ')


def main() -> None:
    sample = PROJECT / "sample_logs" / "pytorch-failing.log"
    with closing(open_inputs([str(sample)])) as inputs:
        (PROJECT / "docs" / "screenshot.svg").write_text(asyncio.run(draw(Log(inputs))), "utf-8")


if __name__ == "__main__":
    main()
