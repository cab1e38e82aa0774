"""Logs with no CI system around them. The lines are written in their tools' formats."""

import textwrap

import pytest

from logtui.diagnosis.endings import AFTER_PLAIN_ERROR, GUESSED
from logtui.query.query import Query
from logtui.reports import summary
from tests.diagnosis.ranks.test_schedulers import lsf
from tests.jobs import LAUNCH, failures, raised, steps
from tests.support import fold

WORK = "preparing the crates\n" * 20

# `>>` marks a line of the reason.
ENDINGS = {
    "msbuild": """
        >>MSBUILD : error MSB1009: Project file does not exist.
        Switch: orchard.sln
    """,
    "cmake under powershell": """
        >>cmake : CMake Error at CMakeLists.txt:4 (find_package):
        At line:1 char:1
            + CategoryInfo          : NotSpecified: (:String) [], RemoteException
            + FullyQualifiedErrorId : NativeCommandError
    """,
    "nix": """
        >>press> configure: error: libpear is required
        error: builder for '/nix/store/a1-press.drv' failed with exit code 1
        error: 1 dependencies of '/nix/store/b2-cider.drv' failed to build
    """,
    "conda-build": """
        >>conda_build.exceptions.DependencyNeedsBuildingError: Unsatisfiable dependencies: pear
        Leaving build/test directories:
    """,
    "rpm": """
        + ./configure
        >>configure: WARNING: cannot go on: a compiler is required
        error: Bad exit status from /var/tmp/rpm-tmp.a1 (%build)
        RPM build errors:
            Bad exit status from /var/tmp/rpm-tmp.a1 (%build)
    """,
    "mock": """
        >>DEBUG util.py:1:  No match for argument: pear-devel
        DEBUG util.py:2:  Child return code was: 1
        DEBUG util.py:3:  Executing command: ['/bin/umount', '/srv/root']
        DEBUG util.py:2:  Child return code was: 0
    """,
    "gromacs": """
        -------------------------------------------------------
        Program:     gmx mdrun, version 2024.1
        >>Fatal error:
        There is no domain decomposition for 12 ranks

        For more information and tips for troubleshooting, please check the website
        -------------------------------------------------------
    """,
    "openfoam": """
        >>--> FOAM FATAL ERROR:
        cannot find file "/srv/case/system/controlDict"

            From function readStream in file regIOobjectRead.C at line 9.

        FOAM exiting
    """,
    "a logger": """
        >>2026-01-02 03:04:05,678 - press - ERROR - the press answered 401
        2026-01-02 03:04:05,679 - press - INFO - closing
    """,
    "a long Java trace": '>>Exception in thread "main" java.lang.IllegalStateException: no till\n'
    + "\tat a.B.c(B.java:3)\n" * 150,
    "a long Go trace": ">>panic: no till\n\n" + "main.f(...)\n\t/a/b.go:3 +0x1\n" * 80,
    "petsc": """
        [0]PETSC ERROR: --------------------- Error Message ------------------
        >>[0]PETSC ERROR: Argument out of range
        [0]PETSC ERROR: #1 Press() at press.c:3
    """,
    "hydra": """
        >>Could not override 'crop.kind'.
        Set the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace.
    """,
    "a shell": ">>./deploy.sh: line 4: pressctl: command not found",
}


@pytest.mark.parametrize("tool", ENDINGS)
def test_a_log_that_ends_in_an_error_has_failed_by_a_guess(tool):
    marked = WORK + textwrap.dedent(ENDINGS[tool]).strip() + "\n"
    first = failures(marked.replace(">>", "").encode())[0]
    assert marked.split("\n")[first.line].startswith(">>"), first.message
    assert first.evidence.endswith(GUESSED)


@pytest.mark.parametrize(
    "ending",
    [
        "error: no cache\n" + "packing\n" * AFTER_PLAIN_ERROR,
        "error: no cache\n" + steps(1),
        "error: no cache\nDone.\n",
        "Warning: failed to read the cache\n",
        "error: no cache, retrying\n",
        "Child return code was: 0\n",
        "Build finished with 0 errors\n",
        "Test error: 0.12\n",
        "the exit status of each rank follows\n",
        "Answer: I cannot help with that\n",
        steps(3) + "rm: cannot remove 'a': No such file or directory\n",
        "usage: press [--on-error fail]\n  --force  error: never\n",
        "2026-01-02 03:04:05 ERROR no cache\n" + "2026-01-02 03:04:06 INFO packing\n" * 3,
        "2026-01-02 03:04:05 INFO could not find a cache\n",
        ("ERROR: sample 7 is corrupt\n" + steps(30)) * 2 + "ERROR: sample 9 is corrupt\n",
        "oak1:7 UCX  ERROR shm_unlink(/ucx_7) failed: No such file or directory\n",
    ],
)
def test_one_that_went_on_or_only_looks_like_it_has_not(ending):
    assert fold(WORK + ending).outcome.verdict == "unknown"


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
    log += "error: no cache\n" + "packing\n" * AFTER_PLAIN_ERROR + "-----\n[rank0]: \n\n"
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
