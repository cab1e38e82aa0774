"""The hosts at fault, however the log comes to name them."""

import pytest

from tests.support import load

AGENT = "W0412 09:15:02.118000 41 torch/distributed/run.py:793] Setting OMP_NUM_THREADS to 1\n"
RAISED = (
    '{0}Traceback (most recent call last):\n{0}  File "a.py", line 1, in f\n{0}OSError: no disk\n'
)
LOGS = {
    "a task that Slurm names": (
        "0: ready\n1: ready\n"
        + RAISED.format("1: ")
        + "srun: error: oak2: task 1: Exited with exit code 1\nsrun: error: oak1: task 0: Terminated\n"
    ),
    "a node's launcher under Slurm": (
        f"0: {AGENT}1: {AGENT}"
        + RAISED.format("1: ")
        + "srun: error: oak2: task 1: Exited with exit code 1\nsrun: error: oak1: task 0: Terminated\n"
    ),
    "Slurm's OOM killer": (
        AGENT + "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0. Some of the step tasks"
        " have been OOM Killed.\nsrun: error: oak2: task 1: Out Of Memory\n"
        "srun: error: oak1: task 0: Terminated\n"
    ),
    "Slurm's daemon, by its name": (
        "slurmstepd-oak2: error: Detected 1 oom_kill event in StepId=7.0. Some of the step tasks"
        " have been OOM Killed.\n"
    ),
    "a segfault that only Slurm reports": (
        "srun: error: oak2: task 5: Segmentation fault (core dumped)\n"
        "srun: error: oak1: tasks 0-3: Terminated\n"
    ),
    "a failed node": "srun: error: Node failure on oak2\nsrun: Job step aborted\n",
    "a node that PBS lost": "=>> PBS: job killed: node 1 (oak2) requested job die, code 1099\n",
    "pdsh's label": (
        "cmd = pdsh -S -w oak1,oak2 python\noak1: ready\noak2: ready\n"
        + RAISED.format("oak2: ")
        + "pdsh@oak1: oak2: ssh exited with exit code 1\n"
    ),
    "mpirun": (
        "mpirun noticed that process rank 5 with PID 77 on node oak2 exited on signal 11"
        " (Segmentation fault).\n"
    ),
    "MPICH": (
        f"{'=' * 83}\n"
        "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   RANK 5 PID 77 RUNNING AT oak2\n"
        f"=   KILLED BY SIGNAL: 11 (Segmentation fault)\n{'=' * 83}\n"
    ),
    "PALS": "oak1 0: ready\noak2 1: ready\n"
    + RAISED.format("oak2 1: ")
    + "oak2: rank 1 exited with code 1\n",
    "a rank of a node that NCCL names": (
        "".join(f"oak{r + 1}:7:7 [0] NCCL INFO comm 0x1 rank {r} nranks 2 - Init\n" for r in (0, 1))
        + RAISED.format("[rank1]: ")
    ),
    "the only task that exited badly": (
        AGENT + RAISED.format("[rank5]: ") + "srun: error: oak2: task 1: Exited with exit code 1\n"
        "srun: error: oak1: task 0: Terminated\n"
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_the_host_at_fault(name):
    assert load(LOGS[name].encode()).outcome.failures[0].hosts == ("oak2",)
