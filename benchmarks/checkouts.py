"""The CPU time of the whole fold, against that of another checkout of logtui in the same run."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.results import Results

Words = tuple[str | Path, ...]

HERE = Path(__file__).parent.parent.resolve()
_START_UPS = 5
# A summary also sums up the ranks and metrics. This stops at the tree and the verdict.
_FOLD = """import gc, sys
from logtui.api import Log  # wherever the other checkout keeps it
from logtui.sources.opening import open_inputs
gc.set_threshold(50_000)
Log(open_inputs(sys.argv[1:])).load()
gc.freeze()
"""


def measure(paths: list[Path], other: Path, runs: int) -> None:
    """Start-up is measured on a small sample, and taken off the rest."""
    _compare("The fold", lambda path: ("-c", _FOLD, path), paths, other, runs)
    _compare("--summary", _summary, paths, other, runs)


def _compare(
    title: str, words: Callable[[Path], Words], paths: list[Path], other: Path, runs: int
) -> None:
    results = Results(f"{title}, against {other.name}", "other")
    checkouts = {"logtui": HERE, "other": other.resolve()}
    sample = HERE / "sample_logs" / "pytest.log"
    starts = [
        {name: _timed(checkout, words(sample))[1] for name, checkout in checkouts.items()}
        for _ in range(_START_UPS)
    ]
    start_up = {name: min(each[name] for each in starts) for name in checkouts}
    for name, seconds in start_up.items():
        results.add("start-up, CPU s", name, seconds)
    for path in paths:
        gigabytes = path.stat().st_size / 10**9
        for _ in range(runs):
            for name, checkout in checkouts.items():
                cpu = _timed(checkout, words(path))[1] - start_up[name]
                results.add(f"{path.stem}, CPU s per GB", name, cpu / gigabytes)
    results.print()


def timed_report(path: Path, *flags: str | Path) -> tuple[float, float]:
    return _timed(HERE, (*_summary(path), *flags))


def fold_seconds(path: Path) -> float:
    """Of CPU time, start-up included."""
    return _timed(HERE, ("-c", _FOLD, path))[1]


def _summary(path: Path) -> Words:
    return "-m", "logtui", path, "--summary"


def _timed(checkout: Path, words: Words) -> tuple[float, float]:
    """Wall and CPU seconds, those of workers included. A checkout's own `.venv` is preferred."""
    python = checkout / ".venv" / "bin" / "python"
    command = [python if python.exists() else sys.executable, *words]
    environment = os.environ | {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    started, before = time.monotonic(), _cpu_of_children()
    subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started, _cpu_of_children() - before


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
