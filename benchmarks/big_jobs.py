"""Following a big job: many files, many failures, and a bar that has redrawn many times."""

import random
import shutil
import time
from pathlib import Path
from statistics import median

from benchmarks.results import Results
from benchmarks.terminal import Terminal
from benchmarks.viewers import LOGTUI, running

_FEW_FILES, _MANY_FILES = 16, (4096, 10_000)
_FAILURES, _FAILURES_LOADED = 100_000, 1_000_000
_APPENDS, _KEYS = 20, 60
_REDRAWS, _REDRAWS_PER_SECOND, _REDRAW_SECONDS = 300_000, 10, 10
_LAST = "waiting for more"
_READ = r"RUNNING|FAILED|INCOMPLETE|UNKNOWN"


def measure(folder: Path, runs: int) -> None:
    results, ranks, path = Results("big jobs"), folder / "ranks", folder / "big-job.log"
    for _ in range(runs):
        delays = {}
        for count in (_FEW_FILES, *_MANY_FILES):
            name = f"{count:,} files"
            delays[name] = _follow(results, name, ranks, _write_ranks(ranks, count))
            shutil.rmtree(ranks)
        _write_failures(path, _FAILURES)
        name = f"{_FAILURES:,} failures"
        delays[name] = _follow(results, name, path, [path])
        for name, delay in delays.items():
            ratio = delay / delays[f"{_FEW_FILES} files"]
            results.add(f"{name}: append to screen, against {_FEW_FILES} files", "logtui", ratio)
        _load_failures(results, path)
        _redraw(results, path)
    path.unlink()
    results.print()


def _write_ranks(folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"rank{rank}.log" for rank in range(count)]
    for rank, path in enumerate(paths):
        steps = (f"[rank{rank}]: step {step} loss {7 - step / 10:.3f}\n" for step in range(20))
        path.write_text("".join(steps) + f"{_LAST}\n")
    return paths


def _write_failures(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.write(f"===== test session starts =====\ncollected {2 * count} items\n\n")
        file.writelines(f"t.py::test_{n} FAILED [ 50%]\n" for n in range(count))
        file.write(f"t.py::test_last\n{_LAST}\n")


def _follow(results: Results, name: str, target: Path, paths: list[Path]) -> float:
    """Returns the median delay from an append to the screen."""

    def append(text: str) -> float:
        with random.choice(paths).open("a") as file:
            file.write(f"{text}\n")
        return time.monotonic()

    with running(LOGTUI, "-f", target) as terminal:
        terminal.until(_READ)
        terminal.until_idle()
        delays, before = [], terminal.cpu_seconds()
        for number in range(_APPENDS):
            terminal.rest(random.uniform(0.1, 0.4))  # so as not to fall into step with a timer
            written = append(f"appended <{number}>")
            delays.append(terminal.until(f"appended <{number}>") - written)
        cost = (terminal.cpu_seconds() - before) / _APPENDS
        # At the top of the flat view, the screen changes only when a key is answered.
        terminal.press("v", "g")
        terminal.until("paused")
        keys = []
        for number in range(_KEYS):
            append("more")
            terminal.rest(random.uniform(0.05, 0.15))
            keys.append(terminal.key_to_frame("jk"[number % 2]))
    results.add(f"{name}: append to screen, median ms", "logtui", 1000 * median(delays))
    results.add(f"{name}: CPU for each append, ms", "logtui", 1000 * cost)
    _add_keys(results, name, keys)
    return median(delays)


def _load_failures(results: Results, path: Path) -> None:
    _write_failures(path, _FAILURES_LOADED)
    with running(LOGTUI, path) as terminal:
        terminal.until("reading")
        terminal.press("v")
        terminal.until("flat")
        keys = []
        while "reading" in terminal.screen():
            keys.append(terminal.key_to_frame("j"))
            terminal.rest(0.1)
    _add_keys(results, f"while {_FAILURES_LOADED:,} failures load", keys)


def _add_keys(results: Results, name: str, seconds: list[float]) -> None:
    results.add_95th(f"{name}: key to frame, p95 ms", "logtui", seconds)
    results.add(f"{name}: key to frame, worst ms", "logtui", 1000 * max(seconds))


def _redraw(results: Results, path: Path) -> None:
    path.write_text("training\n" + "".join(map(_bar, range(_REDRAWS))))
    with running(LOGTUI, "-f", path) as terminal:
        terminal.until(f"{_REDRAWS - 1}/")
        terminal.until_idle()
        share = _share_of_a_core(terminal, path)
    results.add(f"a bar after {_REDRAWS:,} redraws, % of a core", "logtui", 100 * share)


def _share_of_a_core(terminal: Terminal, path: Path) -> float:
    before, began = terminal.cpu_seconds(), time.monotonic()
    steps = range(_REDRAWS, _REDRAWS + _REDRAWS_PER_SECOND * _REDRAW_SECONDS)
    with path.open("ab", buffering=0) as file:
        for step in steps:
            file.write(_bar(step).encode())
            terminal.rest(1 / _REDRAWS_PER_SECOND)
    terminal.until(f"{steps[-1]}/")
    return (terminal.cpu_seconds() - before) / (time.monotonic() - began)


def _bar(step: int) -> str:
    return f"\r 30%|███       | {step}/1000000 [8:20:00<19:26:40, 10.00it/s]"
