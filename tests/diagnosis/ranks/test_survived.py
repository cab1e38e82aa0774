"""Which errors and attempts the job survived."""

import pytest

from tests.jobs import (
    CLOSED,
    LAUNCH,
    failures,
    first_exit,
    lead,
    raised,
    roles,
    steps,
    torchrun,
    watchdog,
)
from tests.support import load


def test_an_uncaught_exception_that_ends_a_bare_log_is_a_failure():
    log = steps(3) + raised("KeyError: 'lr'") + "CPU time: 4 s\n" * 20
    assert lead(log) == ("exception", "cause", ())


@pytest.mark.parametrize("lines", [150, 250, 12_000])
def test_no_amount_of_clean_up_hides_an_uncaught_exception(lines):
    log = steps(3) + raised("KeyError: 'lr'") + "removed 'scratch/part'\n" * lines
    assert failures(log.encode())[0].message == "KeyError: 'lr'"


@pytest.mark.parametrize(
    "progress",
    ["Step 7", "epoch=\x1b[1m3", '{"loss": 0.5}', "9 it/s", "2.1s/it", 'GET / HTTP/1.1" 200', "a ... ok", "3 passed", "throughput: 9"],
)  # fmt: skip
def test_progress_excuses_an_error_however_much_follows_it(progress):
    log = raised("KeyError: 'lr'") + f"{progress}\n" * 25 + "removed 'scratch/part'\n" * 6000
    assert load(log.encode()).outcome.failures == ()


def test_a_logged_error_explains_a_hang_however_much_chatter_lies_between():
    log = "[rank1]: CUDA out of memory.\n" + "waiting for the others\n" * 6000 + watchdog(0)
    assert lead(log.encode()) == ("out-of-memory", "cause", (1,))


def test_a_server_that_was_asked_to_stop_has_not_failed():
    lost = raised("EngineDeadError: See stack trace (above) for the root cause.", function="wait")
    assert failures(lost)
    assert failures("[shutdown] EngineCore: trigger received signal=SIGTERM\n" + lost) == ()


def test_what_tools_print_at_exit_is_no_progress():
    bar = " 40%|####      | 4/10 [00:04<00:06,  1.00it/s]\n"
    assert lead(raised("KeyError: 'lr'") + bar + steps(30, "wandb: "))[0] == "exception"
    assert failures(raised("KeyError: 'lr'") + steps(5)) == ()


@pytest.mark.parametrize(
    "line",
    [
        "[rank1]: torch.OutOfMemoryError: CUDA out of memory.",
        "  what():  CUDA out of memory.",
        "elm1:71:72 [0] alloc.h:9 NCCL WARN Cuda failure 'out of memory'",
    ],
)
def test_a_fatal_line_needs_no_traceback_or_launcher(line):
    assert lead(f"{steps(2)}{line}\n")[:2] == ("out-of-memory", "cause")


@pytest.mark.parametrize("rest", [steps(1), "retrying\n", "some other output\n" * 20])
def test_a_logged_exception_that_the_job_outlives_is_none(rest):
    assert failures(raised("OSError: busy", function="fetch") + rest) == ()


def test_a_threads_exception_does_not_end_the_process():
    assert (
        failures("Exception in thread Thread-1:\n" + raised("OSError: closed", function="run"))
        == ()
    )


def test_an_interrupt_that_python_ignored_is_none():
    assert (
        failures("Exception ignored in atexit callback: <f>\n" + raised("KeyboardInterrupt")) == ()
    )
    assert lead(raised("KeyboardInterrupt")) == ("interrupted", "cause", ())


def test_a_warning_of_full_memory_proves_nothing():
    assert failures("CUDA out of memory, halving the batch\n") == ()


def test_a_survived_exception_does_not_explain_a_later_hang():
    log = raised("OSError: busy", function="fetch") + steps(4) + watchdog(0)
    assert roles(log) == [("timeout", "symptom")]


def test_late_output_does_not_excuse_a_fatal_error():
    late = steps(50, "[default0]:")
    log = raised("KeyError: 'lr'", 1) + late + torchrun({1: 1}).replace("\n", "\n" + late, 1)
    assert lead(log) == ("exception", "cause", (1,))


def test_a_restart_that_makes_progress_excuses_the_attempt_before():
    log = raised("KeyError: 'lr'", 1) + first_exit(1, 1) + steps(2)
    assert failures(log) == ()
    assert lead(log + raised(CLOSED, 1) + torchrun({1: 1, 0: -11})) == ("segfault", "cause", (0,))


def test_a_restart_that_gets_nowhere_leaves_the_first_cause():
    log = raised("KeyError: 'lr'", 1) + first_exit(1, 1) + raised(CLOSED, 0) + torchrun({0: 1})
    assert lead(log) == ("exception", "cause", (1,))


def test_an_appended_run_takes_over():
    log = LAUNCH + raised("KeyError: 'lr'", 1) + torchrun({1: 1}) + LAUNCH
    assert lead(log)[2] == (1,)
    assert failures(log + steps(1)) == ()
    assert lead(log + raised("TypeError: no", 0) + torchrun({0: 1}))[2] == (0,)
    assert lead(log + raised("FileNotFoundError: last.pt", 0) + torchrun({0: 1}))[2] == (1,)


def test_a_rank_that_never_speaks_again_did_not_survive_however_long_the_others_go_on():
    exited = "srun: error: oak2: task 1: Exited with exit code 1\n"
    died = raised("KeyError: 'lr'", 1) + steps(300, "[rank0]: ")
    assert lead(died + exited) == ("exception", "cause", (1,))
    assert lead(died + steps(300, "[rank1]: ") + exited)[0] != "exception"
