"""A log of everyday size: how soon it is folded and on screen, or summarised."""

import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.results import Results
from benchmarks.viewers import ANY_TEXT, LOGTUI, VERDICT, Contender, running

# Each run is short and so more easily disturbed.
_REPEATS = 5


def measure(path: Path, viewers: list[Contender], runs: int) -> None:
    screens, reports = Results(path.name), Results(path.name, "import numpy")
    for _ in range(runs * _REPEATS):
        for viewer in viewers:
            with running(viewer, path) as terminal:
                shown = terminal.until(_folded if viewer is LOGTUI else ANY_TEXT)
                screens.add("on screen (logtui: folded), s", viewer.name, shown - terminal.started)
        for name, command in (
            ("logtui", [*LOGTUI.command, str(path), "--summary"]),
            ("import numpy", [sys.executable, "-c", "import numpy"]),
        ):
            started = time.monotonic()
            subprocess.run(command, capture_output=True, check=True)
            reports.add("--summary, s", name, time.monotonic() - started)
    screens.print()
    reports.print()


def _folded(screen: str) -> object:
    return re.search(VERDICT, screen.partition("\n")[0])
