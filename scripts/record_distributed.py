"""Record the torchrun logs of sample_logs/ and tests/data/ by running small jobs on CPU.

logtui does not depend on torch, so run this with a Python that has it. torchrun's store listens on
every interface, so give it a network of its own:

    unshare -rn sh -c 'ip link set lo up; python scripts/record_distributed.py [NAME...]'
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
SAMPLES = SCRIPTS.parent / "sample_logs"
TEST_DATA = SCRIPTS.parent / "tests" / "data" / "torchrun"

# For each fault: the recording, torchrun's options, the job, and the environment.
RECORDINGS = {
    # The agent looks at its workers so rarely that it finds several dead, and blames the lowest.
    "raise": (
        SAMPLES / "torchrun-16-ranks.log",
        "--nproc-per-node 16 --monitor-interval 30",
        "faulty_job.py raise 11",
        {},
    ),
    "hang": (
        SAMPLES / "torchrun-hang.log",
        "--nproc-per-node 4 --monitor-interval 5",
        "faulty_job.py hang 2 --timeout 10",
        {},
    ),
    "mismatch": (
        SAMPLES / "torchrun-mismatch.log",
        "--nproc-per-node 4 --monitor-interval 5",
        "faulty_job.py mismatch 3",
        {"TORCH_DISTRIBUTED_DEBUG": "DETAIL"},
    ),
    "nan": (SAMPLES / "torchrun-nan.log", "--nproc-per-node 4", "training_job.py nan 3", {}),
    # A folder: each rank writes a log of its own.
    "slow": (SAMPLES / "per-rank", "--nproc-per-node 4", "training_job.py slow 2", {}),
    "restarts": (
        SAMPLES / "torchrun-restarts.log",
        "--nproc-per-node 2 --max-restarts 2",
        "restarting_job.py raise:1 kill:1 bug:0",
        {},
    ),
    "recovers": (
        TEST_DATA / "recovers.log",
        "--nproc-per-node 2 --max-restarts 2",
        "restarting_job.py raise:1",
        {},
    ),
    # At this level the agent announces each restart, and the success.
    "recovers-verbose": (
        TEST_DATA / "recovers-verbose.log",
        "--nproc-per-node 2 --max-restarts 2",
        "restarting_job.py raise:1",
        {"TORCH_LOGS": "torch.distributed.elastic"},
    ),
}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def neutral(log: str, temporary: str) -> str:
    """The log without this machine's paths and name."""
    log = log.replace(str(SCRIPTS), "/srv/job").replace(sys.prefix, "/opt/env")
    log = log.replace(temporary, "/tmp")
    log = log.replace(sys.base_prefix + "/lib/", "/usr/lib/")
    return re.sub(r"(?m)^(  host +: ).*", r"\1node1", log)


def record(fault: str, temporary: str) -> None:
    sample, launcher, job, environment = RECORDINGS[fault]
    command = [
        str(Path(sys.executable).with_name("torchrun")),
        *f"{launcher} --tee 3 --master-addr 127.0.0.1 --master-port {free_port()}".split(),
        *job.split(),
    ]
    settings = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "TMPDIR": temporary}
    if not sample.suffix:
        sample.mkdir(exist_ok=True)
        command += ["--folder", str(sample)]
    run = subprocess.run(
        command,
        cwd=SCRIPTS,
        env=os.environ | environment | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    if sample.suffix:
        sample.write_text(neutral(run.stdout, temporary), encoding="utf-8")


if __name__ == "__main__":
    for fault in sys.argv[1:] or RECORDINGS:
        with tempfile.TemporaryDirectory() as folder:
            record(fault, folder)
