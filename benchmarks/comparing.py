"""What `--against` costs, beside folding the same two logs without comparing them."""

from pathlib import Path

from benchmarks import workloads
from benchmarks.checkouts import HERE, timed_report
from benchmarks.results import Results

_START_UPS = 3


def measure(workload: workloads.Workload, size: int, folder: Path, runs: int) -> None:
    """Each log has a failure of its own. Start-up counts once on each side."""
    results = Results(f"{workload.name}, 2 × {size // 10**6} MB", "folding both")
    new = workloads.write(workload, size, folder, failing_at=100)
    old = workloads.write(workload, size, folder)
    sample = HERE / "sample_logs" / "pytest.log"
    start_up = min(timed_report(sample)[1] for _ in range(_START_UPS))
    row = "--summary --against, CPU s"
    for _ in range(runs):
        results.add(row, "logtui", timed_report(new, "--against", old)[1])
        results.add(row, "folding both", timed_report(new)[1] + timed_report(old)[1] - start_up)
    new.unlink()
    results.print()
