"""How soon the cause is on screen, untouched, against the time that lnav takes to load the log."""

import re
from pathlib import Path

from benchmarks import workloads
from benchmarks.results import Results
from benchmarks.viewers import ANY_TEXT, LNAV, LOGTUI, Contender, running, warm

PERCENTAGES = (10, 50, 100)
_PATIENCE_SECONDS = 60


def measure(
    workload: workloads.Workload, size: int, folder: Path, viewers: list[Contender], runs: int
) -> None:
    results = Results(f"{workload.name}, {size // 10**6} MB")
    loads: list[float] = []
    for percentage in PERCENTAGES:
        path = workloads.write(workload, size, folder, percentage)
        row = f"cause at {percentage}% on screen (lnav: loaded), s"
        for _ in range(runs):
            warm(path)
            with running(LOGTUI, path) as terminal:
                shown = terminal.until(re.escape(workload.cause), _PATIENCE_SECONDS)
                results.add(row, "logtui", shown - terminal.started)
        if LNAV in viewers:  # where the failure lies makes no difference to it
            loads.append(_lnav_load(path))
        path.unlink()
    for percentage in PERCENTAGES:
        for seconds in loads:
            results.add(f"cause at {percentage}% on screen (lnav: loaded), s", "lnav", seconds)
    results.print()


def _lnav_load(path: Path) -> float:
    with running(LNAV, path) as terminal:
        terminal.until(ANY_TEXT)
        terminal.press(*LNAV.end)
        return terminal.until(workloads.LAST_LINE) - terminal.started
