"""The signatures of what launchers say about their workers.

A launcher names the worker that it noticed first, which need not be the one that failed first. So
these lines prove that the job failed, and give ranks, pids and signals, but are causes only where
they report a crash that no process reported itself.
"""

from logtui.model import kinds
from logtui.parsers.errors.signatures.schedulers import REPORTS
from logtui.parsers.errors.signatures.signature import (
    CODE,
    PID,
    RANK,
    SIGNAL,
    Part,
    ended,
    row,
    succeeded,
)

WRAPPER, NOTE = Part.WRAPPER, Part.NOTE

# fmt: off
TORCH = (
    row("Setting OMP_NUM_THREADS environment", "", kinds.LAUNCH, NOTE, 0),
    row("will restart worker group", "", kinds.LAUNCH, NOTE, 0),
    row(("closing signal SIG", "via signal SIGTERM"),
        rf"(?:Sending|Terminating) process {PID} (?:closing|via) signal", kinds.TEARDOWN, NOTE, 0),
    row("forcefully exiting via", rf"Unable to shutdown process {PID} via", kinds.FORCED, NOTE, 0),
    ended("failed (exitcode: ",
          rf"failed \(exitcode: {CODE}\) local_rank: \d{{1,5}} \(pid: {PID}\)", kinds.FIRST_EXIT),
    ended("ChildFailedError", r"ChildFailedError:", kinds.LAUNCHER),
    ended(" (pid: ", rf"\bexitcode +: {CODE} \(pid: {PID}\)"),
    # With `@record`, a row of the table holds its worker's traceback.
    row("traceback : Traceback", "", kinds.RELAYED, NOTE, 0),
    ended("terminated with the following error", rf"-- Process {RANK} terminated with the",
          kinds.RELAYED),
    ended(("terminated with signal SIG", "terminated with exit code"),
          rf"Exception: process {RANK} terminated with (?:signal {SIGNAL}|exit code {CODE})"),
    ended("ProcessRaisedException", r"ProcessRaisedException:", kinds.LAUNCHER),
    succeeded("worker group successfully finished", r"\] worker group successfully finished"),
)

# MultiProcessTestCase. Its test's status is the proof, and exit codes other than 10 may be skips.
TESTS = (
    row("exited with error code ", rf"(?:Process|Thread) {RANK} exited with error code ",
        kinds.RELAYED, WRAPPER, 24),
    row("exited with exception", rf"Thread {RANK} exited with exception", kinds.RELAYED, WRAPPER,
        24),
    row(" but got -", rf"Expected (?:zero exit code|exit code 0) but got {CODE} for pid: {PID}",
        kinds.WORKER_EXIT, WRAPPER, 24),
    row("terminating remaining processes", rf"Process {RANK} terminated with exit code (?=-){CODE}",
        kinds.WORKER_EXIT, WRAPPER, 24),
    row("Detected failure from Rank ", rf"Detected failure from Rank {RANK} in: ",
        kinds.WORKER_EXIT, WRAPPER, 24),
    row("terminated or timed out after", "", kinds.TIMEOUT, Part.SYMPTOM, 42,
        "the process named is only the first one that was still alive"),
)

