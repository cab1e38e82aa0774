"""The signatures of what schedulers say about a job: why they stopped it, and how it ended.

    slurmstepd: error: *** STEP 88.0 ON oak1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***
    State: FAILED (exit code 1)                        Slurm's `seff`, which many epilogues run
    Subject: Job 88: <fit> in cluster <orchard> Exited           LSF
    =>> PBS: job killed: mem 9gb exceeded limit 8gb
    Job 'raysubmit_88' succeeded                                 Ray

A job's state is that of its script's last command, so a success excuses nothing before it.
"""

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import (
    CODE,
    SIGNAL,
    SIGNAL_WORD,
    Part,
    Signature,
    ended,
    row,
    succeeded,
)

CAUSE, EITHER, STOP, NOTE = Part.CAUSE, Part.EITHER, Part.STOP, Part.NOTE

_STEP = r"\*\*\* (?:JOB|STEP) \S{1,40} ON \S{1,100} "
_STATE = r"^\W{0,4}(?:Job ?State(?:=|: )|State: (?=\w{1,20} \(exit code))"
_KILLED = "PBS: job killed: "


def _states(*names: str) -> tuple[str, ...]:
    return tuple(f"State{joint}{name}" for name in names for joint in (": ", "="))


def _stop(markers: tuple[str, ...], pattern: str, kind: str, sentence: str) -> Signature:
    """One with a reason outweighs a bare cancel, which schedulers print beside it."""
    weight = 56 if kind == kinds.CANCELLED else 62
    return row(markers, pattern, kind, STOP, weight, sentence, fatal=True)


# fmt: off
STOPS = (
    row(("DUE TO NODE FAILURE", "Node failure on ", *_states("NODE_FAIL"), "TERM_ZOMBIE",
         "TERM_RMS"),
        rf"DUE TO NODE FAILURE|Node failure on |{_STATE}NODE_FAIL|^TERM_(?:ZOMBIE|RMS): ",
        kinds.NODE_FAILURE, CAUSE, 84, "a node of the job went down", fatal=True),
    row("UNCORRECTABLE MEMORY ERROR", rf"{_STEP}UNCORRECTABLE", "hardware", CAUSE, 92,
        "the host's memory failed", fatal=True),
    row((*_states("OUT_OF_MEMORY"), "exceeded memory limit", "exceeded virtual memory",
         "TERM_MEMLIMIT", "TERM_SWAP", _KILLED, "Cgroup mem"),
        rf"{_STATE}OUT_OF_MEMORY|exceeded (?:virtual )?memory limit \(\d|^TERM_(?:MEMLIMIT|SWAP): "
        rf"|{_KILLED}p?v?mem |Cgroup mem(?:sw)? limit exceeded",
        kinds.OOM_KILL, CAUSE, 90, "the job was killed for going over its memory limit",
        fatal=True),
    _stop(("DUE TO TIME LIMIT", "job killed: ", *_states("TIMEOUT", "DEADLINE"), "TERM_RUNLIMIT",
           "TERM_CPULIMIT", "TERM_DEADLINE", "TERM_WINDOW"),
          rf"DUE TO TIME LIMIT|job killed: (?:walltime|p?cput)|{_STATE}(?:TIMEOUT|DEADLINE)\b"
          r"|TERM_RUNLIMIT|^TERM_(?:CPULIMIT|DEADLINE|WINDOW): ",
          "time-limit", "the scheduler ended the job at its time limit"),
    _stop(("DUE TO PREEMPTION", "DUE TO JOB REQUEUE", *_states("PREEMPTED"), "TERM_PREEMPT",
           "TERM_REQUEUE"),
          rf"DUE TO (?:PREEMPTION|JOB REQUEUE)|{_STATE}PREEMPTED|^TERM_(?:PREEMPT|REQUEUE_\w+): ",
          "preempted", "the scheduler took the job's nodes away"),
    _stop((_KILLED, "TERM_PROCESSLIMIT", "TERM_THREADLIMIT"),
          rf"{_KILLED}\w|^TERM_(?:PROCESS|THREAD)LIMIT: ",
          "resource-limit", "the job used more than it had asked for"),
    row("DUE TO TASK FAILURE", "", kinds.TEARDOWN, NOTE, 0, fatal=True),
    _stop((" CANCELLED AT ", *_states("CANCELLED"), ": job killed ", "' was stopped"),
          rf"{_STEP}CANCELLED AT |{_STATE}CANCELLED|^TERM_[A-Z_]{{3,24}}: job killed "
          r"|^Job '\S{1,100}' was stopped",
          kinds.CANCELLED, "the job was cancelled from outside"),
)

SLURM = (
    row("Out Of Memory", r"srun: error: \S{1,200}: tasks? (?P<task>[\d,-]{1,400}): Out Of Memory",
        kinds.OOM_KILL, CAUSE, 91,
        "the host's memory ran out, and the kernel killed a process", fatal=True),
    ended("srun: error: ", r"srun: error: \S{1,200}: tasks? (?P<task>[\d,-]{1,400}): "
          rf"(?:Exited with exit code {CODE}|{SIGNAL_WORD})"),
    row(("srun: Terminating ", "srun: Job step aborted", "srun: Force Terminated"), "",
        kinds.TEARDOWN, NOTE, 0),
    row(("srun: error: Unable to ", "srun: error: Task launch for", "error: execve(): ",
         "sbatch: error: Batch job submission failed", "srun: error: Application launch failed"),
        "", "not-started", EITHER, 58, "Slurm could not start the step", fatal=True),
    ended(("FAILED (non-zero exit code or", "STEPD TERMINATED ON "), "", kinds.JOB_STATE),
    ended(_states("FAILED", "BOOT_FAIL"), rf"{_STATE}(?:FAILED|BOOT_FAIL)\b", kinds.JOB_STATE),
    succeeded(_states("COMPLETED"), rf"{_STATE}COMPLETED\b"),
)

OTHERS = (
    ended("> Exited", r"^Subject: Job \S{1,40}: <.*> Exited$", kinds.JOB_STATE),
    succeeded("> Done", r"^Subject: Job \S{1,40}: <.*> Done$"),
    ended(("Exited with exit code ", "Exited with signal termination"),
          rf"^Exited with (?:exit code {CODE}|signal termination: (?:{SIGNAL})?)"),
    row("The output (if any) follows:", "", kinds.OUTPUT_FOLLOWS, NOTE, 0),
    # PBS leaves the epilogue to each site. These are `qstat -f`'s words, and the usual table's.
    ended(("Exit_status", "Exit Status:  "), r"^\s*+Exit(?:_status ?= ?| Status:  ++)-?[1-9]",
          kinds.JOB_STATE),
    succeeded(("Exit_status", "Exit Status:  "), r"^\s*+Exit(?:_status ?= ?| Status:  ++)0\b"),
    ended("shepherd died from signal", rf"\S: shepherd died from signal {SIGNAL}"),  # PALS
    ended(("' failed", "Job entrypoint command failed"),
          r"^Job '\S{1,100}' failed$|Job entrypoint command failed with exit code",
          kinds.JOB_STATE),
    succeeded("' succeeded", r"^Job '\S{1,100}' succeeded$"),
    ended("flux-job: task(s) ",
          rf"flux-job: task\(s\) (?:exited with exit code (?!0){CODE}|{SIGNAL_WORD})"),
    ended("command terminated with exit code", rf"^command terminated with exit code {CODE}"),
)
# fmt: on

REPORTS = (*SLURM, *OTHERS)
