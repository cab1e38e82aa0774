"""The CPU time of the whole fold: against lnav's load, and behind prefixes against without."""

from pathlib import Path

from benchmarks import workloads
from benchmarks.checkouts import fold_seconds
from benchmarks.results import Results
from benchmarks.viewers import ANY_TEXT, LNAV, Contender, running, warm

PREFIXES = {
    "a compose label": b"app-1  | ",
    "journalctl's prefix": b"Apr 12 10:00:00 oak job[811]: ",
}


def measure(paths: list[Path], viewers: list[Contender], runs: int) -> None:
    results = Results("The whole fold, CPU s")
    for path in paths:
        for _ in range(runs):
            warm(path)
            results.add(path.stem, "logtui", fold_seconds(path))
            if LNAV in viewers:
                results.add(path.stem, "lnav", _lnav_seconds(path))
    results.print()


def measure_prefixes(bare: Path, runs: int) -> None:
    results, path = Results(f"{bare.stem} behind, CPU s", "bare"), bare.with_suffix(".prefixed")
    for name, prefix in PREFIXES.items():
        with bare.open("rb") as lines, path.open("wb") as file:
            file.writelines(prefix + line for line in lines)
        for _ in range(runs):
            results.add(name, "logtui", fold_seconds(path))
            results.add(name, "bare", fold_seconds(bare))
    path.unlink()
    results.print()


def _lnav_seconds(path: Path) -> float:
    with running(LNAV, path) as terminal:
        terminal.until(ANY_TEXT)
        terminal.press(*LNAV.end)
        terminal.until(workloads.LAST_LINE)
        terminal.until_idle()
        return terminal.cpu_seconds()
