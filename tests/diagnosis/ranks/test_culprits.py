"""Which failure leads, and which ranks are at fault."""

import pytest

from logtui.cli import main
from tests.jobs import (
    AGENT,
    CLOSED,
    TIME_LIMIT,
    TIMED_OUT,
    failures,
    first_exit,
    folder,
    lead,
    raised,
    roles,
    steps,
    torchrun,
    watchdog,
)
from tests.support import CORPUS, PROJECT, load, needs_corpus

# Causes and symptoms


def test_last_words_that_are_a_doubtful_cause_lead():
    carried_on = "".join(f"step {n} loss 0.5\n" for n in range(60))
    log = f"[0]<stderr>:Missing ranks: FAILURES!\n{carried_on}Process 0 exit with status code 1.\n"
    assert [(f.line, f.role) for f in failures(log)][:1] == [(0, "cause")]


def test_the_rank_that_raised_is_blamed_and_not_the_one_that_torchrun_names():
    log = raised(CLOSED, 0) + raised("KeyError: 'lr'", 2) + raised(CLOSED, 1)
    cause, symptom, wrapper = failures(log + torchrun({0: 1, 1: 1, 2: 1}))
    assert (cause.line, cause.ranks) == (7, (2,))
    assert cause.evidence == "rank 2 raised this; ranks 0 and 1 lost a connection; torchrun blames rank 0, which it only noticed first"  # fmt: skip
    assert (symptom.role, symptom.line, symptom.copies, symptom.ranks) == ("symptom", 3, (11,), ())
    assert wrapper.role == "wrapper"


def test_the_earliest_cause_leads_a_louder_one():
    log = raised("KeyError: 'lr'", 1) + raised("torch.OutOfMemoryError: CUDA out of memory.", 0)
    assert lead(log) == ("exception", "cause", (1,))


def test_the_same_error_on_every_rank_is_one_shared_failure():
    (cause,) = failures("".join(raised(f"OSError: no shard {rank}", rank) for rank in range(3)))
    assert (cause.ranks, cause.copies) == ((0, 1, 2), (7, 11))
    assert "shared" in cause.evidence


def test_a_traceback_with_no_prefix_belongs_to_the_rank_that_exited():
    assert lead(raised("KeyError: 'lr'") + torchrun({3: 1, 0: -15}))[2] == (3,)


def test_a_recorded_traceback_belongs_to_its_row_of_the_table():
    def row(rank, message):
        head, *rest = raised(message, function="main").splitlines(keepends=True)
        fields = f"  rank      : {rank} (local_rank: {rank})\n  exitcode  : 1 (pid: 10{rank})\n"
        return f"{fields}  traceback : {head}" + "".join(f"  {line}" for line in rest)

    assert lead(row(3, "KeyError: 'lr'") + row(0, CLOSED)) == ("exception", "cause", (3,))


def test_tracebacks_with_no_prefix_and_several_exits_blame_nobody():
    log = raised("KeyError: 'lr'") + raised(CLOSED) + torchrun({0: 1, 1: 1})
    assert lead(log) == ("exception", "cause", ())


@pytest.mark.parametrize(
    ("code", "kind"), [(-11, "segfault"), (-9, "killed"), (-6, "aborted"), (3, "worker-exit")]
)
def test_a_silent_death_is_found_in_the_table(code, kind):
    log = raised(CLOSED, 0) + raised(CLOSED, 2) + torchrun({0: 1, 1: code, 2: 1, 3: -15})
    assert lead(log) == (kind, "cause", (1,))


def test_sigkill_is_out_of_memory_only_where_the_log_says_so():
    log = torchrun({1: -9})
    assert lead(log) == ("killed", "cause", (1,))
    log += "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.\n"
    assert lead(log) == ("oom-kill", "cause", (1,))


def test_the_launchers_own_sigkill_explains_nothing():
    log = (
        watchdog(0) + f"W{AGENT} Unable to shutdown process 101 via 15, forcefully exiting via 9\n"
    )
    assert lead(log + torchrun({0: -6, 1: -9})) == ("timeout", "symptom", (1,))


def test_the_kernels_assertion_leads_the_exception_that_reports_it():
    log = raised("RuntimeError: CUDA error: device-side assert triggered", 1)
    log += "Loss.cu:9: forward: block: [0,0,0], thread: [7,0,0] Assertion `t < classes` failed.\n"
    (cause,) = failures(log)
    assert (cause.line, cause.kind, cause.ranks) == (4, "device-assert", (1,))


