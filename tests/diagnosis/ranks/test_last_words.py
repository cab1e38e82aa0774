"""What follows a failure is not its cause; what came just before the first exit may be."""

import pytest

from tests.jobs import (
    CLOSED,
    TIME_LIMIT,
    failures,
    lead,
    raised,
    roles,
    steps,
    torchrun,
    watchdog,
)

EXITED = "srun: error: elm1: tasks 1-2: Exited with exit code 1\nsrun: Terminating StepId=7.0\n"
CANCELLED = "slurmstepd: error: *** STEP 7.0 ON elm1 CANCELLED AT 2026-01-02T03:04:05 ***\n"
NO_MESH = "unable to open the mesh\n"


@pytest.mark.parametrize("stop", [CANCELLED, TIME_LIMIT])
def test_a_stop_after_a_tasks_exit_is_not_the_cause(stop):
    first = failures(steps(3) + NO_MESH + EXITED + stop)[0]
    assert (first.line, first.role, first.ranks) == (3, "cause", (1, 2))
    assert "a guess" in first.evidence


def test_a_cancel_before_any_exit_is_the_cause():
    assert lead(steps(3) + CANCELLED + EXITED)[:2] == ("cancelled", "cause")


def test_a_cancel_does_not_lead_even_where_the_tasks_said_nothing():
    first = failures(steps(3) + EXITED + CANCELLED)[0]
    assert (first.line, first.ranks) == (3, (1, 2))
    assert "no reason was found" in first.evidence


def test_errors_during_the_teardown_follow_the_last_words_but_lead_without_them():
    late = EXITED + CANCELLED + raised("OSError: handle is closed")
    assert failures(NO_MESH + late)[0].line == 0
    assert failures(late)[0].message == "OSError: handle is closed"


def test_an_error_that_the_job_went_on_from_is_not_its_last_words():
    assert failures("error: no cache\n" + steps(30) + EXITED)[0].line == 31


def test_the_line_before_the_first_symptom_is_the_cause():
    log = "error: the licence has expired\n" + raised(CLOSED) * 2 + torchrun({0: 1, 1: 1, 2: 1})
    assert roles(log)[:2] == [("error", "cause"), ("connection-closed", "symptom")]


def test_a_failed_mpi_call_gives_way_to_the_line_that_says_why():
    failed = "*** An error occurred in MPI_Init\n"
    assert lead(failed)[0] == "mpi-error"
    assert failures("error: no PMI server\n" + failed)[0].message == "error: no PMI server"


def test_in_a_hang_only_a_rank_that_did_not_time_out_has_last_words():
    hang = watchdog(0) + watchdog(2) + torchrun({0: -6, 1: -15, 2: -6})
    assert lead("error: no cache\n[rank0]: error: no cache\n" + hang)[:2] == ("timeout", "symptom")
    assert lead("[rank1]: error: cannot read shard 4\n" + hang) == ("error", "cause", (1,))


@pytest.mark.parametrize(
    "abort",
    [
        "  what():  [Rank 0] NCCL watchdog thread terminated with exception: it has given up\n",
        "  what():  the process group is gone\n",
        raised("RuntimeError: the step failed", 0),
        torchrun({0: -11, 2: -6}),
    ],
)
def test_the_watchdogs_own_abort_is_not_the_cause(abort):
    assert lead(watchdog(0) + watchdog(2) + abort) == ("timeout", "symptom", (1,))


def test_after_a_time_out_another_ranks_error_or_a_devices_fault_is_still_the_cause():
    hang = watchdog(0) + watchdog(2)
    assert lead(hang + raised("KeyError: 'lr'", 1)) == ("exception", "cause", (1,))
    ecc = raised("RuntimeError: CUDA error: uncorrectable ECC error encountered", 2)
    assert lead(hang + ecc) == ("hardware", "cause", (2,))


def test_a_parents_closed_pipe_follows_from_its_workers_death():
    log = "Rank 2 scheduler is dead.\n" + raised("EOFError")
    assert lead(log) == ("worker-died", "cause", (2,))


def test_an_exception_that_ended_a_ray_worker_leads_the_drivers():
    worker = raised("ImportError: no libpear", function="load")
    worker += "\nAn unexpected internal error occurred while the worker was executing a task.\n"
    assert failures(worker + raised("KeyError: 'actor'"))[0].message == "ImportError: no libpear"


def test_a_ranks_failed_child_leads_the_connections_that_it_closed():
    failed = raised(
        "subprocess.CalledProcessError: Command 'cp' returned non-zero exit status 1.", 1
    )
    log = "cp: cannot stat 'jam': No such file\n" + failed + raised(CLOSED, 0)
    first = failures(log + torchrun({0: 1, 1: 1}))[0]
    assert (first.line, first.role, first.ranks) == (0, "cause", (1,))


def test_a_crash_takes_no_reason_from_the_chatter_before_it():
    log = "Using the cache, since the data set couldn't be found\n" + torchrun({1: -7})
    assert failures(log)[0].message.endswith("python (SIGBUS)")


def test_a_ranks_last_words_are_found_however_much_the_others_print():
    log = "[rank1]: error: no mesh\n" + "[rank0]: waiting\n" * 2000
    assert failures(log + "Process 1 exit with status code 1.\n")[0].line == 0


@pytest.mark.parametrize(("clock", "line"), [("01:00:00", 1), ("03:03:50", 2)])
def test_an_error_is_the_cause_of_a_time_limit_only_if_silence_followed_it(clock, line):
    log = f"2026-01-02 {clock} step 4 loss 0.5\nsolver: could not start a thread\n"
    assert failures(log + TIME_LIMIT)[0].line == line


def test_an_error_that_progress_follows_is_not_the_cause_of_a_time_limit():
    assert lead("error: no cache\n" + steps(1) + TIME_LIMIT)[0] == "time-limit"


def test_a_ray_worker_that_died_leads_the_error_of_its_retry_but_not_a_known_fault():
    died = "(raylet) A worker died or was killed while executing a task\n"
    assert lead(died + raised("ValueError: the name is taken"))[0] == "worker-died"
    assert lead(died + raised("RuntimeError: CUDA out of memory."))[0] == "out-of-memory"
