"""What a real Slurm printed, as recorded by scripts/record_slurm.py; and once, as it runs."""

import pytest

import logtui
from scripts import record_slurm, slurm_node
from tests.support import fold


def recorded(name):
    return fold((record_slurm.RECORDINGS / f"{name}.out").read_bytes()).outcome


@pytest.mark.parametrize(
    ("name", "kind", "ranks"),
    [
        ("failure", "error", (1,)),
        ("array_1", "error", (1,)),
        ("killed", "killed", (1,)),
        ("not-started", "not-started", ()),
        ("time-limit", "time-limit", ()),
        ("cancel", "cancelled", ()),
    ],
)
def test_the_cause_is_given_once(name, kind, ranks):
    first = recorded(name).failures[0]
    assert (first.kind, first.role, first.ranks, first.copies) == (kind, "cause", ranks, ())


@pytest.mark.parametrize("name", ["success", "array_0", "array_2", "requeue"])
def test_slurm_says_nothing_of_a_success(name):
    assert recorded(name)[:2] == ("unknown", ())


def test_a_requeue_begins_another_attempt():
    first, second = recorded("requeue").attempts
    assert (first.step, first.failure.kind, second.step) == (3, "requeued", 6)


def test_an_array_fails_for_its_one_failed_task(tmp_path):
    for output in record_slurm.RECORDINGS.glob("array_*"):
        (tmp_path / output.name).write_bytes(output.read_bytes())
    first = logtui.read(tmp_path).failures[0]
    assert first.source.endswith("array_1.out")
    assert first.message == "error: shard 7 is corrupt"


def test_a_job_that_fails_on_a_real_node(tmp_path):
    if why := slurm_node.obstacle():
        pytest.skip(why)
    with slurm_node.node() as slurm:
        job = record_slurm.submit("failure", tmp_path)
        slurm_node.wait_until(lambda: "=FAILED" in slurm("scontrol", "show", "job", job), "the job")
    first = logtui.read(tmp_path / "failure.out").failures[0]
    assert (first.message, first.ranks) == ("error: shard 7 is corrupt", [1])
