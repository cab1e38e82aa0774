"""Restarts. The files of tests/data/torchrun are recorded; the inline logs are written."""

import json

import pytest

import logtui
from logtui.cli import main
from logtui.model.status import Kind
from tests.jobs import CLOSED, LAUNCH, first_exit, raised, torchrun
from tests.support import PROJECT, fold, follow, load, outline, unfolded_lines

RESTARTS = PROJECT / "sample_logs" / "torchrun-restarts.log"
RECORDED = PROJECT / "tests" / "data" / "torchrun"


def steps(first, last, clock=""):
    return "".join(f"{clock}step {step} loss 0.5\n" for step in range(first, last + 1))


def stopped(why):
    return (
        f"slurmstepd: error: *** JOB 7 ON oak1 CANCELLED AT 2026-01-02T03:04:05 DUE TO {why} ***\n"
    )


def attempts(log):
    found = fold(log).outcome.attempts
    return [(each.verdict, each.step, each.failure and each.failure.kind) for each in found]


def read(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    report = logtui.read(folder)
    return report.verdict, [(each.status, each.step, each.message) for each in report.attempts]


def test_each_attempt_has_its_last_step_and_its_own_cause(capsys):
    main([str(RESTARTS), "--json"])
    report = json.loads(capsys.readouterr().out)
    found = [(each["status"], each["step"], each["ranks"]) for each in report["attempts"]]
    assert found == [("failed", 4, [1]), ("failed", 7, [1]), ("failed", 10, [0])]
    assert report["attempts"][0]["line"] == 1
    assert "Input/output error" in report["attempts"][0]["message"]
    assert report["failures"][0]["message"] == "KeyError: 'val_loss'"


def test_each_attempt_is_a_group():
    log = fold(RESTARTS.read_bytes())
    outermost = [row for row in outline(log) if not row.startswith(" ")]
    assert outermost == [f"attempt attempt {number} [failed]" for number in (1, 2, 3)]
    assert unfolded_lines(log) == list(range(len(log.lines)))
    tree = log.tree
    for number, attempt in enumerate(log.outcome.attempts, 1):  # though their errors are alike
        around = {tree.enclosing(tree.owner(line), Kind.ATTEMPT) for line in attempt.lines}
        assert list(map(tree.name, around)) == [f"attempt {number}"]


@pytest.mark.parametrize(
    ("name", "verdict"), [("recovers.log", "unknown"), ("recovers-verbose.log", "passed")]
)
def test_the_verdict_is_the_last_attempts(name, verdict):
    data = (RECORDED / name).read_bytes()
    assert attempts(data) == [("failed", 4, "exception"), (verdict, 16, None)]
    assert load(data).outcome[:2] == (verdict, ())


def test_a_followed_job_has_the_attempts_of_each_prefix():
    lines = RESTARTS.read_bytes().splitlines(keepends=True)
    for count, log in enumerate(follow(lines[:60]), 1):
        assert log.outcome.attempts == load(b"".join(lines[:count])).outcome.attempts


@pytest.mark.parametrize(
    "log",
    [
        raised("KeyError: 'lr'", 1) + torchrun({1: 1}),
        raised("KeyError: 'lr'", 1) + torchrun({1: 1}).replace("\n", "\n" + steps(1, 30), 1),
        torchrun({1: 1}) * 2,
        first_exit(0, 1) + torchrun({1: 1}) + raised("ChildFailedError: "),
        steps(1, 9) + stopped("PREEMPTION") + steps(10, 12),
        steps(1, 9) + stopped("JOB REQUEUE"),
    ],
    ids=["once", "late output", "two nodes", "two nodes with one pid", "grace", "still queued"],
)
def test_a_job_that_started_once_has_none(log):
    outcome = fold(log).outcome
    assert (outcome.verdict, outcome.attempts) == ("failed", ())


def test_a_job_that_fails_at_once_each_time_opens_on_its_last_attempt():
    crash = raised("ImportError: no pears", 0)
    log = (crash + first_exit(0, 1)) * 2 + crash + torchrun({0: 1})
    assert attempts(log) == [("failed", None, "exception")] * 3
    assert fold(log).outcome.failures[0].line == 13


@pytest.mark.parametrize("again", [LAUNCH + steps(5, 6), "Resuming\n" + steps(5, 6), steps(-20, 6)])
def test_a_preempted_job_that_is_seen_to_start_again(again):
    found = attempts(steps(1, 9) + stopped("PREEMPTION") + again.replace("-", ""))
    assert found == [("failed", 9, "preempted"), ("unknown", 6, None)]


def test_a_requeued_job_that_counts_no_steps():
    log = "meshing\n" + stopped("JOB REQUEUE") + "meshing\n"
    assert attempts(log + "solving\n" * 30) == [
        ("failed", None, "requeued"),
        ("unknown", None, None),
    ]
    assert attempts(log + stopped("TIME LIMIT"))[1] == ("failed", None, "time-limit")


def test_ray_gives_the_error_after_saying_that_it_will_retry():
    start = "Attempting to start training worker group of size 2 with the following resources\n"
    retry = "[FailurePolicy] RETRY\n  Source: worker group\n" + raised("OSError: busy", None, "fit")
    log = start + steps(1, 3) + retry + start + steps(3, 5)
    assert attempts(log) == [("failed", 3, "exception"), ("unknown", 5, None)]


def test_a_task_that_ray_retries():
    retry = (
        "(raylet) Task fit failed. There are 2 retries remaining, so the task will be retried.\n"
    )
    found = attempts(steps(1, 3) + retry * 2 + steps(1, 5))
    assert found == [("failed", 3, "retry"), ("unknown", 5, None)]


def test_errors_in_one_file_and_progress_in_another(tmp_path):
    files = {
        "job.err": raised("OSError: busy", 1) + first_exit(1, 1),
        "job.out": steps(1, 4, "2026-01-02 03:00:00 ") + steps(3, 9, "2026-01-02 03:09:00 "),
    }
    first = ("failed", 4, "OSError: busy")
    assert read(tmp_path, files) == ("unknown", [first, ("unknown", 9, None)])
    files["job.err"] += raised("KeyError: 'lr'", 0) + torchrun({0: 1})
    assert read(tmp_path, files) == ("failed", [first, ("failed", 9, "KeyError: 'lr'")])


def test_a_node_that_prints_no_progress_restarted_with_the_one_that_does(tmp_path):
    files = {
        "node0.log": steps(1, 4) + raised(CLOSED, 0) + first_exit(0, 1) + steps(3, 9),
        "node1.log": raised("OSError: busy", 1) + first_exit(0, 1),
    }
    assert read(tmp_path, files) == (
        "unknown",
        [("failed", 4, "OSError: busy"), ("unknown", 9, None)],
    )


def test_the_folders_of_torchruns_log_dir_are_attempts(tmp_path):
    files = {
        "attempt_0/0/stdout.log": steps(1, 4),
        "attempt_0/0/stderr.log": raised("OSError: busy", 0),
        "attempt_1/0/stdout.log": steps(3, 9),
        "attempt_1/0/stderr.log": raised("KeyError: 'lr'", 0),
    }
    found = [("failed", 4, "OSError: busy"), ("failed", 9, "KeyError: 'lr'")]
    assert read(tmp_path, files) == ("failed", found)


def test_the_summary_counts_the_restarts_of_the_worst_host(tmp_path, capsys):
    log = "".join(
        f"gpu-00{r + 4}:7:7 [0] NCCL INFO comm 0x1 rank {r} nranks 2 - Init\n" for r in (0, 1)
    )
    for rank in (1, 0, 1):
        log += steps(1, 3) + raised("OSError: busy", rank) + first_exit(0, 1)
    (tmp_path / "job.log").write_text(log + steps(1, 3))
    main([str(tmp_path / "job.log"), "--summary"])
    assert "3 restarts, 2 on gpu-005" in capsys.readouterr().out


def test_a_step_in_a_tracebacks_source_code_is_not_a_ranks_last():
    states = logtui.read(RESTARTS).states
    assert {tuple(state.ranks): state.step for state in states} == {(0,): 10, (1,): None}
