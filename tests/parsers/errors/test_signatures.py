"""Every signature, on a line written in its tool's format, and the lines that only look like one."""

import pytest

from logtui.diagnosis.ranks.wording import name_ranks
from logtui.parsers.errors.signatures.matching import MAX_LISTED, SIGNATURES, numbers, read

LINES = {
    "garbage-size": ["torch.OutOfMemoryError: CUDA out of memory. Tried to allocate more than 1EB memory."],
    "out-of-memory": [
        "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 3.00 GiB.",
        "alloc.h:90 NCCL WARN Cuda failure 2 'out of memory'",
        "ValueError: Free memory on device (1.2/80.0 GiB) on startup is less than desired GPU memory utilization",
        "RuntimeError: [enforce fail at alloc_cpu.cpp:9] err == 0. DefaultCPUAllocator: can't allocate memory",
        "terminate called after throwing an instance of 'std::bad_alloc'",
        "MemoryError",
    ],
    "oom-kill": [
        "=>> PBS: job killed: mem 9gb exceeded limit 8gb",
        "slurmstepd: error: Detected 2 oom-kill event(s) in StepId=7.0 cgroup.",
        "      Reason:       OOMKilled",
        "srun: error: elm3: task 5: Out Of Memory",
    ],
    "shared-memory": ["NCCL WARN Error while creating shared memory segment /dev/shm/nccl-a1 (size 9)"],
    "device-assert": [
        "Loss.cu:9: forward: block: [0,0,0], thread: [7,0,0] Assertion `t < classes` failed.",
        "RuntimeError: CUDA error: device-side assert triggered",
    ],
    "hardware": ["*** JOB 7 ON elm1 UNCORRECTABLE MEMORY ERROR AT 2026-01-02T03:04:05 ***", "RuntimeError: CUDA error: uncorrectable ECC error encountered"],
    "device-error": [
        "Process group watchdog thread terminated with exception: CUDA error: an illegal memory access was encountered",
        "init.cc:4 NCCL WARN Cuda failure 'invalid argument'",
        "RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm`",
    ],
    "device-setup": ["init.cc:7 NCCL WARN Duplicate GPU detected : rank 1 and rank 0 both on CUDA device 3000"],
    "crash": [
        "Caught signal 7 (Bus error: nonexistent physical address)",
        "Signal: Floating point exception (8)",
        "Fatal Python error: Segmentation fault",
        "Program received signal SIGSEGV: Segmentation fault - invalid memory reference.",
        "RuntimeError: DataLoader worker (pid 88) is killed by signal: Bus error.",
        "run.sh: line 4:   311 Killed                  python fit.py",
        " 40%|####      | 4/10 [00:04<00:06,  1.00it/s]Segmentation fault (core dumped)",
    ],
    "segfault": ["*** SIGSEGV received at time=1700000000 on cpu 3 ***"],
    "collective-mismatch": ["RuntimeError: Detected mismatch between collectives on ranks. Rank 1 is"],
    "size-mismatch": ["  what():  [enforce fail at pair.cc:4] op.preamble.length <= op.nbytes. 64 vs 8"],
    "model-mismatch": ["RuntimeError: DDP expects same model across all ranks, but Rank 0 has 9 params, while rank 1 has inconsistent 7 params."],
    "barrier": ["[Rank 0]: Ranks 2, 5 failed to pass monitoredBarrier in 900 ms"],
    "absent": ["Culprit rank 22; Error type: SIZE_OR_SYNTAX_MISMATCH"],
    "stall": ["Missing ranks:"],
    "bad-result": ["RuntimeError: Rank 9, node elm1, device 1, iteration 40: Unexpected result nan"],
    "aborted": ["[PG ID 0 Rank 2] Terminating the process after attempting to dump debug info, due to a hang."],
    "flushed": ["NCCL WARN NET/IB: Got completion from peer 192.0.2.1<9> with status=5 opcode=0"],
    "network-error": [
        "NCCL WARN NET/IB: Got completion from peer 192.0.2.1<9> with status=12 opcode=0 vendor err 129",
        "NCCL WARN Call to ibv_reg_mr failed",
        "ud_ep.c:20  UCX  ERROR no usable device",
    ],
    "address-in-use": ["torch.distributed.DistNetworkError: The server socket has failed to listen on any local network address. name: EADDRINUSE"],
    "node-failure": ["srun: error: Node failure on elm2"],
    "time-limit": ["[2026-01-02T03:04:05] error: *** JOB 7 ON elm1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***"],
    "preempted": ["slurmstepd: error: *** JOB 7 ON elm1 CANCELLED AT 2026-01-02T03:04:05 DUE TO PREEMPTION ***"],
    "cancelled": ["slurmstepd: error: *** JOB 7 ON elm1 CANCELLED AT 2026-01-02T03:04:05 ***"],
    "resource-limit": ["TERM_THREADLIMIT: job killed after reaching its limit."],
    "job-state": [
        "*** STEP 7.0 STEPD TERMINATED ON elm1 AT 2026-01-02T03:04:05 DUE TO JOB NOT ENDING WITH SIGNALS ***",
        "JobState=FAILED Reason=NonZeroExitCode",
        "Subject: Job 7[2]: <fit[1-4]> in cluster <grove> Exited",
        "   Exit Status:        3",
        "Job 'raysubmit_7' failed",
    ],
    "output-follows": ["The output (if any) follows:"],
    "succeeded": [
        "[default] worker group successfully finished. Waiting 300 seconds",
        "[INFO] [launch.py:9:main] Process 77 exits successfully.",
        "State: COMPLETED (exit code 0)",
        "Subject: Job 7: <fit> in cluster <grove> Done",
        "Exit_status=0",
        "Job 'raysubmit_7' succeeded",
    ],
    "interrupted": ["KeyboardInterrupt"],
    "stopped": ["Received Signals.SIGHUP death signal, shutting down workers"],
    "launch": [
        "Setting OMP_NUM_THREADS environment variable for each process to be 1",
        "[default] Worker group FAILED. 2/3 attempts left; will restart worker group",
        "[INFO] [launch.py:1:main] dist_world_size=8",
    ],
    "teardown": [
        "Sending process 77 closing signal SIGTERM",
        "srun: Terminating StepId=7.0",
        "[INFO] [launch.py:3:sigkill_handler] Killing subprocess 77",
        "slurmstepd: error: *** STEP 7.0 ON elm1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TASK FAILURE ***",
        "Set the environment variable HYDRA_FULL_ERROR=1 for more.",
    ],
    "forced": ["Unable to shutdown process 77 via 15, forcefully exiting via 9"],
    "first-exit": ["failed (exitcode: 2) local_rank: 1 (pid: 77) of binary: python"],
    "launcher": [
        "torch.distributed.elastic.multiprocessing.errors.ChildFailedError:",
        "torch.multiprocessing.spawn.ProcessRaisedException:",
        "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",
        "RuntimeError: Horovod detected that one or more processes exited with non-zero status",
    ],
    "relayed": [
        "  traceback : Traceback (most recent call last):",
        "-- Process 6 terminated with the following error:",
        "RuntimeError: Process 6 exited with error code 10 and exception:",
        "RuntimeError: Thread 1 exited with exception:",
        "ray.exceptions.RayTaskError(KeyError): ray::fit() (pid=5, ip=192.0.2.1)",
    ],
    "worker-exit": [
        "Exited with exit code 3.",
        "elm1.example.org: shepherd died from signal 15",
        "  exitcode  : 2 (pid: 77)",
        "torch.multiprocessing.spawn.ProcessExitedException: process 6 terminated with exit code 2",
        "Expected exit code 0 but got -6 for pid: 77",
        "Process 6 terminated with exit code -6, terminating remaining processes.",
        "prterun noticed that process rank 6 with PID 77 on node elm1 exited on",
        "  Process name: [[70,1],6]",
        "   Process name: [prterun-elm1-70@1,6]",
        "mpirun has exited due to process rank 6 with PID 77 on",
        "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Hangup (signal 1)",
        "elm1: rank 6 exited with code 2",
        "=   KILLED BY SIGNAL: 6 (Aborted)",
        "Detected failure from Rank 6 in: test_sum",
        "srun: error: elm1: tasks 4-6,9: Exited with exit code 2",
        "['python', 'fit.py', '--local_rank=7'] exits with return code = 2",
        "pdsh@elm1: elm2: ssh exited with exit code 2",
        "Process 6 exit with status code 2.",
        "flux-job: task(s) exited with exit code 2",
        "command terminated with exit code 2",
        "Child process with PID 77 terminated with code 2.",
        "Worker VllmWorkerProcess pid 77 died, exit code: 2",
    ],
    "mpi-abort": [
        "MPI_ABORT was invoked on rank 6 in communicator MPI_COMM_WORLD",
        "Abort(2) on node 6 (rank 0 in comm 16): application called MPI_Abort(COMM, 2) - process 0",
        "MPICH ERROR [Rank 6] [job id 7.0]",
    ],
    "daemon-lost": ["PRTE has lost communication with a remote daemon."],
    "mpi-error": ["Fatal error in PMPI_Wait: Other MPI error, error stack:", "*** An error occurred in MPI_Bcast"],
    "not-started": ["srun: error: Unable to create step for job 7: More processors requested than permitted"],
    "worker-died": [
        "Worker proc VllmWorker-3 died unexpectedly, shutting down executor.",
        "ray.exceptions.ActorDiedError: The actor died.",
    ],
    "passed-on": ["RuntimeError: Engine core initialization failed. See root cause above."],
    "timeout": ["[Rank 2] Work WorkNCCL(SeqNum=4, OpType=REDUCE) timed out in blocking wait.", 
        "RuntimeError: DDP expects same model across all ranks, but Rank 0 has 9 params, while rank 1 has inconsistent 0 params.",
        "RuntimeError: Process 0 terminated or timed out after 300.1 seconds",
        "[Rank 6] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)",
        "RuntimeError: Timed out waiting 900ms for send operation to complete",
        "Rank 0 timed out in monitoredBarrier after 900 ms.",
    ],
    "stuck": ["ProcessGroupNCCL's watchdog got stuck for 480 seconds without making progress"],
    "waited": ["Rank 6 successfully reached monitoredBarrier, but received errors"],
    "store-timeout": [
        "[6] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via c10d key-value store",
        "DistStoreError: Timed out after 61 seconds waiting for clients. 6/8 clients joined.",
        "DistNetworkError: The client socket has timed out after 900ms while trying to connect to (elm1, 9).",
    ],
    "work-count": ["Last enqueued NCCL work: 8, last completed NCCL work: 8."],
    "connection-closed": [
        "RuntimeError: [gloo/transport/tcp/pair.cc:1] Read error [192.0.2.1]:9: Connection reset by peer",
        "NCCL WARN socketProgress: Connection closed by remote peer elm2<9>",
        "NCCL WARN socketStartConnect: Connect to 192.0.2.1<9> failed : Software caused connection abort",
        "[c10d] recvValue failed on SocketImpl(fd=9): Connection reset by peer",
        "ConnectionResetError: [Errno 104] Connection reset by peer",
    ],
    "nccl-error": ["torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:1, unhandled system error", "elm1: Test NCCL failure common.cu:9 'internal error'"],
    "exception": [
        "  what():  vector::_M_range_check",
        "subprocess.CalledProcessError: Command '['/usr/bin/python', 'fit.py']' returned non-zero exit status 2.",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("kind", "line"), [(k, line) for k in LINES for line in LINES[k]])
def test_a_line_is_known_for_what_it_is(kind, line):
    assert read(line).signature.kind == kind


def test_every_signature_has_a_line_above():
    reached = {id(read(line).signature) for lines in LINES.values() for line in lines}
    assert [row.markers for row in SIGNATURES if id(row) not in reached] == []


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
