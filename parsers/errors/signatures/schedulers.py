"""The signatures of what schedulers say about a job: why they stopped it, and how it ended.

They are those of Slurm and its `seff`, which many epilogues run; and of LSF, PBS, Flux and Ray.
A job's state is that of its script's last command, so a success excuses nothing before it.
"""

from dataclasses import replace
from functools import partial

from logtui.model import kinds
from logtui.parsers.errors.signatures.faults import LEAVE_NODE, oom_kill
from logtui.parsers.errors.signatures.signature import (
    Tier,
    cause,
    either,
    exited,
    note,
    stop,
    succeeded,
    wrapper,
)

_STEP = r"\*\*\* (?:JOB|STEP) \S{1,40} ON \S{1,100} "
_TASKS = r"srun: error: <host>: tasks? <tasks>: "
_STATE = r"^\W{0,4}(?:Job ?State(?:=|: )|State: (?=\w{1,20} \(exit code))"
_KILLED = "PBS: job killed: "

_job_failed = partial(wrapper, kinds.JOB_STATE, tier=Tier.WEAK, fatal=True)
# Schedulers print a bare cancel beside the line that gives their reason.
_stop_for = partial(stop, tier=Tier.PRECISE)
_node_failure = partial(
    cause,
    kinds.NODE_FAILURE,
    evidence="a node of the job went down",
    hint=LEAVE_NODE,
    transient=True,
    fatal=True,
    outside=True,
)


def _states(*names: str) -> tuple[str, ...]:
    return tuple(f"State{joint}{name}" for name in names for joint in (": ", "="))


# fmt: off
STOPS = (
    _node_failure("srun: error: Node failure on elm2",
        ("DUE TO NODE FAILURE", "Node failure on ", *_states("NODE_FAIL"), "TERM_ZOMBIE"),
        rf"DUE TO NODE FAILURE|Node failure on <host>|{_STATE}NODE_FAIL|^TERM_ZOMBIE: ",
        restarts=True),
    _node_failure("=>> PBS: job killed: node 1 (elm2) requested job die, code 1099",
        (" requested job die",), rf"{_KILLED}node \d++ \(<host>\) requested job die"),
    cause(kinds.HARDWARE, "*** JOB 7 ON elm1 UNCORRECTABLE MEMORY ERROR AT 2026-01-02T03:04:05 ***",
        ("UNCORRECTABLE MEMORY ERROR",), rf"{_STEP}UNCORRECTABLE",
        evidence="the host's memory failed", hint=LEAVE_NODE, transient=True, fatal=True,
        outside=True),
    oom_kill("=>> PBS: job killed: mem 9gb exceeded limit 8gb",
        (*_states("OUT_OF_MEMORY"), "exceeded memory limit", "exceeded virtual memory",
         "TERM_MEMLIMIT", "TERM_SWAP", _KILLED, "Cgroup mem"),
        rf"{_STATE}OUT_OF_MEMORY|exceeded (?:virtual )?memory limit \(\d|^TERM_(?:MEMLIMIT|SWAP): "
        rf"|{_KILLED}p?v?mem |Cgroup mem(?:sw)? limit exceeded",
        evidence="the job was killed for going over its memory limit"),
    _stop_for(kinds.TIME_LIMIT, "*** JOB 7 ON elm1 CANCELLED AT 2026-01-02 DUE TO TIME LIMIT ***",
        ("DUE TO TIME LIMIT", "job killed: ", *_states("TIMEOUT", "DEADLINE"), "TERM_RUNLIMIT",
         "TERM_CPULIMIT", "TERM_DEADLINE", "TERM_WINDOW"),
        rf"DUE TO TIME LIMIT|job killed: (?:walltime|p?cput)|{_STATE}(?:TIMEOUT|DEADLINE)\b"
        r"|TERM_RUNLIMIT|^TERM_(?:CPULIMIT|DEADLINE|WINDOW): ",
        evidence="the scheduler ended the job at its time limit"),
    _stop_for(kinds.REQUEUED, "*** JOB 7 ON elm1 CANCELLED AT 2026-01-02 DUE TO JOB REQUEUE ***",
        ("DUE TO JOB REQUEUE", "TERM_REQUEUE"), r"DUE TO JOB REQUEUE|^TERM_REQUEUE_\w++: ",
        evidence="the job was put back in the queue", transient=True, restarts=True),
    _stop_for(kinds.PREEMPTED, "*** JOB 7 ON elm1 CANCELLED AT 2026-01-02 DUE TO PREEMPTION ***",
        ("DUE TO PREEMPTION", *_states("PREEMPTED"), "TERM_PREEMPT"),
        rf"DUE TO PREEMPTION|{_STATE}PREEMPTED|^TERM_PREEMPT: ",
        evidence="the scheduler took the job's nodes away", transient=True, restarts=True),
    _stop_for("resource-limit", "TERM_THREADLIMIT: job killed after reaching its limit.",
        (_KILLED, "TERM_PROCESSLIMIT", "TERM_THREADLIMIT"),
        rf"{_KILLED}\w|^TERM_(?:PROCESS|THREAD)LIMIT: ",
        evidence="the job used more than it had asked for"),
    note(kinds.TEARDOWN, "*** STEP 7.0 ON elm1 CANCELLED AT 2026-01-02 DUE TO TASK FAILURE ***",
        ("DUE TO TASK FAILURE",), fatal=True, outside=True),
    stop(kinds.CANCELLED, "slurmstepd: error: *** JOB 7 ON elm1 CANCELLED AT 2026-01-02 ***",
        (" CANCELLED AT ", *_states("CANCELLED"), ": job killed ", "' was stopped"),
        rf"{_STEP}CANCELLED AT |{_STATE}CANCELLED|^TERM_[A-Z_]{{3,24}}: job killed "
        r"|^Job '\S{1,100}' was stopped",
        evidence="the job was cancelled from outside"),
)

