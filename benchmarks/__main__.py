"""python -m benchmarks: makes the logs, runs every viewer on them, and prints the tables."""

import argparse
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import awkward, following, startup, viewers, viewing, workloads

PARTS = ("viewing", "startup", "following", "awkward")
EVERYDAY_BYTES = 3_700_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--workloads", nargs="*", choices=workloads.GENERATED, default=list(workloads.GENERATED))
    add("--file", type=Path, help="also this log, repeated to each size; and as it is for startup")
    add("--megabytes", nargs="+", type=int, default=[10, 100, 1000])
    add("--peers", nargs="*", default=[peer.name for peer in viewers.PEERS])
    add("--runs", type=int, default=3)
    add("--awkward-count", type=int, default=1_000_000)
    add("--keep", type=Path, metavar="FOLDER", help="keep the logs here, and use them again")
    options = parser.parse_args()
    if not shutil.which("tmux"):
        parser.error("tmux is not installed")
    os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent.resolve())

    with ExitStack() as cleanup:
        folder = (
            options.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        ).resolve()
        folder.mkdir(exist_ok=True)
        installed = viewers.installed(options.peers)
        chosen = [workloads.GENERATED[name] for name in options.workloads]
        chosen += [workloads.repeating(options.file)] if options.file else []
        for megabytes in options.megabytes if "viewing" in options.parts else ():
            for workload in chosen:
                path = workloads.write(workload, megabytes * 10**6, folder)
                viewing.measure(path, installed, options.runs, ranked=workload.name == "C")
                if not options.keep:
                    path.unlink()
        if "startup" in options.parts:
            everyday = options.file or workloads.write(
                workloads.GENERATED["A"], EVERYDAY_BYTES, folder
            )
            startup.measure(everyday.resolve(), installed, options.runs)
        if "following" in options.parts:
            following.measure(folder, installed, options.runs)
        if "awkward" in options.parts:
            awkward.measure(folder, options.awkward_count)


main()
