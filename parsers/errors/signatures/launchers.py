"""The signatures of what launchers say about their workers.

A launcher names the worker that it noticed first, which need not be the one that failed first. So
these lines prove that the job failed, and give ranks, pids and signals, but are causes only where
they report a crash that no process reported itself.
"""

from dataclasses import replace
from functools import partial

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import Tier, either, exited, note, symptom, wrapper

_mpi_abort = partial(wrapper, kinds.MPI_ABORT, tier=Tier.PRECISE, fatal=True)
_gave_up = partial(wrapper, kinds.LAUNCHER, tier=Tier.WEAK, fatal=True)

# fmt: off
TORCH = (
    note(kinds.LAUNCH, "Setting OMP_NUM_THREADS environment variable for each process to be 1",
        "Setting OMP_NUM_THREADS environment"),
    note(kinds.RESTART, "Worker group FAILED. 2/3 attempts left; will restart worker group",
        "will restart worker group", restarts=True),
    note(kinds.TEARDOWN, "Sending process 77 closing signal SIGTERM",
        "(?:Sending|Terminating) process <pid> (?:`closing signal SIG`|`via signal SIGTERM`)"),
    note(kinds.FORCED, "Unable to shutdown process 77 via 15, forcefully exiting via 9",
        r"Unable to shutdown process <pid> via \S++ `forcefully exiting via`"),
    wrapper(kinds.FIRST_EXIT, "failed (exitcode: 2) local_rank: 1 (pid: 77) of binary: python",
        r"`failed (exitcode: `<code>\) local_rank: \d{1,5} \(pid: <pid>\)", fatal=True),
    _gave_up("elastic.multiprocessing.errors.ChildFailedError:",
        "ChildFailedError:", "ProcessRaisedException:"),
    exited("  exitcode  : 2 (pid: 77)", r"\bexitcode +: <code>` (pid: `<pid>\)"),
    # With `@record`, a row of the table holds its worker's traceback.
    note(kinds.RELAYED, "traceback : Traceback (most recent call last):", "traceback : Traceback"),
    wrapper(kinds.RELAYED, "-- Process 6 terminated with the following error:",
        "-- Process <rank> `terminated with the following error`", fatal=True),
    exited("ProcessExitedException: process 6 terminated with exit code 2", "Exception: process "
        "<rank> (?:`terminated with signal `<signal>|`terminated with exit code` <code>)"),
    note(kinds.SUCCEEDED, "[default] worker group successfully finished. Waiting 300 seconds",
        "] worker group successfully finished"),
)

# MultiProcessTestCase. Its test's status is the proof, and exit codes other than 10 may be skips.
TESTS = (
    wrapper(kinds.RELAYED, "RuntimeError: Process 6 exited with error code 10 and exception:",
        "(?:Process|Thread) <rank> (?:`exited with error code `|`exited with exception`)"),
    wrapper(kinds.WORKER_EXIT, "Expected exit code 0 but got -6 for pid: 77",
        "Expected (?:zero exit code|exit code 0) but got (?=-)<code>` for pid: `<pid>"),
    wrapper(kinds.WORKER_EXIT, "Process 6 terminated with exit code -6, terminating remaining",
        "Process <rank> terminated with exit code (?=-)<code>, `terminating remaining`"),
    wrapper(kinds.WORKER_EXIT, "Detected failure from Rank 6 in: test_sum",
        "`Detected failure from Rank `<rank> in: "),
    symptom(kinds.TIMEOUT, "RuntimeError: Process 0 terminated or timed out after 300.1 seconds",
        "terminated or timed out after", tier=Tier.VAGUE,
        evidence="the process named is only the first one that was still alive"),
)

