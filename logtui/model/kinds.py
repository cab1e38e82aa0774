"""The kinds of failure that logic branches on. Any other kind is only a label, spelt where used."""

# What a program, a test or a tool reports.
EXCEPTION = "exception"
TEST_FAILURE = "test-failure"
DIAGNOSTIC = "diagnostic"
NETWORK = "network"
WARNING = "warning"
VULNERABILITY = "vulnerability"
COMPILE_ERROR = "compile-error"
LINK_ERROR = "link-error"
GAVE_UP = "gave-up"  # a build tool's last line
ERROR_RECORD = "error-record"
ANNOTATION = "annotation"
CANCELLED = "cancelled"
EXIT_CODE = "exit-code"
EXIT_STATUS = "exit-status"  # of the command after `--`
FAILED = "failed"  # a test or a step in which no reason was found
UNSTATED = "unstated"  # only the last output before a failure

# How a process ended.
KILLED = "killed"
TERMINATED = "terminated"
ABORTED = "aborted"
MPI_ABORT = "mpi-abort"
OOM_KILL = "oom-kill"
NODE_FAILURE = "node-failure"
DISK_FULL = "disk-full"
HARDWARE = "hardware"
DEVICE_ERROR = "device-error"
DEVICE_ASSERT = "device-assert"
INTERRUPTED = "interrupted"
STOPPED = "stopped"
TIME_LIMIT = "time-limit"
PREEMPTED = "preempted"
REQUEUED = "requeued"

# What ranks say of each other.
TIMEOUT = "timeout"
STORE_TIMEOUT = "store-timeout"
STUCK = "stuck"
STALL = "stall"
BARRIER = "barrier"
ABSENT = "absent"
CONNECTION_CLOSED = "connection-closed"
COLLECTIVE_MISMATCH = "collective-mismatch"
SIZE_MISMATCH = "size-mismatch"
NETWORK_ERROR = "network-error"
COMMUNICATION_ERROR = "communication-error"
NCCL_ERROR = "nccl-error"
MPI_ERROR = "mpi-error"
WORK_COUNT = "work-count"

# What launchers say.
WORKER_EXIT = "worker-exit"  # a worker ended badly
WORKER_DIED = "worker-died"  # its parent has lost it
FIRST_EXIT = "first-exit"  # the one that torchrun noticed; it may yet restart them all
LAUNCHER = "launcher"  # it gave up
RELAYED = "relayed"  # the next traceback is this worker's
TEARDOWN = "teardown"  # it has begun to kill what is left
FORCED = "forced"  # it used SIGKILL for that
LAUNCH = "launch"
RESTART = "restart"  # it will start its workers again
RETRY = "retry"  # likewise, and the error that it gives for that follows
SHUTDOWN = "shutdown"  # a server was asked to stop
PASSED_ON = "passed-on"  # a process says that another one's error has ended it
JOB_STATE = "job-state"  # the scheduler says that the job ended badly
OUTPUT_FOLLOWS = "output-follows"  # LSF has put its report before the job's output
SUCCEEDED = "succeeded"  # it, or the scheduler, says that the job ended well

BUILD = frozenset({COMPILE_ERROR, LINK_ERROR})
# A CI system or a scheduler has ended the job.
STOPS = frozenset({CANCELLED, TIMEOUT, "time-limit", "log-limit"})
EXITS = frozenset({WORKER_EXIT, FIRST_EXIT, ABORTED, MPI_ABORT})

SPOTTED = "spotted"  # a line with a signature, which the diagnosis has yet to name
