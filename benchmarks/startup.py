"""A log of everyday size: how soon it is folded and on screen, or summarised."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.results import Results
from benchmarks.viewers import ANY_TEXT, LOGTUI, VERDICT, Contender, running

# Each run is short and so more easily disturbed.
_REPEATS = 5
_EMPTY_SOURCE = """from textual.app import App
from textual.widgets import Static
type("Empty", (App,), {"compose": lambda _: [Static("Set up job")]})().run()
"""
EMPTY_APP = Contender(
    "an empty Textual app", (sys.executable, "-c", "; ".join(_EMPTY_SOURCE.splitlines()))
)


def measure(path: Path, tests: Path, viewers: list[Contender], runs: int) -> None:
    """The viewers open `path`, and the summary is of `tests`."""
    cache = str(tests.with_name("cache"))
    screens, reports = (
        Results(path.name, EMPTY_APP.name, "toolong"),
        Results(tests.name, "import numpy"),
    )
    summary = [*LOGTUI.command, str(tests), "--summary"]
    for _ in range(runs * _REPEATS):
        for viewer in (*viewers, EMPTY_APP):
            with running(viewer, path, XDG_CACHE_HOME=cache) as terminal:
                shown = terminal.until(_folded if viewer is LOGTUI else ANY_TEXT)
                screens.add("on screen (logtui: folded), s", viewer.name, shown - terminal.started)
        for row, folder in (("--summary, s", cache), ("the same with no cache, s", os.devnull)):
            reports.add(row, "logtui", _seconds(summary, folder))
            reports.add(
                row, "import numpy", _seconds([sys.executable, "-c", "import numpy"], folder)
            )
    screens.print()
    reports.print()


def _seconds(command: list[str], cache: str) -> float:
    started = time.monotonic()
    subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"XDG_CACHE_HOME": cache}
    )
    return time.monotonic() - started


def _folded(screen: str) -> object:
    return re.search(VERDICT, screen.partition("\n")[0])