MPI = (
    exited("prterun noticed that process rank 6 with PID 77 on node elm1 exited on",
        "`noticed that process rank` <rank> with PID .{1,200}? exited on(?: signal <signal>)?"),
    exited("  Process name: [[70,1],6]",
        r"(?:`Process name: [[`\d{1,9},\d{1,9}\]|`Process name: [prterun`\S{1,200}),<rank>\]"),
    exited("mpirun has exited due to process rank 6 on", "`has exited due to process rank` <rank>"),
    # MPICH's "node" is the world rank.
    _mpi_abort("Abort(2) on node 6 (rank 0 in comm 16): application called MPI_Abort(COMM, 2)",
        r"(?:`MPI_ABORT was invoked` on rank |Abort\(\d{1,10}`) on node `|`MPICH ERROR [Rank `)"
        "<rank>"),
    either(kinds.MPI_ERROR, "*** An error occurred in MPI_Bcast", "*** An error occurred in MPI_",
        tier=Tier.VAGUE, evidence="an MPI call failed", fatal=True),
    _gave_up("=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",
        "terminated normally, but ", "more processes exited with non-zero status, thus",
        "BAD TERMINATION OF ONE OF YOUR", "mpirun was unable to", "ORTE was unable to",
        "prterun was unable to", "mpiexec was unable to", "There are not enough slots available"),
    either("daemon-lost", "PRTE has lost communication with a remote daemon.",
        "has lost communication with a remote daemon", "daemon has unexpectedly failed after",
        evidence="a node died or cannot be reached", transient=True, fatal=True),
    exited("=   KILLED BY SIGNAL: 6 (Aborted)",
        "^= ++(?:`KILLED BY SIGNAL: `<signal>|`EXIT STATUS: `(?!0)<code>)"),
    exited("YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Hangup (signal 1)",
        r"`WITH THE EXIT STRING: `.{1,40}\(signal <signal>\)"),
    exited("elm1: rank 6 exited with code 2",
        r"\S: rank <rank>(?:` died from signal `<signal>|` exited with code `(?!0)<code>)"),
)

FRAMEWORKS = (
    note(kinds.LAUNCH, "[INFO] [launch.py:1:main] dist_world_size=8",
        "] dist_world_size=", "vLLM API server version", "Attempting to start training worker"),
    note(kinds.SUCCEEDED, "[INFO] [launch.py:9:main] Process 77 exits successfully.",
        r"\] Process <pid>` exits successfully.`"),
    note(kinds.TEARDOWN, "[INFO] [launch.py:3] Killing subprocess 77", "] Killing subprocess "),
    # The `--local_rank` on this line is that of the last worker started, whichever one died.
    exited("['--local_rank=7'] exits with return code = 2", "`exits with return code = `<code>"),
    exited("pdsh@elm1: elm2: ssh exited with exit code 2",
        "(?:: <host>: )?`ssh exited with exit code `<code>"),
    exited("Process 6 exit with status code 2.",
        "Process <rank>` exit with status code `(?!0)<code>"),
    _gave_up("RuntimeError: Horovod detected that one or more processes exited with non-zero",
        "Horovod has been shut down", "Horovod detected that one or more"),
    exited("Child process with PID 77 terminated with code 2.",
        r"(?:\[rank: <rank>\] )?`Child process with PID `<pid> terminated with code <code>"),
    either(kinds.WORKER_DIED, "Worker proc VllmWorker-3 died unexpectedly, shutting down executor.",
        "(?:Worker proc VllmWorker-|Rank )<rank> (?:`died unexpectedly`|`scheduler is dead`)",
        evidence="no reason was found", fatal=True),
    exited("Worker VllmWorkerProcess pid 77 died, exit code: 2",
        "`VllmWorkerProcess pid `<pid> died, exit code: <code>"),
    note(kinds.SHUTDOWN, "[shutdown] EngineCore: trigger received signal=SIGTERM",
        "EngineCore: trigger received signal="),
    wrapper(kinds.WORKER_DIED, "ray.exceptions.ActorDiedError: The actor died.",
        "ActorDiedError: ", "RayActorError: ", "WorkerCrashedError: ",
        tier=Tier.USUAL, evidence="Ray lists the same possible reasons for every death"),
    wrapper(kinds.PASSED_ON, "RuntimeError: Initialization failed. See root cause above",
        "See root cause above", r"`See stack trace `(?:\(above\) )?for (?:the )?root cause",
        "internal error occurred `while the worker was executing a task`",
        "RuntimeError: (?:`Executor failed`|`Engine process failed`|`Worker failed with error`)",
        tier=Tier.WEAK, fatal=True),
    wrapper(kinds.RELAYED, "RayTaskError(KeyError): ray::fit()", r"`RayTaskError(`\w{1,80}\): "),
    # `accelerate launch` and others run the job as a child, whose own traceback comes first.
    either(kinds.EXCEPTION, "CalledProcessError: Command '['python', 'fit.py']' returned non-zero",
        r"`CalledProcessError: Command` '\[.{0,200}python", tier=Tier.WEAK),
    note(kinds.TEARDOWN, "Set the environment variable HYDRA_FULL_ERROR=1 for a complete stack",
        "HYDRA_FULL_ERROR=1 for", fatal=True),
)

# Ray says that it will try again, and then why.
RETRY = wrapper(kinds.RETRY, "There are 2 retries remaining, so the task will be retried",
    "retries remaining, so the task will be retried", "[FailurePolicy] RETRY",
    restarts=True, launcher=True)
# fmt: on

LAUNCHERS = tuple(replace(row, launcher=True) for row in (*TORCH, *TESTS, *MPI, *FRAMEWORKS))
