"""When `-f` with a report stops waiting, on a simulated clock. The logs are written for the tests."""

import json

import pytest

from logtui.diagnosis.verdict import INFERRED
from logtui.loading.log import Log
from logtui.query.query import Query
from logtui.reports.check import check
from logtui.sources.base import Inputs
from logtui.watching.waiting import Waiter
from scripts.record_slurm import RECORDINGS
from tests.sources.test_lost_input import GREEN, RED
from tests.support import CORPUS, STRICT, Memory, as_bytes, load, needs_corpus

MINUTE, HOUR = 60, 3600
TRACEBACK = """\
Traceback (most recent call last):
  File "train.py", line 9, in <module>
    main()
ValueError: no tiles
"""
WORKER_FAILED = "E0102 03:04:05.000000 7 api.py:869] failed (exitcode: 1) local_rank: 0 (pid: 8) of binary: python\n"
GAVE_UP = "srun: error: oak1: task 0: Exited with exit code 1\n"
SLURM = "slurmstepd: error: *** JOB 77 ON oak1 CANCELLED AT 2026-01-02T03:04:05 DUE TO {} ***\n"


def steps(first, last, loss=None, of=""):
    return "".join(f"step {n}{of} loss {loss or 9 / n:.4}\n" for n in range(first, last + 1))


class Job:
    def __init__(self, text="", stall=None):
        self.source, self.now = Memory(as_bytes(text)), 1000.0
        self.log = Log(Inputs("job.log", [self.source]), STRICT)
        self.waiter = Waiter(self.log, stall)
        assert not self.waiter.look(self.now)

    def prints(self, text, then=1):
        """The exit status, if the wait ends within so many seconds."""
        self.source.append(as_bytes(text))
        for later in (0, then / 4, then / 4, then / 2):
            self.now += later
            if self.waiter.look(self.now):
                return check(Query(self.log)).status
        return None


@pytest.fixture
def job():
    return Job(steps(1, 5))


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (GREEN, 0),
        (RED, 1),
        (TRACEBACK + GAVE_UP, 1),
        ("retrying the download\n" + TRACEBACK + GAVE_UP, 1),
        (SLURM.format("TIME LIMIT"), 1),
        (f"{TRACEBACK}[launch.py:322] {'--flag ' * 300} exits with return code = 1\n", 1),
        ("##[group]Run make\n##[endgroup]\n##[error]Process completed with exit code 2.\n", 1),
    ],
)
def test_a_stated_ending_ends_the_wait_after_a_short_grace(job, ending, status):
    assert job.prints(ending, then=8) is None
    assert job.prints("", then=4) == status
    assert not job.waiter.stall


def test_a_job_that_has_run_for_long_gets_time_to_be_started_again(job):
    for step in range(6, 200):
        assert job.prints(steps(step, step), then=20) is None
    assert job.prints(TRACEBACK + GAVE_UP, then=5 * MINUTE) is None
    assert job.prints(steps(150, 160), then=20 * MINUTE) is None


def test_a_crash_that_nothing_confirms_takes_longer(job):
    assert job.prints(TRACEBACK, then=100) is None
    assert (job.prints("", then=30), job.waiter.stall) == (1, "")


@pytest.mark.parametrize(
    ("trouble", "seconds"),
    [
        ("ERROR: cannot reach the metrics server\n", 25 * MINUTE),
        (TRACEBACK + WORKER_FAILED, MINUTE),
        (TRACEBACK + GAVE_UP + "attempt 1 failed; retrying in 600 s\n", 11 * MINUTE),
        (SLURM.format("PREEMPTION") + GAVE_UP, 25 * MINUTE),
        (SLURM.format("JOB REQUEUE") + GAVE_UP, 30 * HOUR),
        ("srun: job 78 queued and waiting for resources\n", 30 * HOUR),
        (steps(6, 6, "nan"), 25 * MINUTE),
        (RED.replace(b"=== 1 failed in 0.1s ===\n", b""), 25 * MINUTE),
    ],
)
def test_what_a_job_may_survive_is_waited_out(job, trouble, seconds):
    assert job.prints(trouble, then=seconds) is None
    assert job.prints(steps(7, 40), then=MINUTE) is None


def test_a_recorded_requeue_is_waited_out_line_by_line():
    job = Job(stall=10 * MINUTE)
    for line in (RECORDINGS / "requeue.out").read_text().splitlines(keepends=True):
        assert job.prints(line, then=9 * HOUR if "tasks 0-1: Terminated" in line else 1) is None
    assert job.prints(TRACEBACK + GAVE_UP, then=11 * MINUTE) == 1


