"""Followed files that are rewritten, rotated, renamed and deleted."""

import gzip
import os
import random
import shutil

import pytest

from logtui.loading.log import Log
from logtui.model.lines import GONE
from logtui.model.status import Verdict
from logtui.query.query import Query
from logtui.sources import limits
from logtui.sources.following import followed_paths
from logtui.tui.system.export import saving
from tests.sources.helpers import append, numbered, texts, until, write, zipped
from tests.sources.test_lost_input import GREEN, RED
from tests.support import STRICT, catch_up, counts

LOG = "logs/job.log"
CHECKPOINT = zipped({"ckpt/data.pkl": b"\x80\x02}q", "ckpt/version": b"3\n", "ckpt/data/0": b"??"})
STEP = (
    b"2026-01-02T03:04:05.0000000Z ##[group]Run make\n2026-01-02T03:04:05.0000000Z ##[endgroup]\n"
)


@pytest.fixture(autouse=True)
def _archives_are_read_at_once(monkeypatch):
    monkeypatch.setattr(followed_paths, "ARCHIVE_QUIET_SECONDS", 0)


def all_text(inputs):
    for _ in range(2):  # an archive is seen, and then seen not to have changed
        inputs.block()
    return b"".join(texts(inputs))


def compress(path):
    with open(path, "rb") as file:
        write(f"{path}.gz", gzip.compress(file.read()))
    os.remove(path)


@pytest.mark.parametrize("target", [LOG, "logs"])
@pytest.mark.parametrize("deleted", [False, True])
def test_the_verdict_is_that_of_the_latest_run(opened, target, deleted):
    write(LOG, RED)
    log = catch_up(Log(opened(target, live=True), STRICT))
    runs = [
        (GREEN, Verdict.PASSED, {"passed": 1}),
        (b"building\n", Verdict.UNKNOWN, {}),
        (RED, Verdict.FAILED, {"failed": 1}),
    ]
    for text, verdict, tests in runs:
        if deleted:
            os.remove(LOG)
        write(LOG, text)
        assert (catch_up(log).outcome.verdict, counts(log)) == (verdict, tests)
    assert [log.lines.locate(failure.line) for failure in log.outcome.failures] == [(3, 2)]
    assert texts(log.inputs) == [RED, GREEN, b"building\n", RED]


def test_a_job_that_is_run_again_beside_others_counts_once(opened):
    write("logs/lint.log", STEP + GREEN)
    write("logs/unit.log", STEP + RED + b"##[error]Process completed with exit code 1.\n")
    log = catch_up(Log(opened("logs", live=True), STRICT))
    assert log.outcome.verdict is Verdict.FAILED
    write("logs/unit.log", STEP + GREEN)
    assert [job.name for job in catch_up(log).outcome.jobs] == ["lint", "unit"]
    assert (log.outcome.failures, counts(log)) == ((), {"passed": 2})


@pytest.mark.parametrize("target", [LOG, "logs"])
@pytest.mark.parametrize("copying", [False, True])
@pytest.mark.parametrize("compressed", [False, True])
def test_rotation_is_no_new_run(opened, target, copying, compressed):
    write(LOG, RED)
    log = catch_up(Log(opened(target, live=True), STRICT))
    (shutil.copy if copying else os.rename)(LOG, f"{LOG}.1")
    if compressed:
        compress(f"{LOG}.1")
    write(LOG, GREEN)
    assert all_text(log.inputs) == RED + GREEN
    assert catch_up(log).outcome.verdict is Verdict.FAILED


