"""The signatures of what schedulers say about a job: why they stopped it, and how it ended.

They are those of Slurm and its `seff`, which many epilogues run; and of LSF, PBS, Flux and Ray.
A job's state is that of its script's last command, so a success excuses nothing before it.
"""

from dataclasses import replace
from functools import partial

from logtui.model import kinds
from logtui.parsers.errors.signatures.faults import bad_node, oom_kill
from logtui.parsers.errors.signatures.signature import Tier, either, exited, note, stop, wrapper

_STEP = r"\*\*\* (?:JOB|STEP) \S{1,40} ON \S{1,100}"
_TASKS = "`srun: error: `<host>: tasks? <tasks>: "
_KILLED = "`PBS: job killed: `"

_job_failed = partial(wrapper, kinds.JOB_STATE, tier=Tier.WEAK, fatal=True)
_succeeded = partial(note, kinds.SUCCEEDED)
# Schedulers print a bare cancel beside the line that gives their reason.
_stop_for = partial(stop, tier=Tier.PRECISE)
_node_failure = partial(
    bad_node, kinds.NODE_FAILURE, evidence="a node of the job went down", outside=True
)


def _state(name: str) -> str:
    """As `scontrol`, an epilogue or `seff` gives it."""
    return rf"^\W{{0,4}}(?:Job ?(?:`State={name}`|`State: {name}`)\b|State: {name} \(exit code)"


# fmt: off
STOPS = (
    _node_failure("srun: error: Node failure on elm2", "DUE TO NODE FAILURE",
        "`Node failure on `<host>", _state("NODE_FAIL"), "^`TERM_ZOMBIE`: ", restarts=True),
    _node_failure("=>> PBS: job killed: node 1 (elm2) requested job die, code 1099",
        rf"{_KILLED}node \d++ \(<host>\) requested job die"),
    bad_node(kinds.HARDWARE, "*** JOB 7 ON elm1 UNCORRECTABLE MEMORY ERROR AT 2026-01-02 ***",
        f"{_STEP} `UNCORRECTABLE MEMORY ERROR`", evidence="the host's memory failed", outside=True),
    oom_kill("=>> PBS: job killed: mem 9gb exceeded limit 8gb", _state("OUT_OF_MEMORY"),
        r"(?:`exceeded memory limit`|`exceeded virtual memory` limit) \(\d", f"{_KILLED}p?v?mem ",
        "^(?:`TERM_MEMLIMIT`|`TERM_SWAP`): ", "`Cgroup mem`(?:sw)? limit exceeded",
        evidence="the job was killed for going over its memory limit"),
    _stop_for(kinds.TIME_LIMIT, "*** JOB 7 ON elm1 CANCELLED AT 2026-01-02 DUE TO TIME LIMIT ***",
        "DUE TO TIME LIMIT", "`job killed: `(?:walltime|p?cput)", _state("TIMEOUT"),
        _state("DEADLINE"), "TERM_RUNLIMIT", "^(?:`TERM_CPULIMIT`|`TERM_DEADLINE`|`TERM_WINDOW`): ",
        evidence="the scheduler ended the job at its time limit"),
    _stop_for(kinds.REQUEUED, "*** JOB 7 ON elm1 CANCELLED AT 2026-01-02 DUE TO JOB REQUEUE ***",
        "DUE TO JOB REQUEUE", r"^`TERM_REQUEUE`_\w++: ",
        evidence="the job was put back in the queue", transient=True, restarts=True),
    _stop_for(kinds.PREEMPTED, "*** JOB 7 ON elm1 CANCELLED AT 2026-01-02 DUE TO PREEMPTION ***",
        "DUE TO PREEMPTION", _state("PREEMPTED"), "^`TERM_PREEMPT`: ",
        evidence="the scheduler took the job's nodes away", transient=True, restarts=True),
    _stop_for("resource-limit", "TERM_THREADLIMIT: job killed after reaching its limit.",
        rf"{_KILLED}\w", "^(?:`TERM_PROCESSLIMIT`|`TERM_THREADLIMIT`): ",
        evidence="the job used more than it had asked for"),
    note(kinds.TEARDOWN, "*** STEP 7.0 ON elm1 CANCELLED AT 2026-01-02 DUE TO TASK FAILURE ***",
        "DUE TO TASK FAILURE", fatal=True, outside=True),
    stop(kinds.CANCELLED, "slurmstepd: error: *** JOB 7 ON elm1 CANCELLED AT 2026-01-02 ***",
        f"{_STEP}` CANCELLED AT `", _state("CANCELLED"), "^TERM_[A-Z_]{3,24}`: job killed `",
        r"^Job '\S{1,100}`' was stopped`", evidence="the job was cancelled from outside"),
)