def test_processes_that_crash_alike_are_one_failure():
    log = "".join(f"[elm1:{pid}:0:{pid}] Caught signal 11 (Segmentation fault: address not mapped)\n" for pid in (71, 72, 73))  # fmt: skip
    (cause,) = failures(log)
    assert (cause.copies, cause.evidence) == ((1, 2), "3 processes segfaulted")


def test_a_slurm_task_is_a_rank_unless_it_runs_a_launcher():
    srun = "srun: error: elm1: task 1: Segmentation fault\n"
    assert lead(srun) == ("segfault", "cause", (1,))
    assert lead(torchrun({0: -15}) + srun) == ("segfault", "cause", ())


def test_a_time_limit_is_the_cause_of_what_follows_it():
    log = steps(5) + TIME_LIMIT + raised("OSError: interrupted", 0)
    assert roles(log) == [("time-limit", "cause"), ("exception", "symptom")]


def test_a_time_limit_after_an_error_is_a_symptom():
    error = "elm1:71:72 [0] net_ib.cc:1 NCCL WARN NET/IB : Got completion with error 12, opcode 0\n"
    assert roles(error + TIME_LIMIT) == [("network-error", "cause"), ("time-limit", "symptom")]
    assert roles(watchdog(0) + TIME_LIMIT) == [("timeout", "symptom"), ("time-limit", "symptom")]


def test_a_signature_is_found_far_into_a_line():
    (failure,) = failures("#" * 20_000 + watchdog(1))
    assert failure.message.startswith("Watchdog caught")


def test_the_last_words_of_an_aborting_rank_are_the_cause():
    log = """
        [1,0]<stderr>:error: no cache, building one
        [1,2]<stderr>:cannot read grid.bin
        [1,0]<stdout>:iter 1
        MPI_ABORT was invoked on rank 2 in communicator MPI_COMM_WORLD
    """
    cause = failures(log)[0]
    assert (cause.message, cause.ranks) == ("cannot read grid.bin", (2,))


def test_a_launcher_alone_says_that_no_reason_was_found():
    assert "no reason was found" in failures(torchrun({0: 1, 1: 1}))[0].evidence


# Hangs


def test_the_silent_rank_is_a_suspect():
    first = failures("".join(raised(TIMED_OUT, rank) for rank in (0, 1, 3)))[0]
    assert (first.role, first.ranks) == ("symptom", (2,))
    assert first.evidence == "ranks 0, 1 and 3 timed out; rank 2 printed no error and is the suspect; no reason was found"  # fmt: skip


def test_a_last_rank_that_never_speaks_is_known_from_the_workers_that_torchrun_stops():
    stopped = f"W{AGENT} Sending process 102 closing signal SIGTERM\n"
    log = raised(TIMED_OUT, 0) + raised(TIMED_OUT, 1) + stopped + torchrun({0: 1, 1: 1})
    assert lead(log)[2] == (2,)


def test_the_silence_of_most_ranks_blames_nobody():
    assert lead(watchdog(0) + watchdog(7)) == ("timeout", "symptom", ())


def test_the_rank_that_never_started_the_collective_is_the_suspect():
    idle = "[rank5]:[E102 03:04:05.000000000 ProcessGroupNCCL.cpp:1] Last enqueued NCCL work: 8, last completed NCCL work: 8.\n"
    assert lead(watchdog(0) + watchdog(7) + idle)[2] == (5,)


def test_the_silent_rank_is_found_among_the_highest_ranks():
    # One node's log, of a job of the largest size.
    assert lead(watchdog(999_996) + watchdog(999_997) + watchdog(999_999))[2] == (999_998,)
    wide = failures(watchdog(0) + watchdog(999_999))[0]
    assert "ranks 1-999998 printed no error" in wide.evidence


def test_where_all_time_out_the_one_in_another_collective_is_the_suspect():
    first = failures(watchdog(0) + watchdog(1, op="BROADCAST") + watchdog(2))[0]
    assert first.ranks == (1,)
    assert [first.table.rows[row] for row in first.table.marked] == [
        ("op", "ALLREDUCE", "BROADCAST")
    ]


