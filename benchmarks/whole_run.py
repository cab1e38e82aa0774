"""A run of 60 jobs: how soon its red jobs are on screen, and how well its fold uses the cores."""

import time
from pathlib import Path

from benchmarks import workloads
from benchmarks.checkouts import timed_report
from benchmarks.results import Results
from benchmarks.terminal import Terminal
from benchmarks.viewers import ANY_TEXT, LNAV, LOGTUI, VERDICT, Contender, running, warm

_RED = "red jobs and reasons on screen (lnav: loaded), s"
_LOOK_SECONDS = 0.05


def measure(run: Path, viewers: list[Contender], runs: int) -> None:
    screens, reports = Results(run.name), Results(run.name, "its CPU")
    for _ in range(runs):
        for path in run.iterdir():
            warm(path)
        with running(LOGTUI, run) as terminal:
            screens.add(_RED, "logtui", terminal.until(_shows_every_reason) - terminal.started)
            folded = terminal.until(rf"\A.*({VERDICT})")
            screens.add("folded whole in the viewer, s", "logtui", folded - terminal.started)
        if LNAV in viewers:
            with running(LNAV, run) as terminal:
                terminal.until(ANY_TEXT)
                screens.add(_RED, "lnav", _last_busy(terminal) - terminal.started)
        wall, cpu = timed_report(run)
        reports.add("--summary, wall s", "logtui", wall)
        reports.add("--summary, wall s", "its CPU", cpu)
    screens.print()
    reports.print()


def _shows_every_reason(screen: str) -> bool:
    """Each with its whole number of jobs."""
    reasons, rows = workloads.RUN_REASONS, screen.splitlines()
    return all(
        any(f" {len(workloads.RED_JOBS[n :: len(reasons)])} jobs" in r and why in r for r in rows)
        for n, why in enumerate(reasons)
    )


def _last_busy(terminal: Terminal) -> float:
    """Of many files, no one line shows that all are loaded."""
    busy = time.monotonic()
    while time.monotonic() - busy < 1:
        before = terminal.cpu_seconds()
        terminal.rest(_LOOK_SECONDS)
        if terminal.cpu_seconds() - before > _LOOK_SECONDS / 2:
            busy = time.monotonic()
    return busy
