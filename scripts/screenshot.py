"""Redraws the README's pictures in docs/, from the viewer itself."""

import asyncio
import io
import re
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme

from logtui.loading.log import Log
from logtui.sources.opening import open_inputs
from logtui.tui.app import LogApp
from logtui.tui.viewer import Start, Viewer

PROJECT = Path(__file__).parent.parent
THEME = TerminalTheme(
    background=(24, 24, 27),
    foreground=(215, 215, 215),
    normal=[
        *((0, 0, 0), (240, 90, 90), (90, 195, 110), (220, 190, 80)),
        *((95, 145, 240), (200, 115, 210), (80, 190, 205), (220, 220, 220)),
    ],
)


class Picture(NamedTuple):
    file: str
    sample: str
    size: tuple[int, int]
    key: str


PICTURES = (
    Picture("screenshot.svg", "pytorch-failing.log", (100, 28), "escape"),
    Picture("overview.svg", "slurm-hang.log", (110, 16), "o"),
)


async def draw(log: Log, picture: Picture) -> str:
    app = LogApp(Viewer(log, Start()))
    async with app.run_test(size=picture.size) as pilot:
        while not app.viewer.auto_cursor.loaded:
            await pilot.pause(0.05)
        await pilot.press(picture.key)
        await pilot.pause(1)  # the overview fills in between frames
    console = Console(record=True, width=picture.size[0], file=io.StringIO(), force_terminal=True)
    console.print(Segments(s for row in app.canvas.rows for s in (*row, Segment.line())))
    svg = console.export_svg(title=f"logtui {picture.sample}", theme=THEME, unique_id="logtui")
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # it would be downloaded
    svg = svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
    return svg.replace("<text ", '<text xml:space="preserve" ')


def main() -> None:
    for picture in PICTURES:
        with closing(open_inputs([str(PROJECT / "sample_logs" / picture.sample)])) as inputs:
            svg = asyncio.run(draw(Log(inputs), picture))
        (PROJECT / "docs" / picture.file).write_text(svg, "utf-8")


if __name__ == "__main__":
    main()