def test_a_monitored_barrier_blames_those_it_lists():
    log = raised("RuntimeError: [Rank 0]: Ranks 1, 3 failed to pass monitoredBarrier in 900 ms", 0)
    assert lead(log) == ("barrier", "cause", (1, 3))


def test_a_barrier_may_list_thousands():
    late = range(1, 4000, 2)
    log = f"Ranks {', '.join(map(str, late))} failed to pass monitoredBarrier in 900 ms\n"
    assert lead(log + torchrun({0: 1}))[2] == tuple(late)


def test_nccls_desync_report_names_a_rank_of_another_node():
    report = "\t     [9, 12] finished collective #8, but didn't join collective #9 (count from 1)\n"
    assert lead(watchdog(0) + watchdog(1) + report) == ("absent", "cause", (9, 12))


def test_the_flight_recorder_names_each_culprit():
    found = ", ".join(f"Culprit rank {r}; Error type: COLLECTIVE_DTYPE_MISMATCH" for r in (1, 4))
    assert lead(f"error msg: {found}\n") == ("collective-mismatch", "cause", (1, 4))


def test_a_watchdog_that_names_its_own_rank_does_not_make_it_the_culprit():
    log = "".join(
        f"[rank{r}]: [TC][rank={r}][name=0] Aborting process due to timeout on rank {r}\n"
        for r in (0, 2)
    )
    assert lead(log + torchrun({0: -6, 1: -15, 2: -15})) == ("timeout", "symptom", (1,))


def test_horovods_stall_report_names_the_culprits():
    log = "[0]<stderr>:Missing ranks:\n[0]<stderr>:3: [grad_a, grad_b]\nProcess 0 exit with status code 1.\n"
    assert lead(log) == ("stall", "cause", (3,))


# Mismatches


def running(rank, shape):
    options = "TensorOptions(dtype=float (default), device=cpu, layout=Strided (default))"
    return f"Rank {rank} is running collective: CollectiveFingerPrint(SequenceNumber=4, OpType=GATHER, TensorShape={shape}, TensorDtypes=Half, TensorDeviceTypes={options})"


MISMATCH = "RuntimeError: Detected mismatch between collectives on ranks. "


def test_a_mismatch_blames_the_minority():
    log = raised(f"{MISMATCH}{running(2, [3, 4])}, but {running(0, [5, 4])}.", 2)
    log += raised(f"{MISMATCH}{running(1, [5, 4])}, but {running(2, [3, 4])}.", 1)
    (cause,) = failures(log)
    assert cause.ranks == (2,)
    assert cause.table.header == ("", "ranks 0 and 1", "rank 2")
    assert cause.table.rows == (
        ("op", "GATHER", "GATHER"),
        ("shape", "[5, 4]", "[3, 4]"),
        ("dtype", "Half", "Half"),
        ("device", "cpu", "cpu"),
        ("sequence number", "4", "4"),
    )
    assert cause.table.marked == (1,)


def test_one_report_in_a_larger_job_is_enough_where_the_peer_is_not_rank_0():
    log = raised(f"{MISMATCH}{running(2, [5])}, but {running(3, [4])}.", 2)
    assert lead(log)[2] == (3,)


def test_ranks_within_a_subgroup_are_translated():
    log = raised(f"{MISMATCH}{running(2, [3])}, but {running(0, [5])}.", 6)
    log += raised(f"{MISMATCH}{running(1, [5])}, but {running(2, [3])}.", 5)
    assert lead(log)[2] == (6,)


def test_a_bare_op_and_no_majority():
    (cause,) = failures(
        f"{MISMATCH}{running(0, [2])}, but Rank 1 is running collective: SCATTER.\n"
    )
    assert cause.ranks == (0, 1)
    assert cause.table.rows[:2] == (("op", "GATHER", "SCATTER"), ("shape", "[2]", "?"))
    assert cause.table.marked == (0,)


def test_the_oldest_wording_gives_only_the_speakers_side():
    log = "".join(
        f"{MISMATCH}Rank {rank} is running inconsistent collective: CollectiveFingerPrint(OpType={op})\n"
        for rank, op in enumerate(["REDUCE", "BARRIER", "REDUCE"])
    )
    assert lead(log) == ("collective-mismatch", "cause", (1,))


