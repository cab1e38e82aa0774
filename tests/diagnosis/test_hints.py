"""Advice must fit the failure. The lines are written in their tools' formats."""

import pytest

from logtui.diagnosis.hints import with_hint
from logtui.model.failure import FailureLine, Role
from tests.jobs import TIME_LIMIT, failures, raised, torchrun

LOCKED = "NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory"


def advised(message, role=Role.CAUSE):
    return with_hint(FailureLine(0, message, "error", role))


def test_a_memlock_limit_is_no_network_error():
    first = failures(f"{LOCKED}\n" + torchrun({0: 1}))[0]
    assert (first.kind, first.transient) == ("locked-memory", False)
    assert "ulimit -l" in first.hint


def test_nccl_debug_is_not_advised():
    first = failures(raised("RuntimeError: NCCL error in: a.cpp:9, invalid usage", 1))[0]
    assert first.kind == "nccl-error"
    assert "NCCL_DEBUG" not in first.hint + first.evidence


@pytest.mark.parametrize(
    "message",
    [
        TIME_LIMIT,  # the job may have hung
        "CUDA out of memory. Tried to allocate more than 1EB memory.",
        "*** MPI_ERR_TRUNCATE: message truncated",
        "PytorchStreamReader failed locating file constants.pkl: file not found",
        "HW Exception by GPU node-2 reason :GPU Hang",
        "OSError: [Errno 28] No space left on device",
    ],
)
def test_no_hint_is_better_than_one_that_misleads_or_repeats(message):
    assert advised(message).hint == ""


def test_what_follows_from_another_error_gets_no_advice():
    assert advised(LOCKED, Role.SYMPTOM).hint == ""


@pytest.mark.parametrize(
    ("message", "transient"),
    [
        ("srun: error: Node failure on oak2", True),
        ("*** JOB 7 ON oak1 CANCELLED AT 2026-01-02T03:04:05 DUE TO PREEMPTION ***", True),
        ("CUDA error: no kernel image is available for execution on the device", False),
        ("Detected mismatch between collectives on ranks.", False),
        ("srun: error: oak2: task 1: Killed", None),
        ("KeyError: 'lr'", None),
    ],
)
def test_whether_a_rerun_may_pass(message, transient):
    assert advised(message).transient is transient


def test_nodes_full_heap_leads_the_exit_that_follows_from_it():
    log = "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n"
    first = failures(log + "Error: Worker exited unexpectedly\n")[0]
    assert (first.line, first.kind) == (0, "out-of-memory")
    assert "--max-old-space-size" in first.hint
