"""The CPU time of the whole fold, against that of another checkout of logtui in the same run."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.results import Results

HERE = Path(__file__).parent.parent.resolve()
_START_UPS = 5


def measure(paths: list[Path], other: Path, runs: int) -> None:
    """Start-up is measured on a small sample, and taken off the rest."""
    results = Results(f"--summary, against {other.name}", "other")
    checkouts = {"logtui": HERE, "other": other.resolve()}
    sample = HERE / "sample_logs" / "pytest.log"
    starts = [
        {name: timed_report(sample, checkout)[1] for name, checkout in checkouts.items()}
        for _ in range(_START_UPS)
    ]
    start_up = {name: min(each[name] for each in starts) for name in checkouts}
    for name, seconds in start_up.items():
        results.add("start-up, CPU s", name, seconds)
    for path in paths:
        gigabytes = path.stat().st_size / 10**9
        for _ in range(runs):
            for name, checkout in checkouts.items():
                cpu = timed_report(path, checkout)[1] - start_up[name]
                results.add(f"{path.stem}, CPU s per GB", name, cpu / gigabytes)
    results.print()


def timed_report(path: Path, checkout: Path = HERE, *flags: str | Path) -> tuple[float, float]:
    """Wall and CPU seconds, those of workers included. A checkout's own `.venv` is preferred."""
    python = checkout / ".venv" / "bin" / "python"
    command = [python if python.exists() else sys.executable, "-m", "logtui", path, "--summary"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    started, before = time.monotonic(), _cpu_of_children()
    subprocess.run(
        [*command, *flags], cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True
    )
    return time.monotonic() - started, _cpu_of_children() - before


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