def test_the_summary_shows_each_mismatch_of_a_line_and_calls_a_silent_rank_a_suspect(
    tmp_path, capsys
):
    def summary(log):
        (tmp_path / "job.log").write_text(log)
        main([str(tmp_path / "job.log"), "--summary"])
        return " ".join(capsys.readouterr().out.split())

    line = "".join(f"{MISMATCH}{running(0, [n])}, but {running(1, [n + 1])}." for n in (1, 7))
    assert "shape [7] [8]" in summary(line + "\n")
    assert "timeout, suspect rank 1" in summary(watchdog(0) + watchdog(2))


# Folders, steps and tests


def test_the_files_of_a_folder_are_one_job():
    files = {"console.log": torchrun({0: 1, 1: 1}), "0/stderr.log": raised(CLOSED, 0)}
    cause = folder(files | {"1/stderr.log": raised("KeyError: 'lr'", 1)})[0]
    assert (cause.message, cause.ranks) == ("KeyError: 'lr'", (1,))


def test_a_folder_whose_last_attempt_went_well_has_no_failure():
    files = {"console.log": first_exit(0, 1), "attempt_0/0/stderr.log": raised("KeyError: 1", 0)}
    assert folder(files)
    assert folder(files | {"attempt_1/0/stdout.log": steps(2)}) == ()


def test_a_logged_exception_at_the_end_of_stderr_proves_nothing():
    files = {"0/stderr.log": raised("OSError: busy", function="fetch"), "0/stdout.log": steps(9)}
    assert folder(files) == ()
    files["0/stderr.log"] += raised(TIMED_OUT, 0)
    assert [failure.kind for failure in folder(files)] == ["timeout"]


def test_each_step_is_judged_on_its_own():
    def step(output):
        return f"##[group]Run fit\n##[endgroup]\n{output}##[error]Process completed with exit code 1.\n"

    found = failures(step(raised("KeyError: 'lr'", 1)) + step(raised("KeyError: 'lr'", 0)))
    assert [failure.ranks for failure in found if failure.kind == "exception"] == [(1,), (0,)]


def failed_test(output, reason):
    rule = "-" * 70
    return f"test_sum (suite.Sums.test_sum) ... \n{output}ERROR\n\n{'=' * 70}\nERROR: test_sum (suite.Sums.test_sum)\n{rule}\n{reason}\n{rule}\nRan 1 test in 1.000s\n\nFAILED (errors=1)\n"


def test_a_test_opens_on_the_rank_that_ran_out_of_memory():
    output = raised(CLOSED, 0) + raised("torch.OutOfMemoryError: CUDA out of memory.", 1)
    reason = raised("RuntimeError: Process 0 exited with error code 10 and exception:") + raised(
        CLOSED
    )
    (cause,) = failures(failed_test(output, reason))
    assert (cause.line, cause.kind, cause.ranks) == (8, "out-of-memory", (1,))


def test_a_test_keeps_its_own_reason_over_weaker_evidence():
    output = "CUDA out of memory, as expected\n" + raised("OSError: provoked", 1)
    (cause,) = failures(failed_test(output, raised("ValueError: wrong sum")))
    assert cause.message == "ValueError: wrong sum"


# Real logs


@pytest.mark.parametrize(
    ("name", "kind", "rank"),
    [("16-ranks", "exception", 11), ("hang", "timeout", 2), ("mismatch", "collective-mismatch", 3)],
)
def test_the_samples_name_the_rank_that_was_made_to_fail(name, kind, rank):
    first = failures((PROJECT / "sample_logs" / f"torchrun-{name}.log").read_bytes())[0]
    assert (first.kind, first.ranks) == (kind, (rank,))
    assert "torchrun blames" in first.evidence


def corpus(name):
    return load((CORPUS / "distributed" / name).read_bytes()).outcome.failures


@needs_corpus
def test_the_public_logs():
    (segfault,) = corpus("reference_ucx_segfault_gist.txt")
    assert (segfault.kind, len(segfault.copies)) == ("segfault", 6)

    tables = [failure.table for failure in corpus("reference_collective_mismatch.txt")]
    differing = [table.rows[row] for table in tables for row in table.marked]
    assert differing == [("op", "ALLREDUCE", "REDUCE"), ("shape", "[1]", "[2]")]

    network, limit = corpus("public_srun_label_ib_error_then_time_limit.log")
    assert (network.kind, network.ranks, limit.role) == ("network-error", (10,), "symptom")