MPI = (
    ended("noticed that process rank",
          rf"noticed that process rank {RANK} with PID .{{1,200}}? exited on"
          rf"(?: signal {SIGNAL})?"),
    ended("Process name: [[", rf"Process name: \[\[\d{{1,9}},\d{{1,9}}\],{RANK}\]"),
    ended("Process name: [prterun", rf"Process name: \[prterun\S{{1,200}},{RANK}\]"),
    ended("has exited due to process rank", rf"has exited due to process rank {RANK}"),
    row("MPI_ABORT was invoked", rf"MPI_ABORT was invoked on rank {RANK}", kinds.MPI_ABORT, WRAPPER,
        28, fatal=True),
    # MPICH's "node" is the world rank.
    row(") on node ", rf"Abort\(\d{{1,10}}\) on node {RANK} ", kinds.MPI_ABORT, WRAPPER, 28,
        fatal=True),
    row("MPICH ERROR [Rank ", rf"MPICH ERROR \[Rank {RANK}\]", kinds.MPI_ABORT, WRAPPER, 28,
        fatal=True),
    row("*** An error occurred in MPI_", "", kinds.MPI_ERROR, Part.EITHER, 55,
        "an MPI call failed", fatal=True),
    ended(("terminated normally, but ", "more processes exited with non-zero status, thus",
           "BAD TERMINATION OF ONE OF YOUR", "mpirun was unable to", "ORTE was unable to",
           "prterun was unable to", "mpiexec was unable to",
           "There are not enough slots available"), "", kinds.LAUNCHER),
    row(("has lost communication with a remote daemon", "daemon has unexpectedly failed after"), "",
        "daemon-lost", Part.EITHER, 60, "a node died or cannot be reached", fatal=True),
    ended(("KILLED BY SIGNAL: ", "EXIT STATUS: "),
          rf"^= ++(?:KILLED BY SIGNAL: {SIGNAL}|EXIT STATUS: (?!0){CODE})"),
    ended("WITH THE EXIT STRING: ", rf"WITH THE EXIT STRING: .{{1,40}}\(signal {SIGNAL}\)"),
    ended((" died from signal ", " exited with code "),
          rf"\S: rank {RANK} (?:died from signal {SIGNAL}|exited with code (?!0){CODE})"),
)

FRAMEWORKS = (
    row(("] dist_world_size=", "vLLM API server version"), "", kinds.LAUNCH, NOTE, 0),
    succeeded(" exits successfully.", rf"\] Process {PID} exits successfully"),
    row("] Killing subprocess ", "", kinds.TEARDOWN, NOTE, 0),
    # The `--local_rank` on this line is that of the last worker started, whichever one died.
    ended("exits with return code = ", rf"exits with return code = {CODE}"),
    ended("ssh exited with exit code ", rf"ssh exited with exit code {CODE}"),
    ended(" exit with status code ", rf"Process {RANK} exit with status code (?!0){CODE}"),
    ended(("Horovod has been shut down", "Horovod detected that one or more"), "", kinds.LAUNCHER),
    ended("Child process with PID ",
          rf"(?:\[rank: {RANK}\] )?Child process with PID {PID} terminated with code {CODE}"),
    row(("died unexpectedly", " scheduler is dead"),
        rf"(?:Worker proc VllmWorker-|Rank ){RANK} (?:died unexpectedly|scheduler is dead)",
        kinds.WORKER_DIED, Part.EITHER, 58, "no reason was found", fatal=True),
    ended("VllmWorkerProcess pid ", rf"VllmWorkerProcess pid {PID} died, exit code: {CODE}"),
    row(("A worker died or was killed", "ActorDiedError", "RayActorError", "WorkerCrashedError"),
        r"A worker died or was killed|(?:ActorDied|RayActor|WorkerCrashed)Error: ",
        kinds.WORKER_DIED, WRAPPER, 26, "Ray lists the same possible reasons for every death"),
    row(("See root cause above", "See stack trace for root cause", "for the root cause.",
         "RuntimeError: Executor failed", "Engine process failed to start",
         "Worker failed with error", "while the worker was executing a task"),
        r"See root cause above|See stack trace (?:\(above\) )?for (?:the )?root cause"
        r"|internal error occurred while the worker was executing a task"
        r"|RuntimeError: (?:Executor failed|Engine process failed|Worker failed with error)",
        kinds.PASSED_ON, WRAPPER, 22, fatal=True),
    row("RayTaskError(", r"RayTaskError\(\w{1,80}\): ", kinds.RELAYED, WRAPPER, 24),
    # `accelerate launch` and others run the job as a child, whose own traceback comes first.
    row("CalledProcessError: Command", r"CalledProcessError: Command '\[.{0,200}python",
        kinds.EXCEPTION, Part.EITHER, 39),
    row("HYDRA_FULL_ERROR=1 for", "", kinds.TEARDOWN, NOTE, 0, fatal=True),
)
# fmt: on

LAUNCHERS = (*TORCH, *TESTS, *MPI, *REPORTS, *FRAMEWORKS)