SLURM = (
    oom_kill("srun: error: elm3: task 5: Out Of Memory",
        ("Out Of Memory",), rf"{_TASKS}Out Of Memory",
        evidence="the host's memory ran out, and the kernel killed a process"),
    exited("srun: error: elm1: tasks 4-6,9: Exited with exit code 2",
        ("srun: error: ",), rf"{_TASKS}(?:Exited with exit code <code>|<signal word>)"),
    note(kinds.TEARDOWN, "srun: launch/slurm: _step_signal: Terminating StepId=7.0",
        ("srun: Terminating ", "_step_signal: Terminating ", "srun: Job step aborted",
         "srun: Force Terminated", "srun: forcing job termination")),
    either("not-started", "srun: error: Unable to create step for job 7: More processors requested",
        ("srun: error: Unable to ", "srun: error: Task launch for", "error: execve(): ",
         "sbatch: error: Batch job submission failed", "srun: error: Application launch failed"),
        evidence="Slurm could not start the step", fatal=True),
    _job_failed("*** STEP 7.0 STEPD TERMINATED ON elm1 AT 2026-01-02 DUE TO JOB NOT ENDING WITH",
        ("FAILED (non-zero exit code or", "STEPD TERMINATED ON ")),
    _job_failed("JobState=FAILED Reason=NonZeroExitCode",
        _states("FAILED", "BOOT_FAIL"), rf"{_STATE}(?:FAILED|BOOT_FAIL)\b"),
    succeeded("State: COMPLETED (exit code 0)", _states("COMPLETED"), rf"{_STATE}COMPLETED\b"),
)

OTHERS = (
    _job_failed("Subject: Job 7[2]: <fit[1-4]> in cluster <grove> Exited",
        ("> Exited",), r"^Subject: Job \S{1,40}: <.*> Exited$"),
    succeeded("Subject: Job 7: <fit> in cluster <grove> Done",
        ("> Done",), r"^Subject: Job \S{1,40}: <.*> Done$"),
    exited("Exited with exit code 3.",
        ("Exited with exit code ", "Exited with signal termination"),
        r"^Exited with (?:exit code <code>|signal termination: (?:<signal>)?)"),
    note(kinds.OUTPUT_FOLLOWS, "The output (if any) follows:", ("The output (if any) follows:",)),
    # PBS leaves the epilogue to each site. These are `qstat -f`'s words, and the usual table's.
    _job_failed("   Exit Status:        3",
        ("Exit_status", "Exit Status:  "), r"^\s*+Exit(?:_status ?= ?| Status:  ++)-?[1-9]"),
    succeeded("Exit_status=0",
        ("Exit_status", "Exit Status:  "), r"^\s*+Exit(?:_status ?= ?| Status:  ++)0\b"),
    exited("elm1.example.org: shepherd died from signal 15",
        ("shepherd died from signal",), r"\S: shepherd died from signal <signal>"),
    _job_failed("Job 'raysubmit_7' failed",
        ("' failed", "Job entrypoint command failed"),
        r"(?:^|-- )Job '\S{1,100}' failed$|Job entrypoint command failed with exit code"),
    succeeded("Job 'raysubmit_7' succeeded",
        ("' succeeded",), r"(?:^|-- )Job '\S{1,100}' succeeded$"),
    exited("flux-job: task(s) exited with exit code 2",
        ("flux-job: task(s) ",),
        r"flux-job: task\(s\) (?:exited with exit code (?!0)<code>|<signal word>)"),
    exited("command terminated with exit code 2",
        ("command terminated with exit code",), r"^command terminated with exit code <code>"),
)
# fmt: on

REPORTS = tuple(replace(row, launcher=True) for row in (*SLURM, *OTHERS))
