"""Logs with no CI system around them. The lines are written in their tools' formats."""

import pytest

from logtui.diagnosis.verdict import INFERRED
from logtui.loading.log import Log
from logtui.query.query import Query
from logtui.reports import summary
from logtui.sources.base import Inputs
from tests.diagnosis.ending_outputs import ENDINGS, GREEN, WORK
from tests.diagnosis.examples import VERDICTS, job
from tests.diagnosis.ranks.test_schedulers import lsf
from tests.diagnosis.service_outputs import sbuild
from tests.diagnosis.step_outputs import step
from tests.jobs import LAUNCH, failures, raised, steps
from tests.support import STRICT, Memory, fold


@pytest.mark.parametrize("tool", ENDINGS)
def test_a_verdict_from_the_last_lines_says_so(tool):
    assert failures(VERDICTS[tool][0].encode())[0].evidence.endswith(INFERRED)


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("[INFO] BUILD SUCCESS\n[INFO] ------\n[INFO] Total time: 3 s\n", "passed"),
        ("BUILD SUCCESSFUL in 3s\n9 actionable tasks: 9 executed\n", "passed"),
        (sbuild("I: Built successfully\n", "successful", ""), "passed"),
        ("BUILD SUCCESSFUL in 3s\n" + WORK, "unknown"),
        ("BUILD SUCCESSFUL in 3s\nError: the upload was refused\n", "failed"),
        ("BUILD FAILED in 3s\n" + WORK * 4 + "BUILD SUCCESSFUL in 3s\n", "unknown"),
    ],
)
def test_a_builds_success_passes_only_a_log_that_it_ends(ending, verdict):
    assert fold(WORK + ending).outcome.verdict == verdict


@pytest.mark.parametrize("rank", [10, 70, 99])
def test_the_last_line_of_any_ranks_file_fails_the_job(rank):
    last = "ERROR: dataset shard 7 is corrupt, giving up\n"
    files = [Memory((steps(9) + last * (n == rank)).encode(), f"rank{n}.log") for n in range(100)]
    outcome = Log(Inputs("logs", files), STRICT).load().outcome
    assert (outcome.verdict, outcome.failures[0].message) == ("failed", last.strip())


def test_an_error_after_green_tests_is_not_green():
    green = "===== test session starts =====\nt.py::test_a PASSED\n===== 1 passed in 0.10s =====\n"
    assert fold(green + "fatal: no such remote\n").outcome.verdict == "failed"
    assert fold("fatal: no such remote\n" + green).outcome.verdict == "passed"


@pytest.mark.parametrize("rank", [None, 1])
@pytest.mark.parametrize("line", ["bye", "Job finished", "step 9 loss 0.5", "done", "retrying"])
def test_one_more_line_does_not_drop_a_traceback(rank, line):
    log = steps(3) + raised("KeyError: 'lr'", rank) + line + "\n"
    assert failures(log)[0].message == "KeyError: 'lr'"


@pytest.mark.parametrize("rest", [2, 10, 29])
@pytest.mark.parametrize("function", ["fetch", "<module>"])
def test_a_logger_that_prints_a_ranks_prefix_may_log_caught_exceptions(rest, function):
    caught = raised("OSError: sample 7 is corrupt", 0, function)
    log = (steps(30, "[rank0]: ") + caught) * 4 + steps(rest, "[rank0]: ")
    assert failures(log) == ()


def deepspeed(size, done):
    exits = (
        f"[INFO] [launch.py:9:main] Process {70 + n} exits successfully.\n" for n in range(done)
    )
    return f"[INFO] [launch.py:1:main] dist_world_size={size}\n{steps(3)}{''.join(exits)}"


TORCHRUN = "I0102 03:04:05.000000 50 api.py:1] [default] worker group successfully finished.\n"


@pytest.mark.parametrize(
    ("log", "verdict"),
    [
        (steps(3) + TORCHRUN, "passed"),
        (steps(3) + TORCHRUN + LAUNCH, "unknown"),
        (steps(3) + TORCHRUN + steps(1), "unknown"),
        (deepspeed(2, 2), "passed"),
        (deepspeed(2, 1), "unknown"),
        (steps(3) + lsf("Done"), "passed"),
        (lsf("Done", then="follows:") + LAUNCH + steps(300), "passed"),
        (steps(3) + raised("KeyError: 'lr'") + lsf("Done"), "failed"),
        ("press: error: no crates\n" + lsf("Done", "Successfully completed."), "failed"),
        (steps(3) + "State: COMPLETED (exit code 0)\n", "passed"),
        (steps(3) + "Job 'raysubmit_7' succeeded\n", "passed"),
    ],
)
def test_a_stated_success_passes_only_what_it_ends(log, verdict):
    assert fold(log).outcome.verdict == verdict


def test_a_summary_with_no_verdict_shows_the_errors_and_the_last_line():
    log = (raised("OSError: busy", function="fetch") + steps(30)) * 2
    log += "error: no cache\n" + "packing\n" * 30 + "-----\n[rank0]: \n\n"
    rows = "".join(summary.render(Query(fold(log)), 80, colour=False)).splitlines()
    assert rows[3:7] == [
        "Ending     nothing says whether the job passed or failed",
        "Errors     line 69: error: no cache",
        "           line 38, 2 ×, survived: OSError: busy",
        "Last line  packing",
    ]


def test_stdout_may_be_saved_after_an_error_and_its_wrapper():
    error, wrapper = "ERROR: no pears are left\n", "the script returned non-zero exit status 1\n"
    assert fold(error + wrapper + WORK * 8).outcome.failures[0].message == error.strip()
    assert fold(wrapper + WORK * 8).outcome.verdict == "unknown"
    assert fold(error + wrapper + WORK * 8 + "Done\n").outcome.verdict == "unknown"


@pytest.mark.parametrize(
    ("last", "passes"),
    [
        ("vet: ./m.go:2:14: x declared but not used", False),
        ("Expecting property name enclosed in double quotes: line 2 column 1 (char 2)", False),
        ("coverage 71% is below the required 80%", False),
        ("gen: the table is empty", False),
        ("Done in 3.2s.", True),
        ("warning: could not save the cache", True),
        ("me@oak:~/jam$ ", True),
    ],
)
def test_green_tests_pass_no_log_whose_next_command_complains(last, passes):
    assert (fold(f"{GREEN}{last}\n").outcome.verdict == "passed") is passes


@pytest.mark.parametrize(
    ("last", "verdict"),
    [("TypeError: no jar", "incomplete"), ("a.c:1:1: error: no jar", "failed")],
)
def test_only_a_failed_build_fails_a_ci_job_that_is_cut_off(last, verdict):
    cut = job(step("./ci", f"{last}\n")).rpartition("2026")[0]
    assert fold(cut).outcome.verdict == verdict
