"""Following a file: how soon a line shows, what waiting costs, and keys under a flood."""

import random
import threading
import time
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks import workloads
from benchmarks.results import Results
from benchmarks.terminal import Terminal
from benchmarks.viewers import LOGTUI, Contender, running

_APPENDS = 30
_IDLE_SECONDS = 10
_FLOOD_SECONDS = 10
_FLOOD_BYTES_PER_SECOND = 10_000_000


def measure(folder: Path, viewers: list[Contender], runs: int) -> None:
    results, path = Results("following"), folder / "followed.log"
    job = workloads.GENERATED["A"]
    start = job.head + "".join(islice(job.body(), 20)) + "waiting for more\n"
    for _ in range(runs):
        for viewer in viewers:
            path.write_text(start)
            with running(viewer, *viewer.follow, path) as terminal:
                results.add("append to screen, median ms", viewer.name, _latency(terminal, path))
                terminal.rest(1)
                before = terminal.cpu_seconds()
                terminal.rest(_IDLE_SECONDS)
                share = (terminal.cpu_seconds() - before) / _IDLE_SECONDS
                results.add("idle, % of a core", viewer.name, 100 * share)
        path.write_text(start)
        with running(LOGTUI, "-f", path, WATCHFILES_FORCE_POLLING="1") as terminal:
            results.add("append to screen, polling alone, ms", "logtui", _latency(terminal, path))
        path.write_text(start)
        with running(LOGTUI, "-f", path) as terminal:
            results.add_95th("key to frame at 10 MB/s, p95 ms", "logtui", _flood(terminal, path))
    path.unlink()
    results.print()


def _latency(terminal: Terminal, path: Path) -> float:
    terminal.until("waiting for more")
    terminal.until_idle()
    seconds = []
    for number in range(_APPENDS):
        terminal.rest(random.uniform(0.1, 0.4))  # so as not to fall into step with a timer
        with path.open("a") as file:
            written = time.monotonic()
            file.write(f"2026-03-09T14:30:00.0000000Z appended <{number}>\n")
        seconds.append(terminal.until(f"appended <{number}>") - written)
    return 1000 * median(seconds)


def _flood(terminal: Terminal, path: Path) -> list[float]:
    def write() -> None:
        began, written = time.monotonic(), 0
        with path.open("ab", buffering=0) as file:
            for piece in workloads.GENERATED["A"].body():
                written += file.write(piece.encode())
                if written > _FLOOD_SECONDS * _FLOOD_BYTES_PER_SECOND:
                    return
                time.sleep(max(began + written / _FLOOD_BYTES_PER_SECOND - time.monotonic(), 0))

    terminal.until("waiting for more")
    terminal.until_idle()
    # Moving up pauses the following, so the document changes only when a key is answered.
    terminal.press("+", "PPage", "PPage")
    terminal.rest(0.5)
    writer = threading.Thread(target=write)
    writer.start()
    seconds = []
    while writer.is_alive():
        seconds.append(terminal.key_to_frame("k"))
        terminal.rest(0.03)
    return seconds
