"""python -m benchmarks: makes the logs, runs every viewer on them, and prints the tables."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from benchmarks import (
    awkward,
    big_jobs,
    cause,
    checkouts,
    comparing,
    folding,
    following,
    going_to,
    overview,
    padded,
    startup,
    viewers,
    viewing,
    whole_run,
    workloads,
)

EVERYDAY_BYTES, EVERYDAY_TESTS = 3_700_000, 1200


class Bench:
    """What the parts share."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder, self.runs = options, folder, options.runs
        self.viewers = viewers.installed(options.peers)
        self.sizes = [megabytes * 10**6 for megabytes in options.megabytes]
        self.workloads = [workloads.GENERATED[name] for name in options.workloads]
        self.workloads += [workloads.repeating(options.file)] if options.file else []


def _viewing(bench: Bench) -> None:
    for size in bench.sizes:
        for workload in bench.workloads:
            path = workloads.write(workload, size, bench.folder)
            viewing.measure(path, bench.viewers, bench.runs, ranked=workload.name == "C")
            if not bench.options.keep:
                path.unlink()


def _cause(bench: Bench) -> None:
    for workload in bench.workloads:
        cause.measure(workload, max(bench.sizes), bench.folder, bench.viewers, bench.runs)


def _run(bench: Bench) -> None:
    run = workloads.write_run(max(bench.sizes), bench.folder)
    whole_run.measure(run, bench.viewers, bench.runs)


def _against(bench: Bench) -> None:
    for workload in bench.workloads:
        comparing.measure(workload, max(bench.sizes), bench.folder, bench.runs)


def _startup(bench: Bench) -> None:
    generated = workloads.GENERATED["A"]
    everyday = bench.options.file or workloads.write(generated, EVERYDAY_BYTES, bench.folder)
    if not bench.options.file:
        os.utime(everyday, (0, 0))  # as a finished job's
    tests = workloads.write_tests(EVERYDAY_TESTS, bench.folder)
    startup.measure(everyday.resolve(), tests, bench.viewers, bench.runs)


def _fold(bench: Bench) -> None:
    paths = [workloads.write(each, max(bench.sizes), bench.folder) for each in bench.workloads]
    folding.measure(paths, bench.viewers, bench.runs)
    bare = workloads.write(workloads.GENERATED["A"], max(bench.sizes), bench.folder)
    folding.measure_prefixes(bare, bench.runs)


def _checkout(bench: Bench) -> None:
    if other := bench.options.against_checkout:
        paths = [workloads.write(each, max(bench.sizes), bench.folder) for each in bench.workloads]
        checkouts.measure(paths, other, bench.runs)


def _padded(bench: Bench) -> None:
    if logs := bench.options.pad:
        padded.measure(logs, bench.options.padding, max(bench.sizes))


PARTS: dict[str, Callable[[Bench], None]] = {
    "viewing": _viewing,
    "cause": _cause,
    "fold": _fold,
    "run": _run,
    "against": _against,
    "overview": lambda bench: overview.measure(max(bench.sizes), bench.folder, bench.runs),
    "startup": _startup,
    "following": lambda bench: following.measure(bench.folder, bench.viewers, bench.runs),
    "going-to": lambda bench: going_to.measure(bench.folder, bench.runs),
    "big-jobs": lambda bench: big_jobs.measure(bench.folder, bench.runs),
    "awkward": lambda bench: awkward.measure(bench.folder, bench.options.awkward_count),
    "checkout": _checkout,
    "padded": _padded,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    add("--workloads", nargs="*", choices=workloads.GENERATED, default=list(workloads.GENERATED))
    add("--file", type=Path, help="also this log, repeated to each size; and as it is for startup")
    sizes = "viewing takes each of them, and the other parts the largest"
    add("--megabytes", nargs="+", type=int, default=[10, 100, 1000], help=sizes)
    add("--peers", nargs="*", default=[peer.name for peer in viewers.PEERS])
    add("--runs", type=int, default=3)
    add("--awkward-count", type=int, default=1_000_000)
    add("--against-checkout", type=Path, metavar="FOLDER", help="the logtui for the checkout part")
    add("--pad", nargs="+", type=Path, metavar="LOG", help="the logs for the padded part")
    add(
        "--padding", type=Path, metavar="FILE", help="pad with this, and not with A's passing tests"
    )
    add("--keep", type=Path, metavar="FOLDER", help="keep the logs here, and use them again")
    options = parser.parse_args()
    if not shutil.which("tmux"):
        parser.error("tmux is not installed")
    os.environ["PYTHONPATH"] = str(checkouts.HERE)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile all of logtui

    with ExitStack() as cleanup:
        folder = options.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        bench = Bench(options, folder.resolve())
        for part in options.parts:
            PARTS[part](bench)


main()
