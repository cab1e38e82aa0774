"""Each signature's sample, its other wordings, and look-alikes. All are written in the formats."""

import pytest

from logtui.diagnosis.ranks.wording import name_ranks
from logtui.parsers.errors.signatures.faults import DEATHS
from logtui.parsers.errors.signatures.matching import (
    MAX_LISTED,
    SIGNATURES,
    has_a_marker,
    numbers,
    read,
)

LINES = {
    "out-of-memory": [
        "RuntimeError: [enforce fail at alloc_cpu.cpp:9] err == 0. DefaultCPUAllocator: can't allocate memory",
        "MemoryError",
    ],
    "crash": [
        " 40%|####      | 4/10 [00:04<00:06,  1.00it/s]Segmentation fault (core dumped)",
    ],
    "absent": [
        "Culprit rank 22; Error type: COLLECTIVE_STATE_MISMATCH",
        "- To our best knowledge, ranks [4] are the lagging ranks that caused this timeout.",
    ],
    "launch": [
        "Attempting to start training worker group of size 2 with the following resources",
    ],
    "teardown": [
        "srun: Terminating StepId=7.0",
    ],
    "launcher": [
        "torch.multiprocessing.spawn.ProcessRaisedException:",
    ],
    "relayed": [
        "RuntimeError: Thread 1 exited with exception:",
    ],
    "worker-exit": [
        "   Process name: [prterun-elm1-70@1,6]",
    ],
    "mpi-abort": [
        "MPI_ABORT was invoked on rank 6 in communicator MPI_COMM_WORLD",
        "MPICH ERROR [Rank 6] [job id 7.0]",
    ],
    "timeout": [
        "[Rank 2] Work WorkNCCL(SeqNum=4, OpType=REDUCE) timed out in blocking wait.",
    ],
    "store-timeout": [
        "DistNetworkError: The client socket has timed out after 900ms while trying to connect to (elm1, 9).",
    ],
    "connection-closed": [
        "RuntimeError: [gloo/transport/tcp/pair.cc:1] Read error [192.0.2.1]:9: Connection reset by peer",
        "NCCL WARN socketStartConnect: Connect to 192.0.2.1<9> failed : Software caused connection abort",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("kind", "line"), [(k, line) for k in LINES for line in LINES[k]])
def test_a_line_is_known_for_what_it_is(kind, line):
    assert read(line).signature.kind == kind


def test_every_row_is_the_one_that_its_sample_gets():
    assert [row.sample for row in SIGNATURES if read(row.sample).signature is not row] == []
    assert all(read(row.sample).meaning is row for row in DEATHS.values())


def test_the_quick_pass_lets_every_signature_through():
    assert all(has_a_marker(f"é {marker}") for row in SIGNATURES for marker in row.markers)
    assert not has_a_marker("assert 14 == 17")


@pytest.mark.parametrize(
    "line",
    [
        '    raise RuntimeError("CUDA out of memory")',
        '    if "CUDA out of memory" in str(error):',
        "+ grep -c 'DUE TO TIME LIMIT' job.out",
        "    raise ChildFailedError(",
        "Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.",
        "Floating point exception trapping enabled",
        "Aborted connections: 0",
        "Killed 3 stale workers",
        "mm_posix.c:1  UCX  ERROR shm_unlink(/ucx_1) failed: No such file or directory",
        "slurmstepd: error: couldn't chdir to `/data': No such file or directory",
        "Detected 0 oom_kill events",
        "Process 1 exit with status code 0.",
        "Process 1 terminated with exit code 75, terminating remaining processes.",
        "[c10d] The server socket has failed to bind to [::]:9 (errno: 98 - Address already in use).",
        '"OOMKilled": false,',
    ],
)
def test_a_look_alike_is_no_signature(line):
    assert read(line) is None


@pytest.mark.parametrize(
    ("line", "ranks", "signal"),
    [
        ("Process 6 exit with status code 137.", (6,), 9),
        ("pdsh@elm1: elm2: ssh exited with exit code 247", (), 9),
        ("Exception: process 6 terminated with signal SIGBUS", (6,), 7),
        ("Abort(2) on node 6 (rank 0 in comm 16): application called MPI_Abort", (6,), None),
        ("['python', 'fit.py', '--local_rank=7'] exits with return code = -11", (), 11),
        ("[Rank 0]: Ranks 2, 5 failed to pass monitoredBarrier in 900 ms", (2, 5), None),
    ],
)
def test_ranks_and_signals_are_mined(line, ranks, signal):
    assert (read(line).ranks, read(line).signal) == (ranks, signal)


def test_a_huge_range_of_tasks_is_cut_short():
    assert numbers("4-6,9") == (4, 5, 6, 9)
    assert len(numbers("0-9999999,0-9999999")) == MAX_LISTED


def test_ranks_are_named_in_runs():
    assert name_ranks([2]) == "rank 2"
    assert name_ranks([3, 0, 1]) == "ranks 0, 1 and 3"
    assert name_ranks([*range(11), *range(12, 16)]) == "ranks 0-10 and 12-15"
    assert name_ranks(range(0, 20, 2)) == "ranks 0, 2, 4, 6, 8, 10 and 4 more"