def test_a_requeue_from_before_the_watch_is_over_if_the_job_has_started_again():
    launch = "Setting OMP_NUM_THREADS environment variable for each process to be 1\n"
    job = Job(steps(1, 5) + SLURM.format("JOB REQUEUE") + launch + TRACEBACK)
    assert job.prints(GAVE_UP, then=MINUTE) == 1


def test_a_requeued_job_can_stall_once_it_runs_again():
    job = Job(steps(1, 5), stall=MINUTE)
    assert job.prints(SLURM.format("JOB REQUEUE"), then=5 * HOUR) is None
    assert job.prints("loading the checkpoint\n", then=2 * MINUTE) == 1


@pytest.mark.parametrize(("before", "enough"), [(steps(1, 5), 10), ("starting\n", 30)])
def test_a_loss_that_stays_nan_ends_the_wait(before, enough):
    job = Job(before)
    assert job.prints(steps(6, 4 + enough, "nan")) is None
    assert job.prints(steps(5 + enough, 5 + enough, "nan")) == 1


def test_a_silence_is_a_stall_after_half_an_hour(job):
    assert job.prints("OSError: shard 7 is slow\nreading on\n", then=29 * MINUTE) is None
    assert job.prints("", then=4 * MINUTE) == 1
    assert job.waiter.stall == "no progress for 30m; last error: OSError: shard 7 is slow"
    assert job.log.notices == [job.waiter.stall]


def test_a_pause_like_an_earlier_one_is_no_stall(job):
    for step, pause in enumerate((25 * MINUTE, 90 * MINUTE, 90 * MINUTE), 6):
        assert job.prints(steps(step, step), then=pause) is None
    assert job.prints(steps(9, 9), then=7 * HOUR) == 1


def test_pauses_from_before_the_watch_count_if_the_log_has_a_clock():
    times = ("01:00:00", "01:00:05", "01:50:00", "01:50:05", "01:50:10", "01:50:15")
    job = Job("".join(f"2026-01-02 {at} step {n} loss 2.{n}\n" for n, at in enumerate(times)))
    assert job.prints("", then=3 * HOUR) is None
    assert job.prints("", then=HOUR) == 1


@pytest.mark.parametrize("stall", [None, 30 * MINUTE])
@pytest.mark.parametrize(
    ("line", "stalls"),
    [
        ("waiting for rank 3, attempt {n}\n", True),
        ("[10:{n:02}:00] no answer from the store after {n} min\n", True),
        ("step 5 loss 1.8\n", True),
        ("\r 5%|#  | 5/100 [{n:02}:00<09:00, loss=1.8]", True),
        ("\r{n}%|#  | {n}/100 [00:{n:02}<09:00]", False),
        ("epoch {n} step 1 loss 1.8\n", False),
        ("test_a.py::test_wait[{n}] PASSED\n", False),
    ],
)
def test_only_new_work_is_progress(stall, line, stalls):
    start = "=== test session starts ===\n" if "PASSED" in line else steps(1, 5)
    job = Job(start, stall)
    assert any(job.prints(line.format(n=n), then=2 * MINUTE) for n in range(6, 30)) is stalls


@pytest.mark.parametrize(("stall", "stalls"), [(None, False), (30 * MINUTE, True)])
def test_other_changing_numbers_are_progress_unless_the_user_sets_the_time(stall, stalls):
    job = Job(steps(1, 5), stall)
    assert any(job.prints(f"wrote {n} files\n", then=2 * MINUTE) for n in range(30)) is stalls


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (steps(1, 20, of="/20") + "saving\n", 3),
        ("max_steps=20\n" + steps(1, 20), 3),
        (steps(1, 20) + "Training complete.\n", 3),
        (steps(1, 20) + "2026-01-02 03:04:05,240 INFO done\n", 3),
        (steps(1, 20, of="/20") + "saved the checkpoint of iteration 20\n", 3),
        (steps(1, 20) + "all done\nval_loss 0.31 val_acc 0.9\n", 3),
        (steps(1, 20) + "Total time: 0:08:44\n", 3),
        (steps(1, 20) + "final test accuracy 0.91\n", 3),
        (steps(1, 20) + "stopping early at step 20, loss 0.4\n", 3),
        ("======= Serving Benchmark Result =======\nMean latency (ms): 31\n", 3),
        ("scored 40/40 files\n", 3),
        ("tiles: 100%|##########| 7/7 [00:01<00:00]\n", 3),
        ("Loading shards: 100%|##########| 7/7 [00:01<00:00]\nbuilt the model\n", 1),
        (steps(1, 20) + "Epoch: [3] Total time: 0:08:44\n", 1),
        ("Done.\nstep 1\nstep 2\n", 1),
        (steps(1, 20) + "Shutdown complete.\nsrun: sleeping for the epilogue\n", 3),
        (steps(1, 20) + "checkpoint done\n", 1),
        (steps(1, 15, of="/20"), 1),
        ("Done.\n" + steps(1, 20), 1),
        ("Epoch 1/9 " + steps(20, 20, of="/20"), 1),
    ],
)
def test_silence_after_the_last_step_or_closing_words_is_an_ending(text, status):
    job = Job("starting\n", stall=90)
    assert job.prints(text, then=80) is None
    assert (job.prints("", then=20), bool(job.waiter.stall)) == (status, status == 1)