SLURM = (
    oom_kill("srun: error: elm3: task 5: Out Of Memory", f"{_TASKS}Out Of Memory"),
    exited("srun: error: elm1: tasks 4-6,9: Exited with exit code 2",
        f"{_TASKS}(?:Exited with exit code <code>|<signal word>)"),
    note(kinds.TEARDOWN, "srun: launch/slurm: _step_signal: Terminating StepId=7.0",
        "srun: Terminating ", "_step_signal: Terminating ", "srun: Job step aborted",
        "srun: Force Terminated", "srun: forcing job termination"),
    either("not-started", "srun: error: Unable to create step for job 7: More processors requested",
        "srun: error: Unable to ", "srun: error: Task launch for", "error: execve(): ",
        "sbatch: error: Batch job submission failed", "srun: error: Application launch failed",
        evidence="Slurm could not start the step", fatal=True),
    _job_failed("*** STEP 7.0 STEPD TERMINATED ON elm1 AT 2026-01-02 DUE TO JOB NOT ENDING WITH",
        "FAILED (non-zero exit code or", "STEPD TERMINATED ON "),
    _job_failed("JobState=FAILED Reason=NonZeroExitCode", _state("FAILED"), _state("BOOT_FAIL")),
    _succeeded("State: COMPLETED (exit code 0)", _state("COMPLETED")),
)

OTHERS = (
    _job_failed("Subject: Job 7[2]: <fit[1-4]> in cluster <grove> Exited",
        r"^Subject: Job \S{1,40}: <.*`> Exited`$"),
    _succeeded("Subject: Job 7: <fit> in cluster <elm> Done",
        r"^Subject: Job \S{1,40}: <.*`> Done`$"),
    exited("Exited with exit code 3.",
        "^`Exited with exit code `<code>", "^`Exited with signal termination`: <signal>?"),
    note(kinds.OUTPUT_FOLLOWS, "The output (if any) follows:", "The output (if any) follows:"),
    # PBS leaves the epilogue to each site. These are `qstat -f`'s words, and the usual table's.
    _job_failed("   Exit Status:     3", r"^\s*+(?:`Exit_status` ?= ?|`Exit Status:  ` *+)-?[1-9]"),
    _succeeded("Exit_status=0", r"^\s*+(?:`Exit_status` ?= ?|`Exit Status:  ` *+)0\b"),
    exited("elm1: shepherd died from signal 15", r"\S: `shepherd died from signal` <signal>"),
    _job_failed("Job 'raysubmit_7' failed", r"(?:^|-- )Job '\S{1,100}`' failed`$",
        "`Job entrypoint command failed` with exit code"),
    _succeeded("Job 'raysubmit_7' succeeded", r"(?:^|-- )Job '\S{1,100}`' succeeded`$"),
    exited("flux-job: task(s) exited with exit code 2",
        "`flux-job: task(s) `(?:exited with exit code (?!0)<code>|<signal word>)"),
    exited("command terminated with exit code 2", "^`command terminated with exit code` <code>"),
)
# fmt: on

REPORTS = tuple(replace(row, launcher=True) for row in (*SLURM, *OTHERS))
