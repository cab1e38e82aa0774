"""Record the torchrun logs in sample_logs/ by running small jobs on CPU, over loopback.

logtui does not depend on torch, so run this with a Python that has it:

    python scripts/record_distributed.py [raise] [hang] [mismatch] [nan] [slow]
"""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
SAMPLE_LOGS = SCRIPTS.parent / "sample_logs"

# For each fault: the sample's name, torchrun's options, the job, and the environment.
RECORDINGS = {
    # The agent looks at its workers so rarely that it finds several dead, and blames the lowest.
    "raise": (
        "torchrun-16-ranks.log",
        "--nproc-per-node 16 --monitor-interval 30",
        "faulty_job.py raise 11",
        {},
    ),
    "hang": (
        "torchrun-hang.log",
        "--nproc-per-node 4 --monitor-interval 5",
        "faulty_job.py hang 2 --timeout 10",
        {},
    ),
    "mismatch": (
        "torchrun-mismatch.log",
        "--nproc-per-node 4 --monitor-interval 5",
        "faulty_job.py mismatch 3",
        {"TORCH_DISTRIBUTED_DEBUG": "DETAIL"},
    ),
    "nan": ("torchrun-nan.log", "--nproc-per-node 4", "training_job.py nan 3", {}),
    # A folder: each rank writes a log of its own.
    "slow": ("per-rank", "--nproc-per-node 4", "training_job.py slow 2", {}),
}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def neutral(log: str) -> str:
    """The log without this machine's paths and name."""
    log = log.replace(str(SCRIPTS), "/srv/job").replace(sys.prefix, "/opt/env")
    log = log.replace(sys.base_prefix + "/lib/", "/usr/lib/")
    return re.sub(r"(?m)^(  host +: ).*", r"\1node1", log)


def record(fault: str) -> None:
    name, launcher, job, environment = RECORDINGS[fault]
    command = [
        str(Path(sys.executable).with_name("torchrun")),
        *f"{launcher} --tee 3 --master-addr 127.0.0.1 --master-port {free_port()}".split(),
        *job.split(),
    ]
    sample = SAMPLE_LOGS / name
    if not sample.suffix:
        sample.mkdir(exist_ok=True)
        command += ["--folder", str(sample)]
    run = subprocess.run(
        command,
        cwd=SCRIPTS,
        env=os.environ | environment | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    if sample.suffix:
        sample.write_text(neutral(run.stdout), encoding="utf-8")


if __name__ == "__main__":
    for fault in sys.argv[1:] or RECORDINGS:
        record(fault)