@pytest.mark.parametrize(
    "words",
    [
        "training finished\n",
        "Saved the final model to out/\n",
        "wandb: Find logs at: ./wandb/run-1/logs\n",
        steps(6, 20, of="/20") + "Done.\n",
    ],
)
def test_closing_words_end_the_wait_after_a_grace(job, words):
    assert job.prints(words, then=100) is None
    assert (job.prints("", then=30), job.waiter.stall) == (3, "")


def test_the_grace_after_closing_words_grows_with_the_jobs_pauses(job):
    assert job.prints(steps(6, 6), then=5 * MINUTE) is None
    assert job.prints("training finished\n", then=19 * MINUTE) is None
    assert job.prints("", then=2 * MINUTE) == 3


@pytest.mark.parametrize(
    "words",
    [
        "training finished\nevaluating on the test set\n",
        "Epoch 2: training done\n",
        "saving a checkpoint\nDone.\n",
        steps(6, 20, of="/20"),
    ],
)
def test_words_that_may_close_only_a_part_do_not_end_the_wait_early(job, words):
    assert job.prints(words, then=25 * MINUTE) is None


def test_a_verdict_that_is_only_inferred_does_not_end_the_wait_early(job):
    assert (
        job.prints("fatal: cannot open tiles.db\nERROR: giving up\nAborting.\n", 25 * MINUTE)
        is None
    )
    assert INFERRED in job.log.outcome.failures[0].evidence


def test_time_before_the_file_exists_is_no_stall():
    inputs = Inputs("job.log", [])
    waiter = Waiter(Log(inputs, STRICT), 90)
    assert not any(waiter.look(now) for now in (0, HOUR, 9 * HOUR))
    inputs.sources.append(Memory(b""))
    assert [waiter.look(9 * HOUR + later) for later in (1, 80, 100)] == [False, False, True]


def test_a_pipe_is_read_to_its_end_whatever_its_text_says(job):
    job.log.inputs.running = True
    assert job.prints(GREEN, then=20 * MINUTE) is None
    job.log.inputs.running, job.source.ended = False, True
    assert job.prints(RED, then=0) == 1


def replay(data, pieces=20, seconds=30):
    """Whether the wait ended before the last line, and the exit status."""
    lines, job = data.splitlines(keepends=True), Job()
    size = len(lines) // pieces + 1
    for start in range(0, len(lines), size):
        if (status := job.prints(b"".join(lines[start : start + size]), seconds)) is not None:
            return start + size < len(lines), status
    return False, job.prints("", then=24 * HOUR)


@needs_corpus
@pytest.mark.corpus
@pytest.mark.parametrize("folder", ["clusters", "clusters-2", "distributed"])
def test_no_healthy_log_of_the_corpus_raises_an_alarm_and_each_failed_one_does(folder):
    wrong = []
    for row in map(json.loads, (CORPUS / folder / "expected.jsonl").read_text().splitlines()):
        path, verdicts = CORPUS / folder / row["file"], row.get("verdict", [])
        if path.is_file() and verdicts:
            early, status = replay(path.read_bytes())
            false_alarm = "failed" not in verdicts and early and status == 1
            # A failed job that states no ending may have no verdict, but must not pass.
            wanted = (1, 3) if load(path.read_bytes()).outcome.verdict == "unknown" else (1,)
            if false_alarm or (verdicts == ["failed"] and status not in wanted):
                wrong.append(row["file"])
    assert wrong == []
