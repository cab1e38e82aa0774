"""What the overview of a distributed job costs, and how soon its per-rank files are merged."""

import random
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks import workloads
from benchmarks.results import Results
from logtui.loading.log import Log
from logtui.model.slicing import Sliced
from logtui.query.cluster.facts import facts_of
from logtui.query.times.time_order import TimeOrder
from logtui.sources.opening import open_inputs

_SCREEN_ROWS = 50
_STEP_SECONDS = 2


def measure(size: int, folder: Path, runs: int) -> None:
    """In this process, so that each stage has its own time. The fold is the peer."""
    one_file = workloads.write(workloads.GENERATED["C"], size, folder)
    per_rank = _write_per_rank(size, folder)
    results = Results(f"{one_file.stem}, CPU s", "the stage before")
    for _ in range(runs):
        _overview(one_file, results)
        _merging(per_rank, results)
    results.print()


def _overview(path: Path, results: Results) -> None:
    with closing(open_inputs([str(path)])) as inputs:
        log = Log(inputs)
        _add(results, "the overview, after the fold", _cpu(log.load), _cpu(lambda: facts_of(log)))
        assert len(facts_of(log).hosts) == workloads.RANKS // 8, log.notices


def _merging(folder: Path, results: Results) -> None:
    with closing(open_inputs([str(folder)])) as inputs:
        log = Log(inputs)
        order = TimeOrder(log.lines)
        work = Sliced(order.update)

        def index() -> None:
            inputs.block()
            log.poll()
            while not log.indexed:
                log.index()

        def first_screen() -> None:
            while len(order.order) < _SCREEN_ROWS:
                work.resume(0.01)

        indexing, first = _cpu(index), _cpu(first_screen)
        whole = first + _cpu(lambda: order.done or work.resume(float("inf")))
        files = f"--by-time over {workloads.RANKS:,} files"
        _add(results, f"{files}: first screen, after indexing", indexing, first)
        _add(results, f"{files}: all lines, after indexing", indexing, whole)


def _add(results: Results, measure: str, before: float, seconds: float) -> None:
    results.add(measure, "logtui", seconds)
    results.add(measure, "the stage before", before)


def _cpu(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _write_per_rank(size: int, folder: Path) -> Path:
    """Every rank prints every step, each at its own millisecond, so all the files interleave."""
    logs = folder / f"per-rank-{size // 10**6}MB"
    if logs.exists():
        return logs
    logs.mkdir()
    lines: list[str] = []
    rng, length = random.Random(3), 0
    while length < size // workloads.RANKS:
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1.77e9 + _STEP_SECONDS * len(lines)))
        lines.append(
            f"{stamp},??? INFO step {len(lines)} loss {rng.random():.4f} lr 3.0e-04"
            f" grad_norm {rng.random():.3f}\n"
        )
        length += len(lines[-1])
    text = "".join(lines)
    for rank in range(workloads.RANKS):
        (logs / f"rank{rank}.log").write_text(text.replace("???", f"{rng.randrange(1000):03}"))
    return logs
