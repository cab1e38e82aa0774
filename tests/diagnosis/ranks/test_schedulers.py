"""How schedulers and launchers say that a job ended. The lines are written in their formats."""

import pytest

from tests.jobs import failures, lead, raised, steps

STEP = "slurmstepd: error: *** STEP 7.0 ON oak1"


def lsf(state, ending="", then="is above this job summary."):
    return (
        f"Sender: LSF System <lsf@oak1>\nSubject: Job 7: <fit> in cluster <orchard> {state}\n\n"
        f"{ending}\n\nThe output (if any) {then}\n\n"
    )


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        (f"{STEP} FAILED (non-zero exit code or other failure mode) ***", "job-state"),
        (f"{STEP} UNCORRECTABLE MEMORY ERROR AT 2026-01-02T03:04:05 ***", "hardware"),
        (f"{STEP} CANCELLED AT 2026-01-02T03:04:05 DUE to SIGNAL Terminated ***", "cancelled"),
        ("slurmstepd: error: StepId=7.0 exceeded memory limit (9 > 8), being killed", "oom-kill"),
        ("State: FAILED (exit code 3)", "job-state"),
        ("   JobState=TIMEOUT Reason=TimeLimit", "time-limit"),
        ("State: OUT_OF_MEMORY (exit code 0)", "oom-kill"),
        ("State: NODE_FAIL (exit code 0)", "node-failure"),
        (lsf("Exited"), "job-state"),
        (lsf("Exited", "TERM_MEMLIMIT: job killed after reaching its limit."), "oom-kill"),
        (lsf("Exited", "TERM_OWNER: job killed by owner."), "cancelled"),
        (lsf("Exited", "Exited with signal termination: 11."), "segfault"),
        ("=>> PBS: job killed: vmem 9 exceeded limit 8", "oom-kill"),
        ("=>> PBS: job killed: cput 9 exceeded limit 8", "time-limit"),
        ("=>> PBS: job killed: ncpus 9.5 exceeded limit 8 (sum)", "resource-limit"),
        ("    Exit_status = 271", "job-state"),
        ("oak1.example.org: shepherd died from signal 9", "killed"),
        ("Job 'raysubmit_7' failed", "job-state"),
        ("Job 'raysubmit_7' was stopped", "cancelled"),
    ],
)
def test_a_stated_ending_fails_the_job(ending, kind):
    assert lead(f"{steps(30)}{ending}\n")[0] == kind


def test_the_jobs_own_error_comes_before_its_state():
    assert lead(steps(3) + raised("KeyError: 'lr'") + lsf("Exited"))[0] == "exception"


def test_a_report_before_the_output_is_still_the_end():
    report = lsf("Exited", "TERM_RUNLIMIT: job killed at its limit.", then="follows:")
    assert lead(report + steps(300))[0] == "time-limit"
    assert lead(report + steps(300) + raised("KeyError: 'lr'"))[0] == "exception"
    assert failures(report + steps(3) + lsf("Done", then="follows:") + steps(3)) == ()


@pytest.mark.parametrize("line", ["State: RUNNING", "job state: FAILED to parse", "TIMEOUT=60"])
def test_look_alikes_are_no_ending(line):
    assert failures(f"{steps(3)}{line}\n{steps(1)}") == ()