@pytest.mark.parametrize("copying", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_rotations_show_each_line_once_whenever_the_polls_fall(opened, copying, seed):
    write(f"{LOG}.1.gz", gzip.compress(b"from before\n"))
    write(LOG, b"")
    inputs, chance = opened("logs", live=True), random.Random(seed)
    written = [b"from before"]

    def print_lines(turn, part):
        written.extend(b"turn %d, %s, line %d" % (turn, part, n) for n in range(90))
        append(LOG, b"\n".join([*written[-90:], b""]))

    def perhaps_poll():
        if chance.random() < 0.5:
            all_text(inputs)

    for turn in range(3):
        print_lines(turn, b"read")
        all_text(inputs)
        print_lines(turn, b"just before the rotation")
        for number in range(turn + 1, 0, -1):
            os.rename(f"{LOG}.{number}.gz", f"{LOG}.{number + 1}.gz")
        if copying:
            with open(LOG, "rb") as file:
                for piece in (b"", file.read(1500), file.read()):
                    append(f"{LOG}.1", piece)
                    perhaps_poll()
        else:
            os.rename(LOG, f"{LOG}.1")
            perhaps_poll()
        write(LOG, b"")
        perhaps_poll()
        compress(f"{LOG}.1")
        all_text(inputs)
    assert sorted(all_text(inputs).splitlines()) == sorted(written)


def test_ranks_that_print_the_same_are_not_taken_for_copies(opened):
    write("logs/workerlog.0", b"starting\n")
    inputs = opened("logs", live=True)
    write("logs/workerlog.1", b"starting\n")
    assert texts(inputs) == [b"starting\n"] * 2


def test_a_copy_that_goes_its_own_way_is_read(opened):
    write(LOG, b"starting\n")
    inputs = opened("logs", live=True)
    write(f"{LOG}.1", b"starting\n")
    assert texts(inputs) == [b"starting\n"]
    assert inputs.notices == [f"{LOG}.1 was not read, being only a copy"]
    append(f"{LOG}.1", b"rank 1\n")
    assert texts(inputs) == [b"starting\n", b"starting\nrank 1\n"]


def test_a_log_too_large_to_copy_goes_on_in_its_rotated_copy(opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COPIED_BYTES", 0)
    inputs = opened(write(LOG, numbered(300)), live=True)
    shutil.copy(LOG, f"{LOG}.1")
    write(LOG, b"new\n")
    assert (texts(inputs), inputs.partial) == ([numbered(300), b"new\n"], False)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("ckpt.pt", CHECKPOINT),
        ("latest", CHECKPOINT),
        ("arrays.zip", zipped({"x.npy": b"\x93NUMPY", "notes": b"text\n"})),
        ("model.keras", zipped({"metadata.json": b"{}"})),
        ("weights", (900).to_bytes(8, "little") + b'{"layer": {"dtype": "F32"}}'.ljust(900)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_data_files_in_a_folder_are_skipped(opened, late, name, data):
    write(LOG, b"step 1\n")
    inputs = opened("logs", live=True) if late else None
    write(f"logs/{name}", data)
    inputs = inputs or opened("logs", live=True)
    assert all_text(inputs) == b"step 1\n"
    os.replace(write("new", data), f"logs/{name}")
    assert (all_text(inputs), len(inputs.sources)) == (b"step 1\n", 1)
    assert (inputs.notices, inputs.partial) == ([f"skipped 1 binary file: logs/{name}"], False)


@pytest.fixture
def many_files(monkeypatch):
    """More than can be held open, and none of them copied."""
    monkeypatch.setattr(limits, "MAX_COPIED_BYTES", 0)
    monkeypatch.setattr(limits, "MAX_OPEN_FOLLOWED_FILES", 8)
    return [write(f"logs/rank{rank}.log", b"from rank %d\n" % rank) for rank in range(40)]


@pytest.mark.parametrize("by_name", [False, True])
def test_a_renamed_folder_is_still_read(opened, many_files, by_name):
    inputs = opened(*(many_files if by_name else ["logs"]), live=True)
    os.rename("logs", "elsewhere")
    append("elsewhere/rank0.log", b"late\n")
    expected = [b"from rank %d\n" % rank for rank in range(40)]
    assert texts(inputs) == [expected[0] + b"late\n", *expected[1:]]
    assert inputs.notices == ["logs/rank0.log and 39 more were renamed, and will still be read"]


def test_text_that_is_gone_says_so_on_its_lines_and_when_saved(opened, many_files):
    log = Log(opened("logs", live=True), STRICT)
    log.poll()
    while not log.indexed:
        log.index()
    shutil.rmtree("logs")
    until(lambda: catch_up(log).partial)
    assert log.inputs.notices == [
        "logs/rank0.log and 31 more were deleted; text that was too large to copy is gone",
        "logs/rank32.log and 7 more were deleted; what was read before is kept",
    ]
    assert log.outcome.verdict is Verdict.INCOMPLETE
    *_, last = saving(lambda: Query(log), "saved.log", replace=False)
    with open("saved.log", "rb") as file:
        assert file.read().splitlines() == [GONE] * 32 + [
            b"from rank %d" % n for n in range(32, 40)
        ]
    assert last == "saved 40 lines to saved.log; some were gone, and say so"


@pytest.mark.parametrize(
    "copy", ["logs/old/job.log.1", "archive/job.log", "archive/job.log-20260102.gz", "job.log.1"]
)
def test_a_copy_into_a_nearby_folder_is_a_rotation(opened, copy):
    log = catch_up(Log(opened(write(LOG, RED), live=True), STRICT))
    write(copy, gzip.compress(RED) if copy.endswith(".gz") else RED)
    write(LOG, GREEN)
    assert (catch_up(log).outcome.verdict, texts(log.inputs)) == (Verdict.FAILED, [RED, GREEN])


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(
    ("room", "verdict"), [(10_000, Verdict.FAILED), (0, Verdict.INCOMPLETE)], ids=["kept", "large"]
)
@pytest.mark.parametrize("start", [b"building\n", b"shard 1\nshard 2\n"])
def test_a_failure_outlasts_a_rotation_to_anywhere(
    opened, monkeypatch, deleted, room, verdict, start
):
    monkeypatch.setattr(limits, "MAX_COPIED_BYTES", room)
    log = catch_up(Log(opened(write(LOG, start + RED), live=True), STRICT))
    if deleted:
        os.remove(LOG)
    write(LOG, b"")
    assert catch_up(log).outcome.verdict is not Verdict.PASSED
    append(LOG, b"shard 3\n" + GREEN)
    # A deleted file can still be read, since it is held open.
    assert catch_up(log).outcome.verdict is (Verdict.FAILED if deleted else verdict)


def test_the_same_name_in_another_folder_is_no_copy(opened):
    log = catch_up(Log(opened(write("node1/job.log", RED), live=True), STRICT))
    write("node2/job.log", b"another node\n")
    write("node1/job.log", GREEN)
    assert catch_up(log).outcome.verdict is Verdict.PASSED
